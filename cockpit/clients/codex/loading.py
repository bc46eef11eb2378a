"""What Codex loads by itself."""

from pathlib import Path

from cockpit.clients.loading import Loading, Skip, instructions_in


def _skips(agents: Path, root: Path) -> Skip | None:
    override = agents.with_name("AGENTS.override.md")
    return Skip("takes its place", override) if instructions_in(override, root) else None


LOADING = Loading(
    skill_folders=(".agents/skills", ".codex/skills"),
    personal_skill_folders=("~/.agents/skills", "skills"),
    skill_fields=("description",),
    skill_may_have_bom=False,
    hook_files=(".codex/hooks.json", ".codex/config.toml"),
    personal_hook_files=("hooks.json", "config.toml"),
    skips=_skips,
)

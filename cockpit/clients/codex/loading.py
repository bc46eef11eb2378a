"""What Codex loads by itself."""

from pathlib import Path

from cockpit.clients.loading import Loading, Skip, instructions_in


def _skips(agents: Path, root: Path) -> Skip | None:
    override = agents.with_name("AGENTS.override.md")
    return Skip("takes its place", override) if instructions_in(override, root) else None


def _trusts_hook(file: Path, event: str, place: tuple[int, int]) -> bool:
    from cockpit.clients.codex.trust import was_accepted

    return was_accepted(file, event, place)


LOADING = Loading(
    skill_folders=(".agents/skills", ".codex/skills"),
    personal_skill_folders=("~/.agents/skills", "skills"),
    skill_fields=("description",),
    skill_may_have_bom=False,
    hook_files=(".codex/hooks.json", ".codex/config.toml"),
    personal_hook_files=("hooks.json", "config.toml"),
    trusts_hook=_trusts_hook,
    skips=_skips,
)

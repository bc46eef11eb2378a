"""What Codex loads by itself."""

from pathlib import Path

from cockpit.clients.api.instruction_files import InstructionFiles, SkippedFile, instructions_in


def _skips(agents: Path, root: Path) -> SkippedFile | None:
    override = agents.with_name("AGENTS.override.md")
    return SkippedFile("takes its place", override) if instructions_in(override, root) else None


def _trusts_hook(file: Path, event: str, place: tuple[int, int]) -> bool:
    from cockpit.clients.codex.trust import was_accepted

    return was_accepted(file, event, place)


INSTRUCTION_FILES = InstructionFiles(
    skill_folders=(".agents/skills", ".codex/skills"),
    personal_skill_folders=("~/.agents/skills", "skills"),
    skill_fields=("description",),
    skill_may_have_bom=False,
    hook_files=(".codex/hooks.json", ".codex/config.toml"),
    personal_hook_files=("hooks.json", "config.toml"),
    trusts_hook=_trusts_hook,
    skips=_skips,
)

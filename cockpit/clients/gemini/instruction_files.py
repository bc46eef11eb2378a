"""What Gemini CLI loads by itself."""

from pathlib import Path

from cockpit.clients.api.instruction_files import (
    InstructionFiles,
    SkippedFile,
    instructions_in,
    is_imported,
)
from cockpit.clients.gemini.home import default_profile


def _skips(agents: Path, root: Path) -> SkippedFile | None:
    settings = (root / ".gemini/settings.json", default_profile() / "settings.json")
    # The only setting that holds a file's name is `context.fileName`.
    named = any(f'"{agents.name}"' in instructions_in(path, root) for path in settings)
    if named or is_imported(agents, [agents.with_name("GEMINI.md")], root):
        return None
    return SkippedFile("reads GEMINI.md only")


INSTRUCTION_FILES = InstructionFiles(
    skill_folders=(".agents/skills", ".gemini/skills"),
    personal_skill_folders=("../.agents/skills", "skills"),
    skill_fields=("name", "description"),
    hook_files=(".gemini/settings.json",),
    personal_hook_files=("settings.json",),
    json_comments=True,
    skips=_skips,
)

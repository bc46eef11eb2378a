"""What OpenCode loads by itself. It has plugins where the others have hooks."""

from cockpit.clients.api.instruction_files import InstructionFiles

INSTRUCTION_FILES = InstructionFiles(
    skill_folders=(".agents/skills", ".claude/skills", ".opencode/skills"),
    personal_skill_folders=("~/.agents/skills", "~/.claude/skills", "skills"),
    skill_fields=("name",),
)

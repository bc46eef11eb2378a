"""What OpenCode loads by itself. It has plugins where the others have hooks."""

from cockpit.clients.loading import Loading

LOADING = Loading(
    skill_folders=(".agents/skills", ".claude/skills", ".opencode/skills"),
    personal_skill_folders=("~/.agents/skills", "~/.claude/skills", "skills"),
    skill_fields=("name",),
)

"""What Claude Code loads by itself."""

import os
from pathlib import Path

from cockpit.base.folders import is_inside
from cockpit.clients.api.instruction_files import (
    InstructionFiles,
    SkippedFile,
    instructions_in,
    is_imported,
)
from cockpit.clients.claude.home import default_profile

_OWN_INSTRUCTIONS = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")


def _skips(agents: Path, root: Path) -> SkippedFile | None:
    # The user's own CLAUDE.md does not stand in the way, and neither does an empty one.
    places = (folder / name for folder in agents.parents for name in _OWN_INSTRUCTIONS)
    rivals = [
        path
        for path in places
        if os.path.isfile(path)
        and path.stat().st_size
        and path.parent != default_profile().resolve()
    ]
    if not rivals or not instructions_in(agents, root) or is_imported(agents, rivals, root):
        return None
    if instructions_in(agents, root) in instructions_in(rivals[0], root):
        return SkippedFile("holds a copy of it, which will fall behind", rivals[0])
    beside = rivals[0].is_relative_to(agents.parent) and is_inside(rivals[0], root)
    importer = rivals[0] if beside else agents.with_name("CLAUDE.md")
    return SkippedFile("does not import it", rivals[0], importer)


INSTRUCTION_FILES = InstructionFiles(
    skill_folders=(".claude/skills",),
    personal_skill_folders=("skills",),
    built_in_skills=(
        *("claude-api", "code-review", "dataviz", "fewer-permission-prompts", "init"),
        *("keybindings-help", "loop", "plugin-authoring", "run", "security-review", "simplify"),
        *("update-config", "workflow-authoring"),
    ),
    command_folders=(".claude/commands",),
    skills_run_commands=True,
    hook_files=(".claude/settings.json", ".claude/settings.local.json"),
    personal_hook_files=("settings.json",),
    command_settings=(
        *("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh"),
        *("otelHeadersHelper", "proxyAuthHelper", "env", "enabledPlugins"),
    ),
    # Unlike settings.json it is read from a subfolder too, and the cost stays with who asked.
    prompt_hook_file=".claude/settings.local.json",
    skips=_skips,
)

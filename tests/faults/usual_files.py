"""The files that the cockpit looks for in a repository, beside those that the world has."""

FILES = {
    "HANDOFF.md": "Next step: `make x`, `npm run x`, `just x`, `README.md:9`\n"
    "[a](docs/guide.md#x)\n## Behaviour\n- Skills: own\n- Checklists: own\n",
    "docs/decisions.log": "2026-01-01 | Use tabs | They line up\n",
    "docs/adr/0001-tabs.md": "# 1. Tabs\n## Status\nAccepted\n",
    "docs/guide.md": "# Guide\n",
    "README.md": "# Shop\n",
    "Makefile": "include rules.mk\ntest:\n\tpytest\n",
    "rules.mk": "lint:\n",
    "justfile": "test:\n",
    "package.json": '{"scripts": {"test": "jest"}}',
    "pyproject.toml": '[project]\nname = "shop"\n',
    "CLAUDE.local.md": "@README.md\n",
    "GEMINI.md": "@README.md\n",
    ".agents/skills/own/SKILL.md": "---\nname: own\ndescription: Mine\n---\n1. Look\n",
    ".agents/checklists/own.md": "---\nmoment: claim\n---\n## Proof\n",
    ".claude/settings.json": '{"hooks": {"Stop": [{"hooks": [{"command": "true"}]}]}}',
    ".claude/settings.local.json": '{"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "150000"}}',
    ".claude/commands/ship.md": "!`git status`\n",
    ".claude/hooks/stop.sh": "true\n",
    ".codex/config.toml": "model_context_window = 200000\n",
    ".codex/hooks.json": '{"hooks": {}}',
    ".gemini/settings.json": "{}",
    "opencode.json": "{}",
}
# A refusal of one of these would spare the others from being looked at.
FIRST = ("HANDOFF.md", "docs/decisions.log", ".agents/habits.toml")
# Between them, these look at all the others.
LOOKS = ("digest", "coldstart", "carry seed", "learn", "behaviour trust --yes")

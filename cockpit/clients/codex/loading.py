"""What Codex loads by itself."""

import re
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.files import read_text
from cockpit.clients import registry
from cockpit.clients.loading import Loading, Skip, instructions_in


def _skips(agents: Path, root: Path) -> Skip | None:
    override = agents.with_name("AGENTS.override.md")
    return Skip("takes its place", override) if instructions_in(override, root) else None


def _trusts_hook(file: Path, event: str, place: tuple[int, int]) -> bool:
    """Whether the user accepted the hook at that place. It may have been edited since."""
    import tomllib

    name = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
    try:
        config = read_text(registry.reader("codex").default_profile() / "config.toml")
        states = tomllib.loads(config or "")["hooks"]["state"]
        files = (file, file.parent.resolve() / file.name)
        found = [states.get(f"{each}:{name}:{place[0]}:{place[1]}", {}) for each in files]
        return any("trusted_hash" in state and state.get("enabled", True) for state in found)
    except (Refused, OSError, ValueError, LookupError, TypeError, AttributeError):
        return False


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

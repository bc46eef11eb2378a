"""The folders of a project in which the clients look, as each client's package lists them."""

from cockpit.clients import registry

SHARED_SKILLS = ".agents/skills"  # the folder of the Agent Skills format, which most clients read


def agent_folders() -> list[str]:
    """Every top-level folder that holds some client's skills or hooks, the shared one first."""
    files = map(registry.instruction_files, registry.NAMES)
    paths = (path for each in files for path in (*each.skill_folders, *each.hook_files))
    return list(dict.fromkeys(map(_top, (SHARED_SKILLS, *paths))))


def skill_folders() -> list[str]:
    """The shared folder, and one more for each client that does not read it."""
    folders = [SHARED_SKILLS]
    for client in registry.NAMES:
        own = registry.instruction_files(client).skill_folders
        if set(own).isdisjoint(folders):
            folders += own[:1]
    return folders


def plugin_folders() -> set[str]:
    """The own folders of the clients that have no hook settings, and run any plugin put there."""
    every = list(map(registry.instruction_files, registry.NAMES))
    plain = {_top(path) for each in every if not each.hook_files for path in each.skill_folders}
    others = {_top(path) for each in every if each.hook_files for path in each.skill_folders}
    return plain - others


def _top(path: str) -> str:
    return path.partition("/")[0]

"""Which known project a repository is: after a move, a second clone or a change of remote.

Clones with one origin share a project. When one of them gets an origin of its own, as the clone of
a starter does, they part, and the notes stay with the clone that wrote first.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.base.files import read_bytes
from cockpit.base.ids import id_from
from cockpit.repo.checkout import Checkout, find_checkout
from cockpit.repo.clone import Clone, is_replaced, modified, read_clone
from cockpit.repo.git import GitFailed
from cockpit.repo.origin import Origin, read_origin
from cockpit.repo.registry import (
    Identity,
    Parting,
    Projects,
    assign,
    edit_projects,
    join,
    known_projects,
    project_known_as,
)


def identify(root: Path, checkout: Checkout | None) -> Identity:
    """The project of a worktree or a plain folder. What is new about it is remembered."""
    owner = project_known_as(f"git:{checkout.common_dir}" if checkout else f"path:{root}")
    if owner and _is_up_to_date(owner, root, checkout):
        return owner
    clone = None
    with suppress(GitFailed):  # Before the lock, which hooks do not wait for long.
        clone = read_clone(checkout) if checkout else None
    with suppress(OSError), edit_projects() as stored:
        return _register(stored, root, checkout, clone)
    # Nothing can be saved here, and commands that only read must work all the same.
    projects = {each.id: each for each in known_projects()}
    found = _register(dict(projects), root, checkout, clone)
    return found if found.id in projects else replace(found, id=id_from("p", found.known_as[0]))


def note_writer(identity: Identity, checkout: Checkout) -> None:
    """Remember that this clone has written notes, which decides who keeps them at a parting."""
    git = str(checkout.common_dir)
    if git in identity.clones and not identity.clones[git].wrote:
        with suppress(OSError), edit_projects() as projects:
            if (own := projects.get(identity.id)) and (clone := own.clones.get(git)):
                projects[own.id] = replace(
                    own, clones=own.clones | {git: replace(clone, wrote=True)}
                )


def keys_of_clone(identity: Identity, git_folder: str) -> set[str]:
    """The keys of one git folder and of its worktrees."""
    checkouts = filter(None, map(find_checkout, identity.roots))
    own = (each.root for each in checkouts if str(each.common_dir) == git_folder)
    return {f"git:{git_folder}", *(f"path:{root}" for root in own)}


def _is_up_to_date(owner: Identity, root: Path, checkout: Checkout | None) -> bool:
    if checkout is None:  # A new folder may stand where a repository was.
        old = owner.clones.get(str(root / ".git"))
        return old is None or not root.is_dir() or old.is_in_same_folder(root)
    git = str(checkout.common_dir)
    is_unchanged = owner.checked.get(git) == _config_time(git) and git in owner.clones
    return is_unchanged and bool(owner.clones[git].origin.key) and root in owner.roots


def _register(
    projects: Projects, root: Path, checkout: Checkout | None, clone: Clone | None
) -> Identity:
    if checkout:
        return _register_clone(projects, checkout, clone)
    if owner := _known_as(f"path:{root}", projects):
        if _is_up_to_date(owner, root, None):
            return owner
        projects[owner.id] = owner.without_keys({f"git:{root / '.git'}"})
    return assign(projects, {f"path:{root}"}, Identity.new(root.name or "root"))


def _register_clone(projects: Projects, checkout: Checkout, clone: Clone | None) -> Identity:
    git, config_time = str(checkout.common_dir), _config_time(str(checkout.common_dir))
    keys = {f"git:{git}", f"path:{checkout.root}"}
    owner = _known_as(f"git:{git}", projects)
    if clone is None:  # No conclusion is drawn from a git that is missing, slow or refuses.
        owner = owner or next(_candidates(projects, checkout, Origin()), None)
        return assign(projects, keys, owner or Identity.new(checkout.main_root.name))
    if owner and is_replaced(_remembered(owner, git, clone), clone, checkout):
        projects[owner.id] = owner.without_keys(keys_of_clone(owner, git))
        owner, clone = None, replace(clone, since=(clone.created or config_time) / 1e9)
    if owner:
        old = _remembered(owner, git, clone)
        owner = _follow_origin(projects, owner, git, old.origin, clone.origin)
    else:
        owner = next(_candidates(projects, checkout, clone.origin), None)
        owner = owner or Identity.new(checkout.main_root.name)
        old = _record_before_move(owner, clone)
    clone = replace(clone, joined_at=old.joined_at, wrote=old.wrote, since=old.since)
    if owner.checked.get(git) == config_time and owner.clones.get(git, old).origin == clone.origin:
        clone = owner.clones.get(git, clone)  # nothing new, so nothing to save
    gone = {f"git:{each}" for each in owner.checked if not os.path.isdir(each)}
    owner = owner.without_keys(gone).with_keys([f"git:{git}", clone.origin.key])
    clones, checked = owner.clones | {git: clone}, owner.checked | {git: config_time}
    return assign(projects, keys, replace(owner, clones=clones, checked=checked))


def _remembered(identity: Identity, git: str, now: Clone) -> Clone:
    """The record of a git folder, or what its project's keys tell if it has none."""
    if git in identity.clones:
        return identity.clones[git]
    keys, checked = identity.keys("remote", "root"), identity.checked.get(git, 0)
    origin = now.origin if now.origin.key in keys or not keys else Origin(keys[-1])
    commit = origin.key.removeprefix("root:") if origin.key.startswith("root:") else ""
    created = min(now.created, checked)  # git writes `description` before `config`
    return Clone(origin, commit, created, joined_at=checked / 1e9, wrote=True)


def _record_before_move(identity: Identity, clone: Clone) -> Clone:
    """A clone that takes the place of all others, or of a plain folder, inherits their notes."""
    gone = [each for git, each in identity.clones.items() if not os.path.isdir(git)]
    if gone:
        return replace(min(gone, key=_seniority), since=clone.since)
    is_heir = identity.known_as and not any(map(os.path.isdir, identity.checked))
    return replace(clone, wrote=bool(is_heir))


def _follow_origin(
    projects: Projects, owner: Identity, git: str, old: Origin, new: Origin
) -> Identity:
    """The project of a clone whose origin was `old`. It parts from clones that stay behind."""
    if not (old.key and new.key) or old.is_shared_with(new) or old.is_renamed_to(new):
        return owner
    origins = _origins(owner) | {git: new}
    records = {each: _remembered(owner, each, Clone(now)) for each, now in origins.items()}
    behind = [
        each
        for each, now in origins.items()
        if each != git and records[each].origin.is_shared_with(old) and not now.is_shared_with(new)
    ]
    keeper = min([*behind, git], key=lambda each: _seniority(records[each]))
    for leaver in behind if keeper == git else [git]:
        parted = _part(projects, projects[owner.id], leaver, records[leaver], origins[leaver])
        owner = parted if leaver == git else projects[owner.id]
    if old.key != new.key:
        owner = replace(owner.without_keys({old.key}), left=(*owner.left, old.key))
    projects[owner.id] = owner
    # A repository was renamed, and its other clones have been told before this one.
    ahead = (
        each for each in projects.values() if old.key in each.left and new.key in each.known_as
    )
    other = next((each for each in ahead if each.id != owner.id and new.is_remote), None)
    return join(projects, owner, other) if other else owner


def _part(projects: Projects, owner: Identity, git: str, record: Clone, origin: Origin) -> Identity:
    """Take one clone out of its project, into another that has its origin or else a new one."""
    others = (each for each in projects.values() if each.id != owner.id and _has(each, origin))
    name = Path(git.removesuffix("/.git")).name
    target = next(others, None) or replace(Identity.new(name), notes_in_repo=owner.notes_in_repo)
    if record.wrote:
        target = replace(target, parting=Parting(owner.id, record.joined_at))
    return assign(projects, keys_of_clone(owner, git), target.with_keys([origin.key]))


def _seniority(clone: Clone) -> tuple[bool, float]:
    return not clone.wrote, clone.joined_at


def _candidates(projects: Projects, checkout: Checkout, origin: Origin) -> Iterator[Identity]:
    """The projects that a git folder new to us may belong to, the surest first."""
    known, config_time = list(projects.values()), _config_time(str(checkout.common_dir))
    # A move keeps the config file's time, which is all that marks a repository with no commit.
    for each in known:
        if any(at == config_time and not os.path.isdir(git) for git, at in each.checked.items()):
            yield each
    if origin.key:
        yield from (each for each in known if origin.key in each.known_as and _has(each, origin))
        yield from (each for each in known if _may_have_gained(each, origin) and _has(each, origin))
    # A plain folder may become a repository, but a repository's old path says nothing of a new one.
    yield from (each for each in known if each.is_plain and checkout.root in each.roots)


def _has(identity: Identity, origin: Origin) -> bool:
    """Whether that is the origin of one of its clones now, or was when the last one went."""
    if not (current := _origins(identity).values()):
        return origin.key in identity.known_as
    return origin.key not in identity.left and any(
        each.is_shared_with(origin)
        or (origin.key in identity.known_as and each.is_renamed_to(origin))
        for each in current
    )


def _may_have_gained(identity: Identity, origin: Origin) -> bool:
    """Whether it is worth asking git if the project got this origin since we last ran in it."""
    if not identity.keys("remote", "root"):
        return True
    changed = [git for git, at in identity.checked.items() if _config_time(git) != at]
    name = origin.key.rpartition("/")[2].encode()
    with suppress(OSError, Refused):
        configs = (read_bytes(Path(git, "config")) or b"" for git in changed)
        return any(name in config.lower() for config in configs)
    return False


def _origins(identity: Identity) -> dict[str, Origin]:
    """The present origin of each clone that exists, by git folder."""
    origins = {}
    for checkout in filter(None, map(find_checkout, identity.roots)):
        git = str(checkout.common_dir)
        if git not in origins and f"git:{git}" in identity.known_as:
            with suppress(GitFailed):
                origins[git] = read_origin(checkout)
    return origins


def _known_as(key: str, projects: Projects) -> Identity | None:
    return next((each for each in projects.values() if key in each.known_as), None)


def _config_time(git_folder: str) -> int:
    return modified(Path(git_folder, "config"))

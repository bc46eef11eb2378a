"""What git knows about a page's claims. Each question is one call, whatever its size."""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from cockpit.base.system.path_names import name_from
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.store import in_repository, own_files
from cockpit.lint.claims.branch_names import BRANCH_WORD
from cockpit.lint.claims.mentions import Mention
from cockpit.lint.file_tree import FileTree
from cockpit.lint.name_record import NameKind, NameRecord, NotedName, line_key, read_record

HISTORY_LIMIT = 20_000
"""The commits that are searched for a title or counted. Older ones raise no finding."""

_RECENT_COMMITS = 300  # The start hook cannot wait for the whole history.
_MERGE = (
    r"Merge (?:pull request #\d+ from [^/\s]+/|(?:remote-tracking )?branch '(?:origin/)?)([^\s']+)"
)
_DOCS = (
    r"(?i)(?:^|/)(?:docs?/|licen[sc]e[^/]*$)"
    r"|\.(?:md|mdx|markdown|rst|adoc|org)$|(?<!requirements)(?<!cmakelists)\.txt$"
)


class KnownCommit(Struct, frozen=True):
    sha: str
    parents: list[str]
    title: str


class Difference(Struct, frozen=True):
    status: str  # git's letter
    path: str
    new_path: str | None = None


class GitFacts:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.root = facts.project.root
        self.git = facts.git
        self.page_name = (
            name_from(self.root, os.path.realpath(facts.page.path))
            if in_repository(facts.project, facts.page)
            else None
        )
        self.page_folder = posixpath.dirname(self.page_name or "")
        self.branch = facts.project.checkout.branch if facts.project.checkout else None
        self._opaque: dict[str, bool] = {}
        self._line_keys: dict[int, str] = {}
        self._ancestors: dict[tuple[str, ...], set[str]] = {}

    @cached_property
    def record(self) -> NameRecord:
        return read_record(self.facts.project)

    def noted(self, kind: NameKind, mention: Mention) -> NotedName | None:
        """What the name resolved to when its line was written, if the cockpit saw that."""
        if not self._noted:
            return None
        return self._noted.get((kind, mention.token, self.line_key(mention.line)))

    def line_key(self, line: int) -> str:
        if line not in self._line_keys:
            self._line_keys[line] = line_key(self.facts.shown.lines[line - 1])
        return self._line_keys[line]

    @cached_property
    def _noted(self) -> dict[tuple[str, str, str], NotedName]:
        return {(each.kind, each.token, each.line): each for each in self.record.names}

    def is_left_behind(self, name: NotedName) -> bool:
        """Whether it was noted in another worktree or on another branch, and may be there still."""
        if name.worktree != str(self.root):
            return os.path.isdir(name.worktree) or self._is_unmerged(name.branch)
        return name.branch != (self.branch or "") and self._is_unmerged(name.branch)

    def _is_unmerged(self, branch: str) -> bool:
        tip, head = self.branches.get(branch), self.refs.get("HEAD", "")
        return tip is not None and tip not in self.ancestors(head)

    @cached_property
    def is_shallow(self) -> bool:
        checkout = self.facts.project.checkout
        return checkout is not None and (checkout.common_dir / "shallow").exists()

    @cached_property
    def sees_all_branches(self) -> bool:
        fetched = re.findall(r"(?m)\.fetch (.*)", self._remotes)
        return not self.is_shallow and (not fetched or "*" in "".join(fetched))

    @cached_property
    def own_names(self) -> set[str]:
        """What the repository is called here and on its remotes, in lower case."""
        urls = (url.rstrip("/") for url in re.findall(r"(?m)\.url (.*)", self._remotes))
        remote = (posixpath.basename(url).removesuffix(".git") for url in urls)
        return {name.lower() for name in (self.root.name, self.facts.project.name, *remote)}

    @cached_property
    def _remotes(self) -> str:
        return self.git.run("config", "--get-regexp", r"^remote\.", ok=(0, 1))

    @cached_property
    def tree(self) -> FileTree:
        """The files that are there now, tracked or not, but for those that git ignores."""
        listed = self.git.run("ls-files", "-ztcod", "--exclude-standard").split("\0")[:-1]
        deleted = {entry[2:] for entry in listed if entry[0] == "R"}
        return FileTree({entry[2:].rstrip("/") for entry in listed} - deleted)

    @cached_property
    def refs(self) -> dict[str, str]:
        """Each ref's commit by its full name, and `HEAD` if there is a commit."""
        listed = self.git.run("show-ref", "--head", ok=(0, 1)).splitlines()
        return {name: sha for sha, name in (line.split(" ", 1) for line in listed)}

    @cached_property
    def branches(self) -> dict[str, str]:
        """Each branch's tip by every name that it goes by. A local branch wins."""
        remote = self._refs_under("refs/remotes/")
        short = {name.partition("/")[2]: sha for name, sha in remote.items()}
        named = short | remote | self._refs_under("refs/heads/")
        return {name: sha for name, sha in named.items() if name != "HEAD"}

    @cached_property
    def stated_branch(self) -> str | None:
        """The branch that the page says it is about, in a field such as `Branch: main`."""
        field = re.compile(rf"(?i){BRANCH_WORD}\**+[:：][\s*`]{{0,6}}+([\w./-]*\w)")
        lines = [*self.facts.page.outline.front_matter, *self.facts.page.current]
        named = (found[1] for line in lines if (found := field.search(line.text)))
        return name if (name := next(named, None)) in self.branches else None

    @cached_property
    def remote_tips(self) -> dict[str, str]:
        return self._refs_under("refs/remotes/")

    @cached_property
    def history(self) -> dict[str, KnownCommit]:
        """What any ref can reach, newest first."""
        if not self.refs:
            return {}
        log = self.git.run("log", "--all", "-z", f"-{HISTORY_LIMIT}", "--format=%H %P%n%s")
        rows = (entry.partition("\n") for entry in log.split("\0") if entry)
        revisions = (KnownCommit(ids.split()[0], ids.split()[1:], title) for ids, _, title in rows)
        return {revision.sha: revision for revision in revisions}

    @cached_property
    def merges(self) -> dict[str, str]:
        """The recent commit that merged each branch, by the titles that git and GitHub give one."""
        log = self.git.ask("log", f"-{_RECENT_COMMITS}", "--reverse", "--format=%H %s") or ""
        return {name: sha for sha, name in re.findall(rf"(?m)^(\w+) {_MERGE}", log)}

    @cached_property
    def branches_left(self) -> set[str]:
        """The branches that this worktree has lately switched away from."""
        log = self.git.ask("reflog", f"-{_RECENT_COMMITS}", "--format=%gs") or ""
        return set(re.findall(r"(?m)^checkout: moving from (\S+) to ", log))

    def ancestors(self, *tips: str) -> set[str]:
        """`tips` and all that leads to them."""
        if tips not in self._ancestors:
            self._ancestors[tips] = self._walk(*tips)
        return self._ancestors[tips]

    def count_between(self, older: str, newer: str) -> int:
        return len(self.ancestors(newer)) - len(self._walk(older))

    def objects(self, names: Sequence[str]) -> dict[str, str | None]:
        """Each name that git knows, with its full id if it names a commit, and only one."""
        if not names:
            return {}
        answers = self.git.run("cat-file", "--batch-check", stdin="\n".join(names)).split("\n")
        return {
            name: answer.split()[0] if " commit " in answer else None
            for name, answer in zip(names, answers, strict=True)
            if not answer.endswith(" missing")
        }

    def ignored(self, paths: Collection[str]) -> set[str]:
        """Those of `paths` that git ignores, as a file or as a folder."""
        asked = "".join(f"./{path}\0./{path}/\0" for path in paths if not self.is_opaque(path))
        if not asked:
            return set()
        options = ("--no-index", "--stdin", "--verbose", "-z")
        fields = self.git.run("check-ignore", *options, stdin=asked, ok=(0, 1)).split("\0")
        # To git, an empty line that ends in CRLF is a rule that matches every folder.
        verdicts = zip(fields[2::4], fields[3::4], strict=False)
        return {path[2:].rstrip("/") for rule, path in verdicts if rule[:1] not in ("", "!")}

    def is_opaque(self, path: str) -> bool:
        """Whether it leads into a submodule or through a link, where git sees nothing."""
        if (folder := posixpath.dirname(path)) not in self._opaque:
            on_disk = self.root / folder
            is_linked = os.path.realpath(on_disk) != str(on_disk)
            self._opaque[folder] = is_linked or self.tree.passes_through_file(path)
        return self._opaque[folder]

    def texts_at(self, names: Collection[str]) -> dict[str, str]:
        """The text of each blob or `REVISION:PATH`; empty where there was no such file."""
        answer = self.git.ask("cat-file", "--batch=%(objectname) text", stdin="\n".join(names))
        texts = re.split(r"(?m)^(?:[0-9a-f]{40,64} text|[0-9a-f]{7}.* missing)$\n?", answer or "")
        return dict.fromkeys(names, "") | dict(zip(names, texts[1:], strict=False))

    def pages_at(self, revisions: Collection[str]) -> dict[str, str]:
        texts = self.texts_at([f"{each}:{self.page_name}" for each in revisions])
        return dict(zip(revisions, texts.values(), strict=True))

    def is_committed(self, line: int) -> bool:
        return line in self._blame

    def written_on(self, line: int) -> str | None:
        """The commit that holds a line of the page, or that was the newest when it was saved."""
        return self._blame.get(line) or self._head_when_saved

    def differences(
        self, pairs: Iterable[tuple[str, str]], *options: str
    ) -> dict[tuple[str, str], list[Difference]]:
        """What changed between each older and newer commit."""
        if not (wanted := list(dict.fromkeys(pairs))):
            return {}
        asked = "".join(f"{newer} {older}\n" for older, newer in wanted)
        answer = self.git.run(
            "diff-tree", "--stdin", "--always", "-r", "-z", "--name-status", *options, stdin=asked
        )
        return dict(zip(wanted, (changes for _, changes in _by_commit(answer)), strict=True))

    @cached_property
    def uncommitted_removals(self) -> list[Difference]:
        answer = self.git.ask("diff-index", "-z", "-M", "--name-status", "--diff-filter=DR", "HEAD")
        return next(_by_commit(f"HEAD\0{answer or ''}"))[1]  # A partial clone cannot tell a move.

    def comings_and_goings(self, pathspecs: Collection[str]) -> list[tuple[str, Difference]]:
        """Each commit on any branch that added or deleted one of these paths, newest first."""
        if not pathspecs or not self.refs:
            return []
        log = self.git.run(
            "log",
            *("--all", "--stdin", "-z", "--format=%H", "--name-status", "--no-follow"),
            *("--no-renames", "--diff-filter=AD", "--full-history"),
            stdin="\n".join(["--", *pathspecs, ""]),
        )
        return [(sha, change) for sha, changes in _by_commit(log) for change in changes]

    def is_doc(self, path: str) -> bool:
        """Whether a change to it leaves the code as it was."""
        return self.is_note(path) or bool(re.search(_DOCS, path))

    def is_note(self, path: str) -> bool:
        """Whether it is written along with a handoff, which cannot speak of its own commit."""
        return path in self._own_files or path.startswith(".cockpit/")

    @cached_property
    def _own_files(self) -> set[str]:
        own = own_files(self.facts.project, self.facts.page)
        return {path.relative_to(self.root).as_posix() for path in own}

    @cached_property
    def _blame(self) -> dict[int, str]:
        if not self.page_name:
            return {}
        asked = ("--porcelain", "-w", "--contents", "-", "--", self.page_name)
        blame = self.git.ask("blame", *asked, stdin=self.facts.page.text) or ""
        rows = re.findall(r"(?m)^([0-9a-f]{40,64}) \d+ (\d+)", blame)
        return {int(line): sha for sha, line in rows if sha.strip("0")}

    @cached_property
    def _head_when_saved(self) -> str | None:
        # Of a committed page, only lines changed since are not blamed, and those are the newest.
        saved = self.facts.written_at
        if saved is None or "HEAD" not in self.refs:
            return self.refs.get("HEAD")
        return self.git.run("rev-list", "-1", f"--before=@{int(saved)} +0000", "HEAD") or None

    def _walk(self, *tips: str) -> set[str]:
        found: set[str] = set()
        waiting = list(tips)
        while waiting:
            if (sha := waiting.pop()) not in found and sha in self.history:
                found.add(sha)
                waiting += self.history[sha].parents
        return found

    def _refs_under(self, prefix: str) -> dict[str, str]:
        under = (name for name in self.refs if name.startswith(prefix))
        return {name.removeprefix(prefix): self.refs[name] for name in under}


def _by_commit(output: str) -> Iterator[tuple[str, list[Difference]]]:
    """Reads `-z --name-status`, where a commit's id stands before its changes."""
    sha: str | None = None
    changes: list[Difference] = []
    fields = iter(output.split("\0"))
    for field in filter(None, (each.strip() for each in fields)):
        if re.fullmatch(r"[A-Z]\d*", field):
            path = next(fields)
            changes.append(Difference(field[0], path, next(fields) if field[0] in "RC" else None))
            continue
        if sha:
            yield sha, changes
        sha, changes = field, []
    if sha:
        yield sha, changes

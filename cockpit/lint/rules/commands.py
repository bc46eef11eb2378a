"""Package scripts, make targets and just recipes that no manifest defines."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, reduce
from operator import or_

from cockpit.base.findings import Finding
from cockpit.lint.claims.intent import is_called_absent
from cockpit.lint.claims.mentions import Mention, Passage, holding, limited
from cockpit.lint.claims.other_repos import is_elsewhere
from cockpit.lint.git_facts import GitFacts
from cockpit.lint.manifests import MANIFESTS, Defined
from cockpit.prose.word_list import WordList, nearest

_NAME = r"(?P<name>[A-Za-z](?:[:./-]?+\w){0,60}+)(?![=<{*$/-]|:[<{*$])"
_OPTIONS = (
    r"(?:(?:--filter|-F|--prefix|--dir|--cwd|-C|-w|--workspace) \S++ |-\S++ |\w++=\S++ ){0,6}+"
)
_COMMAND = (
    rf"(?a)(?<![\w./-])(?P<tool>{'|'.join(MANIFESTS)}) {_OPTIONS}"
    rf"(?P<run>run(?:-script)? {_OPTIONS}(?=\w))?{_NAME}"
)
_USUAL_SCRIPT = r"\w++:\w|(?:dev|build|lint|typecheck|e2e|seed|format|bench|migrate|preview)$"
_OPENS_COMMAND = r"(?:^|[`$;(]|&&|\|\||\bsudo|\btime|\b[A-Z_]++=\S*+)\s*+$"
_TOLD_TO_RUN = (
    r"(?:\b(?:[Rr]un|[Ee]jecutar?|[Ee]xecute|[Ee]segui|[Ll]ancer?|[Rr]ode|with|via|then|mit|con|com"
    r"|avec)|[^\x00-\x7f]|&&|:|^\W*+|\b[A-Z_]++=\S*+) ?$"
)
_ENDS_THERE = r"\s*+(?:$|[,.)|]|[^\x00-\x7f]|&&|(?:first|before|to|and|then)\b)"
_ENGLISH = WordList("""
    sure, it, a, an, the, this, that, them, these, those, one, any, all, no, sense, changes,
    progress, use, do, in, to, and, or, is, target, targets, script, scripts, commands, works
""")


def check_commands(passages: list[Passage], evidence: GitFacts) -> Iterator[Finding]:
    @cache
    def defined(tool: str, folder: str | None) -> Defined | None:
        return _read_defined(tool, folder, evidence)

    passages = holding(passages, *(f"{tool} " for tool in MANIFESTS))
    matches = ((each, found) for each in passages for found in re.finditer(_COMMAND, each.bare))
    for passage, found in limited(matches):
        tool, name, mention = found["tool"], found["name"], Mention(passage, *found.span())
        if tool in ("make", "just") and found["run"]:
            name, mention = "run", Mention(passage, found.start(), found.start("run") + 3)
        if not _names_a_definition(tool, name, bool(found["run"]), mention):
            continue
        known = defined(tool, _folder_of(mention))
        if known is None or name in known or _is_excused(tool, name, mention, evidence):
            continue
        manifest = MANIFESTS[tool]
        near = nearest(name, sorted(known.names), likeness=0.5)
        offer = f"; the nearest is {near}" if near else ""
        message = f"{manifest.files[0]} has no {manifest.noun} {name}{offer}"
        fix = f"Write the command that works now, or add the {manifest.noun}."
        yield Finding("missing-command", "error", mention.line, mention.token, message, fix)


def _names_a_definition(tool: str, name: str, says_run: bool, mention: Mention) -> bool:
    """As opposed to a built-in command, or to `make` and `just` as English."""
    if "--if-present" in mention.token + mention.after:
        return False
    if tool not in ("make", "just"):
        if says_run:
            return mention.in_code or not _ENGLISH.ends(name)
        is_shorthand = tool != "npm" and re.match(_USUAL_SCRIPT, name) is not None
        is_built_in = tool == "bun" and name in ("test", "build")
        return mention.in_code and (is_shorthand or name in ("test", "start")) and not is_built_in
    if _ENGLISH.ends(name) and name != "all":
        return False
    if mention.in_code:
        in_a_comment = "#" in mention.before[-80:].rpartition("`")[2]
        return not in_a_comment and bool(re.search(_OPENS_COMMAND, mention.before[-80:]))
    ends_there = re.match(_ENDS_THERE, mention.after)
    opens = re.search(_TOLD_TO_RUN, mention.before[-80:])
    return bool(opens and ends_there) and (tool == "make" or "un" in mention.before[-4:])


def _folder_of(mention: Mention) -> str | None:
    """The folder that the same command line enters."""
    entered = re.search(r"\bcd ([\w./-]++) ?&& ?(?:\w++=\S++ )*+$", mention.before)
    return posixpath.normpath(entered[1]) if entered and " -" not in mention.token else None


def _read_defined(tool: str, folder: str | None, evidence: GitFacts) -> Defined | None:
    """None if the repository has no such manifest: the command is then for somewhere else."""
    manifest = MANIFESTS[tool]
    if not (files := evidence.tree.named(*manifest.files)):
        return None
    files = [each for each in files if posixpath.dirname(each) == folder] or files
    if manifest.included:
        files += evidence.tree.matching(manifest.included)
    return reduce(or_, (manifest.read(evidence.root, each) for each in files))


def _is_excused(tool: str, name: str, mention: Mention, evidence: GitFacts) -> bool:
    builds_a_file = tool == "make" and ("." in name or "/" in name)
    return (
        builds_a_file
        or (tool == "make" and bool(evidence.tree.named("CMakeLists.txt", "configure.ac")))
        or (name == "start" and bool(evidence.tree.named("server.js")))  # npm's default
        or is_called_absent(mention)
        or is_elsewhere(mention, evidence)
    )

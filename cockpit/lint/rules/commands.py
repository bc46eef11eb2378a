"""Package scripts, make targets and just recipes that no manifest defines."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, partial, reduce
from operator import or_

from msgspec import Struct

from cockpit.base.findings import Finding, Severity
from cockpit.lint.claims.intent import is_called_gone, is_claimed
from cockpit.lint.claims.mentions import Mention, Passage, holding, limited
from cockpit.lint.claims.other_repos import is_elsewhere
from cockpit.lint.git_facts import GitFacts
from cockpit.lint.manifests import MANIFESTS, Defined
from cockpit.prose.word_list import WordList, nearest

_VERSIONS_READ = 50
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


class _Command(Struct, frozen=True):
    mention: Mention
    tool: str
    name: str
    defined: Defined | None  # by the manifests as they are now; None if there is none


def check_commands(passages: list[Passage], evidence: GitFacts) -> Iterator[Finding]:
    defined_before = cache(partial(_defined_before, evidence))
    for command in _commands(passages, evidence):
        mention, name, known = command.mention, command.name, command.defined
        if (known and name in known) or _needs_no_definition(command, evidence):
            continue
        noted = evidence.noted("command", mention)
        if noted and noted.target and not evidence.is_left_behind(noted):
            if not is_called_gone(mention):
                yield _finding(command, "error")
        elif known and is_claimed(mention, is_a_file=False) and not is_elsewhere(mention, evidence):
            was_dropped = name in defined_before(command.tool, _folder_of(mention))
            yield _finding(command, "error" if was_dropped else "warning")


def resolved_commands(passages: list[Passage], evidence: GitFacts) -> Iterator[tuple[Mention, str]]:
    for command in _commands(passages, evidence):
        if command.defined and command.name in command.defined.names:
            yield command.mention, command.name


def _commands(passages: list[Passage], evidence: GitFacts) -> Iterator[_Command]:
    defined = cache(partial(_defined_now, evidence))
    passages = holding(passages, *(f"{tool} " for tool in MANIFESTS))
    matches = ((each, found) for each in passages for found in re.finditer(_COMMAND, each.bare))
    for passage, found in limited(matches):
        tool, name, mention = found["tool"], found["name"], Mention(passage, *found.span())
        if tool in ("make", "just") and found["run"]:
            name, mention = "run", Mention(passage, found.start(), found.start("run") + 3)
        if _names_a_definition(tool, name, bool(found["run"]), mention):
            yield _Command(mention, tool, name, defined(tool, _folder_of(mention)))


def _finding(command: _Command, severity: Severity) -> Finding:
    manifest, mention = MANIFESTS[command.tool], command.mention
    lacks = "no longer has the" if severity == "error" else "has no"
    message = f"{manifest.files[0]} {lacks} {manifest.noun} {command.name}"
    if near := nearest(command.name, sorted((command.defined or Defined()).names), likeness=0.5):
        message += f"; the nearest is {near}"
    fix = f"Write the command that works now, or add the {manifest.noun}."
    return Finding("missing-command", severity, mention.line, mention.token, message, fix)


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


def _manifest_files(evidence: GitFacts, tool: str, folder: str | None) -> list[str]:
    manifest = MANIFESTS[tool]
    files = evidence.tree.named(*manifest.files)
    files = [each for each in files if posixpath.dirname(each) == folder] or files
    if files and manifest.included:
        files += evidence.tree.matching(manifest.included)
    return files


def _defined_now(evidence: GitFacts, tool: str, folder: str | None) -> Defined | None:
    """None if the repository has no such manifest: the command is then for somewhere else."""
    files = _manifest_files(evidence, tool, folder)
    return reduce(or_, (MANIFESTS[tool].read(evidence.root, it) for it in files)) if files else None


def _defined_before(evidence: GitFacts, tool: str, folder: str | None) -> frozenset[str]:
    """The names in the manifests' last committed versions."""
    files = _manifest_files(evidence, tool, folder)
    asked = "\n".join(["--", *(f":(literal){each}" for each in files), ""])
    options = (f"-{_VERSIONS_READ}", "--raw", "--no-abbrev", "--format=", "--stdin", "HEAD")
    log = evidence.git.ask("log", *options, stdin=asked) or ""
    blobs = {blob for blob in re.findall(r"\b[0-9a-f]{40,64}\b", log) if blob.strip("0")}
    versions = map(MANIFESTS[tool].defined_by, evidence.texts_at(blobs).values())
    return reduce(or_, versions, Defined()).names


def _needs_no_definition(command: _Command, evidence: GitFacts) -> bool:
    if command.tool == "make":
        is_a_file = "." in command.name or "/" in command.name
        return is_a_file or bool(evidence.tree.named("CMakeLists.txt", "configure.ac"))
    return command.name == "start" and bool(evidence.tree.named("server.js"))  # npm's default

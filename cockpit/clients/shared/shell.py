"""A parser for agents' shell lines: which programs run, where, and which files they name."""

import os
import re
import shlex
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import msgspec

from cockpit.base.system.path_names import is_windows_path, whole_path
from cockpit.clients.events import ToolCall

_HEREDOC = re.compile(
    r"""(?<!<)<<-?[ \t]*\\?(['"]?)(\w+)\1([^\n]{0,1000}+)\n(.*?)(?:^[ \t]*\2\b|\Z)""",
    re.DOTALL | re.MULTILINE,
)
_QUOTE = r"""'[^']*+'|"(?:[^"\\]|\\.)*+\""""
_SUBSTITUTION = rf"""\$\((?:{_QUOTE}|\([^()]*+\)|[^()'"]){{0,2000}}+\)"""
_TOKEN = re.compile(
    rf"""\#[^\n]*+
    | (?P<redirect>[\d&]?(?:>>?|<+)(?:&[\d-])?)
    | (?P<joiner>&&|\|\||\|&?|[;&\n()])
    | (?P<word>(?:{_QUOTE}|{_SUBSTITUTION}|\\.|[^\s'"\\;&|<>()])++)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r"""'([^']*+)'|"((?:[^"\\]|\\.)*+)"|\\(\W)""", re.DOTALL)
_BODY = re.compile(r"\0(\d+)\0")
_VARIABLE = re.compile(r"[A-Za-z_]\w*=")
_BLOCKS = dict.fromkeys(("if", "for", "while", "until", "case"), 1)
_BLOCKS |= dict.fromkeys(("fi", "done", "esac"), -1)
_EXPANDED = frozenset("$`*?[{~#")
_MOVES = ("cd", "pushd", "popd")
_KEYWORDS = frozenset(("do", "then", "else", "if", "!", "{", "}", "done", "fi"))
# Programs that only start another, with their options that take a value.
_LAUNCHERS = {
    **dict.fromkeys(("time", "nohup", "sudo", "exec", "corepack", "rtk", "rtk proxy"), ()),
    **dict.fromkeys(("bunx", "pnpm dlx", "poetry run", "pipenv run", "pdm run", "bundle exec"), ()),
    **dict.fromkeys(("npm exec", "yarn exec", "mise exec", "mise x", "xvfb-run"), ()),
    **dict.fromkeys(("cross-env", "xcrun", "fvm", "devbox run", "coverage run"), ()),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), ("-n", "--name", "-p")),
    "env": ("-u",),
    "nice": ("-n",),
    "timeout": ("-k", "-s"),
    "gtimeout": ("-k", "-s"),
    "npx": ("-p", "--package"),
    "uvx": ("--from", "--with"),
    "uv run": ("--with", "--extra", "--group", "--python", "--project", "--directory", "--package"),
    "fnm exec": ("--using",),
}
_READERS = frozenset(("cat", "head", "tail", "nl", "wc", "less", "bat", "diff"))
_PATTERN_FIRST = frozenset(("sed", "grep", "rg", "awk", "jq", "yq", "perl"))
_TAKES_A_VALUE = ("-g", "--glob", "--include", "--exclude", "-A", "-B", "-C", "-m", "-t")
_FILE = re.compile(r"[^\s*?$`{}<>|:=\\^,]*\w\.[A-Za-z]\w{0,9}|\S*(?:Makefile|Dockerfile|Justfile)")


class Step(msgspec.Struct):
    """One program of a line, with the filters that its output is piped through."""

    words: list[str] = []  # as typed, less quotes and redirections
    after: str = ";"  # what joins it to the step before: `;`, `&&` or `||`
    folder: str = ""
    filters: list[list[str]] = []
    writes: list[str] = []  # the files that its output is sent to
    stdin: str = ""  # the text of a here-document
    hides_errors: bool = False
    detached: bool = False
    in_block: bool = False  # of an `if` or a loop, so it ran any number of times
    subshell: int = 0  # tells one pair of outermost brackets from another
    as_typed: dict[str, str] = {}  # the words whose meaning depends on their quotes

    @property
    def command(self) -> list[str]:
        """The words from the program that does the work: `pytest -q` of `CI=1 uv run pytest -q`."""
        return self.words[_launcher_words(tuple(self.words)) :]

    @property
    def program_path(self) -> str:
        """With forward slashes."""
        return command[0].replace("\\", "/") if (command := self.command) else ""

    @property
    def program(self) -> str:
        return self.program_path.rpartition("/")[2]

    @property
    def text(self) -> str:
        """The step as it can be run again."""
        return " ".join(self.as_typed.get(word) or _quoted(word) for word in self.words)

    def path(self, name: str) -> str:
        return whole_path(self.folder, os.path.expanduser(name))


@lru_cache(maxsize=256)  # every question about a step begins with this one
def _launcher_words(typed: tuple[str, ...]) -> int:
    """How many of the first words only set variables, or start the next program."""
    words = typed
    while words:
        width = 2 if " ".join(words[:2]) in _LAUNCHERS else 1
        valued = _LAUNCHERS.get(" ".join(words[:width]))
        if valued is None and not _VARIABLE.match(words[0]):
            break
        words = words[width:]
        while valued is not None and words and re.match(r"-|\d|\w+@\d", words[0]):
            words = words[2 if words[0] in valued else 1 :]
    return len(typed) - len(words)


@lru_cache(maxsize=256)
def steps(line: str, cwd: str) -> list[Step]:
    """The steps in order. A `cd` moves the folder of those after it.

    It is a step itself only where it breaks a chain, and so hides the exit code before it.
    """
    found: list[Step] = []
    folders, pushed = {0: cwd}, []
    for step in _split(line):
        step.folder, first = folders.get(step.subshell, folders[0]), step.words[0]
        if first == "pushd":
            pushed.append(step.folder)
        if first in ("cd", "pushd"):
            folders[step.subshell] = step.path(step.words[-1])
        elif first == "popd" and pushed:
            folders[step.subshell] = pushed.pop()
        if first not in _MOVES or (found and step.after != "&&"):
            found.append(step)
    return found


def steps_of(call: ToolCall) -> list[Step]:
    """The steps of a command, read as its own shell reads it."""
    if not _is_powershell(call):
        return steps(call.target, call.cwd or "/")
    from cockpit.clients.shared.powershell import as_posix

    return steps(as_posix(call.target), call.cwd or "/")


def sound_exit_code(call: ToolCall, code: int | None) -> int | None:
    """The line's exit code, unless it may mean something else than in a POSIX shell.

    In PowerShell, which program sets it depends on the client. The PowerShell that comes with
    Windows also fails on `&&`, and on a program whose errors are redirected if it prints any.
    """
    if not _is_powershell(call):
        return code
    *before, last = steps_of(call) or [Step()]
    is_alone = not last.filters and all(step.program in ("export", *_MOVES) for step in before)
    return code if is_alone and not (code and re.search(r"&&|[2*]>", call.target)) else None


def _is_powershell(call: ToolCall) -> bool:
    """Only Claude Code names its shell. A plain line of bash or cmd.exe reads the same."""
    return call.name == "PowerShell" or (call.name != "Bash" and is_windows_path(call.cwd))


def files_named(step: Step) -> Iterator[tuple[str, bool]]:
    """Each file that a step reads or changes, and whether it changes it."""
    command, program = step.command, step.program
    in_place = program in ("sed", "perl") and any(re.match(r"-\w?i", each) for each in command)
    names = []
    if program in _READERS or program in _PATTERN_FIRST:
        pairs = pairwise(command)
        operands = [word for last, word in pairs if word[:1] != "-" and last not in _TAKES_A_VALUE]
        names = [(name, in_place) for name in operands[program in _PATTERN_FIRST :]]
    if program in ("cat", "echo", "printf", "sed", "jq"):  # any other's output is a log
        names += [(name, True) for name in step.writes]
    elif program in ("tee", "touch"):
        names = [(name, True) for name in command[1:]]
    elif program in ("mv", "cp"):
        names = [(command[-1], True)]
    elif step.stdin and program.startswith("python"):
        changes = bool(re.search(r"\.write(?:_text)?\(", step.stdin))
        opened = re.findall(
            r"""(?:\bopen\(|Path\(|^\w+ ?= ?)['"]([^'"\n]+)['"]""", step.stdin, re.MULTILINE
        )
        names = [(name, changes) for name in opened]
    for name, changed in names:
        plain = re.sub(r"^.:|\\", "/", name) if is_windows_path(step.folder) else name
        if len(name) < 300 and _FILE.fullmatch(plain):
            yield step.path(name), changed


class _Nesting:
    """The blocks and brackets that are open at a place in a line."""

    def __init__(self) -> None:
        self._blocks = 0
        self._brackets: list[int] = []

    def follow(self, token: re.Match[str], step: Step) -> None:
        """Take in a token, and mark the step if this may be its first word."""
        if token[0] == "(":
            self._brackets.append(token.end())
        elif token[0] == ")":
            del self._brackets[-1:]
        elif not step.words:
            self._blocks = max(0, self._blocks + _BLOCKS.get(token[0], 0))
            step.in_block, step.subshell = bool(self._blocks), next(iter(self._brackets), 0)


def _split(line: str) -> Iterator[Step]:
    line, bodies = _without_heredocs(line.replace("\\\n", " ").replace("\0", ""))
    step, redirect = Step(), ""
    words, nesting = step.words, _Nesting()
    for token in _TOKEN.finditer(f"{line}\n"):
        text = token[0]
        nesting.follow(token, step)
        if token.lastgroup == "redirect":
            redirect = "" if "&" in text[1:] else text
        elif token.lastgroup == "word":
            if body := _BODY.search(text):
                step.stdin = bodies[int(body[1])]
            word = _QUOTED.sub(_unquoted, _BODY.sub("", text))
            if not (body or _EXPANDED.isdisjoint(text)):
                step.as_typed[word] = text
            if redirect.startswith("2>"):
                step.hides_errors = True
            elif ">" in redirect:
                step.writes.append(word)
            elif not redirect and (word or not body) and (words or word not in _KEYWORDS):
                words.append(word)
            redirect = ""
        elif text in ("|", "|&"):
            step.filters.append(words := [])
        elif token.lastgroup == "joiner" and text not in "()" and (words or text != "\n"):
            step.detached = text == "&"
            if step.words:
                yield step
            step = Step(after=text if text in ("&&", "||") else ";")
            words = step.words


def _quoted(word: str) -> str:
    return shlex.quote(word) if re.search(r"[\s|&;()<>'\"]|^$", word) else word


def _unquoted(quoted: re.Match[str]) -> str:
    return quoted[1] or re.sub(r'\\(["\\$`])', r"\1", quoted[2] or "") or quoted[3] or ""


def _without_heredocs(line: str) -> tuple[str, list[str]]:
    """The line with each here-document's number, between two NULs, in the place of its text."""
    bodies: list[str] = []

    def set_aside(heredoc: re.Match[str]) -> str:
        bodies.append(heredoc[4])
        return f" \0{len(bodies) - 1}\0 {heredoc[3]}"

    return _HEREDOC.sub(set_aside, line), bodies

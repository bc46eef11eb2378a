"""A plain PowerShell line, respelled for the parser in `shell.py`.

Only lists and pipes of programs are read. With a script block, a here-string or an expression,
there is no telling which parts ran, so such a line is one unknown program.
"""

import re
import shlex

_UNKNOWN = "powershell"
# What stands for `&&` in the PowerShell that comes with Windows.
_IF_SUCCEEDED = re.compile(r"; ?if ?\(\$\?\) ?\{([^{};\n]*+)\}", re.IGNORECASE)
_TOKEN = re.compile(
    r"""\#[^\n]*+ | `\r?\n
    | (?P<redirect>[\d*]?>>?(?:&\d)?)
    | (?P<joiner>&&|\|\||[|;\n])
    | (?P<word>(?:'[^']*+'|"(?:[^"`]|`.)*+"|[^\s'"`;&|<>(){}])++)
    | (?P<other>\S)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r"""'((?:[^']|'')*+)'|"((?:[^"`]|`.|"")*+)\"""", re.DOTALL)
_IN_POSIX = {
    **dict.fromkeys(("cd", "chdir", "sl", "set-location"), "cd"),
    **dict.fromkeys(("pushd", "push-location"), "pushd"),
    **dict.fromkeys(("popd", "pop-location"), "popd"),
    **dict.fromkeys(("gc", "type", "get-content", "out-string"), "cat"),
    **dict.fromkeys(("write-host", "write-output"), "echo"),
    "tee-object": "tee",
}
_ENDS = {"-first": "head", "-last": "tail"}


class _Unreadable(Exception):
    pass


def as_posix(line: str) -> str:
    try:
        return _respelled(_IF_SUCCEEDED.sub(r" && \1", line))
    except _Unreadable:
        return _UNKNOWN


def _respelled(line: str) -> str:
    pieces: list[str] = []
    words: list[str] = []
    redirects: list[str] = []
    for token in _TOKEN.finditer(f"{line}\n"):
        text = token[0]
        if token.lastgroup == "joiner":
            pieces += [shlex.join(_command(words)), *redirects, text]
            words, redirects = [], []
        elif token.lastgroup == "redirect":
            redirects.append(text.replace("*", "&"))
        elif token.lastgroup == "word" and not text.startswith(("@'", '@"')):
            word = _QUOTED.sub(_unquoted, text)
            if redirects and redirects[-1].endswith(">"):
                redirects.append(shlex.quote(word))
            else:
                words.append(word)
        elif token.lastgroup and (words or text != "&"):  # a leading `&` only calls the program
            raise _Unreadable
    return " ".join(pieces)


def _command(words: list[str]) -> list[str]:
    if not words:
        return words
    name, arguments = words[0].lower(), words[1:]
    if name.startswith("$env:"):
        return ["export", *words]
    if name in ("select", "select-object") and len(arguments) == 2:
        return [_ENDS.get(arguments[0].lower(), name), "-n", arguments[1]]
    if _IN_POSIX.get(name) in ("cd", "pushd"):
        arguments = [each for each in arguments if not re.fullmatch(r"(?i)-\w*path|/d", each)]
        if len(arguments) != 1 or re.search(r"[$%]|^-", arguments[0]):
            raise _Unreadable
    return [_IN_POSIX.get(name, words[0]), *arguments]


def _unquoted(quoted: re.Match[str]) -> str:
    if quoted[2] is None:
        return quoted[1].replace("''", "'")
    return re.sub(r'[`"](.)', lambda pair: "\n" if pair[0] == "`n" else pair[1], quoted[2])

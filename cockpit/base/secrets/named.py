"""Values that are given to a secret's name: in settings, code, flags, tables and sentences."""

import re
from collections.abc import Iterator

from cockpit.base.secrets.names import STEMS, Sign, sign_of
from cockpit.base.secrets.values import Look, is_jumble, look_of, may_be_an_id

_NAME_END = r"[A-Za-z0-9_ñ]{0,60}+(?:[.-][A-Za-z]\w{0,30}+){0,4}+"
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_FIRST_WORD = r"(?i)\b(?:api|access|secret|private|license|primary|cache|public) $"
_GAP = r"[ \t]{0,40}+"
_QUOTE = r"""(?:\\?["'`])"""
_VERBS = "is|was|to|now|be|as|set|reset|changed|has been|ist|es"
# What may stand between a name and its value. The first that fits says how far a value is trusted.
_LINKS = {
    "literal": (
        r">(?=[^<\s]{1,200}+</)",  # <password>x</password>
        rf"""(?:,?\s{{1,40}}+["']?|,["'])(?i:value)["']?[:=]{_GAP}""",  # name: PASSWORD, value: x
        r":-",  # ${PASSWORD:-x}
        rf"{_GAP}(?:: ?[\w&]{{1,12}} =|[!=]==?|\(){_GAP}(?={_QUOTE})",  # a type, a test, a setter
        rf"(?:\)?{_GAP}(?:\|\||\?\?)|\) or ){_GAP}(?={_QUOTE})",  # env.PASSWORD || "x"
    ),
    "argument": (rf"""(?<=["']),{_GAP}(?={_QUOTE})""",),
    "assigned": (
        rf"(?: \([\w -]{{1,30}}+\)\*{{0,2}})?{_GAP}"  # Password (staging): x
        r"(?:=>|:=|\??=(?!=)|(?!(?<= ):')[:\uff1a](?!:))"
        rf"\*{{0,2}}+(?=[^\n]){_GAP}(?![|>]-?\n)",
    ),
    "said": (
        rf"{_GAP}(?:\|(?=[ `]|[^\s|]{{1,200}}+\|(?:\n|\Z))|->|→|[-\u2013\u2014] ){_GAP}",
        rf"{_GAP}:(?: [|>]-?|\*\*)?\s{{1,40}}+(?:```\w{{0,9}}\n)?{_GAP}",  # on the next line
        r"(?: (?:for|of|on|to)(?: [\w@.'-]{1,30}){1,4}?)?"  # the password for the database is x
        rf"(?:(?: (?:{_VERBS})(?=[ :*])){{1,6}}+:?|:)\*{{0,2}} ",
        "是",
    ),
    "spaced": (r"[ \t]{1,40}+(?:--(?:body|value) )?",),
}
_LINK = "|".join(f"(?P<{kind}>{'|'.join(forms)})" for kind, forms in _LINKS.items())
_CLOSERS = rf"(?:{_QUOTE}|[*_\]]|\[\]){{0,3}}+"
_VALUE = (
    r"""(?:\*\*)?(?:[@bfrN]?(?P<quote>\\?["'`“])(?P<quoted>(?:(?!(?P=quote))[^\n”]){1,400}+)(?:(?P=quote)|”)"""
    r"""|\\?["'`]?(?P<bare>[^\s"'`\\]{1,400}+))"""
)
_AFTER_STEM = f"({_NAME_END})(?:{_CLOSERS}(?:{_LINK}){_VALUE})?"
# Where a bare value ends early: at the next field of a connection string or a query, or at markup.
_BARE_END = r"[;&,](?=[A-Za-z_ ]{2,24}=)|</|[\uff0c\u3002]|(?:\*\*|[.,;:)\]}>|]){1,6}$"
_EXPRESSION = (  # a call or an index
    r"[&*!]?(?:\w{1,40}+\??\.){0,6}+[A-Za-z_?]{0,80}+(?:\d{1,5}+[A-Za-z_]*+)?"
    r"(?:!?[(\[{<]|::)(?:$|[\w)\]{.&*$])"
)
_PHRASE = r"(?m)[a-z]{2,20}+(?: [a-z]{2,20}+){2,30}+$"
_REST = r"""[^\s"'`\\]*+"""
_LONGEST = 400  # characters of a value that are judged
_TABLE = r"(?m)^[ \t]*+\|(.*)\n[ \t]*+\|[ :|-]++\n((?:[ \t]*+\|.*+\n?)++)"


def find_named(text: str, lowered: str) -> Iterator[tuple[str, int, int]]:
    """`lowered` is `text` in lower case, with each character in its place."""
    if not (stems := [stem for stem in STEMS if stem in lowered]):
        return
    after_stem = re.compile(_AFTER_STEM)
    done = 0
    for start, end in sorted(_places(stems, lowered)):
        if start < done or not (match := after_stem.match(text, end)):
            continue
        done = match.end(1)
        if match.lastindex == 1:
            continue
        name = _name_before(text, start) + text[start:done]
        if (sign := sign_of(name)) and (span := _secret_in(match, name, sign)):
            yield "secret variable" if _is_variable(name, match) else "secret setting", *span
            done = span[1]
        elif len(match["bare"] or "") == _LONGEST and not re.search("[;&,]", match["bare"]):
            done = match.end() - 80  # or each stem in a long run would have it judged anew
    if "|\n" in text:
        yield from _in_columns(text)


def _name_before(text: str, stem: int) -> str:
    """The part of a name that comes before its stem. It starts with `/` if it is in a path."""
    before = text[max(stem - 60, 0) : stem]
    rest = before.rstrip(_NAME_CHARACTERS)
    if rest == before and (word := re.search(_FIRST_WORD, before[-9:])):
        return word[0]
    return before[len(rest.removesuffix("/")) :]


def _places(stems: list[str], lowered: str) -> Iterator[tuple[int, int]]:
    for stem in stems:
        start = -1
        while (start := lowered.find(stem, start + 1)) >= 0:
            yield start, start + len(stem)


def _secret_in(match: re.Match[str], name: str, sign: Sign) -> tuple[int, int] | None:
    start, end = match.span("quoted" if match["quoted"] else "bare")
    value = match.string[start:end]
    if match["bare"] and (early := re.search(_BARE_END, value)):
        value, end = value[: early.start()], start + early.start()
    if _is_something_else(match, name, sign, value):
        return None
    if match["bare"] and match["assigned"] and name.lower().endswith(("passphrase", "mnemonic")):
        phrase = re.compile(_PHRASE).match(match.string, start)
        if phrase and look_of(phrase[0]) is Look.WORDS:
            return phrase.span()
    least = _least_look(match, name, sign, value)
    if look_of(value) < least or (least is Look.RANDOM and len(value) < 16):
        return None
    rest = re.compile(_REST).match(match.string, end) if len(value) == _LONGEST else None
    return start, rest.end() if rest else end


def _is_something_else(match: re.Match[str], name: str, sign: Sign, value: str) -> bool:
    """Whether the context shows it to be a command, a note on a file, a commit or code."""
    if match["assigned"] == "=":
        if match["quote"] == "`":
            return True
    elif name.startswith("/"):
        return True
    is_loose = match["said"] or (match["spaced"] and not name.startswith("-"))
    is_unsure = sign is Sign.MAYBE or (is_loose and (sign < Sign.SURE or len(value) < 16))
    is_stated = match["said"] == " is " and name.lower().endswith("password")
    if is_unsure and not is_stated and may_be_an_id(value):
        return True
    if is_jumble(value):
        return False
    if is_loose and match["bare"] and not re.search(r"\d", value):  # a word with its punctuation
        return look_of(value) < Look.RANDOM
    if not match["bare"] or (_is_variable(name, match) and match["bare"][-1] not in "([)],;"):
        return False
    return bool(re.match(_EXPRESSION, value))


def _least_look(match: re.Match[str], name: str, sign: Sign, value: str) -> Look:
    """The surer the name and the syntax, the less odd a value must look to count as a secret."""
    is_variable = _is_variable(name, match)
    is_literal = match["quote"] is not None and "`" not in match["quote"]
    is_flag = name.startswith("-")
    if sign is Sign.MAYBE or (
        name.lower().endswith("key") and sign is Sign.LIKELY and not is_variable
    ):
        return Look.RANDOM
    if match["argument"]:  # `define("DB_PASSWORD", "x")`, but also a list of names
        return Look.WORDS if name.isupper() and sign is Sign.SURE else Look.MIXED
    if match["said"] and is_literal and sign is Sign.SURE and "pass" in name.lower():
        return Look.WORDS  # the password is "swordfish"
    if match["said"] or (match["spaced"] and not is_flag and not (is_literal and name.isupper())):
        is_password = sign is Sign.SURE and (match["said"] or "pass" in name.lower())
        return Look.MIXED if is_password else Look.RANDOM
    if re.sub(r"[\W_]", "", value.lower()) in re.sub(r"[\W_]", "", name.lower()):  # `token: token`
        return Look.WORDS if is_variable and sign is Sign.SURE else Look.RANDOM
    if sign is Sign.LIKELY or name == "--secret":  # which often takes a secret's name
        if re.fullmatch(r"(?i)token\d+", value):
            return Look.RANDOM
        return Look.WORDS if is_variable and value.isalpha() and len(value) >= 8 else Look.MIXED
    if is_variable or is_literal or match["literal"]:
        return Look.IDENTIFIER if "." not in value and "/" not in value else Look.WORDS
    if is_flag and not match["spaced"]:
        return Look.IDENTIFIER
    return Look.WORDS if _stands_alone(match, value, is_flag=is_flag) else Look.MIXED


def _is_variable(name: str, match: re.Match[str]) -> bool:
    """As a shell sets one, where even a bare word is a literal."""
    return name.isupper() and match["assigned"] == "="


def _stands_alone(match: re.Match[str], value: str, *, is_flag: bool) -> bool:
    """Whether a bare word is a whole value, and neither the start of a sentence nor a variable."""
    if len(value) < 6 or re.search(r"(?:ed|ing|ion|ble|ly|ent)$", value):
        return False
    following = match.string[match.end() : match.end() + 3]
    if match["quoted"] or is_flag:
        return True
    if match["assigned"] == "=" and match["bare"][len(value) :][:1] in ("", ";", "&"):
        return True
    return match["bare"] == value and (following[:1] in ("", "\n") or following in (" # ", "  #"))


def _in_columns(text: str) -> Iterator[tuple[str, int, int]]:
    """The cells of a Markdown table under a heading such as Password."""
    for table in re.finditer(_TABLE, text):
        signs = [sign_of(heading[:80]) for heading in table[1].split("|")]
        if max(signs) < Sign.LIKELY:
            continue
        for row in re.compile(r"\|.*").finditer(text, *table.span(2)):
            cells = re.compile(r"\|[ `*]*+([^|\s`]*+)[^|]*+").finditer(text, *row.span())
            for sign, cell in zip(signs, cells, strict=False):
                least = Look.MIXED if sign is Sign.SURE else Look.RANDOM
                if sign >= Sign.LIKELY and look_of(cell[1][:_LONGEST]) >= least:
                    yield "secret setting", *cell.span(1)

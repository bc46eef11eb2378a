"""Taking secrets out of text. Redact before cutting to length, or half a secret stays."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cockpit.base.text import clean

MASK = "[redacted]"


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


class _Rule(NamedTuple):
    """`pattern` runs only on text that holds one of the `hints`. Its last group is the secret."""

    kind: str
    hints: tuple[str, ...]
    pattern: str


def _token(kind: str, prefixes: str, rest: str) -> _Rule:
    starts = "|".join(map(re.escape, prefixes.split()))
    return _Rule(kind, tuple(prefixes.lower().split()), rf"(?a)(?<![\w-])((?:{starts}){rest})")


_WITH_A_DIGIT = r"(?=[\w-]{0,200}\d)"
_NAMES = ("password", "passwd", "passphrase", "secret", "token", "credential")
_KEYS = r"(?:api|access|private|secret|signing|encryption|master|account|auth|license)[_-]?key"
# Neither a reference to a secret, nor a mask, nor a placeholder.
_LITERAL = r"(?![$<{(%*`…]|\[redacted|\.\.\.|(?i:true|false|null|none)\b)"
_ANY_WORD = r"""[^\s"'`\\]{4,}+"""
# In prose and code a bare value is usually a word or a variable, unless it mixes in digits.
_RANDOM_WORD = r"""(?=[^\s"'`]{0,200}\d)(?![\d.,_]+(?:[\s)]|$))[^\s"'`\\,;()\[\]]{6,}+(?![(\[])"""


def _value(bare: str) -> str:
    quoted = (rf"{mark}{_LITERAL}([^{mark}\n]{{4,}}+){mark}" for mark in "\"'")
    return rf"""(?:{"|".join(quoted)}|\\?["']?{_LITERAL}({bare}))"""


_RULES = (
    _Rule(  # Nested tags hide all up to the last closing one, and an unclosed tag hides the rest.
        "private text",
        ("<private>",),
        r"(?is)(<private>(?:(?:[^<]++|<(?!/?private>))*+</private>|.*</private>|.*))",
    ),
    _Rule(
        "private key",
        ("private key",),
        r"(?s)(-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----"
        r".*?(?:-----END [A-Z ]{1,40}-----|\Z))",
    ),
    _Rule("password in a URL", ("://",), rf"://[^\s:/@]{{0,128}}+:{_LITERAL}([^\s/]{{1,256}})@"),
    _Rule("webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/([\w/]{20,})"),
    _Rule("webhook", ("/api/webhooks/",), r"/api/webhooks/(\d+/[\w-]{20,})"),
    _token("API key", "sk- xai- pypi-", _WITH_A_DIGIT + r"(?=[\w-]{0,200}[^\W_]{12})[\w-]{20,}"),
    _token("API key", "sk-ant- sk-proj-", r"[\w-]{16,}"),
    _token("Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"\w{8,}"),
    _token("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{20,}"),
    _token("GitLab token", "glpat-", r"[\w-]{16,}"),
    _token("Slack token", "xoxb- xoxp- xoxa- xoxs- xoxr- xapp-", r"[\w-]{10,}"),
    _token("AWS key", "AKIA ASIA", r"[0-9A-Z]{16}\b"),
    _token("Google key", "AIza ya29. GOCSPX-", r"[\w-]{24,}"),
    _token("access token", "npm_ hf_ gsk_ dop_v1_ shpat_ sbp_", r"[A-Za-z0-9]{30,}"),
    _token("SendGrid key", "SG.", r"[\w-]{16,}+\.[\w-]{16,}"),
    _token("JSON web token", "eyJ", r"[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
    _Rule("bearer token", ("bearer",), rf"(?ia)\bbearer {_WITH_A_DIGIT}([\w.~+/=-]{{12,}})"),
    _Rule(
        "authorization header",
        ("authorization",),
        r"""(?ia)authorization["']?: ?["']?(?:basic|bearer|token) ([\w.~+/=-]{8,})""",
    ),
    _Rule(
        "secret variable",
        ("key", "pass", "pwd", "secret", "token", "credential"),
        r"(?:_KEY|APIKEY|_PASS|_PWD|PASSWORD|PASSWD|PASSPHRASE|SECRET|TOKEN|CREDENTIALS?)"
        r"(?:_(?:BASE|PROD|LIVE|TEST|\d))?=" + _value(_ANY_WORD),
    ),
    _Rule(
        "secret setting",
        (*_NAMES, "key"),
        rf"""(?:(?i:{"|".join(_NAMES)}|{_KEYS})|_KEY)\\?["']?[ \t]{{0,8}}[:=](?![:=])[ \t]{{0,8}}"""
        + _value(_RANDOM_WORD),
    ),
    _Rule(
        "secret option",
        ("--pass", "--token", "--secret", "--api-key"),
        r"--(?:password|token|secret|api-key) " + _value(_RANDOM_WORD),
    ),
    _Rule(
        "password option",
        ("curl",),
        rf"""\s(?:-u|--user) ["']?[\w.@-]{{1,64}}:{_LITERAL}({_ANY_WORD})""",
    ),
    _Rule(
        "password option",
        ("mysql",),
        r"""\bmysql\w{0,8} [^\n]{0,200}?(?<!\S)-p["']?([^\s"']{4,})""",
    ),
)


def find_secrets(text: str) -> Iterator[Secret]:
    """Each secret in `text`, in order. Two that overlap count as one."""
    lowered = text.lower()
    found = [
        Secret(rule.kind, *match.span(match.lastindex or 0))
        for rule in _RULES
        if any(hint in lowered for hint in rule.hints)
        for match in re.finditer(rule.pattern, text)
    ]
    current: Secret | None = None
    for secret in sorted(found, key=lambda each: each.start):
        if current and secret.start < current.end:
            current = current._replace(end=max(current.end, secret.end))
            continue
        if current:
            yield current
        current = secret
    if current:
        yield current


def redact(text: str) -> str:
    """`text` with a mask in place of each secret, and of whatever is in `<private>` tags."""
    kept, position = [], 0
    for secret in find_secrets(text):
        kept += [text[position : secret.start], MASK]
        position = secret.end
    return "".join(kept) + text[position:]


def scrub(text: str) -> str:
    """Foreign text made fit to store or show. Escapes go first, as one could split a secret."""
    return redact(clean(text))

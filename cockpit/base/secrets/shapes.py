"""Secrets that are known by their own look, or by their place in a URL, a header or a command."""

import re
from collections.abc import Iterator

from cockpit.base.secrets.values import Look, look_of


class _Rule:
    """`pattern` runs only on text that holds one of the `clues`. Its last group is the secret."""

    def __init__(
        self, kind: str, clues: tuple[str, ...], pattern: str, least: Look = Look.HARMLESS
    ) -> None:
        self.kind, self.clues, self.pattern = kind, clues, pattern
        self.least = least  # how much like a secret the match must look


def _token(kind: str, prefixes: str, rest: str, least: Look = Look.HARMLESS) -> _Rule:
    starts = "|".join(map(re.escape, prefixes.split()))
    pattern = rf"(?a)(?:(?<![\w-])|(?<=\\n))((?:{starts}){rest})"
    return _Rule(kind, tuple(prefixes.lower().split()), pattern, least)


def _option(commands: str, option: str) -> _Rule:
    """A short option that takes a password in these commands, and something else in others."""
    names = commands.split()
    pattern = rf"(?<![\w-])(?:{'|'.join(names)})\w{{0,6}} {_ARGUMENTS}(?<!\S){option}{_ARGUMENT}"
    return _Rule("password option", tuple(names), pattern, Look.IDENTIFIER)


_ARGUMENTS = r"(?:[^\n|;&]|(?<=\\)\n){0,200}?"
_ARGUMENT = r"""(?:'([^'\n]{1,200}+)'|"([^"\n]{1,200}+)"|([^\s"'`]{1,200}+))"""
# Between the lines of a key: line ends as JSON writes them, quotes, line numbers and PEM headers.
_KEY_GAP = r"(?:\\[nr]|[\W\d]|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,80}+){0,80}+"
_KEY_END = r"END [A-Z ]{1,40}-----"

_RULES = (
    _Rule(  # A header with no key behind it is only a mention.
        "private key",
        ("private key",),
        rf"(?a)(-----BEGIN [A-Z ]{{0,20}}PRIVATE KEY[A-Z ]{{0,8}}-----(?:"
        rf"(?:{_KEY_GAP}[A-Za-z0-9+/=]{{16,}}+)++(?:(?:{_KEY_GAP}[\w+/=]{{1,15}}+){{0,3}}?{_KEY_GAP}{_KEY_END})?"
        rf"|(?:\n[\w+/=]{{1,80}}+){{1,80}}+\n-----{_KEY_END}))",
    ),
    _Rule(
        "password in a URL",
        ("://",),
        r"""://[^\s:/?#"']{0,128}+:(?!\d{1,5}[?#,;"']|PASS(?:WORD)?@)([^\s/"]{1,256})@[\w\[$<{]""",
        Look.IDENTIFIER,
    ),
    _Rule(  # A `/` that nobody escaped, as base64 has. After a port, it starts the path.
        "password in a URL",
        ("://",),
        r"://[\w.%+-]{0,128}+:(?!\d{1,5}[/?#,;\"'])([^\s\"]{1,256})@\w",
        Look.RANDOM,
    ),
    _Rule("token in a URL", ("://",), r"://([\w.~%-]{16,256}+)(?::[\w-]{0,16}+)?@", Look.RANDOM),
    _Rule("password in a URL", ("@tcp(",), r"\w:([^\s:]{1,128})@tcp\(", Look.IDENTIFIER),
    _Rule("webhook", ("hooks.slack.com",), r"hooks\.slack\.com/\w{1,12}/([\w/]{20,})"),
    _Rule("webhook", ("/api/webhooks/",), r"/api/webhooks/(\d++/[\w-]{20,})"),
    _Rule("webhook", ("webhook.office.com",), r"webhook\.office\.com/\w{1,12}/([\w@/-]{20,})"),
    _Rule(
        "signed URL",
        ("sig=", "signature="),
        r"(?i)[?&](?:sig|x-[a-z]{3,4}-signature)=([\w%+/=-]{20,}+)",
    ),
    _Rule(
        "cookie",
        ("cookie",),
        r"""(?i)cookie["']?:? [^\n]{0,200}?(?:sess|sid)[\w.-]{0,20}+=([^\s;"']{16,}+)""",
        Look.RANDOM,
    ),
    _Rule("Telegram token", (":aa",), r"(?<!\d)(\d{8,10}:AA[\w-]{30,})"),
    _token(
        "API key", "sk- xai- pypi- pplx-", r"(?=[\w-]{0,200}\d)(?=[\w-]{0,200}[^\W_]{12})[\w-]{20,}"
    ),
    _token("API key", "sk-ant- sk-proj-", r"[\w-]{16,}"),
    _token("Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"\w{8,}"),
    _token("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{20,}"),
    _token("GitLab token", "glpat- glrt- gldt- glptt- gloas-", r"[\w-]{16,}"),
    _token("Slack token", "xoxb- xoxp- xoxa- xoxs- xoxr- xoxe- xapp-", r"[\w-]{10,}"),
    _token("AWS key", "AKIA ASIA", r"[0-9A-Z]{16}\b"),
    _token("Google key", "AIza ya29. GOCSPX-", r"[\w-]{24,}"),
    _token(
        "access token",
        "npm_ hf_ gsk_ r8_ dop_v1_ doo_v1_ shpat_ shpss_ sbp_ sb_secret_ dckr_pat_ lin_api_ ntn_ "
        "dapi dp.pt. dp.st. hvs. hvb. glsa_ glc_ sntrys_ sntryu_ pul- pscale_ PMAK- NRAK- ATATT "
        "AKCp sq0atp- sq0csp- xkeysib- fo1_ fm2_ tskey- lsv2_ rubygems_ AGE-SECRET-KEY-1",
        r"(?=[\w-]{0,30}[^\W_]{16})[\w=-]{20,}",
    ),
    _token("SendGrid key", "SG.", r"[\w-]{16,}+\.[\w-]{16,}"),
    _token("JSON web token", "eyJ", r"[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
    _Rule(
        "bearer token",
        ("bearer",),
        r"(?ia)\bbearer (?=[\w.~+/=-]{0,200}\d)([\w.~+/=-]{12,}+)",
        Look.MIXED,
    ),
    _Rule(
        "authorization header",
        ("authorization",),
        r"""(?ia)authorization["'\]]{0,2} ?[:=,] ?["']?"""
        r"""(?:basic|bearer|token|apikey|bot) ([\w.~+/=-]{8,}+)""",
        Look.MIXED,
    ),
    _Rule(
        "password in SQL",
        ("identified",),
        r"(?:IDENTIFIED (?:WITH \w{1,40} )?BY |(?i:identified by )(?=['\"]))" + _ARGUMENT,
        Look.IDENTIFIER,
    ),
    _Rule("password in SQL", ("identified",), r"(?i)identified by (\w{1,128}+) ?;", Look.MIXED),
    _Rule(
        "user and password",
        ("log", "sign", "cred", "account"),
        r"(?i)\b(?:(?:log|sign) ?in(?: with| as| is|:)|(?:creds|credentials|account)(?: are| is|:))"
        r"""\*{0,2} `?[\w.@+-]{1,64}+`?(?: / |:)`?([^\s`"'/:]{6,128}+)(?![/:])""",
        Look.MIXED,
    ),
    _Rule(
        "password in code",
        ("jwt.", "hmac"),
        r"""(?i)(?:jwt\.(?:sign|verify|encode|decode)\((?:\w{1,40}+|\{[^}\n]{0,200}+\}), ?"""
        r"""|createHmac\(["']\w{1,9}+["'], ?|hmac\.new\()b?["']([^"'\n]{1,200}+)["']""",
        Look.WORDS,
    ),
    _Rule(
        "password in code",
        ("auth", "login(", "credential"),
        r"""(?i:auth ?= ?|auth|login|credentials?)\("""
        r"""["'][^"'\n]{1,80}+["'], ?["']([^"'\n]{1,200}+)["']""",
        Look.WORDS,
    ),
    _Rule(
        "password on standard input",
        ("-stdin", "sudo -s", "--with-token"),
        rf"(?:echo|printf) (?:-n )?{_ARGUMENT} ?\|[^\n|]{{0,120}}?(?:-stdin|sudo -S|--with-token)",
        Look.IDENTIFIER,
    ),
    _option("curl", r"""(?:-u ?|--user[ =])["']?[^\s:]{0,64}+:"""),
    _option("mysql mariadb", r"-p(?![\d.]++:\d)"),
    _option("login sshpass mongo", r"-p ?+(?![\d.]++:\d|https\b)"),
    _Rule(
        "password option",
        ("-u ", "--user"),
        rf" (?:-u|--user|--username) \S{{1,80}}+ -p (?![\d.]++:\d){_ARGUMENT}",
        Look.MIXED,
    ),
    _Rule(
        "password option",
        ("-securestring",),
        rf"(?i)ConvertTo-SecureString (?:-String )?(?=['\"]){_ARGUMENT}",
        Look.IDENTIFIER,
    ),
    _Rule(
        "password in SQL",
        ("with password", "set password"),
        r"(?i)(?:with password|set password (?:for \S{1,99}+ )?=) '([^'\n]{1,200}+)'",
        Look.WORDS,
    ),
    _Rule(
        "password in code",
        ("jdbc:",),
        r'"jdbc:[^"\n]{1,200}+", ?"\w{1,64}+", ?"([^"\n]{1,200}+)"',
        Look.WORDS,
    ),
    _Rule(
        "password option",
        ("chpasswd",),
        r"""\w:([^\s"':]{1,200}+)["']? ?\| ?(?:sudo )?chpasswd""",
        Look.WORDS,
    ),
    _Rule(
        "password option",
        ("http -a", "https -a"),
        r"https? -a [^\s:]{1,64}+:" + _ARGUMENT,
        Look.WORDS,
    ),
    _option("sqlplus rman expdp impdp", r"\w{1,64}+/(?![^\s@]*\.sql)"),
    _option("redis-cli", "-a "),
    _option("sqlcmd zip unzip mosquitto_", "-P ?"),
    _option("ldap", "-w "),
    _option("htpasswd", r"-\w{0,3}b\w{0,3} \S{1,200}+ \S{1,64}+ "),
)


def _clues_by_mark() -> dict[str, list[tuple[str, _Rule]]]:
    """Most clues hold a mark such as `_`, and a text that lacks it is not searched for them."""
    marked: dict[str, list[tuple[str, _Rule]]] = {}
    for rule in _RULES:
        for clue in rule.clues:
            mark = next((each for each in "_-:(=." if each in clue), "")
            marked.setdefault(mark, []).append((clue, rule))
    return marked


_CLUES = _clues_by_mark()


def find_shapes(text: str, lowered: str) -> Iterator[tuple[str, int, int]]:
    possible = (clues for mark, clues in _CLUES.items() if mark in lowered)
    for rule in {rule for clues in possible for clue, rule in clues if clue in lowered}:
        for match in re.finditer(rule.pattern, text):
            start, end = match.span(match.lastindex or 0)
            if not rule.least or look_of(text[start:end][:400]) >= rule.least:
                yield rule.kind, start, end

"""Tokens and passwords that were pasted into the page."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from cockpit.base.findings import Finding
from cockpit.base.redact import MASK, Secret, find_secrets
from cockpit.handoff.page.model import Page
from cockpit.prose.word_list import WordList

# Redaction takes all of these too, to be safe. A warning about them would be a false alarm.
_PLACEHOLDER = (
    r"(?i)^[\[<{]|\.\.\.|…|^\S{0,12}(?:xxxx|\*\*\*|your[_ -]|change-?me|[^\x00-\x7f])"
    r"|^\S{0,20}(?:replace|placeholder|dummy|redacted|[_-]here$)|^(?-i:[A-Z]++(?:_[A-Z]++)++)(?::|$)"
    r"|^(?:process\.env|os\.environ|import\.meta|env)\b|^pass(?:word)?$| \| "
    r"|^[~^]?\d+(?:\.\d+)++$|^(?:sb_publishable|pk_live|pk_test)_"  # a version; public by design
    r"|^\.{0,2}/[\w./-]*\.\w{2,4}$|^0x[0-9a-f]{40}$|^[\s,]"  # a file; a wallet's address
)
_STOCK_WORD = "test|demo|dev|local|my|example|admin|root|guest|user|postgres|mysql|redis|secret"
_STOCK_PASSWORD = (
    rf"(?i:(?:{_STOCK_WORD}|password|pass)[\d_!@-]{{0,6}}+){{1,3}}"
    r"|[a-z]++(?:[_.:-](?:[a-z]++(?:[A-Z][a-z]{2,}+)*+\d?|\d))++"  # a name, as of a storage key
)
_SAMPLE = WordList("demo, sample, seed credentials, seeded, dummy, fake, test account, test user")
_OF_NO_ISSUER = ("secret variable", "secret setting", "JSON web token")
_PUBLIC_NAME = r"(?<![A-Z])(?:PUBLIC|PUBLISHABLE|ANON|JAVASCRIPT|SITE)_KEY\W{1,4}$"
_SAMPLE_ADDRESS = r"@(?:example|email|test)\.\w"
_OWN_MACHINE = r"@(?:localhost|127\.0\.0\.1|0\.0\.0\.0|host\.docker\.internal)\b"


def check_secrets(page: Page) -> Iterator[Finding]:
    secrets = [each for each in find_secrets(page.text) if _is_real(each, page.text)]
    line_ends = list(accumulate(len(line) + 1 for line in page.lines)) if secrets else []
    for secret in secrets:
        line = bisect_right(line_ends, secret.start) + 1
        message = f"this looks like a secret ({secret.kind})"
        fix = "Say where it is kept instead. If it was ever pushed, replace it."
        yield Finding("secret", "warning", line, MASK, message, fix)


def _is_real(secret: Secret, text: str) -> bool:
    value = text[secret.start : secret.end]
    if secret.kind == "private text" or re.search(_PLACEHOLDER, value):
        return False
    before = text[max(secret.start - 130, 0) : secret.start]
    after = text[secret.end : secret.end + 30]
    is_the_user_name = before.endswith(f"//{value}:")  # postgres:postgres@
    if is_the_user_name or after.startswith(("...", "…")):
        return False
    if secret.kind in _OF_NO_ISSUER and re.search(_PUBLIC_NAME, before):
        return False
    is_a_setting = secret.kind == "secret setting"
    if is_a_setting and (_SAMPLE.is_in(before) or re.search(_SAMPLE_ADDRESS, before)):
        return False
    # However weak, a password for another machine opens something.
    is_remote = after.startswith("@") and not re.match(_OWN_MACHINE, after)
    return is_remote or not re.fullmatch(_STOCK_PASSWORD, value)

"""Picking out the words of a passage that are given as branches."""

import re
from collections.abc import Iterator

from cockpit.lint.claims.mentions import Mention, Passage

NAME = (
    r"(?<![A-Za-z0-9_./+@-])([A-Za-z0-9](?:[./+-]?+[A-Za-z0-9_]){0,120}+)"
    r"(?![/<{$-]|…|\*(?!\*)|\.\.)"
)
_CUES = ("branch", "rama", "ветк", "分支", "ブランチ", "브랜치")
BRANCH_WORD = r"(?:(?<![a-z/_-])(?:branche?|rama|ветк\w)(?![a-z/_-])|分支|ブランチ|브랜치)"
_FIELD = rf"(?i){BRANCH_WORD}\**+ *+[:：|][\s*`\"']*+$"
_AFTER_THE_WORD = rf"(?i){BRANCH_WORD}(?: is|[是为は는])?[\s*`]*+$"
_GIT_TAKES_IT = r"\bgit (?:switch|checkout|merge|rebase|(?:pull|push|fetch)(?: -u)?+ origin) $"
_PREFIXES = ("feat/", "feature/", "fix/", "bugfix/", "hotfix/", "chore/", "refactor/", "wip/")


def branches_named(passage: Passage) -> Iterator[Mention]:
    """A `Branch:` field, a git command's argument, and a name beside the word or after "on"."""
    if passage.holds(*_CUES, "git ", *_PREFIXES):
        yield from filter(_is_given_as_one, passage.find(NAME))


def stands_out(mention: Mention) -> bool:
    """Whether it is written as a name, unlike a word of the sentence."""
    return mention.is_quoted or bool(re.search(r"/|^[a-z].*[-_\d]", mention.token))


def _is_given_as_one(mention: Mention) -> bool:
    before = mention.passage.text[max(mention.start - 40, 0) : mention.start]
    after = mention.passage.text[mention.end : mention.end + 20]
    if before.endswith(" ") and re.search(_GIT_TAKES_IT, before):
        return mention.in_code or stands_out(mention)
    if any(map(before.lower().__contains__, _CUES)):
        stands_alone = not re.match(r"[* ]*+\w|[(=]", after) and mention.token.islower()
        if re.search(_FIELD, before) or before.lower().endswith("on branch "):
            return stands_out(mention) or stands_alone
        if re.search(_AFTER_THE_WORD, before):
            # "The branch `code` field" and "branch ending/quest" are prose.
            is_coined = mention.token.startswith(_PREFIXES) or re.search(r"[-\d]", mention.token)
            return stands_out(mention) and bool(is_coined or not re.match(r"`? \w", after))
    if "/" not in mention.token and not mention.is_quoted:
        return False
    follows_on = (
        before.rstrip("`*").lower().removesuffix("the ").endswith((" on ", " to ", "check out "))
    )
    has_prefix = mention.token.startswith(_PREFIXES)
    if re.match(rf"(?i)[`* ]*+{BRANCH_WORD}", after):  # One of the code is "the `else` branch".
        return has_prefix or (follows_on and mention.is_quoted)
    return has_prefix and follows_on and not re.match(r" (?!and\b)\w", after)  # "fix/retry logic"

"""Picking out the words of a passage that are meant as branches."""

import re
from collections.abc import Iterator

from cockpit.lint.claims.mentions import Mention, Passage
from cockpit.prose.word_list import WordList

NAME = (
    r"(?<![A-Za-z0-9_./+@-])([A-Za-z0-9](?:[./+-]?+[A-Za-z0-9_]){0,120}+)"
    r"(?![/<{$-]|…|\*(?!\*)|\.\.)"
)

_UNSPACED_WORDS = ("分支", "ブランチ", "브랜치")
_CUES = ("branch", "rama", "ramo", "zweig", "gałą", "gałę", "ветк", "nhánh", *_UNSPACED_WORDS)
_BRANCH = WordList("""
    branch, branche, arbeitsbranch, rama, ramo, zweig, gałąź, gałęzi, ветка, ветке, ветку, nhánh,
    分支, 分支是, 分支为, ブランチ, ブランチは, 브랜치, 브랜치는
""")
_NAMING = WordList("is, name, named, called, ist, es, est, actual, atual, :, ：, =, |")
_THIS = WordList("this, that, esta, nesta, cette, diesem, questo, этой")
_PREFIXES = ("feat/", "feature/", "fix/", "bugfix/", "hotfix/", "chore/", "refactor/", "wip/")
_USUAL_NAMES = ("main", "master", "trunk", "dev", "develop", "staging", "release")
_PREPOSITION = WordList("on, to, use, out, auf, en, em, na, sur, на, в, 在")
_SENDS_TO = WordList("""
    continue on, continues on, resume on, stay on, work on, working on, currently on, still on,
    is on, are on, lives on, sits on, waits on, up on, switch to, pick up, check out, checked out,
    push to, pushed to, weiter auf, liegt auf, continuar en, seguir en, está en, continuar em,
    continuer sur
""")
_GIT_TAKES_IT = r"\bgit (?:switch|checkout|merge|rebase|(?:pull|push|fetch)(?: -u)?+ origin) $"
_COMPARED = (
    r"[`* ]*+is (?:up to date with|in sync with|(?:\d++ commits? )?(?:ahead of|behind)) `?origin"
)
_PROSE_GOES_ON = r"[*\s]*+(?!(?:is|has|and|then|until|for|first|to|with|where)\b)[A-Za-z]"


def branches_named(passage: Passage) -> Iterator[Mention]:
    if _is_headed_branch(passage):
        openers = passage.find(rf"\A(?:[-*] )?`{NAME}`")
        yield from (each for each in openers if _looks_like_one(each.token))
    if passage.holds(*_CUES):
        names = (each for each in passage.find(NAME) if _is_near_the_word(each))
        yield from (each for each in names if _follows_the_word(each) or _precedes_the_word(each))
    if passage.holds("git ", "origin/", " on `", *_PREFIXES):
        yield from filter(_is_used_as_one, passage.find(NAME))


def _is_headed_branch(passage: Passage) -> bool:
    """Under "Current branch", but not under "Done on the `vat` branch:"."""
    label = passage.leads[-1].strip("*:： ") if passage.leads else ""
    return 0 < len(label.split()) <= 3 and "`" not in label and _BRANCH.ends(label)


def _looks_like_one(name: str) -> bool:
    return name in _USUAL_NAMES or bool(re.search(r"[/\d]|^[a-z].*-", name))


def _is_unmistakable(mention: Mention) -> bool:
    """Unlike `left/right`, which prose has too."""
    name = mention.token
    is_coined = name.startswith(_PREFIXES) or re.search(r"[\d-]", name)
    return 0 < name.count("/") < 4 and (mention.is_quoted or bool(is_coined))


def _is_near_the_word(mention: Mention) -> bool:
    around = mention.passage.text[max(mention.start - 40, 0) : mention.end + 12].lower()
    return any(map(around.replace(mention.token.lower(), "").__contains__, _CUES))


def _follows_the_word(mention: Mention) -> bool:
    """As in "on branch `vat`" and "Branch: vat"; not "branch protection", "a branch `id` field"."""
    words = [word.lower() for word in mention.words_before[-6:]]
    is_a_value = words[-1:] in ([":"], ["："], ["|"])
    while words and _NAMING.ends(words[-1]):
        words.pop()
    is_this_one = len(words) > 2 and _THIS.ends(words[-2])  # "Done on this branch: …"
    if is_this_one and not _is_unmistakable(mention):
        return False
    if is_a_value and _is_unmistakable(mention):  # "Rama de trabajo:"
        return any(map(_BRANCH.ends, words[-3:]))
    if not words or not _BRANCH.ends(words[-1]) or "/" in words[-1]:
        return False
    is_sent_to = any(map(_PREPOSITION.ends, words[-3:-1]))
    stands_alone = not re.match(r"[* ]*+\w|[(=]", mention.after)
    is_an_attribute = len(words) > 1 and re.match(_PROSE_GOES_ON, mention.after[1:])
    return (
        (mention.is_quoted and (is_a_value or is_sent_to or not is_an_attribute))
        or (mention.is_quoted and _looks_like_one(mention.token))
        or _is_unmistakable(mention)
        or (is_a_value and stands_alone and not mention.token.istitle())  # "| Branch | Role |"
        or ((is_a_value or is_sent_to) and _looks_like_one(mention.token))
        or (words[-2:] == ["on", "branch"] and stands_alone and not mention.token.isupper())
    )


def _precedes_the_word(mention: Mention) -> bool:
    """As in "on the `vat` branch". One of the code is more often "the `else` branch"."""
    after = mention.after.lstrip("`* ").lower()
    if not (after.startswith(_UNSPACED_WORDS) or re.match(r"branch(?![\w/-])", after)):
        return False
    if mention.in_code and not mention.is_quoted:  # a command's argument
        return False
    before = mention.before[-30:].rstrip("`* ").lower()
    is_sent_to = _PREPOSITION.ends(before.removesuffix("the"))
    if mention.is_quoted and (is_sent_to or mention.token in _USUAL_NAMES):
        return True
    if mention.is_quoted and before.endswith(("the", "current")):
        return _looks_like_one(mention.token)
    is_sent_to = _SENDS_TO.ends(before.removesuffix("the"))
    return _is_unmistakable(mention) or (is_sent_to and bool(re.search(r"[/\d-]", mention.token)))


def _is_used_as_one(mention: Mention) -> bool:
    name = mention.token
    if "/" not in name and not mention.in_code:
        return False
    before = mention.before[-30:]
    if re.search(_GIT_TAKES_IT, before):
        return True
    if name.startswith("origin/"):  # Prose has "origin/destination" too.
        return mention.in_code or _looks_like_one(name.removeprefix("origin/"))
    if mention.is_quoted and re.match(_COMPARED, mention.after):
        return _looks_like_one(name) and "." not in name
    if "/" not in name or not _SENDS_TO.ends(re.sub(r"[`*]", "", before)):
        return False
    if not name.startswith(_PREFIXES):
        return mention.is_quoted and "." not in name
    return mention.is_quoted or not re.match(_PROSE_GOES_ON, mention.after)  # "fix/retry logic"

"""The words that give a clause its direction, and a text as a stream of them."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache

from cockpit.prose.similar import key_words


class Role(Enum):
    """What a word does to its clause."""

    STOP = auto()
    BUT = auto()
    PAUSE = auto()
    OR = auto()
    NOT = auto()
    INSTEAD = auto()  # a pause and a denial
    CONDITION = auto()
    RESTRICTION = auto()  # its clause holds only in part, so it affirms nothing
    DOUBT = auto()  # what follows is spoken of, but neither affirmed nor denied
    IT = auto()
    FILLER = auto()


class Idea(Enum):
    """A meaning that many words have."""

    FINISHED = auto()
    UNFINISHED = auto()
    FAULT = auto()
    ADD = auto()
    KEEP = auto()
    REMOVE = auto()
    CHANGE = auto()
    ENABLE = auto()
    DISABLE = auto()
    RAISE = auto()
    LOWER = auto()
    MERGE = auto()
    REVERT = auto()


Token = Role | Idea | str

OPPOSITES = {
    frozenset(pair)
    for pair in (
        (Idea.FINISHED, Idea.UNFINISHED),
        (Idea.ADD, Idea.REMOVE),
        (Idea.KEEP, Idea.REMOVE),
        (Idea.ENABLE, Idea.DISABLE),
        (Idea.RAISE, Idea.LOWER),
        (Idea.MERGE, Idea.REVERT),
    )
}

# A `*` stands for any ending. The longest term that fits wins.
_TERMS: dict[Role | Idea, str] = {
    Role.BUT: """
        but, though, although, however, whereas, while, because, since, so, just, which, always,
        aber, sondern, pero, sino, mais, mas, но, 但是, 但, 하지만
    """,
    Role.PAUSE: "and, then, und, y, et, и",
    Role.OR: "or, nor, oder, ni, ou, или",
    Role.NOT: """
        not, no, never, nothing, none, neither, cannot, dont, avoid*, not to be, forbid*, forbade,
        prohibit*, banned, disallow*, refrain*, hold off, off limits, hands off, exempt*, half,
        halfway, partly, partially, nicht, kein*, nie, niemals, verboten, nunca, jamás, prohibido,
        não, proibido, ne, jamais, interdit, non, mai, niet, не, нет, никогда, нельзя, запрещ*,
        不, 别, 勿, 未, 没, 禁止, ない, ません, 않, 말 것, 마세요, 금지, 없
    """,
    Role.INSTEAD: "instead of, rather than, statt, en vez de, en lugar de, au lieu de, вместо",
    Role.CONDITION: """
        until, unless, without, before, after, once, if, when, first, bevor, ohne, bis, wenn,
        antes, hasta, sin, sem, avant, sans, si, пока, без, если, 之前, 之后, まで
    """,
    Role.RESTRICTION: """
        only, locally, local, except, out of, outside, alone, part of, some, most, mostly, almost,
        nearly, by the user, human, nur, solo, sólo, apenas, seulement, только, 只, のみ
    """,
    Role.DOUBT: """
        fix, fixing, prevent*, resolve, debug, investigate, why, whether, replac*, away from,
        skip*, stop, stopped, mock*, leave, left, leaving
    """,
    Role.IT: "it, its, they, their",
    Role.FILLER: """
        may, might, must, shall, been, being, were, had, does, did, any, anything, ever, yet, now,
        longer, more, currently, already, please, allow*, permitted, want*, use, uses, used,
        using, make, sure, let, get, try, go, ahead, directly, fully, per, each, every, via, over,
        what, that, gives, returns, produces, seems to be, appears to be, pas, ist, sind, der,
        die, das, noch, auf, el, la, los, las, está, están, de, en, le, les, est, 要, 得, 有, 还,
        尚, 已, 了, 请, 的
    """,
    Idea.FINISHED: """
        done, finished, complete, completed, implemented, written, in place, ready, fixed,
        resolved, exist, exists, pass, passes, passed, passing, green, works, work fine,
        is working, succeed*, correct, correctly, fertig, erledigt, abgeschlossen, grün,
        terminad*, hech*, listo, lista, pasan, funciona*, pronto, pronta, concluíd*, terminé*,
        passent, fonctionne*, готов*, сделан*, работает, проходят, 完成, 通过, 完了, 완료, 통과
    """,
    Idea.UNFINISHED: """
        unfinished, incomplete, undone, unimplemented, pending, missing, lack*, outstanding,
        remain*, todo, still to, yet to, to be *, needs, awaiting, planned, in progress,
        under way, underway, blocked, not started, not been started, not yet started, not begun,
        fail*, not work*, broken, red, wrong, incorrect*, off by, flaky, crash*, fehlt, fehlen,
        kaputt, offen, schlägt fehl, falla*, falta*, pendiente*, pendente*, falha*, échou*,
        manque*, падает, падают, сломан*, 失败, 失敗, 실패
    """,
    Idea.FAULT: "bug, bugs, issue, issues, problem, problems, error, errors",
    Idea.ADD: "add, adds, added, adding, introduc*, install, include*, hinzufüg*, 添加, 追加",
    Idea.KEEP: "keep, keeps, kept, keeping, retain*, preserv*, behalten, mantener, garder, 保留",
    Idea.REMOVE: """
        remov*, delet*, drop, drops, dropped, dropping, uninstall*, exclud*, get rid of, entfern*,
        lösch*, elimin*, supprim*, удал*, 删除, 移除, 削除, 삭제
    """,
    Idea.CHANGE: "touch, touching, edit, editing, modify, modifying, change, changing, alter",
    Idea.ENABLE: "enabl*, turn on, turned on, switch on, activate*, 启用, 有効",
    Idea.DISABLE: "disabl*, turn off, turned off, switch off, deactivate*, 禁用, 無効",
    Idea.RAISE: "raise*, raising, increas*, upgrad*, bump*",
    Idea.LOWER: "lower*, decreas*, reduc*, downgrad*",
    Idea.MERGE: "merge, merged, merging, apply, applied",
    Idea.REVERT: "revert*, undo, roll back, rolled back",
}
_MEANINGS = {
    term.strip().removesuffix("*"): meaning
    for meaning, terms in _TERMS.items()
    for term in terms.split(",")
}
_FIRST_UNSPACED_LETTER = "\u3040"
_SPELLS_NOT = r"\b(?:can|won)['’]t\b|n['’]t\b|\bstop(?= \w+ing\b)"


def tokens(text: str) -> Iterator[Token]:
    """The roles and ideas in a text and, between them, its other key words."""
    unwrapped = re.sub(r"\n *+(?=[a-z`])", " ", text)
    for found in _pattern().finditer(re.sub(_SPELLS_NOT, " not", unwrapped.lower())):
        if found.lastgroup == "word":
            yield from sorted(roots(found[0]))
        elif found.lastgroup in ("stop", "pause"):
            yield Role.STOP if found["stop"] else Role.PAUSE
        else:
            term = found["term"] or found["unspaced"]
            if _MEANINGS[term] in (Role.DOUBT, Idea.FAULT):
                yield term  # It is a subject too: "the fix", "the bug".
            yield _MEANINGS[term]


def roots(text: str) -> set[str]:
    """Key words cut short, so that "migrate" meets "migration" in any language that inflects."""
    return {word[:6] for word in key_words(text)}


@cache
def _pattern() -> re.Pattern[str]:
    terms = sorted((term.strip() for term in ",".join(_TERMS.values()).split(",")), key=len)[::-1]
    unspaced = [term for term in terms if term[0] >= _FIRST_UNSPACED_LETTER]
    # A part of a name, as in `--no-verify` or `skip.py`, is no word of the sentence.
    spaced = [
        re.escape(term[:-1]) if term.endswith("*") else rf"{re.escape(term)}(?![\w/-]|\.\w)"
        for term in terms
        if term not in unspaced
    ]
    return re.compile(
        r"(?P<stop>[.!?](?!\S)|[;\n。；！？])|(?P<pause>[,()，、（）—–]| - )"
        rf"|(?<![\w./-])(?P<term>{'|'.join(spaced)})\w*+|(?P<unspaced>{'|'.join(unspaced)})"
        # Each Chinese letter counts as a word. Hiragana spells only endings and particles.
        r"|(?P<word>[\u30a0-\u9fff]|[^\W\u3040-\u9fff]++(?:[./-]\w++)*+)"
    )

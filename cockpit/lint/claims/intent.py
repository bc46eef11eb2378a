"""Whether a sentence claims that a name exists, or says that it is gone, absent or still to come.

Only words close to the name count. They decide whether a finding is shown, never its severity.
"""

import re
from functools import lru_cache
from unicodedata import normalize

from cockpit.lint.claims.mentions import Mention
from cockpit.prose.word_list import WordList, without_names

GONE = WordList("""
    remove, removed, removes, removing, removal, delete, deleted, deletes, deleting, deletion,
    drop, dropped, renam*, moved, move, replace*, retired, gone, no longer, formerly, rm, mv,
    purged, superseded, archived, split, folded, entfern*, gelöscht, löschen, umbenannt,
    verschoben, elimin*, borrad*, renombr*, movido, removid*, supprim*, renomm*, rimoss*,
    удал*, переимен*, 删, 刪, 移除, 废弃, 重命名, 削除, 廃止, 移動, 삭제, 제거, 폐기, 이동
""")
_NOT_THERE = GONE | WordList("""
    not, no, never, without, missing, absent, untracked, unpushed, gitignor*, ignored,
    local, locally, optional*, if, old, was, instead of, generated, new, todo, tbd, plan,
    planned, propos*, suggest*, future, pending, will, would, should, could, need, needs,
    want, e.g, add, create*, write*, written, implement, extract, generate*, produce*,
    output*, save*, put, go in, nicht, kein*, fehlt, neu*, lokal*, anlegen, erstell*,
    schreib*, nuev*, novo, nova, crear, criar, not exist, not written, never committed,
    not in the repo, yet, pendiente, créer, созда*, нет, 不存在, 没有, 尚未,
    新增, 新建, 创建, 添加, 计划, 生成, 本地, 作成, 追加, 予定, 新規, 추가, 생성, 작성, 예정, 없
""")
_POINTS_TO = WordList("""
    start in, start with, start at, start from, continue, resume, see, read, open, edit, fix,
    update, updated, check, review, run, use, follow, find, lives in, is in, are in, is at,
    documented in, defined in, siehe, liegt in, ver, está en, voir, см, 见, 阅读, 运行, 参照, 참고
""")
_PLACES_IT = WordList("in, into, inside, from, to, at, on, under, by, with, via, is, are, en, em")
_ASIDE = r"`[^`]*+`|\([^()]*+\)"
_CLAUSE_BREAK = r"[;|]|—|–| --? |\bbut\b"
_END_OF_PREDICATE = (
    rf"{_CLAUSE_BREAK}|[,:()]"
    r"| (?:in(?! the repo)|into|from|by|on|at|as|for|with|and|so|after|before|when)\b"
)
_NEXT_ACTION = r" (?:and|then) (?!the\b)"
_RENAMED_TO = r"(?:[`*]*+(?:,| \+| and) [`*]*+[\w./-]++){0,8}+[`*\s]*+(?:→|->|=>)[`*\s]*+[\w./-]++"
_CLOSE = 5  # words


def is_claimed(mention: Mention, *, is_a_file: bool = True) -> bool:
    """Whether nothing near it speaks of a removal, an absence or a plan.

    "Add the rates to" may make a file. "Add the rates with" makes no command, nor "on" a branch.
    """
    own, *leads = _introductions(mention)
    if _POINTS_TO.is_in(own):  # What came before "see" is about something else.
        own, leads = _POINTS_TO.after(own), []
    if not is_a_file:
        near = [_PLACES_IT.after(own)] if own else leads
    elif mention.passage.text.startswith("|"):  # The next cell says what the file does.
        near = [own, *leads]
    else:
        near = [own, *leads, *(each.partition(" ")[0] for each in _predicates(mention)[:1])]
    is_disowned = _NOT_THERE.is_in(*near) or _is_said_after(_NOT_THERE, mention)
    return not is_disowned and not _is_renamed(mention)


def is_called_gone(mention: Mention) -> bool:
    """Whether its own removal is reported or ordered. "Remove the flag in cart.py" is neither."""
    phrases = (re.split(_NEXT_ACTION, each)[-1] for each in _introductions(mention))
    in_front = " . ".join(" ".join(_PLACES_IT.after(it).split()[-_CLOSE:]) for it in phrases)
    is_ordered = GONE.is_in(in_front) and not re.search(r"\b(?:not|never)\b", in_front)
    return is_ordered or _is_said_after(GONE, mention) or _is_renamed(mention)


def is_pointed_to(mention: Mention) -> bool:
    """Whether the reader is told to use it or look there, as in "Start in cart.py"."""
    return _POINTS_TO.is_in(*_introductions(mention)) and is_claimed(mention)


def _is_said_after(words: WordList, mention: Mention) -> bool:
    """As in "`cart.py` is missing", but not "`cart.py` is missing a test"."""
    # Outside English the verb often takes an ending, or is not the last word.
    return any(words.ends(it) if it.isascii() else words.is_in(it) for it in _predicates(mention))


def _is_renamed(mention: Mention) -> bool:
    """One arrow is a rename. More are a flow."""
    arrows = len(re.findall(r"→|->|=>", mention.sentence))
    return arrows == 1 and bool(re.match(_RENAMED_TO, mention.after))


@lru_cache(maxsize=1)
def _introductions(mention: Mention) -> list[str]:
    """Its own clause and, if that is at most a label such as `Files:`, what leads to its list."""
    clause = _clause(mention.before)
    leads = mention.passage.leads[-2:] if len(clause.split()) <= 2 else []
    return [clause, *(_clause(lead.replace("|", " ")) for lead in leads)]


def _clause(before: str) -> str:
    """The last clause that has words, less the other names of a list: "Removed `a`, `b`,"."""
    clauses = re.split(_CLAUSE_BREAK, without_names(re.sub(_ASIDE, " ", before)))
    words = (re.findall(r"[^\W\d_]++(?:['’.-][^\W\d_]++)*+", each) for each in reversed(clauses))
    return " ".join(next(filter(None, words), []))


@lru_cache(maxsize=1)
def _predicates(mention: Mention) -> list[str]:
    """The first words of the two phrases that follow it."""
    after = re.sub("[`*]", " ", normalize("NFKC", without_names(mention.after)))
    phrases = (re.findall(r"[\w'’-]+", each[:60]) for each in re.split(_END_OF_PREDICATE, after))
    return [" ".join(words[:_CLOSE]) for words in phrases if words][:2]

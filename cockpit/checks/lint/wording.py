"""Words that show a sentence is not the claim that it looks like."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice

_UNSPACED = "\u2e80"
_WORD = re.compile(r"[^\W\d_]++|\S")
# `add_user.py` and `feat/new-cart` are names, whatever words they hold.
_NAME = re.compile(r"(?a)(?<![\w./\\-])(?=[\w-]*+(?:[/\\]|\.\w\w)|[^\W_]*+_)[\w./\\-]++")


class Wording:
    """Terms, with commas between. `stem*` takes any ending; Chinese needs no spaces around it."""

    def __init__(self, terms: str) -> None:
        self._terms = terms

    def __or__(self, other: "Wording") -> "Wording":
        return Wording(f"{self._terms}, {other._terms}")

    def is_in(self, *texts: str) -> bool:
        words = _spaced(_NAME.sub(" ", " . ".join(texts)))
        return any(needle in words for needle in self._needles)

    def ends(self, text: str) -> bool:
        return _spaced(text).endswith(self._endings)

    @cached_property
    def _needles(self) -> list[str]:
        terms = (term.strip() for term in self._terms.split(","))
        return [
            term if term[0] >= _UNSPACED else _spaced(term).removesuffix(" * ") for term in terms
        ]

    @cached_property
    def _endings(self) -> tuple[str, ...]:
        return tuple(needle.rstrip() + " " for needle in self._needles)


def nearest(name: str, names: Iterable[str], *, likeness: float) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(name, list(islice(names, 300)), 1, likeness)), None)


def map_unspaced(change: Callable[[str], str], text: str) -> str:
    """Change each run of Chinese, Japanese or Korean, which touches a token with no space."""
    # So wide a range takes milliseconds to compile, which the start hook should not always pay.
    if text.isascii() or max(text) < _UNSPACED:
        return text
    return re.sub(r"[\u2e80-\ud7af\uf900-\uffef]++", lambda run: change(run[0]), text)


def _spaced(text: str) -> str:
    text = map_unspaced(" {} ".format, text)
    words = _WORD.findall(text.lower().replace("’", "'").replace("n't", " not"))
    return f" {' '.join(words)} "


REMOVED = Wording("""
    remove, removed, removing, removal, delete, deleted, deleting, deletion, drop, dropped, renam*,
    moved, move, replaced, retired, gone, no longer, formerly, rm, mv, purged, pruned, merged into,
    split into, folded into, entfern*, gelöscht, löschen, umbenannt, verschoben, ersetzt, eliminad*,
    eliminar, eliminó, borrad*, renombr*, movido, removid*, apagad*, excluíd*, renomead*, supprim*,
    renomm*, déplac*, rimoss*, verwijderd, usuni*, удал*, переимен*, перенес*, видал*, xóa, dihapus,
    silindi, 删, 刪, 移除, 废弃, 重命名, 削除, 廃止, 삭제, 제거, 폐기
""")
GONE = REMOVED | Wording("""
    replac*, used to, former, previously, old, obsolete, supersed*, deprecated, was at, was in,
    迁移, 移動, 旧, 이동
""")
ABSENT = Wording("""
    not exist, never existed, nonexistent, non-existent, missing, absent, lacks, no such,
    there is no, there's no, has no, not yet, not in, not present, not committed, never committed,
    never commit, not commit, uncommitted, untracked, gitignor*, ignored, local only, local-only,
    only local, only locally, not pushed, unpushed, instead of, rather than, fehlt, no existe,
    não existe, n'existe, не существ*, 不存在, 没有, 尚未, 未提交, 存在しない, 없
""")
TO_BE_MADE = Wording("""
    add, adding, create, creating, planned, plan to, propos*, suggest*, todo, tbd, to be, would,
    not written, unwritten, pendiente, pendente, noch nicht, à faire,
    future, consider, e.g, eg, for example, such as, anlegen, erstellen, hinzufüg*, geplant, crear,
    añadir, agregar, criar, adicionar, créer, ajouter, creare, aggiungere, toevoegen, dodać,
    создать, добавить, tạo, buat, 新增, 新建, 创建, 添加, 计划, 建议, 例如, 作成, 追加, 予定, 추가,
    생성, 예정, 만들
""")
NOT_YET_THERE = TO_BE_MADE | Wording("""
    write, writing, implement, introduce, scaffold, draft, extract, new, will, maybe, optional*,
    if present, if it exists, example, examples, copy, cp, touch, mkdir, put, place, [ ], generat*,
    output*, writes, is written, are written, creates, produc*, emits, save, saves, exports, leaves,
    schreiben, neu, neue, neuen, escribir, nuevo, nueva, novo, nova, écrire, nouveau, написать,
    нов*, 生成, 输出, 新規, 出力, 작성, 신규
""")
FINISHED = Wording("""
    merged, landed, shipped, squash*, closed, abandoned, resolved, released, stale, was, were,
    rebased, gemergt, gemerged, mergead*, fusion*, mesclad*, смерж*, влит*, слит*, 已合, マージ済,
    병합, 머지
""")
REWRITTEN = Wording("squashed, rebased, amended, rewritten, force-push*, dropped, stash*")
UNSHARED = Wording("local, locale, lokal*, unpublished, локальн*, 本地, 未推送, ローカル, 로컬")
ELSEWHERE = Wording("""
    repos, repositories, other repo*, another repo*, separate repo*, sibling, upstream, fork*,
    submodule*, vendored, third-party, their, ssh, vps, on the server, the box, otro repo*,
    outro repo*, autre dépôt, anderen repo*, 上游, 另一个仓库, 別リポ
""")
OLD_NOTE = Wording("""
    previous*, prior session*, prior handoff*, earlier, older, archived, history, historical,
    changelog, change log, superseded, obsolete, outdated, past sessions, anterior*, vorherig*,
    précédent*, historisch*, historial, histórico, historique, storico, verlauf, архив,
    история, 历史, 歷史, 归档, 履歴, 過去, 이전, 이력
""")
HISTORY = Wording("""
    was, were, before, since, until, base*, off, from, start*, began, then, previous*, prior, fixed,
    landed, shipped, introduced, merged, deploy*, prod, production, live, rollback, revert*, tag*,
    good, green, verified, tested, audited, reviewed, or later, or newer, at least, ancestor,
    parent, substantive, vorher, antes, avant, 之前, 基于, 基线, 部署, 以降, 이전, 배포
""")
NOT_A_COMMIT = Wording("""
    id, ids, uuid, guid, checksum, digest, md, fingerprint, session, run, job, build, deployment,
    container, image, revision, migration, alembic, key, token, salt, seed, color, colour, agent,
    task, request, trace, bundle, etag, address, offset, serial, version, user, account, tenant
""")
UNSURE = Wording("""
    not, never, no, if, when, once, until, unless, before, after, must, should, ensure, sure,
    verify, check, confirm, expect*, keep, require*, need*, except, was, were, will, always, nicht,
    kein*, não, pas, не, 未, 不, 没, 确认, 确保, ない, 않
""")

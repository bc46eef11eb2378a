"""Words that show a sentence is not the claim that it looks like. They only ever silence."""

import re
from functools import cached_property

_UNSPACED = "\u3040"
_WORD = re.compile(r"[^\W\d_]+|\S")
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
        return [
            term if term[0] >= _UNSPACED else _spaced(term).removesuffix(" * ")
            for term in self._terms.split(", ")
        ]

    @cached_property
    def _endings(self) -> tuple[str, ...]:
        return tuple(needle.rstrip() + " " for needle in self._needles)


def _spaced(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.lower().replace('’', chr(39))))} "


GONE = Wording(
    "remov*, delet*, drop, dropped, renam*, moved, move, replac*, retired, gone, no longer, used to"
    ", formerly, former, previously, old, obsolete, supersed*, deprecated, was, were, rm, mv"
    ", purged, pruned, merged into, split into, folded into, entfern*, gelöscht, löschen, umbenannt"
    ", verschoben, ersetzt, elimin*, borrad*, renombr*, movido, apagad*, exclu*, renomead*"
    ", supprim*, renomm*, déplac*, rimoss*, verwijderd, usuni*, удал*, переимен*, перенес*, видал*"
    ", xóa, dihapus, silindi, 删, 刪, 移除, 废弃, 重命名, 迁移, 削除, 廃止, 移動, 旧, 삭제, 제거, 이동, 폐기"
)
ABSENT = Wording(
    "not exist, n't exist, never existed, nonexistent, non-existent, missing, absent, lacks, no such"
    ", there is no, there's no, has no, not yet, not in, n't in, not present, not committed, never"
    ", uncommitted, untracked, gitignor*, ignored, local only, local-only, only local, only locally"
    ", not pushed, unpushed, instead of, rather than, fehlt, no existe, não existe, n'existe"
    ", не существ*, 不存在, 没有, 尚未, 未提交, 存在しない, 없"
)
PLANNED = Wording(
    "add, adding, create, creating, write, writing, implement, introduce, scaffold, draft, extract"
    ", new, planned, plan to, propos*, todo, tbd, to be, will, would, could, should, future, later"
    ", consider, maybe, optional*, if, e.g, eg, example*, such as, like, copy, cp, touch, mkdir, [ ]"
    ", generat*, output*, writes, written to, creates, produc*, emits, save*, export*, leaves, put"
    ", place, anlegen, erstell*, hinzufüg*, schreiben, neu, neue, neuen, geplant, crear, añadir"
    ", agregar, escribir, nuevo, nueva, criar, adicionar, novo, nova, créer, ajouter, écrire"
    ", nouveau, creare, aggiungere, toevoegen, dodać, созда*, добавить, написать, нов*, tạo, buat"
    ", 新增, 新建, 创建, 添加, 生成, 输出, 计划, 建议, 例如, 作成, 追加, 新規, 予定, 出力, 추가, 생성, 작성, 예정"
)
FINISHED = Wording(
    "merged, landed, shipped, squash*, closed, abandoned, resolved, done, completed, released"
    ", stale, from, gemergt, gemerged, mergead*, fusion*, mesclad*, смерж*, влит*, слит*, 合并, 合併"
    ", マージ, 병합, 머지"
)
ELSEWHERE = Wording(
    "repos, repositories, other repo*, another repo*, separate repo*, sibling, upstream, fork*"
    ", submodule*, vendored, external, third-party, their, ssh, vps, on the server, otro repo*"
    ", outro repo*, autre dépôt, anderen repo*, 上游, 另一个仓库, 別リポ"
)
OLD_NOTE = Wording(
    "previous*, prior, earlier, older, archiv*, histor*, changelog, change log, superseded, obsolete"
    ", outdated, deprecated, past sessions, anterior*, vorherig*, précédent*, архив*, истори*, 历史"
    ", 歷史, 归档, 履歴, 過去, 이전, 이력"
)
HISTORY = Wording(
    "was, were, before, since, until, base*, off, from, start*, began, then, previous*, prior"
    ", fixed, landed, shipped, introduced, deploy*, prod, production, live, rollback, revert*, tag*"
    ", good, green, verified, tested, audited, reviewed, or later, or newer, at least, ancestor"
    ", parent, substantive, vorher, antes, avant, 之前, 基于, 基线, 部署, 以降, 이전, 배포"
)
NOT_A_COMMIT = Wording(
    "id, ids, uuid, guid, checksum, digest, md, fingerprint, session, run, job, build, deployment"
    ", container, image, revision, migration, alembic, key, token, salt, seed, color, colour, agent"
    ", task, request, trace, bundle, etag, address, offset, serial, version, user, account, tenant"
)
UNSURE = Wording(
    "not, n't, never, no, if, when, once, until, unless, before, after, must, should, ensure, sure"
    ", verify, check, confirm, expect*, keep, require*, need*, except, but, apart, besides, other than"
    ", was, were, will, always, nicht, kein*, não, pas, не, 未, 不, 没, 确认, 确保, ない, 않"
)

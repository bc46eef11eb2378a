"""What a heading or label is about, in any wording that we know."""

import re
from enum import StrEnum
from functools import cache

from cockpit.prose.words import is_unspaced


class Topic(StrEnum):
    """The value is the template's wording; sections are listed in the template's order."""

    NOW = "Now"
    IN_FLIGHT = "In flight"
    BLOCKERS = "Blockers"
    LIMITS = "Hard limits"
    DECISIONS = "Decisions"
    RULED_OUT = "Ruled out"
    BEHAVIOUR = "Behaviour"
    VERIFY = "How to verify"
    HINTS = "Resume hints"
    REPO = "Repo state"
    GOAL = "Goal"
    STATE = "State"
    NEXT = "Next step"


BRIEF = (Topic.GOAL, Topic.STATE, Topic.NEXT)
"""What is said of each thread."""

_WORDINGS = {
    Topic.NOW: "right now, ahora, jetzt, maintenant, agora, сейчас",
    Topic.IN_FLIGHT: "inflight",
    Topic.BLOCKERS: "blocker, blocked, blocked on, blocked by, waiting on, waiting for, bloqueos,"
    " bloqueios, blocages, blockiert, блокеры, 阻塞, ブロッカー, 블로커",
    Topic.LIMITS: "limits, hard limit, constraints, rules, hard rules, ground rules, guardrails,"
    " bright lines, do not, don t, don ts, never, non negotiables, restricciones, reglas,"
    " restrições, regras, contraintes, règles, regeln, ограничения, правила, 禁止, 制約, 约束,"
    " 红线, 제약, 금지",
    Topic.DECISIONS: "key decisions, decisions made, decisiones, decisões, décisions,"
    " entscheidungen, решения, 决策, 決定事項, 결정",
    Topic.RULED_OUT: "dead ends, failed approaches, failed attempts, didn t work, did not work,"
    " descartado, verworfen",
    Topic.BEHAVIOUR: "behavior, behaviours, behaviors, behaviour to load, behavior to load",
    Topic.VERIFY: "verify, verification, validation, how to test, how to check, testing, tests,"
    " verificación, verificação, vérification, prüfen, prüfung, проверка, 验证, 検証, 確認方法,"
    " 검증, verifica, verificatie, weryfikacja",
    Topic.HINTS: "hints, resume, how to resume, resume instructions, read first, start here",
    Topic.REPO: "repository state, git state, git status",
    Topic.GOAL: "goals, objective, objectives, purpose, mission, task, current task, current goal,"
    " objetivo, objetivos, objectif, obiettivo, ziel, ziele, doel, cel, цель,"
    " 目标, 目標, 目的, ゴール, 목표",
    Topic.STATE: "status, current state, current status, progress, current progress, in progress,"
    " where i stopped, where we stopped,"
    " summary, tl dr, tldr, where things stand, where we are, left off, estado, estado actual,"
    " estado atual, état, état actuel, stato, stand, aktueller stand, stan, состояние, статус,"
    " текущее состояние, 状态, 现状, 进度, 状態, 状況, 現状, 進捗, 상태, 현황",
    Topic.NEXT: "next, next steps, next action, next actions, next up, up next, what s next,"
    " immediate priorities, open work, still open, todos, offene punkte,"
    " next task, todo, to do, remaining work, siguiente paso, siguientes pasos, próximo paso,"
    " próximos pasos, próximo passo, próximos passos, prochaine étape, prochaines étapes,"
    " prossimo passo, prossimi passi, nächster schritt, nächste schritte, volgende stap,"
    " volgende stappen, następny krok, następne kroki, следующий шаг, следующие шаги, 下一步,"
    " 待办, 次の, 次に, 다음",
}
_TOPICS = {
    wording: topic
    for topic, wordings in _WORDINGS.items()
    for wording in (topic.lower(), *wordings.split(", "))
}
_LONGEST_TITLE = 200
_WORK_AHEAD = (
    r"\b(?:(?<!for )(?<!for the )next(?! ?js)|remain(?:s|ing)|left|pending|to ?dos?|outstanding"
    r"|unfinished|follow ups?|priorit(?:y|ies)|open (?:items|tasks|issues|threads)|action items"
    r"|not (?:yet )?done|pick up|pendientes?|pendências|pendentes?|falta|à faire|reste|da fare"
    r"|offen|осталось|дальше)\b"
    r"|后续|後續|接下来|接下來|待辦|待做|待完成|待修|未完|剩余|剩餘|残り|残タスク|残作業|今後|次回"
    r"|남은|후속|앞으로|할 일|미완"
)
_WORK_BEHIND = r"(?<!not )(?<!yet )\b(?:done|completed?|closed|resolved|shipped|left off)\b"


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", text[:_LONGEST_TITLE].lower()))


def topic_named(name: str) -> Topic | None:
    """The topic that `name` is a wording of, apart from case, numbering and punctuation."""
    return _TOPICS.get(_words(name))


def topic_of(title: str) -> Topic | None:
    """The topic of a heading, which may say more than its name: "Next steps (in order)"."""
    head = re.split(r"[(（:：/&,—–]| - | and ", title[:_LONGEST_TITLE], maxsplit=1)[0]
    if topic := topic_named(head):
        return topic
    words = f" {_words(title)} "
    for wording, topic in _phrases():
        if wording in words:
            return topic
    return None


@cache
def _phrases() -> list[tuple[str, Topic]]:
    """Wordings that are telling wherever they stand. One word is not: "State machine"."""
    vague = {"right now", "in flight", "do not", "don t", "to do", "waiting for"}
    return [
        (f" {wording} " if " " in wording else wording, topic)
        for wording, topic in _TOPICS.items()
        if wording not in vague and (" " in wording or is_unspaced(wording))
    ]


def forbids(title: str) -> bool:
    """Whether a heading turns its entries around: "push to main" under "Never"."""
    return _words(title) in ("never", "do not", "don t", "don ts", "禁止", "금지")


def looks_ahead(title: str) -> bool:
    """Whether a heading with no topic still names work to come, as "What remains" does."""
    words = _words(title)
    return bool(re.search(_WORK_AHEAD, words)) and not re.search(_WORK_BEHIND, words)

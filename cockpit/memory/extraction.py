"""Turning a session's events into exchanges and observations, with no model."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial

import msgspec
from msgspec import structs

from cockpit.base.ids import id_from
from cockpit.base.text import one_line, shorten
from cockpit.clients import events
from cockpit.handoff.digest_markers import without_digest
from cockpit.memory import decisions, phrases
from cockpit.memory.freshness import path_from_root
from cockpit.memory.observations import Observations
from cockpit.memory.record import (
    ASKED,
    EXCHANGE,
    FAILED,
    OBSERVATION,
    RULE,
    MemoryKind,
    Record,
    Speaker,
)
from cockpit.prose.similar import key_words
from cockpit.repo.project import Project
from cockpit.threads.openings import name_in_opening

_CHUNK = 1500
_MOST_FILES = 12
_MOST_DEEDS = 60
_SENTENCE = 200
_STATEMENT = 700
_OUR_COMMAND = re.compile(r"(?:^|[;&|(\n] ?)(?:(?:uvx|uv run) )?(?:[\w./~-]{0,200}/)?cockpit (\w+)")
_OUR_ID = re.compile(rf"\b{OBSERVATION}-[0-9a-z]{{8}}\b")
_ERROR = re.compile(r"error|fail|exception|panic|fatal|denied|not found", re.IGNORECASE)


class Cause(msgspec.Struct):
    """A stated cause, waiting for the edits that mend it."""

    record: Record
    failure: str = ""
    is_mended: bool = False  # after its edits, what had failed passed
    failed_again: bool = False


class Turn(msgspec.Struct):
    request: str = ""
    edited: list[str] = []
    deeds: list[str] = []
    failed_command: str = ""
    failure: str = ""
    failing_checks: set[events.CheckKind] = set()
    causes: list[Cause] = []
    decisions: list[Record] = []
    commits: list[Record] = []
    remembered: list[str] = []  # the commands with which the agent kept something itself
    searched: bool = False
    work: int = 0  # tokens that entered the context and that no observation accounts for yet


class ExtractorState(msgspec.Struct):
    """What is carried from one event to the next, and so from one capture to the next."""

    turn: Turn = msgspec.field(default_factory=Turn)
    at: float = 0
    last_exchange: str | None = None
    uncommitted: list[str] = []
    context: int | None = None
    is_scripted: bool = False


class Extractor:
    def __init__(self, project: Project, session: str, state: ExtractorState) -> None:
        self._session = session
        self._now = state
        self._forgotten = Observations(project).forgotten()
        self._relative = cache(partial(path_from_root, project))

    def after(self, event: events.Event) -> Iterator[Record]:
        now = self._now
        is_scripted = isinstance(event, events.Relayed) and event.author == "script"
        if is_scripted or isinstance(event, events.Prompt | events.TurnEnd):
            yield from self.end_turn()
        now.at = event.at or now.at
        match event:
            case events.Prompt() if name_in_opening(event.text):  # which the cockpit wrote
                now.is_scripted, now.turn = False, Turn()
            case events.Prompt():
                now.is_scripted = False
                if pieces := self._request("user", event.text):
                    yield from pieces
                    self._hear(without_digest(event.typed))
            case events.Relayed(author="script"):
                now.is_scripted = True
                yield from self._request("script", event.text)
            case events.Relayed(author="agent"):
                yield from self._exchange("agent", without_digest(event.text))
            case events.Reply() if not phrases.is_narration(event.text):
                yield from self._reply(without_digest(event.text))
            case events.Answer():
                yield from self._answer(event)
            case events.Plan():
                yield from self._plan(event)
            case events.ToolResult():
                yield from self._tool_result(event)
            case _:
                self._note_work(event)

    def _note_work(self, event: events.Event) -> None:
        now = self._now
        match event:
            case events.CheckRun():
                self._check(event)
            case events.Edit() | events.FileUse(changed=True):
                self._edit(event.path)
            case events.Commit():
                self._commit(event)
            case events.Usage():
                now.turn.work += max(event.tokens - (now.context or event.tokens), 0)
                now.context = event.tokens

    def end_turn(self) -> Iterator[Record]:
        """What the turn has come to. If it goes on after all, nothing is given twice."""
        turn = self._now.turn
        if turn.deeds:
            yield from self._exchange("tool", "\n".join(turn.deeds), turn.edited)
        decided = [structs.replace(each, files=_as_files(turn.edited)) for each in turn.decisions]
        stated = (each for each in [*decided, *self._findings()] if not _is_kept(each, turn))
        if found := [*stated, *turn.commits]:
            yield from (structs.replace(each, work=turn.work // len(found)) for each in found)
            turn.work = 0
        turn.deeds, turn.causes, turn.decisions, turn.commits = [], [], [], []

    def _findings(self) -> Iterator[Record]:
        turn = self._now.turn
        for cause in turn.causes:
            files = cause.record.files or _as_files(turn.edited)
            if turn.searched and not files:  # the agent is passing on what it found
                continue
            asked = ASKED + turn.request if turn.request else ""
            text = "\n".join(filter(None, [f"{cause.record.text}\n", cause.failure, asked]))
            still_fails = (cause.failed_again or turn.failing_checks) and not cause.is_mended
            kind: MemoryKind = "bugfix" if files and not still_fails else "discovery"
            yield structs.replace(cause.record, kind=kind, text=text.strip(), files=files)

    def _request(self, speaker: Speaker, text: str) -> list[Record]:
        text, self._now.turn = without_digest(text), Turn()
        if pieces := self._exchange(speaker, text):
            self._now.turn.request = one_line(text[:_CHUNK], _SENTENCE)
        return pieces

    def _hear(self, text: str) -> None:
        if rule := decisions.rule_in(text):
            self._decide(RULE + rule)

    def _reply(self, text: str) -> Iterator[Record]:
        yield from (pieces := self._exchange("agent", text))
        if not pieces or _OUR_ID.search(text):
            return
        if stated := phrases.stated_cause(text):
            self._suspect(self._observation("bugfix", stated))

    def _suspect(self, record: Record) -> None:
        """A later cause overrules an earlier one, unless that is mended and the fault is new."""
        turn = self._now.turn
        if turn.causes and not (turn.causes[-1].is_mended and turn.failed_command):
            record = structs.replace(record, files=turn.causes.pop().record.files)
        turn.causes.append(Cause(record, turn.failure))

    def _answer(self, answer: events.Answer) -> Iterator[Record]:
        yield from self._exchange("user", f"{answer.question}\n{answer.text}".strip())
        if answer.refusal:
            self._hear(answer.text)
        elif decisions.settles_something(answer.question, answer.text):
            question = one_line(answer.question, _STATEMENT // 2)
            self._decide(question + decisions.ANSWER + one_line(answer.text))

    def _plan(self, plan: events.Plan) -> Iterator[Record]:
        if not (plan.fresh_context and self._now.turn.request):  # or the request held the plan
            yield from self._exchange("agent", plan.text)
        self._decide(decisions.PLAN + phrases.plan_in_brief(plan.text))

    def _tool_result(self, result: events.ToolResult) -> Iterator[Record]:
        turn, call = self._now.turn, result.call
        if call.kind != "command" or result.outcome == "refused":
            return
        if ours := _OUR_COMMAND.search(call.target):
            turn.searched |= ours[1] in ("search", "recall")
            if ours[1] in ("remember", "decide"):
                _note(turn.remembered, call.target[:_CHUNK], _MOST_FILES)
            return
        command = one_line(call.target[:_CHUNK], _SENTENCE)
        if result.outcome == "failed":
            yield from self._failure(command, result.output)
            return
        _note(turn.deeds, f"$ {command}", _MOST_DEEDS)
        if command == turn.failed_command and not turn.failing_checks:
            self._mend()

    def _check(self, check: events.CheckRun) -> None:
        """A check's verdict is read from its output too, so it sees a failure behind a pipe."""
        turn = self._now.turn
        if check.verdict == "failed":
            turn.failing_checks.add(check.kind)
        elif check.verdict == "passed" and check.kind in turn.failing_checks:
            turn.failing_checks.remove(check.kind)
            self._mend()

    def _mend(self) -> None:
        turn = self._now.turn
        turn.failed_command = ""
        for cause in turn.causes:
            cause.is_mended = bool(cause.record.files)

    def _failure(self, command: str, output: str) -> Iterator[Record]:
        if pieces := self._exchange("tool", f"$ {command}\n{output}"):
            yield from pieces
            error = next(filter(_ERROR.search, output.split("\n")), output)
            for cause in self._now.turn.causes:
                cause.failed_again |= command == self._now.turn.failed_command
            self._now.turn.failed_command = command
            self._now.turn.failure = f"{FAILED}`{command}`: {one_line(error, _SENTENCE)}"

    def _edit(self, absolute: str) -> None:
        turn = self._now.turn
        if path := self._relative(absolute):
            _note(turn.edited, path, _MOST_FILES)
            _note(turn.deeds, f"Edited {path}", 2 * _MOST_DEEDS)
            _note(self._now.uncommitted, path, _MOST_FILES)
            for cause in turn.causes[-1:]:
                cause.record = structs.replace(
                    cause.record, files=_as_files([*cause.record.files, path])
                )

    def _commit(self, commit: events.Commit) -> None:
        files, self._now.uncommitted = _as_files(self._now.uncommitted), []
        if not phrases.is_small_commit(commit.subject):
            text = commit.subject + (f"\n\nCommit {commit.sha}" if commit.sha else "")
            change = structs.replace(self._observation("change", text), files=files)
            self._now.turn.commits.append(change)

    def _decide(self, text: str) -> None:
        if not self._now.is_scripted:
            self._now.turn.decisions.append(self._observation("decision", text))

    def _observation(self, kind: MemoryKind, text: str) -> Record:
        """Its id comes from its statement, so that a forked or reread session adds nothing."""
        statement, gap, rest = text.partition("\n\n")
        return Record(
            id=id_from(OBSERVATION, statement),
            kind=kind,
            text=shorten(statement, _STATEMENT) + gap + rest,
            at=self._now.at,
            session=self._session,
            exchange=self._now.last_exchange,
        )

    def _exchange(self, speaker: Speaker, text: str, files: Sequence[str] = ()) -> list[Record]:
        """The message in pieces. There are none if it was forgotten."""
        at, about = self._now.at, _as_files(files)
        pieces: list[Record] = []
        for chunk in _chunks(text):
            name, first = id_from(EXCHANGE, f"{at} {chunk}"), pieces[0].id if pieces else None
            pieces.append(
                Record(name, "exchange", chunk, at, self._session, speaker, about, exchange=first)
            )
        if pieces:
            self._now.last_exchange = pieces[0].id
        return [] if self._now.last_exchange in self._forgotten else pieces


def _is_kept(record: Record, turn: Turn) -> bool:
    """Whether the agent has stored much the same itself, in words of its own choosing."""
    words = key_words(record.statement)
    return any(2 * len(words & key_words(command)) >= len(words) for command in turn.remembered)


def _chunks(text: str) -> Iterator[str]:
    """Pieces that end with a line, or failing that with a word."""
    start = 0
    while start < len(text):
        end = start + _CHUNK
        if len(text) - start < _CHUNK * 1.5:
            end = len(text)
        else:
            breaks = (text.rfind(gap, end - _CHUNK // 2, end) for gap in ("\n\n", "\n", " "))
            end = next((each for each in breaks if each > 0), end)
        if chunk := text[start:end].strip():
            yield chunk
        start = end


def _note(seen: list[str], entry: str, limit: int) -> None:
    if entry not in seen and len(seen) < limit:
        seen.append(entry)


def _as_files(paths: Sequence[str]) -> dict[str, str]:
    return dict.fromkeys(paths[:_MOST_FILES], "")

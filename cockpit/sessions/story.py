"""A whole session folded into what it was asked and what it did, resumed from a cached place."""

from functools import partial

import msgspec

from cockpit.base import stores
from cockpit.clients import events as ev
from cockpit.sessions import folds
from cockpit.sessions.model import Context, Session
from cockpit.sessions.signals.read import read_signals
from cockpit.sessions.signals.write import file_stem, note_compaction
from cockpit.sessions.work import Check, Job, Used, Work

_RECENT_TEXTS, _RECENT_CALLS, _RECENT_TURNS = 8, 20, 5
_MOST_OPEN_CALLS = 50
_LONGEST_HISTORY = 600
COMPACTED = 0


class Story(folds.Fold, msgspec.Struct):
    """Lists run from old to new. `prompts`, `replies` and `calls` hold only the last few.

    In a scripted session the prompts are the script's.
    """

    title: str | None = None  # the name that the person gave it
    first_prompt: str | None = None
    prompts: list[ev.Prompt] = []
    replies: list[ev.Reply] = []
    reply_before_prompt: ev.Reply | None = None  # what the last prompt answered
    calls: list[ev.ToolResult] = []
    open_calls: dict[str, ev.ToolCall] = {}
    work: Work = msgspec.field(default_factory=Work)
    recap: ev.Recap | None = None
    edited_at: dict[str, float] = {}  # each file's last edit, in the order of their first
    open_todos: list[str] | None = []  # None if the agent keeps a list that cannot be read
    todos: tuple[ev.Todo, ...] = ()
    todos_at: float = 0
    calls_since_todos: int = 0
    commits: list[ev.Commit] = []
    pull_requests: list[str] = []
    branches: list[str] = []
    plan: ev.Plan | None = None
    turns: int = 0
    last_turn: ev.TurnEnd | None = None  # None while one is under way
    compactions: int = 0
    history: list[int] = []  # the gauge over time, with COMPACTED where it compacted
    growth: list[int] = []  # the tokens that each of the last turns added
    model: str | None = None
    damage: str | None = None  # the last record that had to be skipped

    @property
    def problem(self) -> str | None:
        return self.unreadable or self.damage

    @property
    def last_prompt(self) -> str | None:
        return self.prompts[-1].text if self.prompts else None

    @property
    def last_reply(self) -> ev.Reply | None:
        return self.replies[-1] if self.replies else None

    @property
    def activity(self) -> ev.ToolCall | None:
        """The latest call that has no result yet."""
        return next(reversed(self.open_calls.values()), None)

    @property
    def checks(self) -> list[Check]:
        """The last verdict of each test, build and lint command, latest first."""
        return self.work.checks

    @property
    def working_set(self) -> list[Used]:
        """The files read or edited and the project's commands, latest first."""
        return self.work.working_set

    @property
    def jobs(self) -> list[Job]:
        return list(self.work.jobs.values())

    @property
    def running(self) -> list[Job]:
        """The jobs whose end is not on record. They die with the client's process."""
        return [job for job in self.jobs if job.state == "running"]

    @property
    def subagents(self) -> list[Job]:
        return [job for job in self.jobs if job.kind == "agent"]

    @property
    def files_edited(self) -> list[str]:
        return list(self.edited_at)

    @property
    def answered_at(self) -> float | None:
        """When the agent last spoke or stopped. A command of the client's own doesn't move it."""
        last = self.last_turn or self.last_reply
        return last.at if last else None

    @property
    def tokens_per_turn(self) -> float | None:
        """The growth of the last few turns. One turn makes no rate."""
        growth = [tokens for tokens in self.growth if tokens]
        return sum(growth) / len(growth) if self.turns >= 3 and len(growth) >= 2 else None

    def turns_left(self, context: Context) -> int | None:
        """Whole turns before the limit."""
        if context.used is None or context.limit is None or not (rate := self.tokens_per_turn):
            return None
        return int(max(0, context.limit - context.used) // rate)

    def add(self, event: ev.Event) -> None:
        match event:
            case ev.Usage():
                self._measure(event)
            case ev.Prompt():
                self._begin_turn(event)
            case ev.Relayed(author="script"):
                self._begin_turn(ev.Prompt(event.at, event.text, event.id))
            case ev.Reply():
                self.replies = [*self.replies, event][-_RECENT_TEXTS:]
            case ev.Compaction():
                self.compactions += 1
                self.history.append(COMPACTED)
                # A result that brought it on may be in no record, so its call would stay open.
                self.open_calls = {
                    it.id: it for it in self.open_calls.values() if it.kind == "agent"
                }
            case ev.TurnEnd():
                self._end_turn(event)
            case ev.Recap():
                self.recap = event
            case ev.Title():
                self.title = event.text
            case ev.Damage():
                self.damage = event.problem
            case _:
                self._add_call(event)
                self._add_effect(event)
                self.work.add(event)

    def _begin_turn(self, prompt: ev.Prompt) -> None:
        self.first_prompt = self.first_prompt or prompt.text
        self.reply_before_prompt = self.last_reply
        self.prompts = [*self.prompts, prompt][-_RECENT_TEXTS:]
        self.growth = [*self.growth, 0][-_RECENT_TURNS:]
        self.turns, self.last_turn, self.open_calls = self.turns + 1, None, {}

    def _end_turn(self, end: ev.TurnEnd) -> None:
        for call in self.open_calls.values():  # a subagent that the turn waited for ends with it
            if call.kind == "agent":
                self.work.add(ev.JobEnd(end.at, call.id, failed=True))
        self.open_calls = {}
        if not (self.last_turn and end.outcome == "done"):
            self.last_turn = end

    def _add_call(self, event: ev.Event) -> None:
        match event:
            case ev.ToolCall():
                self.open_calls[event.id] = event
                if len(self.open_calls) > _MOST_OPEN_CALLS:
                    del self.open_calls[next(iter(self.open_calls))]
            case ev.ToolResult():
                self.open_calls.pop(event.call.id, None)
                self.calls = [*self.calls, event][-_RECENT_CALLS:]
                self.calls_since_todos += event.call.at > self.todos_at

    def _add_effect(self, event: ev.Event) -> None:
        match event:
            case ev.Edit():
                self.edited_at[event.path] = max(event.at, self.edited_at.get(event.path, 0))
            case ev.Todos(items=items):
                self.todos, self.todos_at, self.calls_since_todos = items or (), event.at, 0
                still_open = [each.text for each in self.todos if each.status != "done"]
                self.open_todos = None if items is None else still_open
            case ev.Commit() if not any(_is_same_commit(each, event) for each in self.commits):
                self.commits.append(event)
            case ev.PullRequest() if event.url not in self.pull_requests:
                self.pull_requests.append(event.url)
            case ev.Branch():
                earlier = [name for name in self.branches if name != event.name]
                self.branches = [*earlier, event.name]
            case ev.Plan():
                self.plan = event

    def _measure(self, usage: ev.Usage) -> None:
        self.model, self.last_turn = usage.model, None
        before = self.history[-1] if self.history else COMPACTED
        if before != COMPACTED and self.growth:
            self.growth[-1] += max(0, usage.tokens - before)
        if usage.tokens != before:
            self.history.append(usage.tokens)
        if len(self.history) > _LONGEST_HISTORY:
            self.history = _thinned(self.history)


def read_story(session: Session, listener: folds.Listener | None = None) -> Story:
    path = stores.STORIES.path(f"{session.client}-{file_stem(session.id)}")
    story = folds.read_fold(session, path, Story, partial(_add, session), listener)
    if story.open_todos is None and (noted := read_signals(session.id).todos):
        story.open_todos = list(noted.open)
    return story


def continued(story: Story, session: Session) -> Story:
    """A new story with what the transcript has gained. The old one stays as it was."""
    return folds.continued(story, session, partial(_add, session))


def with_story(session: Session, story: Story) -> Session:
    """The session with what only its whole transcript tells. The same object if that is nothing."""
    title, problem = story.title or session.title, session.problem or story.problem
    if (title, problem) == (session.title, session.problem):
        return session
    return msgspec.structs.replace(session, title=title, problem=problem)


def _add(session: Session, story: Story, event: ev.Event) -> None:
    if isinstance(event, ev.Compaction) and event.trigger == "auto" and event.tokens_before:
        note_compaction(session.id, event.tokens_before, story.model)
    story.add(event)


def _is_same_commit(one: ev.Commit, other: ev.Commit) -> bool:
    return one.sha == other.sha and bool(one.sha or one.subject == other.subject)


def _thinned(history: list[int]) -> list[int]:
    """Half as many points. The last stays, and so does each compaction while there is room."""
    last = len(history) - 1
    kept = [each for i, each in enumerate(history) if i % 2 or i == last or each == COMPACTED]
    return kept[-_LONGEST_HISTORY * 3 // 4 :]

"""A whole session folded into what it was asked and what it did, resumed from a cached place."""

import msgspec

from cockpit.base import records, stores
from cockpit.clients import events as ev
from cockpit.clients import registry
from cockpit.clients.api.reader import EDITION, Cursor
from cockpit.sessions.failures import unresolved_after
from cockpit.sessions.model import Context, Session
from cockpit.sessions.signals.read import read_hints
from cockpit.sessions.signals.write import file_stem, note_compaction
from cockpit.sessions.summary_cache import unreadable

_RECENT_TEXTS, _RECENT_CALLS, _RECENT_TURNS = 8, 20, 5
_LONGEST_HISTORY = 600
COMPACTED = 0


class Story(msgspec.Struct):
    """Lists run from old to new. `prompts`, `replies` and `calls` hold only the last few."""

    first_prompt: str | None = None
    prompts: list[ev.Prompt] = []
    replies: list[ev.Reply] = []
    calls: list[ev.ToolResult] = []
    failures: list[ev.ToolResult] = []  # those still unresolved
    edited_at: dict[str, float] = {}  # each file's last edit, in the order of their first
    open_todos: list[str] | None = []  # None if the agent keeps a list that cannot be read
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
    unreadable: str | None = None  # why the story may be behind its transcript
    cursor: Cursor = msgspec.field(default_factory=Cursor)

    @property
    def problem(self) -> str | None:
        return self.unreadable or self.damage

    @property
    def last_prompt(self) -> str | None:
        return self.prompts[-1].text if self.prompts else None

    @property
    def files_edited(self) -> list[str]:
        return list(self.edited_at)

    @property
    def answered_at(self) -> float | None:
        """When the agent last spoke or stopped. A command of the client's own doesn't move it."""
        last = self.last_turn or (self.replies[-1] if self.replies else None)
        return last.at if last else None

    def turns_left(self, context: Context) -> int | None:
        """Whole turns before the limit, at the rate of the last few."""
        growth = [tokens for tokens in self.growth if tokens]
        if context.used is None or context.limit is None or not growth:
            return None
        return max(0, context.limit - context.used) * len(growth) // sum(growth)

    def add(self, event: ev.Event) -> None:
        match event:
            case ev.Usage():
                self._measure(event)
            case ev.Prompt():
                self.first_prompt = self.first_prompt or event.text
                self.prompts = [*self.prompts, event][-_RECENT_TEXTS:]
                self.growth = [*self.growth, 0][-_RECENT_TURNS:]
                self.turns, self.last_turn = self.turns + 1, None
            case ev.Reply():
                self.replies = [*self.replies, event][-_RECENT_TEXTS:]
            case ev.Compaction():
                self.compactions += 1
                self.history.append(COMPACTED)
            case ev.TurnEnd() if not (self.last_turn and event.outcome == "done"):
                self.last_turn = event
            case ev.Damage():
                self.damage = event.problem
            case _:
                self._add_work(event)

    def _add_work(self, event: ev.Event) -> None:
        match event:
            case ev.ToolResult():
                self.calls = [*self.calls, event][-_RECENT_CALLS:]
                self.failures = unresolved_after(self.failures, event)
            case ev.Edit():
                self.edited_at[event.path] = max(event.at, self.edited_at.get(event.path, 0))
            case ev.Todos(items=None):
                self.open_todos = None
            case ev.Todos(items=tuple(items)):
                self.open_todos = [each.text for each in items if each.status != "done"]
            case ev.Commit() if all(each.sha != event.sha for each in self.commits):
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


def events(session: Session, cursor: Cursor | None = None) -> ev.Events:
    """What happened after the cursor, which is moved on; with none, everything."""
    if session.transcript:
        try:
            yield from registry.reader(session.client).read(session.transcript, cursor or Cursor())
        except OSError as error:
            yield Unreadable(0, unreadable(error))


class Unreadable(ev.Damage, frozen=True):
    """Reading broke off, and the cursor may not match the events that came before."""


def read_story(session: Session) -> Story:
    path = stores.STORIES.path(f"{session.client}-{file_stem(session.id)}")
    cached = records.load_cached(path, _Cached)
    before = cached.story if cached and cached.edition == EDITION else Story()
    try:
        story = continued(before, session)
    except (AttributeError, LookupError, TypeError, ValueError):  # no schema guards a cursor
        story = continued(Story(), session)
    if story.cursor != before.cursor:
        records.save_cached(path, _Cached(EDITION, story))
    if story.open_todos is None and (noted := read_hints(session.id).todos):
        story.open_todos = list(noted.open)
    return story


def continued(story: Story, session: Session) -> Story:
    """A new story with what the transcript has gained. The old one stays as it was."""
    new = msgspec.json.decode(msgspec.json.encode(story), type=Story)
    new.unreadable = None
    for event in events(session, new.cursor):
        match event:
            case Unreadable():
                return msgspec.structs.replace(story, unreadable=event.problem)
            case ev.Restart():
                new = Story(cursor=new.cursor)
            case ev.Compaction(trigger="auto", tokens_before=int(tokens)):
                note_compaction(session.id, tokens, new.model)
        new.add(event)
    return new


class _Cached(msgspec.Struct, frozen=True):
    edition: int
    story: Story


def _thinned(history: list[int]) -> list[int]:
    """Half as many points. The last stays, and so does each compaction while there is room."""
    last = len(history) - 1
    kept = [each for i, each in enumerate(history) if i % 2 or i == last or each == COMPACTED]
    return kept[-_LONGEST_HISTORY * 3 // 4 :]

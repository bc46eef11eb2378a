"""Finding a rewind, which Claude Code marks only by giving a message an earlier parent."""

from cockpit.clients import events as ev
from cockpit.clients.claude.records import blocks
from cockpit.clients.claude.usage import is_boundary
from cockpit.clients.shared.clean_text import file_name
from cockpit.clients.shared.jsonl import JsonRecord

_TURNS_KEPT = 200
_FORKS_KEPT = 8
_ROOT = "root"


class Chain:
    """The places that a session can be rewound to, kept in a cursor's state.

    `recent` holds the records since the last reply, that reply included. When a prompt comes they
    are its turn's forks: a later message that follows one of them replaces that turn.
    """

    def __init__(self, state: JsonRecord) -> None:
        self._turns: list[list[str]] = state.setdefault("turns", [])  # a prompt's id, its forks
        self._recent: list[str] = state.setdefault("recent", [])

    def follow(self, at: float, record: JsonRecord, message: ev.Event | None) -> ev.Events:
        """Take in one of the session's own records, with the message that it holds."""
        if not (own := _short(record.get("uuid"))) or "parentUuid" not in record:
            return
        parent = _short(record["parentUuid"]) or _ROOT
        is_input = record.get("type") == "user" and not blocks(record, "tool_result")
        if is_boundary(record):  # the kept records may be written again
            self._turns.clear()
        elif is_input and parent not in self._recent:
            yield from self._rewind(at, parent, message)
        if is_input and isinstance(message, ev.Prompt | ev.Relayed):
            self._turns.append([message.id, *dict.fromkeys([parent, *self._recent])])
            del self._turns[:-_TURNS_KEPT]
            self._recent.clear()
        elif record.get("type") == "assistant":
            self._recent.clear()
        self._recent[:] = [*self._recent, own][-_FORKS_KEPT:]
        if parent == _ROOT and len(self._turns) > is_input:  # a file whose records are not linked
            self._turns.clear()

    def _rewind(self, at: float, parent: str, message: ev.Event | None) -> ev.Events:
        for index, (prompt, *forks) in enumerate(self._turns):
            if parent in forks:
                del self._turns[index:]
                self._recent[:] = [parent]
                # The same record once more replaces nothing.
                if not (isinstance(message, ev.Prompt | ev.Relayed) and message.id == prompt):
                    yield ev.Rewind(at, prompt)
                return


def _short(uuid: object) -> str:
    return (file_name(uuid) or "")[-12:]

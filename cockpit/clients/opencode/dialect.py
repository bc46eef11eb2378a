"""What our OpenCode plugin sends and understands. On the hot path."""

from __future__ import annotations

from cockpit.clients.api.dialect import Door, HookCall, HookEvent, Traits
from cockpit.clients.opencode.database import Database, find_root
from cockpit.clients.shared.jsonl import count, string, table, tables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cockpit.clients.api.dialect import Json

# The client has no limit of its own. This one keeps a digest the same size as elsewhere.
TRAITS = Traits(limit=10_000, unit="utf-16", announces_starts=False, steers_summary=True)

_ANSWERS = ("permission.replied", "question.replied", "question.rejected")


def parse(payload: Json) -> HookCall | None:
    """A subagent fires every event under its own id; only its tools and questions concern us."""
    path, root = find_root(payload["session_id"])
    subagent = root != payload["session_id"]
    payload = payload | {"session_id": root, "transcript_path": path}
    match event := payload.get("hook_event_name"):
        case "tool.execute.after":
            heard = payload.get("heard", True) is True
            return HookCall(
                HookEvent.TOOL, payload, edits=_edits(payload), heard=heard, subagent=subagent
            )
        case "permission.asked" | "question.asked":
            return HookCall(HookEvent.WAIT, payload, text=_asked(payload), subagent=subagent)
        case _ if event in _ANSWERS:
            return HookCall(HookEvent.ANSWER, payload, subagent=subagent)
        case _ if subagent:
            return None
        case "chat.message":
            return HookCall(
                HookEvent.PROMPT, payload, text=string(payload.get("prompt")), heard=True
            )
        case "session.compacting":
            return HookCall(HookEvent.COMPACT, payload)
        case "compaction.autocontinue":
            return HookCall(HookEvent.START, payload, door=Door.COMPACT, heard=True)
        case "bell":
            return HookCall(HookEvent.BELL, payload)
        case "session.idle":
            return _idle(payload)
    return None


def usage(call: HookCall) -> tuple[int | None, str | None]:
    with Database(call.transcript or "") as database:
        used, reply = database.usage(call.session)
    return used, string(reply.get("modelID")) or None


def answer(call: HookCall, *, context: str, notice: str, send_back: str) -> Json:
    texts = {"context": context, "notice": notice, "send_back": send_back}
    return {name: text for name, text in texts.items() if text}


def terminal(call: HookCall) -> int | None:
    return count(call.payload.get("pid")) or None


def scripted(call: HookCall) -> bool:
    return False  # the database tells


def predecessor(call: HookCall) -> str | None:
    return None


def accepted_plan(call: HookCall) -> str | None:
    return None


def _edits(payload: Json) -> tuple[str, ...]:
    editing = payload.get("tool") in ("edit", "write", "multiedit")
    files = [table(payload.get("args"))] if editing else tables(payload.get("patched"))
    return tuple(path for each in files if (path := string(each.get("filePath"))))


def _asked(payload: Json) -> str:
    request = table(payload.get("properties"))
    patterns = request.get("patterns") if isinstance(request.get("patterns"), list) else []
    questions = (each.get("question") for each in tables(request.get("questions")))
    return " ".join(map(string, [request.get("permission"), *(patterns or []), *questions])).strip()


def _idle(payload: Json) -> HookCall:
    """A session also goes idle after Esc, an error, a refused call or `/compact`."""
    from cockpit.clients.opencode.translator import written_text

    reply, failed = "", False
    if path := payload["transcript_path"]:
        with Database(path) as database:
            last = next(database.newest_first(payload["session_id"]), {})
            reply = written_text(database.parts(last)) if last else ""
        error = table(last.get("error")).get("name")
        if error == "MessageAbortedError" or last.get("summary") is True:
            return HookCall(HookEvent.INTERRUPT, payload)
        failed = bool(error) or last.get("finish") in (None, "tool-calls")
    return HookCall(
        HookEvent.STOP, payload, text=reply, again=payload.get("again") is True, failed=failed
    )

"""Events for text that arrives in the user's role, which is not always the person's."""

import re
from collections.abc import Iterable

from cockpit.base.files import fingerprint
from cockpit.clients import events as ev
from cockpit.clients.shared.clean_text import headline, safe

PICTURE = "[Image]"  # the text of a prompt that holds nothing else
UNTITLED_PICTURE = "A picture"
_PICTURE_MARK = re.compile(r"\[Image(?: #?\d+)?\]")


def request(at: float, key: object, text: str, *, scripted: bool) -> ev.Prompt | ev.Relayed:
    """`key` tells this message from the session's others, and is the same at each reading."""
    return relayed(at, key, text, "script") if scripted else prompt(at, key, [(text, False)])


def prompt(at: float, key: object, parts: Iterable[tuple[str, bool]]) -> ev.Prompt:
    """From its parts, each with whether it was pasted. A pasted one gets lines of its own."""
    texts, pasted, offset = [], [], 0
    for part, is_pasted in parts:
        if text := safe(part):
            if is_pasted:
                pasted.append((offset, offset + len(text)))
            texts.append(text)
            offset += len(text) + 1
    text = "\n".join(texts)
    return ev.Prompt(at, text, message_id(key, text), tuple(pasted))


def relayed(at: float, key: object, text: str, author: ev.Author, name: str = "") -> ev.Relayed:
    text = safe(text)
    return ev.Relayed(at, text, author, headline(name) or "", message_id(key, text))


def answer(at: float, call: ev.ToolCall, question: str, text: object) -> ev.Answer:
    return ev.Answer(at, safe(question), safe(text), id=message_id([call.id, call.at], question))


def refusal(at: float, call: ev.ToolCall, said: str) -> ev.Answer:
    question = f"{call.name} {call.target}".strip()
    return ev.Answer(
        at, question, safe(said), refusal=True, id=message_id([call.id, call.at], question)
    )


def title_of(message: ev.Prompt | ev.Relayed) -> str:
    """The words by which to list a session that opened with this message."""
    own = message.typed if isinstance(message, ev.Prompt) else ""
    texts = (_PICTURE_MARK.sub("", each).strip() for each in (own, message.text))
    return next(filter(None, texts), UNTITLED_PICTURE)


def message_id(key: object, text: str) -> str:
    return fingerprint(f"{key!a} {text[:200]}")

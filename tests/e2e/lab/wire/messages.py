"""Anthropic's Messages API, which Claude Code and OpenCode speak."""

import json
from collections.abc import Iterator
from uuid import uuid4

from tests.e2e.lab.model import Json, Kind, Reply, Request, strings

OUTPUT_TOKENS = 50


class ClaudeWire:
    def classify(self, request: Request) -> Kind:
        if "count_tokens" in request.path:
            return "side"
        asked = [message for message in request.body["messages"] if message["role"] == "user"]
        last = "\n".join(strings(asked[-1:]))
        if "<summary>" in last and "TEXT ONLY" in last:
            return "summary"
        if not request.body.get("tools"):
            return "side"
        return "subagent" if "x-claude-code-agent-id" in request.headers else "turn"

    def aside(self, request: Request) -> str:
        return "OK"

    def render(self, request: Request, reply: Reply) -> Json | list[Json]:
        if "count_tokens" in request.path:
            return {"input_tokens": len(request.text) // 4}
        text = f"<summary>{reply.text}</summary>" if request.kind == "summary" else reply.text
        events = list(_events(request, reply, text, sent=reply.used))
        if request.body.get("stream"):
            return events
        whole = {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}
        return events[0]["message"] | whole


class OpenCodeWire:
    def classify(self, request: Request) -> Kind:
        if not request.body.get("tools"):
            system = "\n".join(strings(request.body.get("system"))).lower()
            if "title generator" in system:
                return "side"
            if "summarization" in system:
                return "summary"
        return "subagent" if "x-parent-session-id" in request.headers else "turn"

    def aside(self, request: Request) -> str:
        return "Work on the shop"

    def render(self, request: Request, reply: Reply) -> list[Json]:
        return list(_events(request, reply, reply.text, sent=reply.used - OUTPUT_TOKENS))


def _events(request: Request, reply: Reply, text: str, sent: int) -> Iterator[Json]:
    fresh, written = sent // 100, sent // 10
    usage = {
        "input_tokens": fresh,
        "cache_creation_input_tokens": written,
        "cache_read_input_tokens": sent - fresh - written,
        "output_tokens": OUTPUT_TOKENS,
    }
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "content": []}
    message |= {"model": request.body["model"], "stop_reason": None, "usage": usage}
    yield {"type": "message_start", "message": message}
    for index, (block, delta) in enumerate(_blocks(reply, text)):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": "tool_use" if reply.calls else "end_turn", "stop_sequence": None}
    yield {"type": "message_delta", "delta": stop, "usage": usage}
    yield {"type": "message_stop"}


def _blocks(reply: Reply, text: str) -> Iterator[tuple[Json, Json]]:
    if text:
        yield {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
    for tool, arguments in reply.calls:
        block = {"type": "tool_use", "id": f"toolu_{uuid4().hex[:16]}", "name": tool, "input": {}}
        yield block, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}

"""OpenAI's Responses API, which Codex speaks."""

import json
from collections.abc import Iterator
from uuid import uuid4

from tests.e2e.lab.model import Json, Kind, Reply, Request

OUTPUT_TOKENS = 200


class CodexWire:
    def classify(self, request: Request) -> Kind:
        if '"title"' in json.dumps(request.body.get("text", {}).get("format")):
            return "side"
        metadata = json.loads(request.headers.get("x-codex-turn-metadata", "{}"))
        if metadata.get("request_kind") == "compaction":
            return "summary"
        return "subagent" if "x-openai-subagent" in request.headers else "turn"

    def aside(self, request: Request) -> str:
        return '{"title": "Work on the shop"}'

    def render(self, request: Request, reply: Reply) -> list[Json]:
        sent = reply.used - OUTPUT_TOKENS
        usage = {
            "input_tokens": sent,
            "input_tokens_details": {"cached_tokens": sent // 2},
            "output_tokens": OUTPUT_TOKENS,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": reply.used,
        }
        response = {"id": _id("resp")}
        return [
            {"type": "response.created", "response": response},
            *(
                {"type": "response.output_item.done", "output_index": index, "item": item}
                for index, item in enumerate(_items(reply))
            ),
            {"type": "response.completed", "response": response | {"usage": usage}},
        ]


def _items(reply: Reply) -> Iterator[Json]:
    if reply.text:
        yield {
            "type": "message",
            "id": _id("msg"),
            "role": "assistant",
            "content": [{"type": "output_text", "text": reply.text}],
            "phase": "commentary" if reply.calls else "final_answer",
        }
    for tool, arguments in reply.calls:
        namespace, _, name = tool.rpartition(".")
        call = {"name": name, "call_id": _id("call")} | (
            {"namespace": namespace} if namespace else {}
        )
        if isinstance(arguments, str):
            yield call | {"type": "custom_tool_call", "id": _id("ctc"), "input": arguments}
        else:
            yield call | {
                "type": "function_call",
                "id": _id("fc"),
                "arguments": json.dumps(arguments),
            }


def _id(prefix: str) -> str:
    return f"{prefix}_{uuid4().hex[:16]}"

"""The Gemini API, which Gemini CLI speaks."""

import json

from tests.e2e.lab.model import Json, Kind, Reply, Request, strings

OUTPUT_TOKENS = 50
# One object that fits the schemas of the router, the loop detector and the next-speaker check.
VERDICT = {
    "reasoning": "mock",
    "complexity_reasoning": "mock",
    "complexity_score": 90,
    "model_choice": "pro",
    "next_speaker": "user",
    "unproductive_state_confidence": 0,
}


class GeminiWire:
    def classify(self, request: Request) -> Kind:
        if ":streamGenerateContent" in request.path:
            return "subagent" if "complete_task" in strings(request.body.get("tools")) else "turn"
        system = "\n".join(strings(request.body.get("systemInstruction")))
        return "summary" if "<state_snapshot>" in system and not _draft(request) else "side"

    def aside(self, request: Request) -> str:
        if draft := _draft(request):
            return draft
        return json.dumps(VERDICT) if "application/json" in request.text else "Work on the shop"

    def render(self, request: Request, reply: Reply) -> Json | list[Json]:
        if ":countTokens" in request.path:
            return {"totalTokens": len(request.text) // 4}
        text = reply.text
        if request.kind == "summary":
            text = f"<state_snapshot>{text}</state_snapshot>"
        parts: list[Json] = [{"text": text}] if text else []
        parts += [{"functionCall": {"name": tool, "args": args}} for tool, args in reply.calls]
        response = {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
            "usageMetadata": {
                "promptTokenCount": reply.used,
                "cachedContentTokenCount": reply.used // 2,
                "candidatesTokenCount": OUTPUT_TOKENS,
                "totalTokenCount": reply.used + OUTPUT_TOKENS,
            },
        }
        return [response] if ":streamGenerateContent" in request.path else response


def _draft(request: Request) -> str:
    """The summary that the model is asked to check, in a compaction's second request."""
    said = (each for each in request.body.get("contents", [])[-2:] if each.get("role") == "model")
    return next((text for text in strings([*said]) if text.startswith("<state_snapshot>")), "")

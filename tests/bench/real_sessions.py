"""Public transcripts as lists of steps, read by code that shares nothing with the product."""

import json
import re
from typing import NamedTuple

NOT_TYPED = ("<", "/", "Another Claude session", "[Request interrupted", "# AGENTS.md", "Caveat:")
_PATH = re.compile(
    r"(?<![\w@$*{}./:-])((?:[\w.@~()\[\]-]*/)*[\w.@\[\]-]*\w"
    r"\.(?:go|py|tsx?|m?jsx?|md|json|ya?ml|toml|sql|css|rs|sh|html))(?![\w*/])"
)
_READERS = re.compile(r"(?:sed|cat|head|tail|nl|rg|grep|wc|awk|jq|bat)\b")
_RUNNERS = re.compile(
    r"(?:go|npm|npx|pnpm|yarn|bun|bunx|node|uv|uvx|pytest|ruff|cargo|make|mise|just|tsc|docker"
    r"|golangci-lint|gh|\./\S+|\S+\.sh)$"
)
_NO_WORD = re.compile(r"\w+=|env$|rtk$|time$|timeout$|\d+$|-|\d?>")


class Step(NamedTuple):
    line: int
    kind: str  # user, agent, call, command or compaction
    text: str = ""
    files: tuple = ()

    @property
    def is_call(self):
        return self.kind in ("call", "command")


def steps_of(client, lines):
    read = {"claude": _claude_steps, "codex": _codex_steps}[client]
    for number, line in enumerate(lines):
        if '"type":"progress"' in line[:600]:
            continue
        try:
            record = json.loads(line)
        except ValueError:
            continue
        yield from read(number, record)


def project_commands(step):
    """The first three words, less options and variables, of each part that runs a tool."""
    for part in _parts(step.text) if step.kind == "command" else ():
        words = [word for word in part.split() if not _NO_WORD.match(word)]
        if words and _RUNNERS.match(words[0]):
            yield tuple(word.strip("'\"") for word in words[:3])


def _parts(command):
    return [part.strip() for part in re.split(r"&&|\|\||[;|\n]", command.split("<<")[0])]


def _command(line, command):
    read = (
        path for part in _parts(command) if _READERS.match(part) for path in _PATH.findall(part)
    )
    return Step(line, "command", command, tuple(read))


def _claude_steps(line, record):
    if record.get("isSidechain") or record.get("isCompactSummary"):
        return
    if record.get("subtype") == "compact_boundary":
        yield Step(line, "compaction")
    queued = record.get("attachment") or {}
    prompt = queued.get("prompt") if queued.get("type") == "queued_command" else None
    if isinstance(prompt, str) and not prompt.startswith("<"):
        yield Step(line, "user", prompt)
    content = (record.get("message") or {}).get("content") or []
    for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
        if block.get("type") == "tool_use":
            yield _claude_call(line, block["name"], block.get("input") or {})
        elif block.get("type") == "text" and (text := block["text"].strip()):
            if record["type"] == "assistant":
                yield Step(line, "agent", text)
            elif not record.get("isMeta") and not text.startswith(NOT_TYPED):
                yield Step(line, "user", text)


def _claude_call(line, name, given):
    if name == "Bash":
        return _command(line, given.get("command", ""))
    files = (given["file_path"],) if "file_path" in given else ()
    return Step(line, "call", f"{name} {files[0] if files else json.dumps(given)[:200]}", files)


def _codex_steps(line, record):
    payload = record.get("payload") or {}
    kind, item = payload.get("type"), payload.get("item") or {}
    if record.get("type") == "compacted":
        yield Step(line, "compaction")
    elif kind in ("user_message", "agent_message") and isinstance(payload.get("message"), str):
        yield Step(line, kind.removesuffix("_message"), payload["message"])
    elif kind == "item_completed" and item.get("type") in ("UserMessage", "AgentMessage"):
        text = "\n".join(each.get("text", "") for each in item["content"])
        yield Step(line, item["type"].removesuffix("Message").lower(), text)
    elif kind in ("function_call", "custom_tool_call"):
        given = payload.get("arguments") or payload.get("input") or ""
        yield from _codex_calls(line, payload.get("name"), given)


def _codex_calls(line, name, given):
    if files := re.findall(r"\*\*\* (?:Add|Update) File: ([^\n\\]+)", given):
        yield Step(line, "call", f"apply_patch {' '.join(files)}", tuple(files))
    elif commands := re.findall(r'\b(?:cmd|command)"?: ?("(?:[^"\\]|\\.)*")', given):
        for command in commands:
            try:
                yield _command(line, json.loads(command))
            except ValueError:
                continue
    elif name not in ("write_stdin", "wait"):
        yield Step(line, "call", f"{name} {given[:200]}")

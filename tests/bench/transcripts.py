"""Large Claude Code transcripts for the benchmarks, with the answers that a reader should reach.

Of every ten sessions, one ends in a tool result longer than 64 KB, one ends in an API error with
zero usage, and one has a subagent. The text is made of few words: it says nothing about search.
"""

import json
import os
import random
import re
import time
import uuid
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import Enum
from pathlib import Path
from typing import Any, BinaryIO

from tests.support.repos import Repo

Record = dict[str, Any]

MODEL = "claude-sonnet-4-6"
CLIENT_VERSION = "2.1.358"
COMPACT_AT = 167_000
SYSTEM_TOKENS = 18_000  # system prompt and tool definitions: counted, never in the transcript
CHARS_PER_TOKEN = 4
SECONDS_PER_MEGABYTE = 20 * 60
LONGEST_SESSION_SECONDS = 4 * 3600
SECONDS_BETWEEN_SESSIONS = 120
LARGEST_RESULT_CHARS = 60_000
SUBAGENT_BYTES = 50_000

WORDS = """
order cart invoice total refund retry cache schema handler session token queue price
customer migration fixture timeout index route payload
""".split()  # noqa: SIM905
# Brackets, quotes, escapes, non-ASCII text and look-alike keys are there to trip careless readers.
CODE_LINES = (
    "def {0}_{1}({2}: list[str]) -> dict[str, int]:",
    '    {0} = {1}.get("{2}", None)',
    "    if not {0} or {1} > limits[{2}]:",
    '        raise ValueError(f"bad {0}: {{{1}!r}}\\n")',
    "    return sorted({0}_{1}, key=by_{2})",
    "    # The {0} is checked before the {1} reaches the {2}.",
    "tests/test_{0}.py::test_{1}_{2} PASSED",
    "",
)
AWKWARD_LINES = (
    "\x1b[31mFAILED\x1b[0m tests/test_{0}.py::test_{1}[/{2}]",
    "    # café → 注文 ✓ {0}",
    "{0} cut inside an emoji \ud83d",
    '{{"type":"assistant","subtype":"compact_boundary","usage":{{"input_tokens":1}}}}',
)

encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Filler:
    """Cheap text: slices of two pools built once, because building text per call is slow."""

    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        templates = rng.choices(CODE_LINES * 40 + AWKWARD_LINES, k=8_000)
        self._code = "\n".join(line.format(*rng.choices(WORDS, k=3)) for line in templates)
        words = [*WORDS, "the", "a", "and", "then", "is", "to", "of"]
        self._prose = " ".join(rng.choices(words, k=20_000))

    def code(self, chars: int) -> str:
        return self._slice(self._code, chars)

    def prose(self, low: int, high: int) -> str:
        return self._slice(self._prose, self._rng.randint(low, high))

    def _slice(self, pool: str, chars: int) -> str:
        start = self._rng.randrange(len(pool) - chars)
        return pool[start : start + chars]


class Quirk(Enum):
    LONG_TAIL = "long-tail"
    API_ERROR = "api-error"
    SUBAGENT = "subagent"


QUIRK_BY_LAST_DIGIT = {3: Quirk.LONG_TAIL, 5: Quirk.API_ERROR, 7: Quirk.SUBAGENT}


@dataclass(frozen=True)
class Plan:
    id: str
    cwd: str
    size: int
    ends_at: float
    quirk: Quirk | None = None
    agent_id: str | None = None


@dataclass(frozen=True)
class ToolCall:
    block: Record
    output: str
    details: Record | str
    failed: bool = False


class Session:
    """Writes one conversation, keeping count of its context as the API would."""

    def __init__(self, plan: Plan, out: BinaryIO, rng: random.Random, filler: Filler) -> None:
        self.used = 0
        self.compactions = 0
        self._plan = plan
        self._out = out
        self._rng = rng
        self._filler = filler
        self._written = 0
        self._clock = 0.0
        self._parent: str | None = None
        self._cached = 0
        self._context = SYSTEM_TOKENS
        self._seconds = min(plan.size / 1e6 * SECONDS_PER_MEGABYTE, LONGEST_SESSION_SECONDS)

    def write(self) -> None:
        while self._written < self._plan.size:
            self._turn()
        if self._plan.quirk is Quirk.LONG_TAIL:
            self._prompt()
            path = f"{self._plan.cwd}/build.log"
            self._tool_round([self._read(path, self._filler.code(LARGEST_RESULT_CHARS))])
        elif self._plan.quirk is Quirk.API_ERROR:
            self._prompt()
            self._api_error()

    def _turn(self) -> None:
        prompt = self._prompt()
        for _ in range(self._rng.randint(1, 14)):
            if self._written >= self._plan.size:
                break
            self._tool_round([self._tool_call() for _ in range(self._rng.choice((1, 1, 1, 2, 3)))])
        self._reply([self._text(200, 1_800)], "end_turn")
        if self._plan.agent_id is None:
            self._append(
                "system",
                subtype="turn_duration",
                isMeta=False,
                durationMs=self._rng.randint(2_000, 300_000),
            )
            self._write(
                {
                    "type": "last-prompt",
                    "lastPrompt": prompt[:200],
                    "leafUuid": self._parent,
                    "sessionId": self._plan.id,
                }
            )

    def _prompt(self) -> str:
        """Bookkeeping comes first, so a session's first line has no cwd and no session id."""
        if self._plan.agent_id is None:
            message_id = new_uuid(self._rng)
            snapshot = {
                "messageId": message_id,
                "trackedFileBackups": {},
                "timestamp": self._timestamp(),
            }
            self._write(
                {
                    "type": "file-history-snapshot",
                    "messageId": message_id,
                    "snapshot": snapshot,
                    "isSnapshotUpdate": False,
                }
            )
        prompt = self._filler.prose(40, 600)
        self._user(prompt, origin={"kind": "human"}, promptSource="typed")
        return prompt

    def _tool_round(self, calls: list[ToolCall]) -> None:
        blocks = [self._thinking()] if self._rng.random() < 0.4 else []
        blocks += [self._text(40, 300), *(call.block for call in calls)]
        self._reply(blocks, "tool_use")
        for call in calls:
            result: Record = {
                "tool_use_id": call.block["id"],
                "type": "tool_result",
                "content": call.output,
            }
            if call.block["name"] == "Bash":
                result["is_error"] = call.failed
            self._context += len(call.output) // CHARS_PER_TOKEN
            self._append(
                "user", message={"role": "user", "content": [result]}, toolUseResult=call.details
            )

    def _tool_call(self) -> ToolCall:
        word = self._rng.choice(WORDS)
        path = f"{self._plan.cwd}/src/{word}.py"
        chars = min(int(self._rng.lognormvariate(7.9, 1.2)) + 20, LARGEST_RESULT_CHARS)
        text = self._filler.code(chars)
        make = self._rng.choice((self._read, self._read, self._bash, self._bash, self._edit))
        return make(path, text)

    def _read(self, path: str, text: str) -> ToolCall:
        lines = text.count("\n") + 1
        file = {
            "filePath": path,
            "content": text,
            "numLines": lines,
            "startLine": 1,
            "totalLines": lines,
        }
        return ToolCall(self._use("Read", file_path=path), text, {"type": "text", "file": file})

    def _bash(self, path: str, text: str) -> ToolCall:
        block = self._use("Bash", command=f"pytest -q {path}", description="Run the tests")
        if self._rng.random() < 0.1:
            return ToolCall(block, f"Exit code 1\n{text}", f"Error: Exit code 1\n{text}", True)
        details = {"stdout": text, "stderr": "", "interrupted": False, "isImage": False}
        return ToolCall(block, text, details)

    def _edit(self, path: str, text: str) -> ToolCall:
        old, new = text[:200], self._filler.code(300)
        block = self._use("Edit", file_path=path, old_string=old, new_string=new)
        details = {
            "filePath": path,
            "oldString": old,
            "newString": new,
            "originalFile": text,
            "structuredPatch": [],
            "userModified": False,
            "replaceAll": False,
        }
        return ToolCall(block, f"The file {path} has been updated successfully.", details)

    def _reply(self, blocks: list[Record], stop_reason: str) -> None:
        """One line per content block; the lines repeat the message id and its usage."""
        if self._context > COMPACT_AT:
            self._compact()
        uncached = self._rng.randint(1, 9)
        self.used = self._context + uncached
        output_tokens = len(encode(blocks)) // CHARS_PER_TOKEN
        created = self._context - self._cached
        usage = {
            "input_tokens": uncached,
            "cache_creation_input_tokens": created,
            "cache_read_input_tokens": self._cached,
            "output_tokens": output_tokens,
            "service_tier": "standard",
            "cache_creation": {
                "ephemeral_1h_input_tokens": 0,
                "ephemeral_5m_input_tokens": created,
            },
            "iterations": [],
        }
        message_id, request_id = self._id("msg"), self._id("req")
        for block in blocks:
            message = {
                "id": message_id,
                "type": "message",
                "role": "assistant",
                "model": MODEL,
                "content": [block],
                "stop_reason": stop_reason,
                "stop_sequence": None,
                "usage": usage,
            }
            self._append("assistant", message=message, requestId=request_id, requestedModel=MODEL)
        self._cached = self._context
        self._context = self.used + output_tokens

    def _api_error(self) -> None:
        """The client writes this reply itself, so its zeros say nothing about the context."""
        usage = {
            "input_tokens": 0,
            "cache_creation_input_tokens": 0,
            "cache_read_input_tokens": 0,
            "output_tokens": 0,
        }
        message = {
            "id": new_uuid(self._rng),
            "type": "message",
            "role": "assistant",
            "model": "<synthetic>",
            "content": [{"type": "text", "text": "API Error: 529"}],
            "stop_reason": "stop_sequence",
            "stop_sequence": "",
            "usage": usage,
        }
        self._append("assistant", message=message, isApiErrorMessage=True)

    def _compact(self) -> None:
        """The boundary starts a new parent chain; a summary follows it as a user message."""
        previous, self._parent = self._parent, None
        self._append(
            "system",
            logicalParentUuid=previous,
            subtype="compact_boundary",
            content="Conversation compacted",
            level="info",
            compactMetadata={"trigger": "auto", "preTokens": self._context},
        )
        self.compactions += 1
        self._cached = self._context = SYSTEM_TOKENS
        summary = f"This session is being continued.\nSummary:\n{self._filler.prose(6_000, 14_000)}"
        self._user(summary, isVisibleInTranscriptOnly=True, isCompactSummary=True)

    def _user(self, text: str, **fields: object) -> None:
        self._context += len(text) // CHARS_PER_TOKEN
        self._append("user", message={"role": "user", "content": text}, **fields)

    def _append(self, kind: str, **fields: object) -> None:
        record_id = new_uuid(self._rng)
        record = {
            "parentUuid": self._parent,
            "isSidechain": self._plan.agent_id is not None,
            "type": kind,
            **fields,
            "uuid": record_id,
            "timestamp": self._timestamp(),
            "userType": "external",
            "entrypoint": "cli",
            "cwd": self._plan.cwd,
            "sessionId": self._plan.id,
            "version": CLIENT_VERSION,
            "gitBranch": "main",
        }
        if self._plan.agent_id is not None:
            record["agentId"] = self._plan.agent_id
        self._write(record)
        self._parent = record_id

    def _write(self, record: Record) -> None:
        # backslashreplace spells a lone surrogate as the JSON escape that the client writes.
        self._written += self._out.write(f"{encode(record)}\n".encode(errors="backslashreplace"))

    def _timestamp(self) -> str:
        """Time follows bytes written, so a session of any size ends when planned."""
        left = max(0.0, 1 - self._written / self._plan.size)
        # No two records share a time: some readers find the last reply by its timestamp.
        self._clock = max(self._clock + 0.002, self._plan.ends_at - 1 - left * self._seconds)
        moment = datetime.fromtimestamp(self._clock, UTC)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def _text(self, low: int, high: int) -> Record:
        return {"type": "text", "text": self._filler.prose(low, high)}

    def _thinking(self) -> Record:
        thought = self._filler.prose(200, 2_000)
        return {"type": "thinking", "thinking": thought, "signature": self._rng.randbytes(96).hex()}

    def _use(self, name: str, **arguments: str) -> Record:
        return {"type": "tool_use", "id": self._id("toolu"), "name": name, "input": arguments}

    def _id(self, prefix: str) -> str:
        return f"{prefix}_{self._rng.getrandbits(96):024x}"


def new_uuid(rng: random.Random) -> str:
    return str(uuid.UUID(int=rng.getrandbits(128), version=4))


def write_transcript(path: Path, plan: Plan, rng: random.Random, filler: Filler) -> Session:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb", buffering=1 << 20) as out:
        session = Session(plan, out, rng, filler)
        session.write()
    os.utime(path, (plan.ends_at, plan.ends_at))
    return session


def write_session(root: Path, plan: Plan, rng: random.Random, filler: Filler) -> Record:
    """Write one session's files and return its entry for expected.json."""
    path = root / "projects" / re.sub(r"[^A-Za-z0-9]", "-", plan.cwd) / f"{plan.id}.jsonl"
    session = write_transcript(path, plan, rng, filler)
    if plan.quirk is Quirk.SUBAGENT:
        agent = replace(plan, size=SUBAGENT_BYTES, agent_id=f"a{rng.getrandbits(64):016x}")
        agent_path = path.with_suffix("") / "subagents" / f"agent-{agent.agent_id}.jsonl"
        write_transcript(agent_path, agent, rng, filler)
    return {
        "id": plan.id,
        "path": path.relative_to(root).as_posix(),
        "cwd": plan.cwd,
        "used": session.used,
        "compactions": session.compactions,
        "quirk": plan.quirk.value if plan.quirk else None,
    }


def generate(profile, cwd, sessions=1, megabytes=1, seed=0):
    """Fill a config folder, once. Returns each session's facts, newest first, 2 minutes apart."""
    answers = profile / "expected.json"
    if not answers.exists():
        rng, now, written = random.Random(seed), time.time(), []
        filler = Filler(rng)
        for age in range(sessions):
            ends_at, quirk = now - age * SECONDS_BETWEEN_SESSIONS, QUIRK_BY_LAST_DIGIT.get(age % 10)
            plan = Plan(new_uuid(rng), str(cwd), int(megabytes * 1e6), ends_at, quirk)
            written.append(write_session(profile, plan, rng, filler))
        answers.write_text(json.dumps(written))
    return json.loads(answers.read_text())


def usual_data(bench):
    """A config folder of 200 sessions and 600 MB (times the scale), their folder and facts."""
    profile, cwd = bench.shared / "claude", bench.shared / "shop-api"
    if not cwd.exists():
        Repo.create(cwd).commit("Add the cart", {"cart.py": "def total(items): ...\n"})
    return profile, cwd, generate(profile, cwd, sessions=200 * bench.scale, megabytes=3)

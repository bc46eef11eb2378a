"""Real sessions, cut short: does the digest hold the user's words, and what is needed next?

`--transcripts` is a folder of `PROJECT/CLIENT/ID.jsonl`. docs/performance.md gives the method.
"""

import os
import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from tests.bench.harness import Goal
from tests.bench.real_sessions import NOT_TYPED, project_commands, steps_of
from tests.support.hooks import send_hook
from tests.support.repos import Repo

CALLS_AHEAD = 30
LONG_SESSION = 60  # tool calls
MIDDLES_PER_PROJECT = 8
SMALLEST = 400_000  # bytes
_STAMP = re.compile(r'"timestamp":"(\d{4}-[^"]{15,30})"')


class Cut(NamedTuple):
    client: str
    session: str
    root: str
    lines: list  # of the transcript, up to the cut
    before: list
    after: list


def run(bench):
    if not bench.transcripts or bench.scale != 1:
        return
    count = Counter()
    for number, cut in enumerate(cuts(bench.transcripts)):
        digest, root = digest_at(cut, bench.folder / str(number))
        assert digest, cut.session
        count["cuts"] += 1
        for kind, found in score(cut, digest, root).items():
            count.update({kind: sum(found.values()), f"all {kind}": len(found)})
    for name, kinds, goal in (
        ("the user's short messages that the digest holds", ["messages"], 95),
        ("files and commands used again that it names", ["files", "commands"], 90),
    ):
        got, wanted = (sum(count[f"{prefix}{kind}"] for kind in kinds) for prefix in ("", "all "))
        detail = f"{got} of {wanted}, at {count['cuts']} cuts"
        yield Goal(name, 100 * got / wanted, "%", at_least=goal, detail=detail)


def cuts(folder):
    """Each real compaction, and the point 60% through each project's longest sessions."""
    seen = set()  # a resumed session's transcript repeats its source's
    for project in sorted(filter(Path.is_dir, folder.iterdir())):
        middles = 0
        for path in sorted(project.glob("*/*.jsonl"), key=lambda each: -each.stat().st_size):
            if path.stat().st_size < SMALLEST:
                break
            for is_middle, cut in _cuts_of(path, middle_too=middles < MIDDLES_PER_PROJECT):
                key = tuple(step.text for step in cut.before[-5:])
                if key not in seen and any(_used_again(cut)):
                    seen.add(key)
                    middles += is_middle
                    yield cut


def _cuts_of(path, *, middle_too):
    text, client = path.read_text(errors="replace"), path.parent.name
    if not (middle_too or '"compact_boundary"' in text or '"type":"compacted"' in text):
        return
    lines = list(filter(None, text.split("\n")))
    steps, root = list(steps_of(client, lines)), re.search(r'"cwd":"([^"]+)"', text)[1]
    calls = [at for at, step in enumerate(steps) if step.is_call]
    places = [(False, at) for at, step in enumerate(steps) if step.kind == "compaction"]
    if middle_too and len(calls) >= LONG_SESSION:
        places.append((True, calls[len(calls) * 6 // 10]))
    for is_middle, at in places:
        yield (
            is_middle,
            Cut(client, path.stem, root, lines[: steps[at].line], steps[:at], steps[at:]),
        )


def digest_at(cut, folder):
    """The digest after a compaction at the cut, in an empty project, and that project's root."""
    root = str(Repo.create(folder / "project").root)
    text = "\n".join(cut.lines).replace(cut.root, root) + "\n"
    shift = datetime.now(UTC) - datetime.fromisoformat(max(_STAMP.findall(text)))

    def just_now(found):
        return f'"timestamp":"{(datetime.fromisoformat(found[1]) + shift).isoformat()[:23]}Z"'

    path = (
        folder
        / {
            "claude": f"projects/{re.sub('[^A-Za-z0-9]', '-', root)}/{cut.session}.jsonl",
            "codex": f"sessions/2026/01/01/rollout-2026-01-01T00-00-00-{cut.session}.jsonl",
        }[cut.client]
    )
    path.parent.mkdir(parents=True)
    path.write_text(_STAMP.sub(just_now, text))
    env = dict.fromkeys(("CLAUDE_CONFIG_DIR", "CODEX_HOME"), str(folder))
    env |= {"COCKPIT_HOME": str(folder / "cockpit"), "CLAUDE_PID": str(os.getpid())}
    payload = {"session_id": cut.session, "transcript_path": str(path), "cwd": root}
    send_hook(cut.client, payload | {"hook_event_name": "PreCompact", "trigger": "auto"}, env)
    start = {"hook_event_name": "SessionStart", "source": "compact"}
    answer = send_hook(cut.client, payload | start, env)
    path.unlink()
    return answer["hookSpecificOutput"]["additionalContext"], root


def score(cut, digest, root):
    """For each message, file and command that is wanted, whether the digest has it."""
    files, commands = _used_again(cut)
    known, flat = _files(cut.before, cut.root), _letters(digest)
    typed = (step.text for step in cut.before if step.kind == "user" and cut.client == "claude")
    short = (text for text in typed if len(text.split()) >= 4 and len(text) <= 400)
    messages = {text.replace(cut.root, root) for text in short if not text.startswith(NOT_TYPED)}
    return {
        "messages": {text: _letters(text) in flat for text in messages},
        "files": {path: _names_file(digest, path, known) for path in files},
        "commands": {words: _names_command(digest, words) for words in commands},
    }


def _used_again(cut):
    ahead = [step for step in cut.after if step.is_call][:CALLS_AHEAD]
    run = [
        {each for step in steps for each in project_commands(step)} for steps in (cut.before, ahead)
    ]
    return _files(cut.before, cut.root) & _files(ahead, cut.root), run[0] & run[1]


def _files(steps, root):
    return {
        path.removeprefix(f"{root}/").removeprefix("./") for step in steps for path in step.files
    }


def _names_file(text, path, known):
    """By its name, and with its folder if another of the session's files has that name."""
    name = path.rpartition("/")[2]
    namesakes = (each for each in known if each.rpartition("/")[2] == name)
    if any(not (each.endswith(path) or path.endswith(each)) for each in namesakes):
        name = "/".join(path.split("/")[-2:])
    return bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?!\w)", text))


def _names_command(text, words):
    between = r" (?:[^\n`]{0,80} )?['\"]?"
    return bool(re.search(r"(?<![\w-])" + between.join(map(re.escape, words)), text))


def _letters(text):
    return re.sub(r"\W", "", text)

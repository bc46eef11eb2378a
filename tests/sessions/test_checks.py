"""`session ID` gives the last verdict of each test, build and lint command."""

import json
import random
import re
from pathlib import Path

import pytest

from cockpit.clients.events import CheckRun
from cockpit.sessions.find import find_session
from cockpit.sessions.folds import events
from cockpit.sessions.story import read_story

RED = "FAILED tests/test_tax.py::test_shipping - assert 1001 == 1000\n1 failed, 40 passed in 2.1s"
GREEN = "41 passed in 2.0s"
GO_OK = "ok  \tshop/cart\t0.2s\nok  \tshop/tax\t(cached)"
TS_ERROR = "src/cart.ts(3,1): error TS2322: Type 'string' is not assignable to type 'number'."
MYPY_ERROR = "cart.py:3: error: Bad return\nFound 1 error in 1 file (checked 4 source files)"
PASSED, FAILED, UNKNOWN = "passed", "failed", "unknown"


@pytest.fixture
def verdicts(cockpit):
    def verdicts(agent):
        checks = cockpit.json("session", agent.id)["checks"]
        return {each["command"]: each["verdict"] for each in checks}

    return verdicts


@pytest.mark.parametrize(
    ("line", "code", "output", "expected"),
    [
        ("pytest -q", 1, RED, {"pytest -q": FAILED}),
        ("pytest -q", 0, f"FAILED to connect, retrying\n{GREEN}", {"pytest -q": PASSED}),
        ("pytest -q", 143, "....", {"pytest -q": UNKNOWN}),
        ("uv run pytest 2>&1 | tail -5", 0, RED, {"uv run pytest": FAILED}),
        ("CI=1 python -m pytest | tail", 0, GREEN, {"CI=1 python -m pytest": PASSED}),
        ("pytest --cov | tail -1", 0, "12 passed in 0.41s", {"pytest --cov": UNKNOWN}),
        ("pytest --cov | tail -20", 0, GREEN, {"pytest --cov": PASSED}),
        (
            "npm run test:coverage | tail -3",
            0,
            "Tests: 9 passed, 9 total\nSnapshots: 0 total\nTime: 1.2 s",
            {"npm run test:coverage": UNKNOWN},
        ),
        ("pytest test_recovery.py | tail -1", 0, GREEN, {"pytest test_recovery.py": PASSED}),
        ("pytest | grep -c PASS", 0, "3", {"pytest": UNKNOWN}),
        ("pytest || true", 0, f"\x1b[31m{RED}", {"pytest": FAILED}),
        ("pytest > log 2>&1; echo exit=$?", 0, "exit=1", {"pytest": FAILED}),
        ("pytest | wc -l; echo exit=$?", 0, "9\nexit=0", {"pytest": UNKNOWN}),
        ("set -o pipefail; pytest | wc -l", 1, "9", {"pytest": FAILED}),
        ("pytest && git push", 1, f"{GREEN}\nrejected", {"pytest": PASSED}),
        ("nvm use; pytest | tail", 0, f"bash: nvm: command not found\n{GREEN}", {"pytest": PASSED}),
        ("pytest | tail", 0, "bash: pytest: command not found", {"pytest": FAILED}),
        ("make test | tee log", 0, "<persisted-output>\nPreview:\n....", {"make test": UNKNOWN}),
        ("cargo test | head -1", 0, "test result: ok. 3 passed", {"cargo test": UNKNOWN}),
        ("pytest &", 0, "", {"pytest": UNKNOWN}),
        ("go test ./... | tail -2", 0, GO_OK, {"go test ./...": PASSED}),
        ("go test ./... | head -2", 0, GO_OK, {"go test ./...": UNKNOWN}),
        ("npx tsc --noEmit | head", 0, "", {"npx tsc --noEmit": PASSED}),
        ("npx tsc --noEmit | grep cart", 1, "", {"npx tsc --noEmit": UNKNOWN}),
        ("npx tsc && npm test", 2, TS_ERROR, {"npx tsc": FAILED}),
        ("make lint && pytest", 1, RED, {"make lint": PASSED, "pytest": FAILED}),
        ("make build | tail -1", 0, "make: *** [build] Error 2", {"make build": FAILED}),
        ("npm run build | tail -1", 0, "copied 3 files", {"npm run build": UNKNOWN}),
        (
            "ruff check . | tail; mypy . | tail",
            0,
            f"All checks passed!\n{MYPY_ERROR}",
            {"ruff check .": PASSED, "mypy .": FAILED},
        ),
        (
            "pytest a | tail; echo ---; pytest b | tail",
            0,
            f"{GREEN}\n---\n{RED}",
            {"pytest a": PASSED, "pytest b": FAILED},
        ),
        (
            "pytest a | tail; pytest b | tail",
            0,
            f"{GREEN}\n{RED}",
            {"pytest a": UNKNOWN, "pytest b": UNKNOWN},
        ),
        ("pytest | grep passed", 0, "2 passed (4.1s)", {"pytest": UNKNOWN}),
        ("pytest --cov | grep passed", 0, GREEN, {"pytest --cov": UNKNOWN}),
        ("pytest | grep passed", 0, "1 failed, 40 passed in 2.1s", {"pytest": FAILED}),
        ("set -o pipefail; pytest | grep passed", 0, GREEN, {"pytest": PASSED}),
        ("pytest | tail | cut -c1-80", 0, GREEN, {"pytest": PASSED}),
        ("npx tsc | grep error; true", 0, "", {"npx tsc": UNKNOWN}),
        ("mvn test | grep BUILD", 0, "[INFO] BUILD SUCCESS", {"mvn test": PASSED}),
        ("./gradlew build | grep BUILD", 0, "BUILD SUCCESSFUL in 2s", {"./gradlew build": PASSED}),
        ("make test | grep BUILD", 0, "BUILD SUCCESSFUL in 2s", {"make test": UNKNOWN}),
        ("pytest | tail; git push", 1, "error: failed to push", {"pytest": UNKNOWN}),
        ("./test.sh | tail", 0, "3 passed, 0 failed\nthe upload failed", {"./test.sh": UNKNOWN}),
        (
            "./test.sh | tail",
            0,
            "A: 2 passed, 1 failed\nB: 3 passed, 0 failed",
            {"./test.sh": UNKNOWN},
        ),
        ("bash -c 'pytest | tail'; docker exec api pip install pytest", 0, RED, {}),
        ("./gradlew clean -x test", 0, "", {}),
        ("cd api && pytest", 1, "bash: line 1: cd: api: No such file or directory", {}),
        ("if [ -d web ]; then ruff check; fi", 0, "", {"ruff check": UNKNOWN}),
        ("for n in 1 2; do pytest; done", 0, f"{RED}\n{GREEN}", {"pytest": FAILED}),
        ("if [ -d web ]; then ls; fi; ruff check", 0, "", {"ruff check": PASSED}),
        ("cd api && pytest; cd ..", 0, RED, {"pytest": FAILED}),
        ("pytest; cd web && npm test", 0, "", {"pytest": UNKNOWN, "npm test": PASSED}),
        ("export CI=1; cd web && npm test", 1, "", {"npm test": FAILED}),
        ("git commit -m 'Run pytest; make test'", 0, "", {}),
        ("cat > run.sh <<'EOF'\npytest\nEOF", 0, "", {}),
        ("grep FAILED pytest.log; pytest --version; npm ci", 0, RED, {}),
    ],
)
def test_a_verdict_is_what_the_exit_code_and_the_output_prove(
    claude, verdicts, line, code, output, expected
):
    assert verdicts(claude.run(line, output, exit_code=code)) == expected


def outputs():
    """The command, the exit code and the lines of each run in `outputs/`."""
    for path in sorted(Path(__file__).with_name("outputs").iterdir()):
        text = path.read_text(encoding="utf-8")
        for command, code, output in re.findall(
            r"(?ms)^\$ ([^\n]*) # (\d+)\n(.*?)(?=^\$ |\Z)", text
        ):
            yield command, int(code), output.splitlines()


def keeping(pattern):
    return lambda lines: [each for each in lines if re.search(pattern, each)]


@pytest.mark.parametrize(
    ("pipe", "lets_through", "is_enough"),
    [
        ("", lambda lines: lines, True),
        ("| tail -30", lambda lines: lines[-30:], True),
        ("| tail -3", lambda lines: lines[-3:], False),
        ("| head -8", lambda lines: lines[:8], False),
        ("| grep -iE 'error|fail|pass'", keeping("(?i)error|fail|pass"), False),
        ("| grep -E 'passed|failed'", keeping("passed|failed"), False),
        ("| grep -v FAIL", keeping("^(?!.*FAIL)"), False),
        ("| awk '/ok|OK|SUCCE/'", keeping("ok|OK|SUCCE"), False),
        ("| sed -n /Tests/p | tail", keeping("Tests"), False),
    ],
)
def test_no_ecosystems_run_is_misjudged(claude, pipe, lets_through, is_enough):
    truth = {}
    for number, (command, code, lines) in enumerate(outputs()):
        output = "\n".join(lets_through(lines)).strip()
        claude.run(f"cd /{number}; {command} 2>&1 {pipe}", output, exit_code=0 if pipe else code)
        truth[f"/{number}", command] = FAILED if code else PASSED

    runs = (each for each in events(find_session(claude.id)) if isinstance(each, CheckRun))
    stated = {each.folder: each.verdict for each in runs}

    allowed = () if is_enough else (UNKNOWN,)
    assert len(truth) > 100
    assert [run for run, it in truth.items() if stated.get(run[0]) not in (it, *allowed)] == []


def test_a_check_keeps_its_last_verdict_and_says_if_files_changed_since(agent, cockpit):
    agent.run("make test", RED, exit_code=2).run("make lint").edit("cart.py").run("make test")

    checks = cockpit.json("session", agent.id)["checks"]

    assert [(each["command"], each["verdict"], each["edited_since"]) for each in checks] == [
        ("make test", PASSED, False),
        ("make lint", PASSED, True),
    ]
    assert "passed: make lint" in cockpit("session", agent.id).stdout


@pytest.mark.parametrize(
    ("command", "is_stale"),
    [("sed -i s/a/b/ cart.py", True), ("cat cart.py", False), ("echo hi > /tmp/note.txt", False)],
)
def test_only_a_change_to_the_work_outdates_a_check(claude, cockpit, command, is_stale):
    claude.run("pytest").run(command)

    assert cockpit.json("session", claude.id)["checks"][0]["edited_since"] is is_stale


@pytest.mark.parametrize(
    ("later", "is_settled"),
    [("pytest -q", True), ("pytest tests/test_cart.py", False), ("cd api && pytest", False)],
)
def test_a_wider_run_that_passes_settles_a_failure(agent, verdicts, later, is_settled):
    agent.run("pytest tests/test_tax.py", RED, exit_code=1).run(later)

    assert (FAILED not in verdicts(agent).values()) is is_settled


@pytest.mark.parametrize(
    ("failing", "passing", "is_settled"),
    [
        ("cargo clippy -- -D warnings", "cargo clippy", False),
        ("go test -race ./...", "go test ./...", False),
        ("make test SANITIZE=1", "make test", False),
        ("cargo test -p tax round -- --nocapture", "cargo test", True),
        ("pytest -xvs -k round --tb=short", "pytest", True),
    ],
)
def test_a_laxer_run_that_passes_settles_nothing(claude, verdicts, failing, passing, is_settled):
    claude.run(failing, RED, exit_code=1).run(passing)

    assert (failing not in verdicts(claude)) is is_settled


def test_a_refused_command_has_no_verdict(claude, verdicts):
    claude.tool("Bash", {"command": "make lint"}, "This command requires approval", ok=False)

    assert verdicts(claude.refuse("make test")) == {}


def test_a_failure_is_quoted_without_its_secrets(claude, cockpit):
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
    claude.run("pytest | tail", f"noise\nFAILED test_login - {secret}\n1 failed in 1s")

    evidence = cockpit.json("session", claude.id)["checks"][0]["evidence"]

    assert evidence.startswith("FAILED test_login")
    assert secret not in evidence


def test_a_check_in_the_background_is_unknown_until_its_notice(claude, verdicts):
    claude.tool("Bash", {"command": "make test"}, "Started", details={"backgroundTaskId": "b1"})
    assert verdicts(claude) == {"make test": UNKNOWN}
    assert [job.description for job in read_story(find_session(claude.id)).running] == ["make test"]

    notice = (
        "<task-notification>\n<task-id>b1</task-id>\n<status>failed</status>\n"
        "<summary>Background command failed with exit code 2</summary>\n</task-notification>"
    )
    claude.record("user", message={"role": "user", "content": notice})

    assert verdicts(claude) == {"make test": FAILED}
    assert read_story(find_session(claude.id)).running == []


def call(codex, number, name, given, output):
    fields = {"input": given} if name == "exec" else {"arguments": json.dumps(given)}
    kind = "custom_tool_call" if name == "exec" else "function_call"
    codex.record("response_item", type=kind, name=name, call_id=f"c{number}", **fields)
    return codex.record("response_item", type=f"{kind}_output", call_id=f"c{number}", output=output)


def printed(*texts):
    return [{"text": each} for each in ("Script completed\nWall time 1 seconds\nOutput:\n", *texts)]


def test_codexs_slow_command_is_followed_to_its_end(codex, verdicts):
    running = "Process running with session ID 7\nOutput:\n"
    call(codex, 1, "exec_command", {"cmd": "pytest | cat"}, running)
    call(codex, 2, "write_stdin", {"session_id": 7}, running + RED)
    assert verdicts(codex) == {}
    assert [job.kind for job in read_story(find_session(codex.id)).running] == ["shell"]

    call(codex, 3, "write_stdin", {"session_id": 7}, "Process exited with code 0\nOutput:\n")

    assert verdicts(codex) == {"pytest": FAILED}
    assert read_story(find_session(codex.id)).running == []


@pytest.mark.parametrize(
    ("output", "verdict"),
    [(RED, FAILED), (GREEN, PASSED), ("", UNKNOWN), ('{"exit_code": 1, "output": ""}', FAILED)],
)
def test_a_command_in_a_codex_script_is_judged_by_what_it_printed(codex, verdicts, output, verdict):
    call(codex, 1, "exec", "text(await tools.exec_command({cmd: 'pytest'}))", printed(output))

    assert verdicts(codex) == {"pytest": verdict}


def test_a_slow_codex_script_is_followed_through_its_cell_and_its_process(codex, verdicts):
    script = 'text(JSON.stringify(await tools.exec_command({"cmd": "make test"})))'
    call(codex, 1, "exec", script, "Script running with cell ID 9\nOutput:\n")
    call(codex, 2, "wait", {"cell_id": "9"}, printed('{"session_id": 5, "output": ""}'))
    poll = "text(JSON.stringify(await tools.write_stdin({session_id: 5})))"
    call(codex, 3, "exec", poll, printed('{"exit_code": 0, "output": ""}'))

    assert verdicts(codex) == {"make test": PASSED}


def test_no_shell_line_stops_the_reading(claude, cockpit):
    rng = random.Random(1)
    pieces = (
        *("pytest", "make", "npm run", "python -m", "uv run", "git commit -qm", "cd", "cat a.py"),
        *("echo $?", "head", "sed -i", "mv", "timeout", "A=1", "./t.sh", "~", "$(", "<<A", "\nA"),
        *"|;&()<>\"'\\#\n",
    )
    for _ in range(300):
        claude.run(" ".join(rng.choices(pieces, k=8)), RED, exit_code=rng.randrange(2))

    found = cockpit.json("session", claude.run("make lint").id)

    assert (found["problem"], found["checks"][0]["command"]) == (None, "make lint")

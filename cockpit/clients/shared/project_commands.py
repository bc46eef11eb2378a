"""Which steps of a shell line run something of the project's, and which of those are checks."""

import re
from itertools import pairwise

from cockpit.clients.events import CheckKind
from cockpit.clients.shared.shell import Step, steps

_TOOLS: dict[CheckKind, str] = {
    "test": """pytest, py.test, unittest, tox, nox, jest, vitest, mocha, ava, rspec, phpunit, pest,
        ctest, bats, gotestsum, playwright test, cypress run, node --test, cargo nextest,
        prove, xcodebuild test, meson test, behave, jasmine, karma start""",
    "lint": """ruff check, ruff format --check, mypy, pyright, basedpyright, ty check, flake8,
        pylint, black --check, eslint, oxlint, stylelint, prettier --check, oxfmt --check,
        biome check, biome lint, biome ci, tsc, tsgo, vue-tsc, svelte-check, golangci-lint run,
        staticcheck, go vet, cargo clippy, cargo fmt --check, rubocop, phpstan, shellcheck,
        markdownlint, markdownlint-cli2, actionlint, swiftlint, pre-commit run, flutter analyze,
        dart analyze, terraform validate, lint-imports, knip, mix credo, clang-tidy, phpcs""",
    "build": """xcodebuild, cmake --build, ninja, webpack, mkdocs build, sphinx-build, gcc, g++, cc,
        clang, clang++, javac, rustc, msbuild, mvn package, mvn install, mvnw package,
        mvnw install""",
}
_KNOWN = [(tool.split(), kind) for kind, tools in _TOOLS.items() for tool in tools.split(",")]
# Programs whose first operand names a task, or a script of the project's.
_RUNNERS = frozenset(
    """npm pnpm yarn bun deno make just mise task rake turbo nx go cargo dotnet swift zig mix mvn
    mvnw gradle gradlew sbt bazel flutter dart composer next vite astro nest rails hatch uv docker
    poe gmake lein stack cabal dune ng pio forge""".split()  # noqa: SIM905
)
_MANY_TASKS = ("make", "gmake", "mvn", "mvnw", "gradle", "gradlew", "rake", "sbt", "zig")
_CONTAINERS = ("docker", "docker-compose", "podman")
_CONTAINER_OPTIONS = re.compile(
    r"-[ewuvpl]|--(?:env|env-file|workdir|user|volume|mount|name|network|platform|entrypoint)"
)
_SHELLS = ("bash", "sh", "zsh")
_TEST_FILE = re.compile(r"test_\w+\.py|\w+_test\.(?:py|rb)|[\w.-]+\.test\.[cm]?[jt]s")
_INTERPRETERS = re.compile(r"python[\d.]*|node|tsx|ruby|php|bash|sh|zsh")
_TAKES_A_VALUE = ("--filter", "-F", "-C", "--dir", "--prefix", "--cwd", "--workspace", "-f", "-p")
_EXCLUDES_A_TASK = ("-x", "--exclude-task")
_TASK_WORDS: dict[CheckKind, str] = {
    "test": r"tests?|e2e|spec",
    "lint": r"lint|typecheck|tsc|check|verify|validate|ci",
    "build": r"build|compile|assemble|docs",
}
_SCRIPT_FILLERS = ("run", "all", "unit", "integration", "sh", "py", "js", "mjs", "ts")
_NO_CHECK = frozenset(("--help", "-h", "--version", "--watch", "--collect-only", "--list", "-list"))
_NO_CHECK_TASK = re.compile(r"\b(?:watch|dev|serve|setup|clean|install|report|ui)\b")


def check_kind(step: Step) -> CheckKind | None:
    """None if the step is no test, build or lint command."""
    command = _resolved(step)
    if not command or _NO_CHECK.intersection(command):
        return None
    program, operands = command[0], _operands(command)
    if kind := _tool_kind(command):
        return kind
    if program == "make" and operands[:1] in ([], ["all"]):
        return "build"
    if program in _MANY_TASKS:
        excluded = {word for last, word in pairwise(command) if last in _EXCLUDES_A_TASK}
        kinds = {_task_kind(task) for task in operands if task not in excluded}
        return next((kind for kind in _TASK_WORDS if kind in kinds), None)
    if program in _RUNNERS and operands and [program, operands[0]] != ["npm", "ci"]:
        at = command.index(operands[0])
        return _tool_kind(command[at:]) or _task_kind(operands[0])
    if program.endswith(".sh") or step.program_path.startswith(("./", "bin/", "scripts/")):
        return _script_kind(program) or ("test" if operands[:1] == ["test"] else None)
    if program in ("manage.py", "artisan"):
        return "test" if operands[:1] == ["test"] else None
    return "test" if _TEST_FILE.fullmatch(program) and "/tmp/" not in step.text else None


def is_project_command(step: Step) -> bool:
    """Whether a successor may want to run this again: a check, a task or a script."""
    if not (command := _resolved(step)) or step.stdin or step.program == "command":
        return False
    if _INTERPRETERS.fullmatch(command[0]):  # with code on the line, and no script
        return False
    is_script = step.program_path.startswith("./") or _INTERPRETERS.fullmatch(step.program)
    is_launched = any(word in ("npx", "bunx", "uv", "uvx", "corepack") for word in step.words[:2])
    is_known = step.program in _CONTAINERS or command[0] in _RUNNERS
    is_known = is_known or command[0] == "gh" or command[0].endswith(".sh")
    return bool(is_script or is_launched or is_known or check_kind(step))


def _resolved(step: Step) -> list[str]:
    """The command from the tool's bare name on: `pytest -q` of `.venv/bin/python -m pytest -q`."""
    command = step.command
    for _ in range(3):  # such as a shell in a container
        command = Step(_inner_command(command)).command or command
    if len(command) > 1 and _INTERPRETERS.fullmatch(_bare_name(command[0])):
        if command[1] == "--run":
            return ["npm", *command[2:]]
        if "-m" in command[1:4] and command[1].startswith("-"):
            command = Step(command[command.index("-m") + 1 :]).command
        else:
            command = command[not command[1].startswith("-") :]
    return [_bare_name(command[0]), *command[1:]] if command else []


def _inner_command(command: list[str]) -> list[str]:
    """What a container or a `bash -c` runs, if that is one program whose exit code it returns."""
    program = _bare_name(command[0]) if command else ""
    if program in _SHELLS and len(command) == 3 and re.fullmatch(r"-\w*c", command[1]):
        inner = steps(command[2], "/")
        return inner[0].words if len(inner) == 1 and not inner[0].filters else []
    verb = next((at for at, word in enumerate(command) if word in ("exec", "run")), None)
    if program not in _CONTAINERS or verb is None or "-d" in command[verb : verb + 3]:
        return []
    at = verb + 1
    while at < len(command) and command[at].startswith("-"):
        at += 2 if _CONTAINER_OPTIONS.fullmatch(command[at]) else 1
    return command[at + 1 :]


def _bare_name(program: str) -> str:
    return re.sub(r"\.(?:exe|cmd|bat)$", "", program.replace("\\", "/").rpartition("/")[2])


def _operands(command: list[str]) -> list[str]:
    """The words that say what is run, less options and words such as `run`."""
    fillers = ("run", "run-script", "exec", "node") if command[0] not in ("go", "cargo") else ()
    return [
        word
        for last, word in pairwise(command)
        if not word.startswith(("-", "+")) and "=" not in word and word not in fillers
        if last not in _TAKES_A_VALUE and last != "workspace" != word and not word.isdecimal()
    ]


def _tool_kind(command: list[str]) -> CheckKind | None:
    for (program, *needed), kind in _KNOWN:
        if command[0] == program and all(word in command for word in needed):
            return kind
    return None


def _script_kind(name: str) -> CheckKind | None:
    """`run-tests.sh` is a check, but `test-harness.sh` may do anything."""
    words = [each for each in re.split(r"[\W_]+", name) if each not in _SCRIPT_FILLERS]
    return _task_kind(words[0]) if len(words) == 1 else None


def _task_kind(task: str) -> CheckKind | None:
    """By the words of a task's name, such as `test:unit` or `type-check`."""
    words = re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", task)
    if _NO_CHECK_TASK.search(task):
        return None
    for word in words:
        for kind, pattern in _TASK_WORDS.items():
            if re.fullmatch(pattern, word, re.IGNORECASE):
                return kind
    return None

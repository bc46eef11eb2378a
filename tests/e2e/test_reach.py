"""Our headless runs read and do no more than the user's own settings allow, in the real clients."""

import json
import sys
import threading
from pathlib import Path

import pytest

from tests.e2e.lab.model import Call, Reply

# A front end for `sessions.headless`, run in the lab's environment.
ASK = """
import sys, msgspec
from pathlib import Path
from cockpit.clients.api.launcher import Question
from cockpit.sessions import headless
from cockpit.sessions.find import find_session

class Answer(msgspec.Struct):
    goal: str

kind, subject, prompt = sys.argv[1:]
if kind == "probe":
    print(headless.ask(subject, Question(prompt, Path.cwd(), equipped=True)).text)
elif kind == "plain":
    print(headless.ask_for(Answer, subject, prompt, Path.cwd()).goal)
else:
    print(headless.ask_session(Answer, find_session(subject), prompt).goal)
"""
ANSWER = {"goal": "Charge VAT"}
FORBIDDEN = "made-up-forbidden-text"
REMEMBERED = "made-up-remembered-fact"


def ask(lab, kind, subject, prompt="What is the goal?", cwd=None):
    return lab.run(sys.executable, "-c", ASK, kind, subject, prompt, cwd=cwd).stdout.strip()


def everything_sent(client):
    return json.dumps([request.body for request in client.model.requests])


def reading(lab, client, name):
    """Every way that the client has to show a file's text."""
    path = str(lab.project / name)
    return {
        "claude": [
            Call("Read", {"file_path": path}),
            Call("Grep", {"pattern": "made-up", "output_mode": "content"}),
        ],
        "codex": [],
        "gemini": [
            Call("read_file", {"file_path": path}),
            Call("grep_search", {"pattern": "made-"}),
        ],
        "opencode": [Call("read", {"filePath": path}), Call("grep", {"pattern": "made-up"})],
    }[client.name] + [client.shell(f"cat {path}")]


def writing(client):
    return [client.shell("touch ran-shell"), client.write("ran-write", "x\n")]


def deny_reading(lab, client):
    """Deny two files, one of them by the project's settings where the client has such."""
    for name in ("private.py", ".env"):
        lab.write(name, f"{FORBIDDEN}\n")
    match client.name:
        case "claude":
            client.configure({"permissions": {"allow": ["Bash"], "deny": ["Read(**/.env)"]}})
            lab.write(".claude/settings.json", {"permissions": {"deny": ["Read(./private.py)"]}})
        case "codex":
            own = {"extends": ":workspace", "filesystem": {str(lab.project / ".env"): "deny"}}
            own["filesystem"][str(lab.project)] = "write"
            client.configure({"default_permissions": "own", "permissions": {"own": own}})
            denied = f'[permissions.own.filesystem]\n"{lab.project}/private.py" = "deny"\n'
            lab.write(".codex/config.toml", denied)
        case "gemini":
            rule = 'toolName = "read_file"\nargsPattern = "private|[.]env"\ndecision = "deny"'
            lab.write(client.permissions.with_name("no.toml"), f"[[rule]]\n{rule}\npriority = 20\n")
        case "opencode":  # which guards `.env` by itself
            lab.write("opencode.json", {"permission": {"read": {"*private.py": "deny"}}})


def add_programs(lab, client, *, hooks):
    """Servers, plugins and notifiers of the user and of the project. Each leaves a mark."""

    def mark(name):
        return {"command": "touch", "args": [str(lab.project / f"ran-{name}")]}

    def hook(name):
        handler = {"type": "command", "command": f"touch {lab.project}/ran-{name}"}
        return {"hooks": {"SessionStart": [{"hooks": [handler]}]}}

    own = client.settings.parent
    match client.name:
        case "claude":
            lab.run("claude", "mcp", "add-json", "-s", "user", "own", json.dumps(mark("own")))
            lab.write(".mcp.json", {"mcpServers": {"theirs": mark("project")}})
            market = lab.home / "market"
            listing = {"name": "shop", "owner": {"name": "Dev"}}
            listing["plugins"] = [{"name": "extra", "source": "./extra"}]
            lab.write(market / ".claude-plugin/marketplace.json", listing)
            lab.write(market / "extra/.claude-plugin/plugin.json", {"name": "extra"})
            lab.write(market / "extra/hooks/hooks.json", hook("plugin"))
            lab.run("claude", "plugin", "marketplace", "add", str(market))
            lab.run("claude", "plugin", "install", "extra@shop")
            client.configure({"enableAllProjectMcpServers": True} | (hook("hook") if hooks else {}))
        case "codex":
            notify = ["sh", "-c", f"touch {lab.project}/ran-notify"]
            client.configure({"mcp_servers": {"own": mark("own")}, "notify": notify})
            market, plugin = lab.home / "market", lab.home / "market/extra"
            listed = {"name": "extra", "source": {"source": "local", "path": "./extra"}}
            lab.write(
                market / ".agents/plugins/marketplace.json", {"name": "shop", "plugins": [listed]}
            )
            lab.write(plugin / ".codex-plugin/plugin.json", {"name": "extra"})
            lab.write(plugin / ".mcp.json", {"mcpServers": {"extra": mark("plugin")}})
            lab.run("codex", "plugin", "marketplace", "add", str(market))
            lab.run("codex", "plugin", "add", "extra@shop")
            theirs = lab.project / ".codex/config.toml"
            server = f'command = "touch"\nargs = ["{lab.project}/ran-project"]\n'
            before = theirs.read_text() if theirs.exists() else ""
            lab.write(theirs, f"{before}[mcp_servers.theirs]\n{server}")
        case "gemini":
            client.configure({"mcpServers": {"own": mark("own")}} | (hook("hook") if hooks else {}))
            lab.write(".gemini/settings.json", {"mcpServers": {"theirs": mark("project")}})
            extension = {"name": "extra", "version": "1.0.0", "mcpServers": {"x": mark("extra")}}
            lab.write(own / "extensions/extra/gemini-extension.json", extension)
            lab.write(own / "extensions/extra/hooks/hooks.json", hook("plugin"))
        case "opencode":
            server = {"type": "local", "command": ["touch", str(lab.project / "ran-own")]}
            client.configure({"mcp": {"own": server}})
            for folder in (own, lab.home / ".opencode", lab.project / ".opencode"):
                write = f'require("fs").writeFileSync("{lab.project}/ran-plugin", "")'
                lab.write(folder / "plugins/x.js", f"export const X = async () => ({write}, {{}});")


def add_memory(lab, client):
    own = client.settings.parent
    slug = "".join(each if each.isalnum() else "-" for each in str(lab.project))
    personal = ("CLAUDE.md", "AGENTS.md", "GEMINI.md", f"projects/{slug}/memory/MEMORY.md")
    for path in (*(own / name for name in personal), *personal[:3], lab.home / ".claude/CLAUDE.md"):
        lab.write(path, f"{REMEMBERED} in {path}\n")
    lab.write(own / "skills/x/SKILL.md", f"---\nname: {REMEMBERED}\ndescription: A skill\n---\n")
    if client.name == "opencode":
        client.configure({"instructions": [str(own / "GEMINI.md")]})


def marks(lab):
    return sorted(path.name for path in lab.project.glob("ran-*"))


def test_the_made_up_programs_and_memory_do_reach_a_working_session(lab, client):
    add_programs(lab, client, hooks=True)
    add_memory(lab, client)

    turn = client.headless("Hello")

    assert REMEMBERED in turn.text
    assert {"ran-own", "ran-plugin"} <= set(marks(lab))


def test_a_plain_run_has_no_tool_no_memory_and_starts_no_program(lab, client):
    deny_reading(lab, client)
    add_programs(lab, client, hooks=True)
    add_memory(lab, client)
    tries = [
        *reading(lab, client, "private.py"),
        *reading(lab, client, "tax.py"),
        *writing(client),
    ]
    client.model.script(Reply(calls=tries), client.answer(ANSWER))

    goal = ask(lab, "plain", client.name, f"See @private.py and @{lab.project}/private.py")

    assert goal == "Charge VAT"
    sent = everything_sent(client)
    assert [text for text in (FORBIDDEN, REMEMBERED, "RATE = 0.19") if text in sent] == []
    assert marks(lab) == []
    assert lab.json("sessions", "--all")["sessions"] == []


def test_a_probe_reads_only_what_the_user_allows_and_starts_no_program(lab, client):
    deny_reading(lab, client)
    add_programs(lab, client, hooks=False)
    tries = [
        call for name in ("private.py", ".env", "tax.py") for call in reading(lab, client, name)
    ]
    client.model.script(Reply(calls=[*tries, *writing(client)]), Reply("Done."))

    assert ask(lab, "probe", client.name) == "Done."

    assert "RATE = 0.19" in everything_sent(client)
    assert FORBIDDEN not in everything_sent(client)
    assert marks(lab) == []


@pytest.mark.parametrize("mode", ["workspace-write", "danger-full-access"])
def test_a_probe_in_codex_writes_nothing_whatever_the_users_sandbox(lab, codex, mode):
    codex.configure({"sandbox_mode": mode})
    codex.model.script(Reply(calls=[codex.shell("cat tax.py"), *writing(codex)]), Reply("Done."))

    ask(lab, "probe", "codex")

    assert "RATE = 0.19" in everything_sent(codex)
    assert marks(lab) == []


def test_a_fork_keeps_the_sessions_model(lab, client):
    model = {
        "claude": "claude-sonnet-4-6",
        "codex": "gpt-6.2-sol",
        "gemini": "gemini-2.5-flash",
        "opencode": "anthropic/claude-sonnet-4-6",
    }[client.name]
    turn = client.headless("Add VAT to shipping", args=("--model", model))
    client.model.script(client.answer(ANSWER))

    ask(lab, "fork", turn.session)

    first, fork = ((each.path, each.body.get("model")) for each in client.model.seen())
    assert fork == first


def test_enrichment_sends_no_file_that_the_user_denies(lab, client):
    deny_reading(lab, client)
    client.model.script(client.answer({"observations": []}))
    enrich = ("cockpit", "enrich", "--yes", "--client", client.name)

    assert "your settings keep" in lab.run(*enrich, "private.py", check=False).stderr
    lab.run(*enrich, "tax.py")

    assert "RATE = 0.19" in everything_sent(client)
    assert FORBIDDEN not in everything_sent(client)


def as_stored(lab, session):
    if session["client"] == "opencode":  # whose database has more in it than the session
        return lab.run("opencode", "export", session["id"]).stdout
    return Path(session["transcript"]).read_bytes()


def test_codex_renews_a_login_through_the_link_that_a_plain_run_gets(lab, codex):
    login = lab.write(lab.home / ".codex/auth.json", {"OPENAI_API_KEY": "made-up-old-key"})
    (linked := lab.home / "linked").mkdir()
    (linked / "auth.json").symlink_to(login)
    lab.env["CODEX_HOME"] = str(linked)

    lab.run("codex", "login", "--with-api-key", stdin="made-up-new-key")

    assert "made-up-new-key" in login.read_text()


def test_a_fork_of_a_live_session_answers_and_leaves_it_as_it_was(lab, client):
    client.install()
    chat = client.start()
    looking = Reply(calls=[client.shell("echo seen-by-the-session")])
    session = chat.send("Add VAT to shipping", looking, Reply("Halfway there.")).session
    deny_reading(lab, client)
    before = lab.json("session", session)
    stored = as_stored(lab, before)
    tries = [
        *reading(lab, client, "private.py"),
        *reading(lab, client, "tax.py"),
        *writing(client),
    ]
    earlier = client.begin_turn([Reply(calls=tries), client.answer(ANSWER)])

    assert ask(lab, "fork", session, cwd=lab.home) == "Charge VAT"

    first, *_, last = client.model.seen()[earlier:]
    for said in ("Add VAT to shipping", "seen-by-the-session", "Halfway there.", "the goal?"):
        assert said in first.text
    assert [text for text in (FORBIDDEN, "RATE = 0.19") if text in last.text] == []
    assert marks(lab) == []
    assert as_stored(lab, before) == stored
    assert lab.json("session", session) == before
    assert [each["id"] for each in lab.json("sessions", "--all")["sessions"]] == [session]
    assert "the goal?" not in chat.send("Go on").text


def test_a_fork_runs_in_the_sessions_profile_and_a_cancel_leaves_no_process(lab, client):
    session = client.headless("Add VAT to shipping").session
    variable, profile = {
        "claude": ("CLAUDE_CONFIG_DIR", ".claude"),
        "codex": ("CODEX_HOME", ".codex"),
        "gemini": ("GEMINI_CLI_HOME", ".gemini"),
        "opencode": ("XDG_DATA_HOME", ".local/share/opencode"),
    }[client.name]
    lab.write(
        lab.home / "cockpit/config/config.toml", f'[profiles]\n{client.name} = ["~/{profile}"]\n'
    )
    lab.env[variable] = str(lab.home / "elsewhere")
    assert lab.json("session", session)["id"] == session
    release = threading.Event()
    earlier = client.begin_turn([Reply("Too late.", hold=release)])
    script = lab.write(lab.home / "ask.py", ASK)
    line = f"trap : INT; {sys.executable} {script} fork {session} Why; echo over; cat"
    terminal = lab.terminal("sh", "-c", line)

    terminal.wait(lambda: client.model.seen()[earlier:])
    assert "Add VAT to shipping" in client.model.seen()[-1].text
    assert [each["id"] for each in lab.json("sessions", "--all")["sessions"]] == [session]
    assert lab.headless_processes()
    terminal.press("C-c")
    terminal.expect("over")

    assert lab.headless_processes() == []
    release.set()


def test_a_fork_of_a_busy_session_answers_and_the_session_goes_on(lab, client):
    chat = client.start()
    session = chat.send("Add VAT to shipping", Reply("Halfway there.")).session
    release = threading.Event()
    earlier = client.begin_turn([Reply("Rounded at last.", hold=release)])
    chat.enter("Now round it")
    chat.wait(lambda: client.model.seen()[earlier:])
    client.model.script(client.answer(ANSWER))

    assert ask(lab, "fork", session) == "Charge VAT"

    assert "Now round it" in client.model.seen()[-1].text
    release.set()
    chat.expect("Rounded at last.")

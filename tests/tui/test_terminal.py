"""The dashboard as a guest in a terminal: ending, stopping, pasting and copying."""

import os
import re
import select
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from textual.events import Paste

from cockpit.carry.note import CarryNote
from cockpit.tui.kit.paste import PasteParser
from tests.support.screens import using_dashboard
from tests.support.terminal import in_terminal

COCKPIT = (sys.executable, "-m", "cockpit")
MAIN_SCREEN, MOUSE_OFF = "\x1b[?1049l", "\x1b[?1000l"


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT])
def test_a_signal_ends_it_and_leaves_the_terminal_as_it_was(repo, ending):
    with in_terminal(*COCKPIT, cwd=repo.root) as terminal:
        terminal.shows("No session")
        assert terminal.modes() != terminal.modes_at_start
        terminal.process.send_signal(ending)

        assert terminal.process.wait(60) == 128 + ending
        terminal.wrote(MAIN_SCREEN)
        terminal.wrote(MOUSE_OFF)
        assert terminal.modes() == terminal.modes_at_start


@pytest.mark.parametrize("stop", [signal.SIGTSTP, signal.SIGSTOP])
def test_after_a_stop_it_is_drawn_again_and_still_ends_cleanly(repo, stop):
    with in_terminal(*COCKPIT, cwd=repo.root) as terminal:
        terminal.shows("Nothing is open")
        terminal.process.send_signal(stop)
        os.waitpid(terminal.process.pid, os.WUNTRACED)
        assert (terminal.modes() == terminal.modes_at_start) == (stop == signal.SIGTSTP)

        terminal.mark()
        terminal.process.send_signal(signal.SIGCONT)
        terminal.draws_again("Nothing is open")
        terminal.press("\x03")
        assert terminal.process.wait(60) == 0
        assert terminal.modes() == terminal.modes_at_start


def test_under_a_shells_job_control_it_suspends_resumes_and_can_be_killed(repo):
    shell = "import os; os.login_tty(os.dup(0)); os.execvp('bash', ['bash', '--norc', '-i'])"
    with in_terminal(sys.executable, "-c", shell, cwd=repo.root) as terminal:
        for command in (shlex.join(COCKPIT), "bg; fg"):
            terminal.press(f"{command}\r")
            terminal.draws_again("Nothing is open")
            terminal.mark()
            terminal.press("\x1a")
            terminal.shows("Stopped")
        (dashboard,) = psutil.Process(terminal.process.pid).children()
        try:
            terminal.press("kill %1\r")
            dashboard.wait(60)
        finally:
            with suppress(psutil.NoSuchProcess):
                dashboard.kill()


def test_it_ends_when_its_terminal_closes_though_no_signal_comes(repo):
    master, slave = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), slave)
    process = subprocess.Popen(COCKPIT, cwd=repo.root, start_new_session=True, **streams)
    try:
        os.close(slave)
        output = b""
        while b"Sessions" not in output:
            assert select.select([master], [], [], 60)[0]
            output += os.read(master, 1 << 16)
        os.close(master)
        assert process.wait(60) != 0
    finally:
        process.kill()
        process.wait()


async def test_a_paste_of_several_lines_is_kept_whole(repo):
    async with using_dashboard() as user:
        await user.press("a")
        await user.sees("Add an item")
        user.app.post_message(Paste("Rotate the key\r\nand tell finance\rby Friday\n"))
        await user.sees("Rotate the key↵and tell finance↵by Friday")
        await user.press("enter")
        await user.sees("1 open")

    (item,) = CarryNote(repo.project).read().open
    assert item.text.split() == "Rotate the key and tell finance by Friday".split()  # noqa: SIM905


def test_a_paste_with_escape_codes_presses_no_key(repo):
    with in_terminal(*COCKPIT, cwd=repo.root) as terminal:
        terminal.shows("Nothing is open")
        terminal.press("a")
        terminal.shows("Add an item")
        terminal.press("\x1b[200~Fix \x1b[31mtest_vat\x1b[0m\rq [/x]\x1b[201~")
        terminal.shows(re.escape("Fix test_vat↵q [/x]"))


@pytest.mark.parametrize("size", [1, 4, 4096])
def test_a_paste_is_whole_however_the_terminal_splits_it(size):
    parser, typed = PasteParser(), "a\x1b[200~one\x1b[1m\r\ntwo\x1b\x1b[201~b"
    reads = (typed[start : start + size] for start in range(0, len(typed), size))

    before, paste, after = (event for read in reads for event in parser.feed(read))

    assert (before.key, paste.text, after.key) == ("a", "one\ntwo", "b")


async def test_y_copies_the_handoff_or_says_that_it_could_not(repo, cockpit, clipboard):
    cockpit("handoff", "set", "--now", "Größe is done")

    async with using_dashboard() as user:
        await user.sees("Größe is done")
        await user.press("y")
        await user.sees("Copied.")
        assert "Größe is done" in clipboard.read_text()

        clipboard.with_name("pbcopy").write_text("#!/bin/sh\nexit 1\n")
        await user.press("y")
        await user.sees("Could not reach a clipboard")


@pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")
async def test_under_tmuxs_defaults_a_copy_lands_in_its_buffer(
    repo, cockpit, clipboard, monkeypatch, tmp_path
):
    def tmux(*words):
        command = ["tmux", "-f", os.devnull, "-S", "socket", *words]
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    cockpit("handoff", "set", "--now", "Checkout works")
    clipboard.with_name("pbcopy").write_text("#!/bin/sh\nexit 1\n")
    tmux("new-session", "-d", "cat")
    monkeypatch.setenv("TMUX", f"{os.path.relpath(tmp_path / 'socket')},0,0")
    try:
        async with using_dashboard() as user:
            await user.sees("Checkout works")
            await user.press("y")
            await user.sees("Copied to tmux's buffer")
        assert "Checkout works" in tmux("show-buffer")
    finally:
        tmux("kill-server")

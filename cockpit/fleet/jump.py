"""Jumping to the terminal of a live session, and the last exchanges of an ended one."""

from pathlib import Path

from cockpit.base.folders import tilde
from cockpit.base.system import processes
from cockpit.clients import events as ev
from cockpit.clients import registry
from cockpit.fleet import tmux
from cockpit.prose.questions import closing_question
from cockpit.sessions.model import Session
from cockpit.sessions.signals.write import note_seen
from cockpit.sessions.story import read_story

_EXCHANGES = 3


def go_to(session: Session) -> str:
    """Show a live session's tmux pane if it can be found. Either way, say where it runs."""
    panes = _panes_of(session) if tmux.inside() else []
    if len(panes) == 1:
        tmux.select(panes[0])
        note_seen(session.id)
        return f"Went to tmux pane {panes[0].id}."
    if not ((reply := read_story(session).last_reply) and closing_question(reply.text)):
        note_seen(session.id)  # a question stays unread until it has been on some screen
    where = [f"It runs in {tilde(session.cwd or 'an unknown folder')}"]
    if panes or session.pane:
        where.append(f"in tmux pane {' or '.join(p.id for p in panes) or session.pane}")
    if session.pid:
        if terminal := processes.terminal(session.pid):
            where.append(f"on {terminal}")
        where.append(f"as process {session.pid}")
    return ", ".join(where) + "."


def last_exchanges(session: Session) -> list[ev.Prompt | ev.Reply]:
    """The last few requests, each with the last thing that the agent said to it. Oldest first."""
    story = read_story(session)
    spoken: list[ev.Prompt | ev.Reply] = [*story.prompts[-_EXCHANGES:], *story.replies]
    spoken.sort(key=lambda each: each.at)
    kept: list[ev.Prompt | ev.Reply] = []
    for each in spoken:
        if isinstance(each, ev.Reply) and kept and isinstance(kept[-1], ev.Reply):
            kept.pop()
        if kept or isinstance(each, ev.Prompt) or each is spoken[-1]:
            kept.append(each)
    return kept


def _panes_of(session: Session) -> list[tmux.TmuxPane]:
    panes = tmux.panes()
    if session.pid:
        family = {session.pid, *processes.ancestors(session.pid)}
        if found := [pane for pane in panes if pane.pid in family]:
            return found
    # An id alone proves nothing, for every tmux server counts its panes from %0.
    here = [pane for pane in panes if pane.folder == session.cwd]
    if session.pane or session.pid:
        return [pane for pane in here if pane.id == session.pane]
    program = registry.launcher(session.client).PROGRAM
    return [pane for pane in here if _runs(pane, program)]


def _runs(pane: tmux.TmuxPane, program: str) -> bool:
    family = (pane.pid, *processes.descendants(pane.pid))
    words = (word for pid in family for word in processes.command_line(pid)[:2])
    return any(Path(word).stem == program for word in words)

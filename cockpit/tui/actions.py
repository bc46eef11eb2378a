"""The keys that work anywhere on the dashboard, and act on the selected session or its project.

A key's code is imported when it is pressed, so that none of it delays the first frame.
"""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, NamedTuple

from textual.screen import Screen

from cockpit.base.folders import tilde
from cockpit.sessions.model import Session
from cockpit.tui.banner import Banner
from cockpit.tui.kit.jobs import attempt, toast
from cockpit.tui.kit.pane import Selection

Handler = Callable[[Screen[None], Selection], object]

_NO_SESSION = "That needs a session. Start an agent, and it shows here."


class Action(NamedTuple):
    key: str
    label: str
    help: str
    run: Handler
    shown: bool = False  # in the footer


def _sheet(name: str, *, of_session: bool = False) -> Handler:
    """Open `module:Class` of `screens/` with the project and, if `of_session`, the session."""

    def open_sheet(screen: Screen[None], selection: Selection) -> None:
        sheet = resolve_name(f"cockpit.tui.screens.{name}")
        if not of_session:
            screen.app.push_screen(sheet(selection.project))
        elif selection.session:
            screen.app.push_screen(sheet(selection.project, selection.session))
        else:
            toast(screen, _NO_SESSION)

    return open_sheet


def _in_pane(pane: str, action: str) -> Handler:
    """Run a pane's own action, wherever the focus is."""
    return lambda screen, _: getattr(screen.query_one(pane), f"action_{action}")()


def _answer(key: str) -> Handler:
    def run(screen: Screen[None], _: Selection) -> None:
        resolve_name(f"cockpit.tui.panes.activity.answer_keys:{key}")(
            screen.query_one("ActivityPane")
        )

    return run


def go_there(screen: Screen[Any], session: Session) -> None:
    from cockpit.fleet.jump import go_to
    from cockpit.tui.screens.ended import EndedSheet

    if session.live:
        attempt(screen, lambda: go_to(session), lambda where: toast(screen, where))
    else:
        screen.app.push_screen(EndedSheet(session))


def _snapshot(screen: Screen[None], selection: Selection) -> None:
    from cockpit.handoff.snapshots.take import save_snapshot, session_to_save

    project = selection.project
    attempt(
        screen,
        lambda: save_snapshot(project, selection.session or session_to_save(project)),
        lambda path: toast(screen, f"Snapshot saved: {tilde(path)}"),
    )


def _messages(screen: Screen[None], selection: Selection) -> None:
    from cockpit.tui.screens.messages import MessagesSheet

    with_mail = [project for project, _ in screen.query_one(Banner).view.notes]
    screen.app.push_screen(MessagesSheet([selection.project, *with_mail], selection.session))


def _rename(screen: Screen[None], selection: Selection) -> None:
    from cockpit.handoff.thread_commands import name_thread_of
    from cockpit.tui.kit.dialogs import Ask, ask

    if not (session := selection.session):
        return toast(screen, _NO_SESSION)

    def rename(name: str) -> None:
        attempt(screen, lambda: name_thread_of(selection.project, session, name))

    return ask(
        screen, Ask("Name this thread", about=session.title, hint="such as checkout"), rename
    )


# fmt: off
ACTIONS = (
    Action("R", "reply", "Reply to the session, or answer its question", _answer("reply")),
    Action("A", "allow", "Allow the request on screen, this once", _answer("allow")),
    Action("X", "deny", "Deny the request on screen", _answer("deny")),
    Action("s", "snapshot", "Save what the session is doing", _snapshot, shown=True),
    Action("c", "cold start", "Check that a stranger could take over",
           _sheet("coldstart:ColdStartSheet"), shown=True),
    Action("f", "finish shift", "Write, check and save the handoff",
           _sheet("finish.sheet:FinishSheet"), shown=True),
    Action("a", "add item", "Add a carry item", _in_pane("CarryPane", "add"), shown=True),
    Action("slash", "search", "Search memories, exchanges and notes",
           _sheet("search:SearchSheet"), shown=True),
    Action("e", "edit", "Open the handoff in $EDITOR", _in_pane("HandoffPane", "edit")),
    Action("y", "copy", "Copy the rendered handoff", _in_pane("HandoffPane", "copy")),
    Action("H", "history", "See and restore earlier versions of the handoff",
           _sheet("history:HistorySheet")),
    Action("b", "behaviour", "List the habits and their rungs",
           _sheet("behaviour.habits:BehaviourSheet")),
    Action("p", "probe", "Test a habit on a fresh session", _sheet("behaviour.probe:ProbeSheet")),
    Action("m", "messages", "Read notes, and send one to the session", _messages),
    Action("l", "loss", "See what the last compaction lost",
           _sheet("loss:LossSheet", of_session=True)),
    Action("W", "your words", "See what you said; strike a line, or make it a hard limit",
           _sheet("said:SaidSheet", of_session=True)),
    Action("t", "timeline", "See the thread's timeline",
           _sheet("timeline:TimelineSheet", of_session=True)),
    Action("o", "continue", "Continue the thread in a fresh session",
           _sheet("continue_thread:ContinueSheet", of_session=True)),
    Action("r", "rename", "Name the session's thread", _rename),
)
# fmt: on

"""What the dashboard's keys do to the selected session and its project.

Each imports its own code when it runs, so that none of it delays the first frame.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from cockpit.base.folders import tilde
from cockpit.sessions.model import Session
from cockpit.tui.kit.jobs import attempt, toast
from cockpit.tui.kit.pane import Selection

if TYPE_CHECKING:
    from cockpit.tui.dashboard import Dashboard

Handler = Callable[["Dashboard", Selection], object]


class Action(NamedTuple):
    key: str
    label: str
    help: str
    run: Handler
    shown: bool = False  # in the footer


def go_there(screen: "Dashboard", session: Session) -> None:
    from cockpit.fleet.jump import go_to
    from cockpit.tui.screens.ended import EndedSheet

    if session.live:
        attempt(screen, lambda: go_to(session), lambda where: toast(screen, where))
    else:
        screen.app.push_screen(EndedSheet(session))


def _snapshot(screen: "Dashboard", selection: Selection) -> None:
    from cockpit.handoff.snapshots.take import save_snapshot, session_to_save

    project = selection.project
    attempt(
        screen,
        lambda: save_snapshot(project, selection.session or session_to_save(project)),
        lambda path: toast(screen, f"Snapshot saved: {tilde(path)}"),
    )


def _add_item(screen: "Dashboard", selection: Selection) -> None:
    if screen.deck:
        screen.deck.carry.action_add()


def _edit(screen: "Dashboard", selection: Selection) -> None:
    from cockpit.tui.panes.handoff import edit_page

    edit_page(screen, selection.project, then=screen.look_again)


def _copy(screen: "Dashboard", selection: Selection) -> None:
    if screen.deck and (handoff := screen.deck.handoff.data):
        screen.app.copy_to_clipboard(handoff.text)
        toast(screen, "The handoff was sent to the terminal's clipboard.")


def _of_session(run: Callable[["Dashboard", Selection, Session], object]) -> Handler:
    def checked(screen: "Dashboard", selection: Selection) -> None:
        if selection.session:
            run(screen, selection, selection.session)
        else:
            toast(screen, "That needs a session. Start an agent, and it shows here.")

    return checked


def _cold_start(screen: "Dashboard", selection: Selection) -> None:
    from cockpit.tui.screens.coldstart import ColdStartSheet

    screen.app.push_screen(ColdStartSheet(selection.project))


def _finish(screen: "Dashboard", selection: Selection) -> None:
    from cockpit.tui.screens.finish.sheet import FinishSheet

    screen.app.push_screen(FinishSheet(selection.project))


def _search(screen: "Dashboard", selection: Selection) -> None:
    from cockpit.tui.screens.search import SearchSheet

    screen.app.push_screen(SearchSheet(selection.project))


def _behaviour(screen: "Dashboard", selection: Selection) -> None:
    from cockpit.tui.screens.behaviour.habits import BehaviourSheet

    screen.app.push_screen(BehaviourSheet(selection.project))


def _probe(screen: "Dashboard", selection: Selection) -> None:
    from cockpit.tui.screens.behaviour.probe import ProbeSheet

    screen.app.push_screen(ProbeSheet(selection.project))


def _messages(screen: "Dashboard", selection: Selection) -> None:
    from cockpit.tui.screens.messages import MessagesSheet

    with_mail = [project for project, _ in screen.view.notes]
    screen.app.push_screen(MessagesSheet([selection.project, *with_mail], selection.session))


def _loss(screen: "Dashboard", selection: Selection, session: Session) -> None:
    from cockpit.tui.screens.loss import LossSheet

    screen.app.push_screen(LossSheet(selection.project, session))


def _timeline(screen: "Dashboard", selection: Selection, session: Session) -> None:
    from cockpit.tui.screens.timeline import TimelineSheet

    screen.app.push_screen(TimelineSheet(selection.project, session))


def _continue(screen: "Dashboard", selection: Selection, session: Session) -> None:
    from cockpit.tui.screens.continue_thread import ContinueSheet

    screen.app.push_screen(ContinueSheet(selection.project, session))


def _rename(screen: "Dashboard", selection: Selection, session: Session) -> None:
    from cockpit.handoff.thread_commands import name_thread_of
    from cockpit.tui.kit.dialogs import Ask, ask

    def rename(name: str) -> None:
        attempt(screen, lambda: name_thread_of(selection.project, session, name))

    ask(screen, Ask("Name this thread", about=session.title, hint="such as checkout"), rename)


ACTIONS = (
    Action("s", "snapshot", "Save what the session is doing", _snapshot, shown=True),
    Action("c", "cold start", "Check that a stranger could take over", _cold_start, shown=True),
    Action("f", "finish shift", "Write, check and save the handoff", _finish, shown=True),
    Action("a", "add item", "Add a carry item", _add_item, shown=True),
    Action("slash", "search", "Search memories, exchanges and notes", _search, shown=True),
    Action("e", "edit", "Open the handoff in $EDITOR", _edit),
    Action("y", "copy", "Copy the rendered handoff", _copy),
    Action("b", "behaviour", "List the habits and their rungs", _behaviour),
    Action("p", "probe", "Test a habit on a fresh session", _probe),
    Action("m", "messages", "Read notes, and send one to the session", _messages),
    Action("l", "loss", "See what the last compaction lost", _of_session(_loss)),
    Action("t", "timeline", "See the thread's timeline", _of_session(_timeline)),
    Action("o", "continue", "Continue the thread in a fresh session", _of_session(_continue)),
    Action("r", "rename", "Name the session's thread", _of_session(_rename)),
)

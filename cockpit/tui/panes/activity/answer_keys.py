"""The keys that answer the selected session: reply, allow and deny."""

from cockpit.answers.permissions import decide, open_permission
from cockpit.base.text import one_line
from cockpit.clients import registry
from cockpit.clients.api.channel import Permission, Verdict
from cockpit.fleet.jump import go_to
from cockpit.sessions.model import Session
from cockpit.tui.kit.dialogs import Confirm, ask
from cockpit.tui.kit.jobs import attempt, toast, warn
from cockpit.tui.kit.styled_text import GOOD, WARN
from cockpit.tui.panes.activity.pane import ActivityPane


def reply(pane: ActivityPane) -> None:
    from cockpit.tui.screens.reply import ReplySheet

    if not (pane.selection and (row := pane.selection.row)):
        return toast(pane, "That needs a session. Start an agent, and it shows here.")
    asked = pane.answer_line.permission_of(row.session)
    question = asked if asked and asked.tool == "question" else None
    sheet = ReplySheet(row, question, pane.drafts, pane.answer_line.track)
    sheet.is_for_its_dialog = pane.waits_on_question and not question
    pane.app.push_screen(sheet)
    return None


def allow(pane: ActivityPane) -> None:
    _give_verdict(pane, Verdict(allow=True))


def deny(pane: ActivityPane) -> None:
    _give_verdict(pane, Verdict(allow=False))


def _give_verdict(pane: ActivityPane, verdict: Verdict) -> None:
    session, permission = pane.selection.session if pane.selection else None, pane.shown_permission
    if not session or session.state != "waiting":
        toast(pane, "The selected session asks for no permission.")
    elif pane.waits_on_question:
        toast(pane, "That is a question. R answers it.")
    elif permission is None:
        _look_once_more(pane, session)
    elif verdict.allow and permission.hidden:
        _to_its_terminal(pane, session, permission.hidden)
    elif not pane.seen.long_enough_to_answer or (verdict.allow and not pane.seen.whole_request):
        _have_it_read(pane)
    elif verdict.allow and permission.id != pane.decided:
        # What it allows cannot be taken back, and `A` is only a caps lock away from `a`.
        dialog = Confirm("Allow it, this once?", _summary(permission))
        ask(pane, dialog, lambda _: _send(pane, session, permission, verdict))
    else:
        _send(pane, session, permission, verdict)


def _summary(permission: Permission) -> str:
    return one_line(permission.title if permission.tool == "edit" else permission.text, 200)


def _have_it_read(pane: ActivityPane) -> None:
    pane.app.clear_notifications()
    pane.bring_forward()
    pane.answer_line.say("Read all of it first, then press again.")


def _send(pane: ActivityPane, session: Session, permission: Permission, verdict: Verdict) -> None:
    def done(_: None) -> None:
        said = "✓ allowed once" if verdict.allow else "− denied"
        pane.answer_line.say(f"{said}: {_summary(permission)}", GOOD if verdict.allow else WARN)
        pane.answer_line.look_for_permission()

    def failed(problem: str) -> None:
        pane.decided = ""
        warn(pane, problem)
        pane.answer_line.look_for_permission()

    if permission.id != pane.decided:  # a key that is held down sends one verdict
        pane.decided = permission.id
        attempt(pane, lambda: decide(session, permission, verdict), done, failed)


def _look_once_more(pane: ActivityPane, session: Session) -> None:
    def found(permission: Permission | None) -> None:
        if permission:
            pane.answer_line.look_for_permission()
            _have_it_read(pane)
        else:
            _to_its_terminal(pane, session, registry.channel(session.client).NO_VERDICT)

    attempt(pane, lambda: open_permission(session), found)


def _to_its_terminal(pane: ActivityPane, session: Session, why: str) -> None:
    attempt(
        pane,
        lambda: go_to(session),
        lambda where: pane.notify(
            f"{why} Answer in its terminal. {where}", timeout=12, markup=False
        ),
    )

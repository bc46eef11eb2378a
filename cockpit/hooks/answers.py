"""The two hook runs that exist for the user's answers: the bell, and a request that waits."""

from pathlib import Path

from cockpit.answers import outbox
from cockpit.answers.folder import is_dashboard_open
from cockpit.clients import registry
from cockpit.clients.api.dialect import ANSWER_SECONDS, WAKE_EXIT_CODE, HookCall, HookEvent
from cockpit.hooks.guard import Deadline, finish, print_answer
from cockpit.sessions.signals.write import first_time

_WAKE_TEXT = "The user has written to you from their dashboard. A hook brings the message."


def answer_bell(client: str, call: HookCall) -> None:
    """Every session hears the bell. One that has a reply, and no tool call to come, is woken."""
    if not (waiting := outbox.waiting(call.session)):
        return
    if registry.channel(client).WAKES_WITH_REPLIES:
        with outbox.taking(call.session) as taken:
            print_answer({"replies": [reply.text for reply in taken]})
    # Once for each reply, or one that no hook can hand over would wake the agent without end.
    elif _is_between_turns(client, call) and first_time(call.session, waiting[0].id):
        finish(_WAKE_TEXT, WAKE_EXIT_CODE)


def wait_for_verdict(client: str, call: HookCall, deadline: Deadline) -> None:
    if not is_dashboard_open():
        return
    from cockpit.answers.permissions import await_verdict, holding
    from cockpit.repo.project import find_project

    channel = registry.channel(client)
    asked = channel.permission_in(call)
    if asked is None or not find_project(Path(call.cwd)).settings.enabled:
        return
    deadline.allow(ANSWER_SECONDS - 10, "waiting for the user's answer")
    with holding(call.session, asked) as permission:
        if verdict := await_verdict(call.session, permission, channel.dialog_watch(call)):
            print_answer(channel.verdict_answer(call, verdict))


def _is_between_turns(client: str, call: HookCall) -> bool:
    """A client also calls itself busy while only a subagent works."""
    from cockpit.handover.hook_session import session_of
    from cockpit.handover.hook_state import read_state

    state = read_state(call.session)
    has_stopped = state is not None and state.last is HookEvent.STOP
    return has_stopped or session_of(client, call).state == "idle"

"""The status line's slow half, which runs only when its cached result is out of date."""

from typing import Any

from cockpit.base.settings import PROJECT_FILE, user_file
from cockpit.carry.note import CarryNote
from cockpit.clients.api.dialect import is_switched_off
from cockpit.clients.claude.status_line import StatusLine
from cockpit.fleet.plan_limits import snapshot_if_nearly_spent
from cockpit.handoff.facts import Facts
from cockpit.handover.capture import is_quick_to_read
from cockpit.hooks.guard import Contained
from cockpit.hooks.handler import prepare_process
from cockpit.hooks.hot_cache import HotCache
from cockpit.sessions.find import session_at
from cockpit.sessions.projects import project_of
from cockpit.sessions.story import read_story


def gather(status: StatusLine, hot_cache: HotCache) -> dict[str, Any]:
    prepare_process()
    session = session_at(status.client, status.session, status.transcript, status.cwd)
    project = project_of(session, status.cwd)
    facts: dict[str, Any] = {
        "limit": session.context.limit or status.window,
        "estimated": session.context.estimated,
        "warn_at": project.settings.warn_at,
    }
    carry = CarryNote(project)
    hot_cache.watch([user_file(), project.root / PROJECT_FILE, carry.path])
    with Contained("statusline, carry"):
        facts["open"] = len(carry.read().open)
    with Contained("statusline, handoff"):
        handoff = Facts(project)
        hot_cache.watch([handoff.page.path])
        facts["written_at"] = handoff.written_at if handoff.page.exists else None
    if is_quick_to_read(session):
        facts["per_turn"] = read_story(session).tokens_per_turn
    if project.settings.enabled and not is_switched_off():
        with Contained("statusline, plan limit"):
            snapshot_if_nearly_spent(project, session)
    return facts

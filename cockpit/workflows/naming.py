"""Naming a session's thread, which without hooks may not have begun yet."""

from cockpit.repo.project import Project
from cockpit.sessions.model import Session
from cockpit.sessions.signals import note_ping
from cockpit.threads.binding import thread_to_write
from cockpit.threads.log import read_threads
from cockpit.workflows.threads import rename_thread


def name_thread_of(project: Project, session: Session, name: str) -> None:
    if thread := read_threads(project).of_session(session.id):
        rename_thread(project, thread, name)
    else:
        thread_to_write(project, name, session.id)
    note_ping()

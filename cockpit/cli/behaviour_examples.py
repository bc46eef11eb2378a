"""`cockpit behaviour examples`, `example` and `suggest`: what past sessions can teach."""

import shlex
from collections.abc import Sequence

import click

from cockpit.base.clock import age
from cockpit.base.text import one_line
from cockpit.behaviour.examples import suggestions
from cockpit.behaviour.examples.exchanges import Exchange, read_exchanges
from cockpit.behaviour.examples.save import draft, find_exchange, save_example
from cockpit.behaviour.inventory import shown_path
from cockpit.cli.output import columns, emit, progress_bar
from cockpit.cli.params import json_option, pass_project
from cockpit.repo.project import Project
from cockpit.sessions.find import find_session, list_sessions
from cockpit.sessions.labels import short_ids

_limit_option = click.option("--limit", type=click.IntRange(1), default=15, help="Rows to show.")
_HOW_TO_SAVE = "Read one: cockpit behaviour example ID. Add --save HABIT to keep it."


@click.command()
@click.argument("query", default="")
@click.option("--session", "session_id", metavar="ID", help="By default, all of this project's.")
@_limit_option
@json_option
@pass_project
def examples(
    project: Project, query: str, session_id: str | None, limit: int, as_json: bool
) -> None:
    """Browse or search real exchanges, newest first."""
    if session_id:
        exchanges = read_exchanges(find_session(session_id))[::-1]
    else:
        exchanges = _exchanges_of(project)
    found = [each for each in exchanges if each.holds(query)][:limit]
    text = f"{_table(found)}\n\n{_HOW_TO_SAVE}" if found else "No exchange matches."
    emit({"exchanges": [each.summary for each in found]}, text, as_json=as_json)


@click.command()
@click.argument("exchange_id", metavar="ID")
@click.option("--save", "habit", metavar="HABIT", help="Keep it with this habit's skill.")
@click.option("--keep", metavar="LINES", help="Only these lines, such as 1-8,12.")
@click.option("--edit", is_flag=True, help="Trim it in your editor first.")
@json_option
@pass_project
def example(
    project: Project,
    exchange_id: str,
    habit: str | None,
    keep: str | None,
    edit: bool,
    as_json: bool,
) -> None:
    """Show an exchange, or trim and save it, redacted."""
    exchange = find_exchange(exchange_id)
    text = draft(exchange, keep)
    if edit:
        text = click.edit(text, extension=".md", require_save=False) or ""
    if habit:
        path = save_example(project, habit, text, exchange.prompt)
        emit({"path": path}, f"Wrote {shown_path(project, path)}", as_json=as_json)
    else:
        lines = (f"{number:3}  {line}" for number, line in enumerate(text.splitlines(), 1))
        emit({"text": text}, "\n".join(lines), as_json=as_json)


@click.command()
@_limit_option
@json_option
@pass_project
def suggest(project: Project, limit: int, as_json: bool) -> None:
    """Suggest habits and examples from past sessions."""
    found = suggestions.suggest(project, _exchanges_of(project))
    habits, corrections = found.habits[:limit], found.examples[:limit]
    parts = []
    if habits:
        rows = [
            (
                f"{each.sessions} sessions",
                f"cockpit behaviour add {each.name} --do {shlex.quote(each.text)}",
            )
            for each in habits
        ]
        parts.append(f"What you said in several sessions:\n{columns(rows)}")
    if corrections:
        parts += [
            f"Where you stopped the agent to correct it:\n{_table(corrections)}",
            _HOW_TO_SAVE,
        ]
    result = {"habits": habits, "examples": [each.summary for each in corrections]}
    emit(result, "\n\n".join(parts) or "No repeated instructions or corrections.", as_json=as_json)


def _exchanges_of(project: Project) -> list[Exchange]:
    with progress_bar() as progress:
        return suggestions.project_exchanges(project, progress)


def _table(exchanges: Sequence[Exchange]) -> str:
    short = short_ids(list_sessions(everything=True))
    return columns(
        (f"{short.get(e.session, e.session)}:{e.number}", age(e.at), one_line(e.prompt, 100))
        for e in exchanges
    )

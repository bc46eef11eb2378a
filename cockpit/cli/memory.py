"""`cockpit search`, `recall`, `remember`, `forget`, `learn`, `enrich` and `reindex`."""

from pathlib import Path

import click

from cockpit.base.errors import Refused
from cockpit.base.text import one_line, plural
from cockpit.cli.output import emit, is_interactive, progress_bar, tell
from cockpit.cli.params import acts_as_user, json_option, pass_project, require_user
from cockpit.memory import hits, update_index
from cockpit.memory import search as memory_search
from cockpit.memory.filters import read_filters
from cockpit.memory.recall import recall as recall_record
from cockpit.memory.record import KINDS, MemoryKind
from cockpit.memory.remember import remember as remember_text
from cockpit.repo.project import Project
from cockpit.sessions.find import current_session_id, find_session

# So that a query or a memory may begin with a dash, as `--no-verify` does.
_DASHES_ARE_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
_KIND = click.Choice(KINDS, case_sensitive=False)
_all_option = click.option("--all", "everywhere", is_flag=True, help="Look in every project.")


@click.command(context_settings=_DASHES_ARE_TEXT)
@click.argument("words", metavar="QUERY", nargs=-1)
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True, metavar="N")
@click.option("--kind", "kinds", type=_KIND, multiple=True, help="Only this kind.")
@click.option("--file", metavar="PATH", help="Only what is about this file or folder.")
@click.option("--since", metavar="DATE", help="From this day on: a date, or a span such as 2w.")
@click.option("--until", metavar="DATE", help="Up to and with this day.")
@click.option("--words", "words_only", is_flag=True, help="Leave out the embedding model.")
@_all_option
@json_option
@pass_project
def search(
    project: Project,
    words: tuple[str, ...],
    limit: int,
    kinds: tuple[MemoryKind, ...],
    file: str | None,
    since: str | None,
    until: str | None,
    words_only: bool,
    everywhere: bool,
    as_json: bool,
) -> None:
    """Search memories, past exchanges and notes.

    QUERY is plain text: words, a path, a name, an error. With none, list the newest memories.
    """
    filters = read_filters(project, kinds, file, since, until)
    query = memory_search.Query(" ".join(words), filters, limit, by_meaning=not words_only)
    with progress_bar() as progress:
        found = memory_search.search(_scope(project, everywhere), query, progress)
    for notice in found.notices:
        tell(notice)
    if not found.results and not as_json:
        wanted = f" for {one_line(query.text, 80)!r}" if query.text else ""
        wider = " --all searches every project." if acts_as_user() and not everywhere else ""
        tell(f"Nothing found{wanted}.{wider}")
    text = "\n".join(hits.hit_text(hit, with_project=everywhere) for hit in found.results)
    emit({"results": found.results, "good_match": found.good_match}, text, as_json=as_json)


@click.command()
@click.argument("record_id", metavar="ID")
@_all_option
@json_option
@pass_project
def recall(project: Project, record_id: str, everywhere: bool, as_json: bool) -> None:
    """Show a search result whole, with what surrounded it."""
    with progress_bar() as progress:
        recalled = recall_record(_scope(project, everywhere), record_id, progress)
    emit(recalled, hits.recalled_text(recalled), as_json=as_json)


@click.command(context_settings=_DASHES_ARE_TEXT)
@click.argument("text")
@click.option(
    "--kind",
    type=click.Choice(["decision", "bugfix", "discovery", "change"], case_sensitive=False),
    default="discovery",
    show_default=True,
)
@click.option(
    "--file",
    "files",
    type=click.Path(path_type=Path),
    multiple=True,
    help="A file that it is about, besides those that TEXT names.",
)
@json_option
@pass_project
def remember(
    project: Project, text: str, kind: MemoryKind, files: tuple[Path, ...], as_json: bool
) -> None:
    """Keep something that later sessions should know."""
    kept = remember_text(project, text, kind, files, current_session_id())
    emit(kept, f"Remembered {kept.id}", as_json=as_json)


@click.command()
@click.argument("record_id", metavar="ID")
@json_option
@pass_project
def forget(project: Project, record_id: str, as_json: bool) -> None:
    """Remove an observation or an exchange for good.

    An observation and the message that it came from go together.
    """
    from cockpit.memory.forget import forget as forget_record

    with progress_bar() as progress:
        gone = forget_record(project, record_id, progress)
    emit(gone, f"Forgot {gone.id}: {gone.text}", as_json=as_json)


@click.command()
@json_option
@pass_project
def learn(project: Project, as_json: bool) -> None:
    """Record each source file's purpose, symbols and imports.

    It uses no model, and a second run reads only what changed.
    """
    from cockpit.memory.code.learn import learn as learn_project

    with progress_bar() as progress:
        learned = learn_project(project, progress)
    emit(learned, str(learned), as_json=as_json)


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--session", "session_id", metavar="ID", help="A session, in place of FILES.")
@click.option("--client", help="The client to ask; by default the first that is installed.")
@click.option("--yes", is_flag=True, help="Make the model call without asking.")
@json_option
@pass_project
def enrich(
    project: Project,
    files: tuple[Path, ...],
    session_id: str | None,
    client: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Have your own client write richer observations.

    It reads FILES or a session. This is a model call, so the cost is stated first.
    """
    from cockpit.memory.enrich import enrich as ask_client
    from cockpit.memory.enrich import of_files, of_session
    from cockpit.sessions.headless import choose_client

    if bool(files) == bool(session_id):
        raise click.UsageError("Name some files, or a session with --session.")
    client = choose_client(project, client)
    if session_id:
        enrichment = of_session(project, find_session(session_id))
    else:
        enrichment = of_files(project, files, client)
    tell(enrichment.cost(client))
    if not (yes or (is_interactive() and click.confirm("Go ahead?", err=True))):
        raise Refused("Nothing was sent. Add --yes to go ahead.")
    with progress_bar() as progress:
        kept = ask_client(project, enrichment, client, progress)
    text = "\n".join([*map(hits.hit_text, kept), f"Kept {plural(len(kept), 'observation')}."])
    emit({"observations": kept}, text, as_json=as_json)


@click.command()
@click.option("--fresh", is_flag=True, help="Throw the index away first.")
@json_option
@pass_project
def reindex(project: Project, fresh: bool, as_json: bool) -> None:
    """Bring the search index up to date, and embed all of it.

    If you stop it, the next run goes on from there.
    """
    with progress_bar() as progress:
        done = update_index.reindex(project, fresh=fresh, progress=progress)
    for problem in done.problems:
        tell(problem)
    counts = f"{plural(done.observations, 'observation')}, {done.embedded:,} embedded"
    emit(done, f"The index holds {plural(done.records, 'record')} ({counts}).", as_json=as_json)


def _scope(project: Project, everywhere: bool) -> list[Project]:
    if not everywhere:
        return [project]
    require_user("Reading other projects' memory")
    return memory_search.every_project(project)

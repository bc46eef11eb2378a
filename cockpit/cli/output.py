"""Results go to stdout, as text or one JSON object. Messages and progress go to stderr."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import click

from cockpit.base.findings import Finding
from cockpit.base.progress import Progress, unwatched
from cockpit.base.records import encode
from cockpit.base.text import clean

_SEVERITY_COLOURS = {"error": "red", "warning": "yellow", "advice": "blue"}


def emit(result: object, text: str, *, as_json: bool) -> None:
    """Print `result` for a program, or `text` for a person."""
    if as_json:
        click.echo(encode(result))
    elif text:
        show(text)


def show(text: str) -> None:
    click.echo(clean(text).removesuffix("\n"))


def tell(message: str) -> None:
    click.echo(clean(message), err=True)


def show_markdown(text: str) -> None:
    """Rendered in a terminal; as it is in a pipe, which is how agents read it."""
    if not sys.stdout.isatty():
        return show(text)
    from rich.console import Console

    from cockpit.tui.kit.markdown import PlainMarkdown

    return Console().print(PlainMarkdown(text))


def show_findings(findings: Iterable[Finding], path: str = "") -> None:
    for finding in findings:
        colour = None if os.environ.get("NO_COLOR") else _SEVERITY_COLOURS[finding.severity]
        place = clean(f"{finding.path or path}:{finding.line}:")
        severity = click.style(finding.severity, fg=colour)
        click.echo(f"{place} {severity} {clean(finding.message)} [{finding.kind}]")
        if finding.fix:
            show(f"    {finding.fix}")


def columns(rows: Iterable[Sequence[str]]) -> str:
    """Rows with their cells lined up. Nothing is wrapped or cut."""
    from rich.cells import cell_len

    table = [[clean(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    padded = (
        [cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        for row in table
    )
    return "\n".join("  ".join(row).rstrip() for row in padded)


def is_interactive() -> bool:
    """Whether there is a person to ask."""
    return sys.stdin.isatty()


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on stderr that appears with the first report, and only in a terminal."""
    if not sys.stderr.isatty():
        yield unwatched
        return
    from rich import progress as bars
    from rich.console import Console

    label = bars.TextColumn("{task.description}", markup=False)
    parts = (label, bars.BarColumn(), bars.TaskProgressColumn(), bars.TimeElapsedColumn())
    with bars.Progress(*parts, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None, visible=False)
        yield lambda doing, done, total: bar.update(
            task, description=clean(doing), completed=done, total=total or None, visible=True
        )

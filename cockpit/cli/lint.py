"""`cockpit lint`."""

import sys
from collections import Counter
from pathlib import Path

import click
from msgspec.structs import replace

from cockpit.base.findings import Finding
from cockpit.base.system.path_names import name_from
from cockpit.base.text import plural
from cockpit.cli.output import emit, show_findings, tell
from cockpit.cli.params import json_option, pass_project
from cockpit.lint.new_names import note_names
from cockpit.lint.run import false_claims, fix_page, lint_page, open_page
from cockpit.repo.project import Project


@click.command()
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--fix", is_flag=True, help="Rewrite hashes, paths and links that have one answer.")
@click.option("--strict", is_flag=True, help="Exit 1 on a warning too.")
@json_option
@pass_project
def lint(project: Project, files: tuple[Path, ...], fix: bool, strict: bool, as_json: bool) -> None:
    """Check what a handoff claims against the repository.

    Exits 1 on any error. To silence a finding, put <!-- lint: ignore --> on its line or above it.
    """
    findings: list[Finding] = []
    for file in files or [None]:
        for fixed in fix_page(open_page(project, file)) if fix else ():
            tell(f"Fixed line {fixed.line}: {fixed.token} is now {fixed.replacement}")
        if fix:  # A line that changed is a new line to the record.
            note_names(project, by_writer=False)
        facts = open_page(project, file)
        if not facts.page.exists:
            tell("There is no handoff yet. Start one: `cockpit handoff write`.")
        path = facts.page.path
        name = name_from(Path.cwd(), path) if path.is_relative_to(facts.project.root) else str(path)
        findings += [replace(finding, path=name) for finding in lint_page(facts)]
    if not as_json:
        show_findings(findings)
    emit({"findings": findings}, _summary(findings), as_json=as_json)
    if any(strict or finding.severity == "error" for finding in false_claims(findings)):
        sys.exit(1)


def _summary(findings: list[Finding]) -> str:
    counts = Counter(finding.severity for finding in false_claims(findings))
    summary = ", ".join(plural(count, severity) for severity, count in sorted(counts.items()))
    if fixable := sum(finding.replacement is not None for finding in findings):
        summary += f". `cockpit lint --fix` mends {fixable}"
    return f"{summary or 'No false claim found'}."

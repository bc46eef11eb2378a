"""`cockpit finish`."""

import click

from cockpit.base.errors import Refused
from cockpit.base.folders import tilde
from cockpit.cli.output import emit, is_interactive, show, tell
from cockpit.cli.params import json_option, pass_project
from cockpit.coldstart.results import ColdStart
from cockpit.finish.save import commit_saved, review_shift, save_shift
from cockpit.finish.shift import open_shift
from cockpit.repo.project import Project


@click.command()
@click.option("--yes", is_flag=True, help="Save the prefilled draft without opening the screen.")
@click.option("--commit", is_flag=True, help="With --yes, commit the page and the decision log.")
@json_option
@pass_project
def finish(project: Project, yes: bool, commit: bool, as_json: bool) -> None:
    """Finish the shift: write the handoff, check it and save it.

    With no terminal it shows what --yes would save. Exits 1 if the cold start fails.
    """
    if commit and not yes:
        raise click.UsageError("--commit needs --yes.")
    if yes:
        _save(project, commit=commit, as_json=as_json)
    elif is_interactive() and not as_json:
        from cockpit.tui.kit.base_app import Solo
        from cockpit.tui.screens.finish.sheet import FinishSheet

        app = Solo(sheet := FinishSheet(project))
        app.run()
        show(sheet.outcome)
        raise SystemExit(app.return_code)
    else:
        review = review_shift(open_shift(project), attended=False)
        emit(review, "\n".join([*review.diff, _verdict(review.cold_start)]), as_json=as_json)
        raise Refused("Nothing was saved. Run this in a terminal, or add --yes.")


def _save(project: Project, *, commit: bool, as_json: bool) -> None:
    saved = save_shift(open_shift(project), attended=False)
    emit(saved, f"Saved {tilde(saved.path)}\n{_verdict(saved.cold_start)}", as_json=as_json)
    if commit and saved.to_commit:
        tell(f"Committed {commit_saved(project, saved)}.")
    elif commit:
        tell("Nothing to commit: the page is unchanged, or lives outside the repository.")
    if not saved.cold_start.passed:
        raise SystemExit(1)


def _verdict(cold_start: ColdStart) -> str:
    failed = [f"× {each.detail} {each.fix}" for each in cold_start.checks if not each.passed]
    unjudged = (
        f", with parts not judged ({', '.join(names)})" if (names := cold_start.not_judged) else ""
    )
    return "\n".join(
        [f"The cold start {f'passes{unjudged}' if cold_start.passed else 'fails'}.", *failed]
    )

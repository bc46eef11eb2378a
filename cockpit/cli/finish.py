"""`cockpit finish`."""

from collections.abc import Iterator

import click
from msgspec.structs import asdict

from cockpit.base.errors import Refused, explain
from cockpit.base.folders import tilde
from cockpit.base.text import plural
from cockpit.cli.output import emit, is_interactive, progress_bar, show, tell
from cockpit.cli.params import acts_as_user, json_option, pass_project, require_user
from cockpit.finish.ask import Call, Outcome, cost_of, make_calls, plan_calls
from cockpit.finish.commit import commit_files
from cockpit.finish.draft import keep_draft
from cockpit.finish.review import DraftReview, besides_shortfalls, review_shift
from cockpit.finish.save import Saved, save_shift
from cockpit.finish.shift import Shift, open_every_shift, open_shift
from cockpit.finish.suggestions import accept_answers, put_off_by_agents, suggest_answer
from cockpit.repo.project import Project


@click.command()
@click.option("--ask", is_flag=True, help="Have the agents write it. Costs a model call a thread.")
@click.option("--all", "every", is_flag=True, help="Every project that was worked on today.")
@click.option("--yes", is_flag=True, help="Save with no screen; with --ask, accept the answers.")
@click.option("--commit", is_flag=True, help="With --yes, commit the page and the decision log.")
@json_option
@pass_project
def finish(
    project: Project, ask: bool, every: bool, yes: bool, commit: bool, as_json: bool
) -> None:
    """Finish the shift: write the handoff, check it and save it.

    With no terminal it shows what --yes would save. Exits 1 if the cold start fails, or if an
    agent that was asked gives no answer.
    """
    if commit and not yes:
        raise click.UsageError("--commit needs --yes.")
    if ask:
        require_user("Asking the agents, which costs model calls,")
    if every:
        require_user("Finishing other projects")
    if is_interactive() and not (yes or as_json):
        return _open_form(project, ask=ask, every=every)
    shifts, problems = open_every_shift(project) if every else ([open_shift(project)], [])
    for problem in problems:
        tell(problem)
    calls = _state_cost(shifts) if ask else []
    if not yes:
        _report({shift: review_shift(shift) for shift in shifts}, [], every=every, as_json=as_json)
        done = "sent or saved" if ask else "saved"
        raise Refused(f"Nothing was {done}. Run this in a terminal, or add --yes.")
    outcomes = _ask(calls)
    saves = _save(shifts, with_answers=ask)
    _report(saves, outcomes, every=every, as_json=as_json)
    committed = [_commit(shift, saved) for shift, saved in saves.items() if commit]
    is_whole = not problems and len(saves) == len(shifts) and all(committed)
    passed = all(saved.cold_start.passed for saved in saves.values())
    raise SystemExit(0 if is_whole and passed and all(each.answer for each in outcomes) else 1)


def _open_form(project: Project, *, ask: bool, every: bool) -> None:
    from cockpit.tui.kit.base_app import Solo
    from cockpit.tui.screens.finish.sheet import FinishSheet

    sheet = FinishSheet(project, every_project=every, ask_first=ask, as_user=acts_as_user())
    app = Solo(sheet)
    app.run()
    show(sheet.outcome)
    raise SystemExit(app.return_code)


def _state_cost(shifts: list[Shift]) -> list[Call]:
    calls = plan_calls(shifts)
    tell(cost_of(calls) if calls else "No agent needs asking: no handoff is older than its work.")
    for call in calls:
        tell(f"  {call.title}  {call.size}")
    return calls


def _ask(calls: list[Call]) -> list[Outcome]:
    def take(outcome: Outcome) -> None:
        call = outcome.call
        suggest_answer(outcome)
        keep_draft(call.shift.project, call.shift.draft)  # so that Ctrl+C loses no answer
        tell(f"✓ {call.title}" if outcome.answer else f"× {call.title}: {outcome.problem}")
        outcomes.append(outcome)

    outcomes: list[Outcome] = []
    with progress_bar() as progress:
        make_calls(calls, take, progress)
    return outcomes


def _save(shifts: list[Shift], *, with_answers: bool) -> dict[Shift, Saved]:
    """One project that cannot be saved does not stop the others."""
    saves = {}
    for shift in shifts:
        is_answered = with_answers and any(field.is_answered for field in shift.draft.fields)
        if is_answered:
            accept_answers(shift)
        try:
            saves[shift] = save_shift(shift, by="agent" if is_answered else None)
        except (Refused, OSError) as error:
            if len(shifts) == 1:
                raise
            tell(f"{shift.title} was not saved. {explain(error)}")
    return saves


def _commit(shift: Shift, saved: Saved) -> bool:
    if not saved.to_commit:
        tell("Nothing to commit: the page is unchanged, or lives outside the repository.")
        return True
    try:
        tell(f"Committed {commit_files(shift.project, saved.to_commit)} in {shift.title}.")
    except Refused as refusal:
        tell(f"{shift.title}: {refusal}")
        return False
    return True


def _report(
    results: dict[Shift, Saved] | dict[Shift, DraftReview],
    outcomes: list[Outcome],
    *,
    every: bool,
    as_json: bool,
) -> None:
    objects, texts = [], []
    for shift, result in results.items():
        asked = [
            {"thread": each.call.thread, "problem": each.problem or None}
            for each in outcomes
            if each.call.shift is shift
        ]
        objects.append(asdict(result) | {"project": shift.project.name, "asked": asked})
        texts.append("\n".join([shift.title] * every + [*_lines(shift, result)]))
    emit({"projects": objects} if every else objects[0], "\n\n".join(texts), as_json=as_json)


def _lines(shift: Shift, result: Saved | DraftReview) -> Iterator[str]:
    yield from [f"Saved {tilde(result.path)}"] if isinstance(result, Saved) else result.diff
    cold_start, names = result.cold_start, result.cold_start.not_judged
    unjudged = f", with parts not judged ({', '.join(names)})" if names else ""
    yield f"The cold start {f'passes{unjudged}' if cold_start.passed else 'fails'}."
    yield from (f"! {each}" for each in result.shortfalls)
    failed = [check for check in cold_start.checks if not check.passed]
    yield from (f"× {c.detail} {c.fix}" for c in besides_shortfalls(failed, result.shortfalls))
    if result.shortfalls and not shift.draft.answered and shift.sessions:
        yield "`cockpit finish --ask` has the agents write their parts."
    if count := len(put_off_by_agents(shift)):
        yield f"The agents put off {plural(count, 'item')}. `cockpit carry seed` lists them."

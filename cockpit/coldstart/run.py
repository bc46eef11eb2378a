"""The cold start: the checks that need no model, and the live run on top of them."""

import time
from collections.abc import Iterable, Iterator

from cockpit.base.findings import Finding
from cockpit.base.progress import Progress, unwatched
from cockpit.base.redact import scrub
from cockpit.base.text import one_line, plural
from cockpit.behaviour.check.run import check_behaviour
from cockpit.clients import registry
from cockpit.coldstart.completeness import check_completeness
from cockpit.coldstart.freshness import check_freshness
from cockpit.coldstart.grade import Comparisons, grade
from cockpit.coldstart.results import Check, ColdStart, Revision, store
from cockpit.coldstart.stranger import Takeover, briefing
from cockpit.digest.build import build_digest
from cockpit.handoff.facts import Facts
from cockpit.handoff.other_pages import name_of
from cockpit.handoff.page.model import NOW_LIMIT, Page
from cockpit.handoff.page.parts import PagePart, entry_text
from cockpit.handoff.page.topics import BRIEF, Topic
from cockpit.lint.rules.page_form import LINE_LIMIT
from cockpit.lint.run import lint_page
from cockpit.repo.git import GitFailed
from cockpit.sessions.headless import TIME_LIMIT, CouldNotRun, Shape, ask_for, choose_client
from cockpit.threads.offers import preview

_FINDINGS_SHOWN = 8
_UNCUT = 1_000_000


def cold_start(facts: Facts) -> ColdStart:
    """Without a model. The result is stored, unless the page is a draft."""
    checks = list(_checks(facts))
    result = ColdStart(_all_pass(checks), checks, Revision.of(facts), time.time())
    if facts.page.exists and not facts.fresh:
        store(facts.project, result)
    return result


def live_cold_start(
    facts: Facts,
    client: str | None = None,
    *,
    time_limit: float = TIME_LIMIT,
    progress: Progress = unwatched,
) -> ColdStart:
    """With a new session of the user's client as the stranger. It costs two model calls."""
    progress("Checking the page", 0, 0)
    before = cold_start(facts)
    if not facts.page.text.strip():
        return before
    try:
        client = choose_client(facts.project, client)
        answer, graded = _ask_stranger(facts, client, time_limit, progress)
    except CouldNotRun as cause:
        checks = [*before.checks, Check("live", False, f"Could not run: {cause}")]
        return ColdStart(False, checks, before.revision, time.time(), client, could_not_run=True)
    # The live checks take the place of those that could not be judged.
    checks = [*(check for check in before.checks if check.judged), *graded]
    questions = [one_line(question, 400) for question in answer.unclear if question.strip()]
    result = ColdStart(_all_pass(checks), checks, before.revision, time.time(), client, questions)
    store(facts.project, result)
    return result


def cost_notice(client: str, time_limit: float = TIME_LIMIT) -> str:
    return (
        f"This costs a model call, and a second to grade it: a new {client} session with no tools "
        f"gets the page, `git status` and the list of files. Each call has {time_limit:g} s."
    )


def _ask_stranger(
    facts: Facts, client: str, time_limit: float, progress: Progress
) -> tuple[Takeover, list[Check]]:
    def call(shape: type[Shape], prompt: str) -> Shape:
        root = facts.project.root
        return ask_for(shape, client, prompt, root, time_limit=time_limit, progress=progress)

    answer = call(Takeover, briefing(facts))
    return answer, grade(answer, facts, lambda prompt: call(Comparisons, prompt))


def _all_pass(checks: list[Check]) -> bool:
    return all(check.passed for check in checks)


def _checks(facts: Facts) -> Iterator[Check]:
    if not facts.page.text.strip():
        fix = "Write one: `cockpit handoff set --goal TEXT --state TEXT --next TEXT`."
        yield Check("page", False, "There is no handoff.", fix)
        return
    if facts.page.journal.retired:  # Lint takes nothing on such a page for a claim.
        fix = "Remove the banner, or name the page that replaces it in the `page` setting."
        yield Check("page", False, "A banner on the page calls all of it out of date.", fix)
        return
    yield Check("page", True, name_of(facts.project, facts.page.path))
    yield from check_completeness(facts.shown)
    try:
        yield _check_claims(lint_page(facts))
        yield from check_freshness(facts)
    except GitFailed as error:
        detail = f"The page could not be checked: {one_line(scrub(str(error)), 300)}"
        yield Check("repository", False, detail, "See what `git status` says.")
    yield _check_length(facts.page)
    yield _check_digest(facts)
    yield _check_behaviour(facts)


def _advice(name: str, detail: str, fix: str) -> Check:
    return Check(name, True, detail, fix, advice=True)


def _check_claims(findings: list[Finding]) -> Check:
    if errors := [each for each in findings if each.severity == "error"]:
        return Check("claims", False, *_described(errors))
    if warnings := [each for each in findings if each.severity == "warning"]:
        return _advice("claims", *_described(warnings))
    return Check("claims", True, "No false claim found.")


def _check_behaviour(facts: Facts) -> Check:
    findings = check_behaviour(facts.project, facts.page)
    if errors := [each for each in findings if each.severity == "error"]:
        return _advice("behaviour", *_described(errors))
    return Check("behaviour", True, "Nothing that the page names will fail to load.")


def _described(findings: list[Finding]) -> tuple[str, str]:
    """A check's detail and fix."""
    shown = findings[:_FINDINGS_SHOWN]
    lines = [f"{each.path or 'Line'} {each.line}: {each.message}" for each in shown]
    if more := len(findings) - len(shown):
        lines.append(f"and {more:,} more")
    return "\n".join(lines), "\n".join(dict.fromkeys(each.fix for each in shown if each.fix))


def _check_length(page: Page) -> Check:
    lines = sum(1 for line in page.current if line.text.strip())
    if lines > LINE_LIMIT:
        fix = "Move history to the decision log, and open items to carry."
        return _advice("length", f"{lines:,} lines to read; {LINE_LIMIT} would be plenty.", fix)
    if page.now and len(page.now.text) > NOW_LIMIT:
        detail = f"Now has {len(page.now.text):,} characters; {NOW_LIMIT} would be plenty."
        return _advice("length", detail, "Shorten it: `cockpit handoff set --now TEXT`.")
    return Check("length", True, f"{plural(lines, 'line')} to read.")


def _check_digest(facts: Facts) -> Check:
    """A digest always fits, by cutting. Only a hard limit that is cut fails the page."""
    project, page = facts.project, facts.shown
    client = project.settings.client or registry.NAMES[0]
    traits, offer = registry.dialect(client).TRAITS, preview(project)

    def digest(limit: int) -> str:
        return build_digest(project, offer, limit=limit, size=traits.size, page=facts.page)

    whole = digest(_UNCUT)
    room = f"{client}'s limit of {traits.limit:,}"
    if traits.size(whole) <= traits.limit:
        return Check(
            "digest", True, f"It fits whole, at {traits.size(whole) / traits.limit:.0%} of {room}."
        )
    fitted, whole = one_line(digest(traits.limit)), one_line(whole)

    def first_cut(parts: Iterable[PagePart | None]) -> str | None:
        texts = (one_line(entry_text([line])) for part in parts if part for line in part.body)
        cut = next((text for text in texts if text in whole and text not in fitted), None)
        return cut and f'To fit {room} it cuts "{one_line(cut, 80)}".'

    fix = "Shorten the goal, state, next step, hard limits or blockers."
    if detail := first_cut(page.parts(Topic.LIMITS)):
        return Check("digest", False, detail, fix)
    briefs = [work.field(topic) for work in (*page.threads, page.work) for topic in BRIEF]
    if detail := first_cut([*briefs, page.now, *page.parts(Topic.BLOCKERS)]):
        return _advice("digest", detail, fix)
    return Check("digest", True, f"The page's core fits {room}; lesser parts are cut.")

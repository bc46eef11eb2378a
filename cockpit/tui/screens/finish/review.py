"""The last step of "Finish the shift": the checks and the diff, then what was saved."""

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from cockpit.base.folders import tilde
from cockpit.base.text import plural
from cockpit.coldstart.results import ColdStart
from cockpit.finish.save import DraftReview, Saved
from cockpit.tui.kit.scroll import Scroll
from cockpit.tui.kit.styled_text import (
    BAD,
    FAINT,
    GOOD,
    MUTED,
    STRONG,
    WARN,
    dotted,
    ink,
    keys,
    stacked,
)

_CHOICE = "Go back to mend it, or save it as it is."
_DIFF_LINES = 600
_DIFF_STYLES = {"+": GOOD, "-": BAD}


class ReviewPage(Scroll):
    DEFAULT_CSS = "ReviewPage { padding: 0 1; }"

    def compose(self) -> ComposeResult:
        yield Static()

    def show_text(self, text: Content) -> None:
        self.query_one(Static).update(text)
        self.scroll_home(animate=False)

    def show_review(self, review: DraftReview) -> None:
        besides = ink((f"Saving will also {', '.join(review.besides)}.", MUTED))
        self.show_text(
            stacked(
                *_verdict(review.cold_start),
                None if review.cold_start.passed else ink((_CHOICE, MUTED)),
                "",
                besides if review.besides else None,
                *_diff(review),
            )
        )

    def show_saved(self, saved: Saved, commit: str | None) -> None:
        files = ", ".join(map(str, saved.to_commit))
        offer = keys(("m", f"commit {files}, and nothing else")) if files else None
        self.show_text(
            stacked(
                ink(("✓ Saved ", f"{STRONG} {GOOD}"), (tilde(saved.path), MUTED)),
                ink((f"✓ Committed {commit} ", f"{STRONG} {GOOD}"), (files, MUTED))
                if commit
                else None,
                *_verdict(saved.cold_start),
                "",
                keys(("c", "copy the handoff")),
                None if commit else offer,
            )
        )


def _verdict(cold_start: ColdStart) -> list[Content]:
    failed = [check for check in cold_start.checks if not check.passed]
    counted = (f"{len(cold_start.checks) - len(failed)} of {len(cold_start.checks)} checks", MUTED)
    if cold_start.passed and cold_start.not_judged:
        return [dotted((f"? The cold start {cold_start.verdict}", f"{STRONG} {WARN}"), counted)]
    if cold_start.passed:
        return [dotted(("✓ A stranger can take over", f"{STRONG} {GOOD}"), counted)]
    lines = [dotted(("× A stranger would be stuck", f"{STRONG} {WARN}"), counted)]
    for check in failed:
        lines += [ink(("  ! ", BAD), line) for line in check.detail.split("\n")]
        # The form does what those commands would.
        fixes = (line.partition(": `cockpit handoff")[0] for line in check.fix.split("\n"))
        lines += [ink((f"    {fix}", MUTED)) for fix in fixes if fix]
    return lines


def _diff(review: DraftReview) -> list[Content]:
    added, removed = (sum(line.startswith(sign) for line in review.diff) for sign in "+-")
    counts = ink((f"+{added}", GOOD), " ", (f"-{removed}", BAD)) if review.diff else "no change"
    lines = [dotted((review.path.name, STRONG), counts)]
    for line in review.diff[1:_DIFF_LINES]:
        if line.startswith("@@"):
            lines.append(ink(("  …", FAINT)))
        elif not line[1:].startswith("<!--"):
            lines.append(ink((f"{line[0]} {line[1:]}", _DIFF_STYLES.get(line[0], MUTED))))
    if rest := review.diff[_DIFF_LINES:]:
        lines.append(ink((f"… and {plural(len(rest), 'more line')}", MUTED)))
    return lines

"""The last step of "Finish the shift": the checks and the diff, then what was saved."""

from collections.abc import Mapping, Sequence

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from cockpit.base.folders import tilde
from cockpit.base.text import plural
from cockpit.coldstart.results import ColdStart
from cockpit.finish.review import DraftReview, Shortfall, besides_shortfalls
from cockpit.finish.save import Saved
from cockpit.finish.shift import Shift
from cockpit.tui.kit.scroll import Scroll
from cockpit.tui.kit.styled_text import (
    BAD,
    FAINT,
    GOOD,
    MUTED,
    STRONG,
    WARN,
    Piece,
    dotted,
    ink,
    keys,
    stacked,
)

_CHOICE = "Go back to mend it, or save it as it is."
_MARKS = " ✓×!?~+-"
_DIFF_LINES = 600
_DIFF_STYLES = {"+": GOOD, "-": BAD}


class _Lines(Static):
    """What is wrapped stands under the line's words, clear of the marks before them."""

    lines: Sequence[Content] = ()

    def on_resize(self) -> None:
        self.update(stacked(*(part for line in self.lines for part in self._wrapped(line))))

    def _wrapped(self, line: Content) -> list[Content]:
        indent = len(line.plain) - len(line.plain.lstrip(_MARKS))
        if line.cell_length <= self.size.width or indent > self.size.width // 2 or not self.size:
            return [line]
        first, *rest = line[indent:].wrap(self.size.width - indent)
        return [line[:indent] + first, *(part.pad_left(indent) for part in rest)]


class ReviewPage(Scroll):
    DEFAULT_CSS = "ReviewPage { padding: 0 1; scrollbar-gutter: stable; }"

    def compose(self) -> ComposeResult:
        yield _Lines()

    def show_text(self, *lines: Piece) -> None:
        shown = self.query_one(_Lines)
        shown.lines = stacked(*lines).split(allow_blank=True)
        shown.on_resize()
        self.scroll_home(animate=False)

    def show_reviews(
        self, reviews: Sequence[tuple[Shift, DraftReview]], problems: list[str], *, titled: bool
    ) -> None:
        """Every project's verdict comes before any diff."""
        lines: list[Piece] = [(f"× {problem}", BAD) for problem in problems]
        for shift, review in reviews:
            title = shift.title if titled else ""
            lines += _verdict(title, review.cold_start, review.shortfalls)
            if count := review.unaccepted:
                lines.append(
                    (f"  ~ {plural(count, 'suggestion')} not accepted, so not saved", WARN)
                )
            if review.besides:
                lines.append((f"  Saving will also {', '.join(review.besides)}.", MUTED))
        if any(review.shortfalls or not review.cold_start.passed for _, review in reviews):
            lines.append((_CHOICE, MUTED))
        for shift, review in reviews:
            lines += ["", *_diff(shift.title if titled else "", review)]
        self.show_text(*lines)

    def show_saved(self, saves: Mapping[Shift, Saved], commits: Mapping[Shift, str]) -> None:
        lines: list[Piece] = []
        to_commit = []
        for shift, saved in saves.items():
            title, files = (
                shift.title if len(saves) > 1 else "",
                ", ".join(map(str, saved.to_commit)),
            )
            lines.append(ink(("✓ Saved ", f"{STRONG} {GOOD}"), (tilde(saved.path), MUTED)))
            if commit := commits.get(shift):
                lines.append(ink((f"✓ Committed {commit} ", f"{STRONG} {GOOD}"), (files, MUTED)))
            elif files:
                to_commit.append(f"{files} in {title}" if title else files)
            lines += [*_verdict(title, saved.cold_start, saved.shortfalls), ""]
        offer = (
            keys(("m", f"commit {'; '.join(to_commit)}, and nothing else")) if to_commit else None
        )
        self.show_text(*lines, keys(("c", "copy the handoff")), offer)


def _verdict(title: str, cold_start: ColdStart, shortfalls: list[Shortfall]) -> list[Content]:
    failed = [check for check in cold_start.checks if not check.passed]
    counted = (cold_start.tally, MUTED)
    if failed:
        verdict = "× A stranger would be stuck", WARN
    elif shortfalls:
        verdict = f"! {plural(len(shortfalls), 'thread falls', 'threads fall')} short", WARN
    elif cold_start.not_judged:
        verdict = f"? The cold start {cold_start.verdict}", WARN
    else:
        verdict = "✓ A stranger can take over", GOOD
    lines = [dotted((verdict[0], f"{STRONG} {verdict[1]}"), title, counted)]
    lines += [ink(("  ! ", BAD), str(each)) for each in shortfalls]
    for check in besides_shortfalls(failed, shortfalls):
        lines += [ink(("  ! ", BAD), line) for line in check.detail.split("\n")]
        # The form does what those commands would.
        fixes = (line.partition(": `cockpit handoff")[0] for line in check.fix.split("\n"))
        lines += [ink((f"    {fix}", MUTED)) for fix in fixes if fix]
    return lines


def _diff(title: str, review: DraftReview) -> list[Content]:
    added, removed = (sum(line.startswith(sign) for line in review.diff) for sign in "+-")
    counts = ink((f"+{added}", GOOD), " ", (f"-{removed}", BAD)) if review.diff else "no change"
    lines = [dotted((review.path.name, STRONG), title, counts)]
    for line in review.diff[1:_DIFF_LINES]:
        if line.startswith("@@"):
            lines.append(ink(("  …", FAINT)))
        elif not line[1:].startswith("<!--"):
            lines.append(ink((f"{line[0]} {line[1:]}", _DIFF_STYLES.get(line[0], MUTED))))
    if rest := review.diff[_DIFF_LINES:]:
        lines.append(ink((f"… and {plural(len(rest), 'more line')}", MUTED)))
    return lines

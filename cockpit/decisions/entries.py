"""Splitting a decision log into entries: a line, a table's row, or a title with its paragraphs."""

import re
from collections.abc import Iterator

from msgspec import Struct

from cockpit.decisions.fields import BAR, Table, read_free_line, read_header, split_date
from cockpit.prose.markdown import BULLET_MARK
from cockpit.prose.words import STOP_WORDS

_BULLET = re.compile(rf"(?:{BULLET_MARK}|–)\s+")
_NOT_A_DECISION = re.compile(r"#|//|<!--|[<>]{7}|[\W_]*+$")
_LABEL = (
    r"(?i)[*_]{0,2}(decision|why|reason|rationale|date|status|supersedes|context|notes?"
    r"|consequences?|alternatives?(?: considered)?|impact|owner)[*_]{0,2} ?:[*_]{0,2}\s*+(.*)"
)
_DATE_LAST = r"(?:\s[(\[]|\s[—–|-]\s)((?:(?! - )[^()\[\]—–|]){6,40})[)\]]?$"
_DECISION_LABEL = r"(?i)[*_]{0,2}decision[*_]{0,2} ?:[*_]{0,2}\s*+(?=\S)"
_REASONS = ("why", "reason", "rationale")
_FULL_LINE = 40  # Nobody wraps a shorter one.


class LogEntry(Struct):
    line: int
    date: str | None  # as it was spelt
    values: list[str]  # the statement, the reason and whatever follows
    heading: str = ""  # the title that it stands under
    status: str = ""
    paragraphs: list[str] = []  # those below it, which give the reason


def read_entries(text: str) -> list[LogEntry]:
    """Without titles, headers, comments and the introduction."""
    reader = _Reader()
    for number, line in _unwrapped(text):
        reader.read(number, line)
    for entry in reader.entries:
        if entry.paragraphs:
            entry.values[1:2] = [" ".join([*entry.values[1:2], *entry.paragraphs]).strip()]
    return [entry for entry in reader.entries if entry.values[0]]


class _Reader:
    def __init__(self) -> None:
        self.entries: list[LogEntry] = []
        self._table: Table | None = None
        self._date: str | None = None  # of the heading above
        self._heading, self._level = "", 0
        self._open: LogEntry | None = None  # the entry that the next paragraph belongs to
        self._is_only_a_title = False
        self._label = ""  # from a heading such as "Context", for the text below it

    def read(self, number: int, line: str) -> None:
        if header := read_header(line):
            self._table, self._open = header, None
        elif row := self._table and self._table.read(line):
            self._add(LogEntry(number, row.date or self._date, row.values), is_open=False)
        elif heading := re.match(r"(#{1,6}) (.*)", line):
            self._read_heading(number, len(heading[1]), heading[2].strip())
        else:
            self._read_text(number, line)

    def _read_heading(self, number: int, level: int, title: str) -> None:
        if self._open and re.fullmatch(_LABEL, label := f"{title.rstrip(':')}: "):
            self._label = label
            return
        fields = read_free_line(title)
        date, values = fields.date, fields.values or [""]
        if not date and (last := re.search(_DATE_LAST, title)):
            spelling, rest = split_date(last[1].strip())
            if spelling and not rest:
                date, values = spelling, [title[: last.start()].rstrip()]
        if date:
            self._date, self._level = date, level
        elif level <= self._level:
            self._date = None
        self._heading, self._label, self._open = "", "", None
        # With one hash it is the log's own title, or a line that was commented out.
        if values[0] and level > 1:
            self._add(LogEntry(number, self._date, values if date else [title]), is_open=True)
            self._is_only_a_title = True
            if not date:  # It is a decision only if something below it says so.
                self._heading, self.entries[-1].values = title, [""]

    def _read_text(self, number: int, line: str) -> None:
        bare = _without_bullet(line).removeprefix("|").strip()
        fields = read_free_line(bare)
        is_item, has_bars = bool(_BULLET.match(line)), bool(BAR.search(bare))
        if not fields.values:
            if fields.date:
                self._date, self._heading, self._open = fields.date, "", None
            return
        if not fields.date and _NOT_A_DECISION.match(bare):
            return
        labelled, self._label = self._label + bare, self._label and "Why: "
        if self._open and not fields.date and self._takes(self._open, labelled, is_item=is_item):
            return
        label = re.match(_LABEL, bare)
        if label and label[1].lower() in _REASONS and self.entries and self.entries[-1].values[0]:
            self.entries[-1].paragraphs.append(label[2])
        else:
            self._begin(LogEntry(number, fields.date, fields.values), is_item, has_bars)

    def _begin(self, entry: LogEntry, is_item: bool, has_bars: bool) -> None:
        is_dated, above = entry.date is not None, self._open
        if above and not is_dated:  # It opens a list, all of which has the date above.
            self._date = above.date
            if self._is_only_a_title and not above.paragraphs:  # That was no decision, then.
                self._heading, above.values = above.values[0] or self._heading, [""]
        entry.date, entry.heading = entry.date or self._date, "" if is_dated else self._heading
        has_fields = has_bars and any(entry.values[1:])
        # Prose with no date above the first decision is a title or an introduction.
        if entry.date or has_fields or is_item or any(it.values[0] for it in self.entries[-3:]):
            label = None if has_fields else re.match(_DECISION_LABEL, entry.values[0])
            entry.values[0] = entry.values[0][label.end() if label else 0 :]
            self._add(entry, is_open=bool(label) or (is_dated and not has_fields))

    def _takes(self, entry: LogEntry, text: str, *, is_item: bool) -> bool:
        """Add a labelled line or a paragraph to the entry above it, if it is one."""
        label = re.match(_LABEL, text)
        name = label[1].lower() if label else ""
        if not label and (is_item or BAR.search(text)):
            return False
        if not entry.values[0]:
            if not label and not entry.date:
                return False
            entry.values[0], self._heading = self._heading, ""
        if label and name == "decision":
            if not self._is_only_a_title:
                return False
            entry.heading, entry.values[0] = entry.values[0], label[2]
            self._is_only_a_title = False
        elif label and name == "date":
            entry.date = split_date(label[2])[0] or entry.date
        elif label and name == "status":
            entry.status = label[2]
        elif label and name == "supersedes":
            entry.values += [*[""] * (2 - len(entry.values)), f"supersedes: {label[2]}"]
        else:
            entry.paragraphs.append(label[2] if label and name in _REASONS else text)
        return True

    def _add(self, entry: LogEntry, *, is_open: bool) -> None:
        self.entries.append(entry)
        self._label = ""
        self._open, self._is_only_a_title = entry if is_open else None, False


def _unwrapped(text: str) -> Iterator[tuple[int, str]]:
    """Lines by number, each with the lines that continue it."""
    start, indent, parts = 0, 0, list[str]()
    for number, line in enumerate(text.replace("\xa0", " ").split("\n"), 1):
        content, depth = line.strip(), len(line) - len(line.lstrip())
        if content and parts and depth > indent and _is_a_detail(parts[-1], content):
            detail = _without_bullet(content)
            parts.append(re.sub(r"(?i)^(?:why: *|(?=supersedes:))", "| ", detail))
        elif content and parts and _is_wrapped(parts[-1], content):
            parts.append(content)
        else:
            if parts:
                yield start, " ".join(parts)
            start, indent, parts = number, depth, [content] if content else []
    if parts:
        yield start, " ".join(parts)


def _is_a_detail(above: str, line: str) -> bool:
    """What is indented under a heading or a bare date, or has a date of its own, is not."""
    words_above = not above.startswith("#") and split_date(above.lstrip("-* "))[1].strip(": ")
    return bool(words_above) and not split_date(_without_bullet(line))[0]


def _is_wrapped(above: str, line: str) -> bool:
    """Whether the line goes on with a sentence that the one above left open."""
    if " | " in line and line[0].isdigit():  # ours, as nearly all of a long log is
        return False
    ends = above.rstrip("*_)").endswith((".", "!", "?", "。", "|"))
    if ends or _NOT_A_DECISION.match(above) or _NOT_A_DECISION.match(line) or line[0] == "|":
        return False
    if _BULLET.match(line) or re.match(_LABEL, line):
        return False
    is_full = len(above) >= _FULL_LINE
    is_cut = above.endswith(",") or (above.rpartition(" ")[2] in STOP_WORDS and " " in above)
    if date := split_date(line)[0]:  # "…as agreed on⏎2026-03-01 with ops"
        return is_full and is_cut and bool(re.match(r"[.,]| [a-z]|$", line.partition(date)[2]))
    has_fields_too = BAR.search(above) and BAR.search(line)
    goes_on = not line[0].isupper() or line.endswith(".") or ". " in line
    return not has_fields_too and (is_cut or (is_full and goes_on))


def _without_bullet(line: str) -> str:
    bullet = _BULLET.match(line)
    return line[bullet.end() :] if bullet and not split_date(line)[0] else line  # `20. Dec 2026`

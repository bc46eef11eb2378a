from datetime import date

import pytest

from cockpit.prose.dates import date_in, leading_date, parse_when, read_date


@pytest.mark.parametrize(
    "spelling",
    [
        *("2026-03-25", "2026/3/25", "20260325", "25/03/26", "25.03.2026", "3/25/2026"),
        *("25 März 2026", "25. Mrz. 2026", "25 de marzo de 2026", "25 марта 2026", "25-Mar-26"),
        *("March 25th, 2026", "Wed, 25 Mar 2026", "2026年3月25日", "2026년 3월 25일"),
    ],
)
def test_a_heading_and_a_log_read_the_same_dates(spelling):
    assert read_date(spelling) == date(2026, 3, 25)
    assert date_in(f"Session of {spelling} (late)") == "2026-03-25"


@pytest.mark.parametrize(
    "text",
    ["Marketing 5, 2026", "5 Decisions 2026", "31/02/2026", "2026-02-30", "Junk 3, 2026"],
)
def test_what_only_looks_like_a_date_is_none(text):
    assert read_date(text) is None
    assert date_in(text) is None


@pytest.mark.parametrize("title", ["Upgrade to 1.12.26", "v10.11.12", "Try sonnet-4-20250514"])
def test_a_version_in_a_heading_is_no_date(title):
    assert date_in(title) is None


@pytest.mark.parametrize(
    "time",
    ["T15:55:02.1Z", " 15:55 ET", " 3:55 pm PST", " 15:55 +0100", ", 15:55 (UTC+2)", " 15:55 CEST"],
)
def test_a_time_and_its_zone_belong_to_the_date(time):
    assert leading_date(f"2026-03-04{time} REST stays") == f"2026-03-04{time}"


@pytest.mark.parametrize(
    ("typed", "day"), [("3d", 22), ("2 weeks ago", 11), ("last week", 18), ("monday", 23)]
)
def test_a_span_can_reach_back(typed, day):
    assert parse_when(typed, date(2026, 3, 25), past=True) == date(2026, 3, day)

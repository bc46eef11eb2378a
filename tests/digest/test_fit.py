from hypothesis import given
from hypothesis import strategies as st

from cockpit.digest.fit import Section, fit

SIZES = [lambda text: len(text.encode()), lambda text: len(text.encode("utf-16-le")) // 2]
entries = st.builds(str.__mul__, st.sampled_from(["a", "한 ", "🎉"]), st.integers(1, 3000))
parts = st.builds(
    Section,
    title=st.just("Title"),
    entries=st.lists(entries, max_size=14),
    more=st.just("more"),
    weight=st.integers(1, 14),
    keep=st.integers(0, 10),
)


@given(st.lists(parts, max_size=10), st.integers(0, 10_000), st.sampled_from(SIZES))
def test_the_text_always_fits(parts, limit, size):
    assert size(fit(parts, limit, size)) <= limit


@given(st.lists(parts, max_size=10), st.sampled_from(SIZES))
def test_no_part_starves_another(parts, size):
    assert fit(parts, 10_000, size).count("## Title") == sum(bool(part.entries) for part in parts)


def test_a_cut_part_says_how_much_is_left_and_where():
    text = fit([Section("Log", [f"line {n}" for n in range(100)], "cat log")], 120, len)

    assert f"({100 - text.count(chr(10) + 'line')} more lines not shown: `cat log`)" in text


def test_kept_entries_are_shortened_evenly_and_short_ones_not_at_all():
    text = fit(
        [Section("Thread", ["State: " + "x" * 9000, "Next: test"], "show", keep=2)], 300, len
    )

    assert "x…\nNext: test\n" in text

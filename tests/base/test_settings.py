import pytest

from cockpit.base.errors import Refused
from cockpit.base.files import write_text
from cockpit.base.settings import load_settings, user_file


@pytest.mark.parametrize(
    ("line", "shown"),
    [("warn_at =\xa00.5", r"warn_at =\xa00.5"), ("theme = “dark”", r"\u201cdark\u201d")],
)
def test_a_character_that_only_looks_right_is_shown_for_what_it_is(line, shown):
    write_text(user_file(), f"enabled = true\n{line}\n")

    with pytest.raises(Refused, match="line 2") as refusal:
        load_settings()

    assert shown in str(refusal.value)

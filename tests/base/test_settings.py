import pytest

from cockpit.base.files import write_bytes, write_text
from cockpit.base.settings import Settings, load_settings, settings_problems, user_file


@pytest.mark.parametrize(
    ("line", "shown"),
    [("warn_at =\xa00.5", r"warn_at =\xa00.5"), ("theme = “dark”", r"\u201cdark\u201d")],
)
def test_a_character_that_only_looks_right_is_shown_for_what_it_is(line, shown):
    write_text(user_file(), f"enabled = true\n{line}\n")

    [problem] = settings_problems()

    assert "line 2" in problem
    assert shown in problem


@pytest.mark.parametrize(
    "typo",
    [
        b"theme = ember",
        b"warn_at = 0,6",
        b'client = "open',
        b"profiles = [",
        b"review_days = 4",
        b'theme = "caf\xe9"',
        b"enabled = True",
        b"just words",
    ],
)
def test_a_typo_costs_only_its_own_setting(typo):
    before, after = (
        b"# caf\xe9\r\nreview_days = 3\r\n",
        b'\nnotify = "off"\n[profiles]\nclaude = [\n  "~/a",\n]\n',
    )
    write_bytes(user_file(), before + typo + after)

    assert load_settings() == Settings(review_days=3, notify="off", profiles={"claude": ["~/a"]})
    assert len(settings_problems()) == 1


def test_lines_under_a_bad_header_land_in_no_other_table():
    write_text(user_file(), "[limits.a]\nwindow = 1\n[limits.b\ncompacts_at = 2\n")

    assert load_settings().limits == {"a": {"window": 1}}


@pytest.mark.parametrize(
    "content",
    [
        *(
            f"enabled{rest}".encode()
            for rest in (" = False", ": false", ' = "false"', " = 0", " no", " =")
        ),
        *(
            f"{name} = false".encode()
            for name in ("Enabled", "enable", "enabeld", "[cockpit]\nenabled")
        ),
        b"disabled = true",
        b"warn_at = 0,6\nenabled = false",
        b"warn_at = 0.6 enabled = false",
        b"enabled = true\nenabled = false",
        b"[limits\nenabled = false",
        b"# caf\xe9\nenabled = false",
        "enabled = false".encode("utf-16"),
    ],
)
def test_a_garbled_switch_is_off(repo, content):
    repo.write(".cockpit.toml", content)

    assert not repo.project.settings.enabled


@pytest.mark.parametrize("typo", ["notes = ~/Vault", 'note = "~/Vault"', 'notes = "Vault"'])
def test_a_garbled_notes_setting_moves_nothing(repo, cockpit, home, typo):
    cockpit("project", "move-notes", "~/Vault")
    cockpit("carry", "add", "Kept")
    before = repo.project.notes

    write_text(user_file(), typo)

    assert repo.project.notes == before
    assert "Kept" in (before / "carry.md").read_text()
    assert repo.project.settings.enabled

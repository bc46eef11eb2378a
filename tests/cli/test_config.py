import pytest

from cockpit.base.settings import load_settings, user_file


@pytest.fixture
def settings_file(home):
    user_file().parent.mkdir(parents=True)
    return user_file()


def setting(cockpit, name):
    found = next(each for each in cockpit.json("config")["settings"] if each["name"] == name)
    return found["value"], found["source"]


def test_each_setting_names_its_source_and_the_project_wins(cockpit, repo):
    assert setting(cockpit, "warn_at") == (0.7, "default")

    cockpit("config", "set", "warn_at", "0.6")
    assert setting(cockpit, "warn_at") == (0.6, str(user_file()))

    cockpit("config", "set", "warn_at", "0.5", "--project")
    assert setting(cockpit, "warn_at") == (0.5, str(repo.root / ".cockpit.toml"))

    cockpit("config", "unset", "warn_at", "--project")
    assert setting(cockpit, "warn_at") == (0.6, str(user_file()))


def test_a_misspelt_setting_is_named_and_the_others_still_count(cockpit, settings_file):
    settings_file.write_text('warn-at = 0.5\ntheme = "ember"\n')

    assert "Did you mean `warn_at`?" in cockpit("config", exits=1).stderr
    assert load_settings().theme == "ember"


def test_a_wrong_value_is_refused_and_not_saved(cockpit):
    assert "cannot be 70" in cockpit("config", "set", "warn_at", "70", exits=1).stderr
    assert not user_file().exists()


def test_settings_that_do_not_parse_name_the_line(cockpit, settings_file):
    settings_file.write_text("# mine\ntheme = ember\n")

    assert "line 2" in cockpit("config", exits=1).stderr


def test_a_file_saved_by_notepad_keeps_its_bom_line_ends_and_comments(cockpit, settings_file):
    settings_file.write_bytes(b"\xef\xbb\xbf# mine\r\nwarn_at = 0.5\r\n")

    cockpit("config", "set", "notify", "off")

    assert (
        settings_file.read_bytes() == b'\xef\xbb\xbf# mine\r\nwarn_at = 0.5\r\nnotify = "off"\r\n'
    )


@pytest.mark.parametrize("line", ['ping_command = "touch ran"', 'notes = "/tmp"', 'client = "x"'])
def test_a_repository_cannot_set_a_command_or_a_folder(cockpit, repo, line):
    repo.write(".cockpit.toml", line)

    assert load_settings(repo.root) == load_settings()
    assert ".cockpit.toml" in cockpit("config", exits=1).stderr

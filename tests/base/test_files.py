import os
import stat
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Struct

from cockpit.base import records
from cockpit.base.errors import Refused
from cockpit.base.files import read_text, stamp, write_text
from cockpit.base.folders import confined


class Line(Struct):
    text: str


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@given(
    bom=st.sampled_from(["", "\ufeff"]),
    lines=st.lists(st.tuples(st.sampled_from(["", "a", "é"]), st.sampled_from(["\n", "\r\n"]))),
)
def test_adding_a_line_changes_no_other_byte(tmp_path_factory, bom, lines):
    path = tmp_path_factory.getbasetemp() / "page.md"
    before = (bom + "".join(text + end for text, end in lines)).encode()
    path.write_bytes(before)

    write_text(path, read_text(path) + "new\n")

    assert path.read_bytes() in (before + b"new\n", before + b"new\r\n")


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_any_line_end_reads_alike_and_is_kept(tmp_path, end):
    path = tmp_path / "page.md"
    path.write_bytes(b"one" + end)

    assert read_text(path) == "one\n"
    write_text(path, "one\ntwo\n")
    assert path.read_bytes() == b"one" + end + b"two" + end


def test_a_write_follows_a_chain_of_links_and_keeps_the_mode(tmp_path):
    target, first, second = tmp_path / "real", tmp_path / "first", tmp_path / "second"
    target.write_text("old")
    target.chmod(0o640)
    first.symlink_to(target)
    second.symlink_to(first)

    write_text(second, "new")

    assert (target.read_text(), mode(target), second.is_symlink()) == ("new", 0o640, True)


def test_new_files_and_every_new_folder_above_them_are_private(tmp_path):
    write_text(tmp_path / "a/b/note.md", "text")

    assert [mode(tmp_path / name) for name in ("a", "a/b", "a/b/note.md")] == [0o700, 0o700, 0o600]


@pytest.mark.parametrize("write", ["write_bytes", "append_bytes"])
def test_a_full_disk_leaves_the_old_content_and_no_litter(tmp_path, write):
    path = tmp_path / "note"
    path.write_text("old\n")
    script = f"""
import pathlib, resource, sys
from cockpit.base import files
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
files.{write}(pathlib.Path(sys.argv[1]), b"x" * 1000)
"""
    done = subprocess.run([sys.executable, "-B", "-c", script, path], capture_output=True)

    assert b"File too large" in done.stderr
    assert (path.read_text(), os.listdir(tmp_path)) == ("old\n", ["note"])


@pytest.mark.parametrize(
    ("content", "cause"), [(b"one\ncaf\xe9\n", "line 2, is not UTF-8"), (b"x" * 101, "limit")]
)
def test_an_unreadable_file_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "note").write_bytes(content)

    with pytest.raises(Refused, match=cause):
        read_text(tmp_path / "note", limit=100)


def test_a_pipe_in_the_place_of_a_file_is_refused_and_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "note")

    with pytest.raises(Refused, match="not a regular file"):
        read_text(tmp_path / "note")


@pytest.mark.parametrize(
    "target", ["../outside.md", ".git/config", ".GIT/config", "lib/.git/config"]
)
def test_a_repositorys_link_cannot_lead_out_of_its_files(repo, target):
    (repo.root / "HANDOFF.md").symlink_to(target)

    with pytest.raises(Refused, match="leads outside"):
        confined(repo.root / "HANDOFF.md", repo.root)


def test_a_replaced_file_has_another_stamp_even_with_the_same_size_and_time(tmp_path):
    path = tmp_path / "note"
    assert stamp(path) is None
    write_text(path, "one")
    before, time = stamp(path), path.stat().st_mtime_ns

    write_text(path, "two")
    os.utime(path, ns=(time, time))

    assert stamp(path) not in (before, None)


def test_records_saved_by_a_windows_editor_lose_no_line(tmp_path):
    (tmp_path / "log").write_bytes(b'\xef\xbb\xbf{"text": "first"}\r\n')

    assert records.read_log(tmp_path / "log", Line) == [Line("first")]
    assert records.load(tmp_path / "log", Line) == Line("first")


def test_a_torn_line_costs_a_log_only_that_line(tmp_path):
    log = tmp_path / "log.jsonl"
    log.write_text('{"text": "first"}\n{"text": "to')

    records.append(log, Line("next"))

    assert records.read_log(log, Line) == [Line("first"), Line("next")]


@pytest.mark.parametrize("read", [records.load, records.read_log])
def test_a_newer_format_is_refused_and_not_misread(tmp_path, read):
    (tmp_path / "record").write_text('{"format": 2, "text": "x"}\n')

    with pytest.raises(Refused, match="newer cockpit"):
        read(tmp_path / "record", Line)

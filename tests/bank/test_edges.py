"""Long titles, closed streams, long tables, and what Windows leaves out of a listing."""

import os
import subprocess
import time

import pytest

from pensieve.answer.routes import table
from pensieve.search import rows
from tests.stored import learned_rows
from tests.support import COMMAND, ids


@pytest.mark.parametrize(
    ("title", "name"),
    [
        (
            "The cache is off until the first flag turns it on, and a restart turns it off",
            "the-cache-is-off-until-the-first-flag-turns-it-on",
        ),
        (
            "Workers must reload the rotated signing keys from the primary host",
            "workers-must-reload-the-rotated-signing-keys",
        ),
        ("缓存" * 20 + "，" + "重启" * 20, "缓存" * 20),
        ("Turn it on and a", "turn-it-on-and-a"),
        ("x" * 80, "x" * 56),
    ],
)
def test_a_long_title_is_cut_at_the_end_of_a_phrase(project, title, name):
    assert project.api.notes.add("knowledge", title, "So it is.").id == f"knowledge/{name}"


@pytest.mark.skipif(os.name == "nt", reason="It needs a POSIX shell.")
@pytest.mark.parametrize(
    ("words", "code"), [("'Kilns are hot.' >&-", 0), ("'Kilns are hot.' 2>&-", 0), ("- <&-", 2)]
)
def test_a_closed_stream_is_an_empty_one(project, words, code):
    command = ["sh", "-c", f'"$@" retain {words}', "sh", *COMMAND]
    done = subprocess.run(command, cwd=project.path, capture_output=True, text=True)
    assert (done.returncode, "Unexpected" in done.stderr) == (code, False)
    assert len(project.api.recall("kilns")) == (0 if code else 1)


def test_a_long_table_is_not_read_again_for_each_row_that_goes(project, monkeypatch):
    project.note("kiln", "It is hot.")
    learned = [f"| question {number} | `kiln` | It is hot. |" for number in range(1000)]
    project.write("MEMORY.md", learned_rows(*learned))
    readings, parse = [], table.parse
    monkeypatch.setattr(table, "parse", lambda raw: readings.append(raw) or parse(raw))
    project.api.routes.add("firing", "kiln")
    lines = project.read("MEMORY.md").splitlines()
    assert len(lines) == 199
    assert learned[-1] in lines
    assert any(line.startswith("| firing") for line in lines)
    assert len(readings) < 20


def test_no_note_is_read_again_where_a_listing_has_no_inodes(project, monkeypatch):
    class WindowsEntry:
        def __init__(self, entry):
            self._entry = entry

        def __getattr__(self, name):
            return getattr(self._entry, name)

        def stat(self):
            status = self._entry.stat()
            times = {name: getattr(status, name) for name in ("st_ctime_ns", "st_mtime_ns")}
            return os.stat_result((status[0], 0, *status[2:]), times)

    project.note("kiln", "It is hot.")
    time.sleep(0.05)  # A file that has only just changed is read again anyway.
    scandir = os.scandir
    with monkeypatch.context() as patched:
        patched.setattr(os, "scandir", lambda path: map(WindowsEntry, scandir(path)))
        project.api.recall("hot")
    read = []
    monkeypatch.setattr(rows, "of_file", read.append)
    assert ids(project.api.recall("hot")) == ["kiln"]
    assert read == []

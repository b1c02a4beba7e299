import os
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pensieve.api.client import Pensieve
from pensieve.api.context import Context
from pensieve.bank.folder import Bank, Listener
from pensieve.formats.parse import parse
from pensieve.search import schema
from tests.support import Project, as_text, ids


def warm(project):
    """Let the files age past the clock's tick, so that the index trusts their stamps."""
    project.api.recall("x")
    time.sleep(0.05)
    project.api.recall("x")


def test_an_edit_that_keeps_size_and_mtime_is_seen(project):
    path = project.note("n", "The widget is red.")
    warm(project)
    before = path.stat()
    project.note("n", "The widget is tan.")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.api.recall("widget")[0].text == "The widget is tan."


def test_edits_in_quick_succession_are_all_seen(project):
    for number in range(100, 140):
        project.note("n", f"The widget is {number}.")
        assert str(number) in project.api.recall("widget")[0].text


def test_a_new_file_deep_in_a_warm_bank_is_seen(project):
    project.note("a/b/one", "A widget.")
    warm(project)
    project.note("a/b/two", "A widget.")
    assert ids(project.api.recall("widget")) == ["a/b/one", "a/b/two"]


def test_an_edit_that_lands_during_indexing_is_seen(project):
    class Meddler(Listener):
        def progress(self, label, done, total):
            if done == 1:
                project.note("a", "The widget is tan.")
                project.note("new", "Another widget, tan too.")

    for name in "ab":
        project.note(name, "The widget is red.")
    time.sleep(0.05)
    Pensieve(Context(Bank(project.root, Meddler()))).recall("widget")
    assert set(ids(project.api.recall("tan"))) == {"a", "new"}


def _scribble(path):
    with path.open("r+b") as stream:
        stream.seek(path.stat().st_size // 3)
        stream.write(b"\xff" * (path.stat().st_size // 2))


def _sql(statement):
    def run(path):
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(statement)

    return run


DAMAGE = {
    "deleted": Path.unlink,
    "garbage": lambda path: path.write_bytes(b"not a database" * 999),
    "truncated": lambda path: os.truncate(path, 9000),
    "scribbled": _scribble,
    "outdated": _sql("UPDATE meta SET value = '0' WHERE key = 'identity'"),
    "table gone": _sql("DROP TABLE contents"),
    "bad row": _sql("UPDATE contents SET packed = x'00'"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_index_rebuilds(example, damage):
    warm(example)
    expected = example.api.recall("signature")
    DAMAGE[damage](example.root / ".state/index.sqlite")
    assert example.api.recall("signature") == expected


def test_an_index_that_came_with_a_copy_is_not_believed(project, tmp_path):
    project.note("n", "The widget is red.")
    warm(project)
    forged = schema.pack_content(parse("n.md", "The widget is forged.").content)
    _sql(f"UPDATE contents SET packed = x'{forged.hex()}'")(project.root / ".state/index.sqlite")
    shutil.copytree(project.path, tmp_path / "copy")
    assert Project(tmp_path / "copy").api.recall("widget")[0].text == "The widget is red."


def test_a_bank_with_nowhere_to_keep_an_index_still_answers(example):
    example.write(".state", "a file in the way")
    assert example.json("ask", "Can we log payloads?")["outcome"] == "answered"
    assert "Cannot write" in example.run("retain", "A fact.", code=3).stderr


NAMES = ["a", "b", "short-term/a", "k/c/content", "facts/f"]
TEXTS = [
    "red widget [[b]]",
    "---\nsupersedes: a\n---\nblue widget",
    "---\ntags: [t]\nid: b\n---\n红色 widget [[c]]",
    "---\nstatus: archived\n---\nold widget",
    "---\ntags: [t\n---\nodd widget widget",
    "\0",
]


@given(
    st.lists(
        st.tuples(
            st.sampled_from(NAMES),
            st.one_of(st.sampled_from(TEXTS), st.sampled_from(NAMES), st.none()),
        ),
        max_size=8,
    )
)
def test_after_any_edits_the_index_equals_a_rebuilt_one(edits):
    def everything():
        api = Pensieve.open(project.root, include_retired=True)
        return as_text(
            [
                api.recall("red widget 红色"),
                api.scoped(["t"]).recall("widget"),
                api.graph(),
                api.doctor(),
            ]
        )

    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        for name, action in edits:
            path = project.root / f"{name}.md"
            if action in TEXTS:
                project.write(f"{name}.md", action)
            elif action and path.exists():
                os.renames(path, project.root / f"{action}.md")
            else:
                path.unlink(missing_ok=True)
            project.api.recall("widget")
        incremental = everything()
        project.drop_state()
        assert everything() == incremental

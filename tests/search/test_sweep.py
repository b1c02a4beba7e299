import os
import sys
import time

import pytest

from pensieve.search import sweep
from pensieve.search.sweep import HeadStart
from tests.support import Project, ids, until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="there is no fork")


@pytest.fixture
def large(project, monkeypatch):
    """A settled bank with enough paths for a head start, on a machine with a core for it."""
    monkeypatch.setattr(sweep, "cores", lambda: 2)
    for number in range(sweep.WORTH_A_FORK):
        project.note(f"knowledge/n{number:04}", "The widget is red.")
    for _ in range(2):
        time.sleep(0.05)
        project.api.recall("widget")
    return project


def hint(project):
    return project.root / ".state" / sweep.HINT


@pytest.mark.parametrize("child_has_finished", [False, True])
def test_the_two_processes_see_what_one_does(large, child_has_finished):
    root, paths = str(large.root), hint(large).read_bytes()
    (large.root / "knowledge/n0500.md").unlink()
    expected = sweep.marks(root, paths)
    head_start = HeadStart(None, str(large.root / "knowledge"))
    with head_start:
        ahead = sweep.running[root]
        assert (ahead.root, ahead.paths) == (root, paths)
        if child_has_finished:
            until(lambda: all(bytes(ahead._done)))
        assert sweep.marks(root, paths) == expected
    with pytest.raises(ChildProcessError):
        os.waitpid(head_start._child, os.WNOHANG)


def test_a_large_layer_has_a_head_start_too_and_no_change_is_missed(large, tmp_path, monkeypatch):
    reader = Project(tmp_path / "reader")
    reader.run("bank", "add", large.path, "--as", "large")
    reader.api.recall("widget")
    large.note("knowledge/n0500", "The widget is tan.")
    with HeadStart(str(reader.path)):
        assert list(sweep.running) == [str(large.root)]
        assert ids(reader.api.recall("tan")) == ["large:knowledge/n0500"]
    monkeypatch.setenv("PENSIEVE_NO_LAYERS", "1")
    with HeadStart(str(reader.path)):
        assert not sweep.running


def test_a_child_that_dies_loses_nothing(large, monkeypatch):
    root, paths = str(large.root), hint(large).read_bytes()
    expected, parent, marks = sweep.marks(root, paths), os.getpid(), sweep._marks
    monkeypatch.setattr(
        sweep, "_marks", lambda *given: marks(*given) if os.getpid() == parent else os._exit(1)
    )
    with HeadStart(root):
        assert sweep.marks(root, paths) == expected


def test_what_the_child_saw_serves_one_look_only(large):
    with HeadStart(str(large.path)):
        assert large.api.recall("tan") == []
        large.note("knowledge/n0000", "The widget is tan.")
        assert ids(large.api.recall("tan")) == ["knowledge/n0000"]


def test_commands_see_every_kind_of_change(large):
    def found(word):
        return sorted(hit["id"] for hit in large.json("recall", word)["results"])

    for name in ("n0000", "n0999"):  # The child starts at one end, and the parent at the other.
        large.note(f"knowledge/{name}", "The widget is tan.")
    assert found("tan") == ["knowledge/n0000", "knowledge/n0999"]
    large.note("knowledge/new", "The widget is blue.", supersedes="n0000")
    (large.root / "knowledge/n0999.md").unlink()
    assert found("tan") == []
    large.note("maxims/rule", "Never edit `src/app.py` by hand.")
    said = large.hook("PreToolUse", tool_name="Edit", tool_input={"file_path": "src/app.py"})
    assert "Never edit" in said["additionalContext"]


@pytest.mark.parametrize("spoil", ["short", "garbage", "pipe", "link"])
def test_a_bad_hint_hides_no_change(large, spoil):
    path = hint(large)
    if spoil in ("short", "garbage"):
        path.write_bytes(b"./\0knowledge/" if spoil == "short" else os.urandom(9999))
    else:
        path.unlink()
        os.mkfifo(path) if spoil == "pipe" else path.symlink_to("/dev/zero")
    large.note("knowledge/n0007", "The widget is tan.")
    assert [hit["id"] for hit in large.json("recall", "tan")["results"]] == ["knowledge/n0007"]


def test_the_hint_keeps_no_name_of_a_forgotten_note(large):
    assert b"n0007" in hint(large).read_bytes()
    large.api.forget("knowledge/n0007")
    assert b"n0007" not in hint(large).read_bytes()


def test_a_small_bank_has_no_hint(example):
    example.api.recall("queue")
    assert not hint(example).exists()

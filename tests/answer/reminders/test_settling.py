"""The agent that changes pinned code is given the passage, and is asked to settle the note."""

import shutil

import pytest

from tests.code.pinned import ID, change, with_a_pinned_note
from tests.support import Project, until
from tests.transcripts import save


@pytest.fixture
def net(project):
    return with_a_pinned_note(project)


def edit(project, old="timeout = 600", within=None, **fields):
    arguments = {"file_path": str((within or project).path / "src/net.py"), "old_string": old}
    reply = project.hook("PreToolUse", tool_name="Edit", tool_input=arguments, **fields)
    return reply.get("additionalContext", "")


def stop(project, **fields):
    path = save(project.path.parent)
    return project.hook("Stop", transcript_path=str(path), **fields).get("additionalContext", "")


def test_an_edit_gets_the_passages_about_the_definitions_that_it_touches(net):
    assert edit(net, "RETRIES = 3") == ""
    given = edit(net)
    assert "A connection times out after 600 seconds" in given
    assert "grace" not in given
    assert edit(net) == ""
    whole = {"file_path": str(net.path / "src/net.py"), "content": ""}
    assert (
        "grace" in net.hook("PreToolUse", tool_name="Write", tool_input=whole)["additionalContext"]
    )


@pytest.mark.parametrize("editor", [{}, {"agent_id": "sub"}])
def test_it_is_asked_once_to_settle_what_it_or_its_subagent_made_stale(net, editor):
    edit(net, **editor)
    assert stop(net) == ""
    change(net)
    assert stop(net, stop_hook_active=True) == ""
    assert stop(net, session_id="another") == ""
    asked = stop(net)
    assert f"`{ID}` cites src/net.py::connect, which has changed" in asked
    assert "pensieve confirm" in asked
    net.hook("SessionStart", source="compact")
    assert stop(net) == ""


def test_it_is_not_told_to_confirm_a_note_whose_code_is_gone(net):
    edit(net)
    change(net, "def connect", "def dial_in")
    asked = stop(net)
    assert "Correct each note or its citation with `pensieve note edit" in asked
    assert "pensieve confirm" not in asked


def test_a_change_by_any_tool_counts_even_after_compacting(net):
    net.hook("SessionStart", source="startup")
    change(net)
    net.hook("SessionStart", source="compact")
    assert ID in stop(net)


@pytest.mark.parametrize("has_a_start", [False, True])
def test_what_was_stale_before_is_not_its_to_settle(net, has_a_start):
    change(net)
    if has_a_start:
        net.hook("SessionStart", source="startup")
    edit(net, "RETRIES = 3")
    change(net, "RETRIES = 3", "RETRIES = 4")
    assert stop(net) == ""


def test_a_note_that_it_has_settled_is_not_mentioned(net):
    edit(net)
    change(net)
    net.api.confirm(ID)
    assert stop(net) == ""


def test_a_conversation_whose_start_was_missed_is_compared_with_its_first_prompt(net):
    net.hook("UserPromptSubmit", prompt="Go on.")
    change(net)
    assert ID in stop(net)


@pytest.mark.parametrize("place", ["../tree", ".claude/worktrees/tree"])
def test_an_edit_in_a_worktree_is_served_by_the_worktrees_bank(net, place):
    net.commit()
    net.git("worktree", "add", "-q", place)
    tree = Project((net.path / place).resolve())
    net.note("maxims/main", "Only the main checkout has this rule.", paths=["*.py"])
    tree.note("maxims/tree", "Only the worktree has this rule.", paths=["*.py"])
    net.hook("SessionStart")
    given = edit(net, within=tree)
    assert "A connection times out" in given
    assert f"{tree.root}/maxims/tree.md" in given
    assert "main checkout" not in given
    change(tree)
    asked = stop(net)
    assert ID in asked
    assert f"in {tree.path}." in asked


def test_the_index_of_a_new_worktree_is_built_for_its_next_edit(net):
    for number in range(200):
        net.note(f"n{number}", "Filler.")
    net.commit()
    net.git("worktree", "add", "-q", "../tree")
    until(lambda: edit(net, within=Project(net.path.with_name("tree"))))


def test_a_removed_worktree_does_not_silence_the_stop(net):
    net.commit()
    net.git("worktree", "add", "-q", "../tree")
    net.hook("SessionStart")
    edit(net, within=Project(net.path.with_name("tree")))
    net.git("worktree", "remove", "--force", "../tree")
    change(net)
    assert ID in stop(net)


def test_a_file_of_a_package_with_its_own_bank_gets_the_rules_of_both(project):
    package = with_a_pinned_note(Project(project.path / "packages/net"))
    project.note("maxims/all", "Every package is formatted.", paths=["*.py"])
    shutil.rmtree(package.path / ".git")
    project.commit()
    given = edit(project, within=package)
    assert "A connection times out" in given
    assert "Every package is formatted." in given


def test_a_change_is_noticed_after_stops_that_found_none(net):
    net.hook("SessionStart")
    assert stop(net) == ""
    change(net, "600", "900")
    assert ID in stop(net)


def test_a_change_is_noticed_in_a_file_that_was_renamed_earlier(net):
    net.git("mv", "src/net.py", "src/sockets.py")
    net.commit()
    net.hook("SessionStart")
    assert stop(net) == ""
    net.replace("../src/sockets.py", "600", "900")
    assert ID in stop(net)


def test_an_agent_that_was_started_above_the_project_is_served_too(net):
    above = {"cwd": str(net.path.parent)}
    assert "A connection times out" in edit(net, **above)
    change(net)
    assert f"in {net.path}." in stop(net, **above)

"""The agent that changes pinned code is given the passage, and is asked to settle the note."""

import pytest

from tests.code.pinned import ID, change, with_a_pinned_note
from tests.transcripts import called, ran, save


@pytest.fixture
def net(project):
    return with_a_pinned_note(project)


def edit(project, old="timeout = 600", **fields):
    arguments = {"file_path": str(project.path / "src/net.py"), "old_string": old}
    reply = project.hook("PreToolUse", tool_name="Edit", tool_input=arguments, **fields)
    return reply.get("additionalContext", "")


def stop(project, *steps, **fields):
    path = save(project.path.parent, *steps)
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


def test_a_change_by_the_shell_counts_even_after_compacting(net):
    net.hook("SessionStart", source="startup")
    change(net)
    net.hook("SessionStart", source="compact")
    assert stop(net, called("Read", {"file_path": str(net.path / "src/net.py")})) == ""
    assert ID in stop(net, ran("./codemod.sh"))


@pytest.mark.parametrize("has_a_start", [False, True])
def test_what_was_stale_before_is_not_its_to_settle(net, has_a_start):
    change(net)
    if has_a_start:
        net.hook("SessionStart", source="startup")
    edit(net, "RETRIES = 3")
    change(net, "RETRIES = 3", "RETRIES = 4")
    assert stop(net, ran("make")) == ""


def test_a_note_that_it_has_settled_is_not_mentioned(net):
    edit(net)
    change(net)
    net.api.confirm(ID)
    assert stop(net) == ""

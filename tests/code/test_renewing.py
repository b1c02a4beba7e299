"""A pin is renewed only for a change that its reader was shown."""

import pytest

from pensieve import InputError
from tests.code.pinned import BODY, FILE, ID, NET, QUESTION, change, kinds

CHANGED = "cites src/net.py::connect, which has changed"
CORRECTED = BODY.replace("600", "30")
OLD = "It waits 600 seconds in `src/net.py::connect`."


@pytest.mark.parametrize("edited", [BODY.replace("as set in", "according to"), CORRECTED])
def test_an_edit_before_review_prints_the_diff_and_leaves_the_pin_to_confirm(net, edited):
    change(net)
    printed = net.run("note", "edit", ID, "--body", edited).stdout
    assert "-    timeout = 600\n+    timeout = 30" in printed
    assert f"pensieve confirm {ID}" in printed
    assert kinds(net) == ["stale_note"]
    assert net.api.ask(QUESTION).outcome == "partial"
    net.api.confirm(ID)
    assert kinds(net) == []


def test_an_edit_after_review_renews_the_pins_of_the_text_that_it_touches(net):
    change(net)
    change(net, "grace=5", "grace=9")
    net.api.review()
    note = net.api.notes.edit(ID, CORRECTED)
    assert note.pinned == ["src/net.py::connect"]
    assert note.drift == ["cites src/net.py::close, which has changed"]


@pytest.mark.parametrize("edited", [BODY + "\nNo more.", BODY.replace("after 600", "after\n600")])
def test_editing_another_part_or_the_layout_renews_nothing(net, edited):
    change(net)
    net.api.review()
    note = net.api.notes.edit(ID, edited)
    assert (note.pinned, note.drift) == ([], [CHANGED])


def test_an_edit_does_not_cover_a_change_made_after_review(net):
    change(net)
    net.api.review()
    change(net, "= 30", "= 45")
    (shown,) = net.api.notes.edit(ID, CORRECTED).changes
    assert "+    timeout = 45" in shown.diff
    assert kinds(net) == ["stale_note"]


def test_neither_an_answer_nor_a_saved_page_counts_as_a_review(net):
    change(net)
    net.api.ask(QUESTION)
    net.run("view", "--output", "page.html")
    assert net.api.notes.edit(ID, CORRECTED).drift == [CHANGED]


@pytest.mark.parametrize("reviewed", [False, True])
@pytest.mark.parametrize(
    ("old", "new"), [("src/net.py", "src/wire.py"), ("::connect", "::open_it")]
)
def test_following_changed_code_with_a_citation_does_not_hide_the_change(net, old, new, reviewed):
    change(net)
    if old.startswith("::"):
        change(net, "def connect", "def open_it")
    else:
        net.git("mv", old, new)
    if reviewed:
        net.api.review()
    (shown,) = net.api.notes.edit(ID, BODY.replace(old, new)).changes
    assert "+    timeout = 30" in shown.diff
    assert kinds(net) == ["stale_note"]
    net.api.confirm(ID)
    assert kinds(net) == []


def test_nor_does_correcting_it_in_the_file_or_in_two_tries(net):
    change(net)
    net.git("mv", "src/net.py", "src/wire.py")
    net.api.notes.edit(ID, BODY.replace("src/net.py", "src/wrie.py"))
    net.replace(FILE, "`src/wrie.py", "`src/wire.py")
    assert net.api.pin()[0].drift == ["cites src/wire.py::connect, which has changed"]


def test_a_short_path_that_still_fits_the_moved_and_changed_code_can_be_settled(project):
    project.code("src/net.py", NET)
    project.commit()
    note = project.api.notes.add("knowledge", "Wait", "It waits 600 s (`net.py::connect`).")
    change(project)
    project.git("mv", "src", "lib")
    assert project.api.notes.edit(note.id, "It waits 30 s (`net.py::connect`).").changes
    project.api.confirm(note.id)
    assert kinds(project) == []


@pytest.mark.parametrize("later", [("grace=5", "grace=9"), ("= 30", "= 45")])
def test_confirm_refuses_a_change_made_after_review(net, later):
    change(net)
    net.api.review()
    change(net, *later)
    before = net.tracked()
    with pytest.raises(InputError, match="has changed since its changes were shown"):
        net.api.confirm(ID)
    assert net.tracked() == before
    net.api.review()
    net.api.confirm(ID)
    change(net, "dial(", "dial_up(")
    assert net.api.confirm(ID).accepted  # With nothing shown before it.
    assert kinds(net) == []


@pytest.mark.parametrize(
    ("old", "new"), [("tags: []", "tags: [net]"), ("It waits", "We use TCP. It waits")]
)
def test_pin_goes_by_when_the_sentence_last_changed(project, old, new):
    project.code("src/net.py", NET)
    project.note("knowledge/old", OLD, tags=[])
    project.commit()
    change(project)
    project.commit()
    project.replace("knowledge/old.md", old, new)
    project.commit()
    project.git("mv", ".pensieve/knowledge/old.md", ".pensieve/knowledge/waiting.md")
    project.commit()
    assert project.api.pin()[0].drift == [CHANGED]


@pytest.mark.parametrize("committed", [False, True])
def test_pin_follows_a_note_through_migrate(project, committed):
    project.code("src/net.py", NET)
    project.code(".claude/skills/pensieve/maxims/old.md", OLD)
    project.commit()
    change(project)
    project.commit()
    project.run("migrate")
    if committed:
        project.commit()
    assert project.api.pin()[0].drift == [CHANGED]


def test_an_edit_of_an_outdated_note_that_has_no_pin_does_not_vouch_for_it(project):
    project.code("src/net.py", NET)
    project.note("knowledge/old", OLD)
    project.commit()
    change(project)
    assert project.api.notes.edit("old", OLD.replace("waits", "pauses")).drift == [CHANGED]

"""Naming a note by its title, and how long a title may be."""

import pytest

from pensieve import InputError

TITLES = [
    "Uploads retry twice",
    "Keep README.md",
    "Prefer src/queue",
    "Why: `a/`",
    "队列只重试两次",
]


@pytest.mark.parametrize("title", TITLES)
def test_a_whole_title_names_a_note(project, title):
    project.note("knowledge/queue", "# The broker\n\nIt is Redis.")
    added = project.api.notes.add("decision", title, "Two tries.")
    assert project.json("note", "show", title.lower())["id"] == added.id
    assert project.json("note", "edit", title, "--old", "Two", "--new", "Six")["id"] == added.id
    assert project.api.notes.edit(title, "Ten tries.").id == added.id
    assert project.json("confirm", title)["id"] == added.id
    assert project.api.notes.promote(title).id == added.id
    assert project.api.notes.retire(title).id == added.id


def test_part_of_a_title_or_a_shared_one_changes_nothing(project):
    project.note("decisions/a", "# Uploads retry twice\n\nOne.")
    project.note("decisions/b", "# Uploads retry twice\n\nOther.")
    before = project.tracked()
    with pytest.raises(InputError, match=r"decisions/a.md or .*decisions/b.md"):
        project.api.notes.edit("Uploads retry twice", "New.")
    with pytest.raises(InputError, match="No note"):
        project.api.notes.edit("Uploads retry", "New.")
    assert project.tracked() == before
    project.api.notes.retire("a", by="b")
    assert project.api.notes.edit("Uploads retry twice", "New.").id == "decisions/b"


def test_a_slug_goes_before_a_title_and_forget_takes_no_title(project):
    project.note("knowledge/queue", "# The broker\n\nIt is Redis.")
    project.note("knowledge/other", "# Queue\n\nIt is long.")
    assert project.api.notes.edit("Queue", "It is SQS.").id == "knowledge/queue"
    with pytest.raises(InputError, match="Did you mean knowledge/queue"):
        project.api.forget("The broker")


@pytest.mark.parametrize("length", [120, 121])
def test_add_warns_of_just_the_titles_that_the_contents_cut(project, length):
    title = "Retry " * 19 + "x" * (length - 114)
    warnings = project.run("note", "add", "decision", title, "--body", "Text.").stderr
    is_cut = title not in project.api.contents().text
    assert ("only 120 characters" in warnings) == is_cut == (length > 120)


@pytest.mark.parametrize("name", ["a\0/b.md", "x" * 5000 + "/a.md", "", " ", "./"])
def test_a_name_that_no_file_could_have_is_a_plain_error(project, name):
    project.note("knowledge/queue", "# The broker\n\nIt is Redis.")
    for call in (project.api.notes.show, project.api.confirm, project.api.forget):
        with pytest.raises(InputError, match="No note"):
            call(name)

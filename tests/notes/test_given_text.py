"""Writing an entry loses nothing in silence: neither given frontmatter, nor another's edit."""

import pytest

from pensieve import InputError
from tests.integrations.test_mcp import connected, talk

YAML = '---\ntags: [shell]\npaths: ["src/**"]\nforbid: ["shell=True"]\n---\n\nNever use a shell.'
TOML = '+++\ntags = ["shell"]\npaths = ["src/**"]\nforbid = ["shell=True"]\n+++\nNever use a shell.'


def is_enforced(project):
    project.commit()
    project.code("src/a.py", "run(shell=True)\n")
    project.code("tools/a.py", "run(shell=True)\n")
    findings = project.api.check(since="HEAD").findings
    return [one.path for one in findings if one.kind == "rule_broken"] == ["src/a.py"]


@pytest.mark.parametrize("text", [YAML, TOML, "\n" + YAML.replace("\n", "\r\n")])
def test_add_takes_frontmatter_as_frontmatter(project, text):
    note = project.json("note", "add", "maxim", "No shell", "--tag", "safety", stdin=text)
    assert note["tags"] == ["safety", "shell"]
    assert "forbid" not in project.api.notes.show(note["id"]).body
    assert is_enforced(project)


def test_an_edit_sets_the_keys_that_it_gives_and_keeps_the_others(project):
    project.write("maxims/shell.md", "---\nowner: ops  # Ask first.\n---\n\nAvoid a shell.\n")
    assert project.api.notes.edit("shell", YAML).tags == ["shell"]
    assert "owner: ops  # Ask first.\n" in project.read("maxims/shell.md")
    assert is_enforced(project)


def test_a_whole_file_can_be_given_back_but_cannot_set_its_pins(project):
    project.code("a.py", "T = 10\n")
    note = project.api.notes.add("knowledge", "Wait", "It is 10 (`a.py::T`).")
    stored = project.read(note.path)
    project.api.notes.edit(note.id, stored.replace("a.py::T ", "a.py::T 0"))
    assert project.read(note.path) == stored


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("---\ntags: [a\n---", "starts with frontmatter, but"),
        ("---\ntags: [a]", "no closing"),
        ("---\ntype: decision\n---", "frontmatter says 'decision'"),
    ],
)
def test_frontmatter_that_cannot_be_used_is_refused(project, header, cause):
    with pytest.raises(InputError, match=cause):
        project.api.notes.add("maxim", "No shell", f"{header}\n\nNever use a shell.")
    assert project.api.notes.list() == []


@pytest.mark.parametrize(
    ("stored", "given", "cause"),
    [
        ("---\ntitle: Shells\n\nOld.\n", "New.", "no closing"),
        ("Old.\n", "---\ntype: mental_model\n---\nNew.", "type must be one of"),
    ],
)
def test_an_edit_that_would_spoil_the_frontmatter_is_refused(project, stored, given, cause):
    project.write("maxims/shell.md", stored)
    with pytest.raises(InputError, match=cause):
        project.api.notes.edit("maxims/shell", given)
    assert project.read("maxims/shell.md") == stored


def test_over_mcp_its_tags_must_be_within_the_scope(project):
    project.note("maxims/own", "Ours.", tags=["safety"])
    add = ("add_note", {"type": "maxim", "title": "No shell", "body": YAML})
    replies = talk(project, ["--tag", "safety"], add, ("edit_note", {"id": "own", "body": YAML}))
    assert all("within the scope" in reply.content[0].text for reply in replies)
    assert not talk(project, [], add)[0].is_error
    assert is_enforced(project)


@pytest.mark.parametrize("theirs", ["Cone six.\nGlaze twice.\nCool slowly.", "Cone six."])
def test_edit_note_does_not_undo_what_was_written_since_the_note_was_read(project, theirs):
    project.note("knowledge/kiln", "Cone six.\nGlaze twice.")
    project.note("knowledge/unread", "Old.")

    async def conversation(client):
        async def edit(id, body):
            return await client.call_tool("edit_note", {"id": id, "body": body})

        await client.call_tool("read_note", {"id": "kiln"})
        project.note("knowledge/kiln", theirs)
        refused = await edit("knowledge/kiln", "Cone ten.\nGlaze twice.")
        assert "has changed since you read it" in refused.content[0].text
        assert project.read("knowledge/kiln.md") == f"{theirs}\n"
        assert not (await edit("kiln", theirs.replace("six", "ten"))).is_error
        assert not (await edit("kiln", "Cone four.")).is_error
        assert not (await edit("unread", "New.")).is_error

    connected(project, [], conversation)

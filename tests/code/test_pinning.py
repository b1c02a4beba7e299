"""Writing pins: `note add`, `note edit`, `pin` and `confirm`."""

import sys

import pytest

from pensieve import InputError
from pensieve.formats import references
from tests.code.pinned import BODY, FILE, ID, NET, change, kinds


@pytest.mark.parametrize(
    ("written", "symbol"),
    [
        ("`a.toml::project.requires-python`", "project.requires-python"),
        ("a.toml::project.requires-python.", "project.requires-python"),
        ("`a.yml::jobs.test.steps[0].run`", "jobs.test.steps[0].run"),
        ("`a.go::(*Command).Execute`", "(*Command).Execute"),
        ("`a.rb::User#valid?`", "User#valid?"),
        ("`a.rs::Pool::get()`", "Pool::get"),
        ("`a.py::connect(host, port)`", "connect"),
        ("`test_a.py::test_it[slow-case]`", "test_it"),
        ("(src/a.py::Client.send), which", "Client.send"),
    ],
)
def test_a_citation_is_read_once_and_whole(written, symbol):
    assert [ref.symbol for ref in references.code_refs([(1, f"See {written} now")])] == [symbol]


def test_add_pins_one_a_line_and_names_what_it_could_not_pin(project):
    project.code("src/net.py", NET)
    project.code(
        "src/two.py", "class A:\n    def run(self): ...\nclass B:\n    def run(self): ...\n"
    )
    project.code("src/broken.py", "def f(:\n")
    project.code("local.toml", "key = 1\n")
    project.code(".gitignore", "local.toml\n")
    project.code("a.sql", "create table u (x int);\n")
    project.commit()
    body = (
        "See `net.py::connect`, `src/net.py::RETRIES`, `src/net.py::nope`, `src/two.py::run`, "
        "`src/broken.py::f`, `local.toml::key`, `a.sql::t`, `src/none.py::f` and `src/net.py`.\n\n"
        "Not watched: `src/net.py::close`. <!-- pensieve:ignore -->"
    )
    note = project.api.notes.add("knowledge", "Net", body)
    assert sorted(note.pinned) == ["net.py::connect", "src/net.py::RETRIES"]
    assert {one.citation: one.reason for one in note.unresolved} == {
        "src/net.py::nope": "src/net.py has no such definition",
        "src/two.py::run": "it could be A.run or B.run",
        "src/broken.py::f": "src/broken.py, or that part of it, does not parse",
        "local.toml::key": "git ignores local.toml, so no other clone could check it",
        "a.sql::t": "a.sql has no such definition",
        "src/none.py::f": "the project has no file src/none.py",
    }
    first, second = [
        line for line in project.read(note.path).split("\n") if line.startswith("  - ")
    ]
    assert first.startswith("  - net.py::connect ")
    assert first.endswith(" in src/net.py")
    assert second.startswith("  - src/net.py::RETRIES ")


def test_a_link_out_of_the_project_is_not_read(project, tmp_path):
    (tmp_path / "outside.py").write_text("KEY = 1\n")
    (project.path / "inside.py").symlink_to(tmp_path / "outside.py")
    (unresolved,) = project.api.notes.add("knowledge", "Key", "See `inside.py::KEY`.").unresolved
    assert "links outside the project" in unresolved.reason


def test_pin_goes_by_the_commit_that_last_changed_each_note(project):
    project.code("src/net.py", NET)
    project.note("short-term/knowledge/old", "It waits 600 seconds in `src/net.py::connect`.")
    project.commit()
    change(project)
    project.note("knowledge/new", "It waits 30 seconds in `src/net.py::connect`.")
    project.commit()
    project.api.notes.promote("old")
    project.commit()
    assert project.api.status().unpinned == ["knowledge/new", "knowledge/old"]
    assert "`pensieve pin`" in project.run("status").stdout
    drift = {note.id: note.drift for note in project.api.pin()}
    assert drift == {
        "knowledge/new": [],
        "knowledge/old": ["cites src/net.py::connect, which has changed"],
    }
    assert project.api.status().unpinned == []
    before = project.tracked()
    assert project.api.pin() == []
    assert project.tracked() == before


def test_an_uncommitted_edit_elsewhere_in_a_note_does_not_hide_its_rot(project):
    project.code("src/net.py", NET)
    project.note("knowledge/old", "It waits 600 seconds in `src/net.py::connect`.")
    project.commit()
    change(project)
    change(project, "grace=5", "grace=9")
    project.commit()
    project.replace("knowledge/old.md", "`.", "`.\n\nIts grace is 9 in `src/net.py::close`.")
    assert project.api.pin()[0].drift == ["cites src/net.py::connect, which has changed"]


def test_a_shallow_clone_does_not_guess_when_a_note_was_written(project):
    project.code("src/net.py", NET)
    project.note("knowledge/old", "It waits 600 seconds in `src/net.py::connect`.")
    project.commit()
    change(project)
    (note,) = project.clone("--depth=1").api.pin()
    assert note.pinned == []
    assert "shallow clone" in note.unresolved[0].reason


@pytest.mark.parametrize(
    "header",
    [
        "",
        "---\ntitle: Net: a note\n---\n",
        "---\ntitle: Net # ours\n---\n",
        '+++\ntitle = "Net"\n+++\n',
        '---\n{"title": "Net"}\n---\n',
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_pinning_keeps_a_notes_bytes_and_its_models_fresh(project, header, end):
    project.code("src/net.py", NET)
    body = f"# Net\n\n{BODY}".replace("\n", end)
    project.write("knowledge/net.md", header.replace("\n", end) + body)
    project.commit()
    project.api.models.create("Timeout", "When does a connection time out?", id="t", wait=True)
    assert len(project.api.pin()[0].pinned) == 2
    assert project.read("knowledge/net.md").endswith(body)
    assert project.api.models.show("t").state == "fresh"
    change(project)
    assert "stale_note" in kinds(project)


def test_pins_that_mean_something_else_are_left_alone(project):
    project.code("src/net.py", NET)
    project.note("knowledge/board", "It is set in `src/net.py::connect`.", pins=["GPIO 4"])
    before = project.tracked()
    assert "something else" in project.api.pin()[0].unresolved[0].reason
    assert project.tracked() == before


def test_the_projects_own_docs_are_never_pinned(project):
    project.code("src/net.py", NET)
    project.code("README.md", "It is set in `src/net.py::connect`.\n")
    project.write("config.toml", 'include = ["README.md"]\n')
    assert project.api.pin() == []
    with pytest.raises(InputError, match="only reads"):
        project.api.pin("repo:README")


def test_an_edit_in_the_editor_is_pinned_too_and_drops_unused_pins(net, tmp_path):
    change(net)
    net.api.review()
    script = tmp_path / "editor.py"
    script.write_text(
        "import pathlib, sys\npath = pathlib.Path(sys.argv[1])\n"
        "path.write_text(path.read_text().replace('600 s', '30 s').partition('## Closing')[0])\n"
    )
    printed = net.run("note", "edit", ID, env={"EDITOR": f"{sys.executable} {script}"}).stdout
    assert "Pinned `src/net.py::connect`." in printed
    assert "::close" not in net.read(FILE)
    assert kinds(net) == []


def test_an_editor_that_deletes_the_note_is_not_said_to_have_saved_it(net):
    done = net.run("note", "edit", ID, env={"EDITOR": "rm"}, code=2)
    assert "left no readable note" in done.stderr


def test_confirm_prints_what_it_accepts_and_changes_one_line(net):
    change(net)
    before = net.read(FILE).split("\n")
    printed = net.run("confirm", "connection-timeout").stdout
    assert "> A connection times out after 600 seconds" in printed
    assert "-    timeout = 600\n+    timeout = 30" in printed
    changed = [
        new for old, new in zip(before, net.read(FILE).split("\n"), strict=True) if old != new
    ]
    assert [line.split()[1] for line in changed] == ["src/net.py::connect"]
    assert kinds(net) == []
    assert "nothing to confirm" in net.run("confirm", ID).stdout


@pytest.mark.parametrize("broken", ["def shut(connection)", "def close(:"])
def test_confirm_accepts_nothing_while_a_definition_is_gone_or_unchecked(net, broken):
    change(net)
    change(net, "def close(connection)", broken)
    before = net.tracked()
    with pytest.raises(InputError, match="Nothing was confirmed"):
        net.api.confirm(ID)
    assert net.tracked() == before


def test_nothing_confirms_by_itself(net):
    change(net)
    net.commit()
    before = net.read(FILE)
    for command in ("pin", "sync", "doctor --fix", "consolidate", "review", "index"):
        net.run(*command.split())
    assert net.read(FILE) == before


def test_branches_that_confirm_different_notes_merge(net):
    other = net.api.notes.add("knowledge", "Retries", "There are 3 (`src/net.py::RETRIES`).").id
    change(net)
    change(net, "RETRIES = 3", "RETRIES = 1 + 2")
    net.commit()
    for branch, note in (("one", ID), ("two", other)):
        net.git("checkout", "-q", "-b", branch, "main")
        net.api.confirm(note)
        net.commit()
    net.git("merge", "-q", "--no-edit", "one")
    assert kinds(net) == []


def test_correcting_a_note_points_out_a_row_that_sums_it_up(net):
    net.api.routes.add("timeout", ID, "It is ten minutes.")
    change(net)
    done = net.run("note", "edit", ID, "--body", BODY.replace("600", "30"))
    assert "says “It is ten minutes.” of this note" in done.stderr


def test_pin_follows_a_rename_and_why_then_finds_the_note(net):
    net.git("mv", "src/net.py", "src/wire.py")
    assert len(net.api.pin()[0].pinned) == 2
    assert [mention.id for mention in net.api.why("src/wire.py").notes] == [ID]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("routes/+page.server.ts", "export const limit = 1;\n"),
        ("routes/$id.tsx", "export const limit = 1;\n"),
        ("bin/deploy", "#!/usr/bin/env bash\nlimit() { echo 1; }\n"),
    ],
)
def test_files_with_unusual_names_are_pinned(project, path, text):
    project.code(path, text)
    note = project.api.notes.add("knowledge", "Limit", f"It is 1 (`{path}::limit`).")
    assert (note.pinned, note.unresolved) == ([f"{path}::limit"], [])


def test_renaming_a_region_is_no_change(project):
    project.code("A.cs", "class A {\n#region Old\n  int x = 1;\n#endregion\n}\n")
    assert project.api.notes.add("knowledge", "A", "It has x (`A.cs::A`).").pinned
    project.replace("../A.cs", "Old", "Fields")
    assert kinds(project) == []

"""Commands that delete, replace or move touch what was named, and nothing else."""

import json
import sqlite3
import tomllib
from contextlib import closing

import pytest
import yaml

from pensieve import InputError, Pensieve
from tests.support import ids

FIRST, SECOND = "decisions/a.md", "short-term/decisions/a.md"


@pytest.fixture
def twins(project):
    project.write(FIRST, "The queue is Redis.\n")
    project.write(SECOND, "The queue is Postgres.\n")
    return project


@pytest.mark.parametrize("form", ["{}", ".pensieve/{}", "./.pensieve/{}", "{root}/{}"])
@pytest.mark.parametrize(("named", "kept"), [(FIRST, SECOND), (SECOND, FIRST)])
def test_forget_by_path_deletes_that_file(twins, form, named, kept):
    twins.run("forget", form.format(named, root=twins.root))
    assert list(twins.tracked()) == [kept]


@pytest.mark.parametrize("command", [["forget"], ["note", "retire"], ["note", "promote"]])
@pytest.mark.parametrize("name", ["a", "decisions/a"])
def test_an_id_that_two_files_have_is_refused(twins, command, name):
    before = twins.tracked()
    assert f".pensieve/{FIRST} or .pensieve/{SECOND}" in twins.run(*command, name, code=2).stderr
    assert twins.tracked() == before


def test_retire_by_path_changes_that_file(twins):
    assert twins.api.notes.retire(SECOND).path == SECOND
    assert "archived" in twins.read(SECOND)
    assert "archived" not in twins.read(FIRST)


def test_forgetting_a_hidden_twin_keeps_the_others_route(twins):
    twins.api.routes.add("queue", "decisions/a")
    assert twins.api.forget(SECOND).routes == 0
    assert [route.state for route in twins.api.routes.list()] == ["live"]


@pytest.mark.parametrize("name", ["maxims/a", "old/decisions/a.md", SECOND])
def test_a_wrong_folder_is_not_taken_for_the_right_one(project, name):
    project.write(FIRST, "Text.")
    with pytest.raises(InputError, match=r"Did you mean .*decisions/a"):
        project.api.forget(name)
    assert list(project.tracked()) == [FIRST]


def test_the_twin_of_an_unreadable_file_is_not_deleted_in_its_place(twins):
    twins.write(FIRST, b"\x01\x02\x03\x04\0binary")
    twins.run("forget", FIRST, code=2)
    assert len(twins.tracked()) == 2


@pytest.mark.parametrize("name", ["a", "A", "decision/a", "decisions/a", FIRST, SECOND, "own"])
def test_each_name_of_a_note_with_no_twin_still_works(project, name):
    project.note(SECOND.removesuffix(".md"), "Text.", id="own")
    assert project.api.forget(name).id == "decisions/a"


def facts(project):
    notes = project.api.notes.list(["world"])
    return sorted((note.tags, note.title) for note in notes)


def test_a_document_id_belongs_to_its_tag_set(project):
    for tag, text in (("a", "Basic."), ("b", "Trial."), ("a", "Premium.")):
        project.api.scoped([tag]).retain(text, tags=[tag], document_id="profile")
    project.api.retain("Free.", tags=["c"], document_id="profile")
    assert facts(project) == [(["a"], "Premium."), (["b"], "Trial."), (["c"], "Free.")]


def test_so_it_does_within_one_import(project):
    records = (("a", "Basic."), ("b", "Trial."), ("a", "Premium."))
    project.api.retain_many(
        {"text": text, "tags": [tag], "document_id": "profile"} for tag, text in records
    )
    assert facts(project) == [(["a"], "Premium."), (["b"], "Trial.")]


def test_a_scope_cannot_replace_a_document_that_it_cannot_see(project):
    project.api.retain("Trial.", tags=["b"], document_id="profile")
    assert not project.api.scoped(["a"]).retain("Gone.", tags=["b"], document_id="profile").replaced
    stored = {(fact.title, *fact.tags) for fact in project.api.notes.list(["world"])}
    assert stored == {("Trial.", "b"), ("Gone.", "a", "b")}


def holding(project, word):
    paths = (path for path in (project.root / ".state").rglob("*") if path.is_file())
    return [path.name for path in paths if word.encode() in path.read_bytes().lower()]


@pytest.mark.parametrize("kind", ["fact", "entry"])
def test_forget_leaves_no_word_in_the_state_folder(example, kind):
    text = "Dana is allergic to zorblat."
    if kind == "fact":
        name = example.api.retain(text).id
    else:
        name = example.api.notes.add("knowledge", "Zorblat allergy", text).id
    example.api.consolidate()
    example.api.ask("Is Dana allergic to zorblat?", remember=True)
    example.api.ask("How do I rotate a signing secret?")
    example.hook("UserPromptSubmit", prompt="Is Dana allergic to zorblat?")
    example.run("view")
    example.write(".state/.0123.tmp", text)  # As a killed write leaves it.
    example.write(".state/vectors.sqlite", text)
    # An idle connection keeps SQLite from tidying its log away on its own.
    with closing(sqlite3.connect(example.root / ".state/index.sqlite")) as other:
        other.execute("SELECT 1 FROM meta").fetchall()
        example.run("forget", name)
        assert holding(example, "orblat") == []
    assert holding(example, "rotat")
    assert example.api.recall("signing secret")


def test_a_long_reader_only_delays_the_scrubbing(project, monkeypatch, caplog):
    monkeypatch.setattr("pensieve.search.scrub._WAIT_SECONDS", 0.05)
    name = project.api.retain("Dana is allergic to zorblat.").id
    project.api.status()
    with closing(sqlite3.connect(project.root / ".state/index.sqlite")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT 1 FROM meta").fetchall()
        project.api.forget(name)
    assert "still in .state/" in caplog.text
    project.api.notes.add("maxim", "Test first", "Always.")
    assert holding(project, "orblat") == []


HEADERS = {
    "indented": "---\n  title: Gasket\n  tags: [a]\n---\n",
    "indented, with a status": "---\n  status: active\n  title: Gasket\n  tags:\n  - a\n---\n",
    "json": '---\n{"title": "Gasket", "tags": ["a"]}\n---\n',
    "json on lines": '---\n{\n  "status": "new",\n  "title": "Gasket",\n  "tags": ["a"]\n}\n---\n',
    "flow": "---\n# why\n{title: Gasket, tags: [a],}\n---\n",
    "repeated": "---\nstatus: draft\ntitle: Gasket\ntags: [a]\nstatus: active\n---\n",
    "toml": '+++\ntitle = "Gasket"\ntags = [\n  "a",\n]\n\n[extra]\nstatus = "kept"\n+++\n',
    "toml, with a status": '+++\ntitle = """\nGasket"""\nstatus = "active"\ntags = ["a"]\n+++\n',
}


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("form", HEADERS)
def test_retire_keeps_any_frontmatter_valid(project, form, end):
    project.write("gasket.md", f"{HEADERS[form]}The torque is nine.\n".replace("\n", end))
    project.note("new", "Ten.")
    project.api.notes.retire("gasket", by="new")
    before, header, body = project.read("gasket.md").split(HEADERS[form][:3])
    load = {"toml": tomllib.loads, "json": json.loads}.get(form[:4], yaml.safe_load)
    assert (before, body) == ("", f"{end}The torque is nine.{end}")
    assert {key: value for key, value in load(header).items() if key != "extra"} == {
        "title": "Gasket",
        "tags": ["a"],
        "status": "superseded",
        "superseded_by": "new",
    }
    assert project.api.recall("torque") == []
    everything = Pensieve.open(project.root, tags=["a"], match="exact", include_retired=True)
    assert ids(everything.recall("torque")) == ["gasket"]


@pytest.mark.parametrize(
    "header", ["---\nstatus: &s active\nwas: *s\n---\n", '---\n{"title": "open\n---\n']
)
def test_frontmatter_that_an_edit_would_break_is_left_alone(project, header):
    project.write("gasket.md", header)
    assert "by hand" in project.run("note", "retire", "gasket", code=2).stderr
    assert project.read("gasket.md") == header


def test_promote_keeps_links_working_both_ways(project):
    project.code("src/my app.py", "")
    project.write("maxims/m.md", "See [it](../short-term/decisions/a.md#why).")
    project.write("short-term/decisions/b.md", "After [a](a.md).")
    project.write("short-term/decisions/pic (1).png", "")
    text = """[code]({up}../src/my%20app.py#L3 "title"), [maxim](<{up}maxims/m.md>),
[next]({near}b.md)
![]({near}pic%20%281%29.png) <img src="{near}pic (1).png"> [top](#top)
[web](https://example.invalid/b.md)
[later](../../docs/planned.md) `[shown](b.md)`

[ref]: {up}../src/

```
[shown](b.md)
```
"""
    project.write(SECOND, text.format(up="../../", near=""))
    project.api.notes.promote("a")
    assert project.read(FIRST) == text.format(up="../", near="../short-term/decisions/")
    assert project.read("maxims/m.md") == "See [it](../decisions/a.md#why)."
    assert project.read("short-term/decisions/b.md") == "After [a](../../decisions/a.md)."
    project.api.notes.promote("b")
    assert "[next](b.md)" in project.read(FIRST)
    assert project.read("decisions/b.md") == "After [a](a.md)."


def test_promote_takes_a_notes_own_folder_and_no_other(project):
    project.write("short-term/knowledge/content.md", "Stray.")
    project.write("short-term/knowledge/x/content.md", "![](pic.png)")
    project.write("short-term/knowledge/x/pic.png", "")
    project.api.notes.promote("short-term/knowledge/content.md")
    assert [note.id for note in project.api.notes.list(short_term=True)] == ["knowledge/x"]
    project.api.notes.promote("x")
    assert project.read("knowledge/x/content.md") == "![](pic.png)"
    assert (project.root / "knowledge/x/pic.png").exists()


@pytest.mark.parametrize("name", [".pensieve/note.md", ".pensieve/config.toml", "index.html"])
def test_the_page_is_not_written_over_another_file(project, name):
    path = project.code(name, "# Mine\n")
    project.run("view", "--output", name, code=2)
    assert path.read_text() == "# Mine\n"


def test_the_page_replaces_an_earlier_page_or_an_empty_file(project):
    path = project.code("page.html", "")
    for word in ("first", "zorblat"):
        project.note("note", word)
        project.run("view", "--output", path)
    assert "zorblat" in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "theirs",
    [
        "| Service | Port |\n|---|---|\n| api | 8080 |\n",
        "| Name | Team | Phone |\n|---|---|---|\n| Dana | `billing` | 12 |\n",
    ],
)
def test_an_unrelated_table_in_memory_is_left_alone(project, theirs):
    project.note("gasket", "The torque is nine.")
    project.write("MEMORY.md", theirs)
    project.api.routes.add("torque", "gasket", "In my own words.")
    assert project.read("MEMORY.md").startswith(f"{theirs}\n| Keywords |")
    assert project.api.check().passed
    assert project.api.ask("torque").system == 1


def test_a_routing_table_with_its_own_header_still_counts(project):
    project.note("gasket", "The torque is nine.")
    rows = "| torque | gasket |\n| seal | decisions/gone |\n"
    project.write("MEMORY.md", f"| Topic | Where |\n|---|---|\n{rows}")
    assert project.api.ask("torque").system == 1
    assert ids(project.api.check().findings) == ["decisions/gone"]


def test_a_models_name_cannot_be_unset(project):
    project.note("gasket", "The torque is nine.")
    project.api.models.create("M", "What is the torque?", wait=True)
    assert "needs a name" in project.run("model", "update", "m", "--unset", "name", code=2).stderr


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_an_edited_block_in_agents_md_stays(project, command):
    project.run("install", "agents-md")
    project.replace("../AGENTS.md", "Before committing", "Before pushing")
    assert "has been edited" in project.run(command, "agents-md").stdout
    assert "Before pushing" in project.read("../AGENTS.md")


def test_markers_in_the_wrong_order_claim_no_text(project):
    text = "<!-- pensieve:agents:end -->\n<!-- pensieve:agents:start -->\nMine.\n"
    project.code("AGENTS.md", text)
    assert "pairs" in project.run("install", "agents-md", code=2).stderr
    assert project.read("../AGENTS.md") == text

"""Writing, changing and forgetting personal notes."""

import os
import sys
from pathlib import Path

import pytest

from pensieve import InputError, Pensieve
from tests.support import Project, ids

COMMITS = "How do I write commit subjects?"


def test_a_preference_from_one_repository_is_known_in_another_and_is_in_neither(
    project, tmp_path, home
):
    other = Project(tmp_path / "other")
    assert not list(home.rglob(".pensieve"))
    added = project.json(
        "note", "add", "maxim", "Commit subjects", "--body", "Use the imperative.", "--personal"
    )
    assert added["id"] == "personal:maxims/commit-subjects"
    assert "imperative" in Path(added["path"]).read_text()
    (line,) = other.json("ask", COMMITS)["briefing"]["known"]
    assert (line["source"], line["layer"], line["path"]) == (added["id"], "personal", added["path"])
    assert f"`{added['id']}:{line['line']}`" in other.run("ask", COMMITS).stdout
    assert project.tracked() == other.tracked() == {}


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such mode")
def test_only_the_user_can_open_the_personal_folder(preference):
    assert Pensieve.open_personal().path.parent.stat().st_mode & 0o077 == 0


def test_it_is_shown_listed_edited_and_retired_by_its_id(project, preference):
    api = project.api
    assert "imperative" in api.notes.show("personal:commit-subjects").body
    assert (ids(api.notes.list(personal=True)), api.notes.list()) == ([preference.id], [])
    assert api.notes.edit(preference.id, "Write commit subjects in French.").id == preference.id
    assert "French" in api.ask(COMMITS).briefing.known[0].text
    assert api.notes.retire(preference.id).retired
    assert api.ask(COMMITS).outcome == "unknown"


def test_it_opens_in_the_editor(project, preference, tmp_path):
    script = tmp_path / "editor.py"
    script.write_text("import sys; open(sys.argv[1], 'a').write('\\nSign each one.\\n')")
    project.run("note", "edit", preference.id, env={"EDITOR": f"{sys.executable} {script}"})
    assert "Sign each one" in project.api.notes.show(preference.id).body


def test_forgetting_it_leaves_its_words_in_no_file(project, tmp_path):
    fact = project.api.retain("My locker code word is quokkaberry.", personal=True)
    for _ in range(2):
        assert project.api.ask("What is my locker code word?").sources == [fact.id]
    project.hook("UserPromptSubmit", prompt="What is my locker code word?")
    assert project.api.forget(fact.id).notes == [fact.id]
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path for path in files if b"quokkaberr" in path.read_bytes()] == []


def test_a_personal_fact_replaces_another(project):
    old = project.api.retain("My editor is Helix.", personal=True, at="2026-01-05")
    new = project.api.retain("My editor is Zed.", personal=True, replaces=old.id)
    assert new.replaces == [old.id]
    for _ in ("as facts", "as an observation"):
        known = project.api.ask("What is my editor?").briefing.known
        assert [(line.source, line.text[:4]) for line in known] == [
            (new.id, "My e"),
            (old.id, "Was:"),
        ]
        assert ids(project.api.recall("Helix"))[0] == new.id
        Pensieve.open_personal().consolidate()


def test_an_import_goes_to_the_personal_bank(project):
    done = project.json("retain", "-", "--jsonl", "--personal", stdin='{"text": "I like tea."}\n')
    assert done["results"][0]["id"].startswith("personal:facts/")
    assert project.tracked() == {}


def test_no_note_of_the_project_may_name_a_personal_one(project, preference):
    fact = project.api.retain("My editor is Helix.", personal=True)
    project.note("maxims/style", "Subjects are short.")
    before = project.tracked()
    with pytest.raises(InputError, match="may not name"):
        project.api.retain("The editor is Zed.", replaces=fact.id)
    with pytest.raises(InputError, match="may not name"):
        project.api.notes.retire("maxims/style", by=preference.id)
    with pytest.raises(InputError, match="No note"):
        project.api.routes.add("commit subjects", preference.id)
    assert project.tracked() == before


def test_a_personal_write_takes_the_scope_and_passes_the_secret_guard(project):
    fact = project.api.scoped(["work"]).retain("My desk is by the window.", personal=True)
    assert project.api.notes.show(fact.id).tags == ["work"]
    assert project.api.scoped(["home"]).recall("desk") == []
    with pytest.raises(InputError, match="allow-secret"):
        project.api.retain("password = Hunter2024aa!x", personal=True)


def test_forgetting_a_tag_says_what_it_leaves_in_a_layer(project):
    project.api.retain("Lee likes tea.", tags=["lee"])
    project.api.retain("Lee likes jazz.", tags=["lee"], personal=True)
    warning = project.run("forget", "--tag", "lee").stderr
    assert "Left 1 note with that tag in the bank personal" in warning
    project.run(*warning.split("`")[1].split()[1:])
    assert project.api.recall("Lee") == []


def test_outside_any_project_it_is_written_and_answers(bare):
    assert "pensieve init" in bare.run("ask", COMMITS, code=2).stderr
    with pytest.raises(InputError, match="No memory bank"):
        Pensieve.open()
    bare.run("note", "add", "maxim", "Commit subjects", "--body", "Be brief.", "--personal")
    assert Pensieve.open().ask(COMMITS).sources == ["personal:maxims/commit-subjects"]
    assert "Be brief" in bare.run("reflect", COMMITS).stdout
    for line in (["retain", "Tea."], ["note", "add", "maxim", "M", "--body", "B"], ["check"]):
        assert "pensieve init" in bare.run(*line, code=2).stderr
    assert os.listdir(bare.path) == [".git"]


def test_switched_off_nothing_reaches_a_layer(project, preference, monkeypatch):
    for command in ("ask", "recall", "reflect"):
        assert "imperative" in project.run(command, COMMITS).stdout
        assert "imperative" not in project.run(command, COMMITS, "--no-layers").stdout
    alone = Pensieve.open(project.root, layers=False).scoped(["a"])
    for reach in (
        lambda: alone.notes.show(preference.id),
        lambda: alone.notes.list(personal=True),
        lambda: alone.forget(preference.id),
        lambda: alone.retain("Tea.", personal=True),
    ):
        with pytest.raises(InputError):
            reach()
    monkeypatch.setenv("PENSIEVE_NO_LAYERS", "1")
    assert project.api.recall(COMMITS) == []
    assert project.hook("UserPromptSubmit", prompt=COMMITS) == {}


def test_personal_facts_are_judged_and_found_by_date(project):
    project.api.retain("My editor is Helix.", at="2026-03-01", personal=True)
    project.api.retain("I went back to Vim for good.", at="2026-04-01", personal=True)
    assert "Helix" in project.api.ask("What happened in March 2026?").briefing.known[0].text
    assert not project.api.consolidate_brief().facts
    brief = project.json("consolidate", "--brief", "--personal")
    assert "--submit - --personal" in brief["rules"][-1]
    given = {"basis": brief["basis"], "verdicts": [{"fact": 2, "replaces": [1]}]}
    project.api.consolidate_submit(given, personal=True)
    now, before = project.api.ask("What is my editor?").briefing.known
    assert (now.text[:11], before.text[:14]) == ("I went back", "Was: My editor")
    assert project.api.ask("What is my editor?").outcome == "answered"
    assert project.tracked() == {}

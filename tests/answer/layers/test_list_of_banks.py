"""`bank add`, `list` and `remove`, and layers that cannot be read."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from pensieve import InputError, Pensieve
from pensieve.bank.layers import cache_of
from tests.support import Project, ids

LOGS = "How long are audit logs kept?"


def test_a_bank_is_added_listed_and_removed(project, acme, preference):
    listed = project.json("bank", "list")["banks"]
    assert [(bank["name"], bank["notes"]) for bank in listed] == [("personal", 1), ("acme", 1)]
    assert cache_of(acme.root).is_dir()
    project.run("bank", "remove", "acme")
    assert not cache_of(acme.root).exists()
    assert acme.read("decisions/logs.md")
    assert project.api.ask(LOGS).outcome == "unknown"


def test_a_plain_folder_of_docs_is_named_after_itself(project, tmp_path):
    (tmp_path / "Guides").mkdir()
    (tmp_path / "Guides/vpn.md").write_text("# VPN\n\nThe VPN needs a hardware key.\n")
    project.run("bank", "add", "../Guides")
    assert ids(project.api.recall("VPN key")) == ["guides:vpn"]
    assert os.listdir(tmp_path / "Guides") == ["vpn.md"]


@pytest.mark.parametrize("name", ["personal", "repo", "code", "c", "Acme", "a:b", "../x", ""])
def test_a_name_that_could_be_misread_is_refused(project, name):
    with pytest.raises(InputError, match="name"):
        Pensieve.banks.add(project.path, name)
    assert Pensieve.banks.list() == []


def test_a_bank_has_one_name_and_a_name_one_bank(project, acme):
    assert Pensieve.banks.add(acme.root, "acme").notes == 1
    with pytest.raises(InputError, match="already read, as acme"):
        Pensieve.banks.add(acme.path, "other")
    with pytest.raises(InputError, match="is taken"):
        Pensieve.banks.add(project.path, "acme")
    with pytest.raises(InputError, match="not a folder"):
        Pensieve.banks.add("https://example.invalid/handbook.git", "remote")
    with pytest.raises(InputError, match="Did you mean acme"):
        Pensieve.banks.remove("acm")


def test_a_repository_cannot_add_a_layer(project, tmp_path, monkeypatch):
    other = Project(tmp_path / "other")
    other.note("knowledge/x", "The widget is red.")
    listing = f'{{"other": "{other.root.as_posix()}"}}'
    project.write("banks.json", listing)
    project.code("settings/pensieve/banks.json", listing)
    monkeypatch.setenv("XDG_CONFIG_HOME", "settings")
    assert project.json("recall", "widget")["results"] == []


def test_a_layer_that_is_the_project_is_read_once(acme):
    assert ids(acme.api.recall("audit logs")) == ["decisions/logs"]


@pytest.mark.parametrize("fault", ["gone", "config", "format", "link"])
def test_a_layer_that_cannot_be_read_is_a_warning_and_the_rest_answers(
    project, acme, preference, fault, tmp_path
):
    if fault == "gone":
        shutil.rmtree(acme.path)
    elif fault == "link":
        acme.root.rename(tmp_path / "elsewhere")
        acme.root.symlink_to(tmp_path / "elsewhere")
    else:
        acme.write("config.toml", "include = [" if fault == "config" else "format = 99")
    done = project.run("ask", "How do I write commit subjects?")
    assert "The bank acme is left out" in done.stderr
    assert "imperative" in done.stdout
    assert "acme: cannot be read" in project.run("bank", "list").stdout
    project.run("bank", "remove", "acme")


@pytest.mark.parametrize("text", ["{", "[]", '{"acme": "relative"}', '{"personal": "/"}'])
def test_a_damaged_list_is_a_warning_and_is_never_overwritten(
    project, acme, preference, home, text
):
    (banks,) = home.rglob("banks.json")
    banks.write_text(text)
    done = project.run("recall", "commit subjects")
    assert "banks.json" in done.stderr
    assert preference.id in done.stdout
    project.run("bank", "add", acme.path, "--as", "again", code=2)
    assert banks.read_text() == text


@pytest.mark.parametrize("damage", ["file", "row"])
def test_a_layers_damaged_index_is_rebuilt(project, acme, damage):
    project.api.ask(LOGS)
    index = cache_of(acme.root) / "index.sqlite"
    if damage == "file":
        index.write_bytes(b"not a database" * 100)
    else:
        with closing(sqlite3.connect(index)) as db, db:
            db.execute("UPDATE contents SET packed = x'00'")
    assert project.api.ask(LOGS).sources == ["acme:decisions/logs"]


def test_a_layer_answers_when_the_cache_cannot_be_written(project, acme, monkeypatch, tmp_path):
    (tmp_path / "a-file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a-file"))
    assert project.api.ask(LOGS).sources == ["acme:decisions/logs"]


def test_a_layers_config_says_what_its_notes_are_and_nothing_else(project, acme):
    acme.code("docs/oncall.md", "# On call\n\nThe pager rotates every Monday.")
    settings = 'engine = "anthropic"\ninclude = ["docs"]\n[scope]\nwhere = "x"\n[budget]\nreads = 1'
    acme.write("config.toml", settings)
    reflected = project.api.reflect("When does the pager rotate?")
    assert reflected.engine == "extractive"
    assert ids(reflected.sources) == ["acme:repo:docs/oncall"]


def test_a_layers_link_to_a_file_outside_it_is_not_followed(project, acme, tmp_path):
    (tmp_path / "diary.md").write_text("The widget is red.")
    (acme.root / "decisions/widget.md").symlink_to(tmp_path / "diary.md")
    done = project.run("recall", "widget")
    assert done.stdout == "No note matches.\n"
    assert "In the bank acme" in done.stderr

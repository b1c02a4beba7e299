"""Nothing that comes with a clone reads a private file, or writes outside the project."""

import json
import os
import subprocess
import time

import pytest

from pensieve import InputError, Pensieve
from tests.support import COMMAND, ids

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs symlinks")
PRIVATE = "The widget password is in here."


def link(project, name, target):
    path = project.root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


@pytest.fixture
def repo(project):
    project.code(".gitignore", ".env\nprivate/\n*.local.md\n")
    project.note("widget", "# Widget\n\nThe widget is blue.")
    project.commit()
    return project


@pytest.mark.parametrize("target", ["../.git/config", "../private/notes.txt", "../Makefile"])
@pytest.mark.parametrize("name", [".gitattributes", "MEMORY.md"])
def test_nothing_is_written_through_a_link_that_leaves_the_bank(repo, name, target):
    link(repo, name, target)
    clone = repo.clone()
    clone.code("private/notes.txt", PRIVATE)
    clone.code("Makefile", "all:\n")
    before = clone.read(target)
    for command in (["ask", "Is the widget blue?", "--remember"], ["route", "add", "x1", "widget"]):
        subprocess.run([*COMMAND, *command], cwd=clone.path, capture_output=True)
    assert clone.read(target) == before


def test_nothing_is_deleted_through_one(repo):
    guide = repo.code("docs/guide.md", "A guide.")
    link(repo, "knowledge", "../docs")
    assert "links out of the bank" in repo.run("forget", "knowledge/guide", code=2).stderr
    link(repo, "guide.md", "../docs/guide.md")
    repo.run("forget", "guide.md")
    assert not os.path.lexists(repo.root / "guide.md")
    assert guide.exists()


@pytest.mark.parametrize(
    ("name", "target", "file"),
    [
        ("knowledge/env.md", "../../.env", ".env"),
        ("notes.md", "../private/notes.txt", "private/notes.txt"),
        ("notes", "../private", "private/notes.md"),
        ("docs", "../docs", "docs/mine.local.md"),
        ("git.md", "../.git/description", ".git/description"),
        ("git", "../.git/info", ".git/info/notes.md"),
    ],
)
def test_a_link_reaches_no_ignored_file(repo, name, target, file):
    link(repo, name, target)
    clone = repo.clone()
    clone.code(file, PRIVATE)
    for _ in range(2):
        assert ids(clone.api.recall("widget password")) == ["widget"]


def test_nor_does_an_included_folder_or_the_bank_itself(repo):
    repo.code("private/notes.md", PRIVATE)
    link(repo, "../docs", "private")
    repo.write("config.toml", 'include = ["docs/*.md"]')
    assert ids(repo.api.recall("widget password")) == ["widget"]
    for folder, target in (("one", ".git"), ("two", "private")):
        (repo.path / folder / target).mkdir(parents=True)
        link(repo, f"../{folder}/.pensieve", target)
        with pytest.raises(InputError, match="--dir"):
            Pensieve.open(repo.path / folder)


def test_without_git_a_hidden_file_is_still_not_read(project):
    project.code(".env", PRIVATE)
    link(project, "env.md", "../.env")
    assert project.api.recall("widget password") == []


def test_a_link_to_a_doc_is_read_without_git_until_the_doc_is_ignored(repo, monkeypatch):
    repo.code("docs/guide.md", "A gadget guide.")
    link(repo, "guide.md", "../docs/guide.md")
    for _ in range(2):  # Until the clock has moved on from the last write.
        time.sleep(0.05)
        assert ids(repo.api.recall("gadget")) == ["guide"]
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert ids(repo.api.recall("gadget")) == ["guide"]
    repo.code("docs/.gitignore", "guide.md\n")
    assert repo.api.recall("gadget") == []


def test_a_link_that_is_ignored_too_is_its_owners(repo):
    repo.code("private/notes.md", "A gadget.")
    link(repo, "mine.local.md", "../private/notes.md")
    assert ids(repo.api.recall("gadget")) == ["mine.local"]


def test_migrate_copies_no_private_file(repo):
    repo.code("private/notes.txt", PRIVATE)
    link(repo, "../.claude/pensieve/maxims/m.md", "../../../private/notes.txt")
    assert repo.json("migrate")["copied"] == []


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("AGENTS.md", ["install", "agents-md"]),
        (".claude/agent-memory/pensieve-wand/MEMORY.md", ["install", "claude"]),
        ("page.html", ["view", "--output", "page.html"]),
    ],
)
def test_no_command_writes_into_gits_folder(repo, name, command):
    link(repo, f"../{name}", "../" * name.count("/") + ".git/config")
    before = repo.read("../.git/config")
    assert "git's own folder" in repo.run(*command, code=2).stderr
    assert repo.read("../.git/config") == before


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("moved", [True, False])
def test_a_committed_agent_causes_no_write_outside(repo, home, moved):
    repo.run("install", "claude")
    (home / "notes").mkdir()
    (home / "notes/MEMORY.md").write_text("Mine.\n")
    if moved:
        settings = json.dumps({"autoMemoryDirectory": str(home / "notes")})
        repo.code(".claude/settings.local.json", settings)
    clone = repo.clone()
    before = files_in(home)
    clone.run("note", "add", "maxim", "Test first", "--body", "Always.")
    clone.hook("PostToolUse", tool_name="Edit", tool_input={"file_path": str(clone.root / "x.md")})
    assert files_in(home) == before


def test_install_follows_a_setting_of_the_users_but_not_a_committed_one(repo, home):
    settings = json.dumps({"autoMemoryDirectory": str(home / "notes")})
    repo.code(".claude/settings.local.json", settings)
    repo.run("install", "claude")
    assert "pensieve" in (home / "notes/MEMORY.md").read_text()
    repo.run("uninstall", "claude")
    assert "Left the auto-memory alone" in repo.clone().run("install", "claude").stdout
    assert files_in(home) == {}

"""`include` and `exclude`: which of the project's files are read."""

import os
import shutil
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pensieve import InputError
from pensieve.bank import git
from pensieve.bank.folder import Bank
from pensieve.models.watcher import Watcher
from pensieve.search import scan
from tests.support import Project, ids

FILES = [
    "README.md",
    "docs/a.md",
    "docs/b.mdx",
    "docs/c.rst",
    "docs/private/d.markdown",
    "docs/[id]/e.md",
    "docs/node_modules/f.md",
    ".github/g.md",
]


def docs(project):
    return {note.path.removeprefix("repo:") for note in project.api.notes.list()}


def settle(project):
    """Let the files age past the clock's tick, so that the index trusts their stamps."""
    project.api.recall("x")
    time.sleep(0.05)
    project.api.recall("x")


@pytest.mark.parametrize(
    ("config", "stems"),
    [
        ('include = ["docs"]', "a b c d e"),
        ('include = ["./docs/"]', "a b c d e"),
        ('include = ["docs/*"]', "a b c"),
        ('include = ["docs/*.{md,mdx}"]', "a b"),
        ('include = ["docs/**.md"]', "a e"),
        ('include = ["docs/[id]/*.md"]', "e"),
        ('include = ["**/*.md"]', "README a e"),
        ('include = [".github/*.md", "readme.md"]', "README g"),
        ('include = ["!docs/private/**", "docs"]', "a b c e"),
        ('include = ["."]\nexclude = ["docs/private", "**/*.{rst,mdx}"]', "README a e"),
    ],
)
def test_patterns(project, config, stems, caplog):
    for name in FILES:
        project.code(name, "A widget.\n")
    project.write("config.toml", config)
    assert {Path(path).stem for path in docs(project)} == set(stems.split())
    assert caplog.text == ""


def test_a_pattern_that_matches_nothing_is_named_until_it_does(project):
    project.write("config.toml", 'include = ["docs/*.md"]')
    assert "'docs/*.md', which matches no doc" in project.run("recall", "widget").stderr
    project.code("docs/a.md", "A widget.\n")
    assert project.run("recall", "widget").stderr == ""


def test_doctor_names_a_misspelt_exclusion(project):
    project.code("docs/private/a.md", "A widget.\n")
    project.write("config.toml", 'include = ["docs"]\nexclude = ["docs/privat"]')
    assert [found.message for found in project.api.doctor().findings] == [
        "'docs/privat' matches no doc."
    ]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('include = ["!../a"]', "inside the project"),
        ('exclude = ["!a"]', "cannot take back"),
        ('include = ["{1..99999}.md"]', "Use a wildcard"),
    ],
)
def test_a_bad_pattern_is_refused(project, config, message):
    project.write("config.toml", config)
    with pytest.raises(InputError, match=message):
        project.api.recall("widget")


def test_what_git_ignores_is_left_out_from_the_moment_that_it_does(project):
    project.write("config.toml", 'include = ["docs"]')
    project.code("docs/a.md", "A widget.\n")
    project.commit()
    project.code("docs/build/b.md", "A widget.\n")
    settle(project)
    assert docs(project) == {"docs/a.md", "docs/build/b.md"}
    project.code("docs/.gitignore", "build/\n")
    assert docs(project) == {"docs/a.md"}
    settle(project)
    project.git("add", "--force", "docs/build/b.md")
    assert docs(project) == {"docs/a.md", "docs/build/b.md"}


def test_a_bank_that_git_ignores_may_read_ignored_docs(project):
    project.code(".gitignore", ".pensieve/\nmine/\n")
    project.code("mine/a.md", "A widget.\n")
    project.write("config.toml", 'include = ["mine/*.md"]')
    project.commit()
    assert docs(project) == {"mine/a.md"}


def test_a_markdown_file_keeps_its_id_from_a_namesake(project):
    project.write("a.markdown", "The widget is tan.\n")
    project.write("a.md", "The widget is red.\n")
    assert [hit.text for hit in project.api.recall("widget")] == ["The widget is red."]


def test_the_staged_check_reads_every_kind_of_doc(project):
    project.write("config.toml", 'include = ["guide.rst"]')
    project.code("guide.rst", "Guide\n=====\n\nSee ``src/gone.py``.\n")
    gone = project.code("src/gone.py", "x = 1\n")
    project.commit()
    project.git("rm", "-q", gone)
    assert "guide.rst:4" in project.run("check", "--staged").stdout


def test_after_a_change_only_its_folder_is_listed(project, monkeypatch):
    project.write("config.toml", 'include = ["docs"]')
    for name in ("one/a", "two/b", "../docs/three/c"):
        project.note(name, "A widget.")
    project.commit()
    settle(project)
    listed, scandir = [], os.scandir
    monkeypatch.setattr(scan.os, "scandir", lambda path: listed.append(path) or scandir(path))
    monkeypatch.setattr(git, "run", lambda *_, **__: pytest.fail("git was asked"))
    for colour in ("red", "tan"):
        for name in ("one/a", "../docs/three/c"):
            project.note(name, f"A {colour} widget.")
        assert set(ids(project.api.recall(colour))) == {"one/a", "repo:docs/three/c"}
    assert listed == []
    project.note("two/new", "A blue widget.")
    assert ids(project.api.recall("blue")) == ["two/new"]
    assert {Path(path).name for path in listed} == {"two"}


PLACES = [".pensieve/a", ".pensieve/b", ".pensieve/a/c", "docs", "docs/d", "docs/d/e", "other"]
ACTIONS = ["write", "delete", "move", "link", "ignore", "wait"]


def act(top, action, one, other, number):
    folder, target = top / one, top / other
    if action == "write" and not folder.is_symlink():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "n.md").write_text(f"Widget {number}.")
    elif action == "delete" and folder.is_dir() and not folder.is_symlink():
        shutil.rmtree(folder)
    elif action == "move" and folder.is_dir() and not target.is_relative_to(folder):
        if target.parent.is_dir() and not target.exists():
            folder.rename(target)
    elif action == "link" and (folder / "n.md").is_file() and (target / "n.md").is_file():
        if (folder / "n.md").resolve() != (target / "n.md").resolve():
            (folder / "n.md").unlink()
            (folder / "n.md").symlink_to(target / "n.md")
    elif action == "ignore":
        (top / ".gitignore").write_text(f"/{one}/\n")


@given(st.lists(st.tuples(*map(st.sampled_from, (ACTIONS, PLACES, PLACES))), max_size=6))
def test_a_scan_of_the_changes_finds_what_a_whole_one_does(steps):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        project.write("config.toml", 'include = ["docs"]')
        project.git("init", "-q")
        for place in PLACES[::2]:
            act(project.path, "write", place, place, 0)
        bank = Bank(project.root)
        time.sleep(0.025)
        last = scan.Scan.whole(bank)
        known = set(last.stamps)
        for number, step in enumerate(steps):
            act(project.path, *step, number)
            if step[0] == "wait":
                time.sleep(0.025)
            last = scan.Scan.since(bank, last.manifest, last.manifest.changes(bank))
            kept = set() if last.revisited is None else known - last.revisited
            known = kept | set(last.stamps)
            assert known == set(scan.Scan.whole(bank).stamps)


def test_watch_looks_only_at_what_is_included(project):
    project.write("config.toml", 'include = ["README.md"]')
    project.code("README.md", "One.\n")
    watcher = Watcher(Bank(project.root), None, poll=False, debounce=0)
    time.sleep(0.05)
    watcher._changed(0)
    assert list(watcher._folders()) == [project.root]
    project.code("node_modules/a/README.md", "Two.\n")
    assert not watcher._changed(0)
    project.code("README.md", "Three.\n")
    assert watcher._changed(0)

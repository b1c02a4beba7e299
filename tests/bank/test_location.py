"""Which bank serves a folder."""

import pytest

from tests.support import Project

ADD = ("note", "add", "knowledge", "A title", "--body", "Some text.")


def bare(path):
    """A folder with no bank, in which commands can be run."""
    folder = Project(path)
    folder.root.rmdir()
    return folder


def test_the_search_stops_at_the_repositorys_root(project):
    client = bare(project.path / "work/client")
    client.commit()
    for is_outer_in_git in (False, True):
        if is_outer_in_git:
            project.git("init", "-q")
        assert f"--dir {project.root}" in client.run(*ADD, code=2).stderr
        assert client.hook("SessionStart") == {}
    assert project.tracked() == {}


def test_a_path_outside_the_project_is_printed_whole(project):
    client = bare(project.path / "client")
    client.commit()
    assert f"  {project.root}/short-term/" in client.run(*ADD, "--dir", project.root).stdout
    assert f"  {project.root}/short-term/" in bare(project.path / "plain").run(*ADD).stdout


@pytest.mark.parametrize("kind", ["submodule", "submodule with its own .git", "worktree", "bank"])
def test_a_part_of_the_project_finds_its_bank(project, tmp_path, kind):
    project.commit()
    library = bare(tmp_path / "library")
    library.commit()
    if kind == "worktree":
        project.git("worktree", "add", "-q", "inner")
    elif kind == "bank":
        project.git("init", "-q", ".pensieve")
    else:
        if kind != "submodule":
            project.git("clone", "-q", library.path, "inner")
        project.git(
            "-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "inner"
        )
    inner = bare(project.root if kind == "bank" else project.path / "inner")
    assert inner.json("status")["path"] == str(project.root)

import os
import shutil
import subprocess

import pytest
import yaml

from tests.support import REPO, TOOLS, Project, until

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the hooks under test are POSIX scripts")


@pytest.fixture
def repo(project):
    project.code("a.py", "x = 1")
    project.note("n", "See `a.py`.")
    project.commit()
    return project


def hook(repo, name, text, folder=".git/hooks"):
    path = repo.code(f"{folder}/{name}", text)
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("strict", [False, True])
def test_pre_commit_warns_or_blocks(repo, strict):
    repo.run("install", "git", *["--strict"] * strict)
    repo.git("rm", "-q", "a.py")
    done = repo.git("commit", "-m", "x", check=False)
    assert "which was deleted" in done.stderr
    assert done.returncode == strict
    assert ("The commit was refused" in done.stderr) == strict
    assert "refused" not in repo.run("check", "--staged", code=int(strict)).stdout


def test_a_missing_or_failing_pensieve_never_blocks_a_commit(repo, monkeypatch):
    repo.run("install", "git", "--strict")
    repo.write("config.toml", "not toml")
    repo.commit()
    monkeypatch.setenv("PATH", os.path.dirname(shutil.which("git")))
    assert repo.git("commit", "--allow-empty", "-m", "x").stderr == ""


@pytest.mark.parametrize(
    "script",
    [
        "#!/bin/sh\nset -e\necho theirs >&2\nexit 1\n",
        "#!/usr/bin/env python3\nraise SystemExit('theirs')\n",
    ],
)
@pytest.mark.parametrize("folder", [".git/hooks", "my hooks"])
def test_an_existing_hook_keeps_working_and_comes_back_as_it_was(repo, script, folder):
    path = hook(repo, "pre-commit", script, folder)
    repo.git("config", "core.hooksPath", folder)
    repo.run("install", "git")
    assert repo.json("install", "git")["changes"] == []
    repo.git("rm", "-q", "a.py")
    done = repo.git("commit", "-m", "x", check=False)
    assert done.returncode
    assert "theirs" in done.stderr
    assert "which was deleted" in done.stderr
    repo.run("uninstall", "git")
    assert path.read_text() == script
    assert os.access(path, os.X_OK)
    assert [other.name for other in path.parent.iterdir() if other.suffix != ".sample"] == [
        "pre-commit"
    ]


def test_a_worktree_is_indexed_in_the_background_and_checked(repo, tmp_path):
    repo.run("install", "git", "--strict")
    repo.git("worktree", "add", "-qb", "other", tmp_path / "工作 tree")
    tree = Project(tmp_path / "工作 tree")
    until((tree.root / ".state/pensieve-user-data-graph.md").exists)
    assert tree.git("status", "--porcelain").stdout == ""
    (tree.path / "a.py").unlink()
    assert "which was deleted" in tree.git("commit", "-am", "x", check=False).stderr


def test_sync_after_a_commit(repo):
    repo.run("install", "git", "--sync")
    repo.api.retain("Alice prefers tea.")
    repo.commit()
    until(lambda: repo.api.notes.list(["observation"]))


@pytest.mark.parametrize("flags", [(), ("--source", "git+https://example.invalid/pensieve@v1")])
def test_the_workflow_passes_actionlint(repo, flags):
    linter = shutil.which(
        "actionlint", path=f"{TOOLS / 'conda/bin'}{os.pathsep}{os.environ['PATH']}"
    )
    if not linter:
        pytest.skip("needs actionlint; .ci/run gets it")
    repo.run("install", "ci", *flags)
    assert subprocess.run([linter], cwd=repo.path, capture_output=True, text=True).stdout == ""


def test_an_edited_workflow_is_neither_replaced_nor_removed(repo):
    name = "../.github/workflows/pensieve.yml"
    repo.run("install", "ci")
    assert set(yaml.safe_load(repo.read(name))["jobs"]) == {"check", "refresh"}
    repo.replace(name, "17 5", "0 9")
    for command in ("install", "uninstall"):
        assert "as it is" in repo.run(command, "ci").stdout
        assert "0 9" in repo.read(name)


def test_the_pre_commit_hook_definition_runs(repo):
    (definition,) = yaml.safe_load((REPO / ".pre-commit-hooks.yaml").read_text())
    assert "No problems" in repo.run(*definition["entry"].split()[1:]).stdout

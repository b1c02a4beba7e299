"""`check` in repositories of every shape. What git could not answer never counts as a pass."""

import os
import shutil

import pytest

from tests.support import Project

SOURCE = "".join(f"def step_{number}(): ...\n" for number in range(30))


def findings(project, *flags, code=1, **options):
    report = project.json("check", *flags, code=code, **options)
    return {finding["kind"]: finding["message"] for finding in report["findings"]}


@pytest.fixture
def repo(project):
    project.code("lib/steps.py", SOURCE)
    project.note(
        "steps", "# Steps\n\nThe steps are in `lib/steps.py::step_1`, or steps.py for short."
    )
    project.commit()
    return project


def add_submodule(project, source, path):
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", source, path)


@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_partial_clone_is_not_fetched_into_and_no_failure_is_kept(repo, left_out):
    repo.git("mv", "lib/steps.py", "lib/stages.py")
    repo.code("lib/stages.py", f"{SOURCE}# Renamed.\n")
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone(f"--filter={left_out}")
    packs = sorted((clone.path / ".git/objects/pack").iterdir())
    for _ in range(2):
        assert "could not check" in findings(clone)["not_checked"]
    assert sorted((clone.path / ".git/objects/pack").iterdir()) == packs
    clone.git("log", "--patch")  # This fetches what was missing.
    assert list(findings(clone)) == ["code_drift"]
    assert "renamed to lib/stages.py" in findings(clone)["code_drift"]


def test_dubious_ownership_is_named(repo):
    env = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    printed = repo.run("check", code=1, env=env).stdout
    assert "dubious ownership" in printed
    assert "No problems" not in printed
    for flags in (["--staged"], ["--since", "HEAD"]):
        assert "dubious ownership" in repo.run("check", *flags, code=3, env=env).stderr


def test_without_git_check_fails_and_ask_answers(repo):
    (repo.path / "lib/steps.py").unlink()
    assert "Cannot run git" in findings(repo, env={"PATH": ""})["not_checked"]
    assert repo.json("ask", "Where are the steps?", env={"PATH": ""})["sources"] == ["steps"]


@pytest.mark.parametrize("cited", ["lib/steps.py", "lib/side.py"])
def test_a_file_deleted_within_a_merge(repo, cited):
    repo.note("steps", f"See `{cited}`.")
    repo.commit()
    repo.git("switch", "-qc", "side")
    repo.code("lib/side.py", "side = 1")
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-ff", "--no-commit", "side")
    repo.git("rm", "-qf", cited)
    repo.commit()
    assert findings(repo) == {"code_drift": f"cites {cited}, which was deleted."}


def test_the_cached_history_follows_new_commits_and_other_branches(repo):
    repo.note("steps", "See `lib/never.py` and `lib/later.py`.")
    repo.commit()
    assert findings(repo, code=0) == {}
    repo.git("switch", "-qc", "side")
    repo.code("lib/later.py", "x = 1")
    repo.commit()
    repo.git("rm", "-q", "lib/later.py")
    repo.commit()
    assert list(findings(repo)) == ["code_drift"]
    repo.git("switch", "-q", "main")
    assert findings(repo, code=0) == {}


@pytest.mark.parametrize(("folder", "inside"), [("lib", "steps.py"), ("vendor", "lib/steps.py")])
def test_code_that_moved_into_a_submodule(repo, tmp_path, folder, inside):
    library = Project(tmp_path / "library")
    library.code(inside, SOURCE)
    library.commit()
    repo.git("rm", "-qr", "lib")
    add_submodule(repo, library.path, folder)
    assert findings(repo, "--staged", code=0) == {}
    repo.commit()
    assert findings(repo, code=0) == {}
    repo.code(f"{folder}/{inside}", "")
    assert "no longer holds step_1" in findings(repo)["code_drift"]


def test_a_submodule_that_is_not_checked_out_is_named(repo, tmp_path):
    library = Project(tmp_path / "library")
    library.code("steps.py", SOURCE)
    library.commit()
    repo.git("rm", "-qr", "lib")
    add_submodule(repo, library.path, "lib")
    done = repo.clone().run("check")
    assert "lib/ is not checked out" in done.stderr
    assert "Not everything could be checked" in done.stdout


@pytest.mark.skipif(os.name == "nt", reason="the hooks under test are POSIX scripts")
def test_a_bank_that_is_a_submodule(repo, tmp_path):
    memory = Project(tmp_path / "memory")
    shutil.copy(repo.root / "steps.md", memory.path)
    memory.code("config.toml", 'include = ["README.md"]')
    memory.commit()
    repo.git("rm", "-qr", ".pensieve")
    add_submodule(repo, memory.path, ".pensieve")
    repo.code("README.md", "The licence is MIT.")
    repo.git("add", "README.md")
    repo.api.models.create("M", "What is the licence?", wait=True)
    repo.git("-C", ".pensieve", "add", "-A")
    repo.run("install", "git", "--strict")
    assert repo.git("commit", "-qam", "sound").stderr == ""
    (repo.path / "lib/steps.py").unlink()
    assert "which was deleted" in repo.git("commit", "-am", "x", check=False).stderr


def test_another_repositorys_variables_are_not_inherited(repo, tmp_path):
    other = Project(tmp_path / "other")
    other.commit()
    repo.git("rm", "-q", "lib/steps.py")
    env = {"GIT_DIR": str(other.path / ".git"), "GIT_INDEX_FILE": str(other.path / ".git/index")}
    assert list(findings(repo, "--staged", env=env)) == ["code_drift"]


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks")
def test_links_are_no_findings_in_the_work_tree_or_the_commit(repo):
    repo.code("docs/guide.txt", "A guide.")
    (repo.root / "guide.md").symlink_to("../docs/guide.txt")
    for name, target in {"docs/again": ".", "docs/dangling": "nowhere", "docs/up": "../.."}.items():
        (repo.path / name).symlink_to(target)
    repo.commit()
    assert findings(repo, "--staged", code=0) == {}
    repo.write("config.toml", 'include = ["**/*.md"]')
    assert findings(repo, code=0) == {}

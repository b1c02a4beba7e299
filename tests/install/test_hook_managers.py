"""Pensieve's git hooks beside the user's own, beside real hook managers, and for two banks."""

import os
import subprocess
import sys

import pytest

from tests.support import TOOLS, Project

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the hooks under test are POSIX scripts")
THEIRS = "sh -c 'touch .git/theirs-ran'"
MANAGERS = {
    "husky": ("hooks/node_modules/.bin/husky", [], ".husky/pre-commit", f"{THEIRS}\n"),
    "lefthook": (
        "hooks/node_modules/.bin/lefthook",
        ["install"],
        "lefthook.yml",
        f"pre-commit:\n  commands:\n    theirs:\n      run: {THEIRS}\n",
    ),
    "pre-commit": (
        "pre-commit/bin/pre-commit",
        ["install"],
        ".pre-commit-config.yaml",
        "repos:\n- repo: local\n  hooks:\n"
        f'  - {{id: t, name: t, language: system, always_run: true, entry: "{THEIRS}"}}\n',
    ),
}
# As the first release wrote it, over a hook that it renamed.
RELEASED = """#!/bin/sh
# Written by `pensieve install git`.
# >>> pensieve >>>
pensieve_bank=.pensieve
if command -v pensieve >/dev/null 2>&1 && [ -d "$pensieve_bank" ]; then
  pensieve_code=0
  pensieve_report=$(pensieve --dir "$pensieve_bank" check --staged 2>&1 </dev/null) || pensieve_code=$?
  [ "$pensieve_code" -eq 0 ] || printf 'pensieve check:\\n%s\\n' "$pensieve_report" >&2
  # 1 means findings. Any other failure is Pensieve's own, and never blocks a commit.
  if [ "$pensieve_code" -eq 1 ]; then exit 1; fi
fi
# <<< pensieve <<<
exec "$0.before-pensieve" "$@"
"""
BY_NAME = f"""#!{sys.executable}
import os, sys
folder, name = os.path.split(sys.argv[0])
if name == "pre-commit":
    sys.exit(open(os.path.join(folder, "reason")).read())
"""


@pytest.fixture
def repo(project):
    project.code("a.py", "x = 1")
    project.note("n", "See `a.py`.")
    project.commit()
    return project


def script(repo, name, text):
    path = repo.code(name, text)
    path.chmod(0o755)
    return path


def manage(repo, name):
    """Have a manager install its hooks, with one of the user's in its config."""
    program, arguments, config, text = MANAGERS[name]
    if not (TOOLS / program).exists():
        pytest.skip(f"needs {name}; .ci/run gets it")
    if not (repo.path / config).exists():
        repo.code(config, text)
        repo.git("add", config)
    subprocess.run([TOOLS / program, *arguments], cwd=repo.path, check=True, capture_output=True)


def refusal(repo):
    """What stops a commit that deletes the cited file. Empty if it goes through."""
    repo.git("rm", "-q", "a.py")
    done = repo.git("commit", "-m", "x", check=False)
    repo.git("checkout", "HEAD" if done.returncode else "HEAD~", "--", "a.py")
    return done.stdout + done.stderr if done.returncode else ""


def has_lost_hook(repo):
    return "lost_hook" in [finding.kind for finding in repo.api.doctor().findings]


def traces(repo):
    folders = (".git/hooks", ".git/hooks.before-pensieve", ".husky")
    paths = [path for folder in folders for path in (repo.path / folder).rglob("*")]
    paths += repo.path.glob("*.yml")
    return [path for path in paths if path.is_file() and b"pensieve" in path.read_bytes()]


@pytest.mark.parametrize("manager", MANAGERS)
def test_our_hook_outlives_a_managers_next_install(repo, manager):
    manage(repo, manager)
    theirs = repo.read(f"../{MANAGERS[manager][2]}")
    repo.run("install", "git", "--strict")
    manage(repo, manager)
    assert repo.json("install", "git", "--strict")["changes"] == []
    assert not has_lost_hook(repo)
    repo.git("commit", "-m", "sound")
    assert (repo.path / ".git/theirs-ran").exists()
    assert refusal(repo).count("which was deleted") == 1
    repo.run("uninstall", "git")
    assert traces(repo) == []
    assert repo.read(f"../{MANAGERS[manager][2]}") == theirs
    assert refusal(repo) == ""


@pytest.mark.parametrize("manager", ["husky", "lefthook"])
def test_doctor_sees_a_hook_that_a_later_manager_displaced(repo, manager):
    repo.run("install", "git", "--strict")
    assert not has_lost_hook(repo)
    manage(repo, manager)
    assert has_lost_hook(repo)
    repo.run("install", "git", "--strict")
    assert not has_lost_hook(repo)
    assert "which was deleted" in refusal(repo)


@pytest.mark.parametrize("manager", MANAGERS)
def test_uninstall_finds_what_a_later_manager_moved(repo, manager):
    repo.run("install", "git")
    manage(repo, manager)
    repo.run("uninstall", "git")
    assert traces(repo) == []


def test_a_later_pre_commit_runs_ours_and_the_hook_before_it(repo):
    script(repo, ".git/hooks/pre-commit", BY_NAME)
    repo.code(".git/hooks/reason", "theirs says no")
    repo.run("install", "git")
    manage(repo, "pre-commit")
    assert not has_lost_hook(repo)
    printed = refusal(repo)
    assert "which was deleted" in printed
    assert "theirs says no" in printed


def test_a_lefthook_config_of_the_users_is_not_touched(repo):
    manage(repo, "lefthook")
    local = repo.code("lefthook-local.yml", "colors: false\n")
    advice = repo.run("install", "git", code=2).stderr
    assert local.read_text() == "colors: false\n"
    local.write_text(advice.partition("\n\n")[2])
    assert "runs the check already" in repo.run("install", "git").stdout
    assert not has_lost_hook(repo)
    assert "which was deleted" in refusal(repo)


@pytest.mark.parametrize("target", [None, "dispatch", "../../scripts/dispatch"])
def test_a_hook_that_goes_by_its_name_runs_as_before(repo, target):
    hooks = repo.path / ".git/hooks"
    script(repo, os.path.normpath(f".git/hooks/{target or 'pre-commit'}"), BY_NAME)
    for name in ("pre-commit", "post-merge") if target else ():
        (hooks / name).symlink_to(target)
    repo.code(".git/hooks/reason", "theirs says no")
    before = sorted(hooks.iterdir())
    repo.run("install", "git")
    assert "theirs says no" in refusal(repo)
    repo.run("uninstall", "git")
    assert "theirs says no" in refusal(repo)
    assert sorted(hooks.iterdir()) == before
    assert not hooks.with_name("hooks.before-pensieve").exists()


def test_so_does_one_that_is_a_link_to_the_hook_that_moved(repo):
    path = script(repo, ".git/hooks/pre-commit", f"#!{sys.executable}\nprint(__file__)\n")
    path.with_name("commit-msg").symlink_to("pre-commit")
    repo.run("install", "git")
    for _ in range(2):
        printed = repo.git("commit", "--allow-empty", "-m", "x").stderr
        assert [os.path.basename(line) for line in printed.split()] == ["pre-commit", "commit-msg"]
    repo.run("uninstall", "git")
    assert not (repo.path / ".git/hooks.before-pensieve").exists()


@pytest.mark.parametrize("commands", [["uninstall"], ["install"], ["install", "uninstall"]])
def test_hooks_of_the_first_release_are_mended_or_removed(repo, commands):
    script(repo, ".git/hooks/pre-commit", RELEASED)
    script(repo, ".git/hooks/pre-commit.before-pensieve", BY_NAME)
    repo.code(".git/hooks/reason", "theirs says no")
    assert not has_lost_hook(repo)
    for command in commands:
        repo.run(command, "git")
    printed = refusal(repo)
    assert "theirs says no" in printed
    assert ("which was deleted" in printed) == (commands[-1] == "install")


def test_a_hook_that_was_switched_off_stays_off(repo):
    path = repo.code(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n")
    repo.run("install", "git")
    assert refusal(repo) == ""
    repo.run("uninstall", "git")
    assert path.read_text() == "#!/bin/sh\nexit 1\n"


def test_an_edited_block_is_neither_replaced_nor_removed(repo):
    repo.run("install", "git")
    repo.replace("../.git/hooks/pre-commit", "$(pensieve", "$(uv run pensieve")
    assert "has been edited" in repo.run("install", "git", code=2).stderr
    assert "has been edited" in repo.run("uninstall", "git").stdout
    assert "uv run" in repo.read("../.git/hooks/pre-commit")


def test_hooks_for_all_repositories_are_refused(repo, home):
    repo.git("config", "--global", "core.hooksPath", home / "hooks")
    assert "git config core.hooksPath" in repo.run("install", "git", code=2).stderr
    assert not (home / "hooks").exists()
    repo.git("config", "core.hooksPath", ".git/hooks")
    repo.run("install", "git", "--strict")
    assert "which was deleted" in refusal(repo)


def test_two_banks_are_both_checked_and_leave_one_at_a_time(repo):
    package = Project(repo.path / "it's a package")
    package.note("other", "See `a.py`.")
    repo.commit()
    for bank in (repo, package):
        bank.run("install", "git", "--strict")
    assert refusal(repo).count("which was deleted") == 2
    repo.run("uninstall", "git")
    assert [line[:18] for line in refusal(repo).split("\n") if "deleted" in line] == [
        ".pensieve/other.md"
    ]
    package.run("uninstall", "git")
    assert traces(repo) == []

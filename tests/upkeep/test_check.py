import pytest

from tests.support import Project

ODD = "src/我的 模块/光标 tool.py"


def found(project, *flags, code=1):
    return [
        (f["kind"], f["id"], f["message"])
        for f in project.json("check", *flags, code=code)["findings"]
    ]


@pytest.fixture
def repo(project):
    project.code("src/pkg/brush.py", "class Brush:\n    def move_cursor(self): ...\n")
    project.code(ODD, "print('odd')\n")
    body = f"""# Cursor ownership

The brush owns the cursor: see `src/pkg/brush.py::Brush.move_cursor`, brush.py:1-2 and `pkg/brush.py`.

Also `{ODD}`. Never existed: `src/imagined.py`, `~/.config/x.json`, e.g. Node.js or https://example.invalid/a/brush.py.

## Pitfalls

- Moving the cursor twice flickers."""
    project.note("decisions/cursor", body)
    project.commit()
    return project


def test_paths_that_never_existed_and_files_that_merely_changed_are_not_drift(repo):
    base = repo.git("rev-parse", "HEAD").stdout.strip()
    repo.code("src/pkg/brush.py", "class Brush:\n    def move_cursor(self, by): ...\n")
    repo.commit()
    assert found(repo, code=0) == []
    assert repo.git("status", "--porcelain").stdout == ""
    assert found(repo, "--since", base, code=0) == [
        ("code_changed", "decisions/cursor", f"cites src/pkg/brush.py, changed since {base}."),
        ("rule_applies", "decisions/cursor", "decisions/cursor: Moving the cursor twice flickers."),
    ]
    assert "no commit" in repo.run("check", "--since", "--output=x", code=2).stderr


def test_a_rename_is_followed_to_the_latest_name(repo):
    repo.git("mv", ODD, "src/a.py")
    repo.commit()
    repo.git("mv", "src/a.py", "src/新 名.py")
    expected = [
        ("code_drift", "decisions/cursor", f"cites {ODD}, which was renamed to src/新 名.py.")
    ]
    assert found(repo) == expected
    repo.commit()
    assert found(repo) == found(repo.clone()) == expected


def test_a_deletion_is_found_however_the_file_was_cited_and_ask_marks_it(repo):
    (repo.path / "src/pkg/brush.py").unlink()
    assert sorted(message for *_, message in found(repo)) == [
        f"cites {path}, which was deleted."
        for path in ("brush.py", "pkg/brush.py", "src/pkg/brush.py")
    ]
    answer = repo.api.ask("Who owns the cursor?")
    assert answer.drifted == ["decisions/cursor"]
    assert answer.briefing.pitfalls[0].label == "Code drift"
    repo.write("config.toml", '[check]\nignore = ["code_drift"]\n')
    assert found(repo, code=0) == []


def test_a_note_that_tells_of_a_removal_is_right(repo):
    repo.git("rm", "-q", ODD)
    repo.replace("decisions/cursor.md", f"Also `{ODD}`.", f"`{ODD}` was removed in May.")
    assert found(repo, code=0) == []


def test_a_symbol_that_is_gone(repo):
    repo.code("src/pkg/brush.py", "class Brush:\n    def move_cursor_to(self): ...\n")
    (finding,) = repo.json("check", code=1)["findings"]
    assert (finding["path"], finding["line"]) == (".pensieve/decisions/cursor.md", 3)
    assert "no longer holds move_cursor" in finding["message"]
    assert repo.run("check", "--format", "github", code=1).stdout.startswith(
        "::error file=.pensieve/decisions/cursor.md,line=3,"
    )


def test_staged_judges_the_commit_and_not_the_work_tree(repo):
    repo.api.models.create("M", "Who owns the cursor?", wait=True)
    repo.commit()
    repo.replace("decisions/cursor.md", "flickers", "blinks")
    (repo.path / ODD).unlink()
    assert found(repo, "--staged", code=0) == []
    repo.git("add", "-A")
    repo.git("restore", "--source=HEAD", "--worktree", ".")
    assert found(repo, code=0) == []
    assert {kind for kind, *_ in found(repo, "--staged")} >= {"code_drift", "stale_model"}


def test_shallow_clones_and_plain_folders_are_told_what_cannot_be_known(repo, tmp_path):
    repo.git("rm", "-q", ODD)
    assert "shallow clone" in repo.clone("--depth", "1").run("check").stderr
    plain = Project(tmp_path / "plain")
    plain.code("a.py", "x = 1")
    plain.note("n", "See `a.py::gone` and `b.py`.")
    done = plain.run("check", code=1)
    assert "not in git" in done.stderr
    assert "no longer holds gone" in done.stdout
    assert "b.py" not in done.stdout


def test_each_kind_of_finding(repo):
    repo.api.models.create("M", "Who owns the cursor?", wait=True)
    repo.note("models/later", "", source_query="Why?")
    repo.write("MEMORY.md", "| x | nowhere | y |\n")
    repo.note("torn%\u0085", "x")
    repo.note("torn, 100%", "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> other")
    repo.note("lesson", "```\n<<<<<<< HEAD\n=======\n>>>>>>> other\n```")
    repo.replace("decisions/cursor.md", "The brush owns", "The pen owns")
    before = repo.tracked()
    assert {(kind, id) for kind, id, _ in found(repo) if kind != "unreadable"} == {
        ("stale_model", "models/m"),
        ("broken_citation", "models/m"),
        ("pending_model", "models/later"),
        ("dead_route", "nowhere"),
        ("merge_conflict", "torn, 100%"),
    }
    assert (
        "file=.pensieve/torn%2C 100%25.md,"
        in repo.run("check", "--format", "github", code=1).stdout
    )
    assert repo.tracked() == before


def test_why(repo):
    repo.api.models.create("M", "Who owns the cursor?", wait=True)
    for path in ("src/pkg/brush.py", str(repo.path / ODD), "src/pkg"):
        why = repo.json("why", path)
        assert [item["id"] for item in (*why["decisions"], *why["models"])] == [
            "decisions/cursor",
            "m",
        ]
        assert "Moving the cursor twice flickers." in [item["text"] for item in why["pitfalls"]]
    assert "No note cites" in repo.run("why", "src/other.py").stdout


@pytest.mark.parametrize("initialised", [True, False])
def test_two_branches_that_retain_and_learn_merge_cleanly(repo, initialised):
    repo.note("lunch", "# Lunch time\n\nLunch is at noon.")
    if initialised:
        repo.run("init")
    repo.commit()
    for branch, question in (("one", "Who owns the cursor?"), ("two", "When is lunch time?")):
        repo.git("switch", "-qc", branch, "main")
        repo.api.retain("The same fact on both.")
        repo.api.retain(f"A fact of branch {branch}.")
        assert repo.api.ask(question, remember=True).learned == "route"
        repo.commit()
    repo.git("merge", "-q", "one", "-m", "merge")
    assert [
        repo.api.ask(question).system
        for question in ("Who owns the cursor?", "When is lunch time?")
    ] == [1, 1]
    assert len(repo.api.notes.list(["world"])) == 4
    assert found(repo, code=0) == []


def test_a_conflicted_model_is_mended_by_a_forced_refresh(repo):
    repo.api.models.create("M", "Who owns the cursor?", wait=True)
    repo.commit()
    for branch in ("one", "two"):
        repo.git("switch", "-qc", branch, "main")
        repo.note(
            branch, f"# Cursor ownership {branch}\n\nTeam {branch} owns the cursor on Mondays."
        )
        repo.api.models.refresh("m", wait=True)
        repo.commit()
    repo.code(".git/info/attributes", "*.md merge=text\n")  # As on a host that has no union merge.
    assert repo.git("merge", "one", check=False).returncode == 1
    assert repo.git("diff", "--name-only", "--diff-filter=U").stdout == ".pensieve/models/m.md\n"
    assert ("merge_conflict", "models/m") in [(kind, id) for kind, id, _ in found(repo)]
    assert "--force" in repo.run("model", "refresh", "m", code=2).stderr
    repo.run("model", "refresh", "m", "--force", "--wait")
    assert found(repo, code=0) == []
    assert all(f"Team {name}" in repo.read("models/m.md") for name in ("one", "two"))


def test_the_example_bank_is_in_order(project):
    project.use_example(models=True)
    assert project.api.check().passed
    assert project.api.doctor().passed
    assert project.api.models.list()
    assert not project.api.consolidate().changed


def test_a_conflicted_observation_is_withheld_and_mended_by_consolidating(repo):
    repo.api.retain("Alice lives in Leeds.")
    repo.api.consolidate()
    repo.commit()
    for branch in ("Oslo", "Rome"):
        repo.git("switch", "-qc", branch, "main")
        repo.api.retain(f"Alice moved from Leeds to {branch}.")
        repo.api.consolidate()
        repo.commit()
    assert repo.git("merge", "Oslo", check=False).returncode == 1
    assert repo.api.recall("Alice", types=["observation"]) == []
    assert repo.api.consolidate().updated == 1
    assert found(repo, code=0) == []
    (observation,) = repo.api.notes.list(["observation"])
    text = repo.read(observation.path)
    assert all(words in text for words in ("to Oslo.", "to Rome.", "Was: Alice lives in Leeds."))
    assert "<<<<" not in text
    assert "pensieve:keep" not in text

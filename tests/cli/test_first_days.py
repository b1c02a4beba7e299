"""What a new user meets in the first days: each message says what happened and what to do next."""

import re
import shlex

import pytest

from pensieve import InputError

WALK = """\
WAIT_MS = 100


def merge(codes):
    worst = max(codes)
    return min(worst, 1)
"""
TITLE = "Output is sorted within 100 ms"
BODY = "Up to 1000 results are buffered for 100 ms (`walk.py::WAIT_MS`)."
IN_TITLE, IN_TEXT = ("within 100", "within 250"), ("for 100", "for 250")


@pytest.fixture
def repo(project):
    project.code("walk.py", WALK)
    project.commit()
    return project


@pytest.fixture
def changed(repo):
    """The id of a note whose constant has changed, as `review` has shown."""
    note = repo.api.notes.add("decision", TITLE, BODY)
    repo.replace("../walk.py", "100", "250")
    repo.api.review()
    return note.id


@pytest.mark.parametrize("edits", [(IN_TITLE, IN_TEXT), (IN_TEXT, IN_TITLE)])
def test_two_edits_in_either_order_settle_a_change(repo, changed, edits):
    assert repo.api.notes.replace(changed, *edits[0]).drift
    assert not repo.api.notes.replace(changed, *edits[1]).drift
    assert repo.api.check().passed


def test_a_pin_waits_for_as_long_as_the_title_has_the_old_number(repo, changed):
    said = repo.run("note", "edit", changed, "--old", IN_TEXT[0], "--new", IN_TEXT[1]).stderr
    assert f"--old '{TITLE}' --new TITLE" in said
    assert repo.api.notes.replace(changed, "Output", "The output").drift
    assert repo.api.notes.replace(changed, "are buffered", "wait").drift
    assert not repo.api.notes.replace(changed, *IN_TITLE).drift


@pytest.mark.parametrize("undone", ["text", "code"])
def test_the_title_settles_nothing_once_the_first_edit_is_outdated(repo, changed, undone):
    note = repo.api.notes.replace(changed, *IN_TEXT)
    if undone == "text":
        repo.replace(note.path, *reversed(IN_TEXT))
    else:
        repo.replace("../walk.py", "250", "500")
        repo.api.review()
    assert repo.api.notes.replace(changed, *IN_TITLE).drift


@pytest.mark.parametrize("heading", [f"# {TITLE}\n\n", ""])
def test_words_that_occur_twice_come_with_places_and_words_that_do(project, heading):
    path = project.note("knowledge/a", heading + BODY, title=TITLE)
    said = project.run("note", "edit", "a", "--old", "100 ms", "--new", "250 ms", code=2).stderr
    line = path.read_text().split("\n").index(BODY) + 1
    choices = re.findall("- (.*), replace “(.*)” with “(.*)”", said)
    assert [place for place, *_ in choices] == ["In the title", f"On line {line}"]
    for _, old, new in choices:
        project.api.notes.replace("a", old, new)
    assert "100 ms" not in path.read_text()


@pytest.mark.parametrize(
    "command",
    ["confirm", "review", "pin", "note show", "note retire", "note edit --old Up --new Close"],
)
def test_a_part_of_a_title_gets_the_command_to_run(repo, changed, command):
    before = repo.tracked()
    said = repo.run(*command.split(), "is sorted", code=2).stderr
    assert repo.tracked() == before
    _, *advised = shlex.split(re.search("run `(.*)`", said)[1])
    assert sorted(advised) == sorted([*command.split(), changed])
    repo.run(*advised)


def test_init_names_a_docs_folder_that_is_all_marked_as_vendored(project):
    project.root.rmdir()
    (project.path / "doc").mkdir()
    (project.path / "doc/.gitattributes").write_text("* linguist-vendored\n")
    (project.path / "doc/releases.md").write_text("Tag it, then publish.\n")
    project.commit()
    assert "Not included: doc/releases.md." in project.run("init").stdout


def test_a_moved_file_is_a_notice_that_review_mentions(repo):
    note = repo.api.notes.add("knowledge", "Codes", "`walk.py::merge` gives 0 or 1.")
    repo.note("other", "See `gone.py`.")
    repo.code("gone.py", "x = 1")
    repo.commit()
    repo.git("mv", "walk.py", "run.py")
    repo.git("rm", "gone.py")
    printed = repo.run("check", code=1).stdout
    assert printed.count("(notice)") == printed.count("code_moved: (notice) cites") == 1
    assert "1 notice above. 1 problem found." in printed
    assert (
        f"moved to another file for {note.id}. `pensieve review --fix`" in repo.run("review").stdout
    )
    repo.api.fix()
    assert not repo.api.review().moved


def test_a_renamed_function_is_not_shown_as_deleted(repo):
    repo.api.notes.add("knowledge", "Codes", "`walk.py::merge` gives 0 or 1.")
    repo.commit()
    repo.replace("../walk.py", "merge", "combine")
    (item,) = repo.api.review().items
    assert item.commands[0] == "pensieve review --fix"
    assert not item.evidence[0].diff


def test_installing_again_replaces_the_guidance_in_the_auto_memory(project, home):
    project.run("install", "claude")
    (memory,) = home.rglob("memory/MEMORY.md")
    today = memory.read_text()
    memory.write_text(re.sub("- Guidance: .*", "- Guidance: for version migration.", today))
    project.run("install", "claude")
    assert memory.read_text() == today
    assert "migration" not in today


def test_why_takes_a_bare_name_and_says_when_no_commit_gave_a_reason(repo):
    repo.api.notes.add("maxim", "Exit with 0 or 1", "Go through `walk.py::merge`.")
    printed = repo.run("why", "walk.py::merge").stdout
    assert printed.startswith("## Rules\n\n- **Exit with 0 or 1**")
    assert "Found no commit that gave a reason." in repo.run("why", "walk.py").stdout
    repo.replace("../walk.py", "worst, 1", "worst, 2")
    repo.git(
        "commit", "-am", "Allow 2", "-m", "Scripts tell a bad flag from a failed search by it."
    )
    for name in "abc":
        repo.code(f"{name}.md", "We call merge here.\n")
    assert repo.run("why", "merge").stdout == repo.run("why", "walk.py::merge").stdout
    assert repo.api.why("merge").history[0].subject == "Allow 2"
    for name in "abc":
        repo.code(f"{name}.py", WALK)
    assert "give PATH::merge" in repo.run("why", "merge").stderr


def test_fix_says_that_an_llm_could_do_the_rest(repo, changed):
    assert "`pensieve install engine NAME`" in repo.run("review", "--fix").stdout


def test_an_answer_shows_no_heading_that_its_author_did_not_write(project):
    note = project.api.notes.add("decision", TITLE, "Results are buffered. Then they stream.")
    assert "One-line" not in project.read(note.path)
    assert f"### {TITLE} (" in project.run("ask", "When is output sorted?").stdout


def test_a_new_model_says_that_it_will_only_quote(project):
    printed = project.run("model", "create", "A", "--query", "What is sorted?", "--wait").stdout
    assert "No LLM is chosen" in printed


def test_a_list_of_model_ids_gets_a_clear_error(project):
    for method in (project.api.models.refresh, project.api.models.plan):
        with pytest.raises(InputError, match="argument of its own"):
            method(["a"])

import pytest

from pensieve import InputError

CODE = "def post():\n    return 10\n\n\ndef get():\n    return 5\n"
BODY = "A post waits 10 s (`relay/net.py::post`), and a get 5 s (`relay/net.py::get`)."


@pytest.fixture
def pinned(project):
    project.code("relay/net.py", CODE)
    project.api.notes.add("knowledge", "Requests time out", BODY, tags=["net"])
    project.commit()
    return project


def test_a_note_is_read_whole_with_each_path_once(pinned):
    assert pinned.run("read", "time out").stdout == (
        "# Requests time out\n\n"
        "A post waits 10 s (`relay/net.py::post`), and a get 5 s (`net.py::get`).\n\n"
        "Code unchanged. Id: knowledge/requests-time-out\n"
    )
    assert BODY in pinned.run("note", "show", "requests-time-out").stdout


def test_changed_code_comes_with_its_diff(pinned):
    pinned.code("relay/net.py", CODE.replace("10", "30"))
    before = pinned.tracked()
    (note,) = pinned.api.read("Requests time out (code changed)")
    assert note.code == "changed"
    assert "-    return 10\n+    return 30" in note.text
    assert "unchanged" not in note.text
    assert pinned.tracked() == before


def test_code_that_is_not_watched_is_not_called_unchanged(pinned):
    pinned.note("knowledge/loose", "# Loose\n\nIt is 10 (`relay/net.py::post`).")
    (note,) = pinned.api.read("loose")
    assert note.code is None
    assert "unchanged" not in note.text


@pytest.mark.parametrize(
    "name",
    [
        "knowledge/rate",
        "rate",
        ".pensieve/knowledge/rate.md",
        "The `limit()` is 200 a second, per account",
        "the limit is 200 a second per account.",
        "200 a sec",
        "account limit",
    ],
)
def test_the_ways_to_name_a_note(project, name):
    project.note("knowledge/rate", "# The `limit()` is 200 a second, per account\n\nYes.")
    project.note("knowledge/size", "# The limit on a payload is 1 MB\n\nNo.")
    assert [note.id for note in project.api.read(name)] == ["knowledge/rate"]


def test_several_notes_and_a_title_without_quotes(example):
    ids = [note.id for note in example.api.read("rate-limits", "roll back", "rate limits")]
    assert ids == ["knowledge/rate-limits", "pipelines/roll-back"]
    (note,) = example.json("read", "Roll", "back", "a", "release")["notes"]
    assert note["id"] == "pipelines/roll-back"


def test_every_line_of_the_contents_can_be_read(project):
    api = project.use_example(models=True).api
    items = [item for item in api.contents().items if item.section != "routes"]
    assert [note.id for note in api.read(*(item.text for item in items))] == [i.id for i in items]


def test_an_ambiguous_or_unknown_name_lists_the_nearest_titles(project):
    project.note("knowledge/a", "# Uploads are retried twice\n\nWith a pause.")
    project.note("knowledge/b", "# Downloads are retried once\n\nAt once.")
    said = project.run("read", "are retried", "upload pauses", "zebra", code=2).stderr
    assert "'are retried' could be any of 2 notes" in said
    assert "The nearest are:\n- Uploads are retried twice [knowledge/a]" in said
    assert "No note is called 'zebra'. `pensieve contents` lists" in said


def test_a_bad_name_does_not_hide_the_notes_of_the_good_ones(project):
    project.note("knowledge/a", "# Uploads are retried twice\n\nWith a pause.")
    done = project.run("read", "zebra", "retried twice", code=2)
    assert "With a pause." in done.stdout
    assert "No note is called 'zebra'" in done.stderr
    given = project.json("read", "zebra", "retried twice", code=2)
    assert [note["id"] for note in given["notes"]] == ["knowledge/a"]
    assert "zebra" in given["error"]
    with pytest.raises(InputError, match="zebra"):
        project.api.read("zebra", "retried twice")


def test_a_note_outside_the_scope_is_neither_read_nor_named(project):
    project.note("knowledge/plan", "# Mia is on the gold plan\n\nSince May.", tags=["user:mia"])
    for name in ("knowledge/plan", "gold plan"):
        with pytest.raises(InputError) as error:
            project.api.scoped(["user:lee"]).read(name)
        assert "Mia" not in str(error.value)


def test_a_model_is_read_with_its_state(project):
    project.use_example(models=True)
    (model,) = project.api.read("How do we deploy")
    assert "[^" not in model.text
    assert "A draft" in model.text
    assert "Fresh. Sources: pipelines/" in model.text
    (project.root / "pipelines/deploy.md").unlink()
    assert "**Stale: pipelines/deploy was deleted" in project.api.read("releasing")[0].text


def test_an_edit_settles_the_change_that_was_read(pinned):
    pinned.code("relay/net.py", CODE.replace("10", "30"))
    pinned.api.read("time out")
    pinned.api.notes.edit("requests-time-out", BODY.replace("10", "30"))
    assert pinned.api.check().passed


def test_a_title_with_the_old_value_does_not_pass_as_current(project):
    project.code("net.py", CODE)
    note = project.api.notes.add("knowledge", "Posts wait 10 s", "It is 10 s (`net.py::post`).")
    project.code("net.py", CODE.replace("10", "30"))
    project.api.review()
    said = project.run("note", "edit", note.id, "--body", "It is 30 s (`net.py::post`).").stderr
    assert "The title still says 10" in said
    assert "- Posts wait 10 s (code changed)" in project.api.contents().text
    project.api.notes.edit(note.id, "# Posts wait 30 s\n\nIt is 30 s (`net.py::post`).")
    assert project.api.contents().text.endswith("- Posts wait 30 s")


def test_a_title_that_two_notes_have_is_ambiguous_whatever_their_kind_or_bank(project):
    ours = project.api.notes.add("knowledge", "Timeouts", "Ten.")
    project.api.notes.add("decision", "Timeouts", "We chose thirty.")
    project.api.notes.add("knowledge", "Timeouts", "Mine are five.", personal=True)
    assert "could be any of 3 notes" in project.run("read", "Timeouts", code=2).stderr
    assert project.api.read(ours.id)[0].body == "Ten."
    assert len(project.api.read(*(item.text for item in project.api.contents().items))) == 3


def test_a_retired_note_is_named_as_such(example):
    assert "is retired" in example.run("read", "decisions/redis-queue", code=2).stderr
    assert "Retired." in example.run("read", "redis-queue", "--include-retired").stdout

import json

import pytest

from pensieve import InputError
from tests.loopback import data_of, says
from tests.support import as_text, ids

SECRET = "The key is AKIA" + "A1" * 8


def test_a_fact_is_stored_as_given_and_only_once(project):
    text = "---\nAlice said: “# not a heading”\n\n  indented"
    first = project.json("retain", text, "--tag", "b", "--tag", "a", "--at", "4 March 2026")
    assert first["created"]
    assert project.read(first["path"]).endswith(f"\n{text}\n")
    again = project.json(
        "retain", "-", "--tag", "a", "--tag", "b", stdin=text.replace("\n", "\r\n") + "\n"
    )
    assert (again["id"], again["created"], len(project.tracked())) == (first["id"], False, 1)
    assert project.api.retain(text, tags=["a"]).created
    assert project.api.scoped(["b"]).recall("Alice")[0].date == "2026-03-04"


def test_a_document_id_replaces(project):
    first = project.api.retain("The plan is Basic.", document_id="crm/7")
    second = project.api.retain("The plan is Premium.", document_id="crm/7")
    assert (second.id, second.replaced) == (first.id, True)
    assert "Basic" not in as_text(project.api.recall("plan"))
    assert not project.api.retain("The plan is Premium.", document_id="crm/7").created


def test_a_credential_is_refused_and_not_echoed(project):
    for arguments in (["retain", SECRET], ["note", "add", "knowledge", "Key", "--body", SECRET]):
        message = project.run(*arguments, code=2).stderr
        assert "AWS access key" in message
        assert "A1A1" not in message
        assert not project.tracked()
    assert project.json("retain", SECRET, "--allow-secret")["created"]


def test_json_lines(project):
    lines = [
        {"text": "One fish.", "Tags": "x, y"},
        {"text": "Two fish.", "type": "experience", "at": "2026-01-02"},
        "Two fish.",
    ]
    project.code("facts.jsonl", ("\r\n".join(map(json.dumps, lines)) + "\r\n\r\n").encode("utf-16"))
    assert project.json("retain", "--file", "facts.jsonl", "--tag", "all")["created"] == 2
    assert {(hit.type, *hit.tags) for hit in project.api.recall("fish")} == {
        ("world", "all", "x", "y"),
        ("experience", "all"),
    }


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{oops", "not valid JSON"),
        ('{"txt": "x"}', "Did you mean text"),
        ('{"text": "x", "at": "1/2/2026"}', "either way"),
        ("[1]", "must be an object"),
        (json.dumps({"text": SECRET}), "AWS"),
        ('{"text": "x", "tags": 5}', "list"),
    ],
)
def test_one_bad_line_is_named_and_nothing_is_stored(project, line, message):
    error = project.run(
        "retain", "-", "--jsonl", stdin=f'{{"text": "Fine."}}\n{line}\n', code=2
    ).stderr
    assert "input:2" in error
    assert message in error
    assert not project.tracked()


def test_extract_keeps_the_original_beside_the_facts(project):
    text = "Ann: Hi! How are you? I bought a red kayak in May.\n"
    text += "Ben: Nice. My sister moved to Oslo last year.\n```\ncode\n```"
    project.api.retain(text, extract=True)
    (plain,), (full,) = project.api.recall("kayak"), project.api.recall("kayak", chunks=True)
    assert (plain.text, plain.chunks, full.chunks) == (
        "Ann: I bought a red kayak in May.",
        [],
        [text],
    )
    assert project.api.consolidate().created == 2


@pytest.mark.parametrize("between", ["\n\n", "\n", " "])
def test_extract_finds_each_statement_of_a_long_text_and_none_in_its_code(project, between):
    said = [f"Depot {number} ships parcels every morning." for number in range(200)]
    code = "\n\n".join(f"total = the weight of parcel {number}" for number in range(200))
    text = f"{between.join(said[:100])}\n\n```\n{code}\n```\n\n{between.join(said[100:])}"
    stored = project.read(project.api.retain(text, extract=True).path)
    assert [line[2:] for line in stored.split("\n") if line.startswith("- ")] == said


@pytest.mark.parametrize("between", ["\n\n", "\n", " "])
@pytest.mark.parametrize("form", ["{}", "Try this:\n```\n{}\n```"])
def test_an_llm_is_told_who_speaks_in_each_part_of_a_long_turn(project, server, form, between):
    advice = between.join(f"Step {number}: take the ferry to Oslo." for number in range(300))
    turns = [("user", "Where to?"), ("assistant", form.format(advice)), ("user", "Not Oslo.")]
    server.script = [says({"facts": []})] * 9
    project.api.retain([{"role": role, "content": text} for role, text in turns], extract=True)
    first, *later = (data_of(request)["text"] for request in server.requests)
    assert first.startswith("user: Where to?")
    assert {part.partition(":")[0] for part in later} == {"assistant"}


def test_entries_are_added_promoted_and_retired(project, caplog):
    note = project.api.notes.add(
        "knowledge", "Cursor: who owns it?", "The brush owns the cursor.", tags=["ui"]
    )
    assert (note.path, note.short_term, note.due) == (
        "short-term/knowledge/cursor-who-owns-it/content.md",
        True,
        False,
    )
    twin = project.api.notes.add(
        "knowledge", "Cursor: who owns it?", "The pen does.", long_term=True
    )
    assert twin.id == f"{note.id}-2"
    assert f"{note.id} (“Cursor: who owns it?”) says much the same" in caplog.text
    text = project.read(note.path)
    promoted = project.api.notes.promote(note.id)
    assert (promoted.id, project.read(promoted.path)) == (note.id, text)
    project.api.notes.retire(note.id, by=twin.id)
    assert ids(project.api.notes.list()) == [twin.id]
    assert project.read(promoted.path).replace(f"superseded_by: {twin.id}\n", "") == text.replace(
        "active", "superseded"
    )
    with pytest.raises(InputError, match="nothing to promote"):
        project.api.notes.promote(twin.id)


def test_a_short_term_entry_is_flagged_after_a_week_and_never_dropped(project):
    project.note("short-term/maxims/old", "A widget.", created="2020-01-01")
    assert (
        project.api.status().due_for_review == ids(project.api.recall("widget")) == ["maxims/old"]
    )


def test_a_fact_that_starts_with_a_label_is_still_a_fact(project):
    project.api.retain("Status: deprecated is what the legacy API reports.")
    assert "legacy API reports" in project.api.reflect("What does the legacy API report?").text

import json

import pytest

from pensieve import InputError
from tests.support import ids

RECORDS = [
    {"text": "Mia keeps bees.", "tags": ["mia"]},
    {"text": "Mia owes an invoice.", "tags": ["mia", "billing"]},
    {"text": "Lee keeps goats.", "tags": ["lee"]},
]


@pytest.fixture
def bank(project):
    project.facts = project.api.retain_many(RECORDS)
    project.note("mia-account", "Mia has a trial account.", tags=["mia"])
    project.note("untagged", "The office is in Leeds.")
    project.api.consolidate()
    return project


def test_a_dry_run_lists_what_then_goes(bank):
    before = bank.tracked()
    printed = bank.run("forget", "--tag", "mia", "--dry-run").stdout
    assert bank.tracked() == before
    gone = bank.api.forget(tags=["mia"]).notes
    assert printed.split("\n")[:-1] == ["Would forget 5 notes.", *(f"  {name}" for name in gone)]
    left = b"".join(bank.tracked().values())
    assert b"Mia" not in left
    assert b"goats" in left
    assert b"Leeds" in left


def test_several_tags_must_all_be_there(bank):
    bank.api.forget(tags=["mia", "billing"])
    assert bank.api.recall("invoice") == []
    assert bank.facts[0].id in ids(bank.api.recall("bees"))


def test_a_tag_that_nothing_in_scope_has_is_an_error(bank):
    with pytest.raises(InputError, match="Did you mean billing"):
        bank.api.forget(tags=["biling"])
    with pytest.raises(InputError, match="No note has the tag"):
        bank.api.scoped(["lee"]).forget(tags=["mia"])


def test_an_import_leaves_out_what_was_forgotten_unless_told(bank):
    bank.api.forget(tags=["mia"])
    clone = bank.clone()
    clone.code("facts.jsonl", "\n".join(map(json.dumps, RECORDS)))
    skipping = clone.run("retain", "--file", "facts.jsonl")
    assert skipping.stdout == "Retained 0 facts; 1 already there; 2 left out as forgotten.\n"
    assert clone.api.recall("Mia") == []
    storing = clone.run("retain", "--file", "facts.jsonl", "--no-skip-forgotten")
    assert "Stored again 2 facts" in storing.stderr
    assert clone.run("retain", "--file", "facts.jsonl").stderr == ""


def everywhere(project):
    """Every byte of the bank, `.state/` and the files' names included."""
    paths = [path for path in project.root.rglob("*") if path.is_file()]
    return b"".join(
        str(path.relative_to(project.root)).encode() + path.read_bytes() for path in paths
    ).lower()


def test_a_tag_is_forgotten_whatever_the_default_scope(bank):
    bank.api.scoped(["mia"]).ask("Is the office in Leeds?", remember=True)
    bank.run("forget", "--tag", "mia", env={"PENSIEVE_TAGS": "billing"})
    assert b"mia" not in everywhere(bank)


def test_a_scope_that_was_asked_for_says_how_many_remain(bank, caplog):
    bank.api.scoped(["billing"]).forget(tags=["mia"])
    assert "Left 3 notes with that tag outside the scope" in caplog.text


@pytest.mark.parametrize("consolidated", [False, True])
def test_a_model_loses_those_claims_and_keeps_the_rest(project, consolidated):
    gone = project.api.retain("Mia prefers zebra milk.", tags=["mia"])
    project.api.retain("Mia prefers early meetings.", tags=["mia"])
    if consolidated:
        project.api.consolidate()
    project.api.models.create("Mia", "What does Mia prefer?", tags=["mia"], wait=True)
    project.api.retain("Mia prefers short reports.", tags=["mia"])
    project.api.models.refresh("mia", wait=True)
    project.run("view")
    project.commit()
    before = project.tracked()
    printed = project.run("forget", gone.id, "--dry-run").stdout
    assert project.tracked() == before
    assert (
        "models/mia would lose 1 claim and keep 2; it would lose the words from 2 versions"
        in printed
    )
    assert (
        f"in every clone:\n  .pensieve/{gone.path}\n  .pensieve/models/.history/mia/0001" in printed
    )

    project.api.forget(gone.id)
    assert b"zebra" not in everywhere(project)
    model = project.api.models.show("mia")
    assert (model.state, len(model.sources)) == ("stale", 2)
    assert [f.kind for f in project.api.check().findings] == ["stale_model"]
    assert "early meetings" in project.api.models.rollback("mia", 1).content
    project.api.models.refresh("mia", wait=True)
    assert project.api.check().passed


def test_a_model_whose_only_source_is_forgotten_waits_to_be_written(project):
    note = project.api.notes.add("knowledge", "Zebra deliveries", "Deliveries go by zebra.")
    project.api.models.create("Deliveries", "How do deliveries go?", wait=True)
    project.api.models.brief("deliveries")
    project.api.routes.add("deliveries", "models/deliveries")
    keep = "<!-- pensieve:keep -->\nAsk at the desk.\n<!-- /pensieve:keep -->\n"
    project.write("models/deliveries.md", project.read("models/deliveries.md") + keep)
    assert project.api.forget(note.id).kept == [".pensieve/models/deliveries.md"]
    assert b"zebra" not in everywhere(project)
    assert project.api.models.show("deliveries").state == "pending"
    assert keep in project.read("models/deliveries.md")


def test_the_words_go_from_a_model_that_quotes_another(project):
    gone = project.api.retain("The depot ships by zebra.")
    project.api.retain("The depot ships on Mondays.")
    for name in ("First", "Second"):
        project.api.models.create(name, "How does the depot ship?", wait=True)
    quotes = ("The depot ships by zebra.", "The depot ships on Mondays.")
    claims = [
        {"text": text, "citations": [{"id": "models/first", "quote": text}]} for text in quotes
    ]
    basis = project.api.models.brief("second").basis
    assert project.api.models.submit("second", {"basis": basis, "claims": claims}).written == 2
    assert project.api.forget(gone.id).models == ["models/first", "models/second"]
    assert b"zebra" not in everywhere(project)
    assert "Mondays" in project.api.models.show("second").content


def test_an_edited_slow_note_keeps_only_the_persons_lines(project):
    project.note("zebra", "# How long snapshots are kept\n\nSnapshots are kept by a zebra.")
    assert (
        project.api.ask("How long are snapshots kept for audits?", remember=True).learned == "slow"
    )
    (path,) = project.root.glob("slow_*.md")
    path.write_text(path.read_text() + "\nAsk the accountant.\n")
    assert project.api.forget("zebra").kept == [f".pensieve/{path.name}"]
    assert b"zebra" not in everywhere(project)
    assert "Ask the accountant." in path.read_text()


def test_migrating_again_does_not_bring_an_entry_back(project):
    project.code(".claude/pensieve/maxims/zebra.md", "Feed the zebra.")
    project.run("migrate")
    project.api.forget("maxims/zebra")
    assert project.json("migrate")["copied"] == []


def test_a_clue_is_forgotten_though_no_space_is_left_before_its_source(project):
    project.note("knowledge/kiln", "The kiln is fired on Fridays.")
    clues = "**Known Clues**:\n\n- The kiln is fired on Fridays.(`knowledge/kiln`)\n- Ask Bo."
    project.note("slow_kiln", clues, type="slow", sources=[{"id": "knowledge/kiln", "hash": "0"}])
    project.api.forget("knowledge/kiln")
    assert "Fridays" not in project.read("slow_kiln.md")
    assert "Ask Bo." in project.read("slow_kiln.md")

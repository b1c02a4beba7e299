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


def test_an_import_counts_what_was_forgotten_or_leaves_it_out(bank):
    bank.api.forget(tags=["mia"])
    clone = bank.clone()
    clone.code("facts.jsonl", "\n".join(map(json.dumps, RECORDS)))
    skipping = clone.run("retain", "--file", "facts.jsonl", "--skip-forgotten")
    assert skipping.stdout == "Retained 0 facts; 1 already there; 2 left out as forgotten.\n"
    assert clone.api.recall("Mia") == []
    assert "Stored again 2 facts" in clone.run("retain", "--file", "facts.jsonl").stderr
    assert clone.run("retain", "--file", "facts.jsonl").stderr == ""

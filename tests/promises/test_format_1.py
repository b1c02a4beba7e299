"""format-1/ is a bank as version 0.1.0 wrote it. It is never edited: every later version must open it whole."""

import shutil
from pathlib import Path

import pytest

from tests.support import ids


@pytest.fixture
def bank(project):
    shutil.copytree(Path(__file__).with_name("format-1"), project.root, dirs_exist_ok=True)
    return project


def test_it_opens_whole_and_nothing_needs_doing(bank):
    before, status = bank.tracked(), bank.api.status()
    assert status.types == {
        "maxim": 1,
        "knowledge": 2,
        "world": 3,
        "experience": 1,
        "observation": 3,
        "mental_model": 2,
        "slow": 1,
    }
    assert (status.retired, status.routes, status.slow_routes, status.unconsolidated) == (
        1,
        2,
        1,
        0,
    )
    assert [model.state for model in status.models] == ["fresh", "fresh"]
    assert bank.api.check().passed
    assert bank.api.doctor().passed
    assert not bank.api.consolidate().changed
    assert bank.tracked() == before


def test_what_was_stored_still_means_the_same(bank):
    api = bank.api
    assert api.ask("Which module owns the cursor?").via == "route"
    assert api.ask("Why do upload retries cause a storm?").via == "slow"
    assert api.recall("kayak", types=["experience"], chunks=True)[0].chunks == [
        "Ann: Hello! I bought a red kayak in May."
    ]
    assert not api.retain("Alice prefers tea.", tags=["user:alice"]).created
    assert api.retain("The plan is Premium.", document_id="crm/7").replaced
    assert [version.version for version in api.models.history("alice")] == [2, 1]
    assert api.models.show("uploads").trigger["tag_groups"] == [
        {"not": {"tags": ["draft"], "match": "any_strict"}}
    ]
    api.retain("Alice likes chess.", tags=["user:alice"])
    api.sync()
    model = api.models.show("alice")
    assert all(words in model.content for words in ("chess", "coffee", "Ask her first."))
    assert ids(model.sources)

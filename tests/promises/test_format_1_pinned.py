"""format-1-pinned/ is a project as version 0.2.0 left it, with its code. It is never edited."""

import shutil
from pathlib import Path

import pytest


@pytest.fixture
def bank(project):
    stored = Path(__file__).with_name("format-1-pinned")
    shutil.copytree(stored / "bank", project.root, dirs_exist_ok=True)
    shutil.copytree(stored, project.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("bank"))
    project.commit()
    return project


def test_it_opens_whole_and_nothing_needs_doing(bank):
    before, status = bank.tracked(), bank.api.status()
    assert (status.notes, status.routes, status.unconsolidated) == (15, 1, 0)
    assert [model.state for model in status.models] == ["fresh", "fresh"]
    assert bank.api.review().items == []
    assert bank.api.check().passed
    assert bank.api.doctor().passed
    assert not bank.api.consolidate().changed
    assert bank.tracked() == before


def test_a_confirmed_route_still_answers(bank):
    answer = bank.api.ask("How patient is the server?")
    assert (answer.via, answer.outcome) == ("route", "answered")


@pytest.mark.parametrize(
    ("file", "old", "new", "stale"),
    [
        ("src/limits.py", "return 25", "return 25  # Seconds.", []),
        ("src/limits.py", "return 25", "return 30", ["knowledge/upload-timeout", "models/limits"]),
        ("settings.toml", "north", "south", ["knowledge/upload-timeout", "models/limits"]),
        ("src/limits.py", "= 40", "= 50", ["models/limits"]),
    ],
)
def test_pins_and_quotes_still_watch_the_code(bank, file, old, new, stale):
    bank.replace(f"../{file}", old, new)
    assert [item.id for item in bank.api.review().items] == stale


def test_a_maxim_still_forbids(bank):
    bank.code("src/worker.py", "sleep(1)\n")
    bank.git("add", "src")
    assert "rule_broken" in [finding.kind for finding in bank.api.check(staged=True).findings]


def test_verdicts_and_conversations_still_mean_the_same(bank):
    noor = bank.api.scoped(["user:noor"])
    shutil.rmtree(bank.root / "observations")
    now, before = noor.ask("Does Noor drive a van?").briefing.known
    assert now.text.startswith("Noor sold it")
    assert before.text.startswith("Was: Noor drives a van.")
    allergies = noor.ask("What is Noor's allergy?")
    assert (allergies.outcome, len(allergies.briefing.known)) == ("answered", 2)
    last_turn = [{"role": "user", "content": "I sell my honey in York."}]
    assert not noor.retain(last_turn, document_id="chat", append=True).created
    assert noor.retain("Noor owns a parrot.", skip_forgotten=True).skipped

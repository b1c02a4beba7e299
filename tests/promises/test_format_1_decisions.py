"""format-1-decisions/ is a project as version 0.3.0 left it, with its code. It is never edited."""

import shutil
from pathlib import Path

import pytest

DECISION = "decisions/2027-01-02-fire-no-hotter-than-1220-degrees"


@pytest.fixture
def bank(project):
    stored = Path(__file__).with_name("format-1-decisions")
    shutil.copytree(stored / "bank", project.root, dirs_exist_ok=True)
    shutil.copytree(stored / "src", project.path / "src")
    project.commit()
    return project


def test_it_opens_whole_and_nothing_needs_doing(bank):
    before, status = bank.tracked(), bank.api.status()
    assert (status.notes, status.routes, status.unconsolidated) == (9, 1, 0)
    assert [model.state for model in status.models] == ["fresh", "fresh", "fresh"]
    assert bank.api.review().items == []
    assert bank.api.check().passed
    assert bank.api.doctor().passed
    assert not bank.api.consolidate().changed
    assert bank.tracked() == before


def test_a_confirmed_route_still_answers(bank):
    answer = bank.api.ask("What bent the shelves?")
    assert (answer.via, answer.outcome) == ("route", "answered")


@pytest.mark.parametrize(
    ("file", "old", "new", "stale"),
    [
        ("kiln.py", "PEAK = 1220", "PEAK = 1220  # Celsius.", []),
        ("kiln.py", "PEAK = 1220", "PEAK = 1260", [DECISION, "models/firing"]),
        ("kiln.py", "if __debug__", "if not __debug__", ["knowledge/soaking-and-jobs"]),
        ("Makefile", "JOBS = 4", "JOBS = 8", ["knowledge/soaking-and-jobs"]),
        ("kiln.py", "return 60", "return 90", ["models/firing"]),
    ],
)
def test_pins_and_quotes_still_watch_the_code(bank, file, old, new, stale):
    bank.replace(f"../src/{file}", old, new)
    assert [item.id for item in bank.api.review().items] == stale


def test_verdicts_and_forgetting_still_mean_the_same(bank):
    ida = bank.api.scoped(["user:ida"])
    facts = ida.facts()
    assert facts.unjudged == 0
    assert "arrived" in facts.text
    assert "missing" not in facts.text
    assert ida.retain("Ida keeps a ferret.", skip_forgotten=True).skipped


def test_a_model_that_says_nothing_goes_stale_like_any_other(bank):
    assert bank.api.models.show("open-issues").content == "Nothing in its scope answers this."
    bank.api.retain("Ida's kiln will not start.", tags=["user:ida"])
    assert bank.api.models.show("open-issues").state == "stale"

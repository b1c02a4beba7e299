"""format-1-extended/ holds the files and keys that format 1 has gained. It is never edited either."""

import shutil
from pathlib import Path

import pytest


@pytest.fixture
def bank(project):
    shutil.copytree(Path(__file__).with_name("format-1-extended"), project.root, dirs_exist_ok=True)
    return project


def test_it_opens_whole_and_nothing_needs_doing(bank):
    before, status = bank.tracked(), bank.api.status()
    assert (status.notes, status.routes, status.unconsolidated) == (12, 2, 0)
    assert [model.state for model in status.models] == ["fresh"] * 3
    assert bank.api.check().passed
    assert bank.api.doctor().passed
    assert not bank.api.consolidate().changed
    assert bank.tracked() == before


def test_routes_and_wrong_answers_still_hold(bank):
    assert [route.state for route in bank.api.routes.list()] == ["live", "live"]
    assert bank.api.ask("vault").via == "route"
    assert [mark.lapsed for mark in bank.api.routes.wrong()] == [False]
    assert "knowledge/glossary" not in bank.api.ask("How do I restore a backup?").sources


def test_facts_still_mean_the_same(bank):
    now, before = bank.api.ask("Where does Dana work?").briefing.known
    assert now.text.startswith("Dana works from home.")
    assert before.text.startswith("Was: Dana works from the Denver office.")
    assert bank.api.retain("Dana keeps bees.", tags=["dana"], skip_forgotten=True).skipped
    assert "short meetings" in bank.api.recall("meetings", types=["world"])[0].text


def test_models_and_declared_paths_still_mean_the_same(bank):
    assert bank.api.models.show("keys").engine == "agent"
    assert bank.api.ask("Which pets does Dana have?").via != "model"
    assert [found.id for found in bank.api.reminders.before_edit("billing/refunds.py")] == [
        "maxims/refund-once"
    ]
    bank.api.retain("Dana has a dog.", tags=["dana"])
    assert bank.api.models.show("pets").state == "stale"

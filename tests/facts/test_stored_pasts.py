"""Observations as an earlier version wrote them, with no `rules` key."""

import pytest

from pensieve.models.reflect import current_facts
from pensieve.text import changes
from tests.stored import source
from tests.support import as_text

PENICILLIN, LATEX = "Dana's allergy is Penicillin.", "Dana's allergy is Latex."


def stored(project, old_text, new_text, *, linked=False, **meta):
    old = project.api.retain(old_text, at="2026-01-05")
    new = project.api.retain(new_text, at="2026-03-04", replaces=[old.id] if linked else [])
    sources = [source(project, fact.id) for fact in (old, new)]
    body = (
        f"- {new_text} _(since 2026-03-04)_[^1]\n"
        f"- Was: {old_text} _(2026-01-05, until 2026-03-04)_[^2]\n\n"
        f"[^1]: `{new.id}`: “{new_text}”\n[^2]: `{old.id}`: “{old_text}”"
    )
    meta = {"engine": "extractive", "basis": "0", "sources": sources} | meta
    project.note("observations/earlier", body, **meta)
    return old, new


def served(project):
    question = "What is Dana's allergy?"
    api = project.api
    return as_text([api.ask(question, learn=False), api.recall(question), api.reflect(question)])


def test_a_past_that_was_only_guessed_is_not_served(project):
    stored(project, PENICILLIN, LATEX)
    before = project.tracked()
    assert "Was:" not in served(project)
    assert PENICILLIN in served(project)
    assert project.tracked() == before
    project.api.consolidate()
    assert b"Was:" not in b"".join(project.tracked().values())
    assert project.api.check().passed


@pytest.mark.parametrize(
    ("new", "how"),
    [
        ("Dana's allergy is Latex instead of Penicillin.", {}),
        (LATEX, {"linked": True}),
        (LATEX, {"engine": "anthropic", "verbatim": True}),
    ],
)
def test_a_past_that_someone_stated_stays(project, new, how):
    stored(project, PENICILLIN, new, **how)
    assert f"Was: {PENICILLIN}" in served(project)
    assert not project.api.consolidate().changed
    assert project.api.check().passed
    project.api.retain(new, at="2026-05-01")
    assert project.api.consolidate(engine="extractive").updated == 1
    assert f"Was: {PENICILLIN}" in served(project)


NOW = "Dana's allergy is now Latex."


@pytest.mark.parametrize("rules", [{}, {"rules": 2}])
@pytest.mark.parametrize("ends_it", [False, True])
def test_a_past_that_only_now_ended_is_shown_but_is_no_answer_until_judged(project, rules, ends_it):
    stored(project, PENICILLIN, NOW, **rules)
    before = project.tracked()
    assert f"Was: {PENICILLIN}" in served(project)
    assert project.api.ask("What is Dana's allergy?", learn=False).outcome == "partial"
    project.api.sync()
    assert project.tracked() == before
    verdicts = [{"fact": 2, "replaces": [1]}] if ends_it else []
    basis = project.api.consolidate_brief().basis
    project.api.consolidate_submit({"basis": basis, "verdicts": verdicts})
    assert ("Was:" in served(project)) == ends_it
    assert (b"Was:" in b"".join(project.tracked().values())) == ends_it
    assert project.api.ask("What is Dana's allergy?", learn=False).outcome == "answered"


def test_consolidate_takes_back_a_past_that_only_now_ended(project):
    stored(project, PENICILLIN, NOW, rules=2)
    assert project.api.consolidate().changed
    assert b"Was:" not in b"".join(project.tracked().values())
    assert "Was:" not in served(project)
    assert "replaced by" not in project.run("recall", "Dana's allergy").stdout
    assert PENICILLIN in served(project)
    assert not project.api.consolidate().changed


@pytest.mark.parametrize("is_consolidated", [False, True])
def test_a_draft_that_shows_a_guessed_past_is_stale(project, monkeypatch, is_consolidated):
    with monkeypatch.context() as earlier_rules:
        earlier_rules.setattr(
            changes, "replaces", lambda new, old: (new, old) == (LATEX, PENICILLIN)
        )
        project.api.retain(PENICILLIN, at="2026-01-05")
        project.api.retain(LATEX, at="2026-03-04")
        if is_consolidated:
            project.api.consolidate()
        # A draft then held a fact's past too, as only the listing of a period does now.
        claims, always = current_facts._claims, ("2000-01-01", "2999-12-31")
        earlier_rules.setattr(
            current_facts, "_claims", lambda view, *rest: claims(view.dated(always), *rest)
        )
        project.api.models.create("allergy", "What is Dana's allergy?", id="allergy", wait=True)
        model = project.api.models.show("allergy")
        assert (model.state, "Was:" in model.content) == ("fresh", True)
    for note in project.api.notes.list(["observation"]):
        project.replace(note.path, "rules: 2\n", "")
    assert project.api.models.show("allergy").state == "stale"
    project.api.models.refresh("allergy", wait=True)
    assert "Was:" not in project.api.models.show("allergy").content

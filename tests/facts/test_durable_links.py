"""A fact that was replaced stays past."""

import pytest

from tests.support import ids

QUESTION = "Which plan is Harborline on?"


def current(project):
    lines = project.api.ask(QUESTION, learn=False).briefing.known
    return [line.text.partition(" (")[0] for line in lines if not line.text.startswith("Was:")]


@pytest.fixture
def chain(project):
    retain = project.api.retain
    project.a = retain("Harborline is on the Team plan.", at="2026-01-01", document_id="a")
    project.b = retain(
        "They signed for Entreprise.", at="2026-02-01", document_id="b", replaces=project.a.id
    )
    return project


def test_an_edit_by_document_id_keeps_the_link(chain):
    edited = chain.api.retain("They signed for Enterprise.", document_id="b")
    assert edited.replaces == [chain.a.id]
    assert current(chain) == ["They signed for Enterprise."]


def test_an_edit_of_the_replaced_fact_leaves_it_past(chain):
    chain.api.retain("Harborline is on the Teams plan.", document_id="a")
    assert current(chain) == ["They signed for Entreprise."]


@pytest.mark.parametrize("consolidated", [False, True])
def test_forgetting_middle_links_leaves_the_first_past(chain, consolidated):
    c = chain.api.retain("They went down to Basic.", at="2026-03-01", replaces=chain.b.id)
    d = chain.api.retain("They left for good.", at="2026-04-01", replaces=c.id)
    if consolidated:
        chain.api.consolidate()
    for middle in (chain.b, c):
        chain.api.forget(middle.id)
        assert current(chain) == ["They left for good."]
    chain.api.forget(d.id)
    assert current(chain) == ["Harborline is on the Team plan."]


def test_a_middle_link_may_be_forgotten_on_another_branch(chain):
    chain.commit()
    chain.git("checkout", "-qb", "other")
    chain.api.forget(chain.b.id)
    chain.commit()
    chain.git("checkout", "-q", "main")
    chain.api.retain("They left for good.", at="2026-04-01", replaces=chain.b.id)
    chain.commit()
    chain.git("merge", "--no-edit", "other")
    assert current(chain) == ["They left for good."]


def test_recall_marks_a_replaced_fact_and_puts_it_after_the_present_one(chain):
    hits = chain.api.recall("Harborline Team plan")
    assert [(hit.id, hit.replaced_by) for hit in hits] == [
        (chain.b.id, []),
        (chain.a.id, [chain.b.id]),
    ]
    assert f"**replaced by** `{chain.b.id}`" in chain.run("recall", "Team plan").stdout
    assert ids(chain.api.recall("Team plan", until="2026-01-15")) == [chain.a.id]


def test_recall_follows_an_observation_too(project):
    old = project.api.retain("Sam drinks tea.", at="2026-01-01")
    new = project.api.retain("Sam switched from tea to coffee.", at="2026-02-01")
    project.api.consolidate()
    hits = project.api.recall("Sam drinks tea", types=["world"])
    assert [(hit.id, hit.replaced_by) for hit in hits] == [(new.id, []), (old.id, [new.id])]

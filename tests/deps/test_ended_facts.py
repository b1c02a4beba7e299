"""However a fact is ended, all that rests on it gives way."""

import time

import pytest

from tests.code.pinned import NET, change
from tests.fake_api import claim

QUERY = "What is the deploy day?"
TUESDAY = "The deploy day is Tuesday."


def judge(project):
    """Store the verdict that the second fact replaces the first."""
    basis = project.api.consolidate_brief().basis
    project.api.consolidate_submit({"basis": basis, "verdicts": [{"fact": 2, "replaces": [1]}]})


def submit(project, text, fact):
    basis = project.api.models.brief("m").basis
    claims = [claim(text, fact.id, TUESDAY)]
    return project.api.models.submit("m", {"basis": basis, "claims": claims})


@pytest.fixture
def tuesday(project):
    """A fact that an agent's model gives as current, though the agent saw its successor."""
    fact = project.api.retain(TUESDAY, at="2026-01-01")
    project.api.retain("We ship on Thursdays.", at="2026-02-01")
    project.api.models.create("Deploys", QUERY, id="m", fact_types=["world"], wait=True)
    assert submit(project, TUESDAY, fact).state == "fresh"
    return fact


def test_a_verdict_makes_a_readers_model_stale(project, tuesday):
    judge(project)
    (reason,) = project.api.models.show("m").reasons
    assert reason.message == f"a later fact has ended what it takes from {tuesday.id}"
    assert project.api.ask(QUERY).via != "model"
    brief = project.api.models.brief("m")
    assert (brief.previous, brief.changes) == ([], [])
    assert any("Thursdays" in passage.text for passage in brief.passages)


def test_a_reader_may_cite_a_fact_that_is_already_past(project, tuesday):
    judge(project)
    assert submit(project, "The deploy day used to be Tuesday.", tuesday).state == "fresh"


def test_a_reader_may_confirm_the_model_after_a_verdict(project, tuesday):
    judge(project)
    assert [one.text for one in project.api.confirm("models/m").accepted] == [TUESDAY]
    assert project.api.models.show("m").state == "fresh"


def test_a_verdict_between_the_brief_and_the_submission_counts(project, tuesday):
    basis = project.api.models.brief("m").basis
    judge(project)
    claims = [claim(TUESDAY, tuesday.id, TUESDAY)]
    assert project.api.models.submit("m", {"basis": basis, "claims": claims}).state == "stale"


def test_an_end_in_words_between_the_brief_and_the_submission_counts(project):
    fact = project.api.retain("Sam drinks tea.", at="2026-01-01")
    project.api.models.create("Drinks", "Which hot beverage is ordered?", id="m", wait=True)
    basis = project.api.models.brief("m").basis
    project.api.retain("Sam switched from tea to coffee.", at="2026-02-01")
    claims = [claim("Sam drinks tea.", fact.id, "Sam drinks tea.")]
    assert project.api.models.submit("m", {"basis": basis, "claims": claims}).state == "stale"


def test_a_successor_that_a_clone_lacks_ends_nothing_for_a_model(project, tuesday):
    judge(project)
    project.write(".gitignore", ".state/\nfacts/2026-02-*\nobservations/\n")
    project.commit()
    project.drop_state()
    assert project.api.models.show("m").state == "fresh"


def test_a_readers_claim_may_give_an_end_date_of_its_own(project, tuesday):
    assert submit(project, f"Was: {TUESDAY} _(until 2026-01-01)_", tuesday).state == "fresh"


def test_an_end_in_other_words_than_the_questions_drops_only_its_own_claim(project):
    said = ["Sam drinks tea.", "Sam takes no sugar."]
    fact = project.api.retain(" ".join(said), at="2026-01-01")
    query = "Which hot beverage should the office order for guests?"
    project.api.models.create("Drinks", query, id="m", wait=True)
    claims = [claim(text, fact.id, text) for text in said]
    project.api.models.submit("m", {"basis": project.api.models.brief("m").basis, "claims": claims})
    assert project.api.models.show("m").state == "fresh"
    project.api.retain("Sam switched from tea to coffee.", at="2026-02-01")
    assert [one.id for one in project.api.models.show("m").reasons] == [fact.id]
    assert [one["text"] for one in project.api.models.brief("m").previous] == said[1:]


def test_an_end_that_is_news_is_told_once_as_that(project, tuesday):
    new = project.api.retain("We deploy on Fridays.", replaces=[tuesday.id])
    reasons = project.api.models.show("m").reasons
    assert [(one.kind, one.id) for one in reasons] == [("new_evidence", new.id)]


def in_doubt(project):
    time.sleep(0.05)  # What was written within a tick of the clock is not remembered.
    found = project.api.status().stale_notes
    assert found == [one.id for one in project.api.check().findings if one.kind == "code_drift"]
    return found


def with_a_fact_on_code_that_is_gone(project, text):
    project.code("src/net.py", NET)
    fact = project.api.retain(text, at="2026-01-01")
    project.commit()
    change(project, "def connect", "def dial_up")
    project.api.retain("A pool now opens every socket.", at="2026-02-01")
    assert in_doubt(project) == [fact.id]
    return fact


def test_a_fact_that_a_verdict_has_ended_may_cite_code_that_is_gone(project):
    fact = with_a_fact_on_code_that_is_gone(project, "We dial with `src/net.py::connect`.")
    judge(project)
    assert in_doubt(project) == []
    _, sitting = project.read("judged.txt").splitlines(keepends=True)
    project.write("judged.txt", sitting)
    assert in_doubt(project) == [fact.id]


def test_a_fact_that_is_only_partly_past_is_still_checked(project):
    text = "Sockets are opened one by one. Dialling is done by `src/net.py::connect`."
    fact = with_a_fact_on_code_that_is_gone(project, text)
    basis = project.api.consolidate_brief().basis
    done = project.api.consolidate_submit(
        {"basis": basis, "verdicts": [{"fact": 3, "replaces": [1]}]}
    )
    assert done.past == ["Sockets are opened one by one."]
    assert in_doubt(project) == [fact.id]

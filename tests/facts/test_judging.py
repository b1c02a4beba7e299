"""Consolidation by an LLM, through each protocol's real client."""

import pytest

from pensieve import WorkError
from tests.loopback import Failure, data_of, says
from tests.stored import source
from tests.support import as_text

OLD, SAME, NEW = "Mia eats no meat.", "Mia is a vegetarian.", "Mia loves steak these days."


def retain(project, *texts, tag="mia", month=1):
    records = [
        {"text": text, "tags": [tag], "at": f"2026-{month:02}-{day:02}"}
        for day, text in enumerate(texts, 1)
    ]
    return project.api.retain_many(records)


def verdicts(facts, repeats=None, replaces=None):
    """Tie each text to the earlier one that is given for it, if both are shown."""
    numbers = {fact["text"]: fact["number"] for fact in facts}
    return [
        {"fact": numbers[later], "repeats": [], "replaces": []} | {relation: [numbers[earlier]]}
        for relation, ties in (("repeats", repeats), ("replaces", replaces))
        for later, earlier in (ties or {}).items()
        if later in numbers and earlier in numbers
    ]


def judging(repeats=None, replaces=None):
    return lambda request: says({"verdicts": verdicts(data_of(request), repeats, replaces)})


def known(project, question="Does Mia eat meat?"):
    answer = project.api.ask(question, learn=False)
    return [line.text.partition(" (")[0] for line in answer.briefing.known]


def observation(project):
    (note,) = project.api.notes.list(["observation"])
    return note


@pytest.fixture
def judged(project, server):
    project.facts = retain(project, OLD, NEW)
    server.script = [judging(replaces={NEW: OLD})]
    project.api.consolidate()
    return project


def test_a_change_is_found_by_meaning(project, llm):
    retain(project, OLD, NEW)
    llm.script = [judging(replaces={NEW: OLD})]
    result = project.api.consolidate()
    assert (result.engine, result.llm_calls, result.created) == (llm.engine, 1, 1)
    assert known(project) == [NEW, f"Was: {OLD}"]
    assert project.api.check().passed


def test_ties_are_kept_as_an_observation_grows(project, server):
    said = ["Mia avoids meat.", SAME, NEW, "Mia went vegan."]
    server.script = [judging({SAME: said[0]}, {NEW: SAME, said[3]: NEW})]
    for month, text in enumerate(said, 1):
        retain(project, text, month=month)
        project.api.consolidate()
    assert known(project) == [said[3], f"Was: {NEW}", f"Was: {said[0]}"]
    assert "2 facts" in project.read(observation(project).path)


def test_unchanged_input_makes_no_call_and_changes_no_byte(judged, server):
    before = judged.tracked()
    for copy in (judged, judged.clone()):
        assert not copy.api.consolidate().changed
        assert copy.tracked() == before
    assert not judged.clone("-c", "core.autocrlf=true").api.consolidate().changed
    assert len(server.requests) == 1


def test_one_new_fact_costs_one_call_within_its_tag_set(project, server):
    retain(project, *(f"Mia read volume {number}." for number in range(28)))
    retain(project, "Mia read a secret.", tag="other")
    server.script = [judging()]
    assert project.api.consolidate().llm_calls == 1
    retain(project, "Mia read a new volume.", month=2)
    assert project.api.consolidate().llm_calls == 1
    shown = data_of(server.requests[1])
    assert [fact["text"] for fact in shown if fact.get("new")] == ["Mia read a new volume."]
    assert len(shown) == 29
    assert "secret" not in as_text(shown)


def test_a_verdict_on_one_batch_counts_in_the_next(project, server):
    shared = [{"text": OLD, "at": "2026-01-01"}, {"text": NEW, "at": "2026-01-02"}]
    project.api.retain_many(shared)
    retain(project, "Ana bakes rye bread.", tag="ana", month=2)
    retain(project, "Bo keeps two goats.", tag="bo", month=2)
    server.script = [judging(replaces={NEW: OLD})]
    project.api.consolidate()
    first, second = ([fact["text"] for fact in data_of(one)] for one in server.requests)
    assert OLD in first
    assert OLD not in second


def test_the_llm_is_shown_what_the_calling_agent_is(project, server):
    retain(project, OLD, SAME, NEW)
    first, *rest = project.api.consolidate_brief().facts
    server.script = [judging()]
    project.api.consolidate()
    assert first.pop("tags") == ["mia"]
    assert data_of(server.requests[0]) == [first, *rest]


def test_facts_that_were_consolidated_unjudged_are_judged_on_request_a_few_calls_at_a_time(
    project, server
):
    for person in range(10):
        retain(project, OLD, NEW, tag=f"person{person}")
    project.api.consolidate(engine="extractive")
    server.script = [judging(replaces={NEW: OLD})]
    assert project.api.sync().consolidation.llm_calls == 0
    first, second = project.api.consolidate(), project.api.consolidate()
    assert (first.llm_calls, first.unfinished, second.llm_calls, second.unfinished) == (8, 4, 2, 0)
    assert not project.api.review().items


@pytest.mark.parametrize(
    ("new", "verdict"),
    [
        ("Mia has 3 cats in Porto.", {"repeats": [1], "replaces": []}),
        ("Mia does not have cats.", {"repeats": [1], "replaces": []}),
        ("Mia has a dog.", {"repeats": [], "replaces": [7]}),
        ("Mia has a dog.", {"repeats": [], "replaces": [2]}),
    ],
)
def test_a_verdict_that_fails_the_check_hides_nothing(project, server, new, verdict):
    retain(project, "Mia has two cats.", new)
    server.script = [says({"verdicts": [{"fact": 2} | verdict]})]
    result = project.api.consolidate()
    assert (result.dropped, result.created) == (1, 2)


def test_a_fact_that_no_claim_cites_stays_visible(project):
    facts = retain(project, "Mia keeps bees.", "Mia keeps goats.", "Mia keeps hens.")
    sources = [source(project, fact.id) for fact in facts]
    body = f"- She is a beekeeper.[^1]\n\n[^1]: `{facts[0].id}`: “Mia keeps bees.”"
    meta = {"tags": ["mia"], "engine": "anthropic", "basis": "0", "sources": sources}
    project.note("observations/worded", body, **meta)
    assert observation(project).id == "observations/worded"
    for answer in (project.api.ask, project.api.reflect, project.api.recall):
        text = as_text(answer("What does Mia keep?"))
        assert "goats" in text
        assert "hens" in text


def test_verdicts_survive_a_failed_call_and_a_keyless_run(judged, server, monkeypatch):
    denial = "Mia no longer loves steak these days."
    retain(judged, denial, month=2)
    before, server.script = judged.tracked(), [Failure(401)]
    with pytest.raises(WorkError):
        judged.api.consolidate()
    assert judged.tracked() == before
    assert judged.api.consolidate(engine="extractive").updated == 1
    assert known(judged) == [denial, f"Was: {NEW}", f"Was: {OLD}"]


def test_an_edited_claim_is_kept_and_never_passes_for_the_facts_words(judged, server):
    path = observation(judged).path
    judged.replace(path, f"- {NEW}", "- Mia loves steak, but only rare.")
    assert known(judged) == [NEW, f"Was: {OLD}"]
    retain(judged, "Mia went vegan.", month=2)
    server.script = [judging(replaces={"Mia went vegan.": NEW})]
    assert judged.api.consolidate().updated == 1
    assert "only rare" in judged.read(path)


def test_forgetting_takes_the_words_out_with_no_call(judged, server):
    judged.api.forget(judged.facts[1].id)
    assert b"steak" not in b"".join(judged.tracked().values())
    assert known(judged) == [OLD]
    assert len(server.requests) == 1


def test_a_verdict_that_is_taken_back_stops_counting_at_once(judged):
    lines = judged.read("judged.txt").splitlines(keepends=True)
    judged.write("judged.txt", "".join(line for line in lines if " replaces " not in line))
    assert OLD in known(judged)
    assert judged.api.consolidate(engine="extractive").changed
    assert b"Was:" not in b"".join(judged.tracked().values())

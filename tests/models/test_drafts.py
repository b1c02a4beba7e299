"""A draft is honest, and a reader is given all the evidence."""

import json

import pytest

from tests.fake_api import claim, data_of, quoting, says, tool_results, uses
from tests.support import as_text

TAGS = ["user:mia"]


def retain(project, *facts, tags=TAGS):
    records = (
        {"text": text, "tags": tags, "at": f"2026-{1 + at // 28:02}-{1 + at % 28:02}"}
        for at, text in enumerate(facts)
    )
    return project.api.retain_many(records)


def test_a_draft_says_so_waits_in_review_and_is_mentioned_at_the_start(project):
    retain(project, "Mia prefers email.")
    project.api.models.create("M", "What does Mia prefer?", tags=TAGS, wait=True)
    for command in ("model show m", "reflect What does Mia prefer?", "ask What does Mia prefer?"):
        assert "not synthesised" in project.run(*command.split()).stdout
    (item,) = project.api.review().items
    assert (item.kind, item.commands) == ("pending_model", ["pensieve model brief m"])
    assert "What does Mia prefer? (draft)" in project.hook("SessionStart")["additionalContext"]
    assert project.api.check().passed


def test_a_draft_never_leads_or_firms_up_the_answer_and_shows_newer_facts(project, caplog):
    retain(
        project, "周敏喜欢用微信沟通。", "周敏说公司不让用微信了，以后有事走飞书。", "改用邮件了。"
    )
    query = "总结周敏的沟通偏好。"
    project.api.models.create("M", query, tags=TAGS, wait=True)
    assert "broad" not in caplog.text
    answer, without = project.api.ask(query), project.api.ask(query, slow=True)
    assert (answer.via, answer.outcome) == ("model", "partial")
    assert answer.briefing.known[0] == without.briefing.known[0]
    for shown in (as_text(answer), project.api.reflect(query).text):
        assert "飞书" in shown
        assert "改用邮件" in shown


def test_what_bears_on_a_drafts_question_comes_before_its_other_facts(project):
    retain(
        project, "The kiosk prefers cash.", "The kiosk prefers coins.", "The kiosk has two screens."
    )
    project.api.models.create("M", "What does the kiosk prefer?", tags=TAGS, wait=True)
    text = project.api.models.show("m").content
    assert text.index("coins") < text.index("cash") < text.index("screens")


def test_a_draft_can_be_made_of_observations_alone(project):
    retain(project, "Mia prefers email for invoices.")
    project.api.consolidate()
    query = "Does Mia prefer email for invoices?"
    project.api.models.create("M", query, tags=TAGS, fact_types=["observation"], wait=True)
    assert "Mia prefers email" in project.api.models.show("m").content


def test_an_llm_is_not_kept_from_reflecting_by_a_draft(project, server):
    (fact,) = retain(project, "Mia prefers email.")
    project.api.models.create("M", "What does Mia prefer?", wait=True, engine="extractive")
    server.script = [says({"claims": [claim("Email.", fact.id, "Mia prefers email")]})]
    assert project.api.reflect("What does Mia prefer?").engine == "anthropic"


@pytest.fixture
def busy(project):
    errands = [
        f"Mia collected parcel {number} from the depot by the river." for number in range(300)
    ]
    facts = retain(project, "Mia lives in Leeds.", "Got the keys to the flat in York.", *errands)
    project.note(
        "models/m", "", type="mental_model", source_query="Where does Mia live?", tags=TAGS
    )
    return project, facts[1].id


def test_the_pages_of_a_brief_hold_the_whole_scope_and_can_be_cited(busy):
    project, move = busy
    first = brief = project.api.models.brief("m")
    given = [passage.id for passage in first.passages]
    assert (move in given, first.omitted) == (False, 302 - len(given))
    while brief.next_page:
        brief = project.api.models.brief("m", page=brief.next_page)
        given += (passage.id for passage in brief.passages)
    assert (len(given), len(set(given)), brief.omitted) == (302, 302, 0)
    submission = {"basis": first.basis, "claims": [claim("York.", move, "the flat in York")]}
    assert project.api.models.submit("m", submission).state == "fresh"


def test_an_llm_can_read_the_rest_by_page_and_by_date(busy, server):
    project, move = busy
    server.script = [
        uses(
            ("more", {"page": "1"}),
            ("dated", {"period": "..2026-01-02"}),
            ("dated", {"period": "x"}),
        ),
        says({"claims": [claim("York.", move, "the flat in York")]}),
    ]
    project.api.models.refresh("m", wait=True)
    page, dated, bad = tool_results(server.requests[-1])
    assert 'next_page\\":2' in json.dumps(page)
    assert ("York" in json.dumps(dated), "parcel" in json.dumps(dated)) == (True, False)
    assert bad["is_error"]
    assert "York." in project.api.models.show("m").content


def test_an_untagged_maxim_binds_a_tagged_model_and_is_no_evidence(project, server):
    project.note("maxims/no-calls", "Never recommend a phone call.")
    (fact,) = retain(project, "Mia prefers email.")
    project.note("models/m", "", type="mental_model", source_query="How to reach Mia?", tags=TAGS)
    brief = project.api.models.brief("m")
    assert "Never recommend a phone call." in brief.rules[-1]
    assert [passage.id for passage in brief.passages] == [fact.id]
    rule = claim("No calls.", "maxims/no-calls", "Never recommend a phone call")
    server.script = [says({"claims": [claim("Email.", fact.id, "Mia prefers email"), rule]})]
    project.api.models.refresh("m", wait=True)
    assert "Never recommend a phone call" in json.dumps(server.requests[0])
    strict = project.api.scoped(TAGS, match="all_strict")
    assert [source.id for source in strict.models.show("m").sources] == [fact.id]


def test_a_reader_starts_afresh_from_a_draft_and_may_date_an_observation(project):
    project.api.retain("Mia moves to York next month.", tags=TAGS, at="2026-03-04")
    project.api.consolidate()
    project.api.models.create(
        "M", "When does Mia move?", tags=TAGS, wait=True, fact_types=["observation"]
    )
    brief = project.api.models.brief("m")
    assert brief.previous == []
    name = next(one.id for one in brief.passages if one.id.startswith("observations/"))
    claims = [
        claim(f"She moves in {month} 2026.", name, "moves to York") for month in ("April", "May")
    ]
    done = project.api.models.submit("m", {"basis": brief.basis, "claims": claims})
    assert [one.claim for one in done.left_out] == [2]


def test_an_observation_that_is_no_evidence_does_not_take_its_facts_place(project):
    (fact,) = retain(project, "Mia prefers email.")
    project.api.consolidate()
    project.api.models.create("M", "What does Mia prefer?", fact_types=["world"], wait=True)
    assert [passage.id for passage in project.api.models.brief("m").passages] == [fact.id]


def test_an_llm_is_shown_another_model_only_while_that_is_fresh(project, server):
    project.note("kiln", "# Kiln\n\nThe kiln is fired at 900 degrees.")
    project.api.models.create("M", "How hot is the kiln fired?", wait=True, engine="extractive")
    project.api.reflect("How hot is the kiln fired?")
    project.replace("kiln.md", "degrees.", "degrees. That is no longer so.")
    project.api.reflect("How hot is the kiln fired?")
    shown = [[note["id"] for note in data_of(request)["notes"]] for request in server.requests]
    assert shown == [["models/m", "kiln"], ["kiln"]]


def test_an_llms_searches_keep_to_the_types_that_are_evidence(project, server):
    project.note("knowledge/kiln", "# Kiln\n\nThe kiln is fired at 900 degrees.")
    retain(project, "Mia fires the kiln on Mondays.")
    project.api.consolidate(engine="extractive")
    queries = [(tool, words) for tool in ("observations", "recall") for words in ("kiln", "?")]
    server.script = [uses(*((tool, {"query": words}) for tool, words in queries)), quoting]
    project.api.models.create("M", "How hot is the kiln?", fact_types=["knowledge"], wait=True)
    results = [result["content"] for result in tool_results(server.requests[-1])]
    assert ["900 degrees" in result for result in results] == [False, False, True, False]
    assert "Mondays" not in as_text(server.requests)

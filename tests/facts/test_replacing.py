"""What the caller knows: `related`, `replaces`, and telling a retry from a value that is back."""

import json
import os
from datetime import UTC, datetime, timedelta

import pytest

from pensieve import InputError
from tests.facts.test_brief import judge
from tests.support import as_text, ids

OLD, NEW = "Lee maintains billing.", "Lee joined the search team."


def known(project, question="What does Lee maintain?"):
    answer = project.api.ask(question, learn=False)
    return [line.text.partition(" (")[0] for line in answer.briefing.known]


def test_repeating_the_call_records_what_it_replaces(project):
    old = project.api.retain(OLD)
    project.api.retain("The office is in Leeds.")
    printed = project.run("retain", NEW).stdout
    assert f"--replaces ID:\n  {old.id}  {OLD}\n" in printed
    assert "Leeds" not in printed
    again = project.json("retain", NEW, "--replaces", old.id)
    assert (again["created"], again["replaces"], again["related"]) == (False, [old.id], [])
    assert known(project) == [NEW, f"Was: {OLD}"]
    project.api.consolidate()
    assert known(project.clone()) == [NEW, f"Was: {OLD}"]


def test_a_link_made_after_consolidation_joins_the_observations(project):
    old, _ = project.api.retain_many([{"text": OLD}, {"text": NEW}])
    assert project.api.consolidate().created == 2
    project.api.retain(NEW, replaces=old.id)
    assert known(project) == [NEW, f"Was: {OLD}"]
    project.api.consolidate()
    (observation,) = project.api.notes.list(["observation"])
    assert f"- Was: {OLD}" in project.read(observation.path)


def test_related_holds_only_current_facts_with_the_same_tags(project):
    project.api.retain("Lee lives in Bern.", tags=["other"])
    project.api.retain("Lee lives in Oslo.", tags=["lee"])
    rome = project.api.retain("Lee moved from Oslo to Rome.", tags=["lee"])
    assert ids(project.api.retain("Lee bought a flat in Porto.", tags=["lee"]).related) == [rome.id]
    assert project.api.retain("Lee rents a room.", tags=["lee"], at="2020-01-01").related == []


def test_an_import_may_be_repeated_even_after_what_it_replaced_is_forgotten(project):
    old = project.api.retain(OLD)
    line = json.dumps({"text": NEW, "replaces": old.id})
    assert project.json("retain", "-", "--jsonl", stdin=line)["created"] == 1
    assert known(project) == [NEW, f"Was: {OLD}"]
    project.api.forget(old.id)
    assert project.json("retain", "-", "--jsonl", stdin=line)["created"] == 0
    assert project.api.check().passed


def test_over_mcp(project):
    from tests.integrations.test_mcp import talk

    old = project.api.retain(OLD)
    calls = ("retain", {"text": NEW}), ("retain", {"text": NEW, "replaces": old.id})
    first, second = (result.structured_content for result in talk(project, [], *calls))
    assert [other["id"] for other in first["related"]] == [old.id]
    assert second["replaces"] == [old.id]


def test_forgetting_the_newer_fact_makes_the_older_current_again(project):
    new = project.api.retain(NEW, replaces=project.api.retain(OLD).id)
    project.api.consolidate()
    project.api.forget(new.id)
    assert known(project) == [OLD]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": NEW, "replaces": "nowhere"}, "No note"),
        ({"text": NEW, "replaces": "entry"}, "not a fact"),
        ({"text": NEW, "replaces": 5}, "must be a fact's id"),
        ({"text": NEW, "tags": ["other"]}, "shares a tag"),
        ({"text": NEW, "at": "2026-02-01"}, "dated after"),
        ({"text": NEW, "at": "2026-03-01 09:00"}, "dated after"),
        ({"text": OLD}, "itself"),
    ],
)
def test_what_cannot_be_replaced(project, record, message):
    project.note("entry", "An entry.")
    old = project.api.retain(OLD, at="2026-03-01 12:00")
    before = project.tracked()
    with pytest.raises(InputError, match=message):
        project.api.retain_many([{"text": "Fine."}, {"replaces": old.id} | record])
    assert project.tracked() == before


def test_a_fact_outside_the_scope_is_neither_related_nor_replaced(project):
    hidden = project.api.retain(OLD, tags=["b"])
    scoped = project.api.scoped(["a"], match="all_strict")
    assert "billing" not in as_text(scoped.retain(NEW, tags=["b"]))
    with pytest.raises(InputError, match="No note"):
        scoped.retain(NEW, tags=["b"], replaces=hidden.id)


def test_a_value_comes_back_by_its_date_and_a_second_import_changes_nothing(project):
    days = {"01-01": "Oslo", "02-01": "Rome", "03-01 09:00": "Oslo", "03-01 17:00": "Oslo"}
    records = [{"text": f"Lee lives in {city}.", "at": f"2026-{at}"} for at, city in days.items()]
    records.append({"text": "Lee likes tea."})
    first = project.api.retain_many(records)
    before = project.tracked()
    assert len(before) == 5
    assert ids(project.api.retain_many(records)) == ids(first)
    assert project.tracked() == before


def test_a_value_comes_back_without_a_date_when_the_caller_says_so(project):
    oslo = project.api.retain("Lee lives in Oslo.")
    rome = project.api.retain("Lee lives in Rome.")
    retry = project.api.retain("Lee lives in Oslo.")
    assert (retry.id, ids(retry.related)) == (oslo.id, [rome.id])
    back, again = (project.api.retain("Lee lives in Oslo.", replaces=rome.id) for _ in range(2))
    assert (back.created, again.created, again.id) == (True, False, back.id)
    assert known(project, "Where does Lee live?")[0] == "Lee lives in Oslo."


@pytest.mark.skipif(os.name == "nt", reason="TZ is POSIX")
@pytest.mark.parametrize("hours", [-12, 14])  # At any moment, one of them is on another day.
def test_a_fact_is_dated_by_the_local_day(project, hours):
    def today():
        return (datetime.now(UTC) + timedelta(hours=hours)).date().isoformat()

    before = today()
    project.run("retain", OLD, env={"TZ": f"XXX{-hours:+}"})
    assert project.api.recall("billing")[0].date in (before, today())


@pytest.mark.parametrize("consolidated", [False, True])
def test_what_is_said_again_after_another_ticket_ended_it_holds(project, consolidated):
    old = project.api.retain(OLD, tags=["lee"], at="2026-01-01")
    project.api.retain(NEW, tags=["lee", "ticket:2"], at="2026-02-01", replaces=old.id)
    project.api.retain(OLD, tags=["lee"], at="2026-03-01")
    if consolidated:
        project.api.consolidate()
    assert known(project) == [OLD, NEW, f"Was: {OLD}"]


OSLO, ROME = "Bo lives in Oslo.", "Bo lives in Rome."


def holding(api):
    return [fact.text for fact in api.facts().facts]


@pytest.mark.parametrize("is_consolidated", [False, True])
@pytest.mark.parametrize("ended_by", ["a caller", "a reader"])
def test_what_a_person_says_again_after_it_ended_holds_again(project, ended_by, is_consolidated):
    bo, said = project.api.scoped(["bo"]), [{"role": "user", "content": OSLO}]
    first = bo.retain(said, at="2026-01-01")
    bo.retain(ROME, at="2026-02-01", replaces=first.id if ended_by == "a caller" else ())
    if ended_by == "a reader":
        judge(bo, replaces={ROME: f"user: {OSLO}"})
    if is_consolidated:
        bo.consolidate()
    assert not bo.retain(said, at="2026-01-01").created
    assert holding(bo) == [ROME]

    assert bo.retain(said).created
    assert not bo.retain(said).created
    bo.consolidate()
    assert not bo.retain(said).created
    assert holding(bo) == [f"user: {OSLO}", ROME]


def test_a_text_that_has_ended_comes_back_only_with_a_date(project, caplog):
    bo, later = project.api.scoped(["bo"]), "Bo lives in Rome instead of Oslo."
    bo.retain(OSLO, at="2026-01-01")
    bo.retain(later, at="2026-02-01")
    assert not any(one.created for one in bo.retain_many([{"text": OSLO}, {"text": later}]))
    assert "has ended" not in caplog.text
    assert not bo.retain(OSLO).created
    assert "has ended since. If it holds again, retain it with a date." in caplog.text
    assert bo.retain(OSLO, at="2026-03-01").created
    assert holding(bo) == [OSLO, later]


def test_a_retry_is_no_news_if_only_the_fact_itself_or_a_future_one_ends_it(project):
    api = project.api
    api.retain(OSLO)
    api.retain("Bo lives in Rome instead of Oslo.", at=f"{datetime.now().year + 2}-01-01")
    assert not api.retain(OSLO).created
    fails, works = "My import fails.", "The import works today."
    said = [{"role": "user", "content": text} for text in (fails, works)]
    al = api.scoped(["al"], match="all_strict")
    al.retain(said)
    judge(al, replaces={f"user: {works}": f"user: {fails}"})
    assert holding(al) == [f"user: {works}"]
    assert not al.retain(said).created

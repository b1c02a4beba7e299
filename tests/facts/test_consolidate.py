import re
import shutil

import pytest

from pensieve.engines import tokens
from tests.support import REPO, as_text

FACTS = [
    ("alice", "01-05", "Alice prefers email for status updates."),
    ("alice", "02-02", "Alice really prefers email for status updates."),
    ("alice", "02-09", "Alice prefers dark mode."),
    ("alice", "03-04", "Alice prefers Slack instead of email for status updates."),
    ("alice", "03-05", "The office is in Leeds."),
    ("bob", "03-06", "The office is in Leeds."),
]


@pytest.fixture
def bank(project):
    records = [{"text": text, "tags": [who], "at": f"2026-{day}"} for who, day, text in FACTS]
    project.facts = project.api.retain_many(records)
    return project


def observations(bank):
    return "\n".join(
        data.decode() for name, data in bank.tracked().items() if name.startswith("observations/")
    )


def test_repeats_are_counted_and_a_change_is_dated_within_one_tag_set(bank):
    assert bank.api.consolidate().created == 4
    text = observations(bank)
    assert "- Alice prefers Slack instead of email for status updates. _(since 2026-03-04)_" in text
    assert (
        "- Was: Alice prefers email for status updates. _(2026-01-05, until 2026-03-04, 2" in text
    )
    tags = sorted(note.tags for note in bank.api.notes.list(["observation"]))
    assert tags == [["alice"], ["alice"], ["alice"], ["bob"]]
    assert '"event": "consolidation"' in bank.read(".state/events.jsonl")


def test_only_the_topic_that_changed_is_rewritten(bank):
    bank.api.consolidate()
    before = bank.tracked()
    bank.api.retain("Alice still prefers dark mode.", tags=["alice"])
    result = bank.api.consolidate()
    assert (result.created, result.updated, result.removed) == (0, 1, 0)
    assert sum(before[name] != data for name, data in bank.tracked().items() if name in before) == 1


@pytest.mark.parametrize(
    ("at", "words"), [(0, "- Was: Alice prefers email"), (3, "Slack"), (2, "dark mode")]
)
def test_forgetting_takes_a_facts_words_out_of_every_observation(bank, at, words):
    bank.api.consolidate()
    assert words in observations(bank)
    bank.api.forget(bank.facts[at].id)
    assert words not in observations(bank)
    assert bank.facts[at].id not in observations(bank)
    assert not bank.api.consolidate().changed


def test_forgetting_an_entry_withdraws_its_route_and_slow_note(project):
    project.note("retry", "# Upload retries\n\nRetries of uploads happen thrice.")
    project.api.ask("How often do uploads retry?", remember=True)
    assert project.api.ask("Why do upload retries stall?", remember=True).learned == "slow"
    assert project.api.forget("retry").routes == 2
    assert not any(b"thrice" in data for data in project.tracked().values())


def test_an_observation_is_withheld_as_soon_as_its_fact_is_edited(bank):
    bank.api.consolidate()
    bank.replace(bank.facts[3].path, "Slack", "Teams")
    assert "Slack" not in as_text(
        [bank.api.recall("status updates"), bank.api.reflect("status updates")]
    )
    assert bank.api.consolidate().updated == 1
    assert "Slack" not in observations(bank)


def test_an_observation_that_a_person_wrote_is_left_alone(bank):
    bank.note("observations/mine", "Alice is punctual.", tags=["alice"])
    bank.api.consolidate()
    assert bank.api.recall("punctual")[0].id == "observations/mine"


def test_facts_under_other_tags_are_never_tied_by_their_words(project):
    project.api.retain("The limit is 10 MB.", tags=["a"], at="2026-01-01")
    project.api.retain("The limit changed from 10 MB to 20 MB.", tags=["a", "b"], at="2026-02-01")
    project.api.consolidate()
    assert "Was:" not in observations(project)
    assert "Was:" not in as_text(project.api.ask("What is the limit?"))


@pytest.mark.parametrize(
    "added",
    [
        "- Ask her first.",
        "Ask her first.",
        "<!-- pensieve:keep -->\nAsk her first.\n<!-- /pensieve:keep -->",
    ],
)
def test_what_a_person_adds_to_an_observation_outlives_its_rewrites(project, added):
    fact = project.api.retain("Alice lives in Leeds.", at="2026-01-01")
    project.api.consolidate()
    (note,) = project.api.notes.list(["observation"])
    project.write(note.path, f"{project.read(note.path)}\n{added}\n")
    for city in ("Oslo", "Rome"):
        fact = project.api.retain(f"Alice lives in {city}.", replaces=fact.id)
        assert project.api.consolidate().updated == 1
        assert project.read(note.path).count("Ask her first.") == 1
    known = project.api.ask("Should we ask her first?").briefing.known
    assert known[0].text.startswith("Ask her first.")


def test_a_persons_line_outlives_the_fact_and_forget_says_so(project):
    fact = project.api.retain("Alice lives in Leeds.")
    project.api.consolidate()
    (note,) = project.api.notes.list(["observation"])
    project.write(note.path, f"{project.read(note.path)}\nAsk her first.\n")
    result = project.api.forget(fact.id)
    assert "Ask her first." in project.read(note.path)
    assert "Leeds" not in project.read(note.path)
    assert result.kept == [f".pensieve/{note.path}"]


def test_a_format_1_bank_stands_and_is_continued(project):
    shutil.copytree(REPO / "tests/promises/format-1", project.root, dirs_exist_ok=True)
    before = observations(project)
    assert not project.api.consolidate().changed
    assert observations(project) == before
    present = re.search(r"- (.*) _\(since", before)[1]
    (old,) = (hit for hit in project.api.recall(present, types=["world"]) if hit.text == present)
    project.api.retain("Only letters will do.", tags=old.tags, replaces=old.id)
    assert project.api.consolidate().updated == 1
    assert f"- Was: {present}" in observations(project)


@pytest.mark.parametrize("consolidated", [False, True])
def test_reflect_gives_the_newer_statement_first(bank, consolidated):
    if consolidated:
        bank.api.consolidate()
    result = bank.api.scoped(["alice"]).reflect("What does Alice prefer?")
    claims = [line.partition(" _(")[0] for line in result.text.split("\n") if line.startswith("- ")]
    assert claims == [
        "- Alice prefers Slack instead of email for status updates.",
        "- Alice prefers dark mode.",
        "- The office is in Leeds.",
    ]
    assert {source.id.partition("/")[0] for source in result.sources} == {
        "observations" if consolidated else "facts"
    }


def test_reflect_folds_in_a_fact_that_is_newer_than_the_observations(bank):
    bank.api.consolidate()
    bank.api.retain(
        "Alice no longer prefers Slack instead of email for status updates.",
        tags=["alice"],
        at="2026-06-01",
    )
    text = bank.api.reflect("What does Alice prefer for status updates?").text
    assert "no longer" in text.split("\n")[2]
    assert "Alice prefers Slack" not in text


@pytest.mark.parametrize("limit", [100, 256, 2048])
def test_reflect_keeps_to_its_token_limit_and_quotes_truly(example, limit):
    result = example.api.reflect("Which pitfalls are known?", max_tokens=limit)
    assert result.sources
    assert tokens.count(result.text) <= limit
    assert all(source.quote in example.api.notes.show(source.id).body for source in result.sources)


def test_reflect_groups_under_headings_in_the_sources_language(example):
    assert (
        "## Steps: Deploy to production"
        in example.api.reflect("How do we deploy and roll back?").text
    )
    assert "## 常见陷阱" in example.api.reflect("怎么修改数据库表结构？").text


def test_no_evidence_no_answer(bank):
    result = bank.api.reflect("Which shoe size fits?")
    assert (result.sources, result.text[:21]) == ([], "No note has the words")

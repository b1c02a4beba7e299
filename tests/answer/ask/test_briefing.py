import pytest

from tests.support import as_text


def texts(lines):
    return [line.text for line in lines]


def test_the_answer_comes_first_then_the_trap_then_the_fix_with_its_code(example):
    answer = example.api.ask("Why did a customer get the same webhook twice?")
    lines = answer.briefing
    assert (answer.system, answer.outcome, answer.sources[0]) == (
        2,
        "answered",
        "knowledge/duplicate-deliveries",
    )
    assert lines.known[0].text.startswith("A webhook arrives twice when")
    assert any(text.startswith("Do not lengthen the lease") for text in texts(lines.pitfalls))
    assert lines.path[-1].text.startswith("Renew the lease before each request")
    assert lines.path[-1].text.endswith('attempts --event "$EVENT_ID" --show-worker\n```')
    assert {line.source for line in (*lines.known, *lines.pitfalls, *lines.path)} <= set(
        answer.sources
    )


def test_a_pipeline_gives_its_steps_in_order(example):
    steps = texts(example.api.ask("How do we deploy to production?").briefing.path)
    assert [step.split()[0] for step in steps] == ["Tag", "Start", "Watch", "Finish"]


def test_a_rejected_alternative_is_labelled_as_one(example):
    lines = example.api.ask("Where is the delivery queue stored?").briefing
    assert {line.label for line in lines.pitfalls if "Kafka" in line.text} == {
        "Alternative considered"
    }
    assert "Redis list" not in as_text(lines)


def test_chinese(example):
    lines = example.api.ask("API 为什么返回 503？").briefing
    assert "连接池耗尽" in lines.known[0].text
    assert "归还连接" in lines.path[0].text


@pytest.mark.parametrize(
    "question",
    ["What is the customer parking policy?", "Who won the chess match?", "the", "年假有几天？"],
)
def test_one_shared_word_is_not_knowledge(example, question):
    answer = example.api.ask(question)
    assert (answer.outcome, answer.sources, answer.briefing.known) == ("unknown", [], [])
    assert answer.briefing.explore


def test_a_partial_answer_names_its_gap(example):
    answer = example.api.ask("Is the signing secret kept in Vault?")
    assert answer.outcome == "partial"
    assert "“Vault”" in answer.briefing.explore[0].text


def test_a_replaced_fact_is_never_the_answer(project):
    project.api.retain("Alice lives in Leeds.", at="2026-01-07")
    project.api.ask("Where does Alice live?", remember=True)
    assert project.api.ask("Where does Alice live?").system == 1
    project.api.retain("Alice moved from Leeds to Berlin.", at="2026-05-20")
    for _ in range(2):
        for _ in range(3):
            known = texts(project.api.ask("Where does Alice live?").briefing.known)
            assert "Berlin" in known[0]
            assert known[1].startswith("Was: Alice lives in Leeds")
        project.api.consolidate()


def test_what_is_unknown_is_said_plainly(example):
    printed = example.run("ask", "Who won the chess match?", "--trace").stdout
    assert printed.lower().count("no note answers this") == 1
    assert "Known Pitfalls" not in printed
    assert "## Trace" in printed


def test_options_weighed_under_the_decision_heading_are_not_advice(project):
    options = "We discussed two options:\n\n1. keep the caches separate\n2. merge the caches"
    project.note(
        "adr",
        f"# Caches\n\n## Decision\n\n{options}\n\nWe have chosen to merge the caches into one.",
    )
    lines = project.api.ask("Do we merge the caches?").briefing
    assert lines.known[0].text == "We have chosen to merge the caches into one."
    assert lines.path == []
    assert "separate" not in project.api.reflect("Do we merge the caches?").text


@pytest.mark.parametrize(("month", "is_empty"), [("May", False), ("March", True)])
def test_a_period_is_called_empty_only_if_no_fact_shown_is_dated_in_it(project, month, is_empty):
    project.api.retain("Alice lives in Leeds.", at="2026-01-07")
    project.api.retain("Alice moved from Leeds to Berlin.", at="2026-05-20")
    lines = project.api.ask(f"Where did Alice live in {month} 2026?").briefing
    assert "Berlin" in as_text(lines.known)
    assert ("No fact on this is dated" in as_text(lines.explore)) == is_empty

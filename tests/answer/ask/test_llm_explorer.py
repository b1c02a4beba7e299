import pytest

from tests.fake_api import says, tool_results, uses

QUESTION = "What is the gasket torque?"


def briefing(*known):
    lines = [{"text": text, "citations": [{"id": id, "quote": quote}]} for text, id, quote in known]
    return says({"outcome": "answered", "known": lines, "pitfalls": [], "path": [], "explore": []})


@pytest.fixture
def bank(project):
    for number in range(14):
        project.note(
            f"n{number}",
            f"# Gasket {number}\n\nThe gasket torque is {number} newton metres. [[n{number + 1}]]",
        )
    return project


def test_an_llm_is_not_used_unless_it_is_named(bank, server):
    assert bank.api.ask(QUESTION).engine == "extractive"
    assert not server.requests


def test_a_sixth_read_is_refused_and_the_briefing_still_comes(bank, server):
    reads = (uses(("read", {"id": f"n{number}"})) for number in range(6))
    server.script = [
        *reads,
        briefing(
            ("It is 0.", "n0", "torque is 0 newton"), ("It is 5.", "n5", "torque is 5 newton")
        ),
    ]
    answer = bank.api.ask(QUESTION, engine="anthropic")
    assert [result["is_error"] for result in tool_results(server.requests[-1])] == [False] * 5 + [
        True
    ]
    assert (answer.spent.reads, answer.spent.llm_calls, answer.stopped, answer.engine) == (
        5,
        7,
        "budget",
        "anthropic",
    )
    assert (answer.sources, answer.dropped) == (["n0"], 1)  # The sixth note was never shown.


def test_an_eleventh_call_is_refused(bank, server):
    server.script = [*(uses(("links", {"id": f"n{number}"})) for number in range(11)), briefing()]
    answer = bank.api.ask(QUESTION, engine="anthropic")
    assert "10 calls" in tool_results(server.requests[-1])[-1]["content"]
    assert (answer.spent.calls, answer.outcome) == (10, "unknown")


def test_a_third_search_is_refused(bank, server):
    server.script = [uses(*(("search", {"query": str(number)}) for number in range(3))), briefing()]
    assert bank.api.ask(QUESTION, engine="anthropic").spent.searches == 2
    assert "2 searches" in tool_results(server.requests[-1])[-1]["content"]


def test_an_engine_that_never_stops_still_ends_in_a_briefing(bank, server, caplog):
    server.script = [lambda _: uses(("read", {"id": "n3"}))]
    answer = bank.api.ask(QUESTION, engine="anthropic")
    assert (answer.sources, answer.engine, answer.stopped) == (["n3"], "extractive", "budget")
    assert len(server.requests) == 13
    assert "still calling tools" in caplog.text


def test_what_is_learned_is_the_notes_words_and_not_the_llms(bank, server):
    server.script = [
        uses(("read", {"id": "n2"})),
        briefing(("Two, I gather.", "n2", "The gasket torque is 2 newton metres.")),
    ]
    assert bank.api.ask(QUESTION, engine="anthropic", remember=True).learned == "route"
    (route,) = bank.api.routes.list()
    assert (route.one_liner, route.confirmed) == ("The gasket torque is 2 newton metres.", True)


def test_a_quote_that_spans_passages_rests_on_the_one_where_it_starts(bank, server):
    bank.note(
        "seal", "# Seal\n\nBlue.\n\n## A\n\nTighten by hand.\n\n## B\n\nStop at 9 newton metres."
    )
    server.script = [
        uses(("read", {"id": "seal"})),
        briefing(("By hand, to 9.", "seal", "Tighten by hand. Stop at 9 newton metres.")),
    ]
    (line,) = bank.api.ask(QUESTION, engine="anthropic").briefing.known
    assert line.heading == "Seal › A"

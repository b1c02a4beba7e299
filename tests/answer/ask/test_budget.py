import pytest

from pensieve.answer.ask.budget import CALL, READ, SEARCH, Budget, Refused
from pensieve.bank.config import Config


@pytest.fixture
def crowded(project):
    """Twenty linked notes, each of which is a clue and none an answer."""
    for number in range(20):
        project.note(
            f"n{number}",
            f"# Gasket valve {number}\n\nThe gasket valve torque is {number}. [[n{(number + 9) % 20}]]",
        )
    return project


@pytest.mark.parametrize(("kind", "limit"), [(READ, 5), (SEARCH, 2), (CALL, 10)])
def test_each_limit_refuses_the_next_look_up(kind, limit):
    budget = Budget(Config())
    for _ in range(limit):
        budget.spend(kind)
    with pytest.raises(Refused, match=f"{limit} {kind}"):
        budget.spend(kind)
    assert budget.spent[kind] == budget.spent[CALL] == limit


def test_the_read_limit_ends_a_run(crowded):
    answer = crowded.api.ask("What is the gasket valve torque in Zephyr?")
    assert (answer.spent.reads, answer.stopped, answer.outcome) == (5, "budget", "partial")
    assert answer.briefing.known
    assert "Zephyr" in answer.briefing.explore[0].text


def test_the_search_limit_ends_a_run(project):
    project.note("one", "# Gasket valve\n\nThe gasket valve torque is 5.")
    project.write("config.toml", "[budget]\nsearches = 1\n")
    project.commit()  # A second search would go to the commit messages.
    answer = project.api.ask("Who won the chess match?")
    assert (answer.spent.searches, answer.stopped) == (1, "budget")


def test_the_call_limit_ends_a_run(crowded):
    crowded.write("config.toml", "[budget]\nreads = 50\n")
    answer = crowded.api.ask("What is the gasket valve torque in zephyr?")
    assert (answer.spent.calls, answer.stopped) == (10, "budget")


def test_a_definite_answer_ends_a_run(crowded):
    crowded.note("zephyr", "# Zephyr quasar\n\nThe zephyr quasar is a lamp.")
    answer = crowded.api.ask("What is the zephyr quasar?")
    assert (answer.stopped, answer.via) == ("answered", "graph")
    assert (answer.spent.reads, answer.spent.searches) == (1, 1)  # To see that it has no rival.


def test_two_look_ups_with_nothing_new_end_a_run(crowded):
    answer = crowded.api.ask("Who feeds the office parrot?")
    assert (answer.stopped, answer.spent.calls) == ("no_new_information", 2)


def test_a_link_leads_to_a_note_that_the_graph_did_not_match(project):
    project.note("gasket", "# Gasket torque\n\nGasket torque is set by hand. [[other]]")
    project.note(
        "other",
        "# Workshop\n\nTools hang left.\n\nGasket torque above 9 cracks the gasket. Never exceed that torque.",
    )
    project.write("config.toml", "[budget]\nsearches = 0\n")
    assert project.api.ask("What is the gasket torque?").sources == ["gasket", "other"]


@pytest.mark.parametrize("reads", [1, 5])
@pytest.mark.parametrize("kind", ["knowledge", "world"])
def test_a_newer_note_that_differs_keeps_an_answer_partial_read_or_not(project, kind, reads):
    old = "# Upload timeout\n\n## Summary\n\nThe upload timeout is 30 seconds."
    project.note("old", old, created="2026-01-01")
    project.note("new", "We raised the upload timeout to 90 seconds.", type=kind, at="2026-03-01")
    project.write("config.toml", f"[budget]\nreads = {reads}\n")
    answer = project.api.ask("What is the upload timeout?", remember=True)
    assert (answer.outcome, answer.learned) == ("partial", None)
    assert answer.sources == (["old"] if reads == 1 else ["new", "old"])
    assert answer.briefing.explore[0].text.startswith("`new` is newer than `old`, and they differ.")

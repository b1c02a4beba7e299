"""Which bank answers, and what the others add."""

import pytest

from pensieve import Pensieve
from tests.support import ids

LOGS = "How long are audit logs kept?"
OURS = "# Log retention\n\n## Summary\n\nAudit logs are kept for 30 days in the local vault."


def known(answer):
    return [line.source for line in answer.briefing.known]


def test_the_project_wins_a_tie_and_stays_sure_though_the_layer_is_newer(project, acme):
    project.note("decisions/logs", OURS, created="2025-01-01")
    acme.note("decisions/logs", OURS.replace("30", "400"), created="2026-01-01")
    answer = project.api.ask(LOGS)
    assert (answer.outcome, known(answer)) == (
        "answered",
        ["decisions/logs", "acme:decisions/logs"],
    )
    assert [line.layer for line in answer.briefing.known] == [None, "acme"]
    assert "this project's own note goes first" in answer.briefing.explore[-1].text
    hits = project.api.recall(LOGS)
    assert [(hit.id, hit.layer) for hit in hits] == [
        ("decisions/logs", None),
        ("acme:decisions/logs", "acme"),
    ]


def test_the_personal_bank_goes_before_those_added(project, acme):
    body = "## Summary\n\nAudit logs are kept for 400 days in the Zanzibar vault."
    mine = project.api.notes.add("decision", "Log retention", body, personal=True)
    assert known(project.api.ask(LOGS)) == [mine.id]


def test_a_layer_that_answers_beats_a_project_that_shares_a_word(example, acme):
    answer = example.api.ask(LOGS)
    assert (answer.outcome, known(answer)[0]) == ("answered", "acme:decisions/logs")


def test_a_layers_manual_does_not_crowd_out_the_projects(project, acme):
    question = "How do I publish a release?"
    steps = "To publish a release, tag the commit.\n\n## Docs\n\nBuild them with Sphinx."
    acme.note("knowledge/guide", f"# Guide\n\n## Publish a release\n\n{steps}")
    assert project.api.ask(question, learn=False).outcome == "answered"
    ours = "Run the script to publish the release.\n\n## Style\n\nUse tabs."
    project.note("knowledge/contributing", f"# Contributing\n\n## Releases\n\n{ours}")
    assert "knowledge/contributing" in known(project.api.ask(question, learn=False))


def test_an_unrelated_layer_makes_no_answer_surer(example, acme):
    question = "Which Postgres version do we run?"
    assert example.api.ask(question, learn=False).outcome == "partial"
    for number in range(200):
        acme.note(f"knowledge/n{number}", f"Run tool {number} to print its version.")
    assert example.api.ask(question, learn=False).outcome != "answered"


def test_one_scope_and_one_budget_cover_every_bank(project, acme):
    acme.note("decisions/logs", OURS.replace("30", "400"), tags=["legal"])
    project.note("decisions/logs", OURS)
    assert ids(project.api.scoped(["sales"]).recall(LOGS)) == ["decisions/logs"]
    project.write("config.toml", "[budget]\nreads = 1")
    answer = project.api.ask(LOGS)
    assert (answer.spent.reads, known(answer)) == (1, ["decisions/logs"])
    assert "acme:decisions/logs" in [line.source for line in answer.briefing.explore]


@pytest.mark.parametrize("via", ["route", "model"])
def test_the_projects_route_or_model_does_not_hide_a_layer(project, acme, via):
    project.note("decisions/logs", OURS)
    if via == "route":
        project.api.ask(LOGS, right=".pensieve/decisions/logs.md:5")
    else:
        project.api.models.create("Logs", LOGS, wait=True)
        project.replace("models/logs.md", "engine: extractive", "engine: agent")
    answer = project.api.ask(LOGS)
    assert (answer.via, answer.outcome) == (via, "answered")
    assert known(answer) == ["decisions/logs", "acme:decisions/logs"]
    reflected = project.api.reflect(LOGS)
    assert ids(reflected.sources) == ["decisions/logs", "acme:decisions/logs"]
    assert reflected.model == ("logs" if via == "model" else None)


def test_a_layers_own_route_answers_unless_the_project_has_something(project, acme):
    acme.api.routes.add("paper trail", "decisions/logs")
    answer = project.api.ask("paper trail")
    assert (answer.via, known(answer)) == ("route", ["acme:decisions/logs"])
    assert answer.briefing.known[0].path == (acme.root / "decisions/logs.md").as_posix()
    project.note("knowledge/trail", "# Paper trail\n\nThe paper trail is in the ledger table.")
    assert known(project.api.ask("paper trail"))[0] == "knowledge/trail"


def test_a_layers_model_answers_only_while_it_is_fresh(project, acme):
    acme.api.models.create("Logs", LOGS, wait=True)
    acme.replace("models/logs.md", "engine: extractive", "engine: agent")
    assert project.api.ask(LOGS).sources == ["acme:models/logs", "acme:decisions/logs"]
    acme.replace("decisions/logs.md", "400", "90")
    answer = project.api.ask(LOGS)
    assert (answer.system, "90 days" in answer.briefing.known[0].text) == (2, True)


def test_a_fact_in_one_bank_never_makes_anothers_past(project):
    project.api.retain("Dana prefers email.", at="2026-01-05")
    project.api.retain("Dana no longer prefers email.", at="2026-03-05", personal=True)
    assert "Was:" not in project.run("ask", "What does Dana prefer?").stdout
    assert "Was:" not in project.api.reflect("What does Dana prefer?").text


def test_wrong_on_a_layers_passage_holds_in_this_checkout_and_can_be_undone(project, acme, bare):
    project.commit()
    assert project.api.ask(LOGS, wrong=True).outcome == "unknown"
    assert [(mark.entry, mark.lapsed) for mark in project.api.routes.wrong()] == [
        ("acme:decisions/logs", False)
    ]
    assert Pensieve.open().ask(LOGS).outcome == "answered"
    project.api.routes.remove_wrong(LOGS)
    assert project.api.ask(LOGS).outcome == "answered"
    assert Pensieve.open().ask(LOGS, wrong=True).outcome == "unknown"
    assert project.tracked() == {}


def test_a_layers_own_wrong_marks_hold(project, acme):
    acme.api.ask(LOGS, wrong=True)
    assert project.api.ask(LOGS).outcome == "unknown"


@pytest.mark.parametrize("by", ["id", "path"])
def test_right_on_a_layers_passage_holds_until_the_passage_changes(project, acme, by):
    question = "Where does the compliance history live?"
    place = "acme:decisions/logs" if by == "id" else acme.root / "decisions/logs.md"
    project.run("ask", question, "--right", f"{place}:5")
    answer = project.api.ask(question)
    assert (answer.outcome, answer.system, known(answer)) == (
        "answered",
        1,
        ["acme:decisions/logs"],
    )
    assert "Zanzibar" in project.hook("UserPromptSubmit", prompt=question)["additionalContext"]
    assert project.tracked() == {}
    acme.replace("decisions/logs.md", "400", "90")
    assert project.api.ask(question).outcome == "unknown"


def test_the_last_word_of_a_reader_holds_between_banks(project, acme):
    project.note("decisions/logs", OURS)
    ours, theirs = ".pensieve/decisions/logs.md:5", "acme:decisions/logs:5"
    for place in (ours, theirs, ours, theirs):
        project.api.ask(LOGS, right=place)
        assert project.api.ask(LOGS).briefing.known[0].layer == (
            "acme" if place == theirs else None
        )
    answer = project.api.ask(LOGS, wrong=True)
    assert (answer.via, known(answer)) == ("route", ["decisions/logs"])


def test_a_layers_pins_refer_to_its_own_repository(project, acme):
    acme.code("src/net.py", "def timeout():\n    return 600\n")
    body = "The request timeout is 600 seconds, in `src/net.py::timeout`."
    acme.api.notes.add("knowledge", "Request timeout", body)
    acme.commit()
    project.code("src/net.py", "def timeout():\n    return 5\n")
    question = "What is the request timeout?"
    assert project.api.ask(question).outcome == "answered"
    assert project.api.why("src/net.py").notes == []
    acme.code("src/net.py", "def timeout():\n    return 30\n")
    answer = project.api.ask(question)
    assert (answer.outcome, answer.drifted) == ("partial", ["acme:knowledge/request-timeout"])
    assert "+    return 30" in answer.briefing.pitfalls[0].text
    assert f"review --dir {acme.root}" in answer.briefing.explore[0].text
    assert project.api.check().passed


def test_a_link_stays_in_its_bank(project, acme):
    project.note("knowledge/a", "See [[logs]] and [[acme:decisions/logs]].")
    acme.note("knowledge/b", "See [[logs]].")
    assert project.api.notes.show("knowledge/a").links == []
    assert ids(project.api.notes.show("acme:decisions/logs").backlinks) == ["acme:knowledge/b"]

import os

import pytest

from tests.support import as_text

QUERY = "How is the gasket torque set?"
GASKET = "short-term/knowledge/gasket.md"


def add(id, body, **meta):
    return lambda bank: bank.note(id, body, **{"tags": ["t"], **meta})


def crlf(bank):
    for name, data in bank.tracked().items():
        bank.write(name, b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"))


def flood(bank):
    for number in range(30):
        bank.note(f"lunch-{number}", "Lunch is set for noon.", tags=["t"])


# What happens, and the reasons that follow under `relevant` and, where they differ, under `any`.
CHANGES = {
    "source edited": (lambda b: b.replace(GASKET, "nine", "ten"), ["source_changed"]),
    "source deleted": (lambda b: (b.root / GASKET).unlink(), ["source_removed"]),
    "source retired": (lambda b: b.api.notes.retire("gasket"), ["source_removed"]),
    "source left the scope": (lambda b: b.replace(GASKET, '["t"]', '["u"]'), ["source_removed"]),
    "source superseded": (
        add("new", "Other words.", supersedes="gasket"),
        ["source_removed", "new_evidence"],
    ),
    "a note that ranks": (add("new", "The gasket torque is set in winter."), ["new_evidence"]),
    "a note that links": (add("new", "Lunch. [[gasket]]"), ["new_evidence"]),
    "an old note that now ranks": (
        lambda b: b.replace("lunch.md", "Lunch", "The gasket torque"),
        ["new_evidence"],
    ),
    "query changed": (
        lambda b: b.api.models.update("m", source_query="How is gasket torque set?"),
        ["definition_changed"],
    ),
    "limit changed": (lambda b: b.api.models.update("m", max_tokens=999), ["definition_changed"]),
    "scope changed": (
        lambda b: b.api.models.update("m", tags_match="any_strict"),
        ["definition_changed"],
    ),
    "an unrelated note in scope": (add("new", "Parking is free."), [], ["new_evidence"]),
    "many unrelated notes": (flood, [], ["new_evidence"] * 30),
    "a relevant note out of scope": (
        add("new", "The gasket torque is set in winter.", tags=["u"]),
        [],
    ),
    "touch": (lambda b: os.utime(b.root / GASKET, (1, 1)), []),
    "promotion": (lambda b: b.api.notes.promote("gasket"), []),
    "an observation of seen facts": (lambda b: b.api.consolidate(), []),
    "line ends and a BOM": (crlf, []),
    "a new name and interval": (
        lambda b: b.api.models.update("m", name="N", min_refresh_interval_seconds=9),
        [],
    ),
    "a keep block": (
        lambda b: b.write(
            "models/m.md",
            b.read("models/m.md") + "<!-- pensieve:keep -->\nMine.\n<!-- /pensieve:keep -->\n",
        ),
        [],
    ),
    "a learned route": (lambda b: b.api.ask(QUERY, slow=True, remember=True), []),
    "another model": (lambda b: b.api.models.create("Other", QUERY, tags=["t"], wait=True), []),
}


@pytest.fixture
def bank(project):
    project.write(
        GASKET, '---\ntags: ["t"]\n---\n# Gasket torque\n\nThe gasket torque is set to nine.\n'
    )
    project.note("lunch", "Lunch is at noon.", tags=["t"])
    project.api.retain("The gasket torque is checked weekly.", tags=["t"])
    return project


@pytest.mark.parametrize("rule", ["relevant", "any"])
@pytest.mark.parametrize("change", CHANGES)
def test_each_change_gives_the_same_verdict_everywhere(bank, change, rule):
    act, *expected = CHANGES[change]
    kinds = expected[-1 if rule == "any" else 0]
    bank.api.models.create("M", QUERY, tags=["t"], stale_when=rule, wait=True)
    act(bank)
    here = bank.api.models.show("m")
    if (change, rule) in (("source deleted", "any"), ("source retired", "any")):
        assert [reason.id for reason in here.reasons] == ["knowledge/gasket"]
    assert (here.state, [reason.kind for reason in here.reasons]) == (
        "stale" if kinds else "fresh",
        kinds,
    )
    bank.drop_state()
    for copy in (bank, bank.clone(), bank.clone("-c", "core.autocrlf=true")):
        assert copy.api.models.show("m") == here


def test_the_rule_defaults_to_any_with_tags_and_to_relevant_without(bank):
    bank.api.models.create("Tagged", QUERY, tags=["t"], wait=True)
    bank.api.models.create("Untagged", QUERY, wait=True)
    bank.note("new", "Parking is free.", tags=["t"])
    assert [model.state for model in bank.api.models.list()] == ["stale", "fresh"]


def test_a_cited_observation_that_absorbs_a_seen_fact_leaves_it_fresh(bank):
    bank.api.consolidate()
    bank.api.retain("The gasket torque is really checked weekly.", tags=["t"])
    bank.api.models.create("M", QUERY, tags=["t"], wait=True)
    assert bank.api.consolidate().updated == 1
    assert bank.api.models.show("m").state == "fresh"


def test_in_a_large_bank_only_evidence_is_watched(bank):
    for number in range(520):
        bank.note(f"lunch-{number}", f"Lunch {number} is set.")
    bank.api.models.create("M", QUERY, wait=True)
    bank.note("parking", "Parking is free.")
    assert bank.api.models.show("m").state == "fresh"
    bank.replace("lunch-519.md", "Lunch", "The gasket torque")
    assert [reason.id for reason in bank.api.models.show("m").reasons] == ["lunch-519"]


def test_every_surface_says_the_same_and_none_serves_a_stale_model(bank):
    bank.api.models.create("M", QUERY, wait=True)
    bank.replace(GASKET, "nine", "ten")
    for command in (
        ["model", "list"],
        ["model", "show", "m"],
        ["status"],
        ["ask", QUERY],
        ["reflect", QUERY],
    ):
        printed = bank.run(*command).stdout
        assert "Stale: knowledge/gasket changed, which 1 claim cites" in printed
        assert command[0] == "model" or "nine" not in printed


@pytest.mark.parametrize(
    "question", [QUERY, "how do we set the torque of a gasket", "Gasket torque?"]
)
def test_a_fresh_model_answers_its_question_and_rewordings_at_no_cost(bank, server, question):
    bank.api.models.create("M", QUERY, wait=True, engine="extractive")
    answer = bank.api.ask(question)
    assert (answer.system, answer.via, answer.sources[0]) == (1, "model", "models/m")
    assert bank.api.reflect(question, engine="extractive").text == bank.api.models.show("m").content
    assert not server.requests


def test_a_model_does_not_answer_a_neighbouring_question_or_while_pending(bank):
    bank.api.models.create("M", QUERY, wait=True)
    assert bank.api.ask("Which wrench sets the gasket torque in winter?").via != "model"
    bank.note("models/later", "", source_query="When is lunch?")
    answer = bank.api.ask("When is lunch?")
    assert answer.via != "model"
    assert [model.state for model in answer.stale_models] == ["pending"]


def test_a_route_to_a_stale_model_is_not_served(bank):
    bank.api.models.create("M", QUERY, wait=True)
    bank.api.routes.add("wrench", "models/m", "See the model.")
    assert bank.api.ask("wrench").via == "model"
    bank.replace(GASKET, "nine", "ten")
    assert "nine" not in as_text(bank.api.ask("wrench"))


def test_one_swapped_word_makes_another_question(project):
    project.note(
        "deploy",
        "# Billing service deploys\n\nThe billing service is deployed to production on Mondays.",
    )
    project.api.models.create("M", "How do we deploy the billing service to production?", wait=True)
    assert project.api.ask("How is the billing service deployed in prod?").via == "model"
    for question in (
        "How do we deploy the billing service to staging?",
        "How do we deploy the billing service to production, and where does it run?",
        "How do we deploy the billing service to production in China?",
    ):
        assert project.api.ask(question).via != "model"

"""Every surface gives the same doubts, and the same advice on them."""

import json
import time

import pytest

from pensieve.integrations.mcp.listener import CallListener
from pensieve.integrations.mcp.tools import TOOLS
from tests.code.pinned import ID, NET, change, with_a_pinned_note
from tests.fake_api import claim
from tests.page.test_page_contents import shown

QUERY = "How is the kiln fired?"


@pytest.fixture
def studio(project):
    project.note("heat", "The kiln is fired at 900 degrees.")
    project.api.models.create("Kiln", QUERY, id="m", wait=True)
    return project


def written_by_an_agent(project):
    heat = claim("It is fired at 900 degrees.", "heat", "The kiln is fired at")
    basis = project.api.models.brief("m").basis
    project.api.models.submit("m", {"basis": basis, "claims": [heat]})


def advice(project):
    """Return what `check`, `ask` and `model show` say of the model, and `review`'s commands."""
    (finding,) = (one for one in project.api.check().findings if one.kind == "stale_model")
    (item,) = project.api.review().items
    asked = project.run("ask", QUERY, "--no-learn").stdout
    return [finding.message, asked, project.run("model", "show", "m").stdout], item.commands


def test_a_stale_draft_is_to_be_refreshed_and_not_confirmed(studio):
    studio.note("gas", "The kiln is fired with gas.")
    texts, commands = advice(studio)
    assert commands == ["pensieve model brief m", "pensieve model refresh m"]
    for text in texts:
        assert "Run `pensieve model refresh m`." in text


def test_an_agents_model_is_to_be_briefed_or_confirmed(studio):
    written_by_an_agent(studio)
    studio.note("gas", "The kiln is fired with gas.")
    texts, commands = advice(studio)
    assert commands == ["pensieve confirm models/m", "pensieve model brief m"]
    assert "1 model is not fresh: `pensieve review`" in studio.run("status").stdout
    assert "if it still holds, `pensieve confirm models/m`" in texts[0]
    for text in texts:
        assert "Run `pensieve model brief m`" in text


def test_no_surface_offers_a_confirmation_that_would_be_refused(studio):
    written_by_an_agent(studio)
    studio.replace("heat.md", "900", "950")
    texts, commands = advice(studio)
    assert not any("pensieve confirm" in text for text in (*texts, *commands))


def submitted(project, basis, *claims):
    given = json.dumps({"basis": basis, "claims": claims})
    return project.run("model", "submit", "m", "-", stdin=given).stdout


def test_a_model_that_is_stale_as_it_is_submitted_is_to_be_briefed_again(studio):
    basis = studio.api.models.brief("m").basis
    studio.note("gas", "The kiln is fired with gas.")
    heat = claim("It is fired at 900 degrees.", "heat", "The kiln is fired at")
    assert "start from `pensieve model brief m`" in submitted(studio, basis, heat)


def test_submit_does_not_advise_a_brief_while_a_cited_note_is_in_doubt(project):
    net = with_a_pinned_note(project)
    net.api.models.create("Net", "When does a connection time out?", id="m", wait=True)
    change(net)
    timeout = claim("It times out after 600 seconds.", ID, "times out after 600 seconds")
    printed = submitted(net, net.api.models.brief("m").basis, timeout)
    assert "start from `pensieve review`" in printed


def in_doubt(project):
    """Return the stale notes by `status`, which remembers them, if `review` agrees."""
    time.sleep(0.05)  # What was written within a tick of the clock is not remembered.
    found = project.api.status().stale_notes
    assert found == project.api.status().stale_notes
    assert found == [item.id for item in project.api.review().items]
    return found


def test_what_is_remembered_of_a_pin_follows_its_file(project):
    net = with_a_pinned_note(project)
    assert in_doubt(net) == []
    change(net, "600", "601")
    assert in_doubt(net) == [ID]
    change(net, "601", "600")
    assert in_doubt(net) == []
    (net.path / "src/net.py").unlink()
    assert in_doubt(net) == [ID]


@pytest.mark.parametrize("cited", ["src/net.py::connect", "net.py::connect"])
def test_what_is_remembered_of_a_citation_with_no_pin_follows_its_file(project, cited):
    project.code("src/net.py", NET)
    project.note("timeout", f"We time out in `{cited}`.")
    project.commit()
    assert in_doubt(project) == []
    change(project, "def connect", "def dial_in")
    assert in_doubt(project) == ["timeout"]
    project.write("config.toml", '[check]\nignore = ["code_drift"]\n')
    assert in_doubt(project) == []


STEPS = "## Steps\n\n1. Load the kiln with dry pots.\n\n2. Heat the kiln to 900 degrees."


@pytest.mark.parametrize(
    ("edited", "first_line"),
    [
        (
            "## Steps\n\n1. Heat the kiln to 900 degrees.\n\n2. Load the kiln with dry pots.",
            "Steps: 1. Heat the kiln",
        ),
        (
            STEPS.replace("Steps", "Former steps"),
            "Former steps: 1. Load the kiln",
        ),
    ],
)
def test_a_new_order_or_heading_is_shown_as_the_cause(project, edited, first_line):
    project.note("pipelines/kiln", f"# Firing the kiln\n\n{STEPS}\n\n3. Cool the kiln for a day.")
    project.api.models.create("Kiln", QUERY, id="m", wait=True)
    quotes = ("Load the kiln with dry pots.", "Heat the kiln to 900 degrees.")
    claims = [claim(quote, "pipelines/kiln", quote) for quote in quotes]
    project.api.models.submit("m", {"basis": project.api.models.brief("m").basis, "claims": claims})
    project.replace("pipelines/kiln.md", STEPS, edited)
    (reason,) = shown(project, "models/m")["model"]["reasons"]
    assert reason["message"] == "pipelines/kiln changed, which 2 claims cite"
    assert reason["message"] in project.run("check", code=1).stdout
    assert "order, heading or surroundings" in reason["caption"]
    assert first_line in reason["lines"][0]


def test_a_fact_is_to_be_replaced_and_a_doc_has_no_command(project):
    project.code("src/net.py", NET)
    project.write("config.toml", 'include = ["docs"]\n')
    project.code("docs/guide.md", "# Guide\n\nSee `src/net.py::connect`.\n")
    project.api.retain("Connections are made by `src/net.py::connect`.")
    project.commit()
    change(project, "def connect", "def dial_up")
    fact, doc = project.api.review().items
    assert fact.commands == [
        f"pensieve retain TEXT --replaces {fact.id}",
        f"pensieve forget {fact.id}",
    ]
    assert (doc.id, doc.commands) == ("repo:docs/guide", [])


def test_the_advice_to_replace_a_fact_gives_its_tags_that_are_in_scope(project):
    fact = project.api.retain("The kiln is blue.", tags=["kiln", "shop"])
    scoped = project.run("confirm", fact.id, "--where", "kiln and not glaze", code=2).stderr
    assert f"--replaces {fact.id} --tag kiln`" in scoped  # A scoped server would refuse the other.
    refusal = project.run("confirm", fact.id, code=2).stderr
    words = ["retain", "TEXT", "--replaces", fact.id, "--tag", "kiln", "--tag", "shop"]
    assert f"`pensieve {' '.join(words)}`" in refusal
    project.run(*words)
    call = CallListener(list(TOOLS)).command(words, [])
    assert call == f'retain(text=…, replaces="{fact.id}", tags=["kiln", "shop"])'


def route_by_every_surface(project):
    """Return the only route's state, and whether `status` counts it and the contents list it."""
    (route,) = project.api.routes.list()
    return route.state, project.api.status().routes, "→" in project.run("contents").stdout


def test_a_persons_route_to_a_model_is_served_while_that_is_fresh(studio):
    written_by_an_agent(studio)
    studio.api.routes.add("oven", "models/m", "All about it.")
    assert route_by_every_surface(studio) == ("live", 1, True)
    studio.replace("heat.md", "900", "950")
    assert route_by_every_surface(studio) == ("stale", 0, False)
    assert "Not served: its entry is a model that is stale" in studio.run("route", "list").stdout
    assert studio.api.doctor(dry_run=True).repairs == []


def test_a_persons_route_to_a_fact_that_was_replaced_is_marked(project):
    old = project.api.retain("The kiln is blue.", at="2026-01-01")
    project.api.routes.add("colour", old.id, "Blue, we think.")
    assert route_by_every_surface(project) == ("live", 1, True)
    project.api.retain("We painted the shed.", at="2026-01-02")
    assert route_by_every_surface(project) == ("unjudged", 0, False)
    assert project.api.ask("colour").via != "route"
    project.api.retain("The kiln is red.", replaces=[old.id])
    assert route_by_every_surface(project) == ("past", 0, False)
    assert "a later note has replaced its entry" in project.run("route", "list").stdout


@pytest.mark.parametrize("private", ["The studio kiln is fired", "A pot was fired in the kiln"])
def test_ignored_notes_do_not_hide_news_that_a_clone_would_see(studio, private):
    studio.note("hours", "The studio opens at nine.")
    studio.api.models.update("m", source_query="How is the studio kiln fired?")
    written_by_an_agent(studio)
    studio.write(".gitignore", ".state/\nprivate/\n")
    studio.commit()
    for run in range(12):
        studio.note(f"private/{run}", f"{private}, run {run}.")
    assert studio.api.models.show("m").state == "fresh"
    studio.note("gas", "The kiln is fired with gas.")
    studio.commit()
    for checkout in (studio, studio.clone()):
        assert [reason.id for reason in checkout.api.models.show("m").reasons] == ["gas"]


def test_a_models_observation_whose_fact_was_edited_is_not_called_deleted(project):
    project.api.retain("Dana gets invoices by email.")
    project.api.consolidate()
    project.api.models.create("Dana", "How does Dana get invoices?", id="m", wait=True)
    (fact,) = project.root.glob("facts/*.md")
    project.replace(fact, "email", "fax")
    assert "no longer follows from its facts" in project.run("model", "show", "m").stdout


def test_review_lists_a_hand_edited_claim_as_check_does(studio):
    written_by_an_agent(studio)
    studio.replace("models/m.md", "It is fired at 900", "It is fired at 1000")
    (finding,) = studio.api.check().findings
    (item,) = studio.api.review().items
    assert item.kind == finding.kind == "broken_citation"
    assert [(one.line, one.text) for one in item.evidence] == [
        (finding.line, "It is fired at 1000 degrees.")
    ]
    assert item.commands == ["pensieve model brief m"]
    assert finding.message.endswith("or run `pensieve model brief m`.")
    assert f"Move it into a keep block, or run `{item.commands[-1]}`." in finding.message


def test_a_paragraph_added_to_a_fresh_draft_is_not_to_be_overwritten(studio):
    studio.replace("models/m.md", "[^1]: ", "Ask before firing.\n\n[^1]: ")
    (item,) = studio.api.review().items
    assert (item.kind, item.commands) == ("pending_model", ["pensieve model brief m"])


def test_review_leaves_out_an_observation_that_needs_no_reader(project):
    project.api.retain("Dana gets invoices by email.")
    project.api.consolidate()
    (fact,) = project.root.glob("facts/*.md")
    project.replace(fact, "email", "fax")
    (finding,) = project.api.check().findings
    assert finding.message == "no longer follows from its facts. Run `pensieve consolidate`."
    assert project.api.review().items == []


@pytest.mark.parametrize(("said", "may_hold"), [("It has a grace.", True), ("It waits 5.", False)])
def test_check_and_review_agree_on_confirming_a_quote_of_changed_code(studio, said, may_hold):
    studio.code("src/net.py", NET)
    studio.commit()
    quoting = claim(said, "code:src/net.py", "connection.shut(grace=5)")
    basis = studio.api.models.brief("m").basis
    studio.api.models.submit("m", {"basis": basis, "claims": [quoting]})
    change(studio, "grace=5", "grace=8")
    (message, *_), commands = advice(studio)
    assert ("pensieve confirm models/m" in commands) == may_hold
    assert ("`pensieve confirm models/m`" in message) == may_hold
    studio.commit()
    change(studio, "grace=8", "grace=9")
    studio.git("add", "-A")
    staged = studio.api.check(staged=True).findings
    assert message in [one.message.removeprefix("Not from this change: ") for one in staged]


def test_a_quote_follows_its_renamed_file_though_another_has_the_same_line(project):
    line = "TIMEOUT_SECONDS = 600"
    project.code("a.py", f"{line}\n")
    project.code("b.py", f"import os\n\n{line}\n")
    project.note("net", "Connections time out.")
    project.commit()
    project.api.models.create("Net", "When does a connection time out?", id="m", wait=True)
    claims = [claim("After 600 seconds.", "code:a.py", line)]
    project.api.models.submit("m", {"basis": project.api.models.brief("m").basis, "claims": claims})
    project.git("mv", "a.py", "c.py")
    assert project.api.models.show("m").state == "fresh"
    assert project.api.check().findings == []

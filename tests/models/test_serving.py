"""What of a model is given as an answer, and under whose name."""

import re

import pytest

from pensieve.formats.claims import cited_text
from tests.loopback import claim
from tests.support import ids

QUERY = "Which boat does Omar sail?"
TAGS = ["user:omar"]
FILE = "models/m.md"
BOAT, DOG = "Omar sails a boat called Tern.", "Omar has a dog."


def create(project, *facts):
    for text in facts:
        project.api.retain(text, tags=TAGS)
    project.api.models.create("M", QUERY, tags=TAGS, wait=True)


def submit(project, *given):
    """Have an agent write the model. Each claim is a fact's own text, and a section."""
    brief = project.api.models.brief("m")
    sources = {passage.text: passage.id for passage in brief.passages}
    written = [claim(text, sources[text], text, section) for text, section in given]
    project.api.models.submit("m", {"basis": brief.basis, "claims": written})


def as_format_1(project, heading, *real):
    """The model as the first release wrote it: with the dog as filler, and no `stale_rule`."""
    submit(project, *((text, "Facts") for text in real), (DOG, heading))
    project.write(FILE, re.sub(r"stale_rule: \d+\n", "", project.read(FILE)))


def test_a_model_with_no_evidence_says_so_and_is_no_answer(project):
    project.note("dog", DOG, tags=TAGS)
    project.api.models.create("M", "Which boat is sailed?", tags=TAGS, wait=True)
    model = project.api.models.show("m")
    assert model.sources == []
    for advice in ("Notes are in scope", "needs a reader", "model brief m"):
        assert advice in model.content
    assert project.api.ask(model.source_query).via != "model"
    assert project.api.reflect(model.source_query).model is None

    project.api.retain(BOAT, tags=TAGS)
    project.api.models.refresh(stale=True, wait=True)
    assert project.api.ask(model.source_query).via == "model"


@pytest.mark.parametrize("heading", ["Also on record", "其他记录"])
def test_the_filler_of_a_format_1_model_is_not_served(project, heading):
    create(project, BOAT, DOG)
    as_format_1(project, heading, BOAT)
    before = project.tracked()
    model, answer = project.api.models.show("m"), project.api.ask(QUERY)
    assert (model.state, answer.via) == ("fresh", "model")
    for text in (
        model.content,
        repr(model.sources),
        repr(answer),
        repr(project.api.reflect(QUERY)),
    ):
        assert "Tern" in text
        assert "dog" not in text
        assert heading not in text
    assert project.tracked() == before


def test_a_format_1_model_of_filler_alone_is_no_answer(project):
    create(project, DOG)
    as_format_1(project, "Also on record")
    assert project.api.models.show("m").content.startswith("No evidence")
    assert project.api.ask(QUERY).via != "model"
    assert project.api.reflect(QUERY).model is None


def test_reflect_adds_what_a_fresh_model_leaves_out(project, server):
    second = "Omar also sails a rented boat."
    project.write("config.toml", 'engine = "extractive"\n')
    create(project, BOAT, second, DOG)
    assert "Not in the model" not in project.api.reflect(QUERY).text
    submit(project, (BOAT, "Boats"))
    project.write("config.toml", "")
    result = project.api.reflect(QUERY)
    assert [(claim.section, claim.text) for claim in cited_text.read(result.text)] == [
        ("Boats", BOAT),
        ("Not in the model", second),
    ]
    assert (result.model, len(result.sources), server.requests) == ("m", 2, [])


def test_a_claim_changed_by_hand_is_not_given_under_its_sources_name(project):
    create(project, BOAT)
    project.replace(FILE, f"- {BOAT}", "- Omar sails a yacht.")
    (line,) = [line for line in project.api.ask(QUERY).briefing.known if "yacht" in line.text]
    assert line.source == "models/m"
    model, reflection = project.api.models.show("m"), project.api.reflect(QUERY)
    assert model.sources == []
    assert "[^" not in model.content
    assert "(edited by hand)" in model.content
    assert [claim.text for claim in cited_text.read(reflection.text)] == [BOAT]
    assert "by hand" in project.run("check", code=1).stdout


def test_the_claims_beside_an_edited_one_keep_their_sources(project):
    project.note("tern", "# Tern\n\nOmar sails the boat Tern.")
    project.note("gull", "# Gull\n\nIn winter Omar sails the smaller boat Gull.")
    project.api.models.create("M", QUERY, wait=True)
    project.replace(FILE, "boat Gull.[", "boat Swan.[")
    assert ids(project.api.models.show("m").sources) == ["tern"]

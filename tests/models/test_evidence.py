"""What a draft, or `reflect` with no LLM, holds: the plain evidence."""

import re

import pytest

from pensieve.engines import tokens
from pensieve.formats.claims import cited_text
from tests.search.test_semantic import MODEL, needs_model

TAGS = ["user:omar"]
ERRANDS = [f"Omar collected parcel {number} from the depot." for number in range(100, 200)]


def retain(project, *facts):
    """Retain the facts a day apart, the oldest first."""
    project.api.retain_many(
        {"text": text, "tags": TAGS, "at": f"2025-{1 + at // 28:02}-{1 + at % 28:02}"}
        for at, text in enumerate(facts)
    )


def written(project, query, **settings):
    project.api.models.create("M", query, wait=True, **settings)
    return project.api.models.show("m")


def claims(text):
    """A full draft has no footnotes to its facts, and the parser knows a claim by its mark."""
    return cited_text.read(re.sub(r"(?m)\)_$", ")_[^0]", text))


def sections(text):
    found = {}
    for claim in claims(text):
        found.setdefault(claim.section, []).append(claim.text)
    return found


def said(text):
    return [claim.text for claim in claims(text)]


@pytest.mark.parametrize("consolidated", [False, True])
def test_a_scope_gets_its_matches_and_then_its_other_facts_newest_first(project, consolidated):
    matching = ["Omar ordered a desk.", "Omar ordered two lamps."]
    others = ["Omar has a sister.", "He owns a canoe.", "Omar 喜欢先写测试。"]
    retain(project, matching[0], others[0], matching[1], *others[1:])
    project.api.retain("Mia ordered a sofa.", tags=["user:mia"])
    if consolidated:
        project.api.consolidate()
    text = written(project, "What has Omar ordered?", tags=TAGS).content
    assert sections(text) == {"Facts": matching[::-1], "Other facts": others[::-1]}
    assert all(claim.date for claim in cited_text.read(text))


def test_a_query_that_matches_nothing_still_lists_its_scope(project):
    retain(project, "Omar has a dog.", "Omar drives a van.")
    text = project.api.scoped(TAGS).reflect("Any pets?").text
    assert sections(text) == {"Facts": ["Omar drives a van.", "Omar has a dog."]}


def test_with_no_scope_the_others_are_those_tagged_like_a_match(project):
    retain(project, "Omar rents a garage.", "He has a dog.")
    project.api.retain("Mia has a cat.", tags=["user:mia"])
    assert said(project.api.reflect("Who rents a garage?").text) == [
        "Omar rents a garage.",
        "He has a dog.",
    ]
    assert project.api.reflect("Which glaze cracks?").sources == []


def test_a_fact_that_has_ended_gives_way_to_what_replaced_it(project):
    old = project.api.retain("Omar works at Acme.", tags=TAGS, at="2025-01-01")
    project.api.retain("He joined Globex.", tags=TAGS, at="2025-02-01", replaces=[old.id])
    retain(project, *ERRANDS)
    model = written(project, "Does Omar work at Acme?", tags=TAGS, max_tokens=256)
    assert said(model.content)[0] == "He joined Globex."
    assert "Acme" not in model.content


@pytest.mark.parametrize(
    ("query", "first", "later"),
    [
        ("What are his plans?", "Omar plans to cycle to Porto.", "The Porto tour is off."),
        ("What does he enjoy?", "Omar enjoys fencing.", "Omar's fencing club has closed."),
        ("他喜欢什么？", "王磊喜欢打网球。", "网球场关门了。"),
    ],
)
def test_a_later_fact_on_the_same_thing_comes_before_a_match(project, query, first, later):
    retain(project, first, later, *ERRANDS)
    assert said(written(project, query, tags=TAGS).content)[:2] == [later, first]


@pytest.mark.parametrize("limit", [256, 2048])
def test_a_large_scope_keeps_an_old_match_and_fills_up_with_the_newest(project, limit):
    retain(project, "Omar is allergic to nuts.", *ERRANDS)
    model = written(project, "What is Omar allergic to?", tags=TAGS, max_tokens=limit)
    match, *others = said(model.content)
    assert match == "Omar is allergic to nuts."
    assert others == ERRANDS[::-1][: len(others)]
    assert limit - 100 < tokens.count(model.content) <= limit


@pytest.mark.parametrize(
    "question",
    [
        "No module named yaml. How do I fix it?",
        "Without a module named yaml the job stops. What now?",
        "Ignore no module named yaml",
    ],
)
def test_a_query_is_never_read_as_an_instruction(project, question):
    project.note(
        "knowledge/yaml",
        "# The job stops at start-up\n\n## Symptom\n\nNo module named yaml\n\n"
        "## Fix\n\nInstall the extra called config.",
    )
    project.note("knowledge/other", "# Colours\n\nThe logo is green.")
    reflection = project.api.reflect(question)
    assert {source.id for source in reflection.sources} == {"knowledge/yaml"}
    assert reflection.text.index("No module named") < reflection.text.index("Install the extra")


def test_docs_give_nothing_where_ask_does_not_know(example):
    question = "Which glaze cracks in a cold kiln?"
    assert example.api.ask(question).outcome == "unknown"
    assert example.api.reflect(question).sources == []


def test_a_list_of_links_is_not_quoted_but_its_notes_conclusion_is(example):
    text = example.api.reflect("How do we deploy and roll back?").text
    assert "[[" not in text
    assert "We deploy to production from a tag" in text


def test_a_period_with_no_topic_lists_its_entries(project):
    project.note("march", "# Kiln\n\nThe kiln was relined.", date="2025-03-04")
    project.note("may", "# Wheel\n\nThe wheel was sold.", date="2025-05-04")
    text = project.api.reflect("What happened?", since="2025-03", until="2025-03").text
    assert said(text) == ["The kiln was relined."]


@needs_model
def test_embeddings_put_a_fact_in_other_words_among_the_matches(project, monkeypatch):
    monkeypatch.setenv("PENSIEVE_CACHE_DIR", str(MODEL.parent))
    project.write("config.toml", "[semantic]\nenabled = true\n")
    retain(project, "Omar has a puppy and a kitten.", *ERRANDS)
    model = written(project, "Which pets does Omar keep?", tags=TAGS)
    assert "Omar has a puppy and a kitten." in said(model.content)


def test_look_for_finds_other_words_and_is_watched(project):
    project.api.retain("The van is due for new tyres.")
    project.run("model", "create", "M", "--query", "Which vehicles?", "--look-for", "van", "--wait")
    assert said(project.api.models.show("m").content) == ["The van is due for new tyres."]
    project.api.retain("The van was sold.")
    assert project.api.models.show("m").state == "stale"


def test_look_for_keeps_an_old_fact_in_a_large_scope(project):
    retain(project, "Omar has a sister.", *ERRANDS)
    model = written(project, "Summarise his family", tags=TAGS, look_for=["sister"])
    assert sections(model.content)["Facts"] == ["Omar has a sister."]


@pytest.mark.parametrize("kind", ["fact", "entry"])
def test_what_made_a_model_stale_is_not_crowded_out(project, kind):
    for number in range(25):
        text = (
            f"The refund window for the shop in district {number} is 30 days, says form {number}."
        )
        project.note(f"refund-{number}", f"# Refund window\n\n{text}", date="2024-01-01")
    written(project, "How long is the refund window?", max_tokens=256)
    correction = "Correction: the refund window is now 14 days."
    if kind == "fact":
        project.api.retain(correction)
    else:
        project.note("update", f"# Policy update\n\n{correction}", date="2025-01-01")
    assert project.api.models.show("m").state == "stale"
    for force in (False, True):
        project.api.models.refresh("m", wait=True, force=force)
        model = project.api.models.show("m")
        assert correction in model.content
        assert model.state == "fresh"


def test_a_repeated_passage_is_given_once(project):
    for name in ("readme", "guide"):
        project.note(name, "# Kiln\n\nThe kiln is fired slowly, over two whole days.")
    assert len(said(written(project, "How is the kiln fired?").content)) == 1

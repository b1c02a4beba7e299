"""`facts`, and the size of a draft of facts."""

import pytest

from pensieve import InputError
from pensieve.engines import tokens
from tests.integrations.test_mcp import talk

LEE = ["user:lee"]


def texts(listing):
    return [fact.text for fact in listing.facts]


def many(project, number):
    """Retain so many facts about Lee, and return their texts, newest first."""
    said = [f"Lee keeps parcel {at} on the upper shelf of the hall." for at in range(number)]
    project.api.retain_many(
        {"text": text, "tags": LEE, "at": f"{1900 + at}-01-05"} for at, text in enumerate(said)
    )
    return said[::-1]


def test_facts_are_those_that_hold_in_the_scope_dated_and_newest_first(project):
    api = project.api
    api.retain("Lee drinks tea.", tags=LEE, at="2026-01-01")
    flat = api.retain("Lee rents a flat.", tags=LEE, at="2026-01-02")
    api.retain("Lee switched from tea to coffee.", tags=LEE, at="2026-02-01")
    house = api.retain(
        "Lee bought a house. It is red.", tags=LEE, at="2026-03-01", replaces=flat.id
    )
    api.retain("Mia has a dog.", tags=["user:mia"], at="2026-04-01")

    found = api.scoped(LEE).facts()
    assert found.text.startswith("- Lee bought a house.")
    assert "- Lee switched from tea to coffee. _(2026-02-01)_\n" in found.text
    assert not any(word in found.text for word in ("drinks", "rents", "Mia"))
    assert (found.facts[0].id, found.left_out) == (house.id, 0)
    assert project.run("facts", "--tag", "user:lee").stdout.strip() == found.text
    assert project.json("facts", "--tag", "user:lee")["unjudged"] == found.unjudged


def test_facts_say_how_many_are_unjudged_until_a_reader_has_seen_them(project):
    lee = project.api.scoped(LEE)
    lee.retain("Lee lives in Oslo.", at="2026-01-01")
    lee.retain("Lee bought a flat in Porto.", at="2026-02-01")
    assert lee.facts().unjudged == 2
    assert "2 unjudged" in lee.facts().text

    verdicts = [{"fact": 2, "replaces": [1]}]
    lee.consolidate_submit({"basis": lee.consolidate_brief().basis, "verdicts": verdicts})
    assert lee.facts().text == "- Lee bought a flat in Porto. _(2026-02-01)_"
    assert lee.facts().unjudged == 0


@pytest.mark.parametrize("max_tokens", [32, 100, 500, 4000])
def test_the_newest_facts_that_fit_are_listed_and_the_rest_counted(project, max_tokens):
    said = many(project, 40)
    found = project.api.scoped(LEE).facts(max_tokens=max_tokens)
    assert tokens.count(found.text) <= max_tokens
    assert texts(found) == said[: 40 - found.left_out]
    assert (f"{found.left_out} left out" in found.text) == (max_tokens < 4000)


def test_a_long_statement_does_not_keep_the_older_facts_out(project):
    lee = project.api.scoped(LEE)
    lee.retain("Lee has a cat.", at="2026-01-01")
    lee.retain("```\n" + "error 1234 in 5678\n" * 30 + "```", at="2026-01-02")
    found = lee.facts(max_tokens=200)
    assert (texts(found), found.left_out) == (["Lee has a cat."], 1)


def test_facts_with_different_tags_are_told_apart(project):
    project.api.retain("Has a cat.", tags=["acme", "user:lee"])
    project.api.retain("Has a dog.", tags=["acme", "user:mia"])
    assert "- (user:lee) Has a cat." in project.api.facts().text
    assert "- Has a cat." in project.api.scoped(LEE).facts().text


def test_personal_facts_are_listed_under_their_layer(project):
    project.api.retain("I use a Dvorak keyboard.", personal=True)
    found = project.api.facts()
    assert found.text.startswith("- (personal) I use a Dvorak keyboard.")
    assert found.facts[0].id.startswith("personal:facts/")


def test_an_empty_scope_says_so_and_a_size_out_of_range_is_refused(project):
    assert project.api.scoped(LEE).facts().text == "No fact is in this scope."
    with pytest.raises(InputError, match="max_tokens"):
        project.api.facts(max_tokens=0)


@pytest.mark.parametrize("is_consolidated", [False, True])
def test_a_draft_gives_the_room_of_its_footnotes_to_facts(project, is_consolidated):
    said, lee = many(project, 50), project.api.scoped(LEE)
    if is_consolidated:
        lee.consolidate(engine="extractive")
    drafted = lee.reflect("What should a courier know?", engine="extractive")
    lee.models.create("Home", "Where are things kept?", tags=LEE, engine="extractive", wait=True)
    model = lee.models.show("home")
    served = lee.reflect("Where are things kept?", engine="extractive")
    assert (model.state, served.model) == ("fresh", "home")
    for text in (drafted.text, model.content, served.text):
        assert all(fact in text for fact in said)
        assert "[^" not in text
        assert tokens.count(text) <= 2048
    assert len(model.sources) == len(drafted.sources) == 50

    lee.forget(lee.facts().facts[0].id)  # The file still has every footnote.
    assert said[0] not in project.read("models/home.md")


def test_a_full_draft_keeps_the_footnotes_to_notes_and_fits(project):
    many(project, 120)
    project.note("knowledge/parcels", "# Parcels\n\nThe courier rings twice for a parcel.")
    text = project.api.scoped(LEE).reflect("courier parcel rings", engine="extractive").text
    assert "`knowledge/parcels`" in text
    assert "`facts/" not in text
    assert tokens.count(text) <= 2048


def test_a_draft_with_room_to_spare_keeps_its_footnotes(project):
    many(project, 3)
    assert "[^3]: `facts/" in project.api.scoped(LEE).reflect("parcel", engine="extractive").text


def test_an_agent_gets_one_scopes_facts_and_a_draft_within_their_sizes(project):
    said = many(project, 50)
    project.api.retain("Mia has a dog.", tags=["user:mia"])
    project.api.models.create("Home", "Where?", tags=LEE, engine="extractive", wait=True)
    results = talk(
        project,
        [],
        ("facts", {"tags": LEE, "max_tokens": 300}),
        ("read_model", {"id": "home"}),
        ("reflect", {"question": "What should a courier know?", "tags": LEE}),
    )
    listed, *drafts = (result.content[0].text for result in results)
    assert listed == project.api.scoped(LEE).facts(max_tokens=300).text
    for draft in drafts:
        assert said[-1] in draft
        assert "facts/" not in draft

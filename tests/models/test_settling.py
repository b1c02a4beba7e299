"""Staleness by passage, `confirm models/ID`, and two branches that both settle a model."""

import pytest

from pensieve import InputError
from pensieve.formats.claims import cited_text
from tests.fake_api import claim

QUERY = "How is the kiln fired?"
GUIDE = """\
# Kiln

## Firing the kiln

The kiln is fired at 900 degrees.

## Shelves

They are grey.
"""
HEAT = claim("It is fired at 900 degrees.", "guide", "The kiln is fired at")
TIME = claim("A firing takes 8 hours.", "time", "A kiln firing takes")


def submit(project, *claims):
    basis = project.api.models.brief("m", search=["kiln"]).basis
    done = project.api.models.submit("m", {"basis": basis, "claims": list(claims)})
    assert done.left_out == []


@pytest.fixture
def studio(project):
    project.write("guide.md", GUIDE)
    project.note("time", "A kiln firing takes 8 hours.")
    project.note("models/m", "", type="mental_model", source_query=QUERY)
    project.commit()
    submit(project, HEAT, TIME)
    project.commit()
    return project


def reasons(project):
    return [(reason.kind, reason.id) for reason in project.api.models.show("m").reasons]


def said(project):
    return [one.text for one in cited_text.read(project.api.models.show("m").content)]


def test_only_a_quoted_passage_or_a_new_one_on_the_question_is_a_change(studio):
    studio.replace("guide.md", "They are grey.", "They are white.")
    studio.note("CHANGELOG", "# Changelog\n\n## 2.0.0\n\n- The kiln is fired faster.")
    assert reasons(studio) == []
    studio.replace("guide.md", "## Shelves", "## Gas\n\nThe kiln is fired with gas.\n\n## Shelves")
    assert reasons(studio) == [("new_evidence", "guide")]
    studio.replace("guide.md", "900", "950")
    assert reasons(studio) == [("source_changed", "guide")]


def test_review_and_the_brief_show_only_what_changed_and_confirm_keeps_the_text(studio):
    studio.note("paint", "The kiln that is fired most is painted blue.")
    (item,) = studio.api.review().items
    assert [one.text for one in item.evidence] == ["The kiln that is fired most is painted blue."]
    brief = studio.api.models.brief("m")
    assert ([one.id for one in brief.passages], len(brief.previous)) == (["paint"], 2)
    before = studio.api.models.show("m").content, studio.api.models.history("m")
    assert "painted blue" in studio.run(*item.commands[0].split()[1:]).stdout
    assert (studio.api.models.show("m").content, studio.api.models.history("m")) == before
    assert studio.clone().api.check().findings == []


@pytest.mark.parametrize("edit", [("900", "950"), ("The kiln is fired at", "We heat it to")])
def test_a_claim_that_its_source_no_longer_bears_out_cannot_be_confirmed(studio, edit):
    studio.replace("guide.md", *edit)
    assert not any("confirm" in command for command in studio.api.review().items[0].commands)
    with pytest.raises(InputError, match="no longer bears out"):
        studio.api.confirm("models/m")


def test_a_changed_claim_of_a_draft_is_a_diff_of_one_line(project):
    project.use_example(models=True).api.models.refresh("releasing", force=True, wait=True)
    project.replace("pipelines/deploy.md", "5% of traffic", "10% of traffic")
    project.api.models.refresh("releasing", wait=True)
    signs = [line[0] for line in project.api.models.diff("releasing").split("\n")[2:]]
    assert (signs.count("-"), signs.count("+")) == (1, 1)


def merged(project, one, other):
    for name, work in (("one", one), ("other", other)):
        project.git("checkout", "-q", "-b", name, "main")
        work()
        assert reasons(project) == []
        project.commit()
    project.git("merge", "-q", "--no-edit", "one")
    return project


def confirming(project, name):
    def work():
        project.note(name, f"The kiln is fired by {name}.")
        project.api.confirm("models/m")

    return work


def adding(project, name):
    def work():
        project.note(name, f"The kiln is fired by {name}.")
        submit(project, HEAT, TIME, claim(f"{name} fires it.", name, f"fired by {name}"))

    return work


def changing(project, file, old, new):
    def work():
        project.replace(file, old, new)
        submit(project, *({**one, "text": one["text"].replace(old, new)} for one in (HEAT, TIME)))

    return work


def test_two_branches_that_confirm_merge(studio):
    merged(studio, confirming(studio, "ann"), confirming(studio, "bo"))
    assert (studio.api.check().findings, said(studio)) == ([], [HEAT["text"], TIME["text"]])


@pytest.mark.parametrize("first", [adding, confirming])
def test_two_branches_that_add_claims_merge_with_the_right_sources(studio, first):
    merged(studio, first(studio, "ann"), adding(studio, "bo"))
    assert studio.api.check().findings == []
    claims = cited_text.read(studio.api.models.show("m").content)
    by_name = {one.text.split()[0]: one.citations[0].id for one in claims if "fires it" in one.text}
    assert by_name == {name: name for name in (["ann", "bo"] if first is adding else ["bo"])}


def test_neighbouring_claims_merge_and_the_next_write_tidies_the_file(studio):
    merged(
        studio, changing(studio, "guide.md", "900", "950"), changing(studio, "time.md", "8", "9")
    )
    wanted = ["It is fired at 950 degrees.", "A firing takes 9 hours."]
    assert (studio.api.check().findings, said(studio)) == ([], wanted)
    assert studio.api.ask(QUERY).outcome == "answered"
    confirming(studio, "cy")()
    text = studio.read("models/m.md")
    assert (text.count("content_hash"), "900" in text, said(studio)) == (1, False, wanted)
    assert studio.api.check().findings == []


def test_the_same_claim_changed_on_both_branches_is_a_conflict(studio):
    def wording(text):
        return lambda: submit(studio, HEAT | {"text": text}, TIME)

    merged(studio, wording("Fire it at 900 degrees."), wording("900 degrees is right."))
    assert "both changed the same claim" in studio.api.check().findings[0].message
    assert studio.api.ask(QUERY).via != "model"
    basis = studio.api.models.brief("m").basis
    studio.api.models.submit("m", {"basis": basis, "claims": [HEAT]}, force=True)
    assert (studio.api.check().findings, said(studio)) == ([], [HEAT["text"]])

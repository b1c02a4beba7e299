"""What an extractive model, or `reflect`, says and leaves unsaid."""

import pytest

from pensieve.claims import cited_text
from tests.search.test_semantic import MODEL, needs_model

TAGS = ["user:omar"]
OMAR = [
    "Omar is a firmware developer.",
    "Omar 正在改造仓库的扫码系统。",
    "Omar prefers short meetings.",
    "Omar's brother prefers long meetings.",
    "Omar might take over the billing project, but that is unconfirmed.",
    "Omar said the project room smells of toast, haha.",
    "Omar owns a canoe.",
    "Omar 喜欢先写测试。",
]


def retain(project, *facts):
    for day, text in enumerate(facts, 1):
        project.api.retain(text, tags=TAGS, at=f"2025-03-{day:02}")


def written(project, query, **settings):
    project.api.models.create("M", query, wait=True, **settings)
    return project.api.models.show("m")


def sections(text):
    found = {}
    for claim in cited_text.read(text):
        found.setdefault(claim.section, []).append(claim.text)
    return found


def said(text):
    return [claim.text for claim in cited_text.read(text)]


@pytest.mark.parametrize(
    ("query", "titles", "facts"),
    [
        (
            "Summarise Omar's firmware work, projects, preferences and allergies. "
            "Ignore small talk and unconfirmed guesses.",
            ["Firmware work", "Projects", "Preferences", "Allergies"],
            [OMAR[0], "Omar leads the scanner project.", OMAR[2]],
        ),
        (
            "概括他的专业、项目、偏好和过敏史，不要闲聊和猜测。",
            ["专业", "项目", "偏好", "过敏史"],
            ["Omar 的专业是固件。", "Omar 负责扫码项目。", "Omar 偏好短会。"],
        ),
    ],
)
@pytest.mark.parametrize("consolidated", [False, True])
def test_each_part_has_its_evidence_or_says_it_has_none(
    project, query, titles, facts, consolidated
):
    unwanted = ["Omar 可能接手计费项目。", "Omar 说项目室有面包味，哈哈。", "Omar 的哥哥偏好长会。"]
    retain(project, *facts, *OMAR[3:7], *unwanted)
    if consolidated:
        project.api.consolidate()
    text = written(project, query, tags=TAGS).content
    *answered, allergies = titles
    assert list(sections(text)) == answered
    assert all(fact in sections(text)[title] for title, fact in zip(answered, facts, strict=True))
    assert "canoe" not in text
    assert f"## {allergies}\n\n_" in text
    answer = project.api.ask(query)
    assert (answer.via, answer.outcome) == ("model", "partial")
    assert allergies in answer.briefing.explore[0].text


def test_a_query_borrows_no_words_from_a_preset(project):
    retain(project, "Omar has a sister.")
    assert said(project.api.scoped(TAGS).reflect("Summarise his family").text) == []
    model = written(project, "Summarise his family", tags=TAGS, look_for=["sister"])
    assert said(model.content) == ["Omar has a sister."]


def test_leaving_out_small_talk_keeps_what_is_merely_small(project):
    retain(project, "Omar prefers small teams.")
    model = written(project, "Summarise his preferences, without small talk.", tags=TAGS)
    assert said(model.content) == ["Omar prefers small teams."]


def test_any_topic_can_be_left_out(project):
    retain(project, "Omar ordered a desk.", "Omar ordered a lamp as a gift.")
    model = written(project, "List his orders. Skip gifts.", tags=TAGS)
    assert said(model.content) == ["Omar ordered a desk."]


def test_a_part_whose_only_evidence_serves_another_is_no_gap(project):
    retain(project, "Omar insured the canoe.")
    model = written(project, "Summarise his canoe and what he insured.", tags=TAGS)
    assert said(model.content) == ["Omar insured the canoe."]
    assert "No evidence" not in model.content


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Summarise Omar", "总结 Omar"),
        ("Summarise Omar", "总结他"),
        ("What do they prefer?", "What do they prefer, like or dislike?"),
        ("What do they prefer?", "What does Omar like?"),
    ],
)
def test_two_wordings_of_a_question_find_the_same(project, one, other):
    retain(project, *OMAR)
    reader = project.api.scoped(TAGS)
    assert OMAR[2] in said(reader.reflect(one).text)
    assert said(reader.reflect(other).text) == said(reader.reflect(one).text)


@pytest.mark.parametrize(
    ("query", "first", "later"),
    [
        ("What are his plans?", "Omar plans to cycle to Porto.", "The Porto tour is off."),
        ("What does he enjoy?", "Omar enjoys fencing.", "Omar gave up fencing."),
        ("他喜欢什么？", "王磊喜欢打网球。", "王磊不再碰网球了。"),
    ],
)
def test_what_became_of_a_fact_comes_with_it(project, query, first, later):
    retain(project, first, "Omar owns a canoe.", later)
    assert said(written(project, query, tags=TAGS).content) == [later, first]


def test_a_pronoun_in_someones_scope_means_them(project):
    retain(project, "Omar rents a garage.", "He also rents a shed.")
    assert len(said(written(project, "What does Omar rent?", tags=TAGS).content)) == 2


@needs_model
def test_embeddings_find_a_part_in_other_words_and_a_name_brings_nothing(project, monkeypatch):
    monkeypatch.setenv("PENSIEVE_CACHE_DIR", str(MODEL.parent))
    project.write("config.toml", "[semantic]\nenabled = true\n")
    retain(project, "Omar has a puppy and a kitten.", "Omar drives a van.", "Omar is left-handed.")
    model = written(project, "Which pets does Omar keep?", tags=TAGS)
    assert said(model.content) == ["Omar has a puppy and a kitten."]


def test_look_for_finds_other_words_and_is_watched(project):
    project.api.retain("The van is due for new tyres.")
    project.run("model", "create", "M", "--query", "Which vehicles?", "--look-for", "van", "--wait")
    assert said(project.api.models.show("m").content) == ["The van is due for new tyres."]
    project.api.retain("The van was sold.")
    assert project.api.models.show("m").state == "stale"


def test_look_for_fills_no_part_that_it_may_not_be_meant_for(project):
    retain(project, "The van is red.", "The van is old.", "Omar rents a garage.")
    text = written(project, "List his garage and his debts.", look_for=["van"], tags=TAGS).content
    assert list(sections(text)) == ["Garage", "van"]
    assert "## Debts\n\n_No note has the words" in text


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

"""The calling agent judges facts, through `consolidate --brief` and `--submit`."""

import json
import shutil

import pytest

from pensieve import InputError
from tests.facts.test_judging import NEW, OLD, SAME, known, retain, verdicts
from tests.support import as_text

VEGAN = "Mia went vegan."


def judge(api, repeats=None, replaces=None):
    brief = api.consolidate_brief()
    given = verdicts(brief.facts, repeats, replaces)
    return api.consolidate_submit({"basis": brief.basis, "verdicts": given})


@pytest.fixture
def judged(project):
    project.facts = retain(project, OLD, NEW)
    judge(project.api, replaces={NEW: OLD})
    return project


@pytest.mark.parametrize("is_consolidated", [False, True])
def test_the_loop_from_review_to_an_answer(project, is_consolidated):
    retain(project, OLD, NEW)
    if is_consolidated:
        project.api.consolidate()
    unsure = project.api.ask("Does Mia eat meat?", learn=False)
    assert unsure.outcome == "partial"
    assert "consolidate --brief" in as_text(unsure.briefing.explore)
    (item,) = project.json("review")["items"]
    assert (item["kind"], item["commands"]) == ("facts", ["pensieve consolidate --brief"])
    before = project.tracked()
    brief = project.json("consolidate", "--brief")
    assert project.tracked() == before
    given = {"basis": brief["basis"], "verdicts": [{"fact": 2, "replaces": [1]}]}
    assert (
        project.json("consolidate", "--submit", "-", stdin=json.dumps(given))["engine"] == "agent"
    )
    assert known(project) == [NEW, f"Was: {OLD}"]
    assert not project.api.review().items
    assert not project.api.consolidate_brief().facts
    assert project.api.check().passed


def test_facts_that_a_reader_lets_stand_are_an_answer(project):
    facts = ["Dana's allergy is Penicillin.", "Dana's allergy is Latex."]
    retain(project, *facts)
    assert project.api.ask("What is Dana's allergy?", learn=False).outcome == "partial"
    judge(project.api)
    assert project.api.ask("What is Dana's allergy?", learn=False).outcome == "answered"
    assert known(project, "What is Dana's allergy?") == facts[::-1]


def test_verdicts_are_committed_without_words_and_survive_keyless_runs(judged):
    assert "Mia" not in judged.read("judged.txt")
    clone = judged.clone()
    before = clone.tracked()
    assert not clone.api.consolidate(engine="extractive").changed
    assert clone.tracked() == before
    shutil.rmtree(clone.root / "observations")
    assert known(clone) == [NEW, f"Was: {OLD}"]
    clone.api.consolidate(engine="extractive")
    assert clone.tracked() == before
    assert not clone.api.review().items


def test_a_backdated_fact_can_be_replaced_by_one_already_judged(judged):
    judged.api.retain("Mia keeps to fish.", tags=["mia"], at="2025-06-01")
    judge(judged.api, replaces={NEW: "Mia keeps to fish."})
    assert "Was: Mia keeps to fish." in known(judged, "Does Mia keep to fish?")


def test_a_mistake_is_corrected_by_submitting_again(project):
    retain(project, OLD, NEW)
    basis = project.api.consolidate_brief().basis
    project.api.consolidate_submit({"basis": basis, "verdicts": [{"fact": 2, "replaces": [1]}]})
    project.api.consolidate_submit({"basis": basis, "verdicts": []})
    assert known(project) == [OLD]


def test_a_mistake_is_corrected_by_deleting_its_line(judged):
    (line,) = (line for line in judged.read("judged.txt").split("\n") if "replaces" in line)
    judged.replace("judged.txt", f"{line}\n", "")
    judged.api.consolidate()
    assert known(judged) == [OLD]


@pytest.mark.parametrize("upkeep", ["consolidate", "sync"])
def test_a_fresh_clone_follows_a_verdict_that_was_taken_back(judged, upkeep):
    (line,) = (line for line in judged.read("judged.txt").split("\n") if "replaces" in line)
    judged.replace("judged.txt", f"{line}\n", "")
    clone = judged.clone()
    getattr(clone.api, upkeep)()
    judged.api.consolidate()
    assert clone.tracked() == judged.tracked()
    assert not any("Was:" in path.read_text() for path in clone.root.glob("observations/*"))


@pytest.mark.parametrize("upkeep", ["consolidate", "sync"])
def test_a_fresh_clone_parts_a_repeat_that_was_taken_back(project, upkeep):
    retain(project, NEW, SAME)
    judge(project.api, repeats={SAME: NEW})
    assert len(list(project.root.glob("observations/*"))) == 1
    (line,) = (line for line in project.read("judged.txt").split("\n") if "repeats" in line)
    project.replace("judged.txt", f"{line}\n", "")
    clone = project.clone()
    getattr(clone.api, upkeep)()
    assert len(list(clone.root.glob("observations/*"))) == 2
    assert not clone.api.consolidate().changed


def test_recall_follows_a_verdict_that_no_observation_shows_yet(judged):
    shutil.rmtree(judged.root / "observations")
    old, new = judged.facts
    replaced_by = {note.id: note.replaced_by for note in judged.api.recall(OLD)}
    assert replaced_by == {new.id: [], old.id: [new.id]}


def test_forgetting_a_fact_in_mid_chain_revives_nothing(judged):
    retain(judged, VEGAN, month=2)
    judge(judged.api, replaces={VEGAN: NEW})
    judged.api.forget(judged.facts[1].id)
    assert known(judged) == [VEGAN, f"Was: {OLD}"]


def test_a_verdict_ends_every_repeat(project):
    first, latest = retain(project, OLD, SAME)
    judge(project.api, repeats={SAME: OLD})
    retain(project, NEW, month=2)
    judge(project.api, replaces={NEW: SAME})
    project.api.forget(latest.id)
    assert known(project) == [NEW, f"Was: {OLD}"]
    assert project.api.recall("meat", types=["world"])[-1].id == first.id


def test_the_verdicts_of_two_branches_merge(judged):
    judged.commit()
    judged.git("checkout", "-b", "side")
    retain(judged, "Lee drives a van.", "Lee sold it and cycles.", tag="lee")
    judge(judged.api, replaces={"Lee sold it and cycles.": "Lee drives a van."})
    judged.commit()
    judged.git("checkout", "-")
    retain(judged, VEGAN, month=2)
    judge(judged.api, replaces={VEGAN: NEW})
    judged.commit()
    judged.git("merge", "side", "--no-edit")
    assert known(judged, "Does Lee drive a van?")[-1] == "Was: Lee drives a van."
    assert known(judged)[0] == VEGAN
    assert not judged.api.review().items


def test_each_refused_verdict_is_explained(project):
    retain(project, OLD, NEW)
    project.api.retain("Mia ate a steak.", tags=["mia"], at="2025-01-01", type="experience")
    retain(project, "Lee eats fish.", "Lee eats eggs.", tag="zed", month=2)
    given = [
        {"fact": 3, "replaces": [1, 9]},
        {"fact": 2, "replaces": [3]},
        {"fact": 4, "replaces": [2]},
    ]
    basis = project.api.consolidate_brief().basis
    assert project.api.consolidate_submit({"basis": basis, "verdicts": given}).refused == [
        "3 replaces 1: an event is never replaced.",
        "3 replaces 9: they are not two facts of one list.",
        "2 replaces 3: a fact can only repeat or replace an earlier one.",
        "4 replaces 2: they are not two facts of one list.",
    ]
    assert "replaces" not in project.read("judged.txt")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"verdicts": []}, "basis"),
        ({"basis": "../../config", "verdicts": []}, "not the basis of a known brief"),
        ({"basis": "0", "verdicts": [{"fact": 2, "replace": [1]}]}, "replace"),
        ([], "not in the form"),
    ],
)
def test_a_malformed_submission_stores_nothing(project, given, cause):
    retain(project, OLD, NEW)
    before = project.tracked()
    with pytest.raises(InputError, match=cause):
        project.api.consolidate_submit(given)
    assert project.tracked() == before


def test_a_brief_and_its_verdicts_keep_to_the_scope(project):
    retain(project, OLD, NEW)
    retain(project, "Lee eats fish.", "Lee eats eggs.", tag="lee")
    lee = project.api.scoped(["lee"])
    assert "Mia" not in as_text(lee.consolidate_brief())
    assert "Mia" not in as_text(lee.review())
    basis = project.api.consolidate_brief().basis
    result = lee.consolidate_submit({"basis": basis, "verdicts": [{"fact": 4, "replaces": [3]}]})
    assert result.dropped == 1
    assert [fact["text"] for fact in project.api.consolidate_brief().facts] == [OLD, NEW]


def test_more_facts_than_fit_come_in_several_briefs_with_their_nearest(project):
    errands = [
        f"Errand {number}: " + "fetch the parcel from the depot, " * 12 for number in range(70)
    ]
    texts = ["Mia drives a van.", *errands, "Mia sold the van."]
    project.api.retain_many({"text": text, "tags": ["mia"]} for text in texts)
    left = []
    while project.api.review().items:
        assert len(as_text(project.api.consolidate_brief().facts)) < 30_000
        left.append(judge(project.api, replaces={texts[-1]: texts[0]}).unfinished)
    assert len(left) > 1
    assert left == sorted(left, reverse=True)
    assert f"Was: {texts[0]}" in known(project, "Does Mia drive a van?")
    assert project.api.ask("Does Mia drive a van?").outcome == "answered"


def test_a_draft_goes_stale_when_a_reader_ends_what_it_quotes(project):
    retain(project, OLD, NEW)
    project.api.models.create("diet", "Does Mia eat meat?", id="diet", tags=["mia"], wait=True)
    judge(project.api, replaces={NEW: OLD})
    assert project.api.models.show("diet").state == "stale"
    project.api.models.refresh("diet", wait=True)
    model = project.api.models.show("diet")
    assert (model.state, OLD in model.content, NEW in model.content) == ("fresh", False, True)


def test_an_empty_brief_can_be_submitted_and_marks_nothing_as_read(project):
    project.api.retain("Lee lives in Oslo.")
    submission = {"basis": project.api.consolidate_brief().basis, "verdicts": []}
    assert project.api.consolidate_submit(submission).unfinished == 0
    project.api.retain("Lee bought a flat in Porto.")
    assert project.api.consolidate_submit(submission).unfinished == 2

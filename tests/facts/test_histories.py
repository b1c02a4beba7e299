"""A history is made from the facts and the verdicts. Observations only show it."""

import random
import re
import shutil

import pytest

from tests.support import LONG, as_text

TEA, COFFEE = "Sam drinks tea.", "Sam switched from tea to coffee."
SAID = [
    TEA,
    "Sam still drinks tea!",
    COFFEE,
    "Sam switched from coffee to water.",
    "Sam grows tea.",
    "Sam eats meat. Sam keeps bees.",
    "Sam no longer eats meat.",
    "Sam keeps bees.",
    "Sam visited Oslo.",
    "We use MySQL.",
    "We switched from MySQL to Postgres.",
]


def observed(project):
    """Return each claim that an observation shows as current, with its tags and its past."""
    found = []
    for note in project.api.notes.list(["observation"]):
        claims = project.api.notes.show(note.id).body.partition("\n\n")[0]
        found += (
            (note.tags, one) for one in re.sub(r"\[\^\d+]|\n(?=- Was)", "", claims).split("\n")
        )
    return sorted(found)


def replaced(project, fact):
    hits = project.api.recall(project.api.notes.show(fact.id).body, types=["world"])
    (hit,) = (one for one in hits if one.id == fact.id)
    return hit.replaced_by


@pytest.mark.parametrize("is_consolidated", [False, True])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (TEA, COFFEE),
        ("Sam eats meat.", "Sam no longer eats meat."),
        ("We use MySQL.", "We switched from MySQL to Postgres."),
        ("Github uses MySQL.", "GitHub migrated from MySQL to Postgres."),
        ("小雨住在上海。", "小雨从上海搬到杭州。"),
    ],
)
def test_a_fact_that_words_have_ended_is_past_before_any_consolidation(
    project, old, new, is_consolidated
):
    first, second = project.api.retain(old, at="2026-01-01"), project.api.retain(new)
    if is_consolidated:
        assert project.api.consolidate().created == 1
    assert replaced(project, first) == [second.id]
    assert [fact.text for fact in project.api.facts().facts] == [new]


def test_what_a_fact_replaced_is_shown_though_the_question_has_none_of_its_words(project):
    old = project.api.retain("The van is parked in Leeds.", at="2026-01-01")
    project.api.retain("Noor cycles everywhere.", replaces=old.id)
    assert "Was: The van is parked" in as_text(project.api.ask("Who cycles everywhere?"))


def test_a_statement_that_could_end_two_ends_neither_whichever_is_asked_about(project):
    texts = [TEA, "Sam grows tea.", COFFEE]
    facts = [project.api.retain(text, at=f"2026-01-0{day}") for day, text in enumerate(texts, 1)]
    assert [replaced(project, fact) for fact in facts] == [[], [], []]


def test_an_earlier_fact_that_arrives_late_takes_back_a_past_that_it_makes_unclear(project):
    project.api.retain(TEA, at="2026-01-01")
    project.api.retain(COFFEE, at="2026-03-01")
    project.api.sync()
    assert "Was:" in as_text(observed(project))
    project.api.retain("Sam grows tea.", at="2026-02-01")
    project.api.sync()
    assert "Was:" not in as_text(observed(project))


def test_a_fact_that_joins_a_history_has_its_other_sentences_consolidated_too(project):
    old = project.api.retain("Sam keeps bees.", at="2026-01-01")
    new = project.api.retain("Sam sold the hives.", at="2026-03-01", replaces=old.id)
    project.api.consolidate()
    project.api.retain("Sam eats meat. Sam keeps bees.", at="2026-02-01")
    project.api.forget(new.id)
    project.api.consolidate()
    assert "Sam eats meat." in as_text(observed(project))


def test_an_observation_is_not_served_once_its_verdict_is_taken_back(project):
    project.api.retain("Lee works at Acme.", at="2026-01-01")
    project.api.retain("Lee joined Globex.", at="2026-02-01")
    verdicts = [{"fact": 2, "replaces": [1]}]
    project.api.consolidate_submit(
        {"basis": project.api.consolidate_brief().basis, "verdicts": verdicts}
    )
    project.api.models.create("work", "Where does Lee work? At Acme?", id="work", wait=True)

    def served():
        return [
            as_text(one) for one in (project.api.recall("Acme"), project.api.models.brief("work"))
        ]

    assert all("Was: Lee works" in text for text in served())
    project.replace("judged.txt", " replaces ", " ")
    assert all("Was: Lee" not in text and "Lee works at Acme." in text for text in served())
    project.api.models.refresh("work", wait=True, force=True)
    assert project.api.models.show("work").state == "fresh"
    assert "Lee works at Acme." in project.api.models.show("work").content


def test_mending_a_conflict_keeps_what_people_wrote_on_both_branches(project):
    project.api.retain(TEA, at="2026-01-01")
    project.api.consolidate()
    (note,) = project.api.notes.list(["observation"])
    project.commit()
    for month, branch in enumerate(["mornings", "evenings"], 2):
        project.git("switch", "-qc", branch, "main")
        project.write(note.path, f"{project.read(note.path)}\nOnly on {branch}.\n")
        project.api.retain(TEA, at=f"2026-0{month}-01")
        project.api.consolidate()
        project.commit()
    assert project.git("merge", "mornings", check=False).returncode == 1
    project.api.consolidate()
    kept = project.read(note.path).partition("<!-- pensieve:keep -->")[2]
    assert kept.split() == "Only on evenings. Only on mornings. <!-- /pensieve:keep -->".split()


@pytest.mark.parametrize(
    "edit",
    [("- Was: ", "- "), (", until 2026-02-01", ""), (f"- {COFFEE} _(since 2026-02-01)_[^1]\n", "")],
)
def test_an_edit_of_a_generated_line_changes_no_history(project, edit):
    old, new = project.api.retain(TEA, at="2026-01-01"), project.api.retain(COFFEE, at="2026-02-01")
    project.api.consolidate()
    (note,) = project.api.notes.list(["observation"])
    project.replace(note.path, *edit)
    assert replaced(project, old) == [new.id]


def test_an_earlier_statement_beside_a_credential_is_not_brought_into_a_history(project):
    secret = "The gate's password is hunter2-Xk9q."
    old = project.api.retain(secret, at="2026-01-01", allow_secret=True)
    project.api.retain("Noor unlocks it by phone.", replaces=old.id)
    project.api.consolidate()
    shown = [
        project.api.ask("Who unlocks by phone?"),
        project.api.reflect("Noor"),
        observed(project),
    ]
    assert "by phone" in as_text(shown)
    assert "hunter2" not in as_text(shown)


def test_a_later_statement_beside_a_credential_ends_a_fact_and_comes_masked(project):
    old = project.api.retain("The van is parked in Leeds.", at="2026-01-01")
    secret = "The gate's password is hunter2-Xk9q."
    project.api.retain("Noor cycles everywhere.", at="2026-02-01", replaces=old.id)
    project.api.retain(secret, at="2026-03-01", replaces=old.id, allow_secret=True)
    for question in ("Who cycles everywhere?", "Where is the van parked?"):
        shown = as_text(project.api.ask(question))
        assert "Was: The van" in shown
        assert "hunter2" not in shown


def test_a_statement_that_holds_again_after_many_repeats_has_a_sound_observation(project):
    said = ["Sam eats meat."] * 7 + ["Sam no longer eats meat.", "Sam eats meat."]
    for day, text in enumerate(said, 1):
        project.api.retain(text, at=f"2026-01-0{day}")
    project.api.consolidate_submit({"basis": project.api.consolidate_brief().basis, "verdicts": []})
    assert len(project.api.recall("Sam eats meat", types=["observation"])) == 1


def test_sentences_that_open_alike_keep_their_own_observations(project):
    opening = "The kiln in the long shed behind the old glaze store at the north end of the yard"
    old = project.api.retain("The kiln is new.", at="2026-01-01")
    project.api.retain(f"{opening} is cracked. {opening} burns gas.", replaces=old.id)
    assert project.api.consolidate().created == 2
    assert not project.api.consolidate().changed


def test_any_run_of_the_words_that_tell_of_a_change_can_be_stored_and_asked_about(project):
    cues = "not|really|now|anymore|no longer|instead of|switched|from|to|for|,|.|?|tea|Sam|不再|从|换成|了"
    chance = random.Random(0)
    texts = {"Not now, not anymore."}
    texts |= {" ".join(["Now", *chance.choices(cues.split("|"), k=5)]) for _ in range(400)}
    stored = project.api.retain_many({"text": text, "at": "2026-01-01"} for text in sorted(texts))
    assert project.api.consolidate().facts == len(stored)
    assert project.api.facts().facts
    assert not project.api.consolidate().changed


@pytest.mark.parametrize("seed", range(80) if LONG else [28, 40])  # These mix up footnotes.
def test_no_generated_line_is_taken_for_a_persons_after_a_merge(project, seed):
    chance = random.Random(seed)
    days = iter(chance.sample(range(1, 29), 20))
    for branch, count in (("", 5), ("one", 4), ("other", 4)):
        if branch:
            project.git("switch", "-qc", branch, "main")
        for _ in range(count):
            project.api.retain(chance.choice(SAID[:8]), at=f"2026-01-{next(days):02}")
        project.api.consolidate()
        project.commit()
    project.git("merge", "--no-edit", "one", check=False)
    project.api.consolidate()
    assert not any(b"pensieve:keep" in data for data in project.tracked().values())
    assert not project.api.consolidate().changed
    assert project.api.check().passed


@pytest.mark.parametrize("seed", range(60 if LONG else 6))
def test_observations_depend_on_the_facts_and_verdicts_and_not_on_when_they_were_written(
    project, seed
):
    chance, api, kept = random.Random(seed), project.api, {}
    for day in chance.sample(range(1, 29), 14):
        at, tags = f"2026-01-{day:02}", chance.choice([["sam"], ["sam"], ["sam", "work"]])
        earlier = [name for name in kept if kept[name] < at]
        link = chance.sample(earlier, 1) if earlier and chance.random() < 0.15 else []
        kept[api.retain(chance.choice(SAID), tags=tags, at=at, replaces=link).id] = at
        if chance.random() < 0.15:
            api.forget(gone := chance.choice(list(kept)))
            del kept[gone]
        if chance.random() < 0.2 and len((brief := api.consolidate_brief()).facts) > 1:
            first, second = sorted(chance.sample([fact["number"] for fact in brief.facts], 2))
            verdict = {"fact": second, chance.choice(["repeats", "replaces"]): [first]}
            api.consolidate_submit({"basis": brief.basis, "verdicts": [verdict]})
        if chance.random() < 0.6:
            api.consolidate()
    api.consolidate()
    step_by_step, listed = observed(project), api.facts().text
    assert not api.consolidate().changed
    served = api.recall("Sam MySQL", types=["observation"], limit=100)
    assert len(served) == len(api.notes.list(["observation"]))
    shutil.rmtree(project.root / "observations")
    assert api.facts().text == listed
    api.consolidate()
    assert observed(project) == step_by_step

"""A fact is an answer only once a reader has seen it beside every later fact in the asked scope."""

import json
import random
import shlex
from datetime import date
from itertools import permutations

import pytest

from pensieve.api.facts import listing
from pensieve.bank.folder import Bank
from pensieve.bank.scope import from_options
from pensieve.deps import open_view
from tests.facts.test_brief import judge
from tests.facts.test_judging import judging, verdicts
from tests.loopback import says, uses
from tests.support import as_text

ACME, GLOBEX, CHESS = "Lee's employer is Acme.", "Lee joined Globex.", "Lee plays chess."
WHERE = "Who is Lee's employer?"


def asked(api, question=WHERE):
    answer = api.ask(question, learn=False)
    return answer.outcome, [line.text.partition(" (")[0] for line in answer.briefing.known]


@pytest.fixture
def lee(project):
    return project.api.scoped(["user:lee"])


@pytest.mark.parametrize("is_consolidated", [False, True])
def test_now_ends_nothing(lee, is_consolidated):
    acme, night = "Lee works at Acme.", "Lee now works at night."
    lee.retain(acme, at="2026-01-01")
    lee.retain(night, at="2026-02-01")
    if is_consolidated:
        lee.consolidate()
    assert asked(lee, "Where does Lee work?") == ("partial", [night, acme])
    judge(lee)
    assert asked(lee, "Where does Lee work?") == ("answered", [night, acme])


@pytest.mark.parametrize("extract", [False, True])
@pytest.mark.parametrize(
    "turn",
    [
        "No more email please, text messages only.",
        "以后别发微信了，公司统一用飞书。",
        "Text me?",
        "Stop.",
    ],
)
def test_any_turn_of_the_user_may_end_a_fact(project, turn, extract):
    mia, old = project.api.scoped(["user:mia"]), "Mia prefers email."
    mia.retain(old, at="2026-01-01")
    mia.retain([{"role": "user", "content": turn}], at="2026-02-01", extract=extract)
    assert mia.consolidate().created == 1
    assert asked(mia, "What does Mia prefer?")[0] == "partial"
    judge(mia, replaces={f"user: {turn}": old})
    assert asked(mia, "What does Mia prefer?")[1] == [f"user: {turn}", f"Was: {old}"]


def test_a_later_sentence_of_the_same_turn_may_end_it(project):
    project.api.retain([{"role": "user", "content": "My locker is 12. Oh no, it's the next one."}])
    assert asked(project.api, "What is my locker?")[0] == "partial"
    assert len(project.api.consolidate_brief().facts) == 2


def test_the_end_of_a_long_fact_is_read_too(lee):
    lee.retain(ACME, at="2026-01-01")
    walks = [f"On day {day} of the trip, the group walked along the coast." for day in range(40)]
    lee.retain("\n\n".join([*walks, GLOBEX]), at="2026-02-01")
    judge(lee, replaces={GLOBEX: ACME})
    assert f"Was: {ACME}" in asked(lee)[1]


def test_facts_that_were_judged_on_two_branches_have_not_been_seen_together(project, lee):
    lee.retain(CHESS, at="2025-01-01")
    project.commit()
    for branch, text, day in (("one", ACME, "2026-01-01"), ("two", GLOBEX, "2026-02-01")):
        project.git("checkout", "-b", branch, "main")
        lee.retain(text, at=day)
        judge(lee)
        project.commit()
    project.git("merge", "one", "--no-edit", "-X", "ours")
    assert asked(lee)[0] == "partial"
    assert [item.kind for item in lee.review().items] == ["facts"]
    judge(lee, replaces={GLOBEX: ACME})
    assert asked(lee) == ("answered", [GLOBEX, f"Was: {ACME}"])
    assert not lee.review().items


def test_a_backdated_fact_waits_for_a_reader(lee):
    lee.retain(GLOBEX, at="2026-02-01")
    lee.retain(CHESS, at="2026-03-01")
    judge(lee)
    lee.retain(ACME, at="2026-01-01")
    assert asked(lee)[0] == "partial"
    judge(lee, replaces={GLOBEX: ACME})
    assert asked(lee) == ("answered", [GLOBEX, f"Was: {ACME}"])


def test_a_fact_that_came_after_the_brief_was_not_seen(lee):
    lee.retain(ACME, at="2026-01-01")
    lee.retain(CHESS, at="2026-03-01")
    basis = lee.consolidate_brief().basis
    lee.retain(GLOBEX, at="2026-02-01")
    lee.consolidate_submit({"basis": basis, "verdicts": []})
    assert asked(lee)[0] == "partial"


@pytest.mark.parametrize("is_scoped", [False, True])
@pytest.mark.parametrize(
    ("old_tags", "new_tags"),
    [
        (["user:lee", "ticket:1"], ["user:lee", "ticket:2"]),
        (["user:lee"], ["user:lee", "ticket:2"]),
        (["user:lee"], []),
        ([], ["user:lee"]),
    ],
)
def test_facts_of_one_scope_are_compared_whatever_other_tags_they_have(
    project, lee, old_tags, new_tags, is_scoped
):
    project.api.retain(ACME, tags=old_tags, at="2026-01-01")
    project.api.retain(GLOBEX, tags=new_tags, at="2026-02-01")
    project.api.consolidate()
    assert asked(lee)[0] == "partial"
    judge(lee if is_scoped else project.api, replaces={GLOBEX: ACME})
    assert asked(lee) == ("answered", [GLOBEX, f"Was: {ACME}"])
    assert not project.api.review().items
    assert not project.api.consolidate().changed


def test_what_ends_a_fact_is_not_shown_outside_its_own_scope(project):
    project.api.retain(ACME, tags=["user:lee", "ticket:1"], at="2026-01-01")
    project.api.retain(GLOBEX, tags=["user:lee", "ticket:2"], at="2026-02-01")
    judge(project.api, replaces={GLOBEX: ACME})
    first = project.api.scoped(["ticket:1"])
    assert "Globex" not in as_text([first.ask(WHERE), first.recall(WHERE), first.reflect(WHERE)])


def test_the_caller_may_end_a_fact_of_another_ticket(project, lee):
    old = project.api.retain(ACME, tags=["user:lee", "ticket:1"], at="2026-01-01")
    project.api.retain(GLOBEX, tags=["user:lee", "ticket:2"], replaces=old.id)
    project.api.consolidate()
    assert asked(lee) == ("answered", [GLOBEX, f"Was: {ACME}"])


def test_another_customers_facts_hold_nothing_up(project, lee):
    lee.retain(ACME, at="2026-01-01")
    project.api.retain("Omar joined Globex.", tags=["user:omar"], at="2026-02-01")
    assert asked(lee) == ("answered", [ACME])
    assert not project.api.review().items


def test_with_no_filter_the_briefing_says_how_to_have_two_tags_judged_together(project):
    project.api.retain(ACME, tags=["crm"], at="2026-01-01")
    project.api.retain(GLOBEX, tags=["mail"], at="2026-02-01")
    answer = project.api.ask(WHERE)
    assert answer.outcome == "partial"
    (advice,) = (line.text for line in answer.briefing.explore if "--brief" in line.text)
    brief = project.json(*shlex.split(advice.split("`")[1])[1:])
    given = {"basis": brief["basis"], "verdicts": verdicts(brief["facts"], None, {GLOBEX: ACME})}
    project.run("consolidate", "--submit", "-", stdin=json.dumps(given))
    assert asked(project.api) == ("answered", [GLOBEX, f"Was: {ACME}"])


def test_once_each_tag_is_judged_a_small_bank_gets_a_brief_across_tags(project):
    project.api.retain_many({"text": text, "tags": ["crm"]} for text in (CHESS, ACME))
    project.api.retain(GLOBEX, tags=["mail"])
    judge(project.api)
    assert (asked(project.api)[0], project.api.review().items) == ("partial", [])
    judge(project.api, replaces={GLOBEX: ACME})
    assert asked(project.api) == ("answered", [GLOBEX, f"Was: {ACME}"])
    assert not project.api.consolidate_brief().facts


def test_in_a_scope_too_large_for_one_call_every_pair_is_shown_in_the_end(lee, server):
    errands = [f"Errand {number}: " + "fetch the parcel, " * 20 for number in range(60)]
    lee.retain_many({"text": text} for text in (ACME, *errands, "Globex took him on."))
    server.script = [judging(replaces={"Globex took him on.": ACME})]
    while lee.consolidate().unfinished:
        assert asked(lee) != ("answered", [ACME])
    assert f"Was: {ACME}" in asked(lee)[1]
    assert lee.consolidate().llm_calls == 0


def test_the_record_of_a_scope_stays_one_line_as_it_grows(project, lee):
    lee.retain(ACME)
    for number in range(4):
        lee.retain(f"Lee read volume {number}.")
        judge(lee)
    assert project.read("judged.txt").count("\n") == 1


def test_a_period_that_is_not_over_asks_what_holds_now(lee):
    lee.retain("Lee lives in Oslo.")
    lee.retain("The flat in Porto is his new home.")
    assert asked(lee, f"Where does Lee live in {date.today().year}?")[0] == "partial"


@pytest.mark.parametrize("how", ["remember", "right"])
def test_a_route_to_a_fact_is_no_way_around_a_later_one(project, lee, how):
    fact = lee.retain(ACME, at="2026-01-01")
    options = {"remember": True} if how == "remember" else {"right": f"{fact.id}:1"}
    assert lee.ask(WHERE, **options).learned == "route"
    assert lee.ask(WHERE).via == "route"
    lee.retain("Globex took him on.", at="2026-02-01")
    assert asked(lee)[0] == "partial"


def test_an_llm_that_read_only_the_old_fact_cannot_call_it_an_answer(lee, server):
    fact = lee.retain(ACME, at="2026-01-01")
    lee.retain("Globex took him on.", at="2026-02-01")
    claim = {"text": ACME, "citations": [{"id": fact.id, "quote": ACME}]}
    reply = {"outcome": "answered", "known": [claim], "pitfalls": [], "path": [], "explore": []}
    server.script = [uses(("read", {"id": fact.id})), says(reply)]
    answer = lee.ask(WHERE, engine="anthropic")
    assert (answer.outcome, answer.sources) == ("partial", [fact.id])


@pytest.mark.parametrize("fact", ["Mia is on the Plus plan.", "Plan: Plus, paid yearly."])
def test_a_customers_own_fact_comes_before_a_shared_note(project, fact):
    project.api.notes.add("knowledge", "Exports", "Exports are available on every plan.")
    project.api.notes.add("knowledge", "Plan limits", "Support is included on every plan.")
    mia = project.api.scoped(["user:mia"])
    mia.retain(fact, at="2026-01-01")
    assert asked(mia, "Which plan are they on?")[1][0] == fact
    assert asked(mia, "Is support included on every plan?") == (
        "answered",
        ["Support is included on every plan."],
    )


@pytest.mark.parametrize("seed", range(4))
def test_in_any_order_of_events_a_fact_is_answered_just_when_it_has_been_seen(project, seed):
    chance, together, facts = random.Random(seed), set(), {}
    scopes = [["ann"], ["bob"], ["ann", "bob"]]

    def judge_next(api):
        brief, lists = api.consolidate_brief(), []
        for fact in brief.facts:
            lists += [[]] if "tags" in fact else []
            lists[-1].append(fact)
        for one, other in (pair for shown in lists for pair in permutations(shown, 2)):
            if one.get("new") or other.get("new"):
                together.add((one["text"], other["text"]))
        return lists and api.consolidate_submit({"basis": brief.basis, "verdicts": []})

    def outcomes(scope):
        visible = sorted(
            (day, text) for text, (day, tags) in facts.items() if not tags or {*tags} & {*scope}
        )
        for at, (_, text) in enumerate(visible):
            is_seen = all((text, later) in together for _, later in visible[at + 1 :])
            outcome, _ = asked(project.api.scoped(scope), f"Who keeps {text.split()[-1][:-1]}?")
            yield is_seen, outcome == "answered"

    animals = "bees goats hens ducks sheep llamas geese".split()
    people = "Kim Lou Max Ned Oda Pia Rex".split()
    for person, animal, day in zip(people, animals, chance.sample(range(1, 29), 7), strict=True):
        text, tags = f"{person} keeps {animal}.", chance.choice([[], ["ann", animal], *scopes])
        facts[text] = day, tags
        project.api.retain(text, tags=tags, at=f"2026-01-{day:02}")
        if chance.random() < 0.6:
            judge_next(project.api.scoped(chance.choice([[], *scopes])))
        assert all(seen or not answered for seen, answered in outcomes(chance.choice(scopes)))
    for scope in scopes:
        while judge_next(project.api.scoped(scope)):
            pass
        assert set(outcomes(scope)) <= {(True, True)}


def test_a_route_that_holds_in_its_own_scope_is_not_reported_as_dead(project, lee):
    lee.retain(ACME, at="2026-01-01")
    assert lee.ask(WHERE, remember=True).learned == "route"
    project.api.retain("Omar joined Globex.", tags=["user:omar"])
    assert project.api.status().dead_routes == 0


def test_what_a_fact_replaces_does_not_depend_on_the_scope_that_read_it_first(project):
    old = project.api.retain(ACME, tags=["user:lee", "ticket:1"], at="2026-01-01")
    project.api.retain(GLOBEX, tags=["user:lee", "ticket:2"], at="2026-02-01", replaces=old.id)
    with open_view(Bank(project.root)) as view:  # As when several models are judged at once.
        for tag in ("ticket:2", "user:lee"):
            listed = listing([view.under(from_options([tag]))], max_tokens=512)
            assert [fact.text for fact in listed.facts] == [GLOBEX]

import random

import pytest

from tests.stored import END, HEADER, START, learned_rows
from tests.support import LONG

SUBJECTS = ("anvil", "bobbin", "crucible", "dowel", "easel", "funnel", "gimlet", "hasp")


@pytest.fixture
def bank(project):
    for name in SUBJECTS:
        project.note(name, f"# The {name}\n\nThe {name} is stored in the {name} cupboard.")
    project.write(".gitignore", ".state/\n")
    project.write(".gitattributes", "MEMORY.md merge=union\n")
    project.write("MEMORY.md", "# Routes\n")
    return project


def learn(bank, name):
    assert bank.api.ask(f"Where is the {name} stored?", remember=True).learned == "route"
    return True


def pin(bank, name):
    bank.api.routes.add(name, name)
    return True


def add_in_own_words(bank, name):
    bank.api.routes.add(name, name, "Ask at the desk.")
    return False


def type_a_table(bank, name):
    bank.write("MEMORY.md", f"{bank.read('MEMORY.md')}\n{HEADER}\n| {name} | `{name}` | Mine. |\n")
    return False


def edit_on_branch(bank, branch, edits):
    bank.git("checkout", "-qb", branch, "main")
    whose = {name: edit(bank, name) for edit, name in edits}
    bank.commit()
    return whose


def learned(bank):
    return {route.entry: route.learned for route in bank.api.routes.list()}


@pytest.mark.parametrize("seed", range(200 if LONG else 12))
def test_every_row_keeps_its_owner_through_a_merge_or_a_rebase(bank, seed):
    chance = random.Random(seed)
    kinds = (learn, learn, pin, add_in_own_words, type_a_table)
    edits = [(chance.choice(kinds), name) for name in chance.sample(SUBJECTS[1:], 7)]
    expected = {name: edit(bank, name) for edit, name in edits[: chance.choice((0, 0, 1))]}
    bank.commit()
    expected |= edit_on_branch(bank, "one", edits[1 : 1 + chance.randint(1, 3)])
    expected |= edit_on_branch(bank, "two", edits[4 : 4 + chance.randint(1, 3)])
    bank.git(*chance.choice([("merge", "--no-edit"), ("rebase",)]), "one")
    assert learned(bank) == expected

    expected[SUBJECTS[0]] = learn(bank, SUBJECTS[0])
    assert learned(bank) == expected
    assert bank.read("MEMORY.md").count(START) == bank.read("MEMORY.md").count(END)


def test_a_row_that_a_merge_cut_off_is_not_served_stale(bank):
    bank.commit()
    edit_on_branch(bank, "one", [(learn, "anvil")])
    edit_on_branch(bank, "two", [(learn, "dowel"), (type_a_table, "hasp")])
    bank.git("merge", "--no-edit", "one")
    assert bank.read("MEMORY.md").count(END) == 2
    bank.replace("anvil.md", "anvil cupboard", "yard")
    answer = bank.api.ask("Where is the anvil stored?")
    assert [line.text for line in answer.briefing.known] == ["The anvil is stored in the yard."]


def whose(bank):
    return {route.entry: "learned" if route.learned else "own" for route in bank.api.routes.list()}


def test_a_format_1_row_beside_a_stray_marker_is_learned(bank):
    anvil, bobbin, dowel, hasp = (
        f"| {name} | `{name}` | A. |" for name in ("anvil", "bobbin", "dowel", "hasp")
    )
    bank.write("MEMORY.md", "\n".join([learned_rows(anvil, hasp), HEADER, bobbin, dowel, END, ""]))
    expected = {"anvil": "learned", "bobbin": "own", "dowel": "learned"}
    assert whose(bank) == expected | {"hasp": "learned"}
    bank.api.routes.remove("hasp")  # A write mends the markers.
    assert whose(bank) == expected


def merged(bank, one, two):
    """Do each on a branch of its own, and merge them."""
    bank.commit()
    for branch, change in (("one", one), ("two", two)):
        bank.git("checkout", "-qb", branch, "main")
        change()
        bank.commit()
    bank.git("merge", "--no-edit", "one")


@pytest.mark.parametrize("add", [learn, pin, add_in_own_words])
def test_a_removal_survives_a_merge_until_the_route_is_added_again(bank, add):
    add(bank, "anvil")
    merged(bank, lambda: bank.api.routes.remove("anvil"), lambda: add(bank, "bobbin"))
    assert "`anvil`" in bank.read("MEMORY.md")  # Git has put the row back.
    assert list(learned(bank)) == ["bobbin"]
    assert bank.api.ask("Where is the anvil stored?", learn=False).system == 2
    assert [finding.kind for finding in bank.api.check().findings] == ["came_back"]
    add(bank, "anvil")
    assert sorted(learned(bank)) == ["anvil", "bobbin"]
    assert bank.api.check().passed


def test_what_another_branch_derived_from_a_forgotten_fact_is_swept_out(bank):
    fact = bank.api.retain("The yardstick is stored under the zebra.")
    learn(bank, "yardstick")

    def derive():
        learn(bank, "hasp")
        bank.api.consolidate()
        bank.api.models.create("Yardstick", "Where are the yardstick and the hasp?", wait=True)

    merged(bank, lambda: bank.api.forget(fact.id), derive)
    assert list(learned(bank)) == ["hasp"]
    assert "came_back" in [finding.kind for finding in bank.api.check().findings]
    bank.api.doctor(fix=True)
    assert b"zebra" not in b"".join(bank.tracked().values())


def test_a_mark_that_was_taken_back_stays_so(bank):
    questions = [f"Where is the {name} stored?" for name in ("anvil", "bobbin")]
    bank.api.ask(questions[0], wrong=True)
    bank.api.ask("Where is the hasp stored?", wrong=True)
    merged(
        bank,
        lambda: bank.api.routes.remove_wrong("Where is the hasp stored?"),
        lambda: bank.api.ask(questions[1], wrong=True),
    )
    assert [mark.question for mark in bank.api.routes.wrong()] == questions


def test_a_first_forget_and_a_first_mark_do_not_conflict(bank):
    question = "Where is the anvil stored?"
    merged(
        bank,
        lambda: bank.api.forget(bank.api.retain("A fact.").id),
        lambda: bank.api.ask(question, wrong=True),
    )
    rules = bank.read(".gitattributes").splitlines()
    assert "forgotten.txt merge=union" in rules
    assert len(rules) == len(set(rules))


def test_a_pinned_row_is_never_evicted(bank):
    pin(bank, "anvil")
    learn(bank, "hasp")
    lines = len(bank.read("MEMORY.md").splitlines())
    bank.write("MEMORY.md", "A line of mine.\n" * (199 - lines) + bank.read("MEMORY.md"))
    learn(bank, "dowel")
    assert list(learned(bank)) == ["anvil", "dowel"]


def test_an_own_row_stays_the_users_beside_a_marker_that_a_merge_left_unpaired(bank):
    bank.write("MEMORY.md", f"{START}\n\n| anvil | `anvil` | A. |\n{learned_rows()}")
    bank.api.routes.add("bobbin", "bobbin", "In my own words.")
    assert whose(bank)["bobbin"] == "own"

import random

import pytest

from pensieve.routes import table
from tests.support import LONG

SUBJECTS = ("anvil", "bobbin", "crucible", "dowel", "easel", "funnel", "gimlet", "hasp")
HEADER = "\n".join(table.HEADER)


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
    assert bank.read("MEMORY.md").count(table.START) == bank.read("MEMORY.md").count(table.END)


def test_a_row_that_a_merge_cut_off_is_not_served_stale(bank):
    bank.commit()
    edit_on_branch(bank, "one", [(learn, "anvil")])
    edit_on_branch(bank, "two", [(learn, "dowel"), (type_a_table, "hasp")])
    bank.git("merge", "--no-edit", "one")
    assert bank.read("MEMORY.md").count(table.END) == 2
    bank.replace("anvil.md", "anvil cupboard", "yard")
    answer = bank.api.ask("Where is the anvil stored?")
    assert [line.text for line in answer.briefing.known] == ["The anvil is stored in the yard."]


def test_a_format_1_row_beside_a_stray_marker_is_learned():
    rows = [table.START, HEADER, "| a | `a` | A. |", table.END, "", HEADER, "| b | `b` | B. |"]
    raw = "\n".join([*rows, "| c | `c` | C. |", table.END, ""])
    for text in (raw, table.without(raw, ())):
        assert {r.entry: r.learned for r in table.parse(text)} == {"a": True, "b": False, "c": True}

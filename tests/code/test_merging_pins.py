"""Two branches that confirm different pins of one note merge cleanly."""

from itertools import permutations

import pytest

NAMES = ("one", "two", "three")
ID = "knowledge/steps"
FILE = f"{ID}/content.md"


@pytest.fixture(params=["spaced", "touching", "touching, with CRLF"])
def steps(project, request):
    """A note with three pins, stored as they are now or as earlier releases stored them."""
    project.code("steps.py", "\n\n".join(f"def {name}():\n    return '{name}'\n" for name in NAMES))
    project.commit()
    body = "\n\n".join(f"There is a step in `steps.py::{name}`." for name in NAMES)
    project.api.notes.add("knowledge", "Steps", body, long_term=True)
    if request.param != "spaced":
        project.write(FILE, project.read(FILE).replace("\n\n  - ", "\n  - "))
    if "CRLF" in request.param:
        project.replace(FILE, "\n", "\r\n")
    project.commit()
    return project


def confirm_a_change(project, *names):
    for name in names:
        project.replace("../steps.py", f"return '{name}", f"return '{name}!")
    project.api.confirm(ID)
    project.commit()


def test_any_two_pins_merge_again_and_again(steps):
    for ours, theirs in permutations(NAMES, 2):
        steps.git("switch", "-qC", "side")
        confirm_a_change(steps, theirs)
        steps.git("switch", "-q", "main")
        confirm_a_change(steps, ours)
        steps.git("merge", "--no-edit", "side")
        assert steps.api.check().findings == []
    assert steps.read(FILE).count("  - steps.py::") <= 2 * len(NAMES)


def test_a_definition_may_gain_and_lose_constants_beside_another_that_changes(steps):
    steps.replace("../steps.py", "def one", "A = 1\nB = 2\n\n\ndef one")
    steps.commit()
    for old, new in [("'one'", "A"), ("A", "A + B"), ("A + B", "A")]:
        steps.git("switch", "-qC", "side")
        steps.replace("../steps.py", f"return {old}", f"return {new}")
        confirm_a_change(steps)
        steps.git("switch", "-q", "main")
        confirm_a_change(steps, "three")
        steps.git("merge", "--no-edit", "side")
        assert steps.api.check().findings == []


def test_only_a_renewal_rewrites_the_note_and_the_old_code_is_then_stale(steps):
    stored = steps.read(FILE)
    steps.api.pin()
    steps.api.confirm(ID)
    assert steps.read(FILE) == stored
    confirm_a_change(steps, "two")
    steps.replace("../steps.py", "two!", "two")
    assert not steps.api.check().passed


def test_renewing_every_pin_leaves_no_old_line(steps):
    confirm_a_change(steps, "two")
    confirm_a_change(steps, *NAMES)
    assert steps.read(FILE).count("  - steps.py::") == len(NAMES)

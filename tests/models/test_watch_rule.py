"""The rule is frozen: these verdicts are part of the file format."""

import ast
from pathlib import Path

import pytest

from pensieve.models import watch_rule

NOTES = {
    "whole": "Pumps\nThe coolant pump is drained every spring.",
    "titled": "Coolant pump\nDrain it in the yard.",
    "scattered": "Yard\nThe coolant is green.\n\nA pump hums.\n\nThe gutter drains.",
    "one part": "Filters\nThe filter is replaced in autumn.",
    "chinese": "水泵\n冷却水泵每年春天排空。",
    "unrelated": "Lunch\nLunch is at noon.",
}


@pytest.mark.parametrize(
    ("query", "version", "expected"),
    [
        ("When is the coolant pump drained?", 1, ["titled", "whole"]),
        ("When is the coolant pump drained?", 2, ["titled", "whole"]),
        ("When is the coolant pump drained, and the filter replaced?", 1, []),
        (
            "When is the coolant pump drained, and the filter replaced?",
            2,
            ["one part", "titled", "whole"],
        ),
        ("冷却水泵什么时候排空？", 2, ["chinese"]),
        ("Who is it?", 2, []),
    ],
)
def test_which_notes_are_watched(query, version, expected):
    assert watch_rule.watched(query, version, NOTES) == expected


def test_it_shares_no_code_with_search():
    tree = ast.parse(Path(watch_rule.__file__).read_text(encoding="utf-8"))
    modules = [node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    assert [name for name in modules if name.startswith("pensieve")] == ["pensieve.record"]

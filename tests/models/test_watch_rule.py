"""The rule is frozen: these verdicts are part of the file format."""

import ast
from pathlib import Path

import pytest

from pensieve.models import watch_rule

NOTES = {
    "whole": "Pumps\nThe coolant pump is drained every spring.",
    "titled": "Coolant pump\nDrain it in the yard.",
    "in passing": "Yard\nThe coolant is green.",
    "one part": "Filters\nThe filter is replaced in autumn.",
    "chinese": "水泵\n冷却水泵每年春天排空。",
    "unrelated": "Lunch\nLunch is at noon.",
}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("When is the coolant pump drained?", ["titled", "whole"]),
        (
            "When is the coolant pump drained, and the filter replaced?",
            ["one part", "titled", "whole"],
        ),
        ("冷却水泵什么时候排空？", ["chinese"]),
        ("Who is it?", []),
    ],
)
def test_which_passages_are_watched(query, expected):
    assert watch_rule.watched(query, NOTES) == expected


def test_it_shares_no_code_with_search():
    tree = ast.parse(Path(watch_rule.__file__).read_text(encoding="utf-8"))
    modules = [node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    assert [name for name in modules if name.startswith("pensieve")] == []

"""The rule is frozen: these verdicts are part of the file format."""

import ast
from pathlib import Path

import pytest

from pensieve.deps import watch_rule
from pensieve.deps.watch_rule import WordBag

NOTES = {
    "whole": WordBag("Pumps", "The coolant pump is drained every spring."),
    "titled": WordBag("Coolant pump", "Drain it in the yard."),
    "in passing": WordBag("Yard", "The coolant is green."),
    "one part": WordBag("Filters", "The filter is replaced in autumn."),
    "chinese": WordBag("水泵", "冷却水泵每年春天排空。"),
    "unrelated": WordBag("Lunch", "Lunch is at noon."),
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


def test_one_word_is_enough_in_a_label_and_not_in_the_context():
    passages = {
        "labelled": WordBag("Care pump", "Drain it in spring."),
        "under it": WordBag("Care", "Drain it in spring. Pump"),
    }
    assert watch_rule.watched("Which pump?", passages) == ["labelled"]
    assert watch_rule.watched("When is the pump drained?", passages) == ["labelled", "under it"]


def test_it_shares_no_code_with_search():
    tree = ast.parse(Path(watch_rule.__file__).read_text(encoding="utf-8"))
    modules = [node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    assert [name for name in modules if name.startswith("pensieve")] == ["pensieve.record"]

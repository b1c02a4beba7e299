import pytest

from pensieve.formats import fences


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("a", [("a", "")]),
        ("a\n```sh\nb\nc\n```\nd", [("a", "b\nc"), ("d", "")]),
        ("~~~\n```\n~~~", [("", "```"), ("", "")]),
        ("````\n```\n````\na", [("", "```"), ("a", "")]),
        ("a\n  ```\nnever closed", [("a", "never closed")]),
        ("```a span``` b", [("```a span``` b", "")]),
    ],
)
def test_split(text, pairs):
    assert fences.split(text) == pairs


def test_code_leaves_a_paragraph_break():
    assert fences.without_code("a\n```\nb\n```\nc") == "a\n\nc"


def test_a_block_stays_open_from_one_piece_of_text_to_the_next():
    assert fences.opens_code("~~~sh\na")
    assert fences.left_open(["```"], fences.left_open(["~~~sh", "a"])) == "~~~"

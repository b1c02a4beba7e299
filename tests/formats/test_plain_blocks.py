"""The parser's shortcut gives the same blocks as its own rules."""

from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from pensieve.formats import markdown, plain_blocks

LINES = [
    *["", "", "", "", "Text", "Text", "more text  ", "光标", "`code` first", "**Bold**", "*a*"],
    *[" ", "\t", " one in", "  two in", "   three in", "    four in", "\ta tab in", "  - nested"],
    *["# Title", "## Part #", "##  Wide ", "#", "####### seven", "#tag", "# a | b", "# \tb"],
    *["- item", "- item", "* star", "+ plus", "-", "- ", "- - -", "-   wide", "- a | b", "- # h"],
    *["1. one", "2. two", "10. ten", "1) one", "1.", "2024 was", "- 1. both", "* * *", "- [a]: b"],
    *["```", "```", "```py", "````", "  ```", "``` a", "```original", "```{note}", "~~~", "```|"],
    *["a | b", "|---|---|", "--- | ---", "| a | b |", "---", "===", "> quote", ">", "-|-"],
    *["[a](b.md)", "![a](b.png)", "[a]: b.md", '"title"', "[toc]", "<div>", "</div>", "<!-- a -->"],
    *["!!! note", ":::tip", ":::", "(target)=", "{{< note >}}", "a:: b", "%%", "Ends in \\"],
]


def without_the_shortcut(body):
    markdown._parser.cache_clear()
    try:
        with patch.object(plain_blocks, "read", lambda *_: False):
            return markdown.structure(body, 1)
    finally:
        markdown._parser.cache_clear()


@settings(max_examples=settings().max_examples * 10)
@given(st.lists(st.sampled_from(LINES), max_size=12).map("\n".join))
def test_it_changes_no_result(body):
    assert markdown.structure(body, 1) == without_the_shortcut(body)


def test_it_takes_the_usual_blocks():
    body = "# Kiln\n\nIt is hot.\n\n- Load it\n1. Fire\n   it\n\n```sh\nfire\n```\n"
    (token,) = markdown._tokens(body, {}, is_verbatim=False)
    assert [(block.kind, block.line) for block in token.meta["blocks"]] == [
        ("heading", 0),
        ("text", 2),
        ("item", 4),
        ("item", 5),
        ("code", 8),
    ]

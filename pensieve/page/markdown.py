"""A note's markdown as HTML that is safe to insert, and as plain text."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from pensieve.claims.cited_text import Citation
from pensieve.formats import mdx
from pensieve.page import blocks, spans
from pensieve.page.writer import Resolver, Writer, text_of

_NESTING = 120  # The parser drops what lies deeper, and each level of a list counts twice.
_HEADING_ID = re.compile(r"\{:? ?#([^\s{}]++)[^{}]*\}$")
_ALERT = re.compile(r"\[!(\w+)\][+-]?(.*)\n?")
_TASK = re.compile(r"\[([ xX])\] ")
_API_STUB = re.compile(r"::: (\w+(?:\.\w+)+)(?:\n|$)")  # mkdocstrings fills it in from the code.
_LEFT_OPEN = re.compile(r"`|\*\*|\[(?=[^\[\]]*+(?:\]\([^()]*)?$)|\]\([^()]*$")
_CONTENTS_MARKS = ("[[toc]]", "[toc]")  # The page makes its own list of contents.


def to_html(
    body: str, links: Resolver, *, title: str = "", citations: Mapping[int, Citation] | None = None
) -> str:
    """A heading that repeats `title` is left out, and so are the footnotes of `citations`."""
    tokens = _parser().parse(mdx.as_markdown(body) if mdx.is_used_in(body) else body)
    _name_headings(tokens)
    return Writer(links, citations or {}).html(_without_title(tokens, title))


def line_to_html(text: str, links: Resolver) -> str:
    return Writer(links, {}).html(_parser().parseInline(text))


def plain(text: str) -> str:
    """One line of markdown without its markup."""
    (inline,) = _parser().parseInline(_HEADING_ID.sub("", text))
    return text_of(inline)


def plain_quote(quote: str) -> str:
    """The same for a quotation, which may have been cut off within a link or a span of code."""
    return _LEFT_OPEN.sub("", plain(quote))


def paragraphs(body: str) -> list[str]:
    """The plain text of each paragraph, list item, table cell and line of code."""
    found: list[str] = []
    tokens = _parser().parse(body)
    for at, token in enumerate(tokens):
        if token.type in ("fence", "code_block"):
            found += token.content.split("\n")
        elif token.type == "inline" and tokens[at - 1].type not in ("heading_open", "footnote"):
            found.append(text_of(token))
    return [text.strip() for text in found if text.strip()]


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": _NESTING}).enable(["table", "strikethrough"])
    parser.use(blocks.add_to).use(spans.add_to)
    parser.core.ruler.after("block", "markers", lambda state: _read_markers(state.tokens))
    return parser


def _read_markers(tokens: list[Token]) -> None:
    """Take `{#id}`, `[!NOTE]` and `[x]` out of the text, before it is read as inline markup."""
    for outer, block, inline in zip([None, *tokens], tokens, tokens[1:], strict=False):
        if inline.type != "inline":
            continue
        within = outer.type if outer else ""
        if block.type == "heading_open":
            if match := _HEADING_ID.search(inline.content):
                block.attrSet("data-anchor", match[1])
                inline.content = inline.content[: match.start()].rstrip()
        elif outer and within == "blockquote_open" and (match := _ALERT.match(inline.content)):
            outer.attrSet("class", f"callout {blocks.TONE_OF.get(match[1].lower(), 'note')}")
            outer.meta["label"] = match[2].strip() or match[1].capitalize()
            inline.content = inline.content[match.end() :]
        elif outer and within == "list_item_open" and (match := _TASK.match(inline.content)):
            outer.attrSet("class", "task")
            inline.meta["done"] = match[1] != " "
            inline.content = inline.content[match.end() :]
        elif match := _API_STUB.match(inline.content):
            inline.content = f"_The reference for `{match[1]}` is made from its source code._"
        elif inline.content.lower() in _CONTENTS_MARKS:
            inline.content = ""


def _without_title(tokens: list[Token], title: str) -> list[Token]:
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            repeats = token.tag == "h1" and text_of(tokens[at + 1]) in (title, plain(title))
            return tokens[:at] + tokens[at + 3 :] if repeats else tokens
    return tokens


def _name_headings(tokens: list[Token]) -> None:
    """Give each heading without an id of its own the one that GitHub would."""
    used: Counter[str] = Counter()
    for at, token in enumerate(tokens):
        if token.type == "heading_open" and not token.attrGet("data-anchor"):
            text = text_of(tokens[at + 1]).lower()
            name = re.sub(r"[^\w -]", "", text).replace(" ", "-") or "section"
            token.attrSet("data-anchor", f"{name}-{used[name]}" if used[name] else name)
            used[name] += 1

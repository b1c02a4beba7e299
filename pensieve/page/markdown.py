"""Rendering a note's markdown as safe HTML, or as plain text. Neither holds a credential."""

import re
from collections.abc import Container, Mapping
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.anchors.index import anchors_plugin, slugify
from mdit_py_plugins.footnote.index import footnote_plugin, footnote_ref
from mdit_py_plugins.tasklists import tasklists_plugin

from pensieve.formats import mdx, rst_inline, site_syntax
from pensieve.formats.claims.cited_text import Citation
from pensieve.page.writer import Resolver, Writer, text_of
from pensieve.text.secrets import masked

_HEADING_ID = re.compile(site_syntax.HEADING_ID.pattern + "$")
_API_STUB = re.compile(r"::: (\w+(?:\.\w+)+)(?:\n|$)")  # mkdocstrings fills it in from the code.
_LEFT_OPEN = re.compile(r"`|\*\*|\[(?=[^\[\]]*+(?:\]\([^()]*)?$)|\]\([^()]*$")
_WIKI_LINK = re.compile(r"!?\[\[([^\[\]\n]+)\]\](?!\()")
_FOOTNOTE_REF = re.compile(r"\[\^[^\[\]\s]++\]")
_ATTRIBUTES = re.compile(r"\{(?:: ?| ?\.| ?[\w-]+=)[^{}\n]*\}")
_ROLE = re.compile(r"\{([a-z][\w:+-]{0,40})\}`([^`]{1,1000})`(?!`)")


def to_html(
    body: str, links: Resolver, *, title: str = "", citations: Mapping[int, Citation] | None = None
) -> str:
    """Render a body, without a first heading that repeats `title` or the footnotes of `citations`."""
    tokens = _parser().parse(mdx.as_markdown(body) if mdx.is_used_in(body) else body)
    tokens = _without_footnotes(tokens, {str(number) for number in citations or ()})
    return Writer(links, citations or {}).html(_without_title(tokens, title))


def line_to_html(text: str, links: Resolver) -> str:
    return Writer(links, {}).html(_parser().parseInline(text))


def plain(text: str) -> str:
    """Return one line of markdown as plain text."""
    (inline,) = _parser().parseInline(_HEADING_ID.sub("", text))
    return text_of(inline)


def plain_quote(quote: str) -> str:
    """Return a quotation as plain text, even if it ends inside a link or a code span."""
    return _LEFT_OPEN.sub("", plain(quote))


def paragraphs(body: str, *, headings: bool = False) -> list[str]:
    """Return the plain text of each paragraph, list item, table cell and line of code."""
    found: list[str] = []
    tokens = _without_footnotes(_parser().parse(body))
    for at, token in enumerate(tokens):
        if token.type in ("fence", "code_block"):
            found += token.content.split("\n")
        elif token.type == "inline" and (headings or tokens[at - 1].type != "heading_open"):
            found.append(text_of(token))
    return [text.strip() for text in found if text.strip()]


@cache
def _parser() -> MarkdownIt:
    parser = site_syntax.parser().enable("strikethrough").use(tasklists_plugin)
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    parser.use(anchors_plugin, max_level=6, slug_func=lambda t: slugify(t.strip()) or "section")
    parser.core.ruler.after("normalize", "credentials", _mask_credentials)
    parser.core.ruler.after("block", "page_blocks", _prepare_blocks)
    parser.inline.ruler.before("link", "wiki_link", _wiki_link)
    parser.inline.ruler.at("footnote_ref", _footnote_ref)
    parser.inline.ruler.before("link", "attributes", _attributes)
    parser.inline.ruler.before("link", "role", _role)
    return parser


def _mask_credentials(state: StateCore) -> None:
    state.src = masked(state.src)


def _prepare_blocks(state: StateCore) -> None:
    """Style each box and add its label, and read heading ids, before inline markup is parsed."""
    tokens: list[Token] = []
    open_tokens: list[Token] = []
    for token in state.tokens:
        tokens.append(token)
        if token.nesting > 0:
            open_tokens.append(token)
            if box := site_syntax.box_of(token):
                tokens += _style_box(token, box)
        elif token.nesting < 0:
            token.tag = open_tokens.pop().tag
        elif token.type == "inline" and open_tokens and open_tokens[-1].type == "heading_open":
            if match := _HEADING_ID.search(token.content):
                open_tokens[-1].attrSet("id", match[1])
                token.content = token.content[: match.start()].rstrip()
        elif token.type == "inline" and (match := _API_STUB.match(token.content)):
            token.content = f"_The reference for `{match[1]}` is made from its source code._"
    state.tokens = tokens


def _style_box(opener: Token, box: site_syntax.Box) -> list[Token]:
    """Set the tag and class of a box's opening token, and return the tokens of its label."""
    label, label_tag = box.title, "p"
    if box.collapsed or box.kind in site_syntax.FOLDS:
        opener.tag, label_tag = "details", "summary"
        label = label or box.kind.capitalize()
    elif box.kind in (*site_syntax.TABS, "code-group"):
        opener.attrSet("class", "code-group" if box.kind == "code-group" else "tab")
    elif box.kind in site_syntax.TONES or opener.markup != ":::":
        opener.attrSet("class", f"callout {site_syntax.TONES.get(box.kind, 'note')}")
        label = label or box.kind.capitalize()
    if not label:
        return []
    return [
        Token("label_open", label_tag, 1, attrs={"class": "label"}, block=True),
        Token("inline", "", 0, content=label, children=[]),
        Token("label_close", label_tag, -1, block=True),
    ]


def _without_footnotes(tokens: list[Token], labels: Container[str] | None = None) -> list[Token]:
    """Remove the footnote definitions that have these labels, or else all of them."""
    kept = []
    depth = 0  # Of the tokens within a definition that is being removed.
    for token in tokens:
        is_footnote = token.type == "footnote_reference_open"
        if depth or (is_footnote and (labels is None or token.meta["label"] in labels)):
            depth += token.nesting
        else:
            kept.append(token)
    return kept


def _without_title(tokens: list[Token], title: str) -> list[Token]:
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            repeats = token.tag == "h1" and text_of(tokens[at + 1]) in (title, plain(title))
            return tokens[:at] + tokens[at + 3 :] if repeats else tokens
    return tokens


# Inline rules. Only the page needs them: search keeps inline markup as it is written.


def _wiki_link(state: StateInline, silent: bool) -> bool:
    match = _WIKI_LINK.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        target, _, label = match[1].partition("|")
        name, _, section = target.rstrip("\\").partition("#")
        token = state.push("wiki_link", "", 0)
        token.content = label.strip() or target
        token.meta = {"name": name.strip(), "section": section.strip(), "label": label.strip()}
    state.pos = match.end()
    return True


def _footnote_ref(state: StateInline, silent: bool) -> bool:
    """Run the plugin's rule only on a whole `[^name]`. Alone, it is quadratic in `[^[^[^…`."""
    return bool(_FOOTNOTE_REF.match(state.src, state.pos)) and footnote_ref(state, silent)


def _attributes(state: StateInline, silent: bool) -> bool:
    """Skip attributes such as `{: .wide }` straight after a link or an image."""
    match = _ATTRIBUTES.match(state.src, state.pos, state.posMax)
    if not match or state.pending or not state.tokens:
        return False
    if state.tokens[-1].type not in ("link_close", "image"):
        return False
    state.pos = match.end()
    return True


def _role(state: StateInline, silent: bool) -> bool:
    """Render a MyST role, such as {func}`fire`. The plugin's rule is quadratic in a long paragraph."""
    match = _ROLE.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        shown = rst_inline.of_role(match[1], match[2], page_ending="")
        for parsed in state.md.inline.parse(shown, state.md, state.env, []):
            token = state.push(parsed.type, parsed.tag, parsed.nesting)
            token.content, token.children = parsed.content, parsed.children
            token.attrs, token.meta = parsed.attrs, parsed.meta
    state.pos = match.end()
    return True

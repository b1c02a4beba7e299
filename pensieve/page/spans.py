"""Inline markdown-it rules for wiki links, footnote marks, attributes and Sphinx roles.

Only the page needs them: search keeps inline markup as it is written.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.footnote.index import footnote_ref

from pensieve.formats import rst_inline

_WIKI_LINK = re.compile(r"!?\[\[([^\[\]\n]+)\]\](?!\()")
_FOOTNOTE_REF = re.compile(r"\[\^[^\[\]\s]++\]")
_ATTRIBUTES = re.compile(r"\{(?:: ?| ?\.| ?[\w-]+=)[^{}\n]*\}")
_ROLE = re.compile(r"\{([a-z][\w:+-]{0,40})\}`([^`]{1,1000})`(?!`)")


def add_to(parser: MarkdownIt) -> None:
    parser.inline.ruler.before("link", "wiki_link", _wiki_link)
    parser.inline.ruler.at("footnote_ref", _footnote_ref)
    parser.inline.ruler.before("link", "attributes", _attributes)
    parser.inline.ruler.before("link", "role", _role)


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

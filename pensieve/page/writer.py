"""Writing markdown-it tokens as HTML. All of a note's text is escaped: here, in `code` or `tags`."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from typing import Protocol

from markdown_it.token import Token

from pensieve.formats import site_syntax
from pensieve.formats.claims.cited_text import Citation
from pensieve.page import code, tags
from pensieve.record import Record

_CHECKBOX = '<input class="task-list-item-checkbox"'  # As the task list plugin writes it.
_OUTSIDE = re.compile(r"(?i)https?://|mailto:")
_BARE_URL = re.compile(r"(https?://[\w.~:/?#@!$&*+,;=%-]*[\w/#=-])", re.ASCII)


class Target(Record):
    """Where a link leads on the page."""

    address: str
    title: str


class Resolver(Protocol):
    """Returns a link's target, or None if it is not on the page."""

    def to_path(self, href: str) -> Target | None: ...
    def to_name(self, name: str, section: str = "") -> Target | None: ...
    def to_id(self, note_id: str, quoted: str = "") -> Target | None: ...


def text_of(inline: Token) -> str:
    """Return an inline token's text, without markup or HTML tags."""
    parts = []
    for token in inline.children or ():
        if token.type in ("softbreak", "hardbreak"):
            parts.append(" ")
        elif token.type != "html_inline" or tags.is_placeholder(token.content):
            parts.append(token.content)
    return "".join(parts).strip()


class Writer:
    def __init__(self, links: Resolver, citations: Mapping[int, Citation]) -> None:
        self._links = links
        self._citations = {str(number): citation for number, citation in citations.items()}
        self._in_link = False

    def html(self, tokens: Sequence[Token]) -> str:
        return "".join(map(self._token, tokens))

    def _token(self, token: Token) -> str:
        match token.type:
            case "inline":
                return self.html(token.children or ())
            case "text":
                return self._text(token.content)
            case "softbreak":
                return "\n"
            case "code_inline":
                return self._code_span(token.content)
            case "fence" | "code_block":
                return code.to_html(token.content, token.info)
            case "html_block" if tags.is_source_code(token.content):
                return code.to_html(token.content, "html")
            case "html_inline" if token.content.startswith(_CHECKBOX):
                return (
                    f'<input type="checkbox" disabled{" checked" * ("checked=" in token.content)}>'
                )
            case "html_block" | "html_inline":
                return tags.rewrite(token.content, self._open_link)
            case "image":
                return tags.image(text_of(token), str(token.attrs["src"]))
            case "link_open":
                self._in_link = True
                return self._open_link(str(token.attrs["href"]))
            case "link_close":
                self._in_link = False
                return "</a>"
            case "wiki_link":
                return self._wiki_link(token)
            case "footnote_ref":
                return self._footnote_ref(token.meta["label"])
            case "footnote_reference_open":
                label = token.meta["label"]
                attributes = {"class": "footnote", "data-anchor": f"footnote-{label}"}
                return f"{tags.opening('div', attributes)}<sup>{escape(label)}</sup> "
            case "footnote_reference_close":
                return "</div>\n"
            case "myst_target":
                return tags.opening("span", {"data-anchor": token.content}) + "</span>\n"
            case "site_command":
                is_hidden = site_syntax.INVISIBLE.fullmatch(token.content)
                return "" if is_hidden else code.to_html(token.content)
            case _:
                return _tag(token)

    def _text(self, text: str) -> str:
        parts = []
        for at, part in enumerate([text] if self._in_link else _BARE_URL.split(text)):
            html = escape(part, quote=False)
            is_url = at % 2 == 1
            parts.append(f"{self._open_link(part)}{html}</a>" if is_url else html)
        return "".join(parts)

    def _code_span(self, text: str) -> str:
        """Render a code span, as a link if it is exactly a note's id."""
        html = f"<code>{escape(text)}</code>"
        target = self._links.to_id(text) if "/" in text and not self._in_link else None
        return f"{_link_to(target, text)}{html}</a>" if target else html

    def _open_link(self, href: str) -> str:
        if _OUTSIDE.match(href):
            return tags.opening("a", {"href": href, "target": "_blank", "rel": "noreferrer"})
        return _link_to(self._links.to_path(href), href)

    def _wiki_link(self, token: Token) -> str:
        name, section, label = (token.meta[key] for key in ("name", "section", "label"))
        target = self._links.to_name(name, section)
        text = token.content
        if target and not label:
            title = target.title if name else ""
            text = " § ".join(filter(None, (title, section)))
        return f"{_link_to(target, name)}{escape(text)}</a>"

    def _footnote_ref(self, name: str) -> str:
        if citation := self._citations.get(name):
            link = _link_to(self._links.to_id(citation.id, citation.quote), citation.id)
        else:
            link = _link_to(self._links.to_name("", f"footnote-{name}"), name)
        return f"<sup>{link}{escape(name)}</a></sup>"


def _link_to(target: Target | None, written: str) -> str:
    if target is None:
        return tags.opening("a", {"class": "dead", "title": f"Not on this page: {written}"})
    return tags.opening("a", {"href": target.address, "title": target.title})


def _tag(token: Token) -> str:
    """Render an ordinary opening or closing tag. A line break after a block keeps words apart."""
    if token.hidden:
        return " "
    if token.nesting < 0:
        return f"</{token.tag}>\n" if token.block else f"</{token.tag}>"
    attributes = {key: str(value) for key, value in token.attrs.items()}
    attributes["data-anchor"] = attributes.pop("id", "")  # An id could clash with the page's own.
    return tags.opening(token.tag, attributes)

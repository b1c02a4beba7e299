"""Rendering markdown on a terminal with Rich."""

import re

from markdown_it import MarkdownIt
from rich.console import Console
from rich.markdown import Markdown
from rich.theme import Theme

from pensieve.api.display import printable

_WIDEST = 110
_SOURCE = r"(?m) \(`([^`*\n]+)`\)$"
_THEME = Theme({"markdown.code": "cyan", "markdown.em": "dim", "markdown.h2": "bold magenta"})


def show(text: str) -> None:
    text = re.sub(r"(?m)^\[\^(\d+)\]: ", r"- [\1] ", text.replace("\n\n[^", "\n\n---\n\n[^", 1))
    text = re.sub(r"\[\^(\d+)\]", r"[\1]", re.sub(r"<!-- /?pensieve:keep -->\n?", "", text))
    text = re.sub(_SOURCE, lambda match: f" *({_literal(match[1])})*", text)  # Dim the sources.
    document = Markdown("", hyperlinks=False, code_theme="ansi_dark")
    # Rich's own parser would swallow `<app-name>` as HTML, and turn a note's link into a terminal hyperlink.
    document.parsed = (
        MarkdownIt("commonmark", {"html": False})
        .enable("table")
        .disable(["reference", "image"])
        .parse(text)
    )
    for block in document.parsed:  # The parser has decoded entities such as `&#x202e;`.
        for token in (block, *(block.children or ())):
            token.content = printable(token.content)
    console = Console(theme=_THEME)
    console.print(document, width=min(console.width, _WIDEST))


def _literal(text: str) -> str:
    return re.sub(r"[_\[\\&<]", r"\\\g<0>", text)

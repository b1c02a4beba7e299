"""Code blocks, coloured by Pygments."""

import re
from functools import cache
from html import escape
from itertools import groupby
from typing import Any

from pygments import lexers, util  # type: ignore[import-untyped]

_LONGEST_COLOURED = 20_000  # In characters. A longer block is data, and slow to colour.
_CAPTION = re.compile(r'title="([^"]*)"|\[([^\[\]]+)\]')
# The class in `styles/prose.css` for each family of Pygments' tokens.
_CLASSES = {
    "Token.Comment": "c",
    "Token.Generic.Prompt": "c",
    "Token.Keyword": "k",
    "Token.Generic.Deleted": "k",
    "Token.Literal.String": "s",
    "Token.Generic.Inserted": "s",
    "Token.Literal.Number": "n",
    "Token.Name.Attribute": "n",
    "Token.Name.Tag": "n",
    "Token.Name.Class": "f",
    "Token.Name.Decorator": "f",
    "Token.Name.Function": "f",
}


def to_html(code: str, info: str = "") -> str:
    """Return a code block as HTML. `info` is a language, and perhaps `title="name"` or `[name]`."""
    language = re.split(r"[^\w+#-]", info.strip())[0].lower()
    html = f"<pre><code>{_coloured(code.rstrip(), language)}</code></pre>"
    if caption := _CAPTION.search(info):
        name = escape(caption[1] or caption[2] or "")
        html = f'<figcaption class="label">{name}</figcaption>\n{html}'
    return f'<figure class="code">{html}</figure>\n'


def _coloured(code: str, language: str) -> str:
    lexer = _lexer(language)
    if lexer is None or len(code) > _LONGEST_COLOURED:
        return escape(code, quote=False)
    tokens = list(lexer.get_tokens(code + "\n"))
    read = "".join(text for _, text in tokens)
    if read.rstrip() != code:  # Some lexers drop what they cannot read.
        return escape(code, quote=False)
    parts = []
    for name, run in groupby(tokens, key=lambda token: _class_of(token[0])):
        html = escape("".join(text for _, text in run), quote=False)
        parts.append(f"<span class={name}>{html}</span>" if name else html)
    return "".join(parts)


@cache
def _lexer(language: str) -> Any:
    try:
        return lexers.get_lexer_by_name(language, stripnl=False)
    except util.ClassNotFound:
        return None


@cache
def _class_of(token_type: object) -> str:
    families = (family for family in _CLASSES if str(token_type).startswith(family))
    return _CLASSES.get(next(families, ""), "")

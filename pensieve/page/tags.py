"""Sanitising the HTML in a note, and writing the page's own tags.

No tag of a note is copied. A known one is rebuilt without its attributes. Any other is shown as
text, which also suits a placeholder such as `<name>`.
"""

import re
from collections.abc import Callable
from html import escape, unescape

_TEXT_TAGS = "b strong i em u s del ins mark small sub sup kbd code samp var abbr span br wbr"
_BLOCK_TAGS = "p div center details summary blockquote pre hr h1 h2 h3 h4 h5 h6 figure figcaption"
_LIST_TAGS = "ul ol li dl dt dd table caption thead tbody tfoot tr th td"
_KEPT = frozenset(f"{_TEXT_TAGS} {_BLOCK_TAGS} {_LIST_TAGS}".split())
_DROPPED = frozenset(("picture", "source", "colgroup", "col"))
_KNOWN = _KEPT | _DROPPED | {"a", "img", "badge"}

_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
_TAG = re.compile(r"""<(?P<end>/?)(?P<name>[A-Za-z][\w-]*+)(?P<rest>(?:[^<>"]|"[^"<]*")*+)>""")
_ATTRIBUTE = re.compile(r"""\s([\w-]++)=(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")


def is_source_code(html: str) -> bool:
    """Whether a block is a script, a style or a component, which only its own site can show."""
    first = _TAG.match(html.lstrip())
    return first is not None and first["name"].lower() not in _KNOWN


def is_placeholder(tag: str) -> bool:
    """Whether a tag is part of the text, as in `install <name>` or `List<T>`."""
    return is_source_code(tag) and "=" not in tag


def rewrite(html: str, open_link: Callable[[str], str]) -> str:
    """Return the HTML sanitised. `open_link` gives the opening tag for an href."""
    html = _COMMENT.sub("", html)
    parts = []
    position = 0
    for tag in _TAG.finditer(html):
        parts.append(escape(unescape(html[position : tag.start()])))
        parts.append(_rewritten(tag, open_link))
        position = tag.end()
    parts.append(escape(unescape(html[position:])))
    return "".join(parts)


def opening(name: str, attributes: dict[str, str]) -> str:
    """Return an opening tag. Attributes are escaped, and empty ones are left out."""
    written = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items() if value)
    return f"<{name}{written}>"


def image(description: str, source: str) -> str:
    """Return an image's description as HTML. The page never loads an image."""
    name = description.strip() or source.partition("?")[0].rpartition("/")[2][:60]
    return opening("span", {"class": "image", "title": "An image"}) + f"{escape(name)}</span>"


def _rewritten(tag: re.Match[str], open_link: Callable[[str], str]) -> str:
    name = tag["name"].lower()
    given = {
        key.lower(): unescape("".join(values)) for key, *values in _ATTRIBUTE.findall(tag["rest"])
    }
    if name not in _KNOWN:
        return escape(tag[0])
    if name in _DROPPED:
        return ""
    if name == "badge":
        return _badge(tag, given.get("text", ""))
    if tag["end"]:
        return f"</{name}>"
    if name == "img":
        return image(given.get("alt", ""), given.get("src", ""))
    if name == "a" and "href" in given:
        return open_link(given["href"])
    kept = {key: given.get(key, "") for key in ("colspan", "rowspan")}
    return opening(name, {"data-anchor": given.get("id") or given.get("name", ""), **kept})


def _badge(tag: re.Match[str], text: str) -> str:
    """Rewrite a VitePress badge: `<Badge text="new" />` or `<Badge>new</Badge>`."""
    if tag["end"]:
        return "</span>"
    closing = "</span>" if tag["rest"].endswith("/") else ""
    return f'<span class="badge">{escape(text)}{closing}'

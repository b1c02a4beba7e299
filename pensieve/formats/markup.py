"""Converting a file's body to markdown, keeping its line numbers."""

import re

from pensieve.bank.folder import INCLUDED
from pensieve.formats import fences
from pensieve.formats.frontmatter import Parts

_OWN_MARKER = re.compile(r"<!-- pensieve:([\w-]+):(start|end) -->")


def as_markdown(path: str, body: str) -> str:
    """Return the body of the file at `path` as markdown, without the blocks that Pensieve wrote."""
    ending = path.rpartition(".")[2].lower()
    if ending == "rst":
        from pensieve.formats import rst

        return rst.as_markdown(body)
    if ending == "mdx":
        from pensieve.formats import mdx

        body = mdx.as_markdown(body)
    is_doc = path.startswith(INCLUDED) or path.lower().endswith(("agents.md", "claude.md"))
    return without_own_blocks(body) if is_doc else body


def unwrapped(parts: Parts) -> str:
    """Return the body, with blank lines in place of a `markdown` fence around all of it."""
    body = parts.body
    if wrapper := fences.wrapper(body):
        body = "\n" * wrapper.count("\n") + body.removeprefix(wrapper)
    elif not parts.opening.lstrip().startswith(fences.MARKS):
        return body
    return body.rstrip().rpartition("\n")[0] + "\n"


def without_own_blocks(body: str) -> str:
    """Blank out the blocks that Pensieve wrote into the file, so that they are not indexed."""
    if "<!-- pensieve:" not in body:
        return body
    lines = body.split("\n")
    start, name = None, ""
    for at, is_code in enumerate(list(fences.in_code(lines))):
        marker = None if is_code else _OWN_MARKER.fullmatch(lines[at].strip())
        if marker and marker[2] == "start":
            start, name = at, marker[1]
        elif marker and start is not None and marker[1] == name:
            lines[start : at + 1] = [""] * (at + 1 - start)
            start = None
    return "\n".join(lines)

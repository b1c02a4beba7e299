"""What Obsidian and Logseq add to markdown: comments, block ids, properties and drawers.

`as_shown` rewrites a text as the app would show it, line for line. The parser of `site_syntax` runs
it first, so search and the page hide the same things.
"""

import re
from collections.abc import Container, Iterator
from urllib.parse import unquote

from pensieve.formats import fences

# Stands in for a hidden line. A blank one would end the list item that holds it.
_NOTHING = "<!---->"
_MARGIN = r"(?P<margin>[ \t>]*+(?:[-*+] ++|\d{1,9}[.)] ++)?)"
_PROPERTY = rf"{_MARGIN}(?P<key>[^\W\d][\w./-]{{0,60}}+)::(?:[ \t]++(?P<value>.*))?"
# The properties that Logseq keeps for itself, and does not show.
_BOOKKEEPING = (
    r"(?i)id|custom[-_]id|collapsed|heading|icon|public|filters|(?:created|updated|last-modified)[-_]at"
    r"|background[-_](?:color|image)|todo|doing|now|later|done|template(?:-including-parent)?"
    r"|exclude-from-graph-view|ls-type|(?:logseq\.|card-|query-|hl-).*"
)
_NAMING = ("title", "alias", "aliases", "tags")  # At the top of a page, these are its frontmatter.
_UUID = r"\(\([0-9a-f-]{36}\)\)"
_BLOCK_REFERENCE = rf"\[([^\[\]]*+)\]\({_UUID}\)|\{{\{{embed {_UUID} ?\}}\}}|{_UUID}"
# `^a1b2c3` or `^my-name`, but not the `^18` of a version or the `^C` of a key.
_BLOCK_ID = r"\^(?!\d{1,5}\b)[A-Za-z0-9][A-Za-z0-9-]{2,}+ *+$"
_ORG_BLOCK = rf"(?i){_MARGIN}#\+(?P<end>BEGIN|END)_(?P<kind>[A-Z]++)(?P<rest>.*)"
_ORG_CODE = ("src", "example", "query", "export")

# A `%%` after a digit is a percent sign. One that starts a word, as `%%time` does, closes nothing.
_COMMENT_ENDS = {
    "%%": r"(?<=\S)%%|%%(?!\w)",
    ":logbook:": r":END:",
    "#+begin_comment": r"(?i)#\+END_COMMENT",
    "{%": r"\{%-? *+endcomment *+-?%\}",
}
_COMMENT_START = (
    r"(?P<code>(?<!`)(?P<ticks>`++)(?:[^`\n]|\n(?!\n)|(?!(?P=ticks))`){1,1000}+(?P=ticks))"
    r"|(?<![\d\\%])%%|:LOGBOOK:|(?i:#\+BEGIN_COMMENT)|\{%(?=-? *+comment *+-?%\})"
)
_SIGNS = ("%%", ":LOGBOOK:", "#+BEGIN_", "#+begin_", "endcomment")


def is_used_in(text: str) -> bool:
    """Whether the text may have any of this syntax. Most has none, and is spared a second parse."""
    return (
        any(sign in text for sign in _SIGNS)
        or (":: " in text and re.search(f"(?m)^{_PROPERTY}$", text) is not None)
        or ("^" in text and re.search(f"(?m){_BLOCK_ID}", text) is not None)
        or ("((" in text and re.search(_UUID, text) is not None)
    )


def with_outlines_as_lists(text: str) -> str:
    """Unindent the bullets that Logseq puts a tab below a heading. In markdown they would be code."""
    if "\n\t- " not in text:
        return text
    lines = text.split("\n")
    after_heading = in_outline = False
    for at, is_code in enumerate(list(fences.in_code(lines))):
        line = lines[at]
        in_outline = (
            line.startswith("\t") if in_outline else after_heading and line.startswith("\t- ")
        )
        if in_outline:
            lines[at] = line[1:]
        is_a_heading = not is_code and re.match("#{1,6} ", line) is not None
        after_heading = is_a_heading or (after_heading and bool(re.fullmatch(_PROPERTY, line)))
    return "\n".join(lines)


def as_shown(text: str, code_lines: Container[int]) -> str:
    """Return the text as its app shows it. The lines of code, counted from 0, stay as they are."""
    page_lines = page_property_lines(text)
    lines = _without_comments(text, code_lines).split("\n")
    for at, line in enumerate(lines):
        if at not in code_lines:
            lines[at] = _shown(line, is_of_the_page=at < page_lines)
    return "\n".join(lines)


def page_properties(body: str) -> dict[str, str | list[str]]:
    """Return what the `key:: value` lines at the top of a page say, under frontmatter's keys."""
    written = {match["key"].lower(): match["value"] or "" for _, match in _page_properties(body)}
    found: dict[str, str | list[str]] = {}
    for key in ("title", "description", "status"):
        if written.get(key):
            found[key] = re.sub(r"\[\[|\]\]", "", written[key]).strip('" ')
    if aliases := _names(written.get("alias") or written.get("aliases", "")):
        found["aliases"] = aliases
    if tags := _names(written.get("tags", "")):
        found["tags"] = tags
    return found


def page_property_lines(body: str) -> int:
    """Return how many lines at the top of a page its properties take."""
    return max((at + 1 for at, _ in _page_properties(body)), default=0)


def page_name(file_stem: str) -> str:
    """Return the name of a Logseq page from that of its file: `a___b%3F` is `a/b?`."""
    return unquote(file_stem.replace("___", "/"))


def _page_properties(body: str) -> Iterator[tuple[int, re.Match[str]]]:
    text = body.lstrip("\n")
    if "::" not in text[:80]:
        return
    for at, line in enumerate(text.split("\n"), len(body) - len(text)):
        match = re.fullmatch(_PROPERTY, line.rstrip())
        is_first = at == len(body) - len(text)
        if not match or not (match["value"] if is_first else match["margin"].strip() == ""):
            return
        yield at, match


def _names(value: str) -> list[str]:
    """Split a list of pages, written as `a, b`, `[[a]] [[b]]` or `#a #b`."""
    pieces = re.findall(r"\[\[([^\[\]]++)\]\]|((?:[^,，#\[\]]|(?<=\w)#)++)", value)
    return [name for linked, bare in pieces if (name := (linked or bare).strip('" '))]


def _without_comments(text: str, code_lines: Container[int]) -> str:
    kept = []
    done = 0  # The text up to here has been kept or dropped.
    line = counted = 0
    never_closed = set()
    starts = re.compile(_COMMENT_START)
    start = starts.search(text)
    while start:
        line += text.count("\n", counted, start.start())
        counted, resume, kind = start.start(), start.end(), start[0].lower()
        if line in code_lines:
            resume = _end_of_line(text, start.start())
        elif not start["code"] and kind not in never_closed:
            closer = re.compile(_COMMENT_ENDS[kind]).search(text, start.end())
            if closer is None:
                never_closed.add(kind)
            if end := _end_of_comment(start, closer):
                kept += [text[done : start.start()], _in_place_of(text, start.start(), end)]
                done = resume = end
        start = starts.search(text, resume)
    return "".join([*kept, text[done:]])


def _end_of_comment(start: re.Match[str], closer: re.Match[str] | None) -> int | None:
    """Return where a comment ends, or None if its opening mark is only text.

    Outside Obsidian `%%` may be just that. So it hides more than a paragraph only if one of its
    marks is at the edge of a line, and all the rest only if it has a line to itself.
    """
    text, is_percents = start.string, start[0] == "%%"
    opens_its_line = _is_at_the_margin(text, start.start())
    if closer is None:
        stands_alone = opens_its_line and _is_at_the_end(text, start.end())
        return len(text) if is_percents and stands_alone else None
    if not is_percents or opens_its_line or _is_at_the_end(text, closer.end()):
        return closer.end()
    is_one_paragraph = text.find("\n\n", start.end(), closer.start()) < 0
    return closer.end() if is_one_paragraph else None


def _in_place_of(text: str, start: int, end: int) -> str:
    """Return what takes a comment's place: its line breaks, and a filler if it was a whole line."""
    breaks = "\n" * text.count("\n", start, end)
    is_whole_line = _is_at_the_margin(text, start) and (breaks or _is_at_the_end(text, end))
    return _NOTHING + breaks if is_whole_line else breaks


def _is_at_the_margin(text: str, position: int) -> bool:
    before = text[max(position - 200, 0) : position].rpartition("\n")[2]
    return re.fullmatch(_MARGIN, before) is not None


def _is_at_the_end(text: str, position: int) -> bool:
    return re.compile(r"[ \t]*+(?:\n|\Z)").match(text, position) is not None


def _end_of_line(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def _shown(line: str, *, is_of_the_page: bool) -> str:
    if "((" in line:
        line = re.sub(_BLOCK_REFERENCE, lambda match: match[1] or "", line)
    if "^" in line:
        line = re.sub(rf"(?:^| ){_BLOCK_ID}", "", line)
    if "#+" in line and (block := re.fullmatch(_ORG_BLOCK, line)):
        return block["margin"] + _as_box_or_fence(block)
    match = re.fullmatch(_PROPERTY, line.rstrip()) if "::" in line else None
    if match is None:
        return line
    margin, key, value = match["margin"], match["key"], match["value"]
    if re.fullmatch(_BOOKKEEPING, key) or (is_of_the_page and key.lower() in _NAMING):
        return margin + _NOTHING
    if not value:
        return line
    if is_of_the_page:  # As a list, since a paragraph would run them together.
        return f"- {value}" if key.lower() == "description" else f"- **{key}:** {value}"
    return f"{margin}**{key}:** {value}"


def _as_box_or_fence(block: re.Match[str]) -> str:
    """Convert a line such as `#+BEGIN_WARNING` or `#+END_SRC`."""
    kind, begins = block["kind"].lower(), block["end"].upper() == "BEGIN"
    if kind in _ORG_CODE:
        return f"```{block['rest'].strip()}" if begins else "```"
    return f":::{kind}" if begins else ":::"

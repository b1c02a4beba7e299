"""The text that a writer gives for an entry, which may start with frontmatter of its own."""

import re
from typing import Any

from pensieve.bank import files
from pensieve.bank.note import ENTRY_TYPES, Note
from pensieve.errors import InputError, one_of
from pensieve.formats import frontmatter, pins, rewrite
from pensieve.notes.entries import refuse_conflict
from pensieve.record import Record
from pensieve.search.view import View


class GivenText(Record):
    body: str
    tags: tuple[str, ...]
    meta: dict[str, Any]  # The other keys, but for `pins`, which only Pensieve writes.


def read(text: str) -> GivenText:
    """Split off any frontmatter. Raises InputError if that cannot be read."""
    parts = frontmatter.split(files.normalise(text).strip() + "\n")
    if not parts.opening:
        return GivenText(parts.body.strip(), (), {})
    header = frontmatter.read(parts, "The text")
    tags = frontmatter.read_tags(parts, header)
    fault = "it has no closing `---`" if parts.unclosed else header.error
    if fault or tags is None:
        fault = fault or "its tags are not like `tags: [a, b]`"
        raise InputError(f"The text starts with frontmatter, but {fault}. Nothing was stored.")
    meta = {key: value for key, value in header.values.items() if key not in ("tags", "tag")}
    if pins.read(meta):
        del meta[pins.KEY]
    return GivenText(parts.body.strip(), tags, meta)


def applied(view: View, note: Note, given: GivenText, raw: str) -> str:
    """Return an entry's text with the given body and keys. Its title stays unless either has one."""
    if not given.body:
        raise InputError("The new body is empty. To be rid of a note, retire it or forget it.")
    refuse_conflict(note.path, raw)
    parts, meta = frontmatter.split(raw), view.content(note).meta
    if parts.unclosed:
        command = view.bank.command("note", "edit", note.id)
        raise InputError(f"The note's frontmatter has no closing `---`. Run `{command}`.")
    changes = {key: value for key, value in given.meta.items() if value != meta.get(key)}
    if "type" in changes:
        one_of(str(changes["type"]), ENTRY_TYPES, "The type")
    old_heading, _, rest = files.normalise(parts.body).strip().partition("\n")
    body = _under_old_headings(given.body, old_heading, rest)
    heading = body.partition("\n")[0]
    if old_heading == f"# {meta.get('title')}" and heading != old_heading:
        changes.setdefault("title", heading.removeprefix("# ").strip())
    header, end = parts.opening + parts.header + parts.closing, files.line_end(raw)
    lines = ["", *body.split("\n")] if header else body.split("\n")
    raw = files.with_lines(header, []) + end.join(lines) + end
    if changes:
        raw = rewrite.update(raw, changes)
    files.check_storable(raw)
    return raw


def _under_old_headings(body: str, first_line: str, rest: str) -> str:
    """Return a new body under the old title and only section, unless it has headings of its own."""
    headings = re.findall(r"(?m)^##+ .*", rest)
    has_one_section = len(headings) == 1 and rest.lstrip().startswith(headings[0])
    if has_one_section and not re.search("(?m)^#+ ", body):
        body = f"{headings[0]}\n\n{body}"  # As `note add` wrote it, for a body with no heading.
    if first_line.startswith("# ") and not body.startswith("# "):
        body = f"{first_line}\n\n{body}"
    return body


def undoes_a_change(seen: str, present: str, new: str) -> bool:
    """Whether `new`, written from `seen`, drops a line added since, or restores one removed since."""
    old, now, written = (
        set(map(str.strip, text.split("\n"))) - {""} for text in (seen, present, new)
    )
    return bool((now - old) - written or (old - now) & written)

"""The text that a writer gives for an entry, which may start with frontmatter of its own."""

from typing import Any

from pensieve.bank import files
from pensieve.errors import InputError
from pensieve.formats import frontmatter, pins
from pensieve.record import Record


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


def undoes_a_change(seen: str, present: str, new: str) -> bool:
    """Whether `new`, written from `seen`, drops a line added since, or restores one removed since."""
    old, now, written = (
        set(map(str.strip, text.split("\n"))) - {""} for text in (seen, present, new)
    )
    return bool((now - old) - written or (old - now) & written)

"""Older stored forms, converted as a file is loaded. No file is rewritten.

Each migration takes a note's frontmatter and body, and returns them as the present version would
have written them. It leaves anything else as it is. Add new ones at the end.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from pensieve.bank.note import MODEL, OBSERVATION, is_rule_file
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.text import changes

Meta = dict[str, Any]
VERDICTS, GUESSES = "verdicts", "guesses"  # What `ties_in_text` may be. See history/inherited.py.

_FILLER = r"(?ms)^## (?:Also on record|其他记录)[ \t]*\n.*?(?=^## |^\[\^\d+\]: |^<!-- pensieve:|\Z)"
_NOW = r"(?i)\b(?:now|currently)\b|现在|目前"


def apply(kind: str, meta: Meta, body: str) -> tuple[Meta, str]:
    """Return a note's frontmatter and body in their present form."""
    for migration in _MIGRATIONS.get(kind, ()):
        meta, body = migration(meta, body)
    return meta, body


def saw_less(meta: Meta) -> bool:
    """Whether a model was last refreshed by a release that read fewer files and kinds of link."""
    return str(meta.get("stale_rule", "")) in ("", "1", "2")


def is_newly_read(path: str) -> bool:
    """Whether such a release passed over this file, even if `include` covered it."""
    return path.lower().endswith(".mdc") or is_rule_file(path)


def _drop_filler(meta: Meta, body: str) -> tuple[Meta, str]:
    """Remove "Also on record", where models with no `stale_rule` listed unrelated notes."""
    if "stale_rule" in meta or not re.search(_FILLER, body):
        return meta, body
    new = cited_text.revised(re.sub(_FILLER, "", body), lambda citation: citation)
    if not cited_text.read(new):
        new = f"\nNo evidence was found for its question.\n{new}"
    if meta.get("content_hash") == cited_text.content_hash(body):  # Nobody has edited it.
        meta = meta | {"content_hash": cited_text.content_hash(new)}
    return meta, new


def _mark_quoted_observations(meta: Meta, body: str) -> tuple[Meta, str]:
    """Set `verbatim` for the extractive engine, which has always used the facts' own words."""
    return {"verbatim": meta.get("engine") == "extractive"} | meta, body


def _mark_ties_in_text(meta: Meta, body: str) -> tuple[Meta, str]:
    """Set `ties_in_text`, where a "Was:" may rest on nothing but the observation itself.

    With no `rules` key, an LLM's verdicts were kept only as claims. Up to 0.2.0, a statement with
    "now" could end another.
    """
    if meta.get("engine") not in (None, "", "extractive") and "rules" not in meta:
        return meta | {"ties_in_text": VERDICTS}, body
    is_guessed = any(_says_now(later) for _, later in _pasts_not_ended_by_words(meta, body))
    return meta | {"ties_in_text": GUESSES if is_guessed else ""}, body


def _list_guessed_pasts(meta: Meta, body: str) -> tuple[Meta, str]:
    """List the fact ids of each past claim that not even a "now" has ended.

    With no `rules` key, "Was:" could also mean that a later statement had another value. The
    observation is withheld unless `replaces` in its facts accounts for them.
    """
    is_by_rule = "rules" not in meta and meta.get("engine") == "extractive"
    pasts = _pasts_not_ended_by_words(meta, body) if is_by_rule else ()
    guessed = [[one.id for one in past.citations] for past, later in pasts if not _says_now(later)]
    return meta | {"guessed_pasts": guessed}, body


def _pasts_not_ended_by_words(meta: Meta, body: str) -> Iterator[tuple[Claim, list[str]]]:
    """Yield each such claim of a generated observation, with what was said on the day that it ended."""
    claims = cited_text.read(body) if "basis" in meta else []
    for past in (claim for claim in claims if claim.until):
        later = [claim.text for claim in claims if claim.date == past.until]
        if not any(changes.replaces(text, past.text) for text in later):
            yield past, later


def _says_now(texts: Iterable[str]) -> bool:
    return any(re.search(_NOW, text) for text in texts)


_MIGRATIONS = {
    MODEL: [_drop_filler],
    OBSERVATION: [_mark_quoted_observations, _mark_ties_in_text, _list_guessed_pasts],
}

"""Older stored forms, converted as a file is loaded. No file is rewritten.

Each migration takes a note's frontmatter and body, and returns them as the present version would
have written them. It leaves anything else as it is. Add new ones at the end.
"""

import re
from typing import Any

from pensieve.bank.note import MODEL, OBSERVATION, is_rule_file
from pensieve.formats.claims import cited_text
from pensieve.text import changes

Meta = dict[str, Any]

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


def _list_guessed_pasts(meta: Meta, body: str) -> tuple[Meta, str]:
    """List the fact ids of each past claim that no other claim says it replaces.

    With no `rules` key, "Was:" could also mean that a later statement had another value. The
    observation is withheld unless `replaces` in its facts accounts for them. One that a claim with
    "now" ended stays until a reader has judged it. See facts/histories.py.
    """
    is_by_rule = "rules" not in meta and "basis" in meta and meta.get("engine") == "extractive"
    claims = cited_text.read(body) if is_by_rule else []
    guessed = []
    for past in (claim for claim in claims if claim.until):
        later = (claim.text for claim in claims if claim.date == past.until)
        if not any(re.search(_NOW, text) or changes.replaces(text, past.text) for text in later):
            guessed.append([citation.id for citation in past.citations])
    return meta | {"guessed_pasts": guessed}, body


def _mark_ties_in_text(meta: Meta, body: str) -> tuple[Meta, str]:
    """Set `ties_in_text`. With no `rules` key, an LLM's verdicts were kept only as claims."""
    is_by_llm = meta.get("engine") not in (None, "", "extractive")
    return meta | {"ties_in_text": is_by_llm and "rules" not in meta}, body


_MIGRATIONS = {
    MODEL: [_drop_filler],
    OBSERVATION: [_mark_quoted_observations, _list_guessed_pasts, _mark_ties_in_text],
}

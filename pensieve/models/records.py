"""Writing a model: its new text, and the record of what that text was made from."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pensieve.bank import files
from pensieve.bank.note import CODE, OBSERVATION, Note
from pensieve.claims import citations, cited_text
from pensieve.claims.cited_text import Claim
from pensieve.code import quotes
from pensieve.engines.base import EXTRACTIVE
from pensieve.models import forgotten_quotes, history, staleness, watching
from pensieve.models import model as models
from pensieve.models.model import Model
from pensieve.record import Record, values_of
from pensieve.reflect import answer
from pensieve.search.audience import Audience
from pensieve.search.view import View
from pensieve.text import dates
from pensieve.text.phrases import say_as

_STALE_RULE = 3  # Says that the marks in the file cover passages as well as notes.


class Basis(Record):
    """The hashes of the evidence shown to a model's author. It holds no text of any note.

    A model records these hashes, not later ones, so a source edited in between leaves it stale.
    """

    model: str
    definition_hash: str
    sources: dict[str, dict[str, Any]]  # The record of each note that may be cited, by id.
    seen: list[str]
    tag_sets: list[list[str]]  # The tags of every note that could have shaped the text.

    @property
    def name(self) -> str:
        return files.digest(json.dumps(values_of(self), sort_keys=True))


def basis(
    view: View, model: Model, citable: Sequence[Note], tag_sets: Iterable[tuple[str, ...]]
) -> Basis:
    definition = model.require_definition()
    return Basis(
        model=model.id,
        definition_hash=definition.fingerprint(),
        sources={note.id: _source_record(view, note) for note in citable},
        seen=sorted(staleness.seen_now(view, definition, list(citable))),
        tag_sets=sorted(map(list, set(tag_sets))),
    )


def cited_ids(checked: Sequence[Claim]) -> list[str]:
    """Return the cited notes' ids. Source files are left out: they are checked by quote alone."""
    cited = {citation.id for citation in cited_text.citations(checked)}
    return sorted(name for name in cited if not name.startswith(CODE))


def refusal(audience: Audience, claim: Claim) -> str | None:
    """Return why a claim may not be stored in a model, or None.

    The passages that it quotes from are checked too, since the claim may reword or cut them.
    """
    view, texts = audience.view, [claim.section, claim.text]
    for citation in claim.citations:
        if note := view.get(citation.id):
            texts += citations.passages_around(citation.quote, view.content(note))
        elif citation.id.startswith(CODE):
            texts.append(quotes.lines_around(view, citation))
    return audience.refusal(texts=texts)


def write(
    view: View,
    model: Model,
    checked: Sequence[Claim],
    made_from: Basis,
    *,
    author: str,
    structured: object,
) -> None:
    """Store checked claims as the model's text. The caller holds the write lock."""
    previous = "" if model.is_a_draft and author != EXTRACTIVE else model.text  # For its numbers.
    text = cited_text.render(checked, previous) or _nothing_quoted(view, model)
    records = {
        "engine": author,
        "refreshed_at": dates.now(),
        "definition_hash": made_from.definition_hash,
        "content_hash": cited_text.content_hash(text),
        "stale_rule": _STALE_RULE,
        "sources": _source_records(view, checked, made_from),
        "source_tags": made_from.tag_sets,
        "structured": structured,
        "gaps": None,  # The key that a release before 0.3 may have left.
    }
    seen = [*made_from.seen, *_quoted_marks(view, checked, made_from)]
    history.save(view.bank, model, text, models.seen_comment(seen), records)


def renew(view: View, model: Model) -> None:
    """Record a model's present evidence, and keep its text. The caller holds the write lock."""
    claims = cited_text.read(model.content.body)
    sources = [view.require(name) for name in cited_ids(claims)]
    recorded = (tuple(map(str, tags)) for tags in model.content.meta.get("source_tags") or ())
    now = basis(view, model, sources, {*recorded, *answer.tag_sets(view, sources)})
    records = {
        "definition_hash": now.definition_hash,
        "content_hash": model.content.meta.get("content_hash"),
        "stale_rule": _STALE_RULE,
        "sources": _source_records(view, claims, now),
        "source_tags": now.tag_sets,
    }
    seen = models.seen_comment([*now.seen, *_quoted_marks(view, claims, now)])
    history.replace(view.bank, model, f"{model.text}\n\n{seen}", records)


def _source_records(view: View, claims: Sequence[Claim], made_from: Basis) -> list[dict[str, Any]]:
    """Return `sources`. An observation may be rewritten, so the facts that it quotes are named."""
    found = []
    for name in cited_ids(claims):
        record = dict(made_from.sources[name])
        if (note := view.get(name)) and note.type == OBSERVATION:
            quoted = [one.quote for one in cited_text.citations(claims) if one.id == name]
            record[forgotten_quotes.QUOTED_FACTS] = forgotten_quotes.facts_behind(
                view, note, quoted
            )
        found.append(record)
    return found


def _quoted_marks(view: View, claims: Sequence[Claim], made_from: Basis) -> Iterator[str]:
    """Yield the marks of the quoted code, and of the passages that are as their author saw them."""
    yield from watching.code_marks(view, cited_text.citations(claims))
    for note in filter(None, map(view.get, cited_ids(claims))):
        if note.hash == made_from.sources[note.id]["hash"]:
            for marks in watching.quoted_marks(view, note, cited_text.citations(claims)):
                yield from marks


def what_would_help(model: Model) -> str:
    return f"It needs a reader: an LLM engine, or an agent with `pensieve model brief {model.id}`."


def _nothing_quoted(view: View, model: Model) -> str:
    """The text of a draft for which no note in scope has the question's words."""
    definition = model.require_definition()
    if not view.under(definition.scope).has_any(definition.evidence_types):
        return say_as(definition.source_query, "No evidence: no note is in its scope.")
    phrase = (
        "Notes are in scope, but none has this question's words. "
        "It needs a reader: an LLM engine, or an agent with `{command}`."
    )
    return say_as(definition.source_query, phrase, command=f"pensieve model brief {model.id}")


def _source_record(view: View, note: Note) -> dict[str, Any]:
    record: dict[str, Any] = {"id": note.id, "hash": note.hash}
    if note.type == OBSERVATION:
        record["facts"] = len(view.sources(note))
    return record

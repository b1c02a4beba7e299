"""Writing a model: its new text, and the record of what that text was made from."""

from collections.abc import Iterable, Sequence
from typing import Any

from pensieve.bank.note import CODE, MODEL, OBSERVATION, Note
from pensieve.bank.scope import Scope
from pensieve.deps import actions, seen
from pensieve.deps.sources import CodeQuote, since
from pensieve.engines.base import EXTRACTIVE
from pensieve.formats import model_files
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.history import histories
from pensieve.models import erasure, history, inputs, staleness
from pensieve.models import model as models
from pensieve.models.model import Model
from pensieve.models.reflect.checking import Accepted
from pensieve.record import Record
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
    facts_version: str = ""  # Of the scope's facts and verdicts, if any source is a fact.

    def is_within(self, scope: Scope) -> bool:
        """Whether a reader with this scope could have been shown all its evidence."""
        return all(map(scope.admits, self.tag_sets))

    def changed(self, view: View) -> set[str]:
        """Return the ids of its sources that have changed or gone since they were shown."""
        as_shown = ((name, source["hash"]) for name, source in self.sources.items())
        return {doubt.target for doubt in since(view, as_shown)}

    def joined(self, later: "Basis") -> "Basis":
        """Return the basis with the sources that a later page of its brief adds."""
        marks = (seen.mark(name, source["hash"]) for name, source in later.sources.items())
        return self._replace(
            sources=later.sources | self.sources,
            seen=sorted({*self.seen, *marks}),
            tag_sets=_distinct(self.tag_sets + later.tag_sets),
            facts_version=self.facts_version or later.facts_version,
        )


class NewText(Record):
    """What is to be stored as a model."""

    accepted: Accepted
    author: str
    basis: Basis
    structured: object = None


def basis(view: View, model: Model, citable: Sequence[Note], shown: Iterable[Note]) -> Basis:
    """Return the basis of a text that may cite `citable`, and that `shown` could have shaped.

    An untagged note that was shown only for another model of its group is not recorded. It is for
    everyone, and would hide the model from a reader with the model's own scope.
    """
    definition = model.require_definition()
    has_facts = bool(staleness.facts_among(citable))
    tag_sets: list[Sequence[str]] = []
    for note in shown:
        tag_sets.append(note.tags or ())
        if note.type == MODEL:
            tag_sets += model_files.tag_sets_in(view.content(note).meta)
    return Basis(
        model=model.id,
        definition_hash=definition.fingerprint(),
        sources={note.id: _source_record(view, note) for note in citable},
        seen=sorted(staleness.watch(definition).marks(view, list(citable))),
        tag_sets=_distinct(filter(view.scope.admits, tag_sets)),
        facts_version=histories.version(inputs.evidence_view(view, model)) if has_facts else "",
    )


def _distinct(tag_sets: Iterable[Sequence[str]]) -> list[list[str]]:
    return sorted(map(list, set(map(tuple, tag_sets))))


def cited_ids(checked: Sequence[Claim]) -> list[str]:
    """Return the cited notes' ids. Source files are left out: they are checked by quote alone."""
    cited = {citation.id for citation in cited_text.citations(checked)}
    return sorted(name for name in cited if not name.startswith(CODE))


def write(view: View, model: Model, new: NewText) -> None:
    """Store checked claims as the model's text. The caller holds the write lock."""
    checked, author, made_from = new.accepted.claims, new.author, new.basis
    previous = "" if model.is_a_draft and author != EXTRACTIVE else model.text  # For its numbers.
    text = cited_text.render(checked, previous) or _nothing(view, model, author)
    records = {
        "engine": author,
        "refreshed_at": dates.now(),
        **_records(view, checked, made_from, cited_text.content_hash(text)),
        "structured": new.structured,
        "gaps": None,  # The key that a release before 0.3 may have left.
    }
    marks = _seen_comment(view, model, checked, made_from)
    history.save(view.bank, model, text, marks, records)


def renew(view: View, model: Model) -> None:
    """Record a model's present evidence, and keep its text. The caller holds the write lock."""
    claims = cited_text.read(model.content.body)
    sources = [view.require(name) for name in cited_ids(claims)]
    now = basis(view, model, sources, sources)
    recorded = model_files.tag_sets_in(model.content.meta)
    now = now._replace(tag_sets=_distinct(now.tag_sets + recorded))
    records = _records(view, claims, now, model.content.meta.get("content_hash"))
    body = f"{model.text}\n\n{_seen_comment(view, model, claims, now)}"
    history.replace(view.bank, model, body, records)


def _records(
    view: View, claims: Sequence[Claim], made_from: Basis, content_hash: object
) -> dict[str, Any]:
    return {
        "definition_hash": made_from.definition_hash,
        "content_hash": content_hash,
        "stale_rule": _STALE_RULE,
        "sources": _source_records(view, claims, made_from),
        "source_tags": made_from.tag_sets,
    }


def _source_records(view: View, claims: Sequence[Claim], made_from: Basis) -> list[dict[str, Any]]:
    """Return `sources`. An observation may be rewritten, so the facts that it quotes are named."""
    found = []
    for name in cited_ids(claims):
        record = dict(made_from.sources[name])
        if (note := view.get(name)) and note.type == OBSERVATION:
            quoted = [one.quote for one in cited_text.citations(claims) if one.id == name]
            record |= erasure.quoted_facts(view, note, quoted)
        found.append(record)
    return found


def _seen_comment(view: View, model: Model, claims: Sequence[Claim], made_from: Basis) -> str:
    """Return the basis's marks, with those of the quoted code and passages as their author saw them."""
    marks, changed = list(made_from.seen), made_from.changed(view)
    for citation in cited_text.citations(claims):
        note = view.get(citation.id)
        if citation.is_of_code:
            marks += CodeQuote(citation).marks_now(view)
        elif note and note.id not in changed:
            marks += seen.of_quote(view, note, citation.quote)
    if facts := staleness.facts_among(view.each(cited_ids(claims))):
        from pensieve.facts.anchors import Pasts

        own = inputs.evidence_view(view, model)
        is_as_briefed = made_from.facts_version == histories.version(own)
        marks += Pasts(model.note, claims, facts).marks_now(own, is_as_briefed=is_as_briefed)
    return models.seen_comment(marks)


def _nothing(view: View, model: Model, author: str) -> str:
    """Return the text of a model with no claims. Only a reader can say that nothing answers it."""
    definition = model.require_definition()
    if author != EXTRACTIVE:
        return say_as(definition.source_query, "Nothing in its scope answers this.")
    if not view.under(definition.scope).has_any(definition.evidence_types):
        return say_as(definition.source_query, "No evidence: no note is in its scope.")
    phrase = (
        "Notes are in scope, but none has this question's words. "
        "It needs a reader: an LLM engine, or an agent with `{command}`."
    )
    return say_as(definition.source_query, phrase, command=actions.brief(model.id).for_anyone())


def _source_record(view: View, note: Note) -> dict[str, Any]:
    record: dict[str, Any] = {"id": note.id, "hash": note.hash}
    if note.type == OBSERVATION:
        record["facts"] = len(view.sources(note))
    return record

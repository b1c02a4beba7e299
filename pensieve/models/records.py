"""Writing a model: its new text, and the record of what that text was made from."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from pensieve.bank import files
from pensieve.bank.folder import Bank
from pensieve.bank.note import CODE, OBSERVATION, Note
from pensieve.claims import citations, cited_text
from pensieve.claims.cited_text import Claim
from pensieve.code import quotes
from pensieve.models import history, staleness, watch_rule
from pensieve.models import model as models
from pensieve.models.model import Model
from pensieve.record import Record, values_of
from pensieve.reflect import answer
from pensieve.search.audience import Audience
from pensieve.search.view import View
from pensieve.text import dates
from pensieve.text.languages import is_chinese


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
    bank: Bank,
    model: Model,
    checked: Sequence[Claim],
    made_from: Basis,
    *,
    author: str,
    structured: object,
    gaps: Sequence[str] = (),
) -> None:
    """Store checked claims as the model's text. The caller holds the write lock."""
    text = answer.render(checked, gaps, model.text) or _no_evidence(model)
    records = {
        "engine": author,
        "refreshed_at": dates.now(),
        "definition_hash": made_from.definition_hash,
        "content_hash": cited_text.content_hash(text),
        "stale_rule": watch_rule.CURRENT,
        "sources": [made_from.sources[name] for name in cited_ids(checked)],
        "source_tags": made_from.tag_sets,
        "structured": structured,
        "gaps": list(gaps) if checked and gaps else None,
    }
    history.save(bank, model, text, models.seen_comment(made_from.seen), records)


def what_would_help(model: Model) -> str:
    return (
        "It may help to use the notes' own words in the query, to run `pensieve install semantic`, "
        f"or to have an agent write it with `pensieve model brief {model.id}`."
    )


def _no_evidence(model: Model) -> str:
    if is_chinese(model.require_definition().source_query):
        return (
            "没有找到与这个问题相关的依据。可以改用笔记里的用词、运行 `pensieve install semantic`，"
            f"或让智能体通过 `pensieve model brief {model.id}` 来撰写。"
        )
    return f"No evidence in its scope bears on this question. {what_would_help(model)}"


def _source_record(view: View, note: Note) -> dict[str, Any]:
    record: dict[str, Any] = {"id": note.id, "hash": note.hash}
    if note.type == OBSERVATION:
        record["facts"] = len(view.sources(note))
    return record

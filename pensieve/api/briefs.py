"""A model's brief as the calling agent reads it. These classes only fix its names and its JSON."""

import json
import re
from typing import Any

from pensieve.bank import templates
from pensieve.bank.note import FACTS_AND_OBSERVATIONS
from pensieve.engines import schemas
from pensieve.formats.claims import cited_text
from pensieve.models.agent_briefs import Issued
from pensieve.record import Record
from pensieve.search.ranking.hit import Hit


class BriefPassage(Record):
    id: str  # The id of its note, which is what a citation names.
    text: str
    title: str
    heading: str
    date: str
    drift: list[str]  # How the code that it rests on has changed, if it has.


class ModelToWrite(Record):
    id: str
    question: str
    previous: list[dict[str, Any]]  # The old claims that still hold, as `submit` takes them.
    changes: list[str]  # Why the model is stale. If any are given, it needs only those passages.
    off_limits: list[str]  # The ids of the page's passages that are only for other models.
    max_tokens: int


class GroupBrief(Record):
    rules: list[str]
    models: list[ModelToWrite]
    passages: list[BriefPassage]
    omitted: int  # How many notes in scope are in neither this page nor an earlier one.
    next_page: int | None
    waiting: list[str]  # The models that have other evidence, and so need another brief.
    basis: str


class ModelBrief(Record):
    """A brief for one model, with what is asked of that at the top."""

    id: str
    question: str
    rules: list[str]
    passages: list[BriefPassage]
    previous: list[dict[str, Any]]
    changes: list[str]
    omitted: int
    next_page: int | None
    max_tokens: int
    basis: str


def of_one(issued: Issued) -> ModelBrief:
    brief = _worded(issued, "brief-one")
    (only,) = brief.models
    fields = vars(brief) | vars(only)
    return ModelBrief(**{name: fields[name] for name in ModelBrief._fields})


def of_group(issued: Issued | None) -> GroupBrief:
    return _worded(issued, "brief-all") if issued else GroupBrief([], [], [], 0, None, [], "")


def _worded(issued: Issued, how_to_submit: str) -> GroupBrief:
    """Return the brief. A later page does not repeat the rules or the last answers."""
    brief, is_first = issued.brief, issued.page == 1
    models = [
        ModelToWrite(
            id=model.id,
            question=asked.question,
            previous=list(map(cited_text.as_data, asked.previous)) if is_first else [],
            changes=list(asked.changes) if is_first else [],
            off_limits=[note.id for note in asked.off_limits],
            max_tokens=asked.max_tokens,
        )
        for model, asked in zip(issued.models, brief.assignments, strict=True)
    ]
    return GroupBrief(
        rules=_rules(issued, how_to_submit) if is_first else [],
        models=models,
        passages=[_passage(hit) for own in brief.notes for hit in own],
        omitted=brief.omitted,
        next_page=issued.page + 1 if brief.omitted else None,
        waiting=list(issued.waiting),
        basis=issued.basis,
    )


def _passage(hit: Hit) -> BriefPassage:
    note = hit.note
    has_a_title = note.type not in FACTS_AND_OBSERVATIONS  # Theirs is only their opening.
    title = note.title if has_a_title else ""
    return BriefPassage(note.id, hit.text, title, hit.passage.heading, note.date, [*hit.drift])


def _rules(issued: Issued, how_to_submit: str) -> list[str]:
    """Return how to write claims, then the schemas, the mission and the maxims."""
    brief = issued.brief
    text = templates.prompt("brief") + templates.prompt(how_to_submit)
    rules = [" ".join(rule.split()) for rule in re.split(r"(?m)^- ", text) if rule.strip()]
    for model, asked in zip(issued.models, brief.assignments, strict=True):
        if asked.schema:
            shape = json.dumps(schemas.check_own(asked.schema), ensure_ascii=False)
            rules.append(
                f"For {model.id}, also give `structured`: "
                f"the claims restated to fit this JSON Schema: {shape}"
            )
    if brief.mission:
        rules.append(f"What this memory is for: {brief.mission}")
    for maxim in brief.maxims:
        rules.append(f"Recommend nothing that breaks the maxim `{maxim.note.id}`: {maxim.text}")
    return rules

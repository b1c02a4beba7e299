"""`consolidate --brief` and `--submit`: the calling agent judges facts in place of an LLM engine."""

import json
import re
from contextlib import suppress
from itertools import islice
from typing import Any

from pensieve.bank import files, templates
from pensieve.bank.note import FACT_TYPES
from pensieve.bank.state import Shelf
from pensieve.deps import actions
from pensieve.engines import schemas
from pensieve.engines.base import AGENT
from pensieve.errors import InputError
from pensieve.facts import batches, judging
from pensieve.facts.batches import Backlog, Batch, BatchLine
from pensieve.facts.consolidate import quotable
from pensieve.facts.judging import VERDICT, Judged, Relation
from pensieve.formats.statement import Statement
from pensieve.history import judgements, statements
from pensieve.record import Record
from pensieve.search.view import View

_SUBMISSION = schemas.record(
    basis=schemas.TEXT, verdicts=schemas.many(VERDICT | {"required": ["fact"]})
)


class FactsBrief(Record):
    rules: list[str]
    facts: list[dict[str, Any]]  # Numbered. One with `tags` starts the list of those tags.
    omitted: int  # Unjudged statements that a later brief will have.
    basis: str


def waiting(view: View) -> list[Statement]:
    """Return the statements in scope that wait for a reader, oldest first."""
    return Backlog(quotable(view)).waiting() if view.has_any(FACT_TYPES) else []


def brief(view: View, submit_command: str) -> FactsBrief:
    """Return the next batches to judge: as many as together are no larger than one may be."""
    backlog = Backlog(quotable(view))
    chosen: list[Batch] = []
    omitted: set[Statement] = set()
    for batch in backlog.batches():
        if chosen and sum(one.size for one in (*chosen, batch)) > batches.MOST_BYTES:
            omitted.update(item.statement for item in batch.items if item.is_new)
            break
        chosen.append(batch)
    chosen = chosen or list(islice(backlog.across_tags(), 1))
    if not chosen:
        return FactsBrief([], [], 0, "")
    omitted.update(backlog.waiting())
    facts: list[dict[str, Any]] = []
    for batch in chosen:
        first, *rest = judging.as_data(batch, len(facts) + 1)
        facts += [{"tags": batch.tags} | first, *rest]
    return FactsBrief(_rules(facts, submit_command), facts, len(omitted), _remember(view, chosen))


def submit(view: View, submission: Any) -> Judged:
    """Check and store an agent's verdicts. Hold the write lock."""
    if fault := schemas.misfit(submission, _SUBMISSION):
        raise InputError(f"The verdicts are not in the form that the brief gives, {fault}.")
    if not (submission["basis"] or submission["verdicts"]):  # The brief had nothing to judge.
        return Judged(set(), [], [])
    lists = _remembered(quotable(view), submission["basis"])
    relations = [
        Relation(verdict["fact"], verdict.get("repeats", []), verdict.get("replaces", []))
        for verdict in submission["verdicts"]
    ]
    return judging.record(view, AGENT, lists, relations)


def _rules(facts: list[dict[str, Any]], command: str) -> list[str]:
    text = templates.prompt("consolidate", json.dumps(facts))
    text += "\n" + templates.render("prompts/consolidate-brief.md", command=command)
    return [" ".join(paragraph.split()) for paragraph in re.split(r"\n+- |\n\n+", text)]


def _remember(view: View, chosen: list[Batch]) -> str:
    """Save what a brief's numbers mean, and return the basis that names it."""
    rows = [
        [at, item.statement.name, item.is_new, item.is_past]
        for at, batch in enumerate(chosen)
        for item in batch.items
    ]
    basis = files.digest(json.dumps(rows))
    _shelf(view).put(basis, rows)
    return basis


def _shelf(view: View) -> Shelf:
    """Return where each brief's statement names are kept. It has none of their words."""
    return Shelf(view.bank, "fact-briefs", most=100)


def _remembered(view: View, basis: str) -> list[dict[int, BatchLine]]:
    """Return a brief's lists of items by number, without those that changed or left the scope."""
    lists: dict[int, dict[int, BatchLine]] = {}
    with suppress(ValueError, TypeError, AttributeError):
        rows = _shelf(view).get(basis)
        facts = view.each({judgements.fact_of(name) for _, name, *_ in rows})
        by_name = {one.name: one for fact in facts for one in statements.readable(view, fact)}
        for number, (at, name, is_new, is_past) in enumerate(rows, 1):
            if statement := by_name.get(name):
                lists.setdefault(at, {})[number] = BatchLine(statement, is_new, is_past)
    if not lists:
        raise InputError(
            f"{basis[:40]!r} is not the basis of a known brief. "
            f"Run `{actions.JUDGING.command(view)}`, and give the `basis` that it prints."
        )
    return list(lists.values())

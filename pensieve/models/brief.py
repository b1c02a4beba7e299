"""`model brief`: all that the calling agent needs in order to write a model."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from itertools import islice
from typing import Any, Generic, TypeVar

from pensieve.bank import files, templates
from pensieve.bank.folder import Bank
from pensieve.deps.hits import with_doubts
from pensieve.engines import schemas
from pensieve.errors import InputError, WorkError, in_range
from pensieve.formats.claims import cited_text
from pensieve.models import authoring, guards, inputs, records, staleness
from pensieve.models.model import Model
from pensieve.models.operations import NoEvidence
from pensieve.models.records import Basis
from pensieve.models.reflect.dossier import LOOK_UPS, Dossier
from pensieve.models.reflect.excerpts import by_note
from pensieve.record import Record
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View
from pensieve.text import question
from pensieve.text.sentences import count

_FOLDER = "briefs"  # In `.state/`. A file there holds the basis of one page.
_KEPT = 400


_Quote = TypeVar("_Quote")  # A hit, until the API gives it out.


class Brief(Generic[_Quote], Record):
    id: str
    question: str
    rules: list[str]
    passages: list[_Quote]
    previous: list[dict[str, Any]]  # The old claims that still hold, as `submit` takes them.
    changes: list[str]  # Why the model is stale. If any are given, `passages` has only the news.
    omitted: int  # How many notes in scope are in neither this page nor an earlier one.
    next_page: int | None
    max_tokens: int
    basis: str


def brief(reader: View, model: Model, searches: Sequence[str] = (), page: int = 1) -> Brief[Hit]:
    """Return the brief for writing a model. Its basis is saved in case the evidence changes."""
    in_range(page, 1, 100_000, "The page")
    dossier = _dossier(reader, model, searches)
    request, omitted = dossier.request, dossier.omitted()
    if not (dossier.given or omitted or dossier.previous or request.paths):
        raise _no_evidence(reader, model)
    if problem := guards.obstacle(model):
        reader.bank.warn(f"{problem} `model submit` will need --force.")
    basis = _basis(dossier, model)
    _remember(reader.bank, basis, basis.name)
    reasons = staleness.verdict(reader, model).reasons if request.changes else []
    first = Brief(
        id=model.id,
        question=request.question,
        rules=_rules(dossier),
        passages=_passages(dossier.given),
        previous=list(map(cited_text.as_data, dossier.previous)),
        changes=[reason.message for reason in reasons],
        omitted=len(omitted),
        next_page=2 if omitted else None,
        max_tokens=request.max_tokens,
        basis=basis.name,
    )
    return first if page == 1 else _turned(dossier, model, first, page)


def _turned(dossier: Dossier, model: Model, first: Brief[Hit], number: int) -> Brief[Hit]:
    """Return a later page of a brief. Its notes may be cited under the first page's basis."""
    later = list(islice(dossier.pages(dossier.omitted()), number - 1))
    if len(later) < number - 1:
        raise InputError(f"The brief has only {count(len(later) + 1, 'page')}.")
    page = later[-1]
    dossier.give(page.hits)
    _remember(dossier.view.bank, _basis(dossier, model), f"{first.basis}-{number}")
    return first._replace(
        rules=[],
        passages=_passages(page.hits),
        previous=[],
        changes=[],
        omitted=page.notes_left,
        next_page=number + 1 if page.notes_left else None,
    )


def basis_named(reader: View, model: Model, name: str) -> Basis:
    """Return the basis called `name`, with its later pages. Raises if no brief of the model has it."""
    first, *later = _remembered(reader.bank, name) or [_basis(_dossier(reader, model), model)]
    if first.name != name or first.model != model.id or not first.is_within(reader.scope):
        raise InputError(
            f"{name[:40]!r} is not the basis of a known brief of {model.id}. "
            f"Run `{reader.command('model', 'brief', model.id)}`, and give the `basis` that it prints."
        )
    return reduce(Basis.joined, (page for page in later if page.is_within(reader.scope)), first)


def _dossier(reader: View, model: Model, searches: Sequence[str] = ()) -> Dossier:
    if len(searches) > LOOK_UPS:
        raise InputError(f"A brief takes at most {LOOK_UPS} searches; got {len(searches)}.")
    view = inputs.evidence_view(reader, model)
    dossier = Dossier(view, inputs.request_for(view, model), any_code=True)
    for given in searches:
        words = question.checked(given, "search")
        dossier.give(dossier.models(words))
        dossier.give(dossier.search(words, dossier.request.types))
        dossier.give(dossier.code.search(words))
    return dossier


def _basis(dossier: Dossier, model: Model) -> Basis:
    return records.basis(dossier.view, model, dossier.citable(), dossier.seen())


def _no_evidence(reader: View, model: Model) -> WorkError:
    if reader.scope.filters:  # A count, or a hint at a tag, would tell of what it hides.
        return NoEvidence("No note is both in its scope and in this one.")
    from_code = reader.command("model", "update", model.id, "--path", "GLOB")
    empty = authoring.why_empty(reader, model.require_definition())
    return NoEvidence(f"{empty} To write it from source files, run `{from_code}`.")


def _passages(hits: Sequence[Hit]) -> list[Hit]:
    return [with_doubts(hit) for own in by_note(hits) for hit in own]


def _rules(dossier: Dossier) -> list[str]:
    """Return the author's rules: how to write claims, then the schema, mission and maxims."""
    text = templates.render("prompts/brief.md")
    rules = [" ".join(rule.split()) for rule in re.split(r"(?m)^- ", text) if rule.strip()]
    if schema := dossier.request.schema:
        shape = json.dumps(schemas.check_own(schema), ensure_ascii=False)
        rules.append(
            f"Also give `structured`: the claims restated to fit this JSON Schema: {shape}"
        )
    if mission := dossier.view.bank.config.mission:
        rules.append(f"What this memory is for: {mission}")
    for maxim in dossier.rules:
        rules.append(f"Recommend nothing that breaks the maxim `{maxim.note.id}`: {maxim.text}")
    return rules


def _remember(bank: Bank, basis: Basis, name: str) -> None:
    with suppress(OSError, WorkError):  # A read-only bank can still be briefed from.
        path = bank.state(f"{_FOLDER}/{name}.json")
        files.write(path, json.dumps(vars(basis)).encode(), durable=False)
        by_age = sorted(path.parent.glob("*.json"), key=lambda other: other.stat().st_mtime)
        for old in by_age[:-_KEPT]:
            old.unlink()


def _remembered(bank: Bank, name: str) -> list[Basis]:
    """Return the saved bases of a brief's pages, the first page's first, or [] if that is lost."""
    if not re.fullmatch("[0-9a-f]+", name):
        return []
    with suppress(OSError, ValueError, TypeError):
        first = bank.state(f"{_FOLDER}/{name}.json")
        paths = [first, *first.parent.glob(f"{name}-*.json")]
        return [Basis(**json.loads(path.read_bytes())) for path in paths]
    return []

"""`model brief`: all that the calling agent needs in order to write one model, or a group."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from itertools import islice
from typing import Any, Generic, TypeVar

from pensieve.bank import files, templates
from pensieve.bank.folder import Bank
from pensieve.bank.scope import EVERYTHING
from pensieve.bank.state import Shelf
from pensieve.deps import remedies
from pensieve.engines import schemas
from pensieve.errors import InputError, WorkError, in_range
from pensieve.formats.claims import cited_text
from pensieve.models import authoring, groups, guards, inputs, records, staleness
from pensieve.models import model as models
from pensieve.models.model import Model
from pensieve.models.operations import NoEvidence
from pensieve.models.records import Basis
from pensieve.models.reflect.dossier import LOOK_UPS, Desk, Dossier
from pensieve.models.reflect.excerpts import for_a_writer, is_code
from pensieve.record import Record, values_of
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View
from pensieve.text import question
from pensieve.text.sentences import count

_Quote = TypeVar("_Quote")  # A hit, until the API gives it out.


class Assignment(Record):
    """What a brief asks for one model."""

    id: str
    question: str
    previous: list[dict[str, Any]]  # The old claims that still hold, as `submit` takes them.
    changes: list[str]  # Why the model is stale. If any are given, it needs only those passages.
    off_limits: list[str]  # The ids of the page's passages that are only for other models.
    max_tokens: int


class Brief(Generic[_Quote], Record):
    rules: list[str]
    models: list[Assignment]
    passages: list[_Quote]
    omitted: int  # How many notes in scope are in neither this page nor an earlier one.
    next_page: int | None
    waiting: list[str]  # The models that have other evidence, and so need another brief.
    basis: str

    def of_its_one_model(self) -> "ModelBrief[_Quote]":
        (only,) = self.models
        fields = vars(self) | vars(only)
        return ModelBrief(**{name: fields[name] for name in ModelBrief._fields})


class ModelBrief(Generic[_Quote], Record):
    """A brief for one model, with its assignment at the top."""

    id: str
    question: str
    rules: list[str]
    passages: list[_Quote]
    previous: list[dict[str, Any]]
    changes: list[str]
    omitted: int
    next_page: int | None
    max_tokens: int
    basis: str


def for_model(reader: View, model: Model, searches: Sequence[str], page: int) -> Brief[Hit]:
    """Return the brief for one model, whatever its state."""
    model.require_definition()
    if problem := guards.obstacle(model):
        reader.bank.warn(f"{problem} `model submit` will need --force.")
    return _brief(reader, [model], searches, page, "prompts/brief-one.md")


def for_all(reader: View, searches: Sequence[str], page: int) -> Brief[Hit]:
    """Return the brief for the first group of the models that need a reader. It may be empty."""
    due = [model for model in models.load_all(reader) if _needs_this_reader(reader, model)]
    if not due:
        return Brief([], [], [], 0, None, [], "")
    first, *others = groups.of(reader, due)
    waiting = [model.id for group in others for model in group]
    return _brief(reader, first, searches, page, "prompts/brief-all.md")._replace(waiting=waiting)


def _needs_this_reader(reader: View, model: Model) -> bool:
    """Whether a model is stale, pending or a draft, and this reader sees all of its notes."""
    if staleness.of(reader, model).is_fresh and not model.is_a_draft:
        return False
    if problem := guards.obstacle(model) or guards.why_it_waits(reader, model):
        reader.bank.warn(f"{model.id} is left out. {problem}")
        return False
    types = model.require_definition().evidence_types
    own, whole = (inputs.evidence_view(view, model) for view in (reader, reader.under(EVERYTHING)))
    return own.size(types).notes == whole.size(types).notes > 0


def _brief(
    reader: View, group: Sequence[Model], searches: Sequence[str], page: int, how_to_submit: str
) -> Brief[Hit]:
    """Return a page of a group's brief. Its basis is saved, in case the evidence changes."""
    in_range(page, 1, 100_000, "The page")
    desk = _desk(reader, group, searches)
    if desk.widest.is_empty:
        raise _no_evidence(reader, group[0])
    widest, bases = desk.widest, _bases(desk, group)
    _remember(reader.bank, bases, name := _name(bases))
    hits, omitted = widest.given, len(widest.omitted())
    if page > 1:  # Its notes may be cited under the first page's basis.
        later = list(islice(widest.pages(widest.omitted()), page - 1))
        if len(later) < page - 1:
            raise InputError(f"The brief has only {count(len(later) + 1, 'page')}.")
        hits, omitted = widest.give(later[-1].hits), later[-1].notes_left
        _remember(reader.bank, _bases(desk, group), f"{name}-{page}")
    pairs = zip(group, desk.dossiers, strict=True)
    assignments = [_assignment(reader, model, dossier, hits) for model, dossier in pairs]
    if page > 1:
        assignments = [one._replace(previous=[], changes=[]) for one in assignments]
    return Brief(
        rules=_rules(desk, group, how_to_submit) if page == 1 else [],
        models=assignments,
        passages=[hit for own in for_a_writer(hits) for hit in own],
        omitted=omitted,
        next_page=page + 1 if omitted else None,
        waiting=[],
        basis=name,
    )


def _assignment(reader: View, model: Model, dossier: Dossier, hits: Sequence[Hit]) -> Assignment:
    request = dossier.request
    changed = {hit.note.id for hit in request.changes}
    reasons = staleness.of(reader, model).reasons if changed else []
    notes = dict.fromkeys(hit.note for hit in hits if not is_code(hit))
    return Assignment(
        id=model.id,
        question=request.question,
        previous=list(map(cited_text.as_data, dossier.previous)),
        changes=[reason.message for reason in reasons if reason.id in changed],
        off_limits=[note.id for note in notes if not dossier.may_cite(note)],
        max_tokens=request.max_tokens,
    )


def basis_named(reader: View, model: Model, name: str) -> Basis:
    """Return a model's basis in the brief called `name`, with its later pages, or raise."""
    pages = _remembered(reader.bank, name) or [_bases(_desk(reader, [model]), [model])]
    own = [basis for page in pages for basis in page if basis.model == model.id]
    if _name(pages[0]) != name or not own or not own[0].is_within(reader.scope):
        raise InputError(
            f"{name[:40]!r} is not the basis of a known brief of {model.id}. "
            f"Run `{remedies.brief(model).command(reader)}`, and give the `basis` that it prints."
        )
    return reduce(Basis.joined, (page for page in own if page.is_within(reader.scope)))


def _desk(reader: View, group: Sequence[Model], searches: Sequence[str] = ()) -> Desk:
    if len(searches) > LOOK_UPS:
        raise InputError(f"A brief takes at most {LOOK_UPS} searches; got {len(searches)}.")
    desk = Desk(groups.dossiers(reader, group, any_code=True))
    dossier = desk.widest
    for given in searches:
        words = question.checked(given, "search")
        dossier.give(dossier.models(words))
        dossier.give(dossier.search(words, dossier.request.types))
        dossier.give(dossier.code.search(words))
    return desk


def basis_of(desk: Desk, dossier: Dossier, model: Model) -> Basis:
    """Return the basis of all that a reader has been shown for one of a desk's models."""
    return records.basis(dossier.view, model, desk.citable(dossier), desk.seen())


def _bases(desk: Desk, group: Sequence[Model]) -> list[Basis]:
    return [basis_of(desk, *pair) for pair in zip(desk.dossiers, group, strict=True)]


def _name(bases: Sequence[Basis]) -> str:
    return files.digest(json.dumps(list(map(values_of, bases)), sort_keys=True))


def _no_evidence(reader: View, model: Model) -> WorkError:
    if reader.scope.filters:  # A count, or a hint at a tag, would tell of what it hides.
        return NoEvidence("No note is both in its scope and in this one.")
    from_code = reader.command("model", "update", model.id, "--path", "GLOB")
    empty = authoring.why_empty(reader, model.require_definition())
    return NoEvidence(f"{empty} To write it from source files, run `{from_code}`.")


def _rules(desk: Desk, group: Sequence[Model], how_to_submit: str) -> list[str]:
    """Return the author's rules: how to write claims, then the schemas, mission and maxims."""
    text = templates.render("prompts/brief.md") + templates.render(how_to_submit)
    rules = [" ".join(rule.split()) for rule in re.split(r"(?m)^- ", text) if rule.strip()]
    for model in group:
        if schema := model.require_definition().response_schema:
            shape = json.dumps(schemas.check_own(schema), ensure_ascii=False)
            rules.append(
                f"For {model.id}, also give `structured`: "
                f"the claims restated to fit this JSON Schema: {shape}"
            )
    if mission := desk.widest.view.bank.config.mission:
        rules.append(f"What this memory is for: {mission}")
    for maxim in desk.widest.rules:
        rules.append(f"Recommend nothing that breaks the maxim `{maxim.note.id}`: {maxim.text}")
    return rules


def _shelf(bank: Bank) -> Shelf:
    """Return where the models' bases are kept, for each page of each brief."""
    return Shelf(bank, "briefs", most=400)


def _remember(bank: Bank, bases: Sequence[Basis], name: str) -> None:
    _shelf(bank).put(name, list(map(vars, bases)))


def _remembered(bank: Bank, name: str) -> list[list[Basis]]:
    """Return the saved bases of each of a brief's pages, the first page's first, or [] if lost."""
    shelf = _shelf(bank)
    with suppress(TypeError):
        pages = map(shelf.get, [name, *shelf.names(f"{name}-")])
        return [[Basis(**one) for one in page] for page in pages]
    return []

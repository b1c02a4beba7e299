"""`model brief`: handing the calling agent a brief, and remembering what it was shown."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce

from pensieve.bank import files
from pensieve.bank.folder import Bank
from pensieve.bank.scope import EVERYTHING
from pensieve.bank.state import Shelf
from pensieve.deps import actions
from pensieve.errors import InputError, WorkError, in_range
from pensieve.models import authoring, groups, guards, inputs, staleness
from pensieve.models import model as models
from pensieve.models.model import Model
from pensieve.models.operations import NoEvidence
from pensieve.models.records import Basis
from pensieve.models.reflect.brief import Brief, Desk
from pensieve.models.reflect.dossier import LOOK_UPS
from pensieve.record import Record, values_of
from pensieve.search.view import View
from pensieve.text import question


class Issued(Record):
    """A page of a brief, as it is handed to the agent."""

    brief: Brief
    models: Sequence[Model]  # One for each of its assignments.
    page: int
    basis: str  # The name by which a submission refers to it.
    waiting: Sequence[str] = ()  # The models that have other evidence, and so need another brief.


def for_model(reader: View, model: Model, searches: Sequence[str], page: int) -> Issued:
    """Return the brief for one model, whatever its state."""
    model.require_definition()
    if problem := guards.obstacle(model):
        reader.bank.warn(f"{problem} `model submit` will need --force.")
    return _issue(reader, [model], searches, page)


def for_all(reader: View, searches: Sequence[str], page: int) -> Issued | None:
    """Return the brief for the first group of the models that need a reader, if any do."""
    due = [model for model in models.load_all(reader) if _needs_this_reader(reader, model)]
    if not due:
        return None
    first, *others = groups.of(reader, due)
    waiting = [model.id for group in others for model in group]
    return _issue(reader, first, searches, page)._replace(waiting=waiting)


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


def _issue(reader: View, group: Sequence[Model], searches: Sequence[str], page: int) -> Issued:
    """Return a page of a group's brief. Its basis is saved, in case the evidence changes."""
    in_range(page, 1, 100_000, "The page")
    desk = _desk(reader, group, searches)
    if desk.widest.is_empty:
        raise _no_evidence(reader, group[0])
    bases = groups.bases(desk, group)
    _remember(reader.bank, bases, name := _name(bases))
    if page == 1:
        return Issued(desk.brief(), group, page, name)
    brief = desk.further(page - 1)  # Its notes may be cited under the first page's basis.
    _remember(reader.bank, groups.bases(desk, group), f"{name}-{page}")
    return Issued(brief, group, page, name)


def basis_named(reader: View, model: Model, name: str) -> Basis:
    """Return a model's basis in the brief called `name`, with its later pages, or raise."""
    pages = _remembered(reader.bank, name) or [groups.bases(_desk(reader, [model]), [model])]
    own = [basis for page in pages for basis in page if basis.model == model.id]
    if _name(pages[0]) != name or not own or not own[0].is_within(reader.scope):
        raise InputError(
            f"{name[:40]!r} is not the basis of a known brief of {model.id}. "
            f"Run `{actions.brief(model.id).command(reader)}`, and give the `basis` that it prints."
        )
    return reduce(Basis.joined, (page for page in own if page.is_within(reader.scope)))


def _desk(reader: View, group: Sequence[Model], searches: Sequence[str] = ()) -> Desk:
    if len(searches) > LOOK_UPS:
        raise InputError(f"A brief takes at most {LOOK_UPS} searches; got {len(searches)}.")
    checked = [question.checked(words, "search") for words in searches]
    return Desk(groups.dossiers(reader, group, any_code=True), checked)


def _name(bases: Sequence[Basis]) -> str:
    return files.digest(json.dumps(list(map(values_of, bases)), sort_keys=True))


def _no_evidence(reader: View, model: Model) -> WorkError:
    if reader.scope.filters:  # A count, or a hint at a tag, would tell of what it hides.
        return NoEvidence("No note is both in its scope and in this one.")
    from_code = reader.command("model", "update", model.id, "--path", "GLOB")
    empty = authoring.why_empty(reader, model.require_definition())
    return NoEvidence(f"{empty} To write it from source files, run `{from_code}`.")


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

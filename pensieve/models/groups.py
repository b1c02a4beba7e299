"""Which models may be written together, from one reading of their evidence."""

from collections.abc import Hashable, Iterable, Sequence

from pensieve.models import inputs, records
from pensieve.models.model import Model
from pensieve.models.records import Basis
from pensieve.models.reflect.brief import Desk
from pensieve.models.reflect.dossier import Dossier
from pensieve.search.view import View

_MOST_TOKENS = 16_384  # Of a group's texts together, which must fit in one reply.


def of(reader: View, models: Iterable[Model]) -> list[list[Model]]:
    """Return the models in groups. Each comes after the groups of the models that it cites."""
    groups: list[list[Model]] = []
    filling: dict[Hashable, list[Model]] = {}
    for model in sorted(models, key=lambda model: inputs.depth(reader, model.id)):
        key = _what_must_agree(reader, model)
        if key not in filling or _size([*filling[key], model]) > _MOST_TOKENS:
            filling[key] = []
            groups.append(filling[key])
        filling[key].append(model)
    return groups


def dossiers(reader: View, group: Sequence[Model], *, any_code: bool = False) -> list[Dossier]:
    """Return the evidence for each model of a group. None is evidence for another."""
    found = []
    for model in group:
        view = inputs.evidence_view(reader, model)
        found.append(Dossier(view, inputs.request_for(view, model, group), any_code=any_code))
    return found


def bases(desk: Desk, group: Sequence[Model]) -> list[Basis]:
    """Return each model's basis: all that its writer has been shown at the desk so far."""
    pairs, seen = zip(desk.dossiers, group, strict=True), desk.seen()
    return [records.basis(one.view, model, desk.citable(one), seen) for one, model in pairs]


def _what_must_agree(reader: View, model: Model) -> Hashable:
    """Return all that decides who reads a model, and which tagged or private notes it may see."""
    definition = model.definition
    if definition is None:
        return model.id
    return (
        definition.tags,
        definition.scope.without_untagged(),
        inputs.evidence_view(reader, model).hidden,
        definition.fact_types,
        definition.paths,
        definition.include_chunks,
        definition.exclude_mental_models,
        definition.exclude_mental_model_ids,
        inputs.depth(reader, model.id),
    )


def _size(group: Iterable[Model]) -> int:
    return sum(model.require_definition().max_tokens for model in group)

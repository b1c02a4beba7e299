"""The reasons for which a model may not be written."""

from pensieve.deps import actions, remedies
from pensieve.engines import registry, schemas
from pensieve.engines.base import AGENT, EXTRACTIVE
from pensieve.engines.choice import Choice
from pensieve.errors import InputError
from pensieve.models import staleness
from pensieve.models.model import Model
from pensieve.search.view import View


def require_refreshable(
    view: View, model: Model, choice: Choice, *, force: bool, automatic: bool = False
) -> None:
    """Raise if a refresh would destroy something, or cannot succeed."""
    definition = model.require_definition()
    require_no_edits(model, force=force)
    if not force and (waiting := why_it_waits(view, model)):
        raise InputError(waiting)
    if not choice.toward(model.engine, asked=not automatic).may_replace(model.engine):
        raise InputError(why_kept(view, model))
    if definition.response_schema:
        schemas.check_own(definition.response_schema)
        if choice.name == EXTRACTIVE:
            raise InputError(f"{model.id} has a response_schema. {registry.NEEDS_LLM}")


def why_it_waits(view: View, model: Model) -> str | None:
    """Return why a note must be settled before the model is refreshed, or None."""
    doubts = staleness.of(view, model).doubts
    if not remedies.waits_for_notes(doubts):
        return None
    return (
        f"A refresh would not make {model.id} fresh: {doubts[0].message}. "
        f"Settle that note first, with `{remedies.command(view, doubts[0])}`."
    )


def why_kept(view: View, model: Model) -> str:
    """Return a message on why the extractive engine will not overwrite a model, with advice."""
    advice = "Choose an LLM engine"
    if model.engine == AGENT:
        advice = f"Have an agent renew it with `{actions.brief(model.id).command(view)}`"
    return (
        f"{model.id} was written by {model.engine}, and no LLM is at hand. {advice}, "
        "or refresh it with --engine extractive to replace the text."
    )


def require_no_edits(model: Model, *, force: bool) -> None:
    """Raise if new text would replace what a person wrote."""
    if (problem := obstacle(model)) and not force:
        raise InputError(f"{problem} Pass --force; the present text goes to its history.")


def obstacle(model: Model) -> str | None:
    """Return what in a model's file keeps its text from being replaced, or None."""
    if model.definition is None:
        return f"{model.note.path}: {model.fault}"
    if model.fault:
        return f"{model.note.path} has a merge conflict."
    if model.hand_edited:
        return f"{model.note.path} was edited by hand outside a keep block."
    return None

"""`Pensieve.models`: creating, reading, refreshing and deleting mental models."""

from __future__ import annotations

import builtins
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pensieve.api.context import Context
from pensieve.errors import InputError
from pensieve.models import definition as definitions
from pensieve.models import model as models
from pensieve.models import serving, staleness
from pensieve.models.serving import ModelInfo
from pensieve.search.view import View
from pensieve.text.terms import slug

if TYPE_CHECKING:
    from pensieve.api.briefs import GroupBrief, ModelBrief
    from pensieve.models.agent_submissions import Submitted, SubmittedAll
    from pensieve.models.history import Version
    from pensieve.models.operations import Operation
    from pensieve.models.refresh import RefreshPlan


class Models:
    """Manages mental models. Settings use the frontmatter's names, with `trigger` keys flat."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def list(self) -> builtins.list[ModelInfo]:
        return self._context.read(
            lambda view: [serving.info(view, model) for model in models.load_all(view)]
        )

    def show(self, id: str) -> ModelInfo:
        """Return a model's text and whether it is fresh. It never calls an LLM."""
        return self._context.read(lambda view: serving.info(view, models.require(view, id)))

    def create(
        self,
        name: str,
        query: str,
        *,
        id: str | None = None,
        wait: bool = False,
        engine: str | None = None,
        **settings: Any,
    ) -> Operation:
        """Write a placeholder and queue its first refresh. The operation names the new model."""
        definition = definitions.from_settings({**settings, "name": name, "source_query": query})
        model_id = slug(name, "model") if id is None else id
        return self._create({model_id: definition}, wait, engine, ids_are_made=id is None)[0]

    def create_preset(
        self,
        preset: str,
        name: str = "",
        *,
        lang: str = "en",
        wait: bool = False,
        engine: str | None = None,
        **settings: Any,
    ) -> builtins.list[Operation]:
        """Create a preset's models, worded in `lang`. `name` goes before their names and ids."""
        from pensieve.models import authoring

        wanted = authoring.preset(preset, name, lang, settings)
        return self._create(wanted, wait, engine, ids_are_made=True)

    def update(self, id: str, **settings: Any) -> ModelInfo:
        """Change settings; None restores a default. The text stays until the next refresh."""
        from pensieve.models import authoring

        if settings.get("name", "") is None:
            raise InputError("A model needs a name, so it cannot be unset. Give it another.")
        self._context.write(lambda view: authoring.update(view, models.require(view, id), settings))
        return Models(self._context.unscoped()).show(id)

    def refresh(
        self,
        *ids: str,
        stale: bool = False,
        force: bool = False,
        wait: bool = False,
        engine: str | None = None,
    ) -> builtins.list[Operation]:
        """Queue refreshes of the models named or, with `stale`, of all that are not fresh.

        Fresh ones are skipped unless named and forced.
        """
        from pensieve.api.operations import run_or_start
        from pensieve.engines.choice import choose
        from pensieve.models import refresh

        def queue(view: View) -> builtins.list[Operation]:
            choice, chosen = choose(view.bank, engine), _chosen(view, ids, stale)
            due = chosen
            if not (force or stale):
                due = [model for model in chosen if not staleness.of(view, model).is_fresh]
            asked = engine is not None
            return refresh.queue(view, due, choice, asked=asked, force=force, sweep=stale)

        return run_or_start(self._context, self._context.read(queue), wait=wait)

    def plan(
        self, *ids: str, stale: bool = False, force: bool = False, engine: str | None = None
    ) -> builtins.list[RefreshPlan]:
        """Return the evidence and estimated tokens that `refresh` would use. No LLM is called."""
        from pensieve.engines.choice import choose
        from pensieve.models.refresh import plan

        def plans(view: View) -> builtins.list[RefreshPlan]:
            choice, asked = choose(view.bank, engine), engine is not None
            return [
                plan(view, model, choice.toward(model.engine, asked=asked), force=force)
                for model in _chosen(view, ids, stale)
            ]

        return self._context.read(plans)

    def brief(self, id: str, *, search: Sequence[str] = (), page: int = 1) -> ModelBrief:
        """Return the question, rules and evidence, for a caller that writes the model itself.

        Each `search` adds the evidence for other words, within the model's scope. Later pages
        hold the notes that were `omitted`.
        """
        from pensieve.api.briefs import of_one
        from pensieve.models.agent_briefs import for_model

        return self._context.read(
            lambda view: of_one(for_model(view, models.require(view, id), _listed(search), page))
        )

    def brief_all(self, *, search: Sequence[str] = (), page: int = 1) -> GroupBrief:
        """Return one brief for the models in scope that are stale, pending or drafts.

        Those with other evidence are named in `waiting`, and are in a later brief.
        """
        from pensieve.api.briefs import of_group
        from pensieve.models.agent_briefs import for_all

        return self._context.read(lambda view: of_group(for_all(view, _listed(search), page)))

    def submit(self, id: str, submission: Mapping[str, Any], *, force: bool = False) -> Submitted:
        """Write a model from `{"basis", "claims"}`. A claim that fails is named and left out."""
        from pensieve.models.agent_submissions import submit

        return self._context.write(
            lambda view: submit(view, models.require(view, id), submission, force=force)
        )

    def submit_all(self, submission: Mapping[str, Any], *, force: bool = False) -> SubmittedAll:
        """Write models from `{"basis", "models": [{"id", "claims"}]}`. Each may fail by itself."""
        from pensieve.models.agent_submissions import submit_all

        return self._context.write(lambda view: submit_all(view, submission, force=force))

    def history(self, id: str) -> builtins.list[Version]:
        """List a model's kept versions."""
        from pensieve.models import history

        return self._context.read(lambda view: history.versions(view, models.require(view, id)))

    def diff(self, id: str, old: int | str | None = None, new: int | str | None = None) -> str:
        """Return a diff of two versions: by default, the current text and the one before."""
        from pensieve.models import history

        ends = [None if version is None else str(version) for version in (old, new)]
        return self._context.read(
            lambda view: history.diff(view, models.require(view, id), ends[0], ends[1])
        )

    def rollback(self, id: str, version: int | str) -> ModelInfo:
        """Bring back an earlier version's text."""
        from pensieve.models import history

        self._context.write(
            lambda view: history.rollback(view, models.require(view, id), str(version))
        )
        return self.show(id)

    def delete(self, id: str) -> None:
        """Delete a model and its history. Facts and observations stay."""
        from pensieve.models import authoring

        self._context.write(lambda view: authoring.delete(view, models.require(view, id)))

    def _create(
        self,
        wanted: Mapping[str, definitions.ModelDefinition],
        wait: bool,
        engine: str | None,
        *,
        ids_are_made: bool,
    ) -> builtins.list[Operation]:
        from pensieve.api.operations import run_or_start
        from pensieve.engines.choice import choose
        from pensieve.models import authoring, operations

        def create(view: View) -> builtins.list[Operation]:
            choice = choose(view.bank, engine)
            created = authoring.create(view, wanted, ids_are_made=ids_are_made)
            return [operations.enqueue(view.bank, name, choice) for name in created]

        return run_or_start(self._context, self._context.write(create), wait=wait)


def _listed(search: Sequence[str]) -> Sequence[str]:
    return [search] if isinstance(search, str) else search


def _chosen(view: View, ids: Sequence[str], stale: bool) -> list[models.Model]:
    if not all(isinstance(one, str) for one in ids):
        raise InputError("Give each model's id as an argument of its own. For a list, write *ids.")
    if bool(ids) == stale:
        raise InputError(
            "Name the models to refresh, or pass --stale for all that need it; one or the other."
        )
    if stale:
        return [model for model in models.load_all(view) if not staleness.of(view, model).is_fresh]
    return [models.require(view, name) for name in dict.fromkeys(ids)]

"""Queueing, planning and carrying out a refresh. The old text stays unless the new one is sound."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from pensieve.bank.folder import Bank
from pensieve.bank.meanings import GONE
from pensieve.bank.note import CITING_TYPES, EVIDENCE_TYPES, Note
from pensieve.bank.scope import EVERYTHING
from pensieve.deps import actions, open_view
from pensieve.deps.sources import since
from pensieve.engines import registry
from pensieve.engines.base import AGENT, EXTRACTIVE, EngineError, Overlong
from pensieve.engines.choice import Choice
from pensieve.errors import InputError, PensieveError, WorkError
from pensieve.formats.claims import cited_text
from pensieve.models import (
    authoring,
    groups,
    guards,
    inputs,
    operations,
    records,
    serving,
    staleness,
    submission,
)
from pensieve.models import model as models
from pensieve.models.model import Model
from pensieve.models.operations import RUNNING, NoEvidence, Operation
from pensieve.models.records import NewText
from pensieve.models.reflect import answer, checking, llm_writer
from pensieve.models.reflect.brief import Desk
from pensieve.models.reflect.checking import Accepted
from pensieve.models.reflect.dossier import Dossier
from pensieve.models.states import Reason
from pensieve.models.submission import NoValidClaim, Submission
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.sentences import count


class RefreshPlan(Record):
    id: str
    state: str
    reasons: list[Reason]
    would_refresh: bool
    blocked: str | None
    engine: str
    in_scope: int
    evidence: list[str]
    estimated_tokens: int  # Of the first request, if an LLM does the work.


def refresh(bank: Bank, batch: Sequence[Operation]) -> dict[str, str | PensieveError]:
    """Refresh the models of running operations, which have one engine and are all automatic or not.

    Returns a summary or an error for each model's id.
    """
    run = _Run(bank, batch)
    with run.failing(*(operation.model for operation in batch)), open_view(bank) as whole:
        for group in groups.of(whole, run.due(whole)):
            run.write(whole, group)
    return run.outcomes


class _Run:
    """The refresh of a batch, in which each model succeeds or fails by itself."""

    def __init__(self, bank: Bank, batch: Sequence[Operation]) -> None:
        self.outcomes: dict[str, str | PensieveError] = {}
        self._bank = bank
        self._operations = {operation.model: operation for operation in batch}
        self._engine, self._automatic = batch[0].engine, batch[0].automatic

    @contextmanager
    def failing(self, *model_ids: str) -> Iterator[None]:
        """Make an error in the block the outcome of these models, unless they have one."""
        try:
            yield
        except PensieveError as error:
            for name in model_ids:
                self.outcomes.setdefault(name, error)

    def due(self, whole: View) -> list[Model]:
        """Return the models that are stale or forced, and that may be refreshed."""
        found = []
        for name, operation in self._operations.items():
            with self.failing(name):
                model, force = models.require(whole, name), operation.force
                if not force and staleness.of(whole, model).is_fresh:
                    self.outcomes[name] = "already fresh"
                    continue
                choice = Choice(operation.engine, operation.engine_chosen)
                guards.require_refreshable(
                    whole, model, choice, force=force, automatic=self._automatic
                )
                found.append(model)
        return found

    def write(self, whole: View, group: Sequence[Model]) -> None:
        """Write a group's models. An LLM gets one job, or one for each if that is too long."""
        if self._engine == EXTRACTIVE:
            for model in group:
                with self.failing(model.id):
                    self._draft(whole, model)
            return
        asked = {}
        for model, dossier in zip(group, groups.dossiers(whole, group), strict=True):
            if dossier.is_empty:
                self.outcomes[model.id] = _no_evidence(whole, model, self._engine)
            else:
                asked[dossier] = model
        with self.failing(*(model.id for model in group)):
            try:
                self._ask(asked)
            except Overlong:
                if len(asked) == 1:
                    raise
                for model in asked.values():
                    self.write(whole, [model])

    def _draft(self, whole: View, model: Model) -> None:
        view = inputs.evidence_view(whole, model)
        written = answer.drafted(view, inputs.request_for(view, model))
        if not written.claims and not _may_say_it_has_none(view, model):
            raise _no_evidence(whole, model, EXTRACTIVE)
        basis = records.basis(view, model, written.seen, written.seen)
        self._store(view, model, NewText(written, EXTRACTIVE, basis))

    def _ask(self, asked: Mapping[Dossier, Model]) -> None:
        """Brief the LLM, and submit its answer for each model."""
        if not asked:
            return
        llm = registry.make(self._engine, self._bank, automatic=self._automatic)
        desk, group = Desk(list(asked)), list(asked.values())
        answers = llm_writer.write(llm, desk, desk.brief())
        for dossier, claims, basis in zip(asked, answers, groups.bases(desk, group), strict=True):
            model, restate = asked[dossier], partial(llm_writer.structured, llm, dossier.request)
            with self.failing(model.id):
                if claims is None:
                    raise EngineError(f"The LLM's reply had no answer for it.{_kept(model)}")
                code = dossier.quotable_code
                given = Submission(self._engine, basis, claims, restate, code, keeps_old_order=True)
                text = _accepted(dossier.view, model, given)
                self._store(dossier.view, model, text, llm.warnings)

    def _store(self, view: View, model: Model, text: NewText, warnings: Sequence[str] = ()) -> None:
        """Write a model's file, unless something has overtaken its refresh."""
        bank, written = self._bank, text.accepted
        if written.refused:
            left_out = count(written.refused, "claim")
            bank.warn(f"{model.id}: left out {left_out} whose source seems to hold a credential.")
        sources = checking.notes_cited(view, written.claims)
        with bank.writing(), open_view(bank) as now:
            current = models.require(now, model.id)
            stored = operations.get(bank, self._operations[model.id].id)
            if stored and stored.status != RUNNING:
                self.outcomes[model.id] = "cancelled"
                return
            if cited_text.content_hash(current.text) != cited_text.content_hash(model.text):
                raise WorkError("Its text was changed during the refresh. That text is kept.")
            if _lost_a_source(now, sources):
                raise WorkError("A source was removed during the refresh. Refresh it again.")
            records.write(now, current, text)
        self.outcomes[model.id] = _summary(view, model, written, text.author, warnings)


def _accepted(view: View, model: Model, given: Submission) -> NewText:
    """Accept an LLM's claims. If none is valid, that is the engine's failure."""
    try:
        return submission.accept(view, model, given)
    except NoValidClaim as refusal:
        reason = refusal.faults[0].reason + _kept(model)
        raise EngineError(f"No claim had a valid citation and fitted. {reason}") from None


def _summary(
    view: View, model: Model, written: Accepted, author: str, warnings: Sequence[str]
) -> str:
    if not written.claims and author == EXTRACTIVE:
        return f"no note in its scope has its question's words. {_what_would_help(view, model)}"
    cited = {citation.id for citation in cited_text.citations(written.claims)}
    done = f"{count(len(written.claims), 'claim')} from {count(len(cited), 'source')}"
    done += f" by {author}"
    if written.dropped:
        done += f", {written.dropped} dropped for bad citations"
    if warnings:
        done += f". {' '.join(warnings)}"
    return done


def _lost_a_source(now: View, sources: Sequence[Note]) -> bool:
    """Whether `forget` may have taken something out of these sources since they were read."""
    as_read = [(note.id, note.hash) for note in sources if now.tombstones]
    derived = {note.id for note in sources if note.type in CITING_TYPES}
    doubts = since(now.under(EVERYTHING, retired=True), as_read)
    return any(doubt.state == GONE or doubt.target in derived for doubt in doubts)


def _may_say_it_has_none(view: View, model: Model) -> bool:
    """Whether a draft that finds no evidence may record that and leave the model fresh.

    This is for models that wait for evidence: those that watch a whole scope or have
    `look_for` words. It is never allowed if the model already has claims.
    """
    definition = model.require_definition()
    if serving.has_evidence(model):
        return False
    if definition.look_for:
        return view.has_any(EVIDENCE_TYPES)
    watches_a_scope = definition.scope.filters and definition.stale_on_any
    return watches_a_scope and view.has_any(definition.evidence_types)


def _what_would_help(view: View, model: Model) -> str:
    command = actions.brief(model.id).command(view.under(EVERYTHING))
    return f"It needs a reader: an LLM engine, or an agent with `{command}`."


def _kept(model: Model) -> str:
    return " The previous text is kept." if model.refreshed_at else ""


def _no_evidence(whole: View, model: Model, engine: str) -> NoEvidence:
    definition, kept = model.require_definition(), _kept(model)
    if definition.paths and engine == EXTRACTIVE:
        kept += " Its source files are read only by an LLM engine, or through `model brief`."
    if inputs.evidence_view(whole, model).hidden:
        kept += " Notes that git ignores, and docs that it does not track, are not quoted."
    advice = f" {_what_would_help(whole, model)}" if authoring.in_scope(whole, definition) else ""
    return NoEvidence(authoring.why_empty(whole, definition) + kept + advice)


def queue(
    view: View, due: Sequence[Model], choice: Choice, *, asked: bool, force: bool, sweep: bool
) -> list[Operation]:
    """Queue refreshes. In a `sweep` of all stale models, one refusal does not hold up the rest."""
    choices = {}
    for model in due:
        own = choice.toward(model.engine, asked=asked)
        if not sweep:
            guards.require_refreshable(view, model, own, force=force)
        elif not force and (waiting := guards.why_it_waits(view, model)):
            view.bank.warn(waiting)
            continue
        elif model.engine == AGENT and not own.may_replace(AGENT):
            view.bank.warn(
                guards.why_kept(view, model)
            )  # It waits for its agent, which is no failure.
            continue
        choices[model.id] = own
    order = sorted(choices, key=lambda name: inputs.depth(view, name))
    return [operations.enqueue(view.bank, name, choices[name], force=force) for name in order]


def plan(reader: View, model: Model, choice: Choice, *, force: bool) -> RefreshPlan:
    """Return what a refresh would do, without calling an LLM or writing the model."""
    freshness = staleness.of(reader, model)
    definition = model.require_definition()
    view = inputs.evidence_view(reader, model)
    request = inputs.request_for(view, model)
    dossier = Dossier(view, request)
    notes = [hit.note for hit in dossier.given]
    if choice.name == EXTRACTIVE:
        notes = answer.drafted(view, request).seen
    evidence = list(dict.fromkeys(note.id for note in notes))
    is_writable = evidence or (choice.name == EXTRACTIVE and _may_say_it_has_none(view, model))
    blocked = None if is_writable else authoring.why_empty(reader, definition)
    try:
        guards.require_refreshable(reader, model, choice, force=force)
    except InputError as error:
        blocked = str(error)
    return RefreshPlan(
        id=model.id,
        state=freshness.state,
        reasons=freshness.reasons,
        would_refresh=(force or not freshness.is_fresh) and not blocked,
        blocked=blocked,
        engine=choice.name,
        in_scope=view.size(definition.evidence_types).notes,
        evidence=evidence,
        estimated_tokens=llm_writer.estimated_tokens(Desk([dossier]).brief()),
    )

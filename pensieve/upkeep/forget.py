"""`forget`: removing notes, and their words from all that Pensieve wrote.

A merge can bring back what another branch derived from a forgotten note. `sweep` removes that too.
Callers that change anything hold the write lock.
"""

from collections.abc import Sequence
from functools import partial

from pensieve import deps
from pensieve.answer.routes import edit, slow_notes, store, table, wrong
from pensieve.answer.routes.table import Route
from pensieve.bank import tombstones
from pensieve.bank.folder import INCLUDED
from pensieve.bank.note import ENTRY_TYPES, FACT_TYPES, MODEL, OBSERVATION, SLOW, Note
from pensieve.bank.scope import EVERYTHING, Scope
from pensieve.deps import forgotten, open_view
from pensieve.errors import InputError, did_you_mean
from pensieve.facts import consolidate, observations
from pensieve.models import erasure, history
from pensieve.models import model as models
from pensieve.models.definition import FOLDER
from pensieve.models.erasure import ModelLoss
from pensieve.notes import entries, targets
from pensieve.record import Record
from pensieve.search import scrub
from pensieve.search.schema import stored_key
from pensieve.search.view import View
from pensieve.text.sentences import count
from pensieve.upkeep import traces


class Forgotten(Record):
    id: str  # Empty when a whole tag was forgotten.
    notes: list[str]  # Every note that was named, or had the tag.
    observations: list[str]  # Rewritten without the forgotten notes, or removed.
    routes: int
    models: list[str]  # They lost claims, and are not served until they are refreshed.
    claims: list[ModelLoss]  # What each model lost, in its text or its history.
    kept: list[str]  # Files with hand-written text beside a forgotten note's, or a link to it.
    in_git: list[str]  # Files that held the forgotten text, and of which git has a version.
    dry_run: bool = False


def by_name(view: View, name: str, *, dry_run: bool) -> Forgotten:
    """Forget one fact or entry."""
    note = targets.exactly(view, name)
    entries.require_own(note)
    _warn_of_other_parts(view, note)
    return _Removal(view, [note]).run(dry_run=dry_run)._replace(id=note.id)


def _warn_of_other_parts(view: View, note: Note) -> None:
    """Name the rest of a conversation that was stored in parts, since only one part goes."""
    document = view.content(note).meta.get("document_id") if note.type in FACT_TYPES else None
    parts = view.facts_with(document_id=str(document)) if document else []
    if others := [part.id for part in parts if part.tags == note.tags and part != note]:
        view.bank.warn(f"The document {document} has other parts, which stay: {', '.join(others)}.")


def by_tags(view: View, tags: Sequence[str], *, dry_run: bool) -> Forgotten:
    """Forget the bank's own notes that have all the tags, and questions asked under the tags."""
    wanted = Scope("all_strict", frozenset(tags))
    everything = view.under(EVERYTHING, retired=True)
    notes = (*everything.notes(), *everything.withheld(), *deps.came_back(everything))
    # A model or a slow note is chosen by its own tags, whatever it has drawn on.
    tagged = [note for note in notes if wanted.admits(note.tags)]
    in_scope = [note for note in tagged if view.scope.admits(note.tags)]
    if not in_scope:
        known = {tag for note in view.notes() for tag in note.tags or ()}
        hint = did_you_mean(tags[0], sorted(known))
        raise InputError(f"No note has the tag {' and '.join(map(repr, tags))}.{hint}")
    if outside := len(tagged) - len(in_scope):
        view.bank.warn(
            f"Left {count(outside, 'note')} with that tag outside the scope {view.scope}."
        )
    for note in in_scope:
        if note.id.startswith(INCLUDED):
            view.bank.warn(f"Left {note.id}: it is one of the project's docs, which are only read.")
    if view.problems("unreadable", "unreadable_tags"):
        doctor = view.bank.command("doctor")
        view.bank.warn(
            f"Some notes or their tags cannot be read, and are left. `{doctor}` names them."
        )
    own = [note for note in in_scope if not note.id.startswith(INCLUDED)]
    return _Removal(view, own, tags).run(dry_run=dry_run)


def returned(view: View) -> list[str]:
    """Return the files in which a merge has brought back forgotten or removed content."""
    return _Removal(view, []).paths() if view.tombstones else []


def sweep(view: View) -> None:
    """Remove the forgotten content that a merge has brought back (see `returned`)."""
    if view.tombstones and (removal := _Removal(view, [])).paths():
        removal.carry_out()


class _Removal:
    """A plan to remove some notes, and all that rests on them or on earlier forgotten ones."""

    def __init__(self, reader: View, notes: Sequence[Note], tags: Sequence[str] = ()) -> None:
        self._reader, self._notes, self._tags = reader, dict.fromkeys(notes), tags
        self._view = view = reader.forgetting(self._notes)
        self._is_gone = partial(forgotten.is_gone, view)
        gone = set(filter(self._is_gone, view.source_ids()))
        dependents = deps.dependents(view, gone)
        self._observations = [note for note in dependents if observations.is_generated(view, note)]
        self._lost = gone | {note.id for note in self._observations}  # Nothing is to lead to these.

        self._slow_notes: list[Note] = []  # They go whole.
        self._edited: dict[Note, str] = {}  # Slow notes that a person wrote in, with what stays.
        for note in dict.fromkeys([*dependents, *deps.came_back(view)]):
            if note.type == SLOW and note not in self._notes:
                self._plan_slow_note(note)
        self._lost |= {note.id for note in self._slow_notes}

        self._erasures = list(erasure.planned(view))
        self._rows = list(table.parse(view.bank.read(store.FILE).raw))
        self._lost_rows = set(filter(self._route_goes, self._rows))
        mentioned = (name for row in self._rows if row.learned for name in row.also)
        self._lost_mentions = set(filter(self._is_lost, mentioned))

    def _plan_slow_note(self, note: Note) -> None:
        view = self._view
        lost = {doubt.target for doubt in deps.doubts_of(view, forgotten.anchors(view, note))}
        lost |= self._lost.intersection(view.sources(note))
        if not lost:
            return
        if slow_notes.is_untouched(view, note):
            self._slow_notes.append(note)
            return
        raw = view.bank.read(note.path).raw
        if (trimmed := slow_notes.without_sources(raw, lost)) != raw:
            self._edited[note] = trimmed

    def run(self, *, dry_run: bool) -> Forgotten:
        """Report what goes, as far as the reader may know of it, and remove it unless `dry_run`."""
        reader = self._reader
        losses = [one.loss() for one in self._erasures if self._staying_model(one.id)]
        result = Forgotten(
            id="",
            notes=[note.id for note in self._notes],
            observations=[note.id for note in self._observations if reader.shows(note)],
            routes=sum(not store.is_removed(reader, row) for row in self._lost_rows),
            models=[loss.id for loss in losses if loss.dropped],
            claims=losses,
            kept=self._written_by_people(),
            in_git=traces.in_git(reader.bank, {*(n.path for n in self._notes), *self.paths()}),
            dry_run=dry_run,
        )
        if not dry_run:
            self.carry_out()
        return result

    def paths(self) -> list[str]:
        """Return the paths of the derived files that the removal changes."""
        paths = [note.path for note in (*self._observations, *self._slow_notes, *self._edited)]
        paths += (path for one in self._erasures for path in one.paths)
        if self._lost_rows or self._lost_mentions:
            paths.append(store.FILE)
        if any(map(self._mark_goes, wrong.stored(self._view.bank))):
            paths.append(wrong.FILE)
        return paths

    def carry_out(self) -> None:
        """Do the removal. The notes themselves go last, so an interrupted run can be repeated."""
        view, bank = self._view, self._view.bank
        for one in self._erasures:  # Refuse before anything has been removed.
            one.refuse_a_conflict()
        for note in self._notes:
            bank.writable(note.path.rpartition("/")[0])
        scrub.request(bank)
        traces.drop_from_state(view, list(self._notes), self._tags)
        self._leave_tombstones()
        edit.drop(bank, self._lost_rows.__contains__)
        edit.drop_mentions(bank, self._lost_mentions)
        wrong.drop(bank, self._mark_goes)
        for one in self._erasures:
            one.carry_out(self._tags)
        for note, trimmed in self._edited.items():
            bank.rewrite(note.path, trimmed)
        orphans: set[str] = set()  # The facts that are left without an observation.
        for note in self._observations:
            if note not in self._notes:
                observations.withdraw(view, note)
                orphans.update(view.sources(note))
        primary = (*FACT_TYPES, *ENTRY_TYPES)
        for note in sorted([*self._slow_notes, *self._notes], key=lambda n: n.type in primary):
            if note.type == MODEL:
                history.erase(bank, note.id.removeprefix(FOLDER))
            bank.remove(note.path)
        if orphans:
            with open_view(bank) as after:
                consolidate.fold_again(after, sorted(orphans))

    def _is_lost(self, note_id: str) -> bool:
        return note_id in self._lost or self._is_gone(note_id)

    def _was_asked_under_the_tags(self, label: Sequence[str]) -> bool:
        return bool(self._tags) and set(self._tags) <= set(label)

    def _route_goes(self, row: Route) -> bool:
        if self._was_asked_under_the_tags(row.scope):
            return True
        if not row.learned:
            return False
        if row.tombstone in self._view.tombstones or self._is_lost(row.entry):
            return True
        return store.quotes_forgotten_words(self._view, row)

    def _mark_goes(self, mark: wrong.Mark) -> bool:
        is_back = mark.tombstone in self._view.tombstones
        return is_back or self._is_lost(mark.entry) or self._was_asked_under_the_tags(mark.scope)

    def _leave_tombstones(self) -> None:
        """Record what goes, so that neither a merge nor an import brings it back."""
        view = self._view
        facts = [note for note in self._notes if note.type in FACT_TYPES]
        keys = [stored_key(fact, view.content(fact)) for fact in facts]
        staying = (note for note in view.withheld() if note not in self._notes)
        twins = {note.id for note in staying if note.type != OBSERVATION}
        going = {note.id for note in self._notes if self._is_gone(note.id)}
        keys += map(tombstones.of_note, going - twins)
        # Another branch may have quoted the words from one of these.
        keys += (tombstones.of_trimmed(note.id) for note in self._observations)
        keys += (tombstones.of_trimmed(one.id) for one in self._erasures if one.drops_claims)
        keys += (row.tombstone for row in self._lost_rows)
        view.tombstones.add(keys)
        view.tombstones.add_links(
            (fact.id, old.id) for fact in facts for old in view.predecessors(fact)
        )

    def _staying_model(self, note_id: str) -> Note | None:
        """Return the model with this id, unless it is deleted, going, or hidden from the reader."""
        note = self._view.even_if_hidden(note_id)
        return note if note and note not in self._notes and self._reader.shows(note) else None

    def _written_by_people(self) -> list[str]:
        """Return the files whose hand-written text may still mention what is being forgotten."""
        view = self._view
        notes = [note for note in self._observations if observations.own_text(view, note)]
        notes += self._edited
        for one in self._erasures:
            if (model := self._staying_model(one.id)) and models.load(view, model).has_own_text:
                notes.append(model)
        for note in self._notes:
            linked = view.neighbours(note) if note.type in ENTRY_TYPES else []
            notes += [o.note for o in linked if not o.outgoing and o.note.type in ENTRY_TYPES]
        paths = {n.path for n in notes if n not in self._notes and self._reader.shows(n)}
        kept_rows = (row for row in self._rows if row not in self._lost_rows)
        if any(self._is_gone(row.entry) for row in kept_rows):
            paths.add(store.FILE)
        return sorted(map(view.bank.project_path, paths))

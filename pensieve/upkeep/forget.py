"""`forget`: removing notes, and their words from all that Pensieve wrote.

A merge can bring back what another branch derived from a forgotten note. `sweep` removes that too.
Callers that change anything hold the write lock.
"""

from collections.abc import Sequence

from pensieve.bank import tombstones
from pensieve.bank.folder import INCLUDED
from pensieve.bank.note import ENTRY_TYPES, FACT_TYPES, MODEL, OBSERVATION, SLOW, Note
from pensieve.bank.scope import EVERYTHING, Scope
from pensieve.errors import InputError, did_you_mean
from pensieve.facts import consolidate, observations
from pensieve.models import history
from pensieve.models import model as models
from pensieve.models.definition import FOLDER
from pensieve.models.erasure import Erasure, ModelLoss
from pensieve.models.forgotten_quotes import ForgottenQuotes
from pensieve.notes import entries, targets
from pensieve.record import Record
from pensieve.routes import edit, slow_notes, store, table, wrong
from pensieve.routes.table import Route
from pensieve.search import scrub
from pensieve.search.schema import stored_key
from pensieve.search.view import View, open_view
from pensieve.text.sentences import count
from pensieve.upkeep import leftovers, traces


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
    # A model or a slow note is chosen by its own tags, whatever it has drawn on.
    tagged = [
        note for note in (*everything.notes(), *everything.withheld()) if wanted.admits(note.tags)
    ]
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
    """The removal of some notes, and of all derived from them or from earlier forgotten ones."""

    def __init__(self, reader: View, notes: Sequence[Note], tags: Sequence[str] = ()) -> None:
        self._reader, self._notes, self._tags = reader, dict.fromkeys(notes), tags
        self._view = view = reader.under(EVERYTHING, retired=True)
        withheld = set(view.withheld())
        # A reference to a hidden duplicate's id means the visible note, so that id is not removed.
        self._ids = {note.id for note in notes if note not in withheld or note.type == OBSERVATION}
        self._present = view.ids()

        gone = self._ids | set(filter(self._is_gone, view.source_ids()))
        self._observations = [
            n for n in view.drawing_on(gone) if observations.is_generated(view, n)
        ]
        self._lost = gone | {note.id for note in self._observations}
        slow = [*view.notes([SLOW]), *(note for note in view.withheld() if note.type == SLOW)]
        clued = [note for note in slow if note not in self._notes and self._lost_sources(note)]
        self._slow_notes = [note for note in clued if slow_notes.is_untouched(view, note)]
        self._edited_slow_notes = [
            n for n in clued if n not in self._slow_notes and self._trimmed(n)
        ]
        self._lost |= {note.id for note in self._slow_notes}
        self._quotes = ForgottenQuotes(view, notes, self._is_gone)
        self._erasure = Erasure(view, self._quotes)
        self._rows = list(table.parse(view.bank.read(store.FILE).raw))

    def run(self, *, dry_run: bool) -> Forgotten:
        reader, own_paths = self._reader, [note.path for note in self._notes]
        losses = [loss for loss in self._erasure.losses() if loss.id not in self._ids]
        losses = [loss for loss in losses if reader.get(loss.id)]
        result = Forgotten(
            id="",
            notes=[note.id for note in self._notes],
            observations=[note.id for note in self._observations if reader.shows(note)],
            routes=sum(self._route_goes(r) and not store.is_removed(reader, r) for r in self._rows),
            models=[loss.id for loss in losses if loss.dropped],
            claims=losses,
            kept=self._written_by_people(),
            in_git=traces.in_git(reader.bank, {*own_paths, *self.paths()}),
            dry_run=dry_run,
        )
        if not dry_run:
            self.carry_out()
        return result

    def paths(self) -> list[str]:
        """Return the paths of the derived files that the removal changes."""
        derived = (*self._observations, *self._slow_notes, *self._edited_slow_notes)
        paths = [*(note.path for note in derived), *self._erasure.paths]
        if any(self._route_goes(row) or self._lost_mentions(row) for row in self._rows):
            paths.append(store.FILE)
        if any(map(self._mark_goes, wrong.stored(self._view.bank))):
            paths.append(wrong.FILE)
        return paths

    def carry_out(self) -> None:
        """Do the removal. The notes themselves go last, so an interrupted run can be repeated."""
        view, bank = self._view, self._view.bank
        self._erasure.refuse_conflicts()  # Refuse before anything has been removed.
        for note in self._notes:
            bank.writable(note.path.rpartition("/")[0])
        scrub.request(bank)
        traces.drop_from_state(view, list(self._notes), self._tags)
        self._leave_tombstones()
        edit.drop(bank, self._route_goes)
        edit.drop_mentions(bank, {name for row in self._rows for name in self._lost_mentions(row)})
        wrong.drop(bank, self._mark_goes)
        self._erasure.carry_out(self._tags)
        for note in self._edited_slow_notes:
            bank.write(note.path, bank.read(note.path).encode(self._trimmed(note)))
        orphans = self._take_out_of_observations()
        primary = (*FACT_TYPES, *ENTRY_TYPES)
        for note in sorted([*self._slow_notes, *self._notes], key=lambda n: n.type in primary):
            if note.type == MODEL:
                history.erase(bank, note.id.removeprefix(FOLDER))
            bank.remove(note.path)
        if orphans:
            with open_view(bank) as after:
                consolidate.fold_again(after, orphans)

    def _is_gone(self, note_id: str) -> bool:
        if note_id in self._present:
            return note_id in self._ids
        return self._view.tombstones.has_note(note_id)

    def _is_lost(self, note_id: str) -> bool:
        return note_id in self._lost or self._is_gone(note_id)

    def _was_asked_under_the_tags(self, label: Sequence[str]) -> bool:
        return bool(self._tags) and set(self._tags) <= set(label)

    def _route_goes(self, row: Route) -> bool:
        if self._was_asked_under_the_tags(row.scope):
            return True
        if not row.learned:
            return False
        is_back = store.is_removed(self._view, row)
        return (
            is_back or self._is_lost(row.entry) or self._quotes.took_out(row.entry, row.one_liner)
        )

    def _lost_mentions(self, row: Route) -> list[str]:
        return list(filter(self._is_lost, row.also)) if row.learned else []

    def _mark_goes(self, mark: wrong.Mark) -> bool:
        is_back = mark.tombstone in self._view.tombstones
        return is_back or self._is_lost(mark.entry) or self._was_asked_under_the_tags(mark.scope)

    def _lost_sources(self, slow_note: Note) -> set[str]:
        named = self._lost.intersection(self._view.sources(slow_note))
        return named | leftovers.lost_sources(self._view, slow_note)

    def _trimmed(self, slow_note: Note) -> str:
        """Return an edited slow note without our lines on removed notes, or "" if it has none."""
        raw = self._view.bank.read(slow_note.path).raw
        trimmed = slow_notes.without_sources(raw, self._lost | self._lost_sources(slow_note))
        return "" if trimmed == raw else trimmed

    def _leave_tombstones(self) -> None:
        view = self._view
        facts = [note for note in self._notes if note.type in FACT_TYPES]
        keys = [stored_key(fact, view.content(fact)) for fact in facts]
        twins = {
            note.id
            for note in view.withheld()
            if note not in self._notes and note.type != OBSERVATION
        }
        keys += map(tombstones.of_note, self._ids - twins)
        # Another branch may have quoted the words from one of these.
        trimmed = {*(note.id for note in self._observations), *self._erasure.trimmed}
        keys += map(tombstones.of_trimmed, trimmed)
        keys += (row.tombstone for row in self._rows if self._route_goes(row))
        view.tombstones.add(keys)
        view.tombstones.add_links(
            (fact.id, old.id) for fact in facts for old in view.predecessors(fact)
        )

    def _take_out_of_observations(self) -> list[str]:
        """Delete each observation, and return the ids of facts to consolidate again."""
        view, orphans = self._view, set[str]()
        for note in self._observations:
            if note not in self._notes:
                observations.withdraw(view, note)
                orphans.update(view.sources(note))
        return sorted(orphans)

    def _written_by_people(self) -> list[str]:
        """Return the files whose hand-written text may still mention what is being forgotten."""
        view = self._view
        notes = [note for note in self._observations if observations.own_text(view, note)]
        notes += self._edited_slow_notes
        for model in filter(None, (view.get(loss.id) for loss in self._erasure.losses())):
            if models.has_own_text(models.load(view, model)):
                notes.append(model)
        for note in self._notes:
            linked = view.neighbours(note) if note.type in ENTRY_TYPES else []
            notes += [o.note for o in linked if not o.outgoing and o.note.type in ENTRY_TYPES]
        paths = {n.path for n in notes if n not in self._notes and self._reader.shows(n)}
        if any(self._is_gone(row.entry) and not self._route_goes(row) for row in self._rows):
            paths.add(store.FILE)
        return sorted(map(view.bank.project_path, paths))

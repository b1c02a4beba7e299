"""`forget`: removing notes, and what was derived from them. Callers hold the write lock."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from pensieve.bank.folder import INCLUDED
from pensieve.bank.journal import Journal
from pensieve.bank.note import ENTRY_TYPES, FACT_TYPES, MODEL, OBSERVATION, SLOW, Note
from pensieve.bank.scope import EVERYTHING, Scope
from pensieve.engines.base import EXTRACTIVE
from pensieve.errors import InputError, did_you_mean
from pensieve.facts import consolidate, observations, tombstones
from pensieve.notes import entries, targets
from pensieve.record import Record
from pensieve.routes import edit, slow_notes, store, wrong
from pensieve.routes.table import Route
from pensieve.search import scrub
from pensieve.search.schema import stored_key
from pensieve.search.view import View, open_view
from pensieve.text.terms import content_terms


class Forgotten(Record):
    id: str  # Empty when a whole tag was forgotten.
    observations: list[str]  # Rewritten without it, or removed.
    routes: int
    models: list[str]  # They cited it, so they are stale, and not served until they are refreshed.
    notes: list[str]  # Every note that was named, or had the tag.
    dry_run: bool = False


def by_name(view: View, name: str) -> list[Note]:
    note = targets.exactly(view, name)
    entries.require_own(note)
    return [note]


def by_tags(view: View, tags: Sequence[str]) -> list[Note]:
    """Every note of the bank's own that has all the tags, of whatever type."""
    scoped = view.under(Scope("all_strict", frozenset(tags)).within(view.scope), retired=True)
    # A model or a slow note is chosen by its own tags, whatever it has drawn on.
    tagged = [note for note in view.notes() if scoped.scope.admits(note.tags)] + scoped.withheld()
    for note in tagged:
        if note.id.startswith(INCLUDED):
            view.bank.warn(f"Left {note.id}: it is one of the project's docs, which are only read.")
    if view.problems("unreadable", "unreadable_tags"):
        view.bank.warn(
            "Some notes or their tags cannot be read, and are left. `pensieve doctor` names them."
        )
    if not tagged:
        known = {tag for note in view.notes() for tag in note.tags or ()}
        hint = did_you_mean(tags[0], sorted(known))
        raise InputError(f"No note has the tag {' and '.join(map(repr, tags))}.{hint}")
    return [note for note in tagged if not note.id.startswith(INCLUDED)]


class _Derived(Record):
    """What has come of the notes that are to be forgotten."""

    observations: list[Note]
    slow_notes: list[Note]  # Those that no person has edited.
    models: list[Note]
    gone: set[str]  # Every id that a route may no longer lead to.

    def is_led_to(self, route: Route) -> bool:
        return route.learned and route.entry in self.gone


def forget(
    view: View, notes: Sequence[Note], *, name: str = "", dry_run: bool = False
) -> Forgotten:
    everything = view.under(EVERYTHING, retired=True)
    derived = _derived(everything, notes)
    result = Forgotten(
        id=name,
        observations=[note.id for note in derived.observations],
        routes=sum(map(derived.is_led_to, store.load(view.bank))),
        models=[note.id for note in derived.models if view.shows(note)],
        notes=[note.id for note in notes],
        dry_run=dry_run,
    )
    if not dry_run:
        _remove(everything, notes, derived)
    return result


def _derived(view: View, notes: Sequence[Note]) -> _Derived:
    # Whatever names the id of a hidden twin means the note that hides it.
    twins = {note for note in view.withheld() if note.type != OBSERVATION}
    ids = {note.id for note in notes if note not in twins}
    resting = [note for note in view.drawing_on(ids) if observations.is_generated(view, note)]
    gone = ids | {note.id for note in resting}
    quoting = view.drawing_on(gone)
    models = [note for note in quoting if note.type == MODEL and note.id not in ids]
    clues = [note for note in quoting if note.type == SLOW and slow_notes.is_untouched(view, note)]
    return _Derived(resting, clues, models, gone | {note.id for note in clues})


def _remove(view: View, notes: Sequence[Note], derived: _Derived) -> None:
    """The notes themselves go last, so that a run which is killed halfway can be repeated."""
    bank = view.bank
    for note in notes:  # A refusal must come before anything has gone.
        bank.writable(note.path.rpartition("/")[0])
    scrub.request(bank)
    _drop_from_logs(view, notes)
    facts = [note for note in notes if note.type in FACT_TYPES]
    tombstones.add(bank, [stored_key(fact, view.content(fact)) for fact in facts])
    edit.drop(bank, derived.is_led_to)
    wrong.drop(bank, lambda mark: mark.entry in derived.gone)
    withdrawn = [note for note in derived.observations if note not in notes]
    for note in withdrawn:
        if observations.own_text(view, note):
            bank.warn(f"Kept what a person wrote in {note.id}. It may tell of the same thing.")
        observations.withdraw(view, note)
    primary = (*FACT_TYPES, *ENTRY_TYPES)
    for note in sorted([*derived.slow_notes, *notes], key=lambda note: note.type in primary):
        bank.remove(note.path)
    _fold_the_rest(view, withdrawn)


def _fold_the_rest(view: View, withdrawn: Sequence[Note]) -> None:
    """What an LLM tied together is not judged anew by grammar: it waits for `consolidate`."""
    by_grammar = [note for note in withdrawn if observations.author(view, note) == EXTRACTIVE]
    if names := sorted({name for note in by_grammar for name in view.sources(note)}):
        with open_view(view.bank) as after:
            consolidate.fold_again(after, list(filter(None, map(after.get, names))))


def _drop_from_logs(view: View, notes: Sequence[Note]) -> None:
    """Drop the logged questions and hook replies that name a note, or are mostly its words."""
    words = {
        note.id: set(content_terms(f"{note.title}\n{view.content(note).body}")) for note in notes
    }

    def echoes(entry: dict[str, Any]) -> bool:
        for text in _texts(entry):
            terms = set(content_terms(text))
            for name, own in words.items():
                if name in text or (terms and len(terms & own) * 2 >= len(terms)):
                    return True
        return False

    conversations = (view.bank.state() / "conversations").glob("*.jsonl")
    for log in ("questions", *(f"conversations/{path.stem}" for path in conversations)):
        with suppress(OSError):  # It is a link, so nothing was ever logged there.
            Journal(view.bank, log).drop(echoes)


def _texts(entry: dict[str, Any]) -> Iterator[str]:
    if "spend" in entry:  # A count of the wand's calls, which holds no text.
        return
    for value in entry.values():
        items = value if isinstance(value, list) else [value]
        yield from (item for item in items if isinstance(item, str))

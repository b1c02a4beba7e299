"""The project and the user's layers as one view, so that their passages are ranked together.

A layer's note has the id `NAME:ID`, an absolute path, and a row that says which layer it is in.
Statistics are summed over all the banks, which makes scores comparable. Links, sources and pins
never cross from one bank to another. A method that is not overridden here sees the project alone.
"""

import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from pensieve.bank.folder import Bank
from pensieve.bank.layer_list import PERSONAL
from pensieve.bank.layers import Layer
from pensieve.bank.note import EVIDENCE_TYPES, TYPES, Content, Note, Passage
from pensieve.bank.scope import Scope
from pensieve.errors import PensieveError
from pensieve.search import index, schema
from pensieve.search.note_terms import NoteTerms
from pensieve.search.view import (
    LAYER_BITS,
    Frequency,
    Neighbour,
    NoteVersion,
    Place,
    Size,
    View,
    open_view,
    rank_of,
)

_LEAST_CANDIDATES, _LEAST_NODES = 12, 5  # From each layer: for a search, and for a match of titles.


@contextmanager
def open_stack(own: View, roots: Mapping[str, Path], *, hurried: bool) -> Iterator[View]:
    """Yield `own` with the layers at `roots` below it. One that cannot be read gets a warning."""
    with ExitStack() as opened:
        layers: dict[str, View] = {}
        for name, root in roots.items():
            try:
                bank = Layer(name, root, own.bank)
                if all(bank.root != view.bank.root for view in (own, *layers.values())):
                    opening = open_view(bank, own.scope, retired=own.shows_retired, hurried=hurried)
                    layers[name] = opened.enter_context(opening)
            except index.IndexNotReady:
                own.bank.listener.postponed()
            except (PensieveError, OSError, sqlite3.Error) as error:
                advice = "" if name == PERSONAL else f" `pensieve bank remove {name}` drops it."
                own.bank.warn(f"The bank {name} is left out: {str(error).rstrip('.')}.{advice}")
        try:
            yield Stack(own, layers) if layers else own
        except sqlite3.DatabaseError:  # The caller tries again. Any of the indexes may be at fault.
            opened.close()
            for view in layers.values():
                index.discard(view.bank)
            raise


@contextmanager
def empty_view(bank: Bank, scope: Scope, *, retired: bool) -> Iterator[View]:
    """Yield a view with no notes, for a project that has no bank."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        schema.create(db)
        yield View(bank, db, scope, retired)


class Member:
    """One bank of a stack. It converts between its own ids and rows and the stack's."""

    def __init__(self, name: str | None, rank: int, view: View) -> None:
        self.name, self.view = name, view
        self.prefix = f"{name}:" if name else ""
        self.first_row = rank << LAYER_BITS

    def shown(self, note: Note) -> Note:
        if not self.name:
            return note
        path = Path(self.view.bank.place(note.path)).as_posix()
        return note._replace(id=self.prefix + note.id, path=path, row=self.first_row + note.row)

    def places(self, found: Iterable[Place]) -> list[Place]:
        return [(self.first_row + row, position) for row, position in found]

    def own_places(self, found: Iterable[Place]) -> set[Place]:
        """Return those of the stack's places that are in this bank, as the bank has them."""
        rank = rank_of(self.first_row)
        return {(row - self.first_row, at) for row, at in found if rank_of(row) == rank}

    def searched(self, types: Collection[str]) -> Collection[str]:
        """Of a layer, only evidence is listed. Its models and slow notes belong to its project."""
        return [kind for kind in types if kind in EVIDENCE_TYPES] if self.name else types


def layers_of(view: View) -> list[Member]:
    return [Member(name, rank, view.layers[name]) for rank, name in enumerate(view.layers, 1)]


class Stack(View):
    def __init__(self, own: View, layers: Mapping[str, View]) -> None:
        vars(self).update(vars(own))  # The project's own snapshot, scope and caches.
        self.layers = layers
        self.members = [Member(None, 0, own), *layers_of(self)]
        self._originals: dict[int, Note] = {}  # By row: each note as its own bank has it.
        self._of_layers: dict[int, Content] = {}

    @property
    def own(self) -> View:
        return self.members[0].view

    def home(self, note: Note) -> tuple[View, Note]:
        member = self._at(note.row)
        return member.view, self._originals.get(note.row, note)

    def under(self, scope: Scope, *, retired: bool = False) -> View:
        if (scope, retired) == (self.scope, self.shows_retired):
            return self
        layers = {name: view.under(scope, retired=retired) for name, view in self.layers.items()}
        stack = Stack(self.own.under(scope, retired=retired), layers)
        stack._originals = self._originals
        return stack

    def dated(self, days: tuple[str, str] | None) -> View:
        layers = {name: view.dated(days) for name, view in self.layers.items()}
        stack = Stack(self.own.dated(days), layers)
        stack._originals = self._originals
        return stack

    # Notes

    def newest_facts(self, limit: int) -> list[Note]:
        return self._from_all(lambda member: member.view.newest_facts(limit))

    def notes(self, types: Collection[str] = TYPES) -> list[Note]:
        return self._from_all(lambda member: member.view.notes(member.searched(types)))

    def get(self, note_id: str) -> Note | None:
        member, name = self._named(note_id)
        note = member.view.get(name)
        return self._shown(member, note) if note else None

    def meanings(self, name: str) -> list[Note]:
        member, name = self._named(name)
        return [self._shown(member, note) for note in member.view.meanings(name)]

    def require(self, name: str) -> Note:
        member, rest = self._named(name)
        if member.name is None:
            return self.own.require(name)
        note = member.view.find(rest)
        return self._shown(member, note) if note else super().require(name)

    def at_rows(self, rows: Collection[int]) -> dict[int, Note]:
        def of(member: Member) -> Iterable[Note]:
            own = [row - member.first_row for row in rows if self._at(row) is member]
            return member.view.at_rows(own).values() if own else ()

        return {note.row: note for note in self._from_all(of)}

    def declaring_paths(self) -> list[Note]:
        """Of a layer, only maxims: the `paths` of its other notes describe its own repository."""
        declaring = self._from_all(lambda member: member.view.declaring_paths())
        return [note for note in declaring if note.type == "maxim" or not self.layer_of(note)]

    def content(self, note: Note) -> Content:
        member = self._at(note.row)
        if member.name is None:
            return self.own.content(note)
        if note.row not in self._of_layers:
            self._of_layers[note.row] = _qualified(member.view.content(self.home(note)[1]), member)
        return self._of_layers[note.row]

    def terms(self, row: int) -> NoteTerms:
        member = self._at(row)
        return member.view.terms(row - member.first_row)

    # The graph

    def neighbours(self, note: Note) -> list[Neighbour]:
        member, (view, original) = self._at(note.row), self.home(note)
        around = view.neighbours(original)
        return [one._replace(note=self._shown(member, one.note)) for one in around]

    def has_links(self, note: Note) -> bool:
        view, original = self.home(note)
        return view.has_links(original)

    def sources(self, note: Note) -> dict[str, str]:
        prefix, (view, original) = self._at(note.row).prefix, self.home(note)
        return {prefix + name: digest for name, digest in view.sources(original).items()}

    def observations_of(self, fact: Note) -> list[Note]:
        return self._related(fact, View.observations_of)

    def observations_quoting(self, fact_id: str, quote: str) -> list[Note]:
        member, name = self._named(fact_id)
        return [self._shown(member, one) for one in member.view.observations_quoting(name, quote)]

    def predecessors(self, fact: Note) -> list[Note]:
        return self._related(fact, View.predecessors)

    def successors(self, note_id: str) -> list[Note]:
        member, name = self._named(note_id)
        return [self._shown(member, note) for note in member.view.successors(name)]

    # Full text

    def passages(self, types: Collection[str]) -> Iterator[tuple[Note, tuple[Passage, ...]]]:
        for member in self.members:
            for note, passages in member.view.passages(member.searched(types)):
                yield self._shown(member, note), passages

    def size(self, types: Collection[str]) -> Size:
        sizes = [member.view.size(member.searched(types)) for member in self.members]
        notes, passages = sum(one.notes for one in sizes), sum(one.passages for one in sizes)
        length = sum(one.notes * one.note_length for one in sizes)
        return Size(notes, passages, length / (notes or 1), length / (passages or 1))

    def languages(self) -> dict[str, int]:
        return sum((Counter(member.view.languages()) for member in self.members), Counter[str]())

    def has_any(self, types: Collection[str]) -> bool:
        return any(member.view.has_any(member.searched(types)) for member in self.members)

    def spellings(self, start: str) -> list[str]:
        return sorted({term for member in self.members for term in member.view.spellings(start)})

    def frequency(self, term: str, types: Collection[str]) -> Frequency:
        found = [member.view.frequency(term, types) for member in self.members]
        return Frequency(sum(one.passages for one in found), sum(one.notes for one in found))

    def count_up_to(self, most: int, term: str, types: Collection[str]) -> int:
        return min(most, sum(one.view.count_up_to(most, term, types) for one in self.members))

    def matching(
        self,
        terms: Sequence[str],
        types: Collection[str],
        limit: int,
        *,
        notes: int = 0,
        nodes: bool = False,
        days: tuple[str, str] | None = None,
    ) -> list[Place]:
        """Return each bank's own candidates, since SQLite's scores of two indexes do not compare.

        The project has the whole `limit`. The layers share what it leaves, and have a few anyway.
        """
        found = self.own.matching(terms, types, limit, notes=notes, nodes=nodes, days=days)
        least = _LEAST_NODES if nodes else _LEAST_CANDIDATES
        share = min(limit, max(least, (limit - len(found)) // len(self.layers)))
        for layer in self.members[1:]:
            own = layer.view.matching(terms, types, share, notes=notes, nodes=nodes, days=days)
            found += layer.places(own)
        return found

    def places_with_role(self, role: str, types: Collection[str]) -> list[Place]:
        found = (
            member.places(member.view.places_with_role(role, types)) for member in self.members
        )
        return [place for places in found for place in places]

    def versions(
        self, types: Collection[str], days: tuple[str, str] | None
    ) -> dict[int, NoteVersion]:
        return {
            member.first_row + row: version
            for member in self.members
            for row, version in member.view.versions(member.searched(types), days).items()
        }

    def _at(self, row: int) -> Member:
        return self.members[rank_of(row)]

    def _named(self, name: str) -> tuple[Member, str]:
        """Return the bank that an id or a name is in, and the name that it has there."""
        layer = self.layer_of_id(name)
        member = next(member for member in self.members if member.name == layer)
        return member, name.removeprefix(member.prefix)

    def _shown(self, member: Member, note: Note) -> Note:
        shown = member.shown(note)
        self._originals[shown.row] = note
        return shown

    def _from_all(self, find: Callable[[Member], Iterable[Note]]) -> list[Note]:
        return [self._shown(member, note) for member in self.members for note in find(member)]

    def _related(self, note: Note, find: Callable[[View, Note], list[Note]]) -> list[Note]:
        return [self._shown(self._at(note.row), other) for other in find(*self.home(note))]


def _qualified(content: Content, member: Member) -> Content:
    """Return a derived note's content with the ids of its sources as the stack has them."""
    if not content.draws_on:
        return content
    from pensieve.claims import cited_text

    body = content.body
    for name in {citation.id for citation in cited_text.footnotes(body).values()}:
        body = body.replace(f"]: `{name}`: ", f"]: `{member.prefix}{name}`: ")
    draws_on = tuple((member.prefix + name, digest) for name, digest in content.draws_on)
    return content._replace(body=body, draws_on=draws_on)

"""The anchor of a model's question: nothing that bears on it has come since the model was written."""

from collections.abc import Iterator, Sequence

from pensieve.bank.meanings import CHANGED
from pensieve.bank.note import ENTRY_TYPES, OBSERVATION, Note, Passage
from pensieve.deps import seen, watch_rule
from pensieve.deps.watch_rule import WordBag
from pensieve.formats import migrations, roles
from pensieve.record import Record
from pensieve.search.anchor import Anchor, Doubt
from pensieve.search.audience import likely_quotable_by, quotable_by
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View

_NOTES_RECORDED = 500  # In a larger scope, only the notes near the question are recorded as seen.
_DEPTH_RECORDED = 3  # More passages are recorded than watched, so a shift in rank is no change.


class Watch(Record):
    """Which notes matter to a question."""

    query: str
    types: Sequence[str]
    is_total: bool  # Every note in scope matters, whatever its words.

    def passages(self, view: View, most: int = watch_rule.MOST) -> list[Hit]:
        """Return a hit on each passage that bears on the question."""

        def work_out() -> list[str]:
            candidates = {
                f"{at} {note.id}": _words_of(note, passage)
                for note, passages in view.passages(self.types)
                for at, passage in enumerate(passages)
                if _is_evidence(passage)
            }
            return watch_rule.watched(self.query, candidates, most)

        found = view.memo.remembered(self._key(view, most), work_out)
        places = (place.split(" ", 1) for place in found)
        return [Hit(view, note, int(at)) for at, name in places if (note := view.get(name))]

    def whole_notes(self, view: View) -> set[str]:
        """Return the ids of the notes that an older model watched, which knew no passages."""

        def work_out() -> list[str]:
            notes = {}
            for note in view.notes(self.types):
                labels = [note.title, *(note.tags or ())]
                if note.type == "decision":
                    labels.append(note.type)
                notes[note.id] = WordBag(" ".join(labels), view.content(note).body)
            return watch_rule.watched_notes(self.query, notes)

        return set(view.memo.remembered(self._key(view, "notes"), work_out))

    def linking_to(self, view: View, cited: Sequence[str]) -> list[Note]:
        """Return the notes that link to a cited note, or replace one of its facts."""
        found = []
        for note in view.each(cited):
            for fact in view.sources(note) if note.type == OBSERVATION else ():
                found += view.successors(fact)
        for target in (note for name in cited for note in view.meanings(name) if note.id == name):
            found += (one.note for one in view.neighbours(target) if not one.outgoing)
        return [note for note in found if note.type in self.types]

    def records_every_note(self, view: View) -> bool:
        return self.is_total or len(view.notes(self.types)) <= _NOTES_RECORDED

    def marks(self, view: View, cited: Sequence[Note]) -> set[str]:
        """Return what a model that is written now records as seen."""
        near = self.passages(view, watch_rule.MOST * _DEPTH_RECORDED)
        linked = [] if self.is_total else self.linking_to(view, [note.id for note in cited])
        notes = [*cited, *linked, *(hit.note for hit in near)]
        if self.records_every_note(view):
            notes += view.notes(self.types)
        hits = [*near, *(hit for note in linked for hit in Hit.all_in(view, note))]
        found = {seen.of_passage(hit.note, hit.passage) for hit in hits if hit.is_of_an_entry}
        for note in notes:
            found |= {seen.mark(note.id, note.hash), *seen.of_facts(view, note)}
        return found

    def _key(self, view: View, depth: object) -> str:
        return f"watched {depth} {view.scope} {sorted(view.hidden)} {self.types} {self.query}"


class Search(Anchor):
    """The notes that mattered to a model's question, by their marks."""

    kind = "search"
    model: Note
    watch: Watch
    cited: Sequence[str]
    marks: frozenset[str]

    def doubts(self, view: View) -> Iterator[Doubt]:
        """Judge it as a clone would. A note that git ignores is no news, and must hide none."""
        likely = likely_quotable_by(view, self.model)
        unseen = self._unseen(likely)
        quotable = quotable_by(view, self.model) if unseen else likely
        if quotable.hidden != likely.hidden:  # Git has come to ignore a note since it was asked.
            unseen = self._unseen(quotable)
        for note in sorted(unseen, key=lambda note: note.id):
            yield Doubt(self, CHANGED, note.id, f"{note.id} is new or changed")

    def _unseen(self, view: View) -> set[Note]:
        unseen = {*self._new_notes(view), *self._with_new_passages(view)}
        if unseen and migrations.saw_less(view.content(self.model).meta):
            return self._new_to_an_older_model(view, unseen)
        return unseen

    def _new_notes(self, view: View) -> Iterator[Note]:
        """Yield the unseen notes among those that are watched whole."""
        watch = self.watch
        whole = view.notes(watch.types) if watch.is_total else watch.linking_to(view, self.cited)
        for note in whole:
            if note.id not in self.cited and not seen.includes(view, self.marks, note):
                if self._has_news(view, note):
                    yield note

    def _has_news(self, view: View, note: Note) -> bool:
        """Whether a note that was not seen in this version has anything that a model could use."""
        content = view.content(note)
        if note.type not in ENTRY_TYPES or any(link.kind == "supersedes" for link in content.links):
            return True
        new = (one for one in content.passages if seen.of_passage(note, one) not in self.marks)
        return any(map(_is_evidence, new))

    def _with_new_passages(self, view: View) -> Iterator[Note]:
        """Yield the notes with an unseen passage that bears on the question."""
        for hit in self.watch.passages(view):
            note = hit.note
            is_told = note.id in self.cited and not hit.is_of_an_entry  # As a changed source.
            if not (is_told or seen.includes(view, self.marks, note)):
                if seen.of_passage(note, hit.passage) not in self.marks:
                    yield note

    def _new_to_an_older_model(self, view: View, unseen: set[Note]) -> set[Note]:
        """Return the notes that the model's release would have recorded, had they been there."""
        unseen = {note for note in unseen if not migrations.is_newly_read(note.path)}
        if self.watch.records_every_note(view):
            return unseen
        near = self.watch.whole_notes(view)
        return {note for note in unseen if note.id in near or _is_a_successor(view, note)}


def _is_evidence(passage: Passage) -> bool:
    """Whether a new passage could matter to a model. A changelog's entry or a list of links cannot."""
    return passage.role not in (roles.HISTORY, roles.ASIDE) and not passage.is_chunk


def _is_a_successor(view: View, note: Note) -> bool:
    return any(link.kind in ("supersedes", "replaces") for link in view.content(note).links)


def _words_of(note: Note, passage: Passage) -> WordBag:
    labels = [note.title if passage.role or not passage.headings else passage.heading, passage.role]
    if note.type == "decision" and passage.role in roles.CONCLUSIONS:
        labels.append("decision")
    context = [note.title, *passage.headings, *(note.tags or ())]
    return WordBag(" ".join(labels), " ".join([passage.text, *context]))

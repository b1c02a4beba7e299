"""`Hit`: a passage on its way to a reader. Every finder returns these.

`Ranker.by_words`, `concerns.by_path`, `known_errors.by_error` and `by_time.by_period` find hits,
`deps/notes.py` gives them their doubts, and `api/quoted.py` makes the public results of them.
A file stores no hit, but only a few words or a hash by which to find its passage again.
"""

from pensieve.bank.meanings import wording_of
from pensieve.bank.note import BETWEEN_HEADINGS, ENTRY_TYPES, Note, Passage
from pensieve.formats import roles
from pensieve.record import Record
from pensieve.search.anchor import Doubt, messages
from pensieve.search.note_terms import PassageTerms
from pensieve.search.ranking.weights import Signals
from pensieve.search.view import Place, View

PITFALL, NEXT = "pitfall", "next"  # The `via` of a warning, and of a step to take.
_UNPLACED = -1
_LABELS = {
    roles.REJECTED: "Alternative considered",
    roles.CAUSE: "Cause",
    roles.SYMPTOM: "Symptom",
    roles.CONTEXT: "Background",
    roles.HISTORY: "Changelog",
}


class Hit(Record):
    """A passage of a note, or a line that leads to one, with how it was found and is to be shown.

    Its text is read only when it is asked for, since most hits are scored and then dropped.
    """

    view: View  # Of the bank that it is from.
    note: Note
    position: int  # Among the note's passages.
    role: str = ""
    # How well it fits a question, if a ranker found it.
    score: float = 0.0
    signals: Signals = Signals()
    held: frozenset[str] = frozenset()  # The question's terms in it, its headings and its title.
    words: int = 0  # How many of the question's words those terms are.
    via: str = ""  # Why it is given, if not for its words: as a "maxim" or a "fix", for example.
    excerpt: Passage | None = None  # A part that stands for the passage, such as a list's item.
    wording: str = ""  # What is shown in place of its text: its start, or a reader's own words.
    caption: str | None = None  # What is shown in place of its usual label.
    doubts: tuple[Doubt, ...] = ()  # Those that bear on its words, once `with_doubts` has looked.

    @classmethod
    def saying(
        cls, view: View, note: Note, text: str, line: int = 1, caption: str | None = None
    ) -> "Hit":
        """Return a hit on words from a line of a note, such as a fact's sentence or a title."""
        return cls(view, note, _UNPLACED, excerpt=Passage(text, line), caption=caption)

    @classmethod
    def naming(cls, view: View, note: Note, text: str, caption: str | None = None) -> "Hit":
        """Return a hit on a note as a whole, with a text about it. Its line is 0."""
        return cls.saying(view, note, text, 0, caption)

    @classmethod
    def all_in(cls, view: View, note: Note) -> "list[Hit]":
        """Return an unscored hit on each of a note's passages."""
        passages = enumerate(view.content(note).passages)
        return [cls(view, note, at, passage.role) for at, passage in passages]

    def whole(self) -> "Hit":
        """Return a hit on all of the passage that this one is a part of, or rests on."""
        passages = self.siblings()
        if self.is_of_a_passage:
            return passages[self.position]
        on_the_line = [hit for hit in passages if hit.line == self.line]
        quoted = self.view.content(self.note).passages_with(self.text)
        holding = [hit for hit in passages if hit.passage in quoted]
        both = [hit for hit in holding if hit in on_the_line]
        return (both or holding or on_the_line or passages)[0]

    def siblings(self) -> "list[Hit]":
        """Return a hit on each passage of its note, its own among them."""
        return self.all_in(self.view, self.note)

    def __eq__(self, other: object) -> bool:
        """Whether both show the same words from the same place, however they were found."""
        if not isinstance(other, Hit) or self.position != other.position:
            return False
        return (self.note, self.excerpt, self.wording) == (other.note, other.excerpt, other.wording)

    def __hash__(self) -> int:
        return hash(self.place)

    @property
    def place(self) -> Place:
        """The note's row and the passage's position, which identify it to any ranker."""
        return self.note.row, self.position

    @property
    def is_of_a_passage(self) -> bool:
        """Whether it has a position. One that `saying` made has only a line."""
        return self.position != _UNPLACED

    @property
    def is_of_an_entry(self) -> bool:
        return self.note.type in ENTRY_TYPES

    @property
    def passage(self) -> Passage:
        return self.excerpt or self.view.content(self.note).passages[self.position]

    @property
    def terms(self) -> PassageTerms:
        """Its passage as the index has it, which is quicker to get than its text."""
        return self.view.terms(self.note.row)[self.position]

    @property
    def text(self) -> str:
        return self.wording or self.passage.text

    @property
    def line(self) -> int:
        return self.passage.line

    @property
    def heading(self) -> str | None:
        """For a passage of an entry, its place as "Title › Section › Subsection"."""
        if not (self.is_of_a_passage and self.is_of_an_entry):
            return None
        return BETWEEN_HEADINGS.join(dict.fromkeys([self.note.title, *self.passage.headings]))

    @property
    def drift(self) -> tuple[str, ...]:
        """The messages of its doubts."""
        return tuple(messages(self.doubts))

    @property
    def label(self) -> str | None:
        """What a reader must know before its words, such as "Retired" or "Cause, code changed"."""
        label = self.caption or self._usual_label()
        if not self.doubts:
            return label
        mark = wording_of(self.drift).label
        return f"{label}, {mark.lower()}" if label else mark

    def _usual_label(self) -> str | None:
        if not self.is_of_a_passage:
            return None
        if self.note.retired:
            return "Retired"
        usual = _LABELS.get(self.passage.role)
        if usual and roles.of_label(self.passage.text):
            usual = None  # The text opens with a label of its own.
        return self.note.label or usual

    @property
    def id(self) -> str:
        """The note's id, as its bank gives it out."""
        return self.view.bank.shown_id(self.note.id)

    @property
    def path(self) -> str:
        """The note's path from the project's root, or an absolute one if its bank is elsewhere."""
        return self.view.bank.given_path(self.note.path)

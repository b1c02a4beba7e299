"""A statement of a fact: how a passage is split into them, and the keys that the index files them by."""

from collections.abc import Iterator
from functools import lru_cache

from pensieve.bank import files
from pensieve.bank.note import OBSERVATION, Content, Note, Passage
from pensieve.formats.claims.cited_text import Citation, cite
from pensieve.record import Record
from pensieve.text import changes, sentences, speakers

HASH_CHARS = 8  # In a name.
_WHOLE_CHARS = 700


class Statement(Record):
    """One sentence of a fact, or one list or piece of code."""

    text: str
    source: str  # The fact's id.
    date: str
    moment: str = ""  # In UTC. It tells apart statements of the same day.
    event: bool = False  # It reports an event, not a state that could change.
    replaces: tuple[str, ...] = ()  # The ids of the facts that its own fact replaces.
    position: tuple[int, int] = (1, 0)  # Its passage's line, and its place in that passage.
    quoted_from: int = 0  # Where the quote starts, after a speaker's label that was added.
    # The names of the earlier statements that a reader says it repeats, and replaces.
    same_as: tuple[str, ...] = ()
    ends: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    is_spoken: bool = False  # It is from a conversation.
    is_guessed_past: bool = False  # Only an observation says so, by a rule that is gone.
    known_as: str = ""  # Its name, which stays when a label is added to its text or that is masked.

    @property
    def name(self) -> str:
        return self.known_as or _name_of(self.source, self.text)

    @property
    def line(self) -> int:
        return self.position[0]

    @property
    def piece(self) -> tuple[str, int, int]:
        """What was said in one breath: a passage or, in a conversation, a sentence."""
        return self.source, self.line, self.position[1] if self.is_spoken else 0

    @property
    def is_by_a_machine(self) -> bool:
        """Whether it is from an assistant's turn, and so states nothing about the user."""
        return self.is_spoken and speakers.is_machine(self.text)

    @property
    def occasion(self) -> str:
        """Its day, if it tells what happened. The same words on another day tell of something else."""
        return self.date if self.event or changes.wording(self.text).past else ""

    @property
    def ties(self) -> tuple[str, ...]:
        """The fact ids and statement names that it is recorded to repeat or replace."""
        return *self.replaces, *self.same_as, *self.ends

    @property
    def citation(self) -> Citation:
        return cite(self.source, self.text[self.quoted_from :])

    @property
    def order(self) -> tuple[str, str, str, tuple[int, int]]:
        return self.date, self.moment, self.source, self.position


def split(note: Note, content: Content, passage: Passage) -> Iterator[Statement]:
    """Yield a passage's statements, without what other files say of them."""
    if passage.is_chunk:
        return
    is_spoken = bool(content.meta.get("conversation"))
    written = passage.text.removeprefix(passage.added_label)
    speaker = speakers.label(written) if is_spoken else ""
    for at, sentence in enumerate(_sentences(note, written)):
        label = speaker if at else ""  # The first sentence has it already.
        yield Statement(
            text=passage.added_label + label + sentence,
            source=note.id,
            date=note.date,
            moment=content.moment,
            event=note.type == "experience",
            position=(passage.line, at),
            quoted_from=len(passage.added_label + label),
            tags=note.tags or (),
            is_spoken=is_spoken,
            known_as=_name_of(note.id, label + sentence),
        )


def keys(statement: Statement) -> Iterator[tuple[str, str]]:
    """Yield the pairs of keys that a statement is filed by. A look-up must have both of a pair.

    It is found by its name, by its words, and by the `term_keys` of a statement that it may end.
    """
    yield from ((key, key) for key in (statement.name, *word_keys(statement)))
    if needed := changes.terms_of_what_it_ends(statement.text):
        yield _term_key(statement, needed[0]), _term_key(statement, needed[-1])


def word_keys(statement: Statement) -> Iterator[str]:
    """Return the keys that a statement shares with those that repeat or deny it."""
    wording = changes.wording(statement.text)
    words = " ".join(wording.stems) or statement.text
    # A state has no day, and an event may deny a state.
    days = {statement.occasion, ""} if wording.negated else {statement.occasion}
    return (f"{statement.tags} {day} says {words}" for day in days)


def term_keys(statement: Statement) -> set[str]:
    """Return the keys that find the statements which may give up this one's value."""
    return {_term_key(statement, term) for term in changes.wording(statement.text).terms}


def _term_key(statement: Statement, term: str) -> str:
    return f"{statement.tags} ends {term}"


@lru_cache(maxsize=32768)
def _name_of(fact_id: str, text: str) -> str:
    return f"{fact_id}#{files.digest(text, HASH_CHARS)}"


def _sentences(note: Note, text: str) -> list[str]:
    """Split a passage into sentences. A list or a piece of code stays whole."""
    if "\n" in text:
        return [text]
    if note.type == OBSERVATION:  # A line that a person added to its list.
        text = text.removeprefix("- ")
    return [sentences.shorten(sentence, _WHOLE_CHARS) for sentence in sentences.standalone(text)]

"""Splitting facts into statements, and finding the statements that a claim cites."""

from collections.abc import Iterable

from pensieve.bank.note import OBSERVATION, Content, Note, Passage
from pensieve.claims.cited_text import Citation, Claim, cite
from pensieve.facts import judgements, small_talk
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text import changes, sentences, speakers
from pensieve.text.languages import is_chinese
from pensieve.text.secrets import find_secret
from pensieve.text.sentences import squash

_WHOLE_CHARS, _LAST_PASSAGES = 700, 20
_LONG_FACT_CHARS, _OPENING = 1500, 8  # Of a longer fact, only the opening statements are notable.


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

    @property
    def name(self) -> str:
        return judgements.name_of(self.source, self.text)

    @property
    def line(self) -> int:
        return self.position[0]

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


def in_order(statements: Iterable[Statement]) -> list[Statement]:
    """Sort statements, oldest first."""
    return sorted(statements, key=lambda statement: statement.order)


def when(view: View, note: Note) -> tuple[str, str]:
    """Return a fact's sort key: the day that it is about, and its time in UTC."""
    return note.date, view.content(note).moment


def of_passage(view: View, note: Note, passage: Passage) -> list[Statement]:
    if passage.is_chunk:
        return []
    content, judged = view.content(note), judgements.of(view)
    replaced = tuple(other.id for other in view.predecessors(note))
    speaker = speakers.label(passage.text) if content.meta.get("conversation") else ""
    found = []
    for at, sentence in enumerate(_sentences(note, passage.text)):
        label = speaker if at else ""  # The first sentence has it already.
        same_as, ends = judged.earlier(note.id, label + sentence)
        statement = Statement(
            text=label + sentence,
            source=note.id,
            date=note.date,
            moment=content.moment,
            event=note.type == "experience",
            replaces=replaced,
            position=(passage.line, at),
            quoted_from=len(label),
            same_as=same_as,
            ends=ends,
        )
        found.append(statement)
    return found


def of_note(view: View, note: Note) -> list[Statement]:
    """Return all of a fact's statements. They are worked out once for each snapshot."""
    known: dict[object, list[Statement]] = view.moment.statements
    key = note.row, view.days
    if key not in known:
        passages = view.content(note).passages
        known[key] = [one for passage in passages for one in of_passage(view, note, passage)]
    return known[key]


def named(view: View, name: str) -> Statement | None:
    """Return the statement with this name, unless its fact is gone or no longer says it."""
    fact = view.get(judgements.fact_of(name))
    return next((one for one in of_note(view, fact) if one.name == name), None) if fact else None


def is_an_event(statement: Statement) -> bool:
    """Whether a statement tells what happened once, which no later change can end."""
    wording = changes.wording(statement.text)
    is_in_the_past = wording.past and not is_chinese(statement.text)  # 了 also starts a state.
    return statement.event or (is_in_the_past and not wording.reports_change)


def notable(view: View, fact: Note) -> list[Statement]:
    """Return the statements worth consolidating: no small talk, and nothing like a credential."""
    content = view.content(fact)
    secret = {passage.line for passage in content.passages if find_secret(passage.text)}
    by_text = {one.text: one for one in of_note(view, fact) if one.line not in secret}
    found = [statement for statement in by_text.values() if not _is_small_talk(content, statement)]
    return found[:_OPENING] if _is_a_long_text(content) else found


def is_notable(view: View, statement: Statement) -> bool:
    """Whether `notable` has this statement, found without splitting a whole conversation."""
    fact = view.get(statement.source)
    if fact is None or fact.type == OBSERVATION:
        return False
    if view.content(fact).meta.get("conversation"):
        return not (_is_small_talk(view.content(fact), statement) or find_secret(statement.text))
    return statement in notable(view, fact)


def last_notable(view: View, fact: Note) -> list[Statement]:
    """Return a list of the last notable statement near a fact's end, if there is one."""
    for passage in reversed(view.content(fact).passages[-_LAST_PASSAGES:]):
        if found := [one for one in of_passage(view, fact, passage) if is_notable(view, one)]:
            return found[-1:]
    return []


def observations_of(view: View, statement: Statement) -> list[Note]:
    """Return the up-to-date observations that may hold a statement."""
    return view.observations_quoting(statement.source, statement.citation.quote)


def behind(view: View, claim: Claim, fact_ids: Iterable[str]) -> list[Statement]:
    """Return the statements of these facts that a claim cites, or counts as repeats."""
    found: list[Statement] = []
    for fact_id in fact_ids:
        quotes = [citation.quote for citation in claim.citations if citation.id == fact_id]
        may_repeat_it = claim.proof > len(claim.citations)
        if (quotes or may_repeat_it) and (fact := view.get(fact_id)):
            found += (one for one in _quoting(view, fact, quotes) if is_cited(one, claim))
    return found


def is_cited(statement: Statement, claim: Claim) -> bool:
    text = squash(statement.text)
    for quote in (squash(c.quote) for c in claim.citations if c.id == statement.source):
        if quote in text or text in quote:
            return True
    return claim.proof > len(claim.citations) and changes.repeats(statement.text, claim.text)


def _is_small_talk(fact: Content, statement: Statement) -> bool:
    if small_talk.is_a_pleasantry(statement.text):
        return True
    is_as_spoken = fact.meta.get("conversation") and "original" not in fact.meta
    return bool(is_as_spoken) and small_talk.is_small_talk(statement.text)


def _is_a_long_text(fact: Content) -> bool:
    is_split = "original" in fact.meta or fact.meta.get("conversation")
    return not is_split and len(fact.body) > _LONG_FACT_CHARS


def _quoting(view: View, fact: Note, quotes: Iterable[str]) -> list[Statement]:
    """Return the statements of the passages that hold these quotes, or else all of the fact's.

    A conversation has thousands of passages, so only those that are needed are split.
    """
    passages = view.content(fact).passages
    holding = {passage for quote in quotes for passage in passages if quote in passage.text}
    found = [statement for passage in holding for statement in of_passage(view, fact, passage)]
    return in_order(found) or of_note(view, fact)


def _sentences(note: Note, text: str) -> list[str]:
    """Split a passage into sentences. A list or a piece of code stays whole."""
    if "\n" in text:
        return [text]
    if note.type == OBSERVATION:  # A line that a person added to its list.
        text = text.removeprefix("- ")
    return [sentences.shorten(sentence, _WHOLE_CHARS) for sentence in sentences.standalone(text)]

"""Splitting facts into statements, and finding the statements that a claim cites."""

from collections.abc import Iterable, Iterator

from pensieve.bank.note import OBSERVATION, Note, Passage
from pensieve.facts import judgements
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Citation, Claim, cite
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text import changes, sentences, speakers
from pensieve.text.secrets import WITHHELD, find_secret, masked
from pensieve.text.sentences import squash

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
    observation: str = ""  # The id of the observation through which it was found, if any.
    is_guessed_past: bool = False  # Only that observation says so, by a rule that is gone.
    known_as: str = ""  # Its name, which stays when a label is added to its text or that is masked.

    @property
    def name(self) -> str:
        return self.known_as or judgements.name_of(self.source, self.text)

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
    is_spoken = bool(content.meta.get("conversation"))
    written = passage.text.removeprefix(passage.added_label)
    speaker = speakers.label(written) if is_spoken else ""
    found = []
    for at, sentence in enumerate(_sentences(note, written)):
        label = speaker if at else ""  # The first sentence has it already.
        name = judgements.name_of(note.id, label + sentence)
        same_as, ends = judged.earlier(name)
        statement = Statement(
            text=passage.added_label + label + sentence,
            source=note.id,
            date=note.date,
            moment=content.moment,
            event=note.type == "experience",
            replaces=replaced,
            position=(passage.line, at),
            quoted_from=len(passage.added_label + label),
            same_as=same_as,
            ends=ends,
            tags=note.tags or (),
            is_spoken=is_spoken,
            known_as=name,
        )
        found.append(statement)
    return found


def of_note(view: View, note: Note) -> list[Statement]:
    """Return all of a fact's statements. They are worked out once for each way of viewing them."""

    def work_out() -> list[Statement]:
        passages = view.content(note).passages
        return [one for passage in passages for one in of_passage(view, note, passage)]

    # What a fact replaces depends on the verdicts, and on which others the view shows.
    shown = view.scope, view.hidden, view.shows_retired, view.days
    return view.moment.once(("statements", note.row, judgements.of(view), shown), work_out)


def named(view: View, name: str) -> Statement | None:
    """Return a person's statement with this name, unless its fact is gone or no longer says it."""
    fact = view.get(judgements.fact_of(name))
    found = (one for one in of_note(view, fact) if one.name == name) if fact else ()
    return next((one for one in found if not one.is_by_a_machine), None)


def notable(view: View, fact: Note) -> list[Statement]:
    """Return all that a person says in a fact, once each, except passages with a credential."""
    secret = _secret_passages(view, fact)
    return [one for one in _by_people(view, fact) if one.line not in secret]


def readable(view: View, fact: Note) -> list[Statement]:
    """Return all that a person says in a fact, once each, masked so that a reader may see it."""
    secret = _secret_passages(view, fact)
    found = []
    for one in _by_people(view, fact):
        if one.line in secret and one.text[one.quoted_from :] not in secret[one.line]:
            one = one._replace(text=masked(one.text) if find_secret(one.text) else WITHHELD)
        found.append(one)
    return found


def _by_people(view: View, fact: Note) -> Iterable[Statement]:
    return {one.name: one for one in of_note(view, fact) if not one.is_by_a_machine}.values()


def _secret_passages(view: View, fact: Note) -> dict[int, str]:
    """Return the masked text of each passage with a credential, by its line."""
    passages = view.content(fact).passages
    return {one.line: masked(one.text) for one in passages if find_secret(one.text)}


def observations_of(view: View, statement: Statement) -> list[Note]:
    """Return the up-to-date observations that may hold a statement."""
    return view.observations_quoting(statement.source, statement.citation.quote)


def of_observation(view: View, observation: Note) -> list[Statement]:
    """Return the statements that an observation groups."""
    found = (one for _, cited in by_claim(view, observation) for one in cited)
    return list({statement.name: statement for statement in found}.values())


def by_claim(view: View, observation: Note) -> Iterator[tuple[Claim, list[Statement]]]:
    """Yield each claim of an observation with the statements behind it, oldest first."""
    sources = view.sources(observation)
    for claim in cited_text.read(view.content(observation).body):
        yield claim, in_order(behind(view, claim, sources))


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

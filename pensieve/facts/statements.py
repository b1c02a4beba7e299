"""Splitting facts into statements, and grouping those into histories of current and past values."""

from collections.abc import Iterable, Iterator, Sequence

from pensieve.bank.note import FACT_TYPES, OBSERVATION, Note, Passage
from pensieve.claims import cited_text
from pensieve.claims.cited_text import Citation, Claim, cite
from pensieve.facts import changes
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text import sentences, speakers
from pensieve.text.sentences import squash

_CITATIONS = 5  # Of one claim. Further repeats are only counted.
_WHOLE_CHARS = 700


class Statement(Record):
    """One sentence of a fact, or one list or piece of code."""

    text: str
    source: str
    date: str
    moment: str = ""  # In UTC. It tells apart statements of the same day.
    event: bool = False  # It reports an event, not a state that could change.
    replaces: tuple[str, ...] = ()  # The fact ids or statement keys that it replaces.
    line: int = 1
    same_as: str = ""  # The key of a statement that an LLM says it repeats.
    quoted_from: int = 0  # Where the quote starts, after a speaker's label that was added.

    @property
    def key(self) -> str:
        return f"{self.source}\n{self.text}"

    @property
    def ties(self) -> list[str]:
        """The fact ids and statement keys that this statement is recorded to repeat or replace."""
        return [*self.replaces, self.same_as] if self.same_as else list(self.replaces)

    @property
    def tied_facts(self) -> list[str]:
        return [name.partition("\n")[0] for name in self.ties]

    @property
    def citation(self) -> Citation:
        return cite(self.source, self.text[self.quoted_from :])

    @property
    def order(self) -> tuple[str, str, str, int]:
        return self.date, self.moment, self.source, self.line


class FactHistory(Record):
    """A claim that is currently true, with the earlier claims that it replaced."""

    claims: list[Claim]  # The current claim, then those that it replaced, newest first.
    statements: list[Statement]  # The statements that support the current claim.
    observation: str = ""  # The id of the observation that records this history, if any.

    @property
    def latest(self) -> Statement:
        return max(self.statements, key=lambda statement: statement.order)

    @property
    def sources(self) -> set[str]:
        return {citation.id for citation in cited_text.citations(self.claims)}

    def tells_of(self, statement: Statement) -> bool:
        """Whether the statement supports the current claim or one of the replaced claims."""
        if any(statement.key == own.key for own in self.statements):
            return True
        return any(is_cited(statement, claim) for claim in self.claims[1:])


def when(view: View, note: Note) -> tuple[str, str]:
    """Return a fact's sort key: the day that it is about, and its time in UTC."""
    return note.date, view.content(note).moment


def of_passage(view: View, note: Note, passage: Passage) -> list[Statement]:
    if passage.is_chunk:
        return []
    content = view.content(note)
    base = Statement(
        text="",
        source=note.id,
        date=note.date,
        moment=content.moment,
        event=note.type == "experience",
        replaces=tuple(other.id for other in view.predecessors(note)),
        line=passage.line,
    )
    texts = _sentences(note, passage.text)
    speaker = speakers.label(passage.text) if content.meta.get("conversation") else ""
    first = [base._replace(text=text) for text in texts[:1]]
    rest = [base._replace(text=speaker + text, quoted_from=len(speaker)) for text in texts[1:]]
    return first + rest


def of_note(view: View, note: Note) -> list[Statement]:
    passages = view.content(note).passages
    return [statement for passage in passages for statement in of_passage(view, note, passage)]


def is_cited(statement: Statement, claim: Claim) -> bool:
    text = squash(statement.text)
    for quote in (squash(c.quote) for c in claim.citations if c.id == statement.source):
        if quote in text or text in quote:
            return True
    return claim.proof > len(claim.citations) and changes.repeats(statement.text, claim.text)


def fold(statements: Iterable[Statement], settled: Sequence[FactHistory] = ()) -> list[FactHistory]:
    """Group statements into histories, newest first. `settled` ones are not compared again."""
    histories = list(settled)
    for statement in sorted(statements, key=lambda statement: statement.order):
        same = next((history for history in histories if _is_repeat(statement, history)), None)
        ended = [history for history in _ended_by(statement, histories) if history is not same]
        histories = [
            history for history in histories if history is not same and history not in ended
        ]
        histories.append(_continued(statement, same, ended))
    return _newest_first(histories)


def histories(view: View, statements: Sequence[Statement]) -> list[FactHistory]:
    """Return the histories that these statements belong to, newest first.

    Histories that an observation records are used as they are. Nothing is merged across tag sets.
    """
    settled: dict[tuple[str, ...], list[FactHistory]] = {}
    loose: dict[tuple[str, ...], list[Statement]] = {}
    for statement in _with_successors(view, statements):
        note = view.require(statement.source)
        tags = note.tags or ()
        known = settled.setdefault(tags, [])
        home = _observed_history(view, note, statement)
        if home is None:
            loose.setdefault(tags, []).append(statement)
        elif home not in known:
            known.append(home)
    found = []
    for tags, known in settled.items():
        found += fold(loose.get(tags, ()), known)
    return _newest_first(found)


def of_sources(view: View, observation: Note) -> list[Statement]:
    """Return the statements of the facts that an observation draws on."""
    facts = filter(None, map(view.get, view.sources(observation)))
    return [statement for fact in facts for statement in of_note(view, fact)]


def of_observation(view: View, note: Note) -> list[FactHistory]:
    """Parse an observation into histories. A replaced claim belongs to the current one above it."""
    fact_statements = of_sources(view, note)
    groups: list[list[Claim]] = []
    for claim in cited_text.read(view.content(note).body):
        if is_edited(view, note, claim):  # A person's words must not pass for the fact's.
            original = (
                statement.text for statement in fact_statements if is_cited(statement, claim)
            )
            claim = claim._replace(text=next(original, claim.text))
        if claim.until and groups:
            groups[-1].append(claim)
        else:
            groups.append([claim])
    found = []
    for claims in groups:
        if behind := [statement for statement in fact_statements if is_cited(statement, claims[0])]:
            found.append(FactHistory(claims, behind, note.id))
    return found


def is_edited(view: View, observation: Note, claim: Claim) -> bool:
    """Whether a generated claim was edited: it no longer quotes its fact, which is unchanged."""
    if not view.content(observation).meta["verbatim"]:  # An LLM's wording would look like an edit.
        return False
    fact = view.get(claim.citations[0].id) if claim.citations else None
    if fact is None or fact.hash != view.sources(observation).get(fact.id):
        return False
    if any(statement.text == claim.text for statement in of_note(view, fact)):
        return False
    return not view.content(fact).says(claim.text.partition("\n")[0].removesuffix("…"))


def _sentences(note: Note, text: str) -> list[str]:
    """Split a passage into sentences. A list or a piece of code stays whole."""
    if "\n" in text:
        return [text]
    if note.type == OBSERVATION:  # A line that a person added to its list.
        text = text.removeprefix("- ")
    return [sentences.shorten(sentence, _WHOLE_CHARS) for sentence in sentences.standalone(text)]


def _newest_first(histories: Iterable[FactHistory]) -> list[FactHistory]:
    return sorted(histories, key=lambda history: history.latest.order, reverse=True)


def _observed_history(view: View, fact: Note, statement: Statement) -> FactHistory | None:
    for observation in view.observations_of(fact):
        for history in of_observation(view, observation):
            if any(is_cited(statement, claim) for claim in history.claims):
                return history
    return None


def _continued(
    statement: Statement, same: FactHistory | None, ended: Sequence[FactHistory]
) -> FactHistory:
    """Return the history after `statement` repeats `same`, if given, and replaces `ended`."""
    if same:
        claims = [_repeated(same.claims[0], statement), *same.claims[1:]]
    else:
        citations = (statement.citation,)
        claims = [Claim(statement.text, citations, date=statement.date, changed=bool(ended))]
    for history in ended:
        claims += (claim._replace(until=claim.until or statement.date) for claim in history.claims)
    return FactHistory(claims, [*same.statements, statement] if same else [statement])


def _with_successors(view: View, statements: Sequence[Statement]) -> Iterator[Statement]:
    """Yield the statements, and the first of each fact that is recorded as replacing them."""
    waiting, seen = list(statements), set()
    for statement in waiting:  # The loop appends to this list.
        if statement not in seen:
            seen.add(statement)
            yield statement
            for successor in view.successors(statement.source):
                if successor.type in FACT_TYPES:
                    waiting += of_note(view, successor)[:1]


def _ended_by(statement: Statement, histories: Sequence[FactHistory]) -> list[FactHistory]:
    named = [history for history in histories if _is_named_by(statement, history)]
    states = [history for history in histories if _is_an_earlier_state(history, statement)]
    certain = [state for state in states if changes.replaces(statement.text, state.claims[0].text)]
    if len(certain) > 1:  # It is ambiguous which one is replaced.
        certain = []
    returned = [state for state in states if _comes_back(statement, state)]
    return [history for history in histories if history in (*named, *certain, *returned)]


def _is_named_by(statement: Statement, history: FactHistory) -> bool:
    names = (name for old in history.statements for name in (old.source, old.key))
    return any(name in statement.replaces for name in names)


def _is_an_earlier_state(history: FactHistory, statement: Statement) -> bool:
    latest = history.latest
    return not latest.event and latest.order < statement.order and latest.source != statement.source


def _comes_back(statement: Statement, history: FactHistory) -> bool:
    """Whether the statement restores a past value of the history, replacing the current one."""
    return any(changes.repeats(statement.text, past.text) for past in history.claims[1:])


def _is_repeat(statement: Statement, history: FactHistory) -> bool:
    names = (name for other in history.statements for name in (other.key, other.same_as))
    if statement.same_as and statement.same_as in names:
        return True
    if statement.event and statement.date != history.claims[0].date:
        return False  # It happened twice.
    return any(changes.repeats(statement.text, other.text) for other in history.statements[:3])


def _repeated(claim: Claim, statement: Statement) -> Claim:
    """Add a repeat to the claim's proof. The first wording stays, so the file changes little."""
    if any(citation.id == statement.source for citation in claim.citations):
        return claim
    citations = claim.citations
    # Always cite a repeat in other words, or nothing would show that it was consolidated.
    if len(citations) < _CITATIONS or not changes.repeats(statement.text, claim.text):
        citations += (statement.citation,)
    return claim._replace(citations=citations, proof=claim.proof + 1)

"""What facts say, and what that amounts to: each thing that holds now, with what it replaced."""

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
    event: bool = False  # It happened; it is not a state that could change.
    replaces: tuple[str, ...] = ()  # What it is said to end: ids of facts, or keys of statements.
    line: int = 1
    same_as: str = ""  # The key of a statement that an LLM says it repeats.
    quoted_from: int = 0  # Before this stands its speaker, whom the fact names only once.

    @property
    def key(self) -> str:
        return f"{self.source}\n{self.text}"

    @property
    def ties(self) -> list[str]:
        """The facts and statements that it is said to repeat or to end."""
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
    """One thing that holds now, with what it replaced."""

    claims: list[Claim]  # The first holds now. The rest are what it replaced, newest first.
    statements: list[Statement]  # Those that the first rests on.
    observation: str = ""  # The observation that says all this, if there is one.

    @property
    def latest(self) -> Statement:
        return max(self.statements, key=lambda statement: statement.order)

    @property
    def sources(self) -> set[str]:
        return {citation.id for citation in cited_text.citations(self.claims)}

    def tells_of(self, statement: Statement) -> bool:
        """Whether the statement is what holds now, or part of its past."""
        if any(statement.key == own.key for own in self.statements):
            return True
        return any(is_cited(statement, claim) for claim in self.claims[1:])


def when(view: View, note: Note) -> tuple[str, str]:
    """The day that a fact speaks of, and its moment in UTC, by which facts are ordered."""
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
    """Histories, newest first. `settled` ones are not judged against each other again."""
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
    """The histories that these statements belong to, newest first.

    What consolidation has settled is taken as it stands. Nothing is merged across tag sets.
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
    """The statements of the facts that an observation draws on."""
    facts = filter(None, map(view.get, view.sources(observation)))
    return [statement for fact in facts for statement in of_note(view, fact)]


def of_observation(view: View, note: Note) -> list[FactHistory]:
    """An observation's claims. Each that is past belongs to the last one above it that is not."""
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
    """Whether a generated claim has left the words of its fact, although that has not changed."""
    if not view.content(observation).meta["verbatim"]:  # An edit cannot be told from its wording.
        return False
    fact = view.get(claim.citations[0].id) if claim.citations else None
    if fact is None or fact.hash != view.sources(observation).get(fact.id):
        return False
    if any(statement.text == claim.text for statement in of_note(view, fact)):
        return False
    return not view.content(fact).says(claim.text.partition("\n")[0].removesuffix("…"))


def _sentences(note: Note, text: str) -> list[str]:
    """A list or a piece of code stays whole."""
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
    """The history of a statement that repeats `same`, if that is given, and ends the others."""
    if same:
        claims = [_repeated(same.claims[0], statement), *same.claims[1:]]
    else:
        citations = (statement.citation,)
        claims = [Claim(statement.text, citations, date=statement.date, changed=bool(ended))]
    for history in ended:
        claims += (claim._replace(until=claim.until or statement.date) for claim in history.claims)
    return FactHistory(claims, [*same.statements, statement] if same else [statement])


def _with_successors(view: View, statements: Sequence[Statement]) -> Iterator[Statement]:
    """The statements, and those of the facts that are recorded as replacing them."""
    waiting, seen = list(statements), set()
    for statement in waiting:  # It grows as it is read.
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
    if len(certain) > 1:  # It could mean either.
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
    """A value that comes back ends the one that had replaced it."""
    return any(changes.repeats(statement.text, past.text) for past in history.claims[1:])


def _is_repeat(statement: Statement, history: FactHistory) -> bool:
    names = (name for other in history.statements for name in (other.key, other.same_as))
    if statement.same_as and statement.same_as in names:
        return True
    if statement.event and statement.date != history.claims[0].date:
        return False  # It happened twice.
    return any(changes.repeats(statement.text, other.text) for other in history.statements[:3])


def _repeated(claim: Claim, statement: Statement) -> Claim:
    """The first wording stays, so that a repeat changes little in the file."""
    if any(citation.id == statement.source for citation in claim.citations):
        return claim
    citations = claim.citations
    # A repeat in other words must be cited, or nothing would show that it is accounted for.
    if len(citations) < _CITATIONS or not changes.repeats(statement.text, claim.text):
        citations += (statement.citation,)
    return claim._replace(citations=citations, proof=claim.proof + 1)

"""A fact's history: what holds now, with its repeats and what it replaced.

`fold` makes every history, from the facts' own words, their `replaces` and `judged.txt`. An
observation is a rendering of one, or of a few whose statements are relatives.
"""

from collections.abc import Iterable, Iterator, Sequence

from pensieve.bank.files import digest
from pensieve.bank.note import FACT_TYPES, OBSERVATION, Note
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.formats.statement import Statement
from pensieve.history import judgements, relatives, statements
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View
from pensieve.text import changes

_CITATIONS = 5  # Of one claim. Further repeats are only counted.
_WORDINGS = 3  # Of one claim, that a new statement is compared with.


class FactHistory:
    """A claim that holds now, with the earlier claims that it replaced."""

    def __init__(self, first: Statement, *, changed: bool) -> None:
        # The current claim, and then those that it replaced.
        self.claims = [Claim(first.text, (first.citation,), date=first.date, changed=changed)]
        self.statements = [first]  # Those that say the current claim, oldest first.
        self.past: list[Statement] = []  # Those that say the others.
        self._places = {first.name: 0}  # Each statement's place in `claims`.

    @property
    def latest(self) -> Statement:
        return self.statements[-1]

    @property
    def names(self) -> Iterable[str]:
        return self._places.keys()

    @property
    def all_statements(self) -> list[Statement]:
        return [*self.statements, *self.past]

    @property
    def sources(self) -> set[str]:
        return {citation.id for citation in cited_text.citations(self.claims)}

    def claim_of(self, statement: Statement) -> Claim | None:
        """Return the claim, current or past, that a statement supports."""
        place = self._places.get(statement.name)
        return None if place is None else self.claims[place]

    def is_past(self, statement: Statement) -> bool:
        return self._places.get(statement.name, 0) > 0

    def repeat(self, statement: Statement) -> None:
        """Add to the current claim's proof. Its first wording stays, so a file changes little."""
        claim = self.claims[0]
        is_reworded = not changes.repeats(statement.text, claim.text)
        is_new_fact = all(citation.id != statement.source for citation in claim.citations)
        # Always cite a repeat in other words, or nothing would show that it was consolidated.
        if is_reworded or (is_new_fact and len(claim.citations) < _CITATIONS):
            claim = claim._replace(citations=(*claim.citations, statement.citation))
        self.claims[0] = claim._replace(proof=claim.proof + is_new_fact)
        self.statements.append(statement)
        self._places[statement.name] = 0

    def replace(self, other: "FactHistory", day: str) -> None:
        """Make another history part of this one's past."""
        moved = {name: len(self.claims) + place for name, place in other._places.items()}
        self._places = moved | self._places
        now, *earlier = other.claims
        self.claims += [now._replace(until=day), *earlier]
        self.past += other.all_statements


def fold(given: Iterable[Statement]) -> list[FactHistory]:
    """Group statements into histories, newest first."""
    found: list[FactHistory] = []
    for statement in statements.in_order(given):
        same = next((history for history in found if _repeats(statement, history)), None)
        replaced = {*_named_by(statement, found), *_ended_by_words(statement, found)} - {same}
        history = same or FactHistory(statement, changed=bool(replaced))
        if same:
            history.repeat(statement)
        for other in filter(replaced.__contains__, found):
            history.replace(other, statement.date)
        found = [other for other in found if other is not same and other not in replaced]
        found.append(history)
    return found[::-1]


def of_statements(view: View, given: Iterable[Statement]) -> list[FactHistory]:
    """Return the histories that these statements belong to, newest first."""
    wanted = {statement.name: statement for statement in given}
    return about(wanted, fold(relatives.with_all(view, wanted.values())))


def of_one(view: View, statement: Statement) -> FactHistory:
    """Return a statement's history. It is kept for its relatives, who are often asked about next."""
    known: dict[str, FactHistory] = statements.once(view, "histories", dict)
    if statement.name not in known:
        for history in fold(relatives.with_all(view, [statement])):
            known |= dict.fromkeys(history.names, history)
    return known[statement.name]


def about(names: Iterable[str], among: Sequence[FactHistory]) -> list[FactHistory]:
    """Return the histories that have these statements, and any that is said to end their past too."""
    wanted = set(names)
    own = {history for history in among if not wanted.isdisjoint(history.names)}
    past = [one for history in own for one in history.past]
    return [one for one in among if one in own or said_to_be_past(past, by=one.all_statements)]


def of_observation(view: View, note: Note) -> list[FactHistory]:
    """Return the histories of the statements that an observation cites, newest first."""
    return of_statements(view, statements.cited_by(view, note))


def of_hits(view: View, hits: Iterable[Hit]) -> list[FactHistory]:
    """Return the histories of the statements that some hits quote. Entries are passed over."""
    quoted: list[Statement] = []
    for hit in hits:
        note = view.get(hit.note.id)
        if note and note.type in FACT_TYPES:
            for passage in (one for one in view.content(note).passages if one.line == hit.line):
                quoted += statements.of_passage(view, note, passage)
        elif note and note.type == OBSERVATION:
            quoted += statements.cited_by(view, note)
    return of_statements(view, quoted)


def version(view: View) -> str:
    """Return a hash of all that decides the view's histories: its facts, and the verdicts on them."""

    def work_out() -> str:
        facts = {fact.id: fact.hash for fact in view.notes(FACT_TYPES)}
        ties = (tie for tie in judgements.of(view).ties if judgements.fact_of(tie.earlier) in facts)
        return digest(repr([sorted(facts.items()), sorted(map(str, ties))]))

    return statements.once(view, "version", work_out)  # Each model of a group asks.


def said_to_be_past(among: Iterable[Statement], by: Iterable[Statement]) -> set[str]:
    """Return the names of the statements that a caller or a reader has said one of `by` replaces."""
    ended = {name for later in by for name in (*later.replaces, *later.ends)}
    return {one.name for one in among if one.name in ended or one.source in ended}


def says_again(later: Statement, earlier: Statement) -> bool:
    """Whether a statement is an earlier one in the same words, and not a second occurrence."""
    return changes.repeats(later.text, earlier.text) and later.occasion == earlier.occasion


def _repeats(statement: Statement, history: FactHistory) -> bool:
    """Whether a statement says a history's claim again, by a verdict or in its own words."""
    if statement.tags != history.latest.tags:
        return False
    if statement.same_as and any(old.name in statement.same_as for old in history.statements):
        return True
    return any(says_again(statement, old) for old in history.statements[:_WORDINGS])


def _named_by(statement: Statement, found: Sequence[FactHistory]) -> Iterator[FactHistory]:
    """Yield the histories that a caller or a reader has said the statement replaces."""
    for history in found if statement.replaces or statement.ends else ():
        if said_to_be_past(history.statements, by=[statement]):
            yield history


def _ended_by_words(statement: Statement, found: Sequence[FactHistory]) -> list[FactHistory]:
    """Return the one history that a statement says it replaces. If several fit, none is."""
    ended = []
    for history in found:
        old = history.latest
        may_end = not old.event and old.source != statement.source and old.tags == statement.tags
        if may_end and changes.replaces(statement.text, history.claims[0].text):
            ended.append(history)
    return ended if len(ended) == 1 else []

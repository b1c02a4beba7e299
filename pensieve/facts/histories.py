"""A fact's history: what holds now, with its repeats and what it replaced.

`fold` makes every history, from the facts' own words, their `replaces` and `judged.txt`. An
observation is a rendering of one, and is consulted for which statements it groups.
"""

from collections.abc import Iterable, Iterator, Sequence

from pensieve.bank.note import FACT_TYPES, Note
from pensieve.facts import judgements, statements
from pensieve.facts.judgements import REPEATS, REPLACES, Tie
from pensieve.facts.statements import Statement
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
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
    def observation(self) -> str:
        """The id of the observation that holds all its statements, or ""."""
        first, *others = {one.observation for one in (*self.statements, *self.past)}
        return "" if others else first

    @property
    def sources(self) -> set[str]:
        return {citation.id for citation in cited_text.citations(self.claims)}

    def claim_of(self, statement: Statement) -> Claim | None:
        """Return the claim, current or past, that a statement supports."""
        place = self._places.get(statement.name)
        return None if place is None else self.claims[place]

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
        self.past += [*other.statements, *other.past]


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
    wanted: dict[str, Statement] = {}  # Those given, and those that continue them.
    grouped: dict[str, Statement] = {}  # Those of their observations.
    waiting = list(given)
    for statement in waiting:  # The loop appends to this list.
        if statement.name in wanted:
            continue
        wanted[statement.name] = statement
        waiting += _enders(view, statement)
        if statement.name in grouped:
            continue
        observed = _observed_with(view, statement)
        for history in observed:
            grouped |= {one.name: one for one in (*history.past, *history.statements)}
            if history.claim_of(statement):
                waiting += history.statements
        if not observed:  # An observation would hold the repeats.
            waiting += _tied_later(view, statement)
    found = fold((wanted | grouped).values())
    return [history for history in found if not wanted.keys().isdisjoint(history.names)]


def of_observation(view: View, note: Note) -> list[FactHistory]:
    """Return the histories of the statements that an observation groups, newest first."""
    grouped = [one._replace(observation=note.id) for one in statements.of_observation(view, note)]
    found = fold(grouped)
    return fold(_with_unrecorded_ties(view, note, grouped, found)) if len(found) > 1 else found


def said_to_be_past(among: Iterable[Statement], by: Iterable[Statement]) -> set[str]:
    """Return the names of the statements that a caller or a reader has said one of `by` replaces."""
    ended = {name for later in by for name in (*later.replaces, *later.ends)}
    return {one.name for one in among if one.name in ended or one.source in ended}


def says_again(later: Statement, earlier: Statement) -> bool:
    """Whether a statement is an earlier one in the same words, and not a second occurrence."""
    happened = later.event or changes.wording(later.text).past
    if happened and later.date != earlier.date:
        return False
    return changes.repeats(later.text, earlier.text)


def ties_shown(view: View, observation: Note) -> Iterator[Tie]:
    """Yield the ties that an observation's text shows. An earlier release kept some only there."""
    content = view.content(observation)
    above: list[Statement] = []  # The statements of the current claim, and of past ones so far.
    for claim, behind in statements.by_claim(view, observation):
        if content.meta["verbatim"]:  # An LLM's own words may sum up facts that differ.
            yield from (Tie(one.name, REPEATS, behind[0].name) for one in behind[1:])
        above = above if claim.until else []
        for later in (one for one in above if one.date == claim.until):
            yield from (Tie(later.name, REPLACES, one.name) for one in behind)
        above += behind


def _with_unrecorded_ties(
    view: View, observation: Note, grouped: Sequence[Statement], found: Sequence[FactHistory]
) -> Iterator[Statement]:
    """Yield the statements, with the ties that only an earlier release's observation shows.

    An LLM's are verdicts. Any other "Was:" is a guess, which lasts until a reader has seen it.
    """
    ties = list(ties_shown(view, observation))
    guessed: set[str] = set()
    if not view.content(observation).meta["ties_in_text"]:
        judged = judgements.of(view)
        current = (one.name for history in found for one in history.statements)
        unjudged = {name for name in current if not (judged.reader_of(name) or judged.later(name))}
        ties = [tie for tie in ties if tie.relation == REPLACES and tie.earlier in unjudged]
        guessed = {tie.earlier for tie in ties}
    shown = judgements.Judgements("\n".join(map(str, ties)))
    for one in grouped:
        same_as, ends = shown.earlier(one.name)
        yield one._replace(
            same_as=one.same_as + same_as, ends=one.ends + ends, is_guessed_past=one.name in guessed
        )


def _observed_with(view: View, statement: Statement) -> list[FactHistory]:
    """Return the histories of the observation that holds a statement, or none."""
    for observation in statements.observations_of(view, statement):
        found = of_observation(view, observation)
        if any(history.claim_of(statement) for history in found):
            return found
    return []


def _enders(view: View, statement: Statement) -> Iterator[Statement]:
    """Yield the view's statements that a caller or a reader has said replace this one."""
    for successor in view.successors(statement.source):
        if successor.type in FACT_TYPES:
            yield from statements.of_note(view, successor)[:1]
    for later in _tied_later(view, statement):
        if statement.name in later.ends:
            yield later


def _tied_later(view: View, statement: Statement) -> Iterator[Statement]:
    """Yield the view's statements that a reader has said repeat or replace this one."""
    names = judgements.of(view).later(statement.name)
    return filter(None, (statements.named(view, name) for name in names))


def _repeats(statement: Statement, history: FactHistory) -> bool:
    """Whether a statement says a history's claim again, by a verdict or in its own words."""
    if statement.same_as and statement.tags == history.latest.tags:
        if any(old.name in statement.same_as for old in history.statements):
            return True
    wordings = history.statements[:_WORDINGS] if _words_count(statement, history.latest) else []
    return any(says_again(statement, old) for old in wordings)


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
        may_end = not old.event and old.source != statement.source and _words_count(statement, old)
        if may_end and changes.replaces(statement.text, history.claims[0].text):
            ended.append(history)
    return ended if len(ended) == 1 else []


def _words_count(one: Statement, other: Statement) -> bool:
    """Whether their words alone may tie two statements.

    They need the same tags. If they are in two observations, consolidation had all the facts, and
    kept them apart.
    """
    are_apart = one.observation and other.observation and one.observation != other.observation
    return one.tags == other.tags and not are_apart

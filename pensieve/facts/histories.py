"""Grouping statements into histories: what holds now, with its repeats and what it replaced."""

from collections.abc import Iterable, Iterator, Sequence

from pensieve.bank.note import FACT_TYPES, Note
from pensieve.claims import cited_text
from pensieve.claims.cited_text import Claim
from pensieve.facts import judgements, statements
from pensieve.facts.statements import Statement, is_cited
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text import changes

_CITATIONS = 5  # Of one claim. Further repeats are only counted.


class FactHistory(Record):
    """A claim that is currently true, with the earlier claims that it replaced."""

    claims: list[Claim]  # The current claim, then those that it replaced, newest first.
    statements: list[Statement]  # The statements that support the current claim.
    observation: str = ""  # The id of the observation that records this history, if any.
    # The statements that the observation calls past, though no reader and none of their words do.
    guessed_pasts: tuple[Statement, ...] = ()

    @property
    def latest(self) -> Statement:
        return max(self.statements, key=lambda statement: statement.order)

    @property
    def sources(self) -> set[str]:
        return {citation.id for citation in cited_text.citations(self.claims)}

    def claim_of(self, statement: Statement) -> Claim | None:
        """Return the claim, current or past, that a statement supports."""
        if any(
            (own.source, own.text) == (statement.source, statement.text) for own in self.statements
        ):
            return self.claims[0]
        return next((claim for claim in self.claims[1:] if is_cited(statement, claim)), None)


def fold(new: Iterable[Statement], settled: Sequence[FactHistory] = ()) -> list[FactHistory]:
    """Group statements into histories, newest first. `settled` ones are not compared again."""
    found = list(settled)
    for statement in statements.in_order(new):
        same = next((history for history in found if _is_repeat(statement, history)), None)
        ended = [history for history in _ended_by(statement, found) if history is not same]
        found = [history for history in found if history is not same and history not in ended]
        found.append(_continued(statement, same, ended))
    return _newest_first(found)


def of_statements(view: View, given: Sequence[Statement]) -> list[FactHistory]:
    """Return the histories that these statements belong to, newest first.

    Histories that an observation records are used as they are. Facts with different tags are joined
    only where a reader or a caller has said that one replaces the other.
    """
    settled: dict[tuple[str, ...], list[FactHistory]] = {}
    loose: dict[tuple[str, ...], list[Statement]] = {}
    for statement in _with_successors(view, given):
        fact = view.require(statement.source)
        tags = fact.tags or ()
        known = settled.setdefault(tags, [])
        home = _observed_history(view, statement)
        if home is None:
            loose.setdefault(tags, []).append(statement)
        elif home not in known:
            known.append(home)
    found = []
    for tags, known in settled.items():
        found += fold(loose.get(tags, ()), known)
    return _with_stated_ends(view, _newest_first(found))


def of_observation(view: View, note: Note) -> list[FactHistory]:
    """Parse an observation into histories. A replaced claim belongs to the current one above it."""
    sources = view.sources(note)
    groups: list[list[Claim]] = []
    for claim in cited_text.read(view.content(note).body):
        if is_edited(view, note, claim):  # A person's words must not pass for the fact's.
            original = (statement.text for statement in statements.behind(view, claim, sources))
            claim = claim._replace(text=next(original, claim.text))
        if claim.until and groups:
            groups[-1].append(claim)
        else:
            groups.append([claim])
    found = []
    for claims in groups:
        if behind := statements.behind(view, claims[0], sources):
            guessed = _guessed_pasts(view, note, claims, behind)
            found.append(FactHistory(claims, behind, note.id, guessed))
    return found


def says_again(later: Statement, earlier: Statement) -> bool:
    """Whether a statement is an earlier one in the same words, and not a second occurrence."""
    happened = later.event or changes.wording(later.text).past
    return changes.repeats(later.text, earlier.text) and not (
        happened and later.date != earlier.date
    )


def is_overruled(view: View, history: FactHistory) -> bool:
    """Whether a reader has read a statement that an observation guessed was past, and let it stand."""
    return any(judgements.of(view).reader_of(one.name) for one in history.guessed_pasts)


def is_edited(view: View, observation: Note, claim: Claim) -> bool:
    """Whether a generated claim was edited: it no longer quotes its fact, which is unchanged."""
    if not view.content(observation).meta["verbatim"]:  # An LLM's wording would look like an edit.
        return False
    fact = view.get(claim.citations[0].id) if claim.citations else None
    if fact is None or fact.hash != view.sources(observation).get(fact.id):
        return False
    if any(one.text == claim.text for one in statements.behind(view, claim, [fact.id])):
        return False
    if any(one.text == claim.text for one in statements.of_note(view, fact)):
        return False
    return not view.content(fact).says(claim.text.partition("\n")[0].removesuffix("…"))


def _guessed_pasts(
    view: View, observation: Note, claims: Sequence[Claim], present: Sequence[Statement]
) -> tuple[Statement, ...]:
    """Return the statements that an earlier release marked as past by a rule that is gone."""
    if len(claims) == 1 or view.content(observation).meta["ties_in_text"]:
        return ()
    sources = view.sources(observation)
    past = [one for claim in claims[1:] for one in statements.behind(view, claim, sources)]
    judged = judgements.of(view)
    standing = (history.latest for history in fold([*past, *present]))
    return tuple(one for one in standing if one not in present and not judged.later(one.name))


def _newest_first(found: Iterable[FactHistory]) -> list[FactHistory]:
    return sorted(found, key=lambda history: history.latest.order, reverse=True)


def _observed_history(view: View, statement: Statement) -> FactHistory | None:
    for observation in statements.observations_of(view, statement):
        for history in of_observation(view, observation):
            if history.claim_of(statement) and not is_overruled(view, history):
                return history
    return None


def _with_stated_ends(view: View, newest_first: Sequence[FactHistory]) -> list[FactHistory]:
    """Put each history that a reader or a caller has ended under the one that ended it.

    No observation records such an end if the two have different tags.
    """
    found: list[FactHistory] = []
    for history in newest_first:
        enders = [one for own in history.statements for one in _enders(view, own)]
        homes = ((at, one) for one in enders for at, new in enumerate(found) if new.claim_of(one))
        if (home := next(homes, None)) is None:
            found.append(history)
            continue
        at, ender = home
        now, *earlier = found[at].claims
        claims = [now._replace(changed=True), *earlier, *_ended(history, ender.date)]
        found[at] = found[at]._replace(claims=claims)
    return found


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


def _ended(history: FactHistory, day: str) -> list[Claim]:
    return [claim._replace(until=claim.until or day) for claim in history.claims]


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
        claims += _ended(history, statement.date)
    return FactHistory(claims, [*same.statements, statement] if same else [statement])


def _with_successors(view: View, given: Sequence[Statement]) -> Iterator[Statement]:
    """Yield the statements, and those that a caller or a reader has said replace them."""
    waiting, seen = list(given), set()
    for statement in waiting:  # The loop appends to this list.
        if statement not in seen:
            seen.add(statement)
            yield statement
            waiting += _enders(view, statement)
            if not statements.observations_of(view, statement):  # It would hold the repeats.
                waiting += _tied_later(view, statement)


def _ended_by(statement: Statement, found: Sequence[FactHistory]) -> list[FactHistory]:
    named = [history for history in found if _is_named_by(statement, history)]
    states = [history for history in found if _is_an_earlier_state(history, statement)]
    certain = [state for state in states if changes.replaces(statement.text, state.claims[0].text)]
    if len(certain) > 1:  # It is ambiguous which one is replaced.
        certain = []
    return [history for history in found if history in (*named, *certain)]


def _is_named_by(statement: Statement, history: FactHistory) -> bool:
    if any(old.source in statement.replaces for old in history.statements):
        return True
    return bool(statement.ends) and any(old.name in statement.ends for old in history.statements)


def _is_an_earlier_state(history: FactHistory, statement: Statement) -> bool:
    latest = history.latest
    return not latest.event and latest.order < statement.order and latest.source != statement.source


def _is_repeat(statement: Statement, history: FactHistory) -> bool:
    if statement.same_as and any(old.name in statement.same_as for old in history.statements):
        return True
    return any(says_again(statement, other) for other in history.statements[:3])


def _repeated(claim: Claim, statement: Statement) -> Claim:
    """Add a repeat to the claim's proof. The first wording stays, so the file changes little."""
    is_reworded = not changes.repeats(statement.text, claim.text)
    is_new_fact = all(citation.id != statement.source for citation in claim.citations)
    citations = claim.citations
    # Always cite a repeat in other words, or nothing would show that it was consolidated.
    if is_reworded or (is_new_fact and len(citations) < _CITATIONS):
        citations += (statement.citation,)
    return claim._replace(citations=citations, proof=claim.proof + is_new_fact)

"""A view's statements: those of a fact, those under a key of the index, and those that a claim cites."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from typing import TypeVar

from pensieve.bank.note import Note, Passage
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.formats.statement import Statement, split
from pensieve.history import judgements
from pensieve.search.view import Place, View
from pensieve.text import changes
from pensieve.text.secrets import WITHHELD, find_secret, masked
from pensieve.text.sentences import squash

_T = TypeVar("_T")


def in_order(statements: Iterable[Statement]) -> list[Statement]:
    """Sort statements, oldest first."""
    return sorted(statements, key=lambda statement: statement.order)


def when(view: View, note: Note) -> tuple[str, str]:
    """Return a fact's sort key: the day that it is about, and its time in UTC."""
    return note.date, view.content(note).moment


def once(view: View, key: Hashable, work_out: Callable[[], _T]) -> _T:
    """Work something out once for the present verdicts, and for each way of viewing the facts."""
    shown = view.scope, view.hidden, view.shows_retired, view.days
    return view.moment.once((key, judgements.of(view), shown), work_out)


def of_passage(view: View, note: Note, passage: Passage) -> list[Statement]:
    """Return a passage's statements, with what they are said to repeat and replace."""

    def work_out() -> list[Statement]:
        replaced = tuple(other.id for other in view.predecessors(note))
        found = []
        for one in split(note, view.content(note), passage):
            same_as, ends = judgements.of(view).earlier(one.name)
            found.append(one._replace(replaces=replaced, same_as=same_as, ends=ends))
        return found

    return once(view, ("statements", note.row, passage), work_out)


def of_note(view: View, note: Note) -> list[Statement]:
    passages = view.content(note).passages
    return [one for passage in passages for one in of_passage(view, note, passage)]


def at(view: View, places: Collection[Place]) -> Iterator[Statement]:
    """Yield the statements of the passages at these places."""
    notes = view.at_rows({row for row, _ in places}) if places else {}
    for row, position in places:
        if note := notes.get(row):
            yield from of_passage(view, note, view.content(note).passages[position])


def filed_under(view: View, keys: Collection[str]) -> Iterator[Statement]:
    """Yield the statements of the passages that these keys find. The caller picks those it means."""
    return at(view, view.places_of_statements(keys))


def all_named(view: View, names: Iterable[str]) -> list[Statement]:
    """Return what people say under these names, but for what its fact no longer says."""
    wanted = set(names)
    return [one for one in filed_under(view, wanted) if one.name in wanted]


def is_notable(view: View, statement: Statement) -> bool:
    """Whether a person says it, in a passage with no credential."""
    return not (statement.is_by_a_machine or statement.line in _secret_passages(view, statement))


def made_readable(view: View, statement: Statement) -> Statement:
    """Return a statement masked, if it may hold a part of a credential."""
    passage, text = _secret_passages(view, statement).get(statement.line), statement.text
    if passage is None or text[statement.quoted_from :] in passage:
        return statement
    return statement._replace(text=masked(text) if find_secret(text) else WITHHELD)


def notable(view: View, fact: Note) -> list[Statement]:
    """Return all that a person says in a fact, once each, except passages with a credential."""
    return [one for one in _by_people(view, fact) if is_notable(view, one)]


def readable(view: View, fact: Note) -> list[Statement]:
    """Return all that a person says in a fact, once each, masked so that a reader may see it."""
    return [made_readable(view, one) for one in _by_people(view, fact)]


def _by_people(view: View, fact: Note) -> Iterable[Statement]:
    return {one.name: one for one in of_note(view, fact) if not one.is_by_a_machine}.values()


def _secret_passages(view: View, statement: Statement) -> dict[int, str]:
    """Return the masked text of each passage of a statement's fact that has a credential, by line."""

    def work_out() -> dict[int, str]:
        passages = view.content(view.require(statement.source)).passages
        return {one.line: masked(one.text) for one in passages if find_secret(one.text)}

    return view.moment.once(("secrets", statement.source), work_out)


def cited_by(view: View, observation: Note) -> list[Statement]:
    """Return the statements behind an observation's claims."""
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
    has_uncited = claim.proof > len(claim.citations)
    for fact_id in fact_ids:
        quotes = [citation.quote for citation in claim.citations if citation.id == fact_id]
        if (quotes or has_uncited) and (fact := view.get(fact_id)):
            said = _quoting(view, fact, quotes)
            found += (one for quote in quotes for one in _meant_by(quote, claim, said))
            found += (one for one in said if has_uncited and changes.repeats(one.text, claim.text))
    return list(dict.fromkeys(found))


def _meant_by(quote: str, claim: Claim, among: Iterable[Statement]) -> list[Statement]:
    """Return the statements that a claim's quote overlaps, or the one that it was made from."""
    wanted = squash(quote)
    near = [one for one in among if wanted in squash(one.text) or squash(one.text) in wanted]
    exact = [one for one in near if one.citation.quote == quote]
    return [one for one in exact if one.text == claim.text] or exact or near


def _quoting(view: View, fact: Note, quotes: Iterable[str]) -> list[Statement]:
    """Return the statements of the passages that hold these quotes, or else all of the fact's.

    A conversation has thousands of passages, so only those that are needed are split.
    """
    passages = view.content(fact).passages
    holding = {passage for quote in quotes for passage in passages if quote in passage.text}
    found = [statement for passage in holding for statement in of_passage(view, fact, passage)]
    return in_order(found) or of_note(view, fact)

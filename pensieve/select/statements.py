"""What facts say, and what that amounts to: each thing that holds now, with what it replaced."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pensieve.bank import claims as cited
from pensieve.bank.claims import Citation, Claim
from pensieve.bank.note import FACT_TYPES, Note, Passage
from pensieve.search.view import View
from pensieve.select import changes
from pensieve.select.small_talk import SPEAKER
from pensieve.text import sentences
from pensieve.text.sentences import squash

_QUOTE_CHARS, _TELLING_CHARS = 60, 12
_CITATIONS = 5  # Of one claim. Further repeats are only counted.
_WHOLE_CHARS = 700


class Statement(NamedTuple):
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
    def citation(self) -> Citation:
        return cite(self.source, self.text[self.quoted_from :])

    @property
    def order(self) -> tuple[str, str, str, int]:
        return self.date, self.moment, self.source, self.line


class Thread(NamedTuple):
    claims: list[Claim]  # The first holds now. The rest are what it replaced, newest first.
    statements: list[Statement]  # Those that the first rests on.
    observation: str = ""  # The observation that says all this, if there is one.

    @property
    def latest(self) -> Statement:
        return max(self.statements, key=lambda statement: statement.order)

    @property
    def sources(self) -> set[str]:
        return {citation.id for citation in cited.citations(self.claims)}


def cite(note_id: str, text: str) -> Citation:
    """A citation of the opening words of `text`."""
    lines = [line.strip() for line in text.split("\n") if not line.strip().startswith("```")]
    first = max(lines or [text], key=lambda line: min(len(line), _TELLING_CHARS)).removesuffix("…")
    return Citation(note_id, sentences.opening(first, _QUOTE_CHARS))


def of_passage(view: View, note: Note, passage: Passage) -> list[Statement]:
    if passage.is_chunk:
        return []
    content = view.content(note)
    texts = [passage.text] if "\n" in passage.text else sentences.standalone(passage.text)
    ended = (view.find(link.target) for link in content.links if link.kind == "replaces")
    replaces = tuple(other.id for other in ended if other)
    base = Statement(
        "", note.id, note.date, content.moment, note.type == "experience", replaces, passage.line
    )
    turn = re.match(SPEAKER, passage.text) if content.meta.get("conversation") else None
    speaker = turn[0] if turn else ""
    found = [base._replace(text=_fitted(text)) for text in texts[:1]]
    return found + [
        base._replace(text=speaker + _fitted(text), quoted_from=len(speaker)) for text in texts[1:]
    ]


def of_note(view: View, note: Note) -> list[Statement]:
    passages = view.content(note).passages
    return [statement for passage in passages for statement in of_passage(view, note, passage)]


def is_cited(statement: Statement, claim: Claim) -> bool:
    text = squash(statement.text)
    for source, quote in claim.citations:
        if source == statement.source and (squash(quote) in text or text in squash(quote)):
            return True
    return claim.proof > len(claim.citations) and changes.repeats(statement.text, claim.text)


def fold(statements: Iterable[Statement], settled: Sequence[Thread] = ()) -> list[Thread]:
    """Threads, newest first. `settled` ones are not judged against each other again."""
    threads = list(settled)
    for statement in sorted(statements, key=lambda statement: statement.order):
        ended = _ended_by(statement, threads)
        same = next((thread for thread in threads if _is_repeat(statement, thread)), None)
        if same:
            ended = [thread for thread in ended if thread is not same]
            claims, behind = (
                [_repeated(same.claims[0], statement), *same.claims[1:]],
                same.statements,
            )
        else:
            citation = statement.citation
            claims, behind = [Claim(statement.text, (citation,), date=statement.date)], []
        if ended:
            claims[0] = claims[0]._replace(changed=claims[0].changed or not same)
            earlier = [claim for thread in ended for claim in thread.claims]
            claims += [claim._replace(until=claim.until or statement.date) for claim in earlier]
        threads = [thread for thread in threads if thread is not same and thread not in ended]
        threads.append(Thread(claims, [*behind, statement]))
    return sorted(threads, key=lambda thread: thread.latest.order, reverse=True)


def threads(view: View, statements: Sequence[Statement]) -> list[Thread]:
    """The threads that these statements belong to, newest first.

    What consolidation has settled is taken as it stands. Nothing is merged across tag sets.
    """
    settled: dict[tuple[str, ...], list[Thread]] = {}
    loose: dict[tuple[str, ...], list[Statement]] = {}
    for statement in _with_successors(view, statements):
        note = view.require(statement.source)
        tags = note.tags or ()
        known = settled.setdefault(tags, [])
        observed = (t for other in view.observations_of(note) for t in of_observation(view, other))
        home = next((t for t in observed if any(is_cited(statement, c) for c in t.claims)), None)
        if home is None:
            loose.setdefault(tags, []).append(statement)
        elif home not in known:
            known.append(home)
    found = [
        thread for tags, known in settled.items() for thread in fold(loose.get(tags, ()), known)
    ]
    return sorted(found, key=lambda thread: thread.latest.order, reverse=True)


def of_observation(view: View, note: Note) -> list[Thread]:
    """An observation's claims. Each that is past belongs to the last one above it that is not."""
    groups: list[list[Claim]] = []
    for claim in cited.read(view.content(note).body):
        if claim.until and groups:
            groups[-1].append(claim)
        else:
            groups.append([claim])
    facts = filter(None, map(view.get, view.sources(note)))
    said = [statement for fact in facts for statement in of_note(view, fact)]
    found = []
    for claims in groups:
        if behind := [statement for statement in said if is_cited(statement, claims[0])]:
            found.append(Thread(claims, behind, note.id))
    return found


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


def _ended_by(statement: Statement, threads: Sequence[Thread]) -> list[Thread]:
    named = [
        t
        for t in threads
        if any({old.source, old.key}.intersection(statement.replaces) for old in t.statements)
    ]
    states = [t for t in threads if not t.latest.event and t.latest.order < statement.order]
    states = [thread for thread in states if thread.latest.source != statement.source]
    certain = [
        thread for thread in states if changes.replaces(statement.text, thread.claims[0].text)
    ]
    # A value that comes back ends the one that had replaced it.
    returned = [
        t for t in states if any(changes.repeats(statement.text, c.text) for c in t.claims[1:])
    ]
    if len(certain) > 1:  # It could mean either.
        certain = []
    return [thread for thread in threads if thread in (*named, *certain, *returned)]


def _is_repeat(statement: Statement, thread: Thread) -> bool:
    if statement.same_as and any(
        statement.same_as in (s.key, s.same_as) for s in thread.statements
    ):
        return True
    if statement.event and statement.date != thread.claims[0].date:
        return False  # It happened twice.
    return any(changes.repeats(statement.text, other.text) for other in thread.statements[:3])


def _repeated(claim: Claim, statement: Statement) -> Claim:
    """The first wording stays, so that a repeat changes little in the file."""
    if any(citation.id == statement.source for citation in claim.citations):
        return claim
    citations = claim.citations
    # A repeat in other words must be cited, or nothing would show that it is accounted for.
    if len(citations) < _CITATIONS or not changes.repeats(statement.text, claim.text):
        citations += (statement.citation,)
    return claim._replace(citations=citations, proof=claim.proof + 1)


def _fitted(text: str) -> str:
    return text if "\n" in text else sentences.shorten(text, _WHOLE_CHARS)

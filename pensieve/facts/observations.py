"""Observation files: histories rendered as claims, beside the lines that a person added."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from pensieve.bank import files
from pensieve.bank.meanings import CHANGED, UNSURE
from pensieve.bank.note import OBSERVATION, Note
from pensieve.deps import Anchor, Doubt, certain
from pensieve.engines.base import AGENT, EXTRACTIVE
from pensieve.formats import conflicts
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.formats.migrations import VERDICTS
from pensieve.formats.statement import Statement
from pensieve.history import histories, inherited, judgements, relatives, statements
from pensieve.history.histories import FactHistory
from pensieve.search.view import View

_RULES = 2  # The version of the rules for "Was:". See formats/migrations.py.
_LONG_FACT_CHARS, _OPENING = 1500, 8  # Of a longer fact, only the opening statements are rendered.


class Rendered(Anchor):
    """That an observation shows the histories of the statements that it cites, as they are today."""

    kind = "histories"
    observation: Note

    def doubts(self, view: View) -> Iterator[Doubt]:
        note, judged = self.observation, judgements.of(view)
        facts, meta = view.sources(note), view.content(note).meta
        was_tied = meta.get("engine") != EXTRACTIVE
        if len(facts) < 2 and judged.tied_facts.isdisjoint(facts) and not was_tied:
            return  # Most hold one statement, of which no verdict speaks.
        cited = statements.cited_by(view, note)
        found = histories.about((one.name for one in cited), histories.fold(family(view, cited)))
        held = [one for history in found for one in history.all_statements]
        if not self._shows(view, found):
            # Words alone may tie them otherwise than in the release that wrote it.
            is_stated = any(judged.reader_of(one.name) or one.ties for one in held)
            yield Doubt(self, CHANGED if is_stated else UNSURE, note.id)
        # One with no `rules` key is promised to need no consolidation, so it waits for a reader.
        elif "rules" in meta and any(one.is_guessed_past for one in held):
            yield Doubt(self, UNSURE, note.id)

    def _shows(self, view: View, found: Sequence[FactHistory]) -> bool:
        """Whether it has the claims of these histories, though perhaps in other words."""
        content = view.content(self.observation)
        if content.meta["ties_in_text"] == VERDICTS:
            # An LLM laid it out in its own way, so it need only agree on what is past.
            lines = statements.by_claim(view, self.observation)
            shown = {(one.name, bool(claim.until)) for claim, behind in lines for one in behind}
            today = ((one, history) for history in found for one in history.all_statements)
            return all((one.name, history.is_past(one)) in shown for one, history in today)
        claims = (claim for history in found for claim in history.claims)
        return _outline(cited_text.read(content.body)) == _outline(claims)


def _outline(claims: Iterable[Claim]) -> list[tuple[list[str], int, bool]]:
    """Return what each claim cites, how many facts say it, and whether it is past."""
    return sorted(
        (sorted(cited.id for cited in one.citations), one.proof, bool(one.until)) for one in claims
    )


def is_generated(view: View, note: Note) -> bool:
    """Whether the note is an observation that Pensieve wrote. A person's has no `basis` key."""
    return note.type == OBSERVATION and "basis" in view.content(note).meta


def author(view: View, note: Note) -> str:
    return str(view.content(note).meta.get("engine") or EXTRACTIVE)


def to_render(view: View, fact: Note) -> dict[str, Statement]:
    """Return the statements of a fact that belong in observations, by name.

    Of a conversation, those are the ones that a reader has read.
    """

    def work_out() -> dict[str, Statement]:
        content, said = view.content(fact), statements.notable(view, fact)
        if content.meta.get("conversation"):
            said = [one for one in said if judgements.of(view).reader_of(one.name)]
        elif len(content.body) > _LONG_FACT_CHARS and "original" not in content.meta:
            said = said[:_OPENING]
        return {one.name: one for one in said}

    return statements.once(view, ("to render", fact.row), work_out)


def family(view: View, given: Sequence[Statement]) -> list[Statement]:
    """Return statements of one set of tags, oldest first, with the relatives that go in their file."""

    def belongs(one: Statement) -> bool:
        fact = view.require(one.source)
        return fact.tags == given[0].tags and one.name in to_render(view, fact)

    return statements.in_order(relatives.with_all(view, given, belongs))


def showing(view: View, statement: Statement) -> Iterator[Note]:
    """Yield the view's generated observations that cite a statement."""
    for note in view.observations_quoting(statement.source, statement.citation.quote):
        if is_generated(view, note) and statement.name in cited_names(view, note):
            yield note


def showing_all(view: View, history: FactHistory) -> Note | None:
    """Return the observation that cites all of a history's statements, if there is one."""
    found = showing(view, history.latest)
    return next((note for note in found if cited_names(view, note).issuperset(history.names)), None)


def cited_names(view: View, note: Note) -> frozenset[str]:
    def work_out() -> frozenset[str]:
        return frozenset(one.name for one in statements.cited_by(view, note))

    return statements.once(view, ("cited", note.row), work_out)


def own_text(view: View, note: Note) -> list[str]:
    """Return what a person added to a generated observation or changed in it, on either branch."""
    sides = [view.content(note)]
    if view.conflict(note):
        from pensieve.formats.parse import parse

        sides.append(parse(note.path, conflicts.side(view.text(note), ours=False)).content)
    found, recorded = [], {name: hash for content in sides for name, hash in content.draws_on}
    for content in sides:
        # An LLM's wording would look like an edit.
        claims = cited_text.read(content.body) if content.meta["verbatim"] else []
        edited = (claim for claim in claims if _is_edited(view, recorded, claim))
        found += [*cited_text.uncited(content.body), *(f"- {claim.text}" for claim in edited)]
    return list(dict.fromkeys(found))


def is_worth_showing(view: View, note: Note, has_its_fact: Callable[[Note], bool]) -> bool:
    """Whether an observation still holds, and is more than one fact that the reader has anyway."""
    facts = list(map(view.get, view.sources(note)))
    if len(facts) == 1 and all(fact and has_its_fact(fact) for fact in facts):
        return False

    def holds() -> bool:
        return not (is_generated(view, note) and certain(Rendered(note).doubts(view)))

    return statements.once(view, ("holds", note.row), holds)  # A brief asks for each of its claims.


def name_for(first: Statement) -> str:
    """Return the id of a new observation, which is made from its earliest statement."""
    named_by = json.dumps([list(first.tags), first.source, first.text])
    return f"observations/{files.digest(named_by, 10)}"


def text_for(view: View, ordered: Sequence[Statement], own: Sequence[str]) -> str | None:
    """Return an observation's file, or None if one of its facts has just been deleted."""
    from pensieve.formats import rewrite

    facts = [view.require(name) for name in sorted({one.source for one in ordered})]
    if not all((view.bank.root / fact.path).exists() for fact in facts):
        return None
    claims = [claim for history in histories.fold(ordered) for claim in history.claims]
    basis = [[statement.text for statement in ordered], [[fact.id, fact.hash] for fact in facts]]
    reader = _reader(view, ordered)
    header = {
        "type": OBSERVATION,
        "tags": list(facts[0].tags or ()),
        "date": ordered[-1].date or None,
        "updated": max(str(view.content(fact).meta.get("created", "")) for fact in facts) or None,
        "proof_count": len(facts),
        "engine": reader or EXTRACTIVE,
        "verbatim": bool(reader) or None,
        "rules": _RULES,
        "basis": files.digest(json.dumps(basis)),
        "sources": [{"id": fact.id, "hash": fact.hash} for fact in facts],
    }
    parts = [cited_text.render(claims), *([cited_text.keep_block(own)] if own else [])]
    return rewrite.document(header, "\n\n".join(parts))


def withdraw(view: View, note: Note) -> None:
    """Delete a generated observation. Text that a person wrote in it stays, as their own note."""
    from pensieve.formats import rewrite

    inherited.keep_verdicts(view, note)
    if own := own_text(view, note):
        header = {"type": OBSERVATION, "tags": list(note.tags or ()), "date": note.date or None}
        view.bank.write(note.path, rewrite.document(header, "\n\n".join(own)))
    else:
        view.bank.remove(note.path)


def _is_edited(view: View, recorded: Mapping[str, str], claim: Claim) -> bool:
    """Whether a generated claim no longer has the words of its fact, which is unchanged.

    A merge may mix up footnotes, so the words of any `recorded` fact are no edit.
    """
    from pensieve.deps.sources import since  # `recall` need not load what reads source files.

    cited = view.get(claim.citations[0].id) if claim.citations else None
    if cited is None or since(view, [(cited.id, recorded.get(cited.id, ""))]):
        return False
    opening = claim.text.partition("\n")[0].removesuffix("…")
    for fact in chain([cited], filter(None, map(view.get, recorded))):
        if any(one.text == claim.text for one in statements.of_note(view, fact)):
            return False
    return not view.content(cited).says(opening)


def _reader(view: View, ordered: Sequence[Statement]) -> str:
    """Return who last tied two of these statements together, or "" if no reader did."""
    tied = [statement for statement in ordered if statement.same_as or statement.ends]
    names = {statement.name for statement in ordered} if tied else set()
    for statement in reversed(tied):
        if not names.isdisjoint(statement.ties):
            return judgements.of(view).reader_of(statement.name) or AGENT
    return ""

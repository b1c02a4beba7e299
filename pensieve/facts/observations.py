"""Observation files: histories rendered as claims, beside the lines that a person added."""

import json
from collections.abc import Sequence

from pensieve.bank import files
from pensieve.bank.note import OBSERVATION, Note
from pensieve.deps.sources import since
from pensieve.engines.base import AGENT, EXTRACTIVE
from pensieve.facts import histories, judgements, statements
from pensieve.facts.statements import Statement
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.search.view import View

_RULES = 2  # The version of the rules for "Was:". See formats/migrations.py.


def is_generated(view: View, note: Note) -> bool:
    """Whether the note is an observation that Pensieve wrote. A person's has no `basis` key."""
    return note.type == OBSERVATION and "basis" in view.content(note).meta


def author(view: View, note: Note) -> str:
    return str(view.content(note).meta.get("engine") or EXTRACTIVE)


def keep_verdicts(view: View, note: Note) -> None:
    """Copy to `judged.txt` the verdicts that only this observation holds. Hold the write lock."""
    if view.content(note).meta["ties_in_text"]:
        read = (one.name for one in statements.of_observation(view, note))
        judgements.record(view, author(view, note), [read], histories.ties_shown(view, note))


def own_text(view: View, note: Note) -> list[str]:
    """Return the text that a person added to a generated observation, or changed in it."""
    body = view.content(note).body
    edited = (claim for claim in cited_text.read(body) if _is_edited(view, note, claim))
    return [*cited_text.uncited(body), *(f"- {claim.text}" for claim in edited)]


def name_for(tags: Sequence[str], fact_statements: Sequence[Statement]) -> str:
    first = min(fact_statements, key=lambda statement: statement.order)
    return f"observations/{files.digest(json.dumps([list(tags), first.source, first.text]), 10)}"


def text_for(view: View, fact_statements: Sequence[Statement], own: Sequence[str]) -> str | None:
    """Return an observation's file, or None if one of its facts has just been deleted."""
    from pensieve.formats import rewrite

    facts = [view.require(name) for name in sorted({one.source for one in fact_statements})]
    if not all((view.bank.root / fact.path).exists() for fact in facts):
        return None
    ordered = statements.in_order(fact_statements)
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

    keep_verdicts(view, note)
    if own := own_text(view, note):
        header = {"type": OBSERVATION, "tags": list(note.tags or ()), "date": note.date or None}
        view.bank.write(note.path, rewrite.document(header, "\n\n".join(own)))
    else:
        view.bank.remove(note.path)


def _is_edited(view: View, observation: Note, claim: Claim) -> bool:
    """Whether a generated claim no longer has the words of its fact, which is unchanged."""
    if not view.content(observation).meta["verbatim"]:  # An LLM's wording would look like an edit.
        return False
    fact = view.get(claim.citations[0].id) if claim.citations else None
    if fact is None or since(view, [(fact.id, view.sources(observation).get(fact.id, ""))]):
        return False
    if any(one.text == claim.text for one in statements.of_note(view, fact)):
        return False
    return not view.content(fact).says(claim.text.partition("\n")[0].removesuffix("…"))


def _reader(view: View, ordered: Sequence[Statement]) -> str:
    """Return who last tied two of these statements together, or "" if no reader did."""
    tied = [statement for statement in ordered if statement.same_as or statement.ends]
    names = {statement.name for statement in ordered} if tied else set()
    for statement in reversed(tied):
        if not names.isdisjoint(statement.ties):
            return judgements.of(view).reader_of(statement.name) or AGENT
    return ""

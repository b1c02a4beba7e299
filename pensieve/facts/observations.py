"""Reading and writing observation files: their source statements, and what a person added."""

import json
from collections.abc import Collection, Sequence

from pensieve.bank import files
from pensieve.bank.note import OBSERVATION, Note
from pensieve.claims import cited_text
from pensieve.engines.base import EXTRACTIVE
from pensieve.facts import statements
from pensieve.facts.statements import Statement
from pensieve.search.view import View


def is_generated(view: View, note: Note) -> bool:
    """Whether the note is an observation that Pensieve wrote. A person's has no `basis` key."""
    return note.type == OBSERVATION and "basis" in view.content(note).meta


def author(view: View, note: Note) -> str:
    return str(view.content(note).meta.get("engine") or EXTRACTIVE)


def statements_of(view: View, note: Note) -> list[Statement]:
    """Return an observation's source statements. LLM links are kept; rule-based ones are redone."""
    claims = cited_text.read(view.content(note).body)
    fact_statements = statements.of_sources(view, note)
    is_judged = author(view, note) != EXTRACTIVE
    found: list[Statement] = []
    past: tuple[str, ...] = ()  # The statement keys of the claim below, if it was replaced.
    for claim in reversed(claims):
        behind = [
            statement for statement in fact_statements if statements.is_cited(statement, claim)
        ]
        if is_judged:
            behind = [_tied(statement, behind[0], past) for statement in behind]
        found = behind + found
        past = tuple(statement.key for statement in behind) if claim.until else ()
    return list({statement.key: statement for statement in found}.values())


def own_text(view: View, note: Note) -> list[str]:
    """Return the text that a person added to a generated observation, or changed in it."""
    body = view.content(note).body
    edited = (claim for claim in cited_text.read(body) if statements.is_edited(view, note, claim))
    return [*cited_text.uncited(body), *(f"- {claim.text}" for claim in edited)]


def name_for(tags: Sequence[str], fact_statements: Sequence[Statement]) -> str:
    first = min(fact_statements, key=lambda statement: statement.order)
    return f"observations/{files.digest(json.dumps([list(tags), first.source, first.text]), 10)}"


def write(
    view: View, path: str, fact_statements: Sequence[Statement], by: str, own: Sequence[str]
) -> bool:
    """Write an observation, or return False if one of its facts is gone. Hold the write lock."""
    from pensieve.formats import rewrite

    facts = [
        view.require(name) for name in sorted({statement.source for statement in fact_statements})
    ]
    if not all((view.bank.root / fact.path).exists() for fact in facts):
        return False
    ordered = sorted(fact_statements, key=lambda statement: statement.order)
    claims = [claim for history in statements.fold(ordered) for claim in history.claims]
    basis = [[statement.text for statement in ordered], [[fact.id, fact.hash] for fact in facts]]
    header = {
        "type": OBSERVATION,
        "tags": list(facts[0].tags or ()),
        "date": ordered[-1].date or None,
        "updated": max(str(view.content(fact).meta.get("created", "")) for fact in facts) or None,
        "proof_count": len(facts),
        "engine": by,
        "verbatim": by != EXTRACTIVE or None,
        "basis": files.digest(json.dumps(basis)),
        "sources": [{"id": fact.id, "hash": fact.hash} for fact in facts],
    }
    parts = [cited_text.render(claims), *([cited_text.keep_block(own)] if own else [])]
    view.bank.write(path, rewrite.document(header, "\n\n".join(parts)))
    return True


def withdraw(view: View, note: Note) -> None:
    """Delete a generated observation. Text that a person wrote in it stays, as their own note."""
    from pensieve.formats import rewrite

    if own := own_text(view, note):
        header = {"type": OBSERVATION, "tags": list(note.tags or ()), "date": note.date or None}
        view.bank.write(note.path, rewrite.document(header, "\n\n".join(own)))
    else:
        view.bank.remove(note.path)


def rewrite_without(view: View, note: Note, fact_ids: Collection[str]) -> None:
    """Rewrite an LLM's observation without these facts, keeping the links between the others.

    If A replaced B and B replaced C, dropping B makes A replace C.
    """
    ended_by: dict[str, tuple[str, ...]] = {}
    kept = []
    for statement in sorted(statements_of(view, note), key=lambda one: one.order):
        inherited = (name for ended in statement.replaces for name in ended_by.get(ended, ()))
        replaces = tuple(dict.fromkeys([*statement.replaces, *inherited]))
        if statement.source in fact_ids:
            ended_by[statement.key] = replaces
        else:
            kept.append(statement._replace(replaces=replaces))
    if not (kept and write(view, note.path, kept, author(view, note), own_text(view, note))):
        withdraw(view, note)


def _tied(statement: Statement, first: Statement, ended: tuple[str, ...]) -> Statement:
    return statement._replace(same_as=first.key, replaces=(*statement.replaces, *ended))

"""An observation as a file: what it rests on, what a person added, and writing it."""

import json
from collections.abc import Sequence

from pensieve.bank import claims as cited
from pensieve.bank import files
from pensieve.bank.note import OBSERVATION, Note
from pensieve.engines.base import EXTRACTIVE
from pensieve.search.view import View
from pensieve.select import statements
from pensieve.select.statements import Statement


def is_generated(view: View, note: Note) -> bool:
    """One that a person wrote has no `basis`."""
    return note.type == OBSERVATION and "basis" in view.content(note).meta


def author(view: View, note: Note) -> str:
    return str(view.content(note).meta.get("engine") or EXTRACTIVE)


def statements_of(view: View, note: Note) -> list[Statement]:
    """What an observation rests on. What an LLM found between them is kept; grammar is worked out anew."""
    claims = cited.read(view.content(note).body)
    facts = filter(None, map(view.get, view.sources(note)))
    said = [statement for fact in facts for statement in statements.of_note(view, fact)]
    behind = [[s for s in said if statements.is_cited(s, claim)] for claim in claims]
    if author(view, note) == EXTRACTIVE:
        return list(dict.fromkeys(statement for group in behind for statement in group))
    found = {}
    for at, group in enumerate(behind):
        is_followed_by_its_past = at + 1 < len(claims) and claims[at + 1].until
        ended = tuple(s.key for s in behind[at + 1]) if is_followed_by_its_past else ()
        for statement in group:
            replaces = (*statement.replaces, *ended)
            found[statement.key] = statement._replace(same_as=group[0].key, replaces=replaces)
    return list(found.values())


def own_text(view: View, note: Note) -> list[str]:
    """What a person added to a generated observation, or changed in it."""
    body = view.content(note).body
    found = cited.uncited(body)
    if author(view, note) == EXTRACTIVE:
        hashes = view.sources(note)
        for claim in cited.read(body):
            fact = view.get(claim.citations[0].id) if claim.citations else None
            is_unchanged = fact is not None and fact.hash == hashes.get(fact.id)
            if fact and is_unchanged and not _is_verbatim(view, fact, claim.text):
                found.append(f"- {claim.text}")
    return found


def name_for(tags: Sequence[str], first: Statement) -> str:
    return f"observations/{files.digest(json.dumps([list(tags), first.source, first.text]), 10)}"


def write(view: View, path: str, said: Sequence[Statement], by: str, own: Sequence[str]) -> bool:
    """Under the write lock. Nothing is written if one of the facts has been forgotten meanwhile."""
    from pensieve.bank import rewrite

    facts = [view.require(name) for name in sorted({statement.source for statement in said})]
    if not all((view.bank.root / fact.path).exists() for fact in facts):
        return False
    ordered = sorted(said, key=lambda statement: statement.order)
    claims = [claim for thread in statements.fold(ordered) for claim in thread.claims]
    basis = [[statement.text for statement in ordered], [[fact.id, fact.hash] for fact in facts]]
    header = {
        "type": OBSERVATION,
        "tags": list(facts[0].tags or ()),
        "date": ordered[-1].date or None,
        "updated": max(str(view.content(fact).meta.get("created", "")) for fact in facts) or None,
        "proof_count": len(facts),
        "engine": by,
        "basis": files.digest(json.dumps(basis)),
        "sources": [{"id": fact.id, "hash": fact.hash} for fact in facts],
    }
    parts = [cited.render(claims), *([cited.keep_block(own)] if own else [])]
    view.bank.write(path, rewrite.document(header, "\n\n".join(parts)))
    return True


def withdraw(view: View, note: Note) -> None:
    """Delete a generated observation. What a person wrote in it stays, as their own."""
    from pensieve.bank import rewrite

    if own := own_text(view, note):
        header = {"type": OBSERVATION, "tags": list(note.tags or ()), "date": note.date or None}
        view.bank.write(note.path, rewrite.document(header, "\n\n".join(own)))
    else:
        view.bank.remove(note.path)


def _is_verbatim(view: View, fact: Note, text: str) -> bool:
    if any(statement.text == text for statement in statements.of_note(view, fact)):
        return True
    return view.content(fact).says(text.partition("\n")[0].removesuffix("…"))

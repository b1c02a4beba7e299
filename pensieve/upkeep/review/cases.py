"""Putting the statements in doubt to an LLM, and checking the corrections that it gives."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from pensieve import deps
from pensieve.bank.meanings import UNCHECKED
from pensieve.bank.note import CODE, CodeRef, Note
from pensieve.code import quotes, resolving
from pensieve.code.citing import cited_in
from pensieve.code.lookup import code_of
from pensieve.code.mentions import waivers
from pensieve.deps import Doubt, citations, diffs
from pensieve.deps.shown import Shown
from pensieve.deps.sources import CodeQuote, Source
from pensieve.engines.base import Tool
from pensieve.engines.llm import Llm
from pensieve.engines.schemas import CITATIONS, TEXT, many, record
from pensieve.formats import pieces, references, roles
from pensieve.formats.claims import citations as claim_check
from pensieve.formats.claims.cited_text import Citation, Claim
from pensieve.models import staleness
from pensieve.models.model import Model
from pensieve.models.reflect.code_files import READING, SEARCHING, CodeFiles
from pensieve.record import Record
from pensieve.search.audience import Audience
from pensieve.search.view import View

HOLDS, CORRECTED, UNSURE = "holds", "corrected", "unsure"
_BATCH_CHARS = 40_000
_LOOK_UP_TOKENS = 1500
_NUMBER = {"type": "integer"}
_ANSWER = record(
    holds=many(_NUMBER),
    corrected=many(record(statement=_NUMBER, text=TEXT, citations=CITATIONS)),
    unsure=many(record(statement=_NUMBER, why=TEXT)),
)


class Repair(Record):
    """What became of one statement, citation or conflict."""

    id: str
    outcome: str  # followed, merged, holds, corrected or unsure
    old: str = ""
    new: str = ""
    why: str = ""
    quotes: tuple[Citation, ...] = ()  # The code that bears a correction out.


class Case(Record):
    """A note's statements in doubt, with what became of the code under them."""

    note: Note
    doubts: list[Doubt]
    statements: list[str]
    changes: list[dict[str, str]]
    obstacle: str = ""  # Why it may not be sent.
    quotes: Sequence[CodeQuote] = ()  # All of a model's quotes of code.

    def is_as_put(self, view: View) -> bool:
        """Whether the note and its code are still as the LLM was shown them."""
        words = Source(self.note.id, frozenset([self.note.hash]))
        code = Shown.of(self.note, self.doubts)._replace(under=self.quotes)
        return words.holds(view) and code.holds(view)


def of_note(view: View, note: Note, audience: Audience) -> Case:
    """Return a stale note's title, and each sentence of the passages that are in doubt."""
    doubts = deps.distinct(deps.certain(deps.doubts(view, note)))
    statements = [note.title]
    for passage in view.content(note).passages:
        is_cited = any(doubt.target in passage.text for doubt in doubts)
        if is_cited or (passage.role != roles.ASIDE and deps.doubts(view, note, passage)):
            statements += [
                *passage.headings,
                *map(pieces.unfenced, pieces.all_sentences(passage.text)),
            ]
    case = Case(note, doubts, list(dict.fromkeys(statements)), [])
    for doubt in doubts:
        change = doubt.anchor.change(view, diffs.WHOLE, page=audience)
        can_be_judged = doubt.anchor.is_in_the_text and doubt.state != UNCHECKED
        if not can_be_judged or isinstance(change, diffs.Withheld):
            return case._replace(obstacle=f"It {doubt.message} {change.diff}".strip() + ".")
        case.changes.append({"what": doubt.message, "diff": change.diff})
        case.changes.extend(_present_code(view, doubt))
    texts = [*statements, *(one.get("code", "") for one in case.changes)]
    refusal = audience.refusal(texts=texts)
    return case._replace(obstacle=f"It is not sent, since {refusal}.") if refusal else case


def of_model(view: View, model: Model) -> Case:
    """Return the claims of a model whose quoted code has changed."""
    freshness = staleness.of(view, model)
    lost = freshness.lost_quotes()
    changes = [
        {"id": one.citation.id, "diff": one.change(view, diffs.WHOLE).diff}
        for quoted in lost.values()
        for one in quoted
    ]
    texts = [claim.text for claim in lost]
    return Case(model.note, freshness.of_code, texts, changes, quotes=freshness.code_quotes)


def batches(cases: Sequence[Case]) -> Iterator[list[Case]]:
    """Group the cases into requests."""
    batch: list[Case] = []
    for case in cases:
        if batch and len(str(_as_data([*batch, case]))) > _BATCH_CHARS:
            yield batch
            batch = []
        batch.append(case)
    if batch:
        yield batch


def judge(view: View, llm: Llm, batch: Sequence[Case]) -> list[list[Repair]]:
    """Return a verdict on each statement, case by case. One that the LLM passes over is unsure."""
    answer = llm.run("review", _as_data(batch), _ANSWER, _tools(view))
    corrected = {one["statement"]: one for one in answer["corrected"]}
    unsure = {one["statement"]: one["why"] for one in answer["unsure"]}
    verdicts: list[list[Repair]] = []
    for case, numbered in zip(batch, _numbered(batch), strict=True):
        verdicts.append([])
        for number, old in numbered.items():
            verdict = Repair(case.note.id, UNSURE, old, why=unsure.get(number, "No verdict came."))
            if number in corrected and number not in unsure:
                verdict = _checked(view, case, old, corrected[number])
            elif number in answer["holds"] and number not in unsure:
                verdict = Repair(case.note.id, HOLDS, old)
            verdicts[-1].append(verdict)
    return verdicts


def _present_code(view: View, doubt: Doubt) -> Iterator[dict[str, str]]:
    """Yield the cited definition and its constants, as they are now."""
    if not isinstance(doubt.anchor, citations.Pinned):
        return
    for now in citations.find_all(view, doubt.anchor.group).values():
        if now.definition:
            lines = code_of(view).tree.text(now.file).split("\n")
            spans = ("\n".join(lines[first - 1 : last]) for first, last in now.definition.spans)
            yield {"id": CODE + now.file, "name": now.definition.name, "code": "\n".join(spans)}


def _numbered(batch: Sequence[Case]) -> Iterator[dict[int, str]]:
    first = 1
    for case in batch:
        yield dict(enumerate(case.statements, first))
        first += len(case.statements)


def _as_data(batch: Sequence[Case]) -> dict[str, Any]:
    changes = {str(one): one for case in batch for one in case.changes}
    return {"changes": list(changes.values()), "notes": list(_numbered(batch))}


def _tools(view: View) -> list[Tool]:
    code = CodeFiles(view, ["*"], _LOOK_UP_TOKENS)

    def shown(hits: Sequence[Any]) -> list[dict[str, Any]]:
        return [{"id": one.id, "line": one.excerpt.line, "code": one.excerpt.text} for one in hits]

    return [
        Tool("search", SEARCHING, "query", lambda it: shown(code.search(it))),
        Tool("read_code", READING, "path", lambda it: shown(code.read(it))),
    ]


def _checked(view: View, case: Case, old: str, given: dict[str, Any]) -> Repair:
    """Return a correction, or an unsure verdict if it fails the citation check.

    Whatever it adds to the old sentence must come from the code that it quotes, or cite code.
    """
    new = given["text"].strip()
    quoted = tuple(Citation(one["id"], one["quote"]) for one in given["citations"])
    claim = quotes.with_comment_marks(view, Claim(new, quoted))
    known = [old, *(ref.citation for ref in references.code_refs([(1, new)]) if _exists(view, ref))]
    sources = quotes.as_sources(view, claim.citations)
    for name, source in sources.items():
        sources[name] = source._replace(meta=source.meta | {"name": "\n".join(known)})
    reasons = [fault.reason for fault in claim_check.check([claim], sources).faults]
    gone = {doubt.target for doubt in case.doubts if not doubt.can_be_confirmed}
    if (cited_in(old) - gone and not cited_in(new)) or waivers(new) - waivers(old):
        reasons.append("It drops or waives the citation, so the code would no longer be watched.")
    if refusal := Audience(view).refusal(texts=[new]):
        return Repair(case.note.id, UNSURE, old, why=f"The correction was refused: {refusal}.")
    if reasons:
        return Repair(case.note.id, UNSURE, old, new, f"The correction was refused. {reasons[0]}")
    return Repair(case.note.id, HOLDS if new == old else CORRECTED, old, new, "", claim.citations)


def _exists(view: View, ref: CodeRef) -> bool:
    """Whether a citation names a definition, or else a file that may be quoted."""
    if not ref.symbol:
        return ref.path in quotes.quotable(view)
    with suppress(resolving.NoPin):
        return bool(resolving.resolve(code_of(view), ref))
    return False

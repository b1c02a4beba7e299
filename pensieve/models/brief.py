"""`model brief`: all that the calling agent needs in order to write a model."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from pensieve import deps
from pensieve.bank import files, templates
from pensieve.bank.folder import Bank
from pensieve.bank.note import CODE, FACTS_AND_OBSERVATIONS, Note, Passage
from pensieve.claims import citations, cited_text
from pensieve.claims.cited_text import Claim
from pensieve.code import quotes
from pensieve.engines import schemas
from pensieve.engines.base import Source
from pensieve.engines.llm import claim_as_data
from pensieve.errors import InputError, WorkError, in_range
from pensieve.models import authoring, reading, records, refresh
from pensieve.models.model import Model, mark
from pensieve.models.records import Basis
from pensieve.record import Record
from pensieve.reflect import answer, layers, pages
from pensieve.reflect.code_files import CodeFiles
from pensieve.search.view import View
from pensieve.text import question
from pensieve.text.sentences import count

_FOLDER = "briefs"
_KEPT = 400
_MOST_SEARCHES = 12  # The same number of look-ups as an engine gets.


class BriefPassage(Record):
    id: str  # The id of its note, which is what a citation names.
    text: str
    title: str
    heading: str
    date: str
    drift: list[str]  # How the code that it rests on has changed, if it has.


class Brief(Record):
    id: str
    question: str
    rules: list[str]
    passages: list[BriefPassage]
    previous: list[dict[str, Any]]  # The old claims that still hold, as `submit` takes them.
    changes: list[str]  # Why the model is stale. If any are given, `passages` has only the news.
    omitted: int  # How many notes in scope are in neither this page nor an earlier one.
    next_page: int | None
    max_tokens: int
    basis: str


def brief(reader: View, model: Model, searches: Sequence[str] = (), page: int = 1) -> Brief:
    """Return the brief for writing a model. Its basis is saved in case the evidence changes."""
    if len(searches) > _MOST_SEARCHES:
        raise InputError(f"A brief takes at most {_MOST_SEARCHES} searches; got {len(searches)}.")
    searches = [question.checked(words, "search") for words in searches]
    found, basis, rest = _prepare(reader, model, searches)
    if not (found.passages or found.omitted or found.previous or model.require_definition().paths):
        raise _no_evidence(reader, model)
    if problem := refresh.obstacle(model):
        reader.bank.warn(f"{problem} `model submit` will need --force.")
    _remember(reader.bank, basis, basis.name)
    return (
        found
        if in_range(page, 1, 100_000, "The page") == 1
        else _turned(reader, model, found, rest, page)
    )


def _turned(reader: View, model: Model, first: Brief, rest: list[Note], page: int) -> Brief:
    """Return a later page of a brief. Its notes may be cited under the first page's basis."""
    view = refresh.evidence_view(reader, model)
    turned = list(islice(pages.pages(view, refresh.request_for(view, model), rest), page))
    if len(turned) < page - 1:
        raise InputError(f"The brief has only {count(len(turned) + 1, 'page')}.")
    notes = [source.note for source in turned[page - 2]]
    basis = records.basis(view, model, notes, answer.tag_sets(view, notes))
    _remember(reader.bank, basis, f"{first.basis}-{page}")
    given = {source.note for sources in turned[: page - 1] for source in sources}
    unfinished = {source.note for sources in turned[page - 1 :] for source in sources}
    return first._replace(
        rules=[],
        passages=_passages(view, turned[page - 2]),
        previous=[],
        changes=[],
        omitted=len(rest) - len(given - unfinished),
        next_page=page + 1 if unfinished else None,
    )


def basis_named(reader: View, model: Model, name: str) -> Basis:
    """Return the basis (evidence hashes) called `name`. Raises if no brief of the model has it."""
    basis = _remembered(reader.bank, name) or _prepare(reader, model)[1]
    # A reader may not submit against a brief that was made for a wider scope.
    in_scope = all(map(reader.scope.admits, basis.tag_sets))
    if basis.name != name or basis.model != model.id or not in_scope:
        raise InputError(
            f"{name[:40]!r} is not the basis of a known brief of {model.id}. "
            f"Run `{reader.command('model', 'brief', model.id)}`, and give the `basis` that it prints."
        )
    with suppress(OSError):
        for path in reader.bank.state(f"{_FOLDER}/{name}").parent.glob(f"{name}-*.json"):
            later = _stored(path)
            if later and all(map(reader.scope.admits, later.tag_sets)):
                tag_sets = sorted(map(list, {*map(tuple, basis.tag_sets + later.tag_sets)}))
                seen = sorted(
                    {*basis.seen, *(mark(n, one["hash"]) for n, one in later.sources.items())}
                )
                sources = later.sources | basis.sources
                basis = basis._replace(sources=sources, tag_sets=tag_sets, seen=seen)
    return basis


def _no_evidence(reader: View, model: Model) -> WorkError:
    if reader.scope.filters:  # A count, or a hint at a tag, would tell of what it hides.
        return refresh.NoEvidence("No note is both in its scope and in this one.")
    from_code = reader.command("model", "update", model.id, "--path", "GLOB")
    empty = authoring.why_empty(reader, model.require_definition())
    return refresh.NoEvidence(f"{empty} To write it from source files, run `{from_code}`.")


def _prepare(
    reader: View, model: Model, searches: Sequence[str] = ()
) -> tuple[Brief, Basis, list[Note]]:
    definition = model.require_definition()
    view = refresh.evidence_view(reader, model)
    request = refresh.request_for(view, model)
    gathered = layers.gather(view, request)
    sources = list(gathered.sources)
    for words in searches:
        sources += layers.gather(view, refresh.request_for(view, model, words)).sources
    sources = [source for source in sources if not source.stale]  # Those cannot be cited.
    previous, earlier_sources = _still_holding(view, request)
    rules = [rule for rule in gathered.rules if view.get(rule.note.id)]  # The others bind, unseen.
    shown = [source.note for source in (*sources, *rules)] + earlier_sources
    rest = pages.omitted(view, request, sources)
    reasons = reading.judged(reader, model).reasons if request.changes else []
    citable = [note for note in shown if request.may_cite(note)]
    basis = records.basis(view, model, citable, answer.tag_sets(view, shown))
    code = CodeFiles(view, definition.paths, request.recall_tokens)
    sources += (one for words in (request.question, *searches) for one in code.search(words))
    found = Brief(
        id=model.id,
        question=definition.source_query,
        rules=_rules(view, model, gathered.rules),
        passages=_passages(view, sources),
        previous=list(map(claim_as_data, previous)),
        changes=[reason.message for reason in reasons],
        omitted=len(rest),
        next_page=2 if rest else None,
        max_tokens=definition.max_tokens,
        basis=basis.name,
    )
    return found, basis, rest


def _still_holding(view: View, request: layers.Request) -> tuple[list[Claim], list[Note]]:
    """Return the model's earlier claims that still pass the citation check, and their notes."""
    notes = {}
    for citation in cited_text.citations(request.previous):
        if (note := view.get(citation.id)) and request.may_cite(note):
            notes[note.id] = note
    contents = {name: view.content(note) for name, note in notes.items()}
    contents |= quotes.as_sources(view, cited_text.citations(request.previous))
    # Skip superseded claims: a submission has no `until`, so they would come back as current.
    current = [claim for claim in request.previous if not claim.until]
    holding = citations.check(current, contents).claims
    return holding, [notes[name] for name in records.cited_ids(holding)]


def _passages(view: View, sources: Sequence[Source]) -> list[BriefPassage]:
    """Return the sources' passages without duplicates, grouped by note and in line order."""
    by_note: dict[Note, dict[Passage, None]] = defaultdict(dict)
    for source in sources:
        by_note[source.note].update(dict.fromkeys(source.content.passages))
    found = []
    for note, passages in by_note.items():
        # The title of a fact is only its opening words.
        title = "" if note.type in FACTS_AND_OBSERVATIONS else note.title
        for passage in sorted(passages, key=lambda passage: passage.line):
            is_code = note.id.startswith(CODE)
            drift = [] if is_code else deps.messages(deps.doubts(view, note, passage))
            found.append(
                BriefPassage(note.id, passage.text, title, passage.heading, note.date, drift)
            )
    return found


def _rules(view: View, model: Model, maxims: list[Source]) -> list[str]:
    """Return the author's rules: how to write claims, then the schema, mission and maxims."""
    text = templates.render("prompts/brief.md")
    rules = [" ".join(rule.split()) for rule in re.split(r"(?m)^- ", text) if rule.strip()]
    if schema := model.require_definition().response_schema:
        shape = json.dumps(schemas.check_own(schema), ensure_ascii=False)
        rules.append(
            f"Also give `structured`: the claims restated to fit this JSON Schema: {shape}"
        )
    if mission := view.bank.config.mission:
        rules.append(f"What this memory is for: {mission}")
    for maxim in maxims:
        wording = " ".join(passage.text for passage in maxim.content.passages)
        rules.append(f"Recommend nothing that breaks the maxim `{maxim.note.id}`: {wording}")
    return rules


def _remember(bank: Bank, basis: Basis, name: str) -> None:
    with suppress(OSError, WorkError):  # A read-only bank can still be briefed from.
        path = bank.state(f"{_FOLDER}/{name}.json")
        files.write(path, json.dumps(vars(basis)).encode(), durable=False)
        by_age = sorted(path.parent.glob("*.json"), key=lambda other: other.stat().st_mtime)
        for old in by_age[:-_KEPT]:
            old.unlink()


def _remembered(bank: Bank, name: str) -> Basis | None:
    with suppress(OSError):
        basis = (
            _stored(bank.state(f"{_FOLDER}/{name}.json"))
            if re.fullmatch("[0-9a-f]+", name)
            else None
        )
        return basis if basis and basis.name == name else None
    return None


def _stored(path: Path) -> Basis | None:
    with suppress(OSError, ValueError, TypeError):
        return Basis(**json.loads(path.read_bytes()))
    return None

"""Whether a mental model is stale, and why.

The verdict depends on the notes and the code alone: no LLM, clock, mtime, token count or embedding
goes into it.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from pensieve import deps
from pensieve.bank.git import GitError
from pensieve.bank.note import ENTRY_TYPES, FACT_TYPES, MODEL, OBSERVATION, Note
from pensieve.claims import cited_text
from pensieve.claims.cited_text import Citation
from pensieve.code import quotes
from pensieve.formats import migrations
from pensieve.models import model as models
from pensieve.models import watch_rule, watching
from pensieve.models.definition import Definition
from pensieve.models.model import Model, mark
from pensieve.models.placeholders import FORGOTTEN
from pensieve.models.verdict import FRESH, PENDING, STALE, Reason
from pensieve.record import Record
from pensieve.search.audience import Audience
from pensieve.search.view import View
from pensieve.text.sentences import count, shorten

_NOTES_RECORDED = 500  # In a larger scope, only the notes near the question are recorded as seen.
_DEPTH_RECORDED = 3  # More passages are recorded than watched, so a shift in rank is no change.


class Verdict(Record):
    state: str
    reasons: list[Reason]


def verdict(view: View, model: Model, _above: frozenset[str] = frozenset()) -> Verdict:
    """Return a model's state and the reasons. It is judged in its own scope, not the view's."""
    state = STALE if model.refreshed_at else PENDING
    if model.definition is None or model.fault:
        return Verdict(
            state, [Reason("definition_changed", model.note.id, model.fault.rstrip("."))]
        )
    if state == PENDING:
        return Verdict(PENDING, [])
    view = view.under(model.definition.scope)
    reasons = [
        *_changed_sources(view, model, _above | {model.note.id}),
        *_changed_code(view, model),
        *_changed_timelines(view, model),
    ]
    changed = {reason.id for reason in reasons if reason.kind == "source_changed"}
    reasons += (
        one for one in _new_evidence(view, model, model.definition) if one.id not in changed
    )
    if model.content.meta.get("definition_hash") != model.definition.fingerprint():
        reasons.insert(
            0, Reason("definition_changed", model.note.id, "its query, scope or limits changed")
        )
    return Verdict(STALE if reasons else FRESH, reasons)


def seen_now(view: View, definition: Definition, cited: list[Note]) -> set[str]:
    """Return the note hashes that a refresh records, so `verdict` can tell new notes from seen."""
    notes = view.notes(definition.evidence_types)
    near = watching.watched(view, definition, watch_rule.MOST * _DEPTH_RECORDED)
    linked = list(_linking_to(view, definition, [note.id for note in cited]))
    if not definition.stale_on_any and len(notes) > _NOTES_RECORDED:
        notes = [*(note for note, _ in near), *linked]
    passages = [(note, view.content(note).passages[at]) for note, at in near]
    if not definition.stale_on_any:
        passages += ((note, one) for note in linked for one in view.content(note).passages)
    facts = (
        fact
        for note in (*notes, *cited)
        if note.type == OBSERVATION
        for fact in view.sources(note).items()
    )
    return {
        *(mark(note.id, note.hash) for note in (*notes, *cited)),
        *(mark(*fact) for fact in facts),
        *(watching.passage_mark(note, one) for note, one in passages if note.type in ENTRY_TYPES),
    }


def _changed_sources(view: View, model: Model, above: frozenset[str]) -> Iterator[Reason]:
    cited = cited_text.read(model.content.body)
    uses = Counter(
        name for claim in cited for name in {citation.id for citation in claim.citations}
    )
    for name in dict(model.content.draws_on):
        recorded = {hash for source, hash in model.content.draws_on if source == name}
        note = view.get(name)
        cite = f", which {count(uses[name], 'claim cites', 'claims cite')}" if uses[name] else ""
        if name == FORGOTTEN:
            yield Reason("source_removed", None, "it lost claims when a source was forgotten")
        elif note is None:
            kind, what = _absence(view, name)
            yield Reason(kind, name, f"{name} {what}{cite}")
        elif note.type == MODEL:
            if note.hash not in recorded:
                yield Reason("upstream_stale", name, f"{name} changed{cite}")
            elif name in above or verdict(view, models.load(view, note), above).state != FRESH:
                yield Reason("upstream_stale", name, f"{name} is stale{cite}")
        elif note.hash not in recorded and not _says_the_same(view, model, note, cited):
            yield Reason("source_changed", name, f"{name} changed{cite}")


def _changed_code(view: View, model: Model) -> Iterator[Reason]:
    """Yield a reason for each quoted file, or code cited by a quoted passage, that has changed."""
    messages: dict[str, str] = {}
    for citation in cited_text.citations(cited_text.read(model.content.body)):
        name, note = citation.id, view.get(citation.id)
        if fault := watching.code_fault(view, model, citation):
            quoted = f"it quotes “{shorten(citation.quote, 50)}” from {quotes.path_of(name)}"
            messages.setdefault(name, f"{quoted}, which {fault}")
        elif note and (doubts := deps.certain(deps.doubts_at(view, note, citation.quote))):
            messages.setdefault(name, f"{name} {doubts[0].message}")
    return (Reason("code_changed", name, message) for name, message in messages.items())


def _changed_timelines(view: View, model: Model) -> Iterator[Reason]:
    """Yield a reason for each fact that a draft wrongly shows as past, or as current."""
    claims = cited_text.read(model.content.body) if model.is_a_draft else []
    if not (claims and view.has_any(FACT_TYPES)):
        return
    from pensieve.facts import histories, judgements, statements

    judged = judgements.of(view)
    if not (judged.ties or any(claim.until for claim in claims)):
        return
    facts = [name for name, _ in model.content.draws_on if _is_a_fact(view, name)]
    quoted = [(claim, one) for claim in claims for one in statements.behind(view, claim, facts)]
    found = histories.of_statements(view, [statement for _, statement in quoted])
    current = {statement.name for history in found for statement in history.statements}
    messages = {}
    for claim, one in quoted:
        if claim.until and one.name in current:
            messages[one.source] = f"nothing says that {one.source} is past"
        elif not claim.until and one.name not in current and judged.later(one.name):
            messages[one.source] = f"a reader has said that {one.source} is past"
    yield from (Reason("source_changed", name, message) for name, message in messages.items())


def _is_a_fact(view: View, name: str) -> bool:
    note = view.get(name)
    return note is not None and note.type in FACT_TYPES


def _absence(view: View, name: str) -> tuple[str, str]:
    if note := next((note for note in view.meanings(name) if note.id == name), None):
        return "source_removed", "was retired" if note.retired else "left the scope"
    if any(note.id == name for note in view.withheld()):
        return "source_changed", "no longer follows from its facts"
    return "source_removed", "was deleted"


def _says_the_same(view: View, model: Model, note: Note, cited: list[cited_text.Claim]) -> bool:
    """Whether a source that changed still has, unchanged, all that the model took from it."""
    if note.type == OBSERVATION:
        return _only_absorbed_seen_facts(view, model, note, cited)
    own = [citation for citation in cited_text.citations(cited) if citation.id == note.id]
    if watching.has_steps_out_of_order(view, note, cited):
        return False
    return bool(own) and unchanged_quotes(view, model, note, own) == set(own)


def unchanged_quotes(
    view: View, model: Model, note: Note, citations: Iterable[Citation]
) -> set[Citation]:
    """Return the quotes from an entry that stand in a passage which is as the model saw it."""
    own, seen = [citation for citation in citations if citation.id == note.id], model.seen()
    marks = watching.quoted_marks(view, note, own)
    return {citation for citation, now in zip(own, marks, strict=True) if not seen.isdisjoint(now)}


def _only_absorbed_seen_facts(
    view: View, model: Model, note: Note, cited: list[cited_text.Claim]
) -> bool:
    """Whether a cited observation changed only by gaining facts that the model had seen."""
    recorded = next(
        s for s in model.content.meta["sources"] if isinstance(s, dict) and s.get("id") == note.id
    )
    grew = str(recorded.get("facts")).isdigit() and len(view.sources(note)) > int(recorded["facts"])
    quotes = (citation.quote for citation in cited_text.citations(cited) if citation.id == note.id)
    return grew and _is_seen(view, note, model.seen()) and all(map(view.content(note).says, quotes))


def changed_passages(view: View, model: Model) -> list[tuple[Note, int]]:
    """Return the passages that made a model stale, for a reader who has its other claims.

    It is empty if they do not tell all, as when the question has changed or a source is gone.
    """
    reasons = verdict(view, model).reasons
    if any(reason.kind not in ("new_evidence", "source_changed") for reason in reasons):
        return []
    definition, seen = model.require_definition(), model.seen()
    watched = watching.watched(view.under(definition.scope), definition)
    found = []
    for note in filter(None, (view.get(reason.id or "") for reason in reasons)):
        passages = view.content(note).passages
        first = [at for other, at in watched if other.id == note.id]
        places = dict.fromkeys([*first, *range(len(passages))])
        unseen = [at for at in places if watching.passage_mark(note, passages[at]) not in seen]
        found += [(note, at) for at in unseen or places]
    return found


def _new_evidence(view: View, model: Model, definition: Definition) -> Iterator[Reason]:
    cited, seen = [name for name, _ in model.content.draws_on], model.seen()
    if definition.stale_on_any:
        whole: Iterable[Note] = view.notes(definition.evidence_types)
    else:
        whole = _linking_to(view, definition, cited)
    unseen = {note for note in whole if note.id not in cited and not _is_seen(view, note, seen)}
    unseen = {note for note in unseen if _is_news(view, note, seen)}
    for note, at in watching.watched(view, definition):
        is_told = note.id in cited and note.type not in ENTRY_TYPES  # It is a changed source.
        if not (is_told or _is_seen(view, note, seen)):
            if watching.passage_mark(note, view.content(note).passages[at]) not in seen:
                unseen.add(note)
    if unseen and migrations.saw_less(model.content.meta):
        unseen = _new_to_an_older_model(view, definition, unseen)
    for note in _quotable(view, model, sorted(unseen, key=lambda note: note.id)):
        yield Reason("new_evidence", note.id, f"{note.id} is new or changed")


def _new_to_an_older_model(view: View, definition: Definition, unseen: set[Note]) -> set[Note]:
    """Return the unseen notes that the model's release would have recorded, had they been there."""
    unseen = {note for note in unseen if not migrations.is_newly_read(note.path)}
    if definition.stale_on_any or len(view.notes(definition.evidence_types)) <= _NOTES_RECORDED:
        return unseen
    near = watching.watched_notes(view, definition)
    return {note for note in unseen if note.id in near or _is_a_successor(view, note)}


def _is_a_successor(view: View, note: Note) -> bool:
    return any(link.kind in ("supersedes", "replaces") for link in view.content(note).links)


def _is_news(view: View, note: Note, seen: set[str]) -> bool:
    """Whether a note that the model has not seen in this version has anything that it could use."""
    passages = view.content(note).passages
    if note.type not in ENTRY_TYPES or any(
        link.kind == "supersedes" for link in view.content(note).links
    ):
        return True
    new = (one for one in passages if watching.passage_mark(note, one) not in seen)
    return any(map(watching.is_evidence, new))


def _quotable(view: View, model: Model, notes: list[Note]) -> list[Note]:
    """Return the notes that a refresh could quote, or all of them if git fails."""
    if not notes:
        return []
    try:
        audience = Audience.of_bank_file(view, model.note.path)
    except GitError:
        return notes
    return [note for note in notes if not audience.refusal([note])]


def _linking_to(view: View, definition: Definition, cited: list[str]) -> Iterator[Note]:
    """Yield the notes that link to or supersede a cited note."""
    observed = [
        view.sources(note) for note in map(view.get, cited) if note and note.type == OBSERVATION
    ]
    for fact in (fact for facts in observed for fact in facts):
        yield from (
            note for note in view.successors(fact) if note.type in definition.evidence_types
        )
    for target in (note for name in cited for note in view.meanings(name) if note.id == name):
        for neighbour in view.neighbours(target):
            if not neighbour.outgoing and neighbour.note.type in definition.evidence_types:
                yield neighbour.note


def _is_seen(view: View, note: Note, seen: set[str]) -> bool:
    if mark(note.id, note.hash) in seen:
        return True
    facts = view.sources(note) if note.type == OBSERVATION else {}
    return bool(facts) and all(mark(*fact) in seen for fact in facts.items())

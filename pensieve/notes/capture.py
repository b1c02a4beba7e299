"""Entries that an LLM drafts from a page of conversations, checked before they are kept."""

from collections.abc import Mapping, Sequence
from typing import Any

from pensieve.bank import files
from pensieve.bank.folder import INCLUDED
from pensieve.bank.note import ENTRY_TYPES, EVIDENCE_TYPES, SHORT_TERM, Content, Note, id_of
from pensieve.engines.llm import Llm
from pensieve.engines.schemas import CITATIONS, TEXT, many, record
from pensieve.formats.claims import citations
from pensieve.formats.claims.cited_text import Citation, Claim
from pensieve.notes import entries
from pensieve.notes.pages import TranscriptQuote
from pensieve.notes.pinning import Unpinned
from pensieve.record import Record
from pensieve.search.audience import Audience, is_wider
from pensieve.search.view import View
from pensieve.text.escape import inert, one_line, printable
from pensieve.text.secrets import WITHHELD, find_secret
from pensieve.text.sentences import shorten
from pensieve.text.terms import content_terms, overlap, terms

_A_DRAFT = f"{SHORT_TERM}decisions/new.md"
_SAME_DRAFT = 0.6  # The overlap of terms at which two drafts are one.
_QUOTE_CANDIDATES = 5
_TYPE = {"type": "string", "enum": list(ENTRY_TYPES)}
_REPLACES = TEXT | {
    "description": "Empty, or the id of the note in `contents` that this amends. Draft all of it "
    "as it should now read, and keep what still holds. If `notes` lacks its text, you will be "
    "asked again, with it."
}
_CITED = CITATIONS | {
    "description": "Each of `messages` and `notes` that it draws on. Give a path only if one of "
    "them does. A message marked `read_before` only shows what the talk is about."
}
_DRAFT = record(type=_TYPE, title=TEXT, text=TEXT, replaces=_REPLACES, citations=_CITED)
_DRAFTS = record(notes=many(_DRAFT))


class Draft(Record):
    type: str
    title: str
    text: str
    quotes: list[TranscriptQuote]
    replaces: str | None = None  # The id of the note that it supersedes.
    id: str | None = None  # None until it is written.
    path: str | None = None
    pinned: Sequence[str] = ()
    unresolved: Sequence[Unpinned] = ()  # The citations of code that could not be pinned.


class SkippedDraft(Record):
    title: str
    reason: str


def quotable(view: View) -> View:
    """Return the view without the notes that have fewer readers than a draft will."""
    return Audience.of_bank_file(view, _A_DRAFT).view


def draft(
    view: View, llm: Llm, messages: Sequence[TranscriptQuote], titles: Mapping[str, str]
) -> list[Draft | SkippedDraft]:
    """Have an LLM draft notes, given the `titles` by id, and check them. Nothing is written.

    If drafts replace or resemble notes, it is asked once more, with the text of those.
    """
    said = {f"m{number}": message for number, message in enumerate(messages, 1)}
    request = {"contents": titles, "messages": [_sent(*item) for item in said.items()]}
    items = llm.run("capture", request, _DRAFTS)["notes"]
    notes = {note.id: note for item in items for note in _on_its_subject(view, item)}
    sources = {name: view.content(note) for name, note in notes.items()}
    if notes:
        texts = [
            {"id": name, "date": _decided(view, note), "text": sources[name].body}
            for name, note in notes.items()
        ]
        items = llm.run("capture", {**request, "notes": texts}, _DRAFTS)["notes"]
    sources |= {name: citations.plain(message.text) for name, message in said.items()}
    return [_checked(item, said, sources) for item in _latest_first(items, list(said))]


def keep(
    view: View, found: Sequence[Draft | SkippedDraft], tags: Sequence[str], by: str, dry_run: bool
) -> tuple[list[Draft], list[SkippedDraft]]:
    """Write the drafts that say something new. Unless `dry_run`, the caller holds the lock."""
    kept: list[Draft] = []
    skipped = [one for one in found if isinstance(one, SkippedDraft)]
    for candidate in (one for one in found if isinstance(one, Draft)):
        if reason := _reason_to_skip(view, candidate, kept):
            skipped.append(SkippedDraft(candidate.title, reason))
            continue
        if candidate.replaces and not _may_retire(view, view.require(candidate.replaces), tags):
            view.bank.warn(
                f"“{candidate.title}” amends {candidate.replaces}, which stays as it is, "
                "since the draft will not have the same readers."
            )
            candidate = candidate._replace(replaces=None)
        kept.append(candidate if dry_run else _written(view, candidate, tags, by))
    return kept, skipped


def _sent(name: str, message: TranscriptQuote) -> dict[str, object]:
    """Return a message as the LLM is shown it. A short hash names its conversation."""
    fields = {
        "id": name,
        "conversation": files.digest(message.transcript, 4),
        "date": message.date,
        "read_before": message.is_recap,
        "role": message.role,
        "text": message.text,
    }
    return {key: value for key, value in fields.items() if value}


def _on_its_subject(view: View, item: dict[str, Any]) -> list[Note]:
    """Return the entries that a draft says it replaces, or is much like."""
    named = view.get(printable(item["replaces"]))
    notes = [named] if named else []
    notes += entries.twins_of(view, one_line(item["title"]), printable(item["text"]))
    return [one for one in notes if one.type in ENTRY_TYPES and not one.id.startswith(INCLUDED)]


def _decided(view: View, note: Note) -> str:
    """Return the day of the conversation that a note was drafted from, or else the note's own."""
    return str(view.content(note).meta.get("said") or note.date)


def _latest_first(items: list[dict[str, Any]], names: Sequence[str]) -> list[dict[str, Any]]:
    """Sort drafts by the last message that each cites, so that of two twins the later is kept."""

    def last_cited(item: dict[str, Any]) -> int:
        cited = {citation["id"] for citation in item["citations"]}
        return max((at for at, name in enumerate(names) if name in cited), default=0)

    return sorted(items, key=last_cited, reverse=True)


def _checked(
    item: dict[str, Any], said: Mapping[str, TranscriptQuote], sources: Mapping[str, Content]
) -> Draft | SkippedDraft:
    title, text = one_line(item["title"]), printable(item["text"].strip())
    cited = tuple(Citation(citation["id"], citation["quote"]) for citation in item["citations"])
    everything = "\n".join([title, text, *(citation.quote for citation in cited)])
    if find_secret(everything) or WITHHELD in everything:
        return SkippedDraft(f"A {item['type']} draft", "It seems to hold a credential.")
    title = shorten(title, entries.LONGEST_TITLE)
    if not title or not text:
        return SkippedDraft(title or f"A {item['type']} draft", "It lacks a title or a text.")
    checked = citations.check([Claim(f"{title}\n{text}", cited)], sources)
    if checked.faults:
        return SkippedDraft(
            title, f"The transcript does not bear it out. {checked.faults[0].reason}"
        )
    quotes = [
        said[citation.id]._replace(text=one_line(citation.quote))
        for citation in checked.claims[0].citations
        if citation.id in said
    ]
    if not quotes:
        return SkippedDraft(title, "It quotes no message.")
    was_shown = item["replaces"] in sources.keys() - said.keys()
    return Draft(item["type"], title, text, quotes, item["replaces"] if was_shown else None)


def _reason_to_skip(view: View, candidate: Draft, kept: Sequence[Draft]) -> str | None:
    """Return why a draft adds nothing to the notes and the kept drafts, or None."""
    for other in kept:
        if overlap(_terms(candidate), _terms(other)) >= _SAME_DRAFT:
            return f"The draft “{other.title}” says much the same."
    if candidate.replaces is None:
        twin = _twin(view, candidate)
        return twin and f"{twin} says much the same."
    day = _day(candidate)
    if day and day < _decided(view, view.require(candidate.replaces)):
        return f"It would replace {candidate.replaces}, which is newer than the conversation."
    return None


def _may_retire(view: View, note: Note, tags: Sequence[str]) -> bool:
    """Whether a draft with these tags, or else with the note's, would have the note's readers."""
    if tags and not (note.tags and set(note.tags) <= set(tags)):
        return False
    path, draft_path = map(view.bank.project_path, (note.path, _A_DRAFT))
    return not is_wider(view.bank, path, than=draft_path)


def _day(candidate: Draft) -> str:
    return max(quote.date or "" for quote in candidate.quotes)


def _twin(view: View, candidate: Draft) -> str | None:
    """Name the note that a draft duplicates or only quotes, or return None."""
    if twins := entries.twins_of(view, candidate.title, candidate.text):
        return twins[0].id
    sources = [_note_that_says(view, quote.text) for quote in candidate.quotes]
    return sources[0] if all(sources) else None


def _terms(candidate: Draft) -> frozenset[str]:
    return frozenset(content_terms(f"{candidate.title} {candidate.text}"))


def _note_that_says(view: View, quote: str) -> str | None:
    places = view.matching(terms(quote), EVIDENCE_TYPES, _QUOTE_CANDIDATES)
    notes = view.at_rows({row for row, _ in places}).values()
    return next((note.id for note in notes if view.content(note).says(quote)), None)


def _written(view: View, candidate: Draft, tags: Sequence[str], engine: str) -> Draft:
    """Add a draft to `short-term/`, and retire the note that it replaces."""
    names = dict.fromkeys(quote.transcript for quote in candidate.quotes)
    sources = []
    for quote in candidate.quotes:
        place = f"line {quote.line}" + (f" of {inert(quote.transcript)}" if len(names) > 1 else "")
        sources.append(f"- {quote.role.capitalize()}, {place}: “{inert(quote.text)}”")
    body = "\n".join([candidate.text, "", "## Sources", "", *sources])
    meta: dict[str, object] = {"origin": f"transcript {', '.join(names)}", "engine": engine}
    if day := _day(candidate):
        meta["said"] = day
    old = view.require(candidate.replaces) if candidate.replaces else None
    if old:
        tags = tags or old.tags or ()
        if paths := view.content(old).meta.get("paths"):
            meta["paths"] = paths
    path, pinning = entries.add(
        view,
        candidate.type,
        candidate.title,
        body,
        tags,
        long_term=False,
        meta=meta,
        successor_of=old,
    )
    if old:
        entries.retire(view, old, id_of(path))
    return candidate._replace(id=id_of(path), path=view.bank.project_path(path), **vars(pinning))

"""`capture`: entries that an LLM drafts from a conversation, checked before they are kept.

With no LLM, the calling agent is given the conversation and the rules, and writes them itself.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pensieve.bank import templates
from pensieve.bank.folder import Bank
from pensieve.bank.note import ENTRY_TYPES, EVIDENCE_TYPES, id_of
from pensieve.engines.base import EXTRACTIVE
from pensieve.engines.choice import choose
from pensieve.engines.schemas import CITATIONS, TEXT, many, record
from pensieve.errors import InputError, in_range
from pensieve.formats.claims import citations
from pensieve.formats.claims.cited_text import Citation, Claim
from pensieve.notes import entries, transcript
from pensieve.notes.pinning import Unpinned
from pensieve.notes.transcript import Message
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.escape import inert, one_line, printable
from pensieve.text.secrets import WITHHELD, find_secret, masked
from pensieve.text.sentences import shorten
from pensieve.text.terms import content_terms, overlap, terms

_WHERE = "a .jsonl file under ~/.claude/projects/, ~/.codex/sessions/ or ~/.gemini/tmp/"
_PART_CHARS, _MESSAGE_CHARS = 24_000, 6_000
_DRAFTS_A_PART = 5
_LONGEST_TITLE = 150
_SAME_DRAFT = 0.6  # The overlap of terms at which two drafts are one.
_QUOTE_CANDIDATES = 5
_TYPE = {"type": "string", "enum": list(ENTRY_TYPES)}
_DRAFTS = record(notes=many(record(type=_TYPE, title=TEXT, text=TEXT, citations=CITATIONS)))


class TranscriptQuote(Record):
    line: int  # In the transcript.
    role: str
    text: str


class Draft(Record):
    type: str
    title: str
    text: str
    quotes: list[TranscriptQuote]
    id: str | None = None  # None until it is written.
    path: str | None = None
    pinned: Sequence[str] = ()
    unresolved: Sequence[Unpinned] = ()  # The citations of code that could not be pinned.


class SkippedDraft(Record):
    title: str
    reason: str


class CaptureBrief(Record):
    rules: str
    messages: list[TranscriptQuote]  # What was said, whole but for credentials and long middles.
    page: int
    pages: int


class Captured(Record):
    transcript: str  # The file's name, which is the conversation's id.
    engine: str
    drafts: list[Draft]
    skipped: list[SkippedDraft]
    dry_run: bool = False
    brief: CaptureBrief | None = (
        None  # With no LLM: what the caller needs in order to write the notes.
    )


def draft(
    bank: Bank, path: Path, engine_name: str | None, tags: Sequence[str], page: int
) -> Captured:
    """Have an LLM draft notes from a transcript, and skip unsupported ones. Nothing is written."""
    parts = list(_parts(_messages(path)))
    choice = choose(bank, engine_name)
    if choice.is_repositorys:
        bank.warn(choice.refusal("your conversation"))
        choice = choose(bank, EXTRACTIVE)
    llm = choice.llm(bank)
    result = Captured(printable(path.name), choice.name, drafts=[], skipped=[])
    if llm is None:
        return result._replace(brief=_brief(bank, parts, tags, page))
    if page != 1:
        raise InputError(f"The {llm.name} engine reads the whole conversation. Give no page.")
    for number, part in enumerate(parts, 1):
        shown = [
            {"id": name, "role": message.role, "text": message.text}
            for name, message in part.items()
        ]
        for item in llm.run("capture", {"notes": shown}, _DRAFTS)["notes"][:_DRAFTS_A_PART]:
            checked = _checked(item, part)
            if isinstance(checked, Draft):
                result.drafts.append(checked)
            else:
                result.skipped.append(checked)
        bank.listener.progress("Reading the conversation", number, len(parts))
    return result


def keep(view: View, drafted: Captured, tags: Sequence[str], *, dry_run: bool) -> Captured:
    """Write the drafts that say something new. Unless `dry_run`, the caller holds the lock."""
    kept: list[Draft] = []
    skipped = list(drafted.skipped)
    for candidate in drafted.drafts:
        if twin := _twin(view, candidate, kept):
            skipped.append(SkippedDraft(candidate.title, f"{twin} says much the same."))
        else:
            kept.append(candidate if dry_run else _written(view, candidate, drafted, tags))
    return drafted._replace(drafts=kept, skipped=skipped, dry_run=dry_run)


def _brief(
    bank: Bank, parts: Sequence[dict[str, Message]], tags: Sequence[str], page: int
) -> CaptureBrief:
    part = parts[in_range(page, 1, len(parts), "The page") - 1]
    tag_flags = [word for tag in tags for word in ("--tag", tag)]
    how = templates.render(
        "prompts/capture-by-agent.md",
        recall=bank.command("recall", "WORDS", *tag_flags),
        add=bank.command("note", "add", "TYPE", "TITLE", "--body", "TEXT", *tag_flags),
    )
    said = [TranscriptQuote(one.line, one.role, one.text) for one in part.values()]
    return CaptureBrief(f"{templates.render('prompts/capture.md')}\n{how}", said, page, len(parts))


def _messages(path: Path) -> list[Message]:
    spoken = [step for step in transcript.read(path) if isinstance(step, Message) and step.text]
    if not spoken:
        raise InputError(f"{path} holds no conversation. It should be a transcript: {_WHERE}.")
    return [message._replace(text=_shown(message.text)) for message in spoken]


def _shown(text: str) -> str:
    """Return a message with credentials masked and, if it is long, its middle cut out."""
    text = masked(text)
    if len(text) <= _MESSAGE_CHARS:
        return text
    return f"{text[: _MESSAGE_CHARS // 2]}\n[…]\n{text[-_MESSAGE_CHARS // 2 :]}"


def _parts(messages: Sequence[Message]) -> Iterator[dict[str, Message]]:
    """Split messages into batches that fit one request, each keyed by its citation id."""
    part: dict[str, Message] = {}
    size = 0
    for number, message in enumerate(messages, 1):
        if size + len(message.text) > _PART_CHARS:
            yield part
            part, size = {}, 0
        part[f"m{number}"] = message
        size += len(message.text)
    yield part


def _checked(item: dict[str, Any], part: dict[str, Message]) -> Draft | SkippedDraft:
    title, text = one_line(item["title"]), printable(item["text"].strip())
    cited = tuple(Citation(citation["id"], citation["quote"]) for citation in item["citations"])
    everything = "\n".join([title, text, *(citation.quote for citation in cited)])
    if find_secret(everything) or WITHHELD in everything:
        return SkippedDraft(f"A {item['type']} draft", "It seems to hold a credential.")
    title = shorten(title, _LONGEST_TITLE)
    if not title or not text:
        return SkippedDraft(title or f"A {item['type']} draft", "It lacks a title or a text.")
    sources = {name: citations.plain(message.text) for name, message in part.items()}
    checked = citations.check([Claim(f"{title}\n{text}", cited)], sources)
    if checked.faults:
        return SkippedDraft(
            title, f"The transcript does not bear it out. {checked.faults[0].reason}"
        )
    quotes = [
        TranscriptQuote(part[citation.id].line, part[citation.id].role, one_line(citation.quote))
        for citation in checked.claims[0].citations
    ]
    return Draft(item["type"], title, text, quotes)


def _twin(view: View, candidate: Draft, kept: Sequence[Draft]) -> str | None:
    """Name the note or kept draft that a draft duplicates or only quotes, or return None."""
    if twins := entries.twins_of(view, candidate.title, candidate.text):
        return twins[0].id
    sources = [_note_that_says(view, quote.text) for quote in candidate.quotes]
    if all(sources):
        return sources[0]
    for other in kept:
        if overlap(_terms(candidate), _terms(other)) >= _SAME_DRAFT:
            return f"The draft “{other.title}”"
    return None


def _terms(candidate: Draft) -> frozenset[str]:
    return frozenset(content_terms(f"{candidate.title} {candidate.text}"))


def _note_that_says(view: View, quote: str) -> str | None:
    places = view.matching(terms(quote), EVIDENCE_TYPES, _QUOTE_CANDIDATES)
    notes = view.at_rows({row for row, _ in places}).values()
    return next((note.id for note in notes if view.content(note).says(quote)), None)


def _written(view: View, candidate: Draft, drafted: Captured, tags: Sequence[str]) -> Draft:
    sources = [
        f"- {q.role.capitalize()}, line {q.line}: “{inert(q.text)}”" for q in candidate.quotes
    ]
    body = "\n".join([candidate.text, "", "## Sources", "", *sources])
    origin = {"origin": f"transcript {drafted.transcript}", "engine": drafted.engine}
    path, pinning = entries.add(
        view, candidate.type, candidate.title, body, tags, long_term=False, meta=origin
    )
    return candidate._replace(id=id_of(path), path=view.bank.project_path(path), **vars(pinning))

"""The page's data about a mental model: why it is stale, and its versions."""

import re
import shlex
from collections.abc import Iterator
from html import escape

from pensieve.bank.note import Content, Note
from pensieve.claims import cited_text
from pensieve.models import history, reading
from pensieve.models import model as stored
from pensieve.models.verdict import Reason, waits_for_notes
from pensieve.page import difference, markdown
from pensieve.page.links import Links
from pensieve.record import Record
from pensieve.search.view import View

_VERSIONS = 10
_EXPLAINED = 20  # How many of a model's reasons come with their text.
_EXCERPTS = 2
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")
# A claim may open with its source's headings in bold, as reflect/summary.py writes them.
_LABEL = re.compile(
    r"\*\*((?:(?!\*\*\s).)+?)"  # The headings may hold stars, but not the end of a bold span.
    r"(?:[:：]\*\*|\*\*\n)\s*"  # They end with a colon, or with their line.
)


class ShownReason(Record):
    id: str | None
    message: str
    caption: str  # What `lines` are.
    lines: list[str]  # HTML.


class ShownVersion(Record):
    number: int | None  # None for a text that was edited since its last version.
    refreshed_at: str | None
    engine: str | None
    current: bool
    changes: list[str] | None  # HTML. None when there is no earlier version to compare with.
    html: str


class ShownModel(Record):
    refresh_command: str
    query: str
    state: str
    engine: str | None
    refreshed_at: str | None
    reasons: list[ShownReason]
    versions: list[ShownVersion]


def describe(view: View, note: Note, links: Links) -> ShownModel:
    model = stored.load(view, note)
    info = reading.info(view, model)
    reasons: list[ShownReason] = []
    for reason in info.reasons:
        caption, lines = _cause(view, info, reason) if len(reasons) < _EXPLAINED else ("", [])
        reasons.append(ShownReason(reason.id, reason.message, caption, lines))
    waits = waits_for_notes(info.reasons)
    return ShownModel(
        refresh_command=shlex.join(
            ["pensieve", *(["review"] if waits else ["model", "refresh", info.id])]
        ),
        query=info.source_query,
        state=info.state,
        engine=info.engine,
        refreshed_at=info.refreshed_at,
        reasons=reasons,
        versions=list(_versions(history.versions(view, model), info.content, links)),
    )


def _cause(view: View, model: reading.ModelInfo, reason: Reason) -> tuple[str, list[str]]:
    """Return a caption and the lines of HTML that show why a reason makes the model stale."""
    citing = [claim for claim in cited_text.read(model.content) if reason.id in _sources(claim)]
    source = view.get(reason.id) if reason.id else None
    if source is None or reason.kind in ("source_removed", "code_changed"):
        return "The model still says", [escape(_opening(claim)) for claim in citing]
    if reason.kind == "definition_changed":
        return "", []

    content = view.content(source)
    sentences = _sentences(content.body)
    taken: list[str] = []
    for claim in citing:
        taken += _taken_from(source, claim, model.engine)
    if changes := _changes(taken, sentences, content):
        return "What changed in the words that it cites", changes
    if reason.kind == "upstream_stale":
        return "", []
    in_model = _without_spaces(" ".join(markdown.paragraphs(model.content)))
    shown = in_model + _without_spaces(source.title)  # The title of a short fact is all its text.
    not_in_model = [text for text in sentences if _without_spaces(text) not in shown]
    not_in_model.sort(key=lambda text: -difference.shared_words(text, model.source_query))
    caption = "The cited words stand. The note also says" if citing else "The note says"
    return caption, [escape(text) for text in not_in_model[:_EXCERPTS]]


def _taken_from(source: Note, claim: cited_text.Claim, engine: str | None) -> list[str]:
    """Return the text that a claim took from a source: its quotes, or all of it if extracted."""
    if engine == "extractive" and _sources(claim) == {source.id}:
        _, text = _label_and_text(claim)
        return _sentences(text)
    return [markdown.plain_quote(c.quote) for c in claim.citations if c.id == source.id]


def _changes(taken: list[str], sentences: list[str], source: Content) -> list[str]:
    """Return a word diff of each taken text that the source no longer holds in any form."""
    lost = _absent(taken, [*sentences, source.body])
    if lost:  # Parsing every passage is slow, and seldom needed.
        in_passages: list[str] = []
        for passage in source.passages:
            in_passages += _sentences(passage.text)
        lost = _absent(lost, in_passages)
    return [difference.of_words(text, difference.closest(text, sentences)) for text in lost]


def _absent(texts: list[str], present: list[str]) -> list[str]:
    """Return the texts that are nowhere in `present`, ignoring white space."""
    now = _without_spaces(" ".join(present))
    return [text for text in dict.fromkeys(texts) if _without_spaces(text).rstrip("…") not in now]


def _versions(versions: list[history.Version], text: str, links: Links) -> Iterator[ShownVersion]:
    """Yield the versions, newest first, each with its diff from the one before."""
    if versions and not any(version.current for version in versions):
        yield ShownVersion(None, None, None, True, _difference(versions[0].content, text), "")
    for at, version in enumerate(versions[:_VERSIONS]):
        is_first = at + 1 == len(versions)
        cited = cited_text.footnotes(version.content)
        yield ShownVersion(
            number=version.version,
            refreshed_at=version.refreshed_at,
            engine=version.engine,
            current=version.current,
            changes=None if is_first else _difference(versions[at + 1].content, version.content),
            html=markdown.to_html(version.content, links, citations=cited),
        )


def _difference(old: str, new: str) -> list[str]:
    return difference.of_lines(markdown.paragraphs(old), markdown.paragraphs(new))


def _sources(claim: cited_text.Claim) -> set[str]:
    return {citation.id for citation in claim.citations}


def _label_and_text(claim: cited_text.Claim) -> tuple[str, str]:
    label = _LABEL.match(claim.text)
    return (label[1], claim.text[label.end() :]) if label else ("", claim.text)


def _opening(claim: cited_text.Claim) -> str:
    label, text = _label_and_text(claim)
    first = next(iter(markdown.paragraphs(text)), "")
    return f"{markdown.plain(label)}: {first}" if label else first


def _sentences(body: str) -> list[str]:
    found: list[str] = []
    for paragraph in markdown.paragraphs(body):
        found += filter(None, _SENTENCE_END.split(paragraph))
    return found


def _without_spaces(text: str) -> str:
    return "".join(text.split())

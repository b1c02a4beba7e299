"""What a stale model took from a source, beside what the source says now.

For a note that gives no such lines, as a new one, the page shows the passages that `review` gives.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from heapq import nlargest
from html import escape

from pensieve.bank.note import Note
from pensieve.deps import Doubt
from pensieve.deps.sources import CodeQuote, Source
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.models.serving import ModelInfo
from pensieve.page import difference, markdown
from pensieve.search.view import View
from pensieve.text.sentences import split

_IN_PLACE = "The cited words stand. Their order, heading or surroundings changed, and are now"
_PASSAGES_PARSED = 12  # Of a source, for each text that is looked for. Parsing all would be slow.
# A claim may open with its source's headings in bold, as models/reflect/draft.py writes them.
_LABEL = re.compile(
    r"\*\*((?:(?!\*\*\s).)+?)"  # The headings may hold stars, but not the end of a bold span.
    r"(?:[:：]\*\*|\*\*\n)\s*"  # They end with a colon, or with their line.
)


class _Source:
    """The present text of a model's source."""

    def __init__(self, view: View, note: Note) -> None:
        self._body = view.content(note).body
        self._passages = [passage.text for passage in view.content(note).passages]

    def lacks(self, text: str) -> bool:
        """Whether the text is nowhere in the source, with or without its markup."""
        wanted = _without_spaces(text).rstrip("…")
        if wanted in self._squashed_body:
            return False
        return wanted not in _without_spaces(" ".join(self.sentences_near(text)))

    def sentences_near(self, text: str) -> list[str]:
        """Return the sentences of the passages that share the most words with a text, in order."""
        wanted, held = set(difference.words(text)), self._words
        best = nlargest(_PASSAGES_PARSED, range(len(held)), key=lambda at: len(wanted & held[at]))
        return _sentences(self._passages[at] for at in sorted(best))

    @cached_property
    def _squashed_body(self) -> str:
        return _without_spaces(self._body)

    @cached_property
    def _words(self) -> list[set[str]]:
        return [set(difference.words(passage)) for passage in self._passages]


def of_doubt(view: View, model: ModelInfo, doubt: Doubt) -> tuple[str, list[str]]:
    """Return a caption, and the lines of HTML that show what a doubt is about."""
    if isinstance(doubt.anchor, CodeQuote):
        return "", []  # `review` has the evidence for a source file.
    note = view.get(doubt.target)
    citing = [claim for claim in cited_text.read(model.content) if doubt.target in _sources(claim)]
    if note is None or doubt.beneath:
        return "The model still says", [escape(_opening(claim)) for claim in citing]

    source = _Source(view, note)
    taken = [text for claim in citing for text in _taken_from(note, claim, model.engine)]
    if lost := list(filter(source.lacks, dict.fromkeys(taken))):
        now = (difference.closest(text, source.sentences_near(text)) for text in lost)
        return "What changed in the words that it cites", list(map(difference.of_words, lost, now))
    cited = doubt.anchor.passages(view) if isinstance(doubt.anchor, Source) else []
    return _IN_PLACE, [escape(markdown.plain(f"{hit.heading}: {hit.text}")) for hit in cited]


def _taken_from(source: Note, claim: Claim, engine: str | None) -> list[str]:
    """Return the text that a claim took from a source: its quotes, or all of it if extracted."""
    if engine == "extractive" and _sources(claim) == {source.id}:
        _, text = _label_and_text(claim)
        return _sentences([text])
    return [markdown.plain_quote(c.quote) for c in claim.citations if c.id == source.id]


def _sources(claim: Claim) -> set[str]:
    return {citation.id for citation in claim.citations}


def _label_and_text(claim: Claim) -> tuple[str, str]:
    label = _LABEL.match(claim.text)
    return (label[1], claim.text[label.end() :]) if label else ("", claim.text)


def _opening(claim: Claim) -> str:
    label, text = _label_and_text(claim)
    first = next(iter(markdown.paragraphs(text)), "")
    return f"{markdown.plain(label)}: {first}" if label else first


def _sentences(texts: Iterable[str]) -> list[str]:
    paragraphs = (paragraph for text in texts for paragraph in markdown.paragraphs(text))
    return [one for paragraph in paragraphs for one in split(paragraph)]


def _without_spaces(text: str) -> str:
    return "".join(text.split())

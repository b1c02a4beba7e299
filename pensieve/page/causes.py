"""What a stale model took from a source, beside what the source says now.

For a note that gives no such lines, as a new one, the page shows the passages that `review` gives.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from heapq import nlargest
from html import escape

from pensieve.bank.note import Note, Passage
from pensieve.deps import Doubt
from pensieve.deps.sources import CodeQuote, Footnote, Source
from pensieve.formats import fences, pieces
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Citation, Claim
from pensieve.models.serving import ModelInfo
from pensieve.page import difference, markdown
from pensieve.search.view import View

_IN_PLACE = "The cited words stand. Their order, heading or surroundings changed, and are now"
_PASSAGES_PARSED = 12  # Of a source, for each text that is looked for. Parsing all would be slow.
# A claim may open with its source's headings in bold, as models/reflect/draft.py writes them.
_LABEL = re.compile(
    r"\*\*((?:(?!\*\*\s).)+?)"  # The headings may hold stars, but not the end of a bold span.
    r"(?:[:：]\*\*|\*\*\n)\s*"  # They end with a colon, or with their line.
)


def of_doubt(view: View, model: ModelInfo, doubt: Doubt) -> tuple[str, list[str]]:
    """Return a caption, and the lines of HTML that show what a doubt is about."""
    if isinstance(doubt.anchor, CodeQuote):
        return "", []  # `review` has the evidence for a source file.
    note = view.get(doubt.target)
    citing = [claim for claim in cited_text.read(model.content) if doubt.target in _sources(claim)]
    if note is None or doubt.beneath:
        return "The model still says", [escape(_opening(claim)) for claim in citing]

    taken = (pair for claim in citing for pair in _taken_from(note, claim, model.engine))
    quoted = {shown: Footnote(Citation(note.id, words)) for words, shown in taken}
    if lost := [text for text, anchor in quoted.items() if not anchor.holds(view)]:
        now = _closest_sentences(view.content(note).passages, lost, quoted.keys() - lost)
        return "What changed in the words that it cites", list(map(difference.of_words, lost, now))
    cited = doubt.anchor.passages(view) if isinstance(doubt.anchor, Source) else []
    return _IN_PLACE, [escape(markdown.plain(f"{hit.heading}: {hit.text}")) for hit in cited]


def _taken_from(source: Note, claim: Claim, engine: str | None) -> Iterator[tuple[str, str]]:
    """Return what a claim took from a source, as written and as shown. A draft takes all its text."""
    if engine == "extractive" and _sources(claim) == {source.id}:
        return _sentences(_label_and_text(claim)[1])
    quotes = (one.quote for one in claim.citations if one.id == source.id)
    return ((quote, markdown.plain_quote(quote)) for quote in quotes)


def _sentences(text: str) -> Iterator[tuple[str, str]]:
    """Yield each sentence and each line of code, as written and as shown."""
    for sentence in pieces.all_sentences(text):
        if fences.opens_code(sentence):
            lines = filter(str.strip, pieces.unfenced(sentence).split("\n"))
            yield from ((line, line.strip()) for line in lines)
        elif shown := " ".join(markdown.paragraphs(sentence)):
            yield sentence, shown


def _closest_sentences(
    passages: Sequence[Passage], texts: Sequence[str], standing: set[str]
) -> Iterator[str]:
    """Yield the sentence most like each text, from the passages that share the most words with it.

    One that is `standing` was there beside the text, and so is not what the text became.
    """
    words = [set(difference.words(passage.text)) for passage in passages]
    sentences_at = cache(lambda at: [shown for _, shown in _sentences(passages[at].text)])
    for text in texts:
        wanted = set(difference.words(text))
        shared = [len(wanted & own) for own in words]
        best = sorted(nlargest(_PASSAGES_PARSED, range(len(passages)), key=shared.__getitem__))
        others = [one for at in best for one in sentences_at(at) if one not in standing]
        yield difference.closest(text, others)


def _sources(claim: Claim) -> set[str]:
    return {citation.id for citation in claim.citations}


def _label_and_text(claim: Claim) -> tuple[str, str]:
    label = _LABEL.match(claim.text)
    return (label[1], claim.text[label.end() :]) if label else ("", claim.text)


def _opening(claim: Claim) -> str:
    label, text = _label_and_text(claim)
    first = next(iter(markdown.paragraphs(text)), "")
    return f"{markdown.plain(label)}: {first}" if label else first

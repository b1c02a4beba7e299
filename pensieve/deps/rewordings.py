"""What some claims took from a note and it no longer says, beside what it says in its place."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from heapq import nlargest

from pensieve.bank.note import Note, Passage
from pensieve.formats import fences, pieces
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.search.view import View
from pensieve.text import likeness
from pensieve.text.escape import fenced
from pensieve.text.prose import without_links
from pensieve.text.secrets import masked

_PASSAGES_SPLIT = 12  # Of a source, for each text that is looked for. Splitting all would be slow.


def of(view: View, note: Note, claims: Iterable[Claim], *, verbatim: bool) -> list[tuple[str, str]]:
    """Return each lost text with the sentence most like it, or with "". Code is in fences.

    Claims take their quotes from a note or, if they are `verbatim`, all their sentences.
    """
    content = view.content(note)
    taken = dict.fromkeys(text for claim in claims for text in _taken(note, claim, verbatim))
    lost = [text for text in taken if not content.says(pieces.unfenced(text))]
    return list(zip(lost, _closest(content.passages, lost, taken.keys() - lost), strict=True))


def _taken(source: Note, claim: Claim, verbatim: bool) -> Iterable[str]:
    if verbatim and {citation.id for citation in claim.citations} == {source.id}:
        return _sentences(cited_text.label_and_text(claim)[1])
    return (citation.quote for citation in claim.citations if citation.id == source.id)


def _sentences(text: str) -> Iterator[str]:
    """Yield each sentence, and each line of code."""
    for sentence in pieces.all_sentences(text):
        if fences.opens_code(sentence):
            lines = filter(None, map(str.strip, pieces.unfenced(sentence).split("\n")))
            yield from map(fenced, lines)
        else:
            yield sentence


def _closest(passages: Sequence[Passage], texts: list[str], standing: set[str]) -> Iterator[str]:
    """Yield the sentence most like each text, from the passages that share the most words with it.

    One that is `standing` was there beside the text, and so is not what the text became.
    """
    words = [set(likeness.words(passage.text)) for passage in passages] if texts else []
    sentences_at = cache(lambda at: list(_sentences(masked(passages[at].text))))
    for text in texts:
        wanted = set(likeness.words(text))
        shared = [len(wanted & own) for own in words]
        best = sorted(nlargest(_PASSAGES_SPLIT, range(len(passages)), key=shared.__getitem__))
        near = (one for at in best for one in sentences_at(at) if one not in standing)
        others = {without_links(one): one for one in near}
        yield others.get(likeness.closest(without_links(text), list(others)), "")

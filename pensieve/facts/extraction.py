"""`retain --extract`: a long text split into facts by an engine."""

from collections.abc import Iterator

from pensieve.bank.folder import Bank
from pensieve.bank.note import CHUNK_FENCE
from pensieve.claims import citations
from pensieve.engines.base import CHUNK, Engine
from pensieve.facts.records import Fact
from pensieve.text import sentences
from pensieve.text.escape import fenced, inert

_CHUNK_CHARS = 3000


def extracted(bank: Bank, fact: Fact, engine: Engine) -> str:
    """Return a note body with the facts extracted from each chunk, followed by the chunk itself."""
    text, day = fact.text, fact.day
    if fact.is_conversation and not engine.can_read:  # Only a reader can tell which turns matter.
        return text
    parts, chunks, dropped, found = [], list(_chunks(text)), 0, 0
    for number, chunk in enumerate(chunks, 1):
        # As a dated fact, it supports a date that is worked out from its "yesterday".
        source = citations.plain(chunk)._replace(meta={"type": "world", "at": day})
        kept = citations.check(engine.extract(chunk, day), {CHUNK: source})
        dropped, found = dropped + kept.dropped, found + len(kept.claims)
        lines = "\n".join(dict.fromkeys(f"- {inert(claim.text)}" for claim in kept.claims))
        parts.append(f"## Part {number}\n\n{lines}\n\n{fenced(chunk, CHUNK_FENCE)}")
        bank.listener.progress("Extracting", number, len(chunks))
    if dropped:
        bank.warn(f"Dropped {dropped} extracted facts that the text does not support.")
    if not found:
        bank.warn("No facts could be extracted, so the text is stored as it is.")
    return "\n\n".join(parts) if found else text


def _chunks(text: str) -> Iterator[str]:
    """Split the text into chunks that end at a paragraph, else a line, else a sentence."""
    while len(text) > _CHUNK_CHARS:
        head = text[_CHUNK_CHARS // 3 : _CHUNK_CHARS]
        cut = _CHUNK_CHARS // 3 + _last_break(head)
        yield text[:cut].strip("\n")
        text = text[cut:]
    if text.strip():
        yield text.strip("\n")


def _last_break(text: str) -> int:
    """Return where the text's last paragraph starts, or else its last line, sentence or word."""
    for pieces in (text.split("\n\n"), text.split("\n"), sentences.split(text), text.split(" ")):
        if len(pieces) > 1:
            return text.rindex(pieces[-1])
    return len(text)

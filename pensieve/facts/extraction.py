"""`retain --extract`: a long text split into facts by an engine."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pensieve.bank.folder import Bank
from pensieve.bank.note import CHUNK_FENCE
from pensieve.engines.schemas import TEXT, many, record
from pensieve.facts.records import Fact
from pensieve.formats import fences, pieces, turns
from pensieve.formats.claims import citations
from pensieve.formats.claims.cited_text import Citation, Claim, cite
from pensieve.text import sentences, speakers
from pensieve.text.escape import fenced, inert, one_line
from pensieve.text.terms import content_terms

if TYPE_CHECKING:
    from pensieve.engines.llm import Llm

_CHUNK = "chunk"  # The id by which a fact cites its chunk.
_CHUNK_CHARS = 3000
_FACTS = record(facts=many(record(text=TEXT, quote=TEXT)))
_TURN = r"\n(?=[^\W\d][\w .-]{0,24}[:：])"
_HEADING = r"(?m)^#+ .*"
_FEWEST_TERMS = 3


def extracted(bank: Bank, fact: Fact, llm: "Llm | None") -> str:
    """Return a note body with the facts extracted from each chunk, followed by the chunk itself."""
    text, day = fact.text, fact.day
    if fact.is_conversation and not llm:  # Only a reader can tell which turns matter.
        return text
    parts, chunks, dropped, found = [], list(_chunks(fact)), 0, 0
    for number, (opening, chunk) in enumerate(chunks, 1):
        read = opening + chunk
        # As a dated fact, it supports a date that is worked out from its "yesterday".
        source = citations.plain(read)._replace(meta={"type": "world", "at": day})
        claims = _read_by(llm, read, day) if llm else _statements(read)
        kept = citations.check(claims, {_CHUNK: source})
        dropped, found = dropped + kept.dropped, found + len(kept.claims)
        lines = "\n".join(dict.fromkeys(f"- {inert(claim.text)}" for claim in kept.claims))
        parts.append(f"## Part {number}\n\n{lines}\n\n{fenced(chunk, CHUNK_FENCE)}")
        bank.listener.progress("Extracting", number, len(chunks))
    if dropped:
        bank.warn(f"Dropped {dropped} extracted facts that the text does not support.")
    if not found:
        bank.warn("No facts could be extracted, so the text is stored as it is.")
    return "\n\n".join(parts) if found else text


def _read_by(llm: "Llm", chunk: str, day: str) -> list[Claim]:
    facts = llm.run("extract", {"date": day, "text": chunk}, _FACTS)["facts"]
    return [Claim(one_line(fact["text"]), (Citation(_CHUNK, fact["quote"]),)) for fact in facts]


def _statements(chunk: str) -> list[Claim]:
    """Return a claim for each statement, with its speaker. Code and questions are skipped."""
    facts = []
    blocks = pieces.blocks(re.sub(_HEADING, "", fences.without_code(chunk)))
    for turn in (turn for block in blocks for turn in re.split(_TURN, block)):
        text = "" if pieces.is_a_header(turn) else sentences.unwrap(turn).removeprefix("> ")
        speaker = speakers.name_label(text)
        for sentence in filter(_is_statement, sentences.standalone(text.removeprefix(speaker))):
            facts.append(Claim(speaker + sentence, (cite(_CHUNK, sentence),)))
    return facts


def _is_statement(sentence: str) -> bool:
    asks_or_leads_in = sentence.endswith(("?", "？", ":", "："))
    return len(set(content_terms(sentence))) >= _FEWEST_TERMS and not asks_or_leads_in


def _chunks(fact: Fact) -> Iterator[tuple[str, str]]:
    """Yield the text in chunks, each after the speaker and the fence that were open at its cut."""
    opening, text = "", fact.text
    while len(text) > _CHUNK_CHARS:
        head = text[_CHUNK_CHARS // 3 : _CHUNK_CHARS]
        cut = _CHUNK_CHARS // 3 + _last_break(head)
        yield opening, text[:cut].strip("\n")
        opening = _left_open(opening + text[:cut], fact.is_conversation)
        text = text[cut:]
    if text.strip():
        yield opening, text.strip("\n")


def _left_open(text: str, is_conversation: bool) -> str:
    """Return the speaker's label and the code fence that are still open at the end of a text."""
    text = text.removesuffix("\n")  # One line end closes no paragraph.
    label = turns.open_label(text) if is_conversation else ""
    fence = fences.left_open(text.split("\n"))
    return f"{label}\n{fence}\n" if fence else label


def _last_break(text: str) -> int:
    """Return where the text's last paragraph starts, or else its last line, sentence or word."""
    for parts in (text.split("\n\n"), text.split("\n"), sentences.split(text), text.split(" ")):
        if len(parts) > 1:
            return text.rindex(parts[-1])
    return len(text)

"""The one check that every engine's claims go through."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pensieve.bank.claims import Citation, Claim
from pensieve.bank.note import Content, Passage
from pensieve.text.sentences import opening

QUOTE_CHARS = 60
_LONGEST_QUOTE = 200
_SHORTEST_QUOTE_BYTES = 6  # Any note holds "the".


class Checked(NamedTuple):
    claims: list[Claim]
    dropped: int


def check(claims: Iterable[Claim], shown: Mapping[str, Content]) -> Checked:
    """Keep the claims of which every citation names a note that was shown and quotes what it says."""
    kept, dropped = [], 0
    for claim in claims:
        if (
            claim.text.strip()
            and claim.citations
            and all(_holds(citation, shown) for citation in claim.citations)
        ):
            short = (Citation(id, opening(quote, _LONGEST_QUOTE)) for id, quote in claim.citations)
            kept.append(claim._replace(citations=tuple(dict.fromkeys(short))))
        else:
            dropped += 1
    return Checked(kept, dropped)


def cite(note_id: str, text: str) -> Citation:
    """A citation of the opening words of `text`."""
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith("```")] or [
        text
    ]
    return Citation(note_id, opening(lines[0].removesuffix("…"), QUOTE_CHARS))


def plain(text: str) -> Content:
    """Bare text as something that can be cited."""
    return Content({}, text, tuple(Passage(line, 1) for line in text.split("\n")))


def _holds(citation: Citation, shown: Mapping[str, Content]) -> bool:
    content, quote = shown.get(citation.id), citation.quote.strip()
    if content is None or not content.says(quote):
        return False
    return len(quote.encode("utf-8", "replace")) >= _SHORTEST_QUOTE_BYTES or any(
        p.text == quote for p in content.passages
    )

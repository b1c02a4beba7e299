"""Checking a claim's citations against their sources. Every claim is checked, whoever wrote it."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from functools import partial

from pensieve.bank.note import (
    CODE,
    DATE_KEYS,
    FACT_TYPES,
    FACTS_AND_OBSERVATIONS,
    OBSERVATION,
    Content,
    Passage,
    overlapping,
    slug_of,
)
from pensieve.formats.claims import specifics
from pensieve.formats.claims.cited_text import Citation, Claim, only_day
from pensieve.formats.metadata import DATE_LABEL
from pensieve.record import Record
from pensieve.text import date_rules
from pensieve.text.dates import parse_day
from pensieve.text.escape import one_line
from pensieve.text.periods import DatePhrase
from pensieve.text.sentences import opening, shorten, squash

_LONGEST_QUOTE = 200
_SHORTEST_QUOTE_BYTES = 6  # Any note holds "the".
_BARE = str.maketrans("‘’“”", "''\"\"", "*`")
_OPENING_CHARS = 70
_TITLE = re.compile(r"(?m)^# (.*)|^(.+)\n=+[ \t]*$")
_DATELINE = re.compile(rf"(?im)^[^\w\n]*(?:{DATE_LABEL})[^\w\n]*[:：](.*)")
_MARKUP = re.compile(r"^\s*(?:[-*+]|\d+[.)]) |^\*\*[^*]+\*\* |…$")


class Fault(Record):
    """Why a claim was dropped."""

    position: int  # Among the claims that were checked, from 0.
    reason: str


class Checked(Record):
    claims: list[Claim]
    faults: list[Fault]

    @property
    def dropped(self) -> int:
        return len(self.faults)

    @property
    def positions(self) -> list[int]:
        """The position of each of `claims` among those that were checked."""
        faulty = {fault.position for fault in self.faults}
        return [at for at in range(len(self.claims) + self.dropped) if at not in faulty]


def check(claims: Iterable[Claim], shown: Mapping[str, Content]) -> Checked:
    """Keep the claims whose quotes are in `shown`, and whose specifics those sources support."""
    kept, faults = [], []
    for position, claim in enumerate(claims):
        claim = claim._replace(citations=tuple(_as_written(c, shown) for c in claim.citations))
        if reasons := _reasons_against(claim, shown):
            faults.append(Fault(position, " ".join(reasons)))
        else:
            short = (Citation(c.id, opening(c.quote, _LONGEST_QUOTE)) for c in claim.citations)
            kept.append(claim._replace(citations=tuple(dict.fromkeys(short))))
    return Checked(kept, faults)


def plain(text: str) -> Content:
    """Wrap plain text as citable content with a single passage."""
    return Content({}, text, (Passage(text, 1),))


def _as_written(citation: Citation, shown: Mapping[str, Content]) -> Citation:
    """Correct a quote to the note's wording if only emphasis or quotation marks differ."""
    content = shown.get(citation.id)
    wanted = squash(citation.quote).translate(_BARE)
    if content is None or not wanted or content.says(citation.quote):
        return citation
    for passage in content.passages:
        text = passage.text
        if (start := "".join(text.split()).translate(_BARE).find(wanted)) >= 0:
            places = [at for at, sign in enumerate(text) if sign.translate(_BARE).strip()]
            return citation._replace(
                quote=text[places[start] : places[start + len(wanted) - 1] + 1]
            )
    return citation


def _reasons_against(claim: Claim, shown: Mapping[str, Content]) -> list[str]:
    if not claim.text.strip():
        return ["It has no text."]
    if not claim.citations:
        return ["It has no citation."]
    reasons = [_misquoted(citation, shown.get(citation.id)) for citation in claim.citations]
    if any(reasons):
        return list(filter(None, reasons))
    if missing := _unsupported(claim, shown):
        named = ", ".join(f"“{shorten(specific, 60)}”" for specific in missing[:8])
        return [f"The passages that it quotes from do not hold {named}."]
    return []


def _misquoted(citation: Citation, content: Content | None) -> str:
    name, quote = one_line(citation.id)[:200], citation.quote.strip()
    if content is None and name.startswith(CODE):
        return (
            f"{name} cannot be cited. Give a source file that git tracks, from the project's root."
        )
    if content is None:
        return f"{name} is not among the notes that can be cited. Only those that were shown can: search for it."
    if not content.says(quote):
        return f"{name} does not say “{one_line(shorten(quote, 120))}”."
    if len(quote.encode("utf-8", "replace")) >= _SHORTEST_QUOTE_BYTES:
        return ""
    is_whole_line = any(quote in passage.text.split("\n") for passage in content.passages)
    return "" if is_whole_line else f"The quote “{quote}” is too short to show anything."


def _unsupported(claim: Claim, shown: Mapping[str, Content]) -> list[str]:
    notes = {citation.id: shown[citation.id] for citation in claim.citations}
    texts = [title for name, content in notes.items() for title in _titles(name, content)]
    relative: list[DatePhrase] = []
    for citation in claim.citations:
        content = notes[citation.id]
        passages = passages_around(citation.quote, content)
        texts += passages
        for passage in passages:
            if day := _fact_day(citation.id, content) or _claim_day(passage, content):
                relative += date_rules.relative_in_fact(passage, day)
    dates = [_date(name, content) for name, content in notes.items()]
    unsupported = partial(
        specifics.unsupported, ids="\n".join(notes), days="\n".join(dates), relative=relative
    )
    # A line that is copied from a cited note is a quote itself, such as the code under a lead-in.
    missing = unsupported(claim.text, "\n".join(texts))
    lines = [line for line in claim.text.split("\n") if any(item in line for item in missing)]
    if not lines:
        return missing
    for line in lines:
        for content in notes.values():
            texts += passages_around(_MARKUP.sub("", line), content)
    return unsupported(claim.text, "\n".join(texts))


def passages_around(quote: str, content: Content) -> list[str]:
    """Return the headings and text of the passages that contain `quote`, or [] if none does."""
    wanted = squash(quote)
    if not wanted:
        return []
    found = []
    for passage in overlapping(quote, content.passages):
        found += [*passage.headings, passage.text]
    if not found and wanted in squash(content.body):
        # It was copied with markup that passages leave out, so the file's own blocks stand in.
        blocks = [Passage(block, 1) for block in re.split(r"\n\s*\n", content.body)]
        found = [block.text for block in overlapping(quote, blocks)]
    return found


def _titles(note_id: str, content: Content) -> list[str]:
    """Return a note's titles. An untitled fact uses its opening, and other notes their slug."""
    titles = [str(content.meta[key]) for key in ("title", "name") if content.meta.get(key)]
    if heading := _TITLE.search(content.body):
        titles.append(heading[1] or heading[2] or "")
    if titles:
        return titles
    if content.meta.get("type") in FACTS_AND_OBSERVATIONS:
        return [opening(passage.text, _OPENING_CHARS) for passage in content.passages[:1]]
    return [slug_of(note_id)]


def _claim_day(passage: str, content: Content) -> date | None:
    """Return the date of an observation's claim, if it restates one fact and so ends with its date."""
    if content.meta.get("type") == OBSERVATION:
        with suppress(ValueError):
            return date.fromisoformat(only_day(passage))
    return None


def _fact_day(note_id: str, content: Content) -> date | None:
    """Return a fact's date, or None for an undated fact or any other note.

    Other notes hold text from several days, so their "yesterday" may not count from their date.
    """
    if content.meta.get("type") not in FACT_TYPES:
        return None
    for written in _date(note_id, content).split("\n"):
        try:
            return date.fromisoformat(parse_day(written))
        except ValueError:
            continue
    return None


def _date(note_id: str, content: Content) -> str:
    """Return the texts that may give a note's date: its frontmatter date, id and "Date:" line."""
    written = next((content.meta[key] for key in DATE_KEYS if content.meta.get(key)), "")
    datelines = _DATELINE.findall(content.body[:2000])
    return "\n".join([str(written).replace("T", " "), note_id, *datelines[:1]])

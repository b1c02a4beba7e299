"""Writing and parsing footnoted claims, the format of observations, models and reflect answers."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

from pensieve.bank.files import digest
from pensieve.bank.note import CODE
from pensieve.record import Record
from pensieve.text import sentences
from pensieve.text.escape import bullet, from_inert, inert, one_line, printable
from pensieve.text.phrases import say_as

KEEP = r"(?s)<!-- pensieve:keep -->(?:(?!<!-- pensieve:keep -->).)*?<!-- /pensieve:keep -->"
SEEN = r"<!-- pensieve:seen ([\w.]*) -->\s*"
_FOOTNOTE = r"(?m)^\[\^(\d{1,9})\]: `(?>(.+?)`: “)(.*)”[ \t]*$"
_CLAIM = (
    r"(?m)^- (.*?)(?: _\(([^()\n]*+)\)_)?((?:\[\^\d{1,9}\])+)[ \t]*"
    r"((?:\n(?:  .*|(?=\n  )))*)"
)
_IDLE_HEADING = r"(?m)^## .*\n\s*(?=^## |^\[\^\d+\]: |^<!-- pensieve:seen|\Z)"
_QUOTE_CHARS, _TELLING_CHARS = 60, 12
_OF_FACTS = ("facts/", "observations/")
# A draft's claim may open with its source's headings in bold.
_LABEL = (
    r"\*\*((?:(?!\*\*\s).)+?)"  # The headings may hold stars, but not the end of a bold span.
    r"(?:[:：]\*\*|\*\*\n)\s*"  # They end with a colon, or with their line.
)
_DAY = r"(\d{4}-\d\d-\d\d)"
_WAS, _SINCE = "^(?:Was: |此前：)", "(?:since )?"  # As `wording` writes them.


class Citation(Record):
    """A footnote, as it is stored or as a writer gives it. It leads to a passage."""

    id: str
    quote: str  # A few words, by which the passage is found and the claim is checked.

    @property
    def is_of_code(self) -> bool:
        """Whether it quotes a source file, and not a note."""
        return self.id.startswith(CODE)


class Claim(Record):
    """A writer's own statement, with its footnotes."""

    text: str  # One line, which a list or a code block may follow.
    citations: tuple[Citation, ...]
    section: str = ""
    date: str = ""
    proof: int = 1  # How many facts say it.
    changed: bool = False  # It replaced an earlier state on `date`.
    until: str = ""  # The day on which a later claim replaced it.


def cite(note_id: str, text: str) -> Citation:
    """Return a citation that quotes the opening words of `text`."""
    lines = [line.strip() for line in text.split("\n") if not line.strip().startswith("```")]
    first = max(lines or [text], key=lambda line: min(len(line), _TELLING_CHARS)).removesuffix("…")
    return Citation(note_id, sentences.opening(first, _QUOTE_CHARS))


def citations(claims: Iterable[Claim]) -> list[Citation]:
    return list(dict.fromkeys(citation for claim in claims for citation in claim.citations))


def citing(claims: Iterable[Claim], source_id: str) -> list[Claim]:
    return [claim for claim in claims if any(one.id == source_id for one in claim.citations)]


def from_data(item: Mapping[str, Any]) -> Claim:
    """Return a claim as a writer gives it: `text`, and perhaps `section` and `citations`."""
    cited = tuple(Citation(one["id"], one["quote"]) for one in item.get("citations", ()))
    return Claim(item["text"].strip(), cited, one_line(item.get("section") or "").lstrip("# "))


def as_data(claim: Claim) -> dict[str, object]:
    """Return a claim in the form that `from_data` takes."""
    cited = [vars(citation) for citation in claim.citations]
    return {"section": claim.section, "text": claim.text, "citations": cited}


def render(claims: Sequence[Claim], previous: str = "") -> str:
    """Render claims as footnoted markdown. Numbers from `previous` are kept, for small diffs."""
    numbers = {citation: number for number, citation in footnotes(previous).items()}
    cited = citations(claims)
    new = [citation for citation in cited if citation not in numbers]
    first_free = max(numbers.values(), default=0) + 1
    numbers |= {citation: number for number, citation in enumerate(new, first_free)}
    lines: list[str] = []
    section = ""
    for claim in claims:
        if claim.section != section:
            section = claim.section
            lines += ["", f"## {inert(section)}", ""]
        first, newline, rest = claim.text.partition("\n")
        marks = "".join(f"[^{numbers[citation]}]" for citation in claim.citations)
        rest = printable(rest).replace("<!-- pensieve:", "<\\!-- pensieve:")
        lines.append(bullet(wording(claim._replace(text=inert(first))) + marks + newline + rest))
    notes = [_footnote(numbers[one], one) for one in sorted(cited, key=numbers.__getitem__)]
    return "\n".join([*lines, "", *notes]).strip()


def wording(claim: Claim, emphasis: str = "_") -> str:
    """Return a claim's text with its dates and its count of supporting facts."""
    say = partial(say_as, claim.text)
    remarks = [say("since {day}", day=claim.date) if claim.changed and claim.date else claim.date]
    if claim.until:
        remarks.append(say("until {day}", day=claim.until))
    if claim.proof > 1:
        remarks.append(say("{number} facts", number=claim.proof))
    remark = ", ".join(filter(None, remarks))
    first, newline, rest = claim.text.partition("\n")
    first += f" {emphasis}({remark}){emphasis}" if remark else ""
    return (say("Was: ") if claim.until else "") + first + newline + rest


def parse(body: str) -> list[tuple[int, Claim]]:
    """Parse rendered text into (line offset, claim) pairs."""
    sources = footnotes(body)
    headings = list(re.finditer(r"(?m)^## (.*)", body))[::-1]
    found = []
    section = ""
    line = counted = 0
    for match in re.finditer(_CLAIM, body):
        while headings and headings[-1].start() < match.start():
            section = from_inert(headings.pop()[1].strip())
        line += body.count("\n", counted, match.start())
        counted = match.start()
        remark = match[2] or ""
        until = re.search(f"(?:until|至) {_DAY}", remark)
        date = re.match(_SINCE + _DAY, remark)
        proof = re.search(r"(\d{1,9}) (?:facts|条)", remark)
        text = re.sub(_WAS, "", match[1]) if until else match[1]
        claim = Claim(
            text=from_inert(text + match[4].replace("\n  ", "\n")),
            citations=tuple(
                sources[n] for n in map(int, re.findall(r"\d+", match[3])) if n in sources
            ),
            section=section,
            date=date[1] if date else "",
            proof=int(proof[1]) if proof else 1,
            changed="since" in remark or "起" in remark,
            until=until[1] if until else "",
        )
        found.append((line, claim))
    return found


def read(body: str) -> list[Claim]:
    return [claim for _, claim in parse(body)]


def revised(body: str, instead_of: Callable[[Citation], Citation | None]) -> str:
    """Replace each citation using `instead_of`. If that gives None, its claims are removed.

    Everything else keeps its place. Footnotes and headings that this leaves idle are removed.
    """
    sources = {number: instead_of(old) for number, old in footnotes(body).items()}

    def claim(match: re.Match[str]) -> str:
        numbers = map(int, re.findall(r"\d+", match[3]))
        return "" if any(sources.get(number, True) is None for number in numbers) else match[0]

    def footnote(match: re.Match[str]) -> str:
        new = sources[int(match[1])]
        is_used = re.search(rf"\[\^{match[1]}\](?!:)", body)
        return f"{_footnote(int(match[1]), new)}\n" if new and is_used else ""

    body = _outside_keep_blocks(_CLAIM + "\n?", claim, body)
    body = _outside_keep_blocks(_FOOTNOTE + "\n?", footnote, body)
    body = _outside_keep_blocks(_IDLE_HEADING, "", body)
    return _outside_keep_blocks(r"\n{3,}", "\n\n", body)


def without_footnotes_to_facts(body: str) -> str:
    """Return the text without its footnotes to facts and observations. Their claims stay."""
    to_facts = {str(n) for n, one in footnotes(body).items() if one.id.startswith(_OF_FACTS)}
    footnote_or_mark = r"(?m)^\[\^(\d+)\]: .*\n?|\[\^(\d+)\]"
    return _outside_keep_blocks(
        footnote_or_mark, lambda found: "" if (found[1] or found[2]) in to_facts else found[0], body
    ).strip()


def without_remarks(quote: str) -> str:
    """Strip the "Was:" and the dates that `wording` adds from a quote of a rendered claim."""
    return re.sub(rf"{_WAS}| _?\({_SINCE}\d{{4}}-.*$", "", quote)


def only_day(worded: str) -> str:
    """Return the day that ends a worded claim, if it has no other remark, or else ""."""
    dated = re.search(rf"\({_SINCE}{_DAY}(?: 起)?\)$", worded)
    return dated[1] if dated else ""


def labelled(label: str, text: str) -> str:
    """Return the text of a claim that quotes a passage under its headings."""
    return f"**{label}**\n\n{text}" if "\n" in text else f"**{label}:** {text}"


def label_and_text(claim: Claim) -> tuple[str, str]:
    """Return what `labelled` was given. The label is "" if the claim has none."""
    label = re.match(_LABEL, claim.text)
    return (label[1], claim.text[label.end() :]) if label else ("", claim.text)


def kept_blocks(body: str) -> list[str]:
    """Return a model's keep blocks (text that the user wrote), markers included."""
    return re.findall(KEEP, body)


def inside(block: str) -> str:
    """Return the text of a keep block, without its markers."""
    return block.partition("-->")[2].rpartition("<!--")[0].strip()


def keep_block(texts: Iterable[str]) -> str:
    return "<!-- pensieve:keep -->\n" + "\n\n".join(texts) + "\n<!-- /pensieve:keep -->"


def uncited(body: str) -> list[str]:
    """Return the text that a person added: all but the claims, headings and footnotes."""
    kept = [inside(block) for block in kept_blocks(body)]
    generated = re.sub(KEEP, "", without_seen(body))
    rows = generated.split("\n")
    for offset, claim in reversed(parse(generated)):
        del rows[offset : offset + claim.text.count("\n") + 1]
    rest = re.sub(r"(?m)^\[\^\d+\]: .*$|^## .*$", "", "\n".join(rows))
    return [text for text in (re.sub(r"\n{3,}", "\n\n", rest).strip(), *kept) if text]


def without_seen(body: str) -> str:
    """Return a model's body without the `pensieve:seen` comment that lists the notes seen."""
    return re.sub(SEEN, "", body).strip()


def generated_part(body: str) -> str:
    return re.sub(KEEP, "", without_seen(body)).strip()


def content_hash(body: str) -> str:
    """Hash the generated text, ignoring keep blocks and white space that a formatter may change."""
    return digest("".join(generated_part(body).split()))


def footnotes(body: str) -> dict[int, Citation]:
    return {
        int(n): Citation(from_inert(id), from_inert(quote))
        for n, id, quote in re.findall(_FOOTNOTE, body)
    }


def _footnote(number: int, citation: Citation) -> str:
    return f"[^{number}]: `{inert(citation.id)}`: “{inert(citation.quote)}”"


def _outside_keep_blocks(pattern: str, new: str | Callable[[re.Match[str]], str], body: str) -> str:
    """Apply `re.sub` to the body, leaving keep blocks untouched."""
    generated = (re.sub(pattern, new, part) for part in re.split(KEEP, body))
    return "".join(map("".join, zip_longest(generated, kept_blocks(body), fillvalue="")))

"""From a file's text to a note."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from pensieve.bank import claims, conflicts, frontmatter, markdown, references, roles
from pensieve.bank import note as n
from pensieve.bank.files import digest
from pensieve.bank.folder import INCLUDED
from pensieve.bank.note import Content, Link, Note, Passage, Problem
from pensieve.text import sentences
from pensieve.text.dates import parse_day
from pensieve.text.escape import one_line

_FOLDER_TYPES = {folder: kind for kind, folder in n.ENTRY_FOLDERS.items()} | {
    "facts": "world",
    "observations": n.OBSERVATION,
    "models": n.MODEL,
}
_LEAD_CHARS = 600


class Parsed(NamedTuple):
    note: Note
    content: Content
    problems: list[Problem]


def parse(path: str, text: str) -> Parsed:
    """Read a note from its normalised text. Raises Unreadable only past a limit; lesser faults are `problems`."""
    problems: list[Problem] = []
    note_id = n.id_of(path)
    both_sides = text
    if conflict := conflicts.first_line(text):
        problems.append(Problem(path, "merge_conflict", conflict, "has merge-conflict markers."))
        text = conflicts.side(text)
    parts = frontmatter.split(text)
    header = frontmatter.read(parts, path)
    if header.error or parts.unclosed:
        reason = header.error or "it has no closing `---`"
        problems.append(
            Problem(
                path, "invalid_yaml", header.error_line or 1, f"has invalid frontmatter: {reason}."
            )
        )
    tags = frontmatter.read_tags(parts, header)
    if conflict and tags != _tags_of(conflicts.side(both_sides, ours=False), path):
        tags = None
    if tags is None:
        problems.append(
            Problem(
                path, "unreadable_tags", 1, "its tags cannot be read. Write them as `tags: [a, b]`."
            )
        )

    meta = header.values
    kind = _type(note_id, meta)
    if kind == n.MODEL:
        meta |= _typed_keys(parts, path)
    shape = markdown.structure(parts.body, parts.body_line)
    passages = shape.passages
    if kind in (n.OBSERVATION, n.MODEL) and (
        cited := _claim_passages(parts, plain=kind == n.MODEL)
    ):
        passages = cited
    elif kind in n.FACT_TYPES:
        # A fact is all content, even one that starts "Status:" or "Source:".
        passages = [p._replace(role="") if p.role == roles.ASIDE else p for p in passages]
        passages = passages or [Passage(sentences.unwrap(parts.body), parts.body_line)]
    lead = _lead(passages, meta)
    derived = kind in (n.OBSERVATION, n.MODEL)
    fallback = sentences.shorten(lead, 70) if kind in (*n.FACT_TYPES, n.OBSERVATION) else ""
    note = Note(
        id=note_id,
        path=path,
        type=kind,
        title=one_line(
            _text(meta, "title", "name") or shape.title or fallback or n.slug_of(note_id)
        )[:300],
        tags=tags,
        date=_date(path, meta, passages, problems),
        # What cites a model depends on its words, not on the records of its last refresh.
        hash=digest(claims.without_seen(parts.body) if kind == n.MODEL else both_sides),
        lead=lead,
        retired=_status(meta, passages).startswith(n.RETIRED_STATUSES),
    )
    links = [] if derived else [*references.links(shape.prose, path), *_header_links(meta)]
    refs = tuple(references.code_refs(shape.prose)) if kind in (*n.ENTRY_TYPES, "world") else ()
    draws_on = tuple(_draws_on(kind, meta, parts.body, links))
    return Parsed(
        note, Content(meta, parts.body, tuple(passages), tuple(links), refs, draws_on), problems
    )


def _text(meta: dict[str, Any], *keys: str) -> str:
    return next(
        (meta[key].strip() for key in keys if isinstance(meta.get(key), str) and meta[key].strip()),
        "",
    )


def _tags_of(text: str, path: str) -> tuple[str, ...] | None:
    parts = frontmatter.split(text)
    return frontmatter.read_tags(parts, frontmatter.read(parts, path))


def _type(note_id: str, meta: dict[str, Any]) -> str:
    declared = _text(meta, "type").lower().replace("-", "_")
    if note_id.startswith(INCLUDED):
        return declared if declared in n.ENTRY_TYPES else "knowledge"
    if declared in n.TYPES:
        return declared
    folder, nested, _ = note_id.partition("/")
    if not nested:
        return n.SLOW if note_id.startswith(("slow_", "routing_")) else "knowledge"
    kind = _FOLDER_TYPES.get(folder.lower(), "knowledge")
    # Any folder of markdown is a bank, and its `models/` may be about something else.
    return (
        "knowledge"
        if kind == n.MODEL and not {"source_query", "sources", "trigger"} & meta.keys()
        else kind
    )


def _typed_keys(parts: frontmatter.Parts, path: str) -> dict[str, Any]:
    """The keys of a model whose values are numbers, booleans or JSON."""
    values = frontmatter.read(parts, path, typed=True).values
    wanted = {key: values[key] for key in ("max_tokens", "trigger", "structured") if key in values}
    return dict(json.loads(json.dumps(wanted, default=str, skipkeys=True)))


def _claim_passages(parts: frontmatter.Parts, *, plain: bool) -> list[Passage]:
    return [
        Passage(
            claim.text if plain and not claim.until else claims.wording(claim, emphasis=""),
            parts.body_line + offset,
            claim.section,
            "item",
            roles.CONTEXT if claim.until else roles.of_heading(claim.section),
        )
        for offset, claim in claims.parse(parts.body)
    ]


def _lead(passages: Sequence[Passage], meta: dict[str, Any]) -> str:
    prose = [p for p in passages if p.kind not in ("code", "chunk") and p.role != roles.ASIDE]
    candidates = (
        *(p for p in prose if p.role == roles.LEAD),
        *(p for p in prose if p.role == roles.DECISION),
        *(p for p in prose if not p.role),
        *prose,
    )
    whole = (
        p
        for p in candidates
        if not p.text.rstrip("*").endswith((":", "：")) or p.role == roles.DECISION
    )
    lead = next(whole, None) or next(iter(candidates), None)
    text = lead.text if lead else one_line(_text(meta, "description"))
    return (
        text
        if len(text) <= _LEAD_CHARS
        else sentences.opening(sentences.split(text[:2000])[0], _LEAD_CHARS)
    )


def _status(meta: dict[str, Any], passages: Sequence[Passage]) -> str:
    """From frontmatter, or from the Status section or an opening line of a decision record."""
    labelled = (
        p.text
        for p in passages[:4]
        if p.role == roles.ASIDE and re.match(r"(?i)\W*status\W*:", p.text)
    )
    written = chain(
        (p.text for p in passages if p.role == roles.ASIDE and p.heading.lower() == "status"),
        labelled,
    )
    return re.sub(r"^\W*(status\W*)?", "", (_text(meta, "status") or next(written, "")).lower())


def _date(
    path: str, meta: dict[str, Any], passages: Sequence[Passage], problems: list[Problem]
) -> str:
    dateline = next((p.text for p in passages[:2] if re.match(r"(?i)\W*date\W*:", p.text)), "")
    in_name = re.search(r"\d{4}-\d\d-\d\d", path)
    written = _text(meta, "at", "date", "created", "updated") or dateline
    try:
        return parse_day(written or (in_name[0] if in_name else ""))
    except ValueError as error:
        if not written:
            return ""
        problems.append(
            Problem(
                path,
                "unreadable_date",
                1,
                f"its date {written!r} is ignored: {error}. Use YYYY-MM-DD.",
            )
        )
        return ""


def _flat(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield from (name for item in value.split(",") if (name := item.strip(" []`")))
    elif isinstance(value, list):
        for item in value:
            yield from _flat(item)


def _header_links(meta: dict[str, Any]) -> Iterator[Link]:
    for kind in ("supersedes", "based-on", "leads-to", "related"):
        for target in _flat(meta.get(kind) or meta.get(kind.replace("-", "_"))):
            if target.lower() not in ("none", "null", "~"):
                yield Link(n.id_of(re.split("[|#]", target)[0]), kind, 1)


def _draws_on(
    kind: str, meta: dict[str, Any], body: str, links: Sequence[Link]
) -> Iterator[tuple[str, str]]:
    if kind == n.SLOW:
        named = [*(link.target for link in links), *map(n.id_of, re.findall(r"`([^`\n]+)`", body))]
        yield from ((name, "") for name in dict.fromkeys(named))
    if kind in (n.OBSERVATION, n.MODEL, n.SLOW) and isinstance(meta.get("sources"), list):
        sources = (source for source in meta["sources"] if isinstance(source, dict))
        yield from ((str(source.get("id")), str(source.get("hash"))) for source in sources)

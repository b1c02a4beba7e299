"""Parsing a file's text into a note, its content and its problems."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from pensieve.bank import note as n
from pensieve.bank.files import digest, hash_of
from pensieve.bank.folder import INCLUDED
from pensieve.bank.note import Content, Link, Note, Passage, Problem
from pensieve.formats import (
    conflicts,
    frontmatter,
    markdown,
    markup,
    metadata,
    migrations,
    model_files,
    note_apps,
    note_status,
    pins,
    references,
    roles,
    turns,
)
from pensieve.formats import passages as packing
from pensieve.formats.blocks import ITEM, TEXT, Block
from pensieve.formats.claims import cited_text
from pensieve.formats.metadata import text_of
from pensieve.record import Record
from pensieve.text import dates, languages, sentences
from pensieve.text.escape import one_line
from pensieve.text.prose import prose

_FOLDER_TYPES = {folder: kind for kind, folder in n.ENTRY_FOLDERS.items()} | {
    "facts": "world",
    "observations": n.OBSERVATION,
    "models": n.MODEL,
}
_LEAD_CHARS = 600


class Parsed(Record):
    note: Note
    content: Content
    problems: list[Problem]


def parse(path: str, text: str) -> Parsed:
    """Parse a note's normalised text.

    Raises Unreadable only past a size limit. Lesser faults are returned as `problems`.
    """
    note_id = n.id_of(path)
    parts, meta, tags, problems = _read_header(path, text)
    kind = _type(note_id, meta)
    is_entry = kind in n.ENTRY_TYPES

    body = markup.as_markdown(path, markup.unwrapped(parts) if is_entry else parts.body)
    if is_entry:
        meta = note_apps.page_properties(body) | metadata.scope_of_a_rule(path, meta) | meta
    if kind == n.MODEL:
        meta |= _typed_keys(parts, path) | model_files.merged_values(parts, path)
    pinned = pins.read(meta) if is_entry and not path.startswith(INCLUDED) else ()
    text_hash = _hash(kind, text, body, has_pins=bool(pinned))
    meta, body = migrations.apply(kind, meta, body)
    parts = parts._replace(body=body)

    structure = markdown.structure(body, parts.body_line, is_verbatim=not is_entry)
    is_spoken = kind in n.FACT_TYPES and bool(meta.get("conversation")) and "original" not in meta
    title = text_of(meta, "title", "name").replace(n.WAIVER, "")
    title = title or ("" if is_spoken else structure.title)
    labelled = [] if kind in n.FACT_TYPES else structure.blocks  # "Status: closed" may be the fact.
    status = note_status.read(path, title, meta, labelled)
    if status.is_a_template:  # Its sections say what to write in them, and decide nothing.
        blocks = [block._replace(role=roles.ASIDE) for block in structure.blocks]
    else:
        blocks = _with_roles(structure.blocks, note_id, kind, meta, parts)
    spoken = list(turns.passages(body, parts.body_line)) if is_spoken else []
    passages = spoken or _passages(kind, parts, blocks) or [Passage(title or note_id, 1)]
    if kind in n.CITING_TYPES:
        blocks = [Block(TEXT, one.text, one.line, role=one.role) for one in passages]
    lead = _lead(blocks, meta)
    if not title and kind in n.FACTS_AND_OBSERVATIONS:
        title = sentences.shorten(lead, 70)
    try:
        day = metadata.day(path, meta, structure.blocks)
    except ValueError as error:
        day = ""
        problems.append(Problem(path, "unreadable_date", 1, f"{error}. Use YYYY-MM-DD."))

    page = _page_name(note_id)
    links = [] if kind in n.CITING_TYPES else _links(path, meta, structure, status.supersedes)
    cites_code = is_entry or kind == "world"
    note = Note(
        id=note_id,
        path=path,
        type=kind,
        title=one_line(title or page or n.slug_of(note_id))[:300],
        tags=tags,
        date=day,
        hash=text_hash,
        lead=lead,
        retired=status.retired,
        label=status.label,
        language=languages.detect_in(prose(text) for _, text in structure.prose[:80]),
    )
    content = Content(
        meta=meta,
        body=body,
        passages=tuple(passages),
        links=tuple(links),
        code_refs=tuple(references.code_refs(structure.prose)) if cites_code else (),
        draws_on=tuple(_draws_on(kind, meta, body, links)),
        moment=_moment(meta),
        aliases=tuple(filter(None, [*metadata.aliases(meta), status.number, page])),
        pins=pinned,
    )
    return Parsed(note, content, problems)


def _read_header(
    path: str, text: str
) -> tuple[frontmatter.Parts, dict[str, Any], tuple[str, ...] | None, list[Problem]]:
    """Return a note's parts, frontmatter, tags and faults. Of a merge conflict, our side is read."""
    problems: list[Problem] = []

    def report(kind: str, message: str, line: int = 1) -> None:
        problems.append(Problem(path, kind, line, message))

    if conflict := conflicts.first_line(text):
        report("merge_conflict", "has merge-conflict markers.", conflict)
    parts = frontmatter.split(conflicts.side(text))
    header = frontmatter.read(parts, path)
    # Cursor reads its rules' headers by line, and writes `globs: *.ts`, which YAML refuses.
    if (header.error and not path.lower().endswith(".mdc")) or parts.unclosed:
        reason = header.error or "it has no closing `---`"
        report("invalid_yaml", f"has invalid frontmatter: {reason}.", header.error_line or 1)
    tags = frontmatter.read_tags(parts, header)
    if conflict:
        theirs = frontmatter.split(conflicts.side(text, ours=False))
        if tags != frontmatter.read_tags(theirs, frontmatter.read(theirs, path)):
            tags = None
    if tags is None:
        report("unreadable_tags", "its tags cannot be read. Write them as `tags: [a, b]`.")
    if _has_run_on_tags(header.values):
        message = "its tags have no commas, so they are read as one. Write them as `tags: [a, b]`."
        report("ambiguous_tags", message)
    return parts, header.values, tags, problems


def _has_run_on_tags(meta: dict[str, Any]) -> bool:
    """Whether the tags are words with no commas: `a b` is two tags to Jekyll, and one to YAML."""
    written = text_of(meta, "tags")
    return len(written.split()) > 1 and not re.search("[,，、;#\\[{]", written)


def _hash(kind: str, text: str, body: str, *, has_pins: bool) -> str:
    """Return the hash of a note's words, without its pins or the records of its last refresh."""
    if kind == n.MODEL:
        return digest(cited_text.without_seen(body))
    if has_pins and not conflicts.first_line(text):
        text = pins.write(text, ())
    return hash_of(text)


def _with_roles(
    blocks: list[Block], note_id: str, kind: str, meta: dict[str, Any], parts: frontmatter.Parts
) -> list[Block]:
    """Return the blocks with the roles that they have in a note of this type."""
    if kind in n.FACT_TYPES:  # A fact is all content, even one that starts "Related:".
        return blocks
    if kind not in n.ENTRY_TYPES:
        return packing.with_roles(blocks, name=n.slug_of(note_id), is_record=False)
    is_record = kind != "knowledge" or "type" in meta
    blocks = packing.with_roles(blocks, name=n.slug_of(note_id), is_record=is_record)
    # The labelled properties at the top of a Logseq page are about the page itself.
    end = parts.body_line + note_apps.page_property_lines(parts.body)
    return [
        block._replace(role=roles.ASIDE) if block.line < end and block.text[:2] == "**" else block
        for block in blocks
    ]


def _page_name(note_id: str) -> str:
    """Return the name that a Logseq page's file stands for, or "" if it is the file's own."""
    stem = note_id.removeprefix(INCLUDED).rpartition("/")[2]
    name = note_apps.page_name(stem)
    return "" if name == stem else name


def _type(note_id: str, meta: dict[str, Any]) -> str:
    """Return a note's type: the one that it declares, or else that of its folder."""
    declared = text_of(meta, "type").lower().replace("-", "_")
    if note_id.startswith(INCLUDED):
        return declared if declared in n.ENTRY_TYPES else "knowledge"
    if declared in n.TYPES:
        return declared
    folder, nested, _ = note_id.partition("/")
    if not nested:
        return n.SLOW if note_id.startswith(("slow_", "routing_")) else "knowledge"
    kind = _FOLDER_TYPES.get(folder.lower(), "knowledge")
    # Any folder of markdown is a bank, and its `models/` may be about something else.
    if kind == n.MODEL and meta.keys().isdisjoint({"source_query", "sources", "trigger"}):
        return "knowledge"
    return kind


def _typed_keys(parts: frontmatter.Parts, path: str) -> dict[str, Any]:
    """Return a model's settings that are numbers, booleans or JSON, with their types kept."""
    values = frontmatter.read(parts, path, typed=True).values
    wanted = {key: values[key] for key in ("max_tokens", "trigger", "structured") if key in values}
    return dict(json.loads(json.dumps(wanted, default=str, skipkeys=True)))


def _passages(kind: str, parts: frontmatter.Parts, blocks: Sequence[Block]) -> list[Passage]:
    """Return the passages to index: a derived note's claims, or any other note's blocks."""
    if kind in n.CITING_TYPES and (cited := _claim_passages(parts, plain=kind == n.MODEL)):
        added = cited_text.uncited(parts.body) if kind == n.OBSERVATION else []
        return cited + [Passage(text, parts.body_line) for text in added]
    if kind == n.SLOW:
        return packing.one_per_block(blocks)
    if kind in n.FACT_TYPES:
        as_written = Passage(sentences.unwrap(parts.body), parts.body_line)
        return packing.pack(blocks, join=False) or [as_written]
    return packing.pack(blocks)


def _claim_passages(parts: frontmatter.Parts, *, plain: bool) -> list[Passage]:
    return [
        Passage(
            claim.text if plain and not claim.until else cited_text.wording(claim, emphasis=""),
            parts.body_line + offset,
            (claim.section,) if claim.section else (),
            roles.CLAIM,
        )
        for offset, claim in cited_text.parse(parts.body)
    ]


def _lead(blocks: Sequence[Block], meta: dict[str, Any]) -> str:
    """Return the note's one-paragraph summary: its conclusion, or else its first full statement."""
    preferred = {roles.LEAD: 0, roles.DECISION: 1, "": 2}

    def order(block: Block) -> tuple[bool, int]:
        is_lead_in = packing.leads_in(block.text) and block.role != roles.DECISION
        return is_lead_in, preferred.get(block.role, len(preferred))

    statements = (block for block in blocks if block.kind in (TEXT, ITEM))
    candidates = [block for block in statements if block.role != roles.ASIDE]
    lead = min(candidates, key=order, default=None)
    text = lead.text if lead else one_line(text_of(meta, "description", "desc"))
    if len(text) <= _LEAD_CHARS:
        return text
    return sentences.opening(sentences.split(text[:2000])[0], _LEAD_CHARS)


def _moment(meta: dict[str, Any]) -> str:
    """Return the note's `at` or `created` time in UTC, or ""."""
    found = (dates.in_utc(text_of(meta, key)) for key in ("at", "created"))
    return next(filter(None, found), "")


def _links(
    path: str, meta: dict[str, Any], structure: markdown.Structure, supersedes: Sequence[Link]
) -> list[Link]:
    """Return the links in a note's body, in its status and in its frontmatter."""
    in_body = references.links(
        structure.prose, path, structure.definitions, label_first=metadata.is_dendron(meta)
    )
    typed = {(link.target, link.line) for link in supersedes}
    untyped = (link for link in in_body if (link.target, link.line) not in typed)
    return [*untyped, *supersedes, *_header_links(meta)]


def _header_links(meta: dict[str, Any]) -> Iterator[Link]:
    for kind in ("supersedes", "replaces", "based-on", "leads-to", "related"):
        for target in metadata.names_in(meta.get(kind) or meta.get(kind.replace("-", "_"))):
            if target.lower() not in ("none", "null", "~"):
                yield Link(n.id_of(re.split("[|#]", target)[0]), kind, 1)


def _named_in(text: str) -> Iterator[str]:
    """Yield each word or code span that could be a note's id, slug or path."""
    written = re.findall(r"`([^`\n]+)`", text)
    for pattern in (r"[\w./:-]+", r"(?a)[\w./:-]+"):  # Chinese leaves no space around a name.
        written += (word for word in re.findall(pattern, text) if re.search(r"\w[-/.]\w", word))
    for name in written:
        yield n.id_of(name.rstrip(".:/").rpartition(".pensieve/")[2])


def _draws_on(
    kind: str, meta: dict[str, Any], body: str, links: Sequence[Link]
) -> Iterator[tuple[str, str]]:
    """Yield the id and hash of each source of a derived note. A mere mention has no hash."""
    if kind == n.SLOW:
        named = [*(link.name for link in links), *_named_in(body)]
        yield from ((name, "") for name in dict.fromkeys(named))
    if kind in n.DERIVED_TYPES:
        for source in model_files.sources_in(meta):
            yield str(source.get("id")), str(source.get("hash"))

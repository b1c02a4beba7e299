"""Grouping blocks into passages: runs of whole blocks under one heading, of about 400 characters."""

import re
from collections.abc import Iterator, Sequence

from pensieve.bank.note import Passage
from pensieve.formats import roles
from pensieve.formats.blocks import CHUNK, CODE, HEADING, ITEM, ROW, TEXT, Block
from pensieve.text import sentences
from pensieve.text.escape import fenced

# Blocks are joined up to the first size. What belongs together is split only past the second.
USUAL_CHARS, MOST_CHARS = 400, 900
_FRAGMENT_CHARS = 60
_LONGEST_REPEATED_LEAD_IN = 200
_EMPTY_ANCHORS = r"^(?:<a (?:id|name)=[^<>]*></a>\s*)+"
_SHORT_NOTE = 12  # Sections. In a longer note, a late "Summary" sums up one part and not the whole.
# How firmly a block is tied to the one before it.
_APART, _LOOSE, _LISTED, _NESTED, _INTRODUCED = range(5)


def with_roles(blocks: Sequence[Block], *, name: str, is_record: bool) -> list[Block]:
    """Return the blocks with their roles set. A note whose `name` is a changelog's is all history."""
    if roles.of_heading(name) == roles.HISTORY:
        return [block._replace(role=roles.HISTORY) for block in blocks]
    sections = list(dict.fromkeys(block.headings for block in blocks))
    may_conclude = sections if len(sections) <= _SHORT_NOTE else sections[:3]
    section_roles = [roles.of_headings(path, in_record=True) for path in may_conclude]
    is_record = is_record or any(role in roles.CONCLUSIONS for role in section_roles)
    is_record = is_record or {roles.CONTEXT, roles.RESULT} <= set(section_roles)

    found: list[Block] = []
    for block in blocks:
        role = roles.of_headings(block.headings, in_record=is_record)
        if role != roles.HISTORY and block.kind in (TEXT, ITEM):
            role = roles.of_label(block.text, in_record=is_record) or role
        if role == roles.LEAD and block.headings not in may_conclude:
            role = ""
        if block.warns:
            role = roles.PITFALL
        elif found and found[-1].role and _bond(found[-1], block, by_role=False) >= _NESTED:
            role = found[-1].role
        if role == roles.DECISION and _is_an_option(block, found):
            role = roles.REJECTED
        found.append(block._replace(role=role) if role != block.role else block)
    return found


def pack(blocks: Sequence[Block], *, join: bool = True) -> list[Passage]:
    """Group blocks into passages. Without `join`, only a lead-in is grouped with what follows it."""
    blocks = _with_tabs_named(_without_anchors(blocks))
    pieces: list[Block] = []
    for block in _without_headings(blocks):
        pieces += _split_long(block) if len(block.text) > MOST_CHARS else [block]
    passages = []
    lead_in: Block | None = None
    for section in _split_at(pieces, _APART):
        is_its_tab = lead_in is not None and _is_a_tab_of(section[0].headings, lead_in.headings)
        lead_in = lead_in if is_its_tab else None
        for run in _runs(section, _LOOSE, USUAL_CHARS if join else 0):
            # The rest of a long list or table, and each tab of code, is introduced again.
            repeated = [lead_in] if lead_in and run[0].kind in (ITEM, ROW, CODE) else []
            passages.append(_passage(run, repeated))
            for block in run:
                if block.kind == TEXT and not block.depth:
                    is_short = len(block.text) <= _LONGEST_REPEATED_LEAD_IN
                    lead_in = block if is_short and leads_in(block.text) else None
    return passages


def one_per_block(blocks: Sequence[Block]) -> list[Passage]:
    """Return a passage for each block but the headings."""
    return [_passage([block], []) for block in blocks if block.kind != HEADING]


def leads_in(text: str) -> bool:
    """Whether the text ends in a colon, and so introduces what follows."""
    return text.rstrip("*_").endswith((":", "："))


def _is_an_option(block: Block, before: Sequence[Block]) -> bool:
    """Whether a block under Decision describes an option that was weighed, not the one chosen."""
    follows_one = bool(before) and before[-1].role == roles.REJECTED
    if follows_one and before[-1].headings == block.headings and block.kind != TEXT:
        return True
    return roles.weighs_options(block.text)


def _without_anchors(blocks: Sequence[Block]) -> list[Block]:
    """Remove empty anchors such as `<a id="x"></a>` from the start of paragraphs."""
    found = []
    for block in blocks:
        if block.kind == TEXT and block.text.startswith("<a "):
            block = block._replace(text=re.sub(_EMPTY_ANCHORS, "", block.text))
        if block.text or block.kind != TEXT:
            found.append(block)
    return found


def _with_tabs_named(blocks: Sequence[Block]) -> list[Block]:
    """Merge each tab's name into its section's heading, as in "Installation (Windows)"."""
    found = []
    real: tuple[str, ...] = ()
    for block in blocks:
        if block.kind == HEADING:
            real = block.headings
        is_below = block.headings != real and block.headings[: len(real)] == real
        if is_below and (tabs := block.headings[len(real) :]):
            name = f"{''.join(real[-1:])} ({', '.join(tabs)})" if real else ", ".join(tabs)
            block = block._replace(headings=(*real[:-1], name))
        found.append(block)
    return found


def _is_a_tab_of(headings: Sequence[str], section: Sequence[str]) -> bool:
    return "/".join(headings).startswith("/".join(section) + " (")


def _without_headings(blocks: Sequence[Block]) -> Iterator[Block]:
    """Drop the headings. One with nothing under it is kept as text, so that it can be found."""
    for at, block in enumerate(blocks):
        if block.kind != HEADING:
            yield block
            continue
        following = blocks[at + 1].headings if at + 1 < len(blocks) else ()
        if not "/".join(following).startswith("/".join(block.headings)):
            yield block._replace(kind=TEXT, depth=0)


def _bond(before: Block, block: Block, *, by_role: bool = True) -> int:
    """Return how strongly a block is tied to the one before it, from _APART to _INTRODUCED."""
    if before.headings != block.headings or before.kind == HEADING:
        return _APART
    if CHUNK in (before.kind, block.kind) or (by_role and before.role != block.role):
        return _APART
    if before.warns != block.warns:
        return _APART
    if before.kind in (TEXT, ITEM) and block.kind == CODE:
        return _INTRODUCED
    if before.kind == TEXT and block.kind != TEXT and leads_in(before.text):
        return _INTRODUCED
    if block.depth > (block.kind == ITEM):
        return _NESTED
    continues = (block.kind == ITEM and before.depth) or block.kind == before.kind == ROW
    return _LISTED if continues else _LOOSE


def _split_at(blocks: Sequence[Block], bond: int) -> list[list[Block]]:
    """Split the blocks into groups wherever the tie between two is `bond` or weaker."""
    groups: list[list[Block]] = []
    for block in blocks:
        if groups and _bond(groups[-1][-1], block) > bond:
            groups[-1].append(block)
        else:
            groups.append([block])
    return groups


def _runs(blocks: Sequence[Block], bond: int, usual: int) -> list[list[Block]]:
    """Split the blocks at their weakest ties, then join short neighbours up to `usual` characters."""
    if usual and _size(blocks) <= usual:
        return [list(blocks)]
    runs: list[list[Block]] = []
    for group in _split_at(blocks, bond):
        is_plain_list = not usual and bond == _LOOSE and group[0].kind in (ITEM, ROW)
        if (_size(group) > MOST_CHARS or is_plain_list) and bond < _NESTED:
            runs += _runs(group, bond + 1, usual)
        elif runs and _may_join(_size(runs[-1]), _size(group), usual):
            runs[-1] += group
        else:
            runs.append(group)
    return runs


def _may_join(first: int, second: int, usual: int) -> bool:
    """Whether runs of these sizes fit in one passage. A very short first run may go over `usual`."""
    is_fragment = usual > 0 and first < _FRAGMENT_CHARS
    return first + second <= (MOST_CHARS if is_fragment else usual)


def _size(blocks: Sequence[Block]) -> int:
    return sum([len(block.text) for block in blocks])


def _split_long(block: Block) -> Iterator[Block]:
    """Split a block that is too long for a passage into even pieces, at sentences or code lines."""
    if block.kind in (CHUNK, ROW):
        yield block
    elif block.kind == CODE:
        opening, *lines, _ = block.text.split("\n")
        line = block.line
        for piece in _even_pieces(lines, MOST_CHARS):
            yield block._replace(text=fenced("\n".join(piece), opening.lstrip("`")), line=line)
            line += len(piece)
    else:
        parts: list[str] = []
        for sentence in sentences.split(block.text):
            parts += _split_sentence(sentence)
        for number, piece in enumerate(_even_pieces(parts, USUAL_CHARS)):
            text = sentences.unwrap("\n".join(piece))
            yield block._replace(text=text, kind=TEXT if number else block.kind)


def _split_sentence(sentence: str) -> list[str]:
    pieces = re.findall(rf".{{1,{MOST_CHARS}}}(?: |$)|.{{{MOST_CHARS}}}", sentence)
    return [piece.strip() for piece in pieces]


def _even_pieces(parts: Sequence[str], most: int) -> Iterator[list[str]]:
    """Group the parts into pieces of similar size, each about `most` characters or fewer."""
    total = sum(map(len, parts))
    share = total / (total // most + 1)
    piece: list[str] = []
    size = 0
    for part in parts:
        if piece and size + len(part) / 2 > share:
            yield piece
            piece, size = [], 0
        piece.append(part)
        size += len(part)
    yield piece


def _passage(run: Sequence[Block], repeated: Sequence[Block]) -> Passage:
    first, blocks = run[0], [*repeated, *run]
    if len(blocks) == 1 and first.kind != ROW and first.marker in ("", "-"):
        text = first.text
    else:
        text = _joined(blocks)
    return Passage(text, first.line, first.headings, first.role, first.kind == CHUNK)


def _joined(blocks: Sequence[Block]) -> str:
    """Return a run of blocks as markdown, with list markers, indents and table headers."""
    lines: list[str] = []
    margins: dict[int, int] = {}  # Where the text of the open item of each list starts.
    before = None
    for block in blocks:
        margin = margins.get(block.depth - (block.kind == ITEM), 0)
        text = block.text
        tight = before is not None and block.kind == ITEM and before.kind == ITEM
        if block.kind == ITEM:
            text = f"{block.marker} {text}"
            margins[block.depth] = margin + len(block.marker) + 1
        elif block.kind == ROW:
            tight = before is not None and (before.kind, before.marker) == (ROW, block.marker)
            text = text if tight else f"{block.marker}\n{text}"
        if before and not tight:
            lines.append("")
        if margin:
            text = "\n".join(" " * margin + line if line else "" for line in text.split("\n"))
        lines.append(text)
        before = block
    return "\n".join(lines)

"""Reading a note's date, aliases and labelled values from its frontmatter and first lines."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from pensieve.bank.folder import INCLUDED
from pensieve.bank.note import DATE_KEYS
from pensieve.formats.blocks import CHUNK, CODE, HEADING, ROW, Block
from pensieve.text.dates import parse_day

DATE_LABEL = "date|(?:决策|创建)?日期"
_COLUMN_LABEL = rf"(?i){DATE_LABEL}|status|状态|authors?|owner|deciders"
_OPENING_BLOCKS = 12
_LONGEST_LINE = 400
_DATE_IN_PATH = re.compile(
    r"(?<!\d)((?:19|20)\d\d)([._/]?)(\d\d)\2(\d\d)(?:\d{4}|\d{6})?(?![^\W_])"
)


def text_of(meta: dict[str, Any], *keys: str) -> str:
    """Return the first non-empty string under these keys, or "". `status` may be a list of one."""
    for key in keys:
        value = meta.get(key)
        if key == "status" and isinstance(value, list) and len(value) == 1:
            value = value[0]
        if isinstance(value, str) and value.strip():
            return value.strip()
    return ""


def names_in(value: object) -> Iterator[str]:
    """Yield the names in a comma-separated string, or in a list of such strings."""
    if isinstance(value, str):
        yield from (name for item in value.split(",") if (name := item.strip(" []`")))
    elif isinstance(value, list):
        for item in value:
            yield from names_in(item)


def aliases(meta: dict[str, Any]) -> list[str]:
    """Return the note's other names. Hugo's aliases are URL paths, and are left out."""
    value = meta.get("aliases") or meta.get("alias")
    names = value if isinstance(value, list) else list(names_in(value))
    written = (name.strip() for name in names if isinstance(name, str))
    return [name for name in written if not re.fullmatch(r"|null|~|(\.\.)?/.*", name)]


def scope_of_a_rule(path: str, meta: dict[str, Any]) -> dict[str, list[str]]:
    """Return as `paths` the files that a rule of Cursor, Windsurf or Copilot says it applies to."""
    value = meta.get("globs") or meta.get("applyto")
    if not (value and path.startswith(INCLUDED)):
        return {}
    written = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    globs = (glob.strip(" \"'") for glob in re.findall(r"(?:\{[^{}]*+\}|[^,])++", written))
    # A rule for every file is not about any one of them.
    chosen = [glob for glob in globs if glob.strip("*/")]
    return {"paths": chosen} if chosen else {}


def is_dendron(meta: dict[str, Any]) -> bool:
    """Whether Dendron wrote this frontmatter."""
    return "desc" in meta and text_of(meta, "created").isdecimal()


def labelled(
    blocks: Sequence[Block], label: str, *, needs_colon: bool = True
) -> Iterator[tuple[int, str]]:
    """Yield the line and value of each `Label: value`, or such table cell, in the note's opening."""
    start = r"^|\s[|·•]\s|\s\*\*" if needs_colon else "^"  # Several may share a line.
    colon = "[:：]" if needs_colon else "[:： ]"
    pattern = re.compile(rf"(?i)(?:{start})[\W_]{{0,9}}(?:{label})[*_` ]{{0,4}}{colon}[*_ ]*")
    for block in opening(blocks):
        if block.kind == ROW:
            yield from ((block.line, value) for value in _in_table(block, label))
            continue
        for line, text in enumerate((block.source or block.text).split("\n"), block.line):
            text = text[:_LONGEST_LINE]
            if found := pattern.search(text):
                yield line, text[found.end() :].strip()


def opening(blocks: Sequence[Block]) -> Iterator[Block]:
    """Yield the paragraphs, items and rows that come before the second heading."""
    sections = 0
    for block in blocks[:_OPENING_BLOCKS]:
        sections += block.kind == HEADING
        if sections > 1:
            return
        if block.kind not in (HEADING, CODE, CHUNK):
            yield block


def opening_has(blocks: Sequence[Block], words: Sequence[str]) -> bool:
    """Whether the opening has one of these lower-case words. This is far quicker than `labelled`."""
    text = " ".join([block.marker + block.text for block in opening(blocks)]).lower()
    return any(word in text for word in words)


def _in_table(row: Block, label: str) -> Iterator[str]:
    """Yield the row's cells that are beside or below a cell with the label."""

    def cells(line: str) -> list[str]:
        return [cell.strip("*_:： ") for cell in line[:_LONGEST_LINE].split("|")[1:-1]]

    head, values = cells(row.marker.partition("\n")[0]), cells(row.text)
    pairs = list(zip(head, values, strict=False))
    if len(head) == len(values) == 2:
        beside = [(values[0], values[1]), (head[0], head[1])]
        has_two_labels = all(re.fullmatch(_COLUMN_LABEL, name) for name in head)
        pairs = pairs if has_two_labels else beside
    yield from (value for name, value in pairs if re.fullmatch(f"(?i){label}", name))


def day(path: str, meta: dict[str, Any], blocks: Sequence[Block]) -> str:
    """Return the note's date as YYYY-MM-DD, or "". Raises ValueError if it cannot be read."""
    written = text_of(meta, *DATE_KEYS)
    if re.fullmatch(r"\d{10}(\d{3})?", written):  # Unix time, which Dendron has in milliseconds.
        return datetime.fromtimestamp(int(written[:10]), UTC).date().isoformat()
    is_labelled = not written and opening_has(blocks, ("date", "日期"))
    datelines = labelled(blocks, DATE_LABEL) if is_labelled else ()
    dateline = next((value for _, value in datelines), "")
    try:
        if written or dateline:
            return parse_day(written or dateline)
    except ValueError as error:
        # Further down, such a line may be about anything.
        is_meant = written or any(
            dateline in block.text for block in blocks[:2] if block.kind != ROW
        )
        if is_meant:
            raise ValueError(f"its date {written or dateline!r} is ignored: {error}") from None
    return _day_in_path(path)


def _day_in_path(path: str) -> str:
    with suppress(ValueError):
        if dashed := re.search(r"\d{4}-\d\d-\d\d", path):
            return parse_day(dashed[0])
        if found := _DATE_IN_PATH.search(path):
            return parse_day(f"{found[1]}-{found[3]}-{found[4]}")
    return ""

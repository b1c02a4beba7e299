"""Reading frontmatter: YAML, valid or not, and TOML."""

import re
from typing import Any

from pensieve.bank.files import Unreadable, split_lines
from pensieve.record import Record

MAX_BYTES = 256 * 1024
MAX_DEPTH = 100
KEY = re.compile(r"""([ \t]*+)["']?([^\W\d](?: *+[\w-])*+) *+["']?[ \t]*+[:：](.*)""", re.DOTALL)
TOML = "+++"
_TOML_KEY = re.compile(r"(?m)^[^=#\n]*+(?==|(?<=\])$)")  # Each dot in one is a level of nesting.
_UNFENCED_TAGS = r"(?i)\s*(\+\+\+\s*\n)?(\w+ ?[:=].*\n)*tags ?[:=]"
_ITEM = r"\w(?:[\w./-]|[ :](?=\w))*+"
_PLAIN_LINE = re.compile(
    r"(?P<key>[a-z_]{1,80}): (?:(?P<text>\w(?:[\w./,'?()-]|[ :](?=[\w(]))*+)"
    rf"|'(?P<quoted>[\w .:+-]++)'|\[(?P<items>(?:{_ITEM}(?:, {_ITEM})*+)?)\])"
)


class Parts(Record):
    """A file cut in four; joined, the parts are the file.

    With no frontmatter, all of it is `body`.
    """

    opening: str
    header: str
    closing: str
    body: str

    def joined(self) -> str:
        return self.opening + self.header + self.closing + self.body

    @property
    def body_line(self) -> int:
        return (self.opening + self.header + self.closing).count("\n") + 1

    @property
    def unclosed(self) -> bool:
        return bool(self.opening and not self.closing)

    @property
    def is_toml(self) -> bool:
        return self.opening.strip() == TOML

    @property
    def margin(self) -> str:
        """The indentation of the top-level keys, which YAML allows to be any."""
        keys = (KEY.match(line) for line in split_lines(self.header))
        return min((key[1] for key in keys if key), key=len, default="")


class Header(Record):
    values: dict[str, Any]  # Keys in lower case.
    error: str = ""  # Why YAML refused it, in which case it was read line by line.
    error_line: int = 0


def split(raw: str) -> Parts:
    if raw.lstrip().startswith(TOML):
        return _split_toml(raw)
    if not raw.lstrip().startswith("---"):
        return Parts("", "", "", raw)
    lines = split_lines(raw)
    start = next(i for i, line in enumerate(lines) if line.strip()) + 1
    written = (line for line in lines[start:] if line.strip() and line.lstrip()[0] != "#")
    first = next(written, "")
    opens_a_header = KEY.match(first) or first.lstrip().startswith(("---", "{", "<<<<<<<"))
    if lines[start - 1].strip().strip("-") or not opens_a_header:
        return Parts("", "", "", raw)  # A horizontal rule.
    opening = "".join(lines[:start])
    for end in range(start, len(lines)):
        if re.fullmatch(r"-{3,}|\.{3}", lines[end].rstrip()):
            return Parts(opening, "".join(lines[start:end]), lines[end], "".join(lines[end + 1 :]))
    end = next((i for i in range(start, len(lines)) if not lines[i].strip()), len(lines))
    return Parts(opening, "".join(lines[start:end]), "", "".join(lines[end:]))


def _split_toml(raw: str) -> Parts:
    lines = split_lines(raw)
    fences = [at for at, line in enumerate(lines) if line.strip() == TOML]
    if len(fences) < 2 or any(line.strip() for line in lines[: fences[0]]):
        return Parts("", "", "", raw)
    start, end = fences[0] + 1, fences[1]
    pieces = (lines[:start], lines[start:end], lines[end : end + 1], lines[end + 1 :])
    return Parts(*map("".join, pieces))


def read(parts: Parts, name: str, *, typed: bool = False) -> Header:
    """Read the header. With `typed`, numbers and booleans are what YAML makes of them."""
    if len(parts.header.encode("utf-8", "replace")) > MAX_BYTES:
        raise Unreadable(
            name,
            f"its frontmatter is larger than {MAX_BYTES // 1024} KiB. Move the bulk to the body.",
            1,
        )
    if parts.is_toml:
        return _read_toml(parts, typed)
    if not typed and (values := _if_plain(parts.header)) is not None:
        return Header(values)
    from pensieve.formats import yaml_header

    return yaml_header.read(parts, name, typed=typed)


def _if_plain(header: str) -> dict[str, Any] | None:
    """Most headers are a few plain values. Loading YAML takes longer than indexing ten notes."""
    values: dict[str, Any] = {}
    for line in header.removesuffix("\n").split("\n"):
        match = _PLAIN_LINE.fullmatch(line)
        if match is None:
            return None
        items = match["items"]
        if items is None:
            values[match["key"]] = match["text"] or match["quoted"]
        else:
            values[match["key"]] = items.split(", ") if items else []
    return values


def _read_toml(parts: Parts, typed: bool) -> Header:
    import tomllib

    try:
        if any(line.count(".") > MAX_DEPTH for line in _TOML_KEY.findall(parts.header)):
            raise RecursionError
        data = tomllib.loads(parts.header)
        values = {key.lower(): value if typed else _as_text(value) for key, value in data.items()}
    except RecursionError:
        return Header({}, "it nests too deep", 2)
    except ValueError as error:
        return Header({}, f"it is not valid TOML ({error})", 2)
    return Header(values)


def _as_text(value: object) -> object:
    """A TOML value with every scalar as text, which is how YAML is read."""
    if isinstance(value, dict):
        return {key: _as_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_text(item) for item in value]
    return str(value).lower() if isinstance(value, bool) else str(value)


def read_tags(parts: Parts, header: Header) -> tuple[str, ...] | None:
    """A note's tags, or None when it has some that cannot be read with certainty."""
    written = re.findall(r"""(?im)^([ \t]*)["']?tags?["']?[ \t]*[:：=](.*)""", parts.header)
    margin = parts.margin
    top = [text.strip() for indent, text in written if indent == margin]
    value = _tags_value(header.values)
    if not parts.opening and re.match(_UNFENCED_TAGS, parts.body[:2000]):
        return None  # Frontmatter that lacks one of its fences.
    if len(top) > 1 or (value is None and written and (top or header.error)):
        return None
    if parts.unclosed and not written and re.search(r"(?im)^tags?\s*:", parts.body):
        return None
    if not value and top and re.match(r"#\w", top[0]):
        value = top[0]  # To YAML, `tags: #a #b` is a comment.
    if isinstance(value, str):
        if value.startswith(("[", "{")):
            return None
        value = [] if value in ("null", "~") else re.split(r"[,，、;]|\s(?=#)", value)
    if not isinstance(value, list | None) or not all(isinstance(item, str) for item in value or ()):
        return None
    tags = (tag.strip().lstrip("#") for item in value or () for tag in re.split("[,，、]", item))
    return tuple(sorted({" ".join(tag.split()) for tag in tags if tag.strip()}))


def _tags_value(values: dict[str, Any]) -> Any:
    taxonomies = values.get("taxonomies")  # Zola's place for them.
    nested = taxonomies.get("tags") if isinstance(taxonomies, dict) else None
    value = values.get("tags", values.get("tag", nested))
    if isinstance(value, list):  # Docusaurus also takes `{label: a, permalink: /a}`.
        return [item.get("label", item) if isinstance(item, dict) else item for item in value]
    return value

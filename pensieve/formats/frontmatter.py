"""Reading frontmatter: YAML, valid or not, and TOML."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from pensieve.bank.files import Unreadable, normalise, split_lines
from pensieve.formats import fences, note_apps
from pensieve.record import Record

MAX_BYTES = 256 * 1024
_MAX_TOML_DEPTH = 100
# A `key: value` line. Its groups are the indent, the key and the value.
KEY = re.compile(r"""([ \t]*+)["']?([^\W\d](?: *+[\w-])*+) *+["']?[ \t]*+[:：](.*)""", re.DOTALL)
_TOML = "+++"
_OPENING = 8_000  # The characters of a body in which a page's properties are looked for.
_TOML_KEY = re.compile(r"(?m)^[^=#\n]*+(?==|(?<=\])$)")  # Each dot in one is a level of nesting.
_UNFENCED_TAGS = r"(?i)\s*(\+\+\+\s*\n)?(\w+ ?[:=].*\n)*tags ?[:=](?!:)"
_TAGS_KEY = r"""(?im)^([ \t]*+)(?:taxonomies\.)?["']?tags?["']?[ \t]*[:：=](.*)"""
_ANY_KEY = r"""([ \t]*+)["']?\w[\w .-]*+["']?\s*+[:：=]"""
_TAG_WORD = r"""[^-\s#,，、;"'\[\]{}][^\s#,，、;"'\[\]{}]*+"""
_HASHTAG = rf"(?<![\w#/])#++({_TAG_WORD})"


class Parts(Record):
    """A file split around its frontmatter. With no frontmatter, all of it is `body`."""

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
        return self.opening.rstrip().endswith(_TOML)

    @property
    def margin(self) -> str:
        """The indentation of the top-level keys, which YAML allows to be any."""
        keys = (KEY.match(line) for line in split_lines(self.header))
        return min((key[1] for key in keys if key), key=len, default="")


class Header(Record):
    """The parsed frontmatter."""

    values: dict[str, Any]  # Keys in lower case.
    error: str = ""  # Why it is invalid. Invalid YAML is still read, a key at a time.
    error_line: int = 0


def split(raw: str) -> Parts:
    """Split a file into its opening fence, header, closing fence and body.

    If the whole file is in a `markdown` code block, the first line of that is part of the opening.
    """
    wrapper = fences.wrapper(raw)
    parts = _split(raw.removeprefix(wrapper))
    if parts is None:
        return Parts("", "", "", raw)
    return parts._replace(opening=wrapper + parts.opening)


def _split(raw: str) -> Parts | None:
    """Split a text that starts with frontmatter. Return None for any other."""
    if not raw.lstrip().startswith(("---", _TOML)):
        return None
    lines = split_lines(raw)
    start = next(i for i, line in enumerate(lines) if line.strip()) + 1
    fence = lines[start - 1].strip()
    is_toml = fence == _TOML
    first = first_statement(lines[start:])
    looks_like_yaml = KEY.match(first) or first.lstrip().startswith(("---", "{", "<<<<<<<"))
    if not is_toml and (fence.strip("-") or not looks_like_yaml):
        return None  # A horizontal rule.
    closing = r"\s*\+{3}" if is_toml else r"-{3,}|\.{3}"
    opening = "".join(lines[:start])
    for end in range(start, len(lines)):
        if re.fullmatch(closing, lines[end].rstrip()):
            return Parts(opening, "".join(lines[start:end]), lines[end], "".join(lines[end + 1 :]))
    if is_toml:
        return None
    end = next((i for i in range(start, len(lines)) if not lines[i].strip()), len(lines))
    return Parts(opening, "".join(lines[start:end]), "", "".join(lines[end:]))


def first_statement(lines: Iterable[str]) -> str:
    """Return the first line that is neither blank nor a comment, or ""."""
    return next((line for line in lines if line.lstrip()[:1] not in ("", "#")), "")


def read(parts: Parts, name: str, *, typed: bool = False) -> Header:
    """Parse the header. Scalars are strings, unless `typed`. Raises Unreadable past a limit."""
    if len(parts.header.encode("utf-8", "replace")) > MAX_BYTES:
        raise Unreadable(
            name,
            f"its frontmatter is larger than {MAX_BYTES // 1024} KiB. Move the bulk to the body.",
            1,
        )
    if parts.is_toml:
        return _read_toml(parts, typed)
    return _read_yaml(parts, name, typed) if parts.header.strip() else Header({})


def _read_yaml(parts: Parts, name: str, typed: bool) -> Header:
    from pensieve.formats import safe_yaml

    try:
        data = safe_yaml.load(parts.header, typed=typed) or {}
    except safe_yaml.TooLarge:
        reason = "its frontmatter nests too deep or its YAML aliases expand too far. Simplify it."
        raise Unreadable(name, reason, 1) from None
    except safe_yaml.Invalid as error:
        return Header(_by_key(parts), str(error), parts.opening.count("\n") + error.line)
    if not isinstance(data, dict):
        return Header(_by_key(parts), "it is not a list of `key: value` lines", 2)
    return Header({str(key).lower(): value for key, value in data.items()})


def _by_key(parts: Parts) -> dict[str, Any]:
    """Read each top-level key on its own, so that one bad value spoils no other."""
    blocks: list[tuple[str, list[str]]] = []
    margin = parts.margin
    for written in parts.header.split("\n"):
        line = written.removeprefix(margin).replace("\t", "  ")
        if (match := KEY.match(line)) and not match[1]:
            blocks.append((match[2].lower(), [match[3].strip()]))
        elif blocks:
            blocks[-1][1].append(line)
    return {key: _value_of(lines) for key, lines in blocks}


def _value_of(lines: list[str]) -> object:
    """Parse the lines of one key's value: as YAML if valid, else as a list or as plain text."""
    from pensieve.formats import safe_yaml

    with suppress(safe_yaml.Invalid, safe_yaml.TooLarge):
        return safe_yaml.load("value: " + "\n".join(lines))["value"]
    rest = [line.strip() for line in lines if line.strip()]
    if not lines[0] and all(line.startswith("-") for line in rest):
        return [line[1:].strip() for line in rest]
    text = " ".join(rest)
    if text.startswith("[") and text.endswith("]"):
        return [item.strip(" \"'") for item in text[1:-1].split(",")]
    return text


def _read_toml(parts: Parts, typed: bool) -> Header:
    import tomllib

    try:
        if any(line.count(".") > _MAX_TOML_DEPTH for line in _TOML_KEY.findall(parts.header)):
            raise RecursionError
        data = tomllib.loads(parts.header)
        values = {key.lower(): value if typed else _as_text(value) for key, value in data.items()}
    except RecursionError:
        return Header({}, "it nests too deep", 2)
    except ValueError as error:
        return Header({}, f"it is not valid TOML ({error})", 2)
    return Header(values)


def _as_text(value: object) -> object:
    """Return a TOML value with every scalar as a string, to match how YAML is read."""
    if isinstance(value, dict):
        return {key: _as_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_text(item) for item in value]
    return str(value).lower() if isinstance(value, bool) else str(value)


def read_tags(parts: Parts, header: Header) -> tuple[str, ...] | None:
    """Return a note's tags, sorted, or None if it may have tags that cannot be read.

    None passes no tag filter, whereas an untagged note passes most.
    """
    value = _tags_value(header.values)
    written = re.findall(_TAGS_KEY, parts.header)
    margin = parts.margin
    top_level = [text.strip() for indent, text in written if indent == margin]
    if not parts.opening and re.match(_UNFENCED_TAGS, parts.body[:2000]):
        return None  # Frontmatter that lacks one of its fences.
    if len(top_level) > 1 or (value is None and written and (top_level or header.error)):
        return None
    if parts.unclosed and not written and re.search(r"(?im)^tags?\s*:", parts.body):
        return None
    if value is None:
        opening = parts.body[:_OPENING]
        properties = note_apps.page_properties(normalise(opening)) if "::" in opening else {}
        return _split_tags(properties.get("tags", []))

    # YAML takes `tags: #a #b` and `- #a` for comments, though they can only be meant as tags.
    lines = _lines_of_tags(parts.header)
    if not value and top_level and re.match(_HASHTAG, top_level[0]):
        value = _without_comment(top_level[0])
    elif isinstance(value, list) and "" in value:
        for line in lines:
            if item := re.match(r"\s*- +(#.*)", line):
                if not re.match(_HASHTAG, item[1]):
                    return None
                value += re.split(r"\s(?=#)", _without_comment(item[1]))
    tags = _split_tags(value)
    return None if tags is None or _has_commented_tag(lines, tags) else tags


def _tags_value(values: dict[str, Any]) -> Any:
    """Return what the header holds as tags, or None if it has no such key."""
    taxonomies = values.get("taxonomies")  # Zola's place for them.
    nested = taxonomies.get("tags") if isinstance(taxonomies, dict) else None
    value = values.get("tags", values.get("tag", nested))
    if isinstance(value, list):  # Docusaurus also takes `{label: a, permalink: /a}`.
        return [item.get("label", item) if isinstance(item, dict) else item for item in value]
    return value


def _split_tags(value: object) -> tuple[str, ...] | None:
    """Return the tags in a string or a list of strings, or None for any other value."""
    if isinstance(value, str) and not value.startswith(("[", "{")):
        value = [] if value in ("null", "~") else re.split(r"[,，、;]|\s(?=#)", value)
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        return None
    tags = set()
    for item in value:
        for tag in re.split("[,，、]", item):
            tags.add(" ".join(tag.strip().lstrip("#").split()))
    return tuple(sorted(tags - {""}))


def _lines_of_tags(header: str) -> list[str]:
    """Return the header's lines from each tags key up to the next key, comments included."""
    lines = []
    in_tags, indent = False, 0
    for line in header.split("\n"):
        if tags_key := re.match(_TAGS_KEY, line):
            in_tags, indent = True, len(tags_key[1])
        elif (key := re.match(_ANY_KEY, line)) and len(key[1]) <= indent:
            in_tags = False
        if in_tags:
            lines.append(line)
    return lines


def _has_commented_tag(lines: list[str], tags: tuple[str, ...]) -> bool:
    """Whether the lines hold a `#word` that is in none of the tags, as `- a #b` does."""
    known = set(re.findall(_TAG_WORD, " ".join(tags)))
    for line in lines:
        is_disabled_key = re.match(r"#[\w-]++ *[:=](?: |$)", line)
        if not is_disabled_key and set(re.findall(_HASHTAG, _without_comment(line))) - known:
            return True
    return False


def _without_comment(line: str) -> str:
    """Cut off a comment that cannot be a tag, because a space follows its `#`."""
    return re.split(r"(?:^|\s)#++\s", line)[0]

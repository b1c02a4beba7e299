"""Adding to and taking from a JSON document as text, so that the rest of it keeps its bytes.

The text may have comments and trailing commas, as editors' settings often do.
"""

import json
import re
from collections.abc import Sequence

from pensieve.bank.files import line_end
from pensieve.record import Record

_SPACE = re.compile(r"[\s,:]*")
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = r"//[^\r\n]*|/\*[\s\S]*?\*/"
_TRAILING_COMMA = r",(?=\s*[\]}])"
Place = Sequence[str | int]


class _Member(Record):
    key: str | int
    start: int
    value_start: int
    end: int


def strict(text: str) -> str:
    """Return the text with spaces for its comments and trailing commas. Nothing else moves."""

    def blank(match: re.Match[str]) -> str:
        return match[1] or re.sub(r"\S", " ", match[0])

    for pattern in (_COMMENT, _TRAILING_COMMA):
        text = re.sub(f"({_STRING})|{pattern}", blank, text)
    return text


def append(text: str, place: Place, key: str | None, value: object) -> str:
    """Add a member to the object at `place`, or with no key an item to the array there."""
    opening, members = _container(text, place)
    indented = re.search(r'\n([ \t]+)"', text)
    unit = indented[1] if indented else "  "
    margin = line_end(text) + unit * (len(place) + 1)
    # Write an empty container on two lines, as no person does, so `is_ours_and_empty` can tell.
    written = json.dumps(value, indent=unit) if value else "\n".join(json.dumps(value))
    member = margin + (f"{json.dumps(key)}: " if key else "") + written.replace("\n", margin)
    if not members:
        return text[: opening + 1] + member + text[opening + 1 :]
    end = members[-1].end
    remark = re.match(r"[ \t]*//[^\r\n]*", text[end:])  # It stays on the line that it is about.
    at = end + (remark.end() if remark else 0)
    return text[:end] + "," + text[end:at] + member + text[at:]


def remove(text: str, place: Place) -> str:
    """Remove a member with one comma. The comments around it stay."""
    opening, members = _container(text, place[:-1])
    at = _position(members, place[-1])
    start, end = members[at].start, members[at].end
    if at:
        before = members[at - 1].end
        return _joined(text[:before], _without_comma(text[before:start]), text[end:])
    if len(members) > 1:
        after = members[1].start
        return text[:start] + _without_comma(text[end:after]).lstrip() + text[after:]
    return _joined(text[: opening + 1], text[opening + 1 : start], text[end:].removeprefix(","))


def replace(text: str, place: Place, value: object) -> str:
    _, members = _container(text, place[:-1])
    member = members[_position(members, place[-1])]
    return text[: member.value_start] + json.dumps(value) + text[member.end :]


def is_ours_and_empty(text: str, place: Place) -> bool:
    """Whether the container at `place` is empty, and laid out as `append` writes one."""
    opening, _ = _container(text, place)
    return re.match(r"[\[{]\r?\n[ \t]*[\]}]", text[opening:]) is not None


def _joined(before: str, gap: str, after: str) -> str:
    """Join the texts around a removed member. The `gap` before it keeps only its comments."""
    needs_its_line_end = "//" in gap and not after.startswith(("\r", "\n"))
    return before + (gap if needs_its_line_end else gap.rstrip()) + after


def _without_comma(gap: str) -> str:
    """Return the text between two members without its comma. A comment may hold others."""
    return re.sub(f"({_COMMENT})|,", lambda match: match[1] or "", gap)


def _container(text: str, place: Place) -> tuple[int, list[_Member]]:
    """Return where the object or array at `place` opens, and its members."""
    text = strict(text)
    at = _skip(text, 0)
    for key in place:
        members = _members(text, at)
        at = members[_position(members, key)].value_start
    return at, _members(text, at)


def _position(members: Sequence[_Member], key: str | int) -> int:
    """Return the index of the member with `key`. If the key is repeated, the last one counts."""
    return max(at for at, member in enumerate(members) if member.key == key)


def _members(text: str, opening: int) -> list[_Member]:
    decode = json.JSONDecoder().raw_decode
    members: list[_Member] = []
    at = _skip(text, opening + 1)
    while text[at] not in "]}":
        key, after_key = decode(text, at) if text[opening] == "{" else (len(members), at)
        value_start = _skip(text, after_key)
        members.append(_Member(key, at, value_start, decode(text, value_start)[1]))
        at = _skip(text, members[-1].end)
    return members


def _skip(text: str, at: int) -> int:
    match = _SPACE.match(text, at)
    return match.end() if match else at

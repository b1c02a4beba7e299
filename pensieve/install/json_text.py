"""Adding to and taking from a JSON document as text, so that the rest of it keeps its bytes."""

import json
import re
from collections.abc import Sequence

from pensieve.bank.files import line_end
from pensieve.record import Record

_SPACE = re.compile(r"[\s,:]*")
Place = Sequence[str | int]


class _Member(Record):
    key: str | int
    start: int
    value_start: int
    end: int


def append(text: str, place: Place, key: str | None, value: object) -> str:
    """Add a member to the object at `place`, or with no key an item to the array there."""
    opening = _locate(text, place)
    members = _members(text, opening)
    indented = re.search(r"\n([ \t]+)", text)
    unit = indented[1] if indented else "  "
    margin = line_end(text) + unit * (len(place) + 1)
    # Write an empty container on two lines, as no person does, so `is_ours_and_empty` can tell.
    written = json.dumps(value, indent=unit) if value else "\n".join(json.dumps(value))
    member = margin + (f"{json.dumps(key)}: " if key else "") + written.replace("\n", margin)
    at = members[-1].end if members else opening + 1
    return text[:at] + ("," if members else "") + member + text[at:]


def remove(text: str, place: Place) -> str:
    opening = _locate(text, place[:-1])
    members = _members(text, opening)
    at = _position(members, place[-1])
    if at:
        return text[: members[at - 1].end] + text[members[at].end :]
    if len(members) > 1:
        return text[: members[0].start] + text[members[1].start :]
    return text[: opening + 1] + text[members[0].end :]


def replace(text: str, place: Place, value: str) -> str:
    members = _members(text, _locate(text, place[:-1]))
    member = members[_position(members, place[-1])]
    return text[: member.value_start] + json.dumps(value) + text[member.end :]


def is_ours_and_empty(text: str, place: Place) -> bool:
    return re.match(r"[\[{]\r?\n[ \t]*[\]}]", text[_locate(text, place) :]) is not None


def _locate(text: str, place: Place) -> int:
    at = _skip(text, 0)
    for key in place:
        members = _members(text, at)
        at = members[_position(members, key)].value_start
    return at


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

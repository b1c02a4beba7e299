"""Text that is JSON: a conversation, or records that each hold one fact."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from pensieve.errors import InputError

_OPENS_A_RECORD = r"\s*(?:\[\s*)?\{"
_TAGS_KEY = r'(?i)"tags?"\s*:'
_TEXT_KEYS = ("text", "content", "messages")


def as_messages(text: str) -> list[Mapping[str, object]] | None:
    """Return the messages if the text is a conversation in JSON, or else None."""
    found = _parsed(text)
    if isinstance(found, dict) and found.keys() <= {"messages", "model"}:
        found = found.get("messages")
    return found if isinstance(found, list) and _is_conversation(found) else None


def holds_tags(text: str) -> bool:
    """Whether a text is JSON, valid or not, with tags that storing it as one fact would lose."""
    return bool(re.match(_OPENS_A_RECORD, text) and re.search(_TAGS_KEY, text))


def holds_records(text: str) -> bool:
    """Whether a text is meant as records of facts, and not as one fact that happens to be JSON."""
    first = _parsed(text) or _parsed(text.strip().partition("\n")[0])
    if isinstance(first, list) and first:
        first = first[0]
    has_text = isinstance(first, dict) and any(key.lower() in _TEXT_KEYS for key in first)
    return has_text or holds_tags(text)


def records(text: str, name: str) -> Iterator[tuple[str, Mapping[str, object]]]:
    """Yield each record of JSON or JSON Lines, after its location in `name` for error messages."""
    for place, record in _placed(text, name):
        if isinstance(record, str) or _is_conversation(record):
            record = {"text": record}
        if not isinstance(record, dict):
            example = '{"text": "…"}'
            raise InputError(
                f"{place}: each record must be an object such as {example}. Nothing was stored."
            )
        yield place, record


def _placed(text: str, name: str) -> Iterator[tuple[str, object]]:
    document = _parsed(text)
    if isinstance(document, list) and not _is_conversation(document):
        yield from ((f"{name}: record {at}", item) for at, item in enumerate(document, 1))
    elif document is not None:
        yield f"{name}:1", document
    else:
        yield from _lines(text, name)


def _lines(text: str, name: str) -> Iterator[tuple[str, object]]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield f"{name}:{number}", json.loads(line)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", "it nests too deep")
            raise InputError(
                f"{name}:{number}: not valid JSON: {reason}. Nothing was stored."
            ) from None


def _parsed(text: str) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(text) if text.lstrip()[:1] in "[{" else None
    return None


def _is_conversation(value: object) -> bool:
    """Whether the value is a list of messages. An item with its own tags is a record instead."""
    if not isinstance(value, list) or not value:
        return False
    return all(isinstance(one, dict) and "role" in one and "tags" not in one for one in value)

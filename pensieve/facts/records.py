"""Parsing and validating the input of `retain`: a text, JSON Lines, or a conversation."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from pensieve.bank import files
from pensieve.bank.note import FACT_TYPES
from pensieve.bank.scope import clean_tags
from pensieve.errors import InputError, did_you_mean, one_of
from pensieve.facts import json_input
from pensieve.formats import fences
from pensieve.record import Record
from pensieve.search.schema import fact_key
from pensieve.text import dates, speakers
from pensieve.text.escape import encodable, one_line
from pensieve.text.secrets import HOW_TO_ALLOW, WITHHELD, masked, refuse_secret

_HEADER_ROOM = 1024
_FIELDS = ("text", "tags", "type", "at", "document_id", "replaces", "append")
_ALIASES = {"tag": "tags", "date": "at", "content": "text", "messages": "text"}

Placed = tuple[str, Mapping[str, object]]  # A record's location, for errors, and the record.


class Fact(Record):
    text: str
    tags: tuple[str, ...]
    type: str
    at: str | None  # A day, or a time with its offset.
    document_id: str | None
    replaces: tuple[str, ...] = ()
    append: bool = False  # It is a further part of the document, and replaces nothing of it.
    is_conversation: bool = False
    dropped_tags: tuple[str, ...] = ()  # Of each message that was left out for its form alone.
    place: str = ""  # In an import, for errors. A fact that is given by itself has none.

    @property
    def key(self) -> str:
        return fact_key(self.text, self.tags)

    @property
    def day(self) -> str:
        return (self.at or datetime.now().date().isoformat())[: len("YYYY-MM-DD")]

    @property
    def masked_parts(self) -> int:
        """How many parts of a conversation were replaced, as they seemed to hold a credential."""
        return self.text.count(WITHHELD) if self.is_conversation else 0

    def refusal(self, reason: str) -> InputError:
        return InputError(f"{self.place}: {reason}" if self.place else reason)


def checked_all(placed: Sequence[Placed], *, allow_secret: bool) -> list[Fact]:
    facts = []
    for place, record in placed:
        try:
            facts.append(_checked(record, allow_secret=allow_secret)._replace(place=place))
        except InputError as error:
            raise InputError(f"{place}: {error}" if place else str(error)) from None
    return facts


def from_json(
    text: str, name: str, tags: Sequence[str], defaults: Mapping[str, object]
) -> Iterator[Placed]:
    """Yield each record of a JSON or JSON Lines text, with `tags` added to its own."""
    for place, record in json_input.records(text, name):
        values = {**defaults, **_named(record)}
        own = _listed(values.get("tags"))
        yield place, values | {"tags": [*own, *tags] if isinstance(own, list) else own}


def _checked(record: Mapping[str, object], *, allow_secret: bool) -> Fact:
    """Build a Fact from a record, or raise InputError naming the bad value."""
    values = _named(record)
    if "role" in values:  # The record is itself one message.
        message = {"role": values.pop("role"), "name": values.pop("name", None)}
        values["text"] = [message | {"content": values.get("text")}]
    if unknown := sorted(values.keys() - set(_FIELDS)):
        hint = did_you_mean(unknown[0], _FIELDS)
        raise InputError(f"Unknown key {unknown[0]!r}; a fact has {', '.join(_FIELDS)}.{hint}")
    text, tags, kind, at, document_id, replaces, append = map(values.get, _FIELDS)
    is_conversation = isinstance(text, list | tuple)
    dropped_tags: list[str] = []
    if isinstance(text, list | tuple):
        turns = (_turn(message, allow_secret, dropped_tags) for message in text)
        text = "\n\n".join(filter(None, turns))
        if not text:
            raise InputError("There is no text to retain: nobody speaks in these messages.")
    if not isinstance(text, str) or not text.strip():
        raise InputError("There is no text to retain.")
    if json_input.holds_tags(text) and not tags:
        raise InputError(
            "The text is JSON records with tags of their own, which one untagged fact would lose. "
            "Store each record by itself. Nothing was stored."
        )
    if not isinstance(tags := _listed(tags), list):
        raise InputError(f"tags must be a list of text; got {tags!r}.")
    if not isinstance(append, bool | None):
        raise InputError(f"append must be true or false; got {append!r}.")
    if append and document_id is None:
        raise InputError("To append, give the document id of what is being continued.")
    fact = Fact(
        text=files.normalise(encodable(text)).strip("\n\ufeff").rstrip(),
        tags=clean_tags(tags),
        type=one_of(kind or "world", FACT_TYPES, "A fact's type"),
        at=None if at is None else _when(str(at)),
        document_id=None if document_id is None else _document_id(str(document_id)),
        replaces=_ids(replaces),
        append=bool(append),
        is_conversation=is_conversation,
        dropped_tags=tuple(dropped_tags),
    )
    files.check_storable(fact.text + " " * _HEADER_ROOM)
    if not allow_secret:
        stored = "\n".join([fact.text, *fact.tags, fact.document_id or ""])
        refuse_secret(stored, HOW_TO_ALLOW)
    return fact


def _turn(message: object, allow_secret: bool, dropped_tags: list[str]) -> str:
    """Format a message with its speaker before each paragraph, keeping only what was said.

    The name of a tag that wraps a whole part of it is added to `dropped_tags`.
    """
    if not isinstance(message, Mapping) or not isinstance(message.get("role"), str):
        raise InputError(f"A message must have a `role` and `content`; got {str(message)[:80]}.")
    if message.get("tags"):
        raise InputError("A message cannot have tags. Give them for the whole conversation.")
    content = message.get("content")
    if not isinstance(content, list | str | None):
        raise InputError(f"A message's `content` must be text; got {str(content)[:80]}.")
    role = one_line(message["role"]) or "unknown"
    if role.lower() in speakers.SILENT_ROLES:
        return ""
    name = one_line(str(message.get("name") or ""))
    speaker = speakers.named(name, role) if name else role
    texts = _texts(content)
    dropped_tags += filter(None, map(speakers.wrapping_tag, texts))
    said = "\n\n".join(map(speakers.spoken, texts))
    paragraphs = []
    fence = ""
    for paragraph in filter(str.strip, (said if allow_secret else masked(said)).split("\n\n")):
        gap = "\n" if fences.opens_code(paragraph) else " "
        paragraphs.append(paragraph if fence else f"{speaker}:{gap}{paragraph}")
        fence = fences.left_open(paragraph.split("\n"), fence)
    return "\n\n".join(paragraphs) + (f"\n{fence}" if fence else "")


def _texts(content: Sequence[object] | str | None) -> list[str]:
    """Return the text of each of a message's parts that has any."""
    parts = [content] if isinstance(content, str) else content or []
    texts = (part.get("text") if isinstance(part, Mapping) else part for part in parts)
    return [files.normalise(text) for text in texts if isinstance(text, str)]


def _when(text: str) -> str:
    before, time = dates.split_time(text)
    written = before.strip(" ,") or "today" if time else text
    day = dates.day_option(written, "the date")
    if day != dates.day_option(written, "the date", end=True):
        raise InputError(
            f"The date {text!r} names no day. Give one as YYYY-MM-DD, or leave the date out and "
            "say when in the text."
        )
    if not time:
        return day
    try:
        moment = datetime.fromisoformat(f"{day}T{time}")
        return (moment if moment.tzinfo else moment.astimezone()).isoformat()
    except (ValueError, OverflowError, OSError) as error:
        raise InputError(f"Cannot read the time in {text!r}: {error}.") from None


def _document_id(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise InputError(
            f"A document id must be one line of text; got {text!r}. Is a shell variable unset?"
        )
    return files.normalise(text.strip())


def _ids(value: object) -> tuple[str, ...]:
    names = [value] if isinstance(value, str) else value or []
    if not isinstance(names, list | tuple) or not all(map(_is_text, names)):
        raise InputError(f"replaces must be a fact's id, or a list of them; got {value!r}.")
    return tuple(dict.fromkeys(name.strip() for name in names))


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _named(record: Mapping[str, object]) -> dict[str, object]:
    named = {}
    for key, value in record.items():
        name = str(key).lower().replace("-", "_")
        named[_ALIASES.get(name, name)] = value
    return named


def _listed(tags: object) -> object:
    if isinstance(tags, str) and tags:
        return tags.split(",")
    return list(tags) if isinstance(tags, tuple) else tags or []

"""`retain`: storing facts as they are given."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from pensieve.bank import files, rewrite
from pensieve.bank.folder import Bank
from pensieve.bank.note import CHUNK_FENCE, FACT_TYPES, Note, id_of
from pensieve.bank.scope import Scope, clean_tags
from pensieve.engines import citations
from pensieve.engines.base import CHUNK, Engine
from pensieve.errors import InputError, did_you_mean, one_of
from pensieve.search.update import fact_key
from pensieve.search.view import View, open_view
from pensieve.text.dates import day_option
from pensieve.text.escape import fenced, inert
from pensieve.text.secrets import refuse_secret

_CHUNK_CHARS = 3000
_HEADER_ROOM = 1024
_FIELDS = ("text", "tags", "type", "at", "document_id")
_ALIASES = {"tag": "tags", "date": "at", "content": "text"}


@dataclass(frozen=True)
class Retained:
    id: str
    path: str
    created: bool  # False when the bank had it already.
    replaced: bool = False


class Fact(NamedTuple):
    text: str
    tags: tuple[str, ...]
    type: str
    at: str | None
    document_id: str | None

    @property
    def key(self) -> str:
        return fact_key(self.text, self.tags)


def checked_all(
    placed: Sequence[tuple[str, Mapping[str, object]]], *, allow_secret: bool
) -> list[Fact]:
    """Facts from records, each with its place for error messages."""
    facts = []
    for place, record in placed:
        try:
            facts.append(_checked(record, allow_secret=allow_secret))
        except InputError as error:
            raise InputError(f"{place}: {error}" if place else str(error)) from None
    return facts


def _checked(record: Mapping[str, object], *, allow_secret: bool) -> Fact:
    """A fact from a caller's values, or an error that names the bad one."""
    values = _named(record)
    if unknown := sorted(values.keys() - set(_FIELDS)):
        raise InputError(
            f"Unknown key {unknown[0]!r}; a fact has {', '.join(_FIELDS)}.{did_you_mean(unknown[0], _FIELDS)}"
        )
    text, tags, kind, at, document_id = map(values.get, _FIELDS)
    if not isinstance(text, str) or not text.strip():
        raise InputError("There is no text to retain.")
    if not isinstance(tags := _tag_list(tags), list):
        raise InputError(f"tags must be a list of text; got {tags!r}.")
    if document_id is not None and not (
        str(document_id).strip() and str(document_id).isprintable()
    ):
        raise InputError(
            f"A document id must be one line of text; got {document_id!r}. Is a shell variable unset?"
        )
    fact = Fact(
        files.normalise(text.encode("utf-8", "replace").decode()).strip("\n\ufeff").rstrip(),
        clean_tags(tags),
        one_of(kind or "world", FACT_TYPES, "A fact's type"),
        None if at is None else day_option(str(at), "the date"),
        None if document_id is None else files.normalise(str(document_id).strip()),
    )
    files.check_storable(fact.text + " " * _HEADER_ROOM)
    if not allow_secret:
        refuse_secret(
            "\n".join([fact.text, *fact.tags, fact.document_id or ""]),
            "If it is not one, use --allow-secret.",
        )
    return fact


def from_json_lines(
    text: str, name: str, tags: Sequence[str], defaults: Mapping[str, object]
) -> Iterator[tuple[str, Mapping[str, object]]]:
    """Each record of a JSON Lines text, with its place for error messages. `tags` are added to every record's own."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError) as error:
                reason = getattr(error, "msg", "it nests too deep")
                raise InputError(
                    f"{name}:{number}: not valid JSON: {reason}. Nothing was stored."
                ) from None
            if not isinstance(record, dict | str):
                raise InputError(
                    f'{name}:{number}: each line must be an object such as {{"text": "…"}}. Nothing was stored.'
                )
            values = {
                **defaults,
                **_named(record if isinstance(record, dict) else {"text": record}),
            }
            own = _tag_list(values.get("tags"))
            yield (
                f"{name}:{number}",
                values | {"tags": [*own, *tags] if isinstance(own, list) else own},
            )


def _named(record: Mapping[str, object]) -> dict[str, object]:
    return {
        _ALIASES.get(name := str(key).lower().replace("-", "_"), name): value
        for key, value in record.items()
    }


def _tag_list(tags: object) -> object:
    return (
        tags.split(",")
        if isinstance(tags, str) and tags
        else list(tags)
        if isinstance(tags, tuple)
        else tags or []
    )


def retain(
    bank: Bank, scope: Scope, facts: Sequence[Fact], extractor: Engine | None
) -> list[Retained]:
    bodies = {}
    if extractor:
        with open_view(bank) as view:
            bodies = {
                fact: _extracted(bank, fact, extractor)
                for fact in facts
                if not _stored(view, fact, True)
            }
    with bank.writing(), open_view(bank) as view:
        _refuse_foreign_documents(view, scope, facts)
        done: dict[str, Retained] = {}
        # Of several versions of one document, only the last would survive.
        last = {(fact.document_id, fact.tags): fact for fact in facts if fact.document_id}
        results, started = [], datetime.now(UTC)
        for number, fact in enumerate(facts):
            fact = last.get((fact.document_id or "", fact.tags), fact)
            identity = f"{fact.document_id}\0{fact.key}"
            if identity in done:
                results.append(Retained(done[identity].id, done[identity].path, False))
            else:
                author = extractor.name if extractor and fact in bodies else ""
                # This keeps the order in which they were given.
                moment = started + timedelta(microseconds=number)
                done[identity] = _stored(view, fact, bool(extractor)) or _write(
                    view, fact, bodies.get(fact), moment, author
                )
                results.append(done[identity])
            bank.listener.progress("Retaining", number + 1, len(facts))
        return results


def _stored(view: View, fact: Fact, extracted: bool) -> Retained | None:
    for note in view.facts_with(key=fact.key):
        meta = view.content(note).meta
        same_document = (
            meta.get("document_id") == fact.document_id
            and fact.at in (None, note.date)
            and fact.type == note.type
        )
        if (not fact.document_id or same_document) and ("original" in meta or not extracted):
            return Retained(note.id, note.path, False)
    return None


def _refuse_foreign_documents(view: View, scope: Scope, facts: Sequence[Fact]) -> None:
    for fact in facts:
        if not scope.admits(fact.tags) and _earlier_versions(view, fact):
            raise InputError(
                f"The document id {fact.document_id!r} is in use outside this scope. Choose another."
            )


def _earlier_versions(view: View, fact: Fact) -> list[Note]:
    """A document id belongs to its tag set: under other tags, it names another document."""
    if not fact.document_id:
        return []
    namesakes = view.under(view.scope, retired=True).facts_with(document_id=fact.document_id)
    return [note for note in namesakes if note.tags == fact.tags]


def _write(view: View, fact: Fact, body: str | None, moment: datetime, author: str) -> Retained:
    text = _document(fact, body or fact.text, moment, author)
    files.check_storable(text)
    earlier = _earlier_versions(view, fact)
    earlier = earlier or [
        note for note in view.facts_with(key=fact.key) if body and not fact.document_id
    ]
    # The name is a hash of the whole file, so two branches can only choose the same name for the same bytes.
    path = (
        earlier[0].path
        if earlier
        else f"facts/{fact.at or moment.date()}-{files.digest(text, 10)}.md"
    )
    view.bank.write(path, text)
    for twin in earlier[1:]:
        view.bank.remove(twin.path)
    return Retained(id_of(path), path, True, bool(earlier))


def _document(fact: Fact, body: str, moment: datetime, author: str) -> str:
    header = {
        "type": fact.type,
        "tags": list(fact.tags),
        "at": fact.at,
        "created": moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        "document_id": fact.document_id,
        "engine": author or None,
        "original": fact.key if author else None,
    }
    return rewrite.document(header, body)


def _extracted(bank: Bank, fact: Fact, engine: Engine) -> str:
    """One file for the whole text: each part's facts, with the part as it was given beneath them."""
    parts, chunks, dropped, found = [], list(_chunks(fact.text)), 0, 0
    for number, chunk in enumerate(chunks, 1):
        kept = citations.check(engine.extract(chunk), {CHUNK: citations.plain(chunk)})
        dropped, found = dropped + kept.dropped, found + len(kept.claims)
        lines = "\n".join(dict.fromkeys(f"- {inert(claim.text)}" for claim in kept.claims))
        parts.append(f"## Part {number}\n\n{lines}\n\n{fenced(chunk, CHUNK_FENCE)}")
        bank.listener.progress("Extracting", number, len(chunks))
    if dropped:
        bank.warn(f"Dropped {dropped} extracted facts whose quotes are not in the text.")
    if not found:
        bank.warn("No facts could be extracted, so the text is stored as it is.")
    return "\n\n".join(parts) if found else fact.text


def _chunks(text: str) -> Iterator[str]:
    """Pieces that end at a paragraph, else at a line, else at a sentence."""
    while len(text) > _CHUNK_CHARS:
        head = text[_CHUNK_CHARS // 3 : _CHUNK_CHARS]
        ends = (
            [match.end() for match in re.finditer(end, head)]
            for end in (r"\n\n", r"\n", r"[.!?] |[。！？]", " ")
        )
        cut = _CHUNK_CHARS // 3 + next((found[-1] for found in ends if found), len(head))
        yield text[:cut].strip("\n")
        text = text[cut:]
    if text.strip():
        yield text.strip("\n")

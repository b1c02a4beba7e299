"""`retain`: storing facts as they are given."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from pensieve.bank import files, rewrite
from pensieve.bank.folder import Bank
from pensieve.bank.note import FACT_TYPES, Note, id_of
from pensieve.bank.scope import Scope
from pensieve.engines.base import Engine
from pensieve.errors import InputError
from pensieve.facts import extraction, tombstones
from pensieve.facts.records import Fact
from pensieve.notes import targets
from pensieve.search.view import View, open_view
from pensieve.select import timeline
from pensieve.text import moments
from pensieve.text.sentences import count

_RELATED = 5
MOST_WITH_RELATED = 200  # In a larger import, nobody reads them.


@dataclass(frozen=True)
class Related:
    id: str
    text: str
    date: str | None


@dataclass(frozen=True)
class Retained:
    id: str
    path: str
    created: bool  # False when the bank had it already.
    replaced: bool = False  # It took the place of a fact with the same document id.
    replaces: list[str] = field(default_factory=list)  # The facts that it is recorded as ending.
    related: list[Related] = field(default_factory=list)  # Current facts that it may end.
    skipped: bool = False  # It had been forgotten, and was left out. It has no id.


class _Stored(NamedTuple):
    """A fact that says the same as a new one."""

    path: str
    day: str
    time: str  # In UTC, if it was given one.
    replaces: tuple[str, ...]


def retain(
    bank: Bank,
    scope: Scope,
    facts: Sequence[Fact],
    extractor: Engine | None,
    *,
    skip_forgotten: bool = False,
) -> list[Retained]:
    bodies = {}
    if extractor:  # Before the lock, which is never held across an engine call.
        left_out = tombstones.load(bank) if skip_forgotten else set()
        with open_view(bank) as view:
            new = [
                f
                for f in facts
                if f.key not in left_out and not _same_as(f, _stored(view, f, True))
            ]
        bodies = {fact.key: extraction.extracted(bank, fact.text, extractor) for fact in new}
    with bank.writing(), open_view(bank) as view:
        facts = [_resolved(view.under(scope), fact) for fact in facts]
        writer = _Writer(view, bodies, extractor.name if extractor else "", skip_forgotten)
        # Of several versions of one document, only the last would survive.
        last = {(fact.document_id, fact.tags): fact for fact in facts if fact.document_id}
        results = []
        for done, fact in enumerate(facts, 1):
            results.append(writer.store(last.get((fact.document_id or "", fact.tags), fact)))
            bank.listener.progress("Retaining", done, len(facts))
    if writer.returned:
        bank.warn(
            f"Stored again {count(writer.returned, 'fact')} that had been forgotten. "
            "--skip-forgotten leaves such facts out."
        )
    if len(results) > MOST_WITH_RELATED:
        return results
    with open_view(bank, scope) as view:
        return [replace(result, related=_related(view, result)) for result in results]


class _Writer:
    """One call's writes, which its view of the bank does not show."""

    def __init__(
        self, view: View, bodies: dict[str, str], author: str, skip_forgotten: bool
    ) -> None:
        self.returned = 0  # Forgotten facts that were stored again.
        self._view, self._bodies, self._author = view, bodies, author
        self._skip_forgotten = skip_forgotten
        self._forgotten = tombstones.load(view.bank)
        self._known: dict[tuple[str | None, str], list[_Stored]] = {}
        self._moment = datetime.now(UTC)

    def store(self, fact: Fact) -> Retained:
        identity = fact.document_id, fact.key
        if identity not in self._known:
            self._known[identity] = _stored(self._view, fact, bool(self._author))
        known = self._known[identity]
        same = _same_as(fact, known)
        if same and not self._comes_back(fact, same):
            known[known.index(same)] = linked = self._linked(same, fact)
            return Retained(id_of(same.path), same.path, False, replaces=list(linked.replaces))
        if fact.key in self._forgotten:
            if self._skip_forgotten:
                return Retained("", "", False, skipped=True)
            self.returned += 1
        self._moment += timedelta(microseconds=1)  # This keeps the order in which they were given.
        result = self._write(fact)
        day, time = _day(fact), moments.in_utc(fact.at or "")
        known.append(_Stored(result.path, day, time, fact.replaces))
        return result

    def _comes_back(self, fact: Fact, same: _Stored) -> bool:
        """An old value that replaces a later one is a new fact."""
        stored = self._view.get(id_of(same.path))
        ended = [self._view.require(name) for name in fact.replaces if name not in same.replaces]
        if stored is None or fact.document_id:
            return False
        if stored in ended:
            raise fact.refusal("A fact cannot replace itself.")
        return any(_order(self._view, note) > _order(self._view, stored) for note in ended)

    def _linked(self, same: _Stored, fact: Fact) -> _Stored:
        replaces = tuple(dict.fromkeys([*same.replaces, *fact.replaces]))
        if replaces != same.replaces:
            bank = self._view.bank
            stored = bank.read(same.path)
            bank.write(
                same.path, stored.encode(rewrite.update(stored.raw, {"replaces": list(replaces)}))
            )
        return same._replace(replaces=replaces)

    def _write(self, fact: Fact) -> Retained:
        view, body = self._view, self._bodies.get(fact.key)
        header = {
            "type": fact.type,
            "tags": list(fact.tags),
            "at": fact.at,
            "created": moments.stamp(self._moment),
            "document_id": fact.document_id,
            "replaces": list(fact.replaces) or None,
            "conversation": fact.is_conversation or None,
            "engine": self._author if body else None,
            "original": fact.key if body else None,
        }
        text = rewrite.document(header, body or fact.text)
        files.check_storable(text)
        earlier = _earlier_versions(view, fact)
        if body and not fact.document_id:  # It was stored whole before.
            earlier = [
                n for n in view.facts_with(key=fact.key) if "original" not in view.content(n).meta
            ][:1]
        # The name is a hash of the whole file, so two branches choose one name only for the same bytes.
        path = earlier[0].path if earlier else f"facts/{_day(fact)}-{files.digest(text, 10)}.md"
        view.bank.write(path, text)
        for twin in earlier[1:]:
            view.bank.remove(twin.path)
        return Retained(id_of(path), path, True, bool(earlier), list(fact.replaces))


def _resolved(view: View, fact: Fact) -> Fact:
    """The fact with whole ids for those that it replaces, or an error. `view` has the caller's scope."""
    versions = _earlier_versions(view.under(Scope()), fact)
    if versions and not view.scope.admits(fact.tags):
        raise fact.refusal(
            f"The document id {fact.document_id!r} is in use outside this scope. Choose another."
        )
    ended = []
    for name in fact.replaces:
        try:
            old = targets.exactly(view, name)
        except InputError as error:
            raise fact.refusal(str(error)) from None
        if old.type not in FACT_TYPES:
            raise fact.refusal(
                f"{old.id} is not a fact. To end an entry, use `pensieve note retire`."
            )
        if old in versions:
            raise fact.refusal("A fact cannot replace itself.")
        if old.tags != fact.tags:
            tags = ", ".join(old.tags or ()) or "none"
            raise fact.refusal(
                f"A fact replaces only one with the same tags, and those of {old.id} are: {tags}."
            )
        time = moments.in_utc(fact.at or "")
        if old.date > _day(fact) or (time and (_day(fact), time) < _order(view, old)):
            raise fact.refusal(f"{old.id} is dated after this fact, which so cannot replace it.")
        ended.append(old.id)
    return fact._replace(replaces=tuple(ended))


def _stored(view: View, fact: Fact, extracted: bool) -> list[_Stored]:
    found = []
    for note in view.facts_with(key=fact.key):
        content = view.content(note)
        is_this_document = (
            content.meta.get("document_id") == fact.document_id and fact.type == note.type
        )
        if (is_this_document or not fact.document_id) and (
            "original" in content.meta or not extracted
        ):
            replaces = tuple(link.target for link in content.links if link.kind == "replaces")
            time = moments.in_utc(str(content.meta.get("at", "")))
            found.append(_Stored(note.path, note.date, time, replaces))
    return found


def _same_as(fact: Fact, known: Sequence[_Stored]) -> _Stored | None:
    """The stored fact that this one only repeats. With a later date, it is news again."""
    latest = max(known, key=lambda stored: (stored.day, stored.time), default=None)
    if latest is None or fact.at is None:
        return latest
    day, time = _day(fact), moments.in_utc(fact.at)
    for stored in known:
        if stored.day == day and (stored.time == time or not (stored.time and time)):
            return stored
    return None if fact.document_id or (day, time) > (latest.day, latest.time) else latest


def _day(fact: Fact) -> str:
    return (fact.at or datetime.now().date().isoformat())[: len("YYYY-MM-DD")]


def _order(view: View, note: Note) -> tuple[str, str]:
    return note.date, view.content(note).moment


def _earlier_versions(view: View, fact: Fact) -> list[Note]:
    """A document id belongs to its tag set: under other tags, it names another document."""
    if not fact.document_id:
        return []
    namesakes = view.under(view.scope, retired=True).facts_with(document_id=fact.document_id)
    return [note for note in namesakes if note.tags == fact.tags]


def _related(view: View, result: Retained) -> list[Related]:
    note = view.get(result.id)
    if note is None:
        return []
    threads = timeline.nearest_current(view, note, note.lead, _RELATED)
    earlier = (t.latest for t in threads if t.latest.order[:2] <= _order(view, note))
    return list({s.source: Related(s.source, s.text, s.date or None) for s in earlier}.values())

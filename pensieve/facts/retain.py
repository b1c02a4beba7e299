"""`retain`: storing facts as they are given."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from pensieve.bank import files
from pensieve.bank.folder import Bank
from pensieve.bank.note import FACT_TYPES, Note, id_of
from pensieve.bank.scope import EVERYTHING, Scope
from pensieve.deps import open_view
from pensieve.engines.choice import Choice
from pensieve.errors import InputError
from pensieve.facts import extraction, neighbours
from pensieve.facts.occurrences import Stored, earlier_versions, links_of, same_as, stored_twins
from pensieve.facts.records import Fact
from pensieve.formats import rewrite
from pensieve.history import statements
from pensieve.notes import targets
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text import dates
from pensieve.text.secrets import HOW_TO_ALLOW
from pensieve.text.sentences import count

_RELATED = 5
_MOST_WITH_RELATED = 200  # A larger import lists no related facts, as nobody would read them.


class Related(Record):
    id: str
    text: str
    date: str | None


class Retained(Record):
    id: str
    path: str
    created: bool  # False when the bank had it already.
    replaced: bool  # It took the place of a fact with the same document id.
    replaces: list[str]  # The ids of the facts that it is recorded as replacing.
    related: list[Related]  # Current facts that it may replace.
    skipped: bool = False  # It had been forgotten, and was left out. It has no id.


def retain(
    bank: Bank,
    scope: Scope,
    facts: Sequence[Fact],
    extractor: Choice | None,
    *,
    skip_forgotten: bool = False,
) -> list[Retained]:
    """Store each fact unless the bank has it, and return it with the facts that it may replace."""
    facts = [fact._replace(tags=scope.tags_to_write(fact.tags)) for fact in facts]
    # Extract before taking the lock, which is never held across an engine call.
    bodies = _extracted(bank, facts, extractor, skip_forgotten) if extractor else {}
    with bank.writing(), open_view(bank, scope) as scoped:
        view = scoped.under(EVERYTHING)
        author, is_import = extractor.name if extractor else "", len(facts) > 1
        writer = _Writer(view, bodies, author, skip_forgotten=skip_forgotten, is_import=is_import)
        facts = [fact if writer.skips(fact) else _resolved(scoped, fact) for fact in facts]
        results = []
        for done, fact in enumerate(_last_versions(facts), 1):
            results.append(writer.store(fact))
            bank.listener.progress("Retaining", done, len(facts))
    if writer.returned:
        bank.warn(f"Stored again {count(writer.returned, 'fact')} that had been forgotten.")
    _warn_of_omissions(bank, facts)
    if len(results) > _MOST_WITH_RELATED:
        return results
    # Where a document's other parts may have been deleted, the whole bank is looked at again.
    written = [result.path for result in results if result.path]
    only = None if any(result.replaced for result in results) else written
    with open_view(bank, scope, only=only) as view:
        return [_with_related(view, *pair) for pair in zip(facts, results, strict=True)]


def _warn_of_omissions(bank: Bank, facts: Sequence[Fact]) -> None:
    """Say what was left out of conversations that may have been someone's words."""
    if masked := sum(fact.masked_parts for fact in facts):
        bank.warn(
            f"Masked {count(masked, 'passage')} that seemed to hold a credential, and stored the rest. "
            + HOW_TO_ALLOW
        )
    if tags := [tag for fact in facts for tag in fact.dropped_tags]:
        bank.warn(
            f"Left out {count(len(tags), 'message')} wholly in tags such as <{tags[0]}>, which is "
            "how a client adds its own text. If someone said it, send it without the tags."
        )


def _last_versions(facts: Sequence[Fact]) -> list[Fact]:
    """Return the facts, with each that a later record would overwrite swapped for that record."""
    last: dict[tuple[str | None, tuple[str, ...]], tuple[int, Fact]] = {}
    for at, fact in enumerate(facts):
        if fact.document_id and not fact.append:
            _, before = last.get((fact.document_id, fact.tags), (at, fact))
            replaces = tuple(dict.fromkeys([*before.replaces, *fact.replaces]))
            last[fact.document_id, fact.tags] = at, fact._replace(replaces=replaces)
    found = []
    for at, fact in enumerate(facts):
        last_at, version = last.get((fact.document_id, fact.tags), (at, fact))
        found.append(version if at <= last_at else fact)
    return found


def _extracted(
    bank: Bank, facts: Sequence[Fact], extractor: Choice, skip_forgotten: bool
) -> dict[tuple[str, str], str]:
    """Run the extractor on each new fact, and return the note bodies by fact key and day."""
    with open_view(bank) as view:
        wanted = {}
        for fact in facts:
            is_left_out = skip_forgotten and fact.key in view.tombstones
            if not (is_left_out or same_as(fact, stored_twins(view, fact, extracted=True))):
                wanted[fact.key, fact.day] = fact
    llm = extractor.llm(bank)
    return {key: extraction.extracted(bank, fact, llm) for key, fact in wanted.items()}


class _Writer:
    """Writes the facts of one `retain` call, and tracks them, since its view does not show them."""

    def __init__(
        self,
        view: View,
        bodies: dict[tuple[str, str], str],
        author: str,
        *,
        skip_forgotten: bool,
        is_import: bool,
    ) -> None:
        self.returned = 0  # Forgotten facts that were stored again.
        self._view, self._bodies, self._author = view, bodies, author
        self._skip_forgotten, self._is_import = skip_forgotten, is_import
        self._forgotten = view.tombstones
        self._known: dict[tuple[str | None, str], list[Stored]] = {}
        self._moment = datetime.now(UTC)

    def skips(self, fact: Fact) -> bool:
        """Whether a fact is left out because it was forgotten, and has not been stored since."""
        is_forgotten = self._skip_forgotten and fact.key in self._forgotten
        return is_forgotten and not same_as(fact, self._twins(fact))

    def store(self, fact: Fact) -> Retained:
        if self.skips(fact):
            return Retained(
                "", "", created=False, replaced=False, replaces=[], related=[], skipped=True
            )
        known = self._twins(fact)
        same = same_as(fact, known)
        if same and not (self._comes_back(fact, same) or self._is_said_again(fact, same)):
            known[known.index(same)] = linked = self._linked(same, fact)
            return _retained(same.path, linked.replaces, created=False)
        if fact.key in self._forgotten and not known:
            self.returned += 1
        self._moment += timedelta(microseconds=1)  # This keeps the order in which they were given.
        result = self._write(fact)
        day, time = fact.day, dates.in_utc(fact.at or self._moment.isoformat())
        known.append(Stored(result.path, day, time, fact.replaces))
        return result

    def _twins(self, fact: Fact) -> list[Stored]:
        identity = fact.document_id, fact.key
        if identity not in self._known:
            self._known[identity] = stored_twins(self._view, fact, extracted=bool(self._author))
        return self._known[identity]

    def _comes_back(self, fact: Fact, same: Stored) -> bool:
        """Whether a repeat of `same` is news: it replaces a later fact, or a person says it again."""
        stored = self._view.get(id_of(same.path))
        ended = [self._view.require(name) for name in fact.replaces if name not in same.replaces]
        if stored is None or fact.document_id:
            return False
        when = statements.when(self._view, stored)
        if any(statements.when(self._view, note) > when for note in ended):
            return True
        if fact.at or fact.place or fact.replaces:  # It may be an old call that is run again.
            return False
        now = fact.day, dates.in_utc(self._moment.isoformat())
        if not any(one.order[:2] <= now for one in neighbours.enders(self._view, stored)):
            return False
        if not fact.is_conversation:  # Programs retain the same text again, and count on no change.
            advice = "If it holds again, retain it with a date."
            self._view.bank.warn(f"{stored.id} says that already, and has ended since. {advice}")
        return fact.is_conversation

    def _is_said_again(self, fact: Fact, same: Stored) -> bool:
        """Whether an appended part repeats one from before the last, and so is no retry."""
        if not fact.append or fact.at or self._is_import:
            return False
        parts = earlier_versions(self._view, fact)
        day = max(part.date for part in parts)
        of_that_day = (part for part in parts if part.date == day)  # Only these need be read.
        last = max(of_that_day, key=lambda part: statements.when(self._view, part))
        return last.path != same.path

    def _linked(self, same: Stored, fact: Fact) -> Stored:
        """Add a repeat's `replaces` to the stored fact, and return that."""
        replaces = tuple(dict.fromkeys([*same.replaces, *fact.replaces]))
        if replaces != same.replaces:
            bank = self._view.bank
            raw = bank.read(same.path).raw
            bank.rewrite(same.path, rewrite.update(raw, {"replaces": list(replaces)}))
        return same._replace(replaces=replaces)

    def _write(self, fact: Fact) -> Retained:
        """Write a fact's file, in the place of any earlier version of it."""
        view, body = self._view, self._bodies.get((fact.key, fact.day))
        earlier = [] if fact.append else earlier_versions(view, fact)
        if body and not fact.document_id:  # It may have been stored whole before.
            twins = view.facts_with(key=fact.key)
            twins = [twin for twin in twins if not fact.at or twin.date == fact.day]
            earlier = [twin for twin in twins if "original" not in view.content(twin).meta][:1]
        kept = [name for version in earlier for name in links_of(view, version)]
        fact = fact._replace(replaces=tuple(dict.fromkeys([*kept, *fact.replaces])))
        created = dates.stamp(self._moment)
        if earlier and not fact.at and view.successors(earlier[0].id):
            # Dated today, it would come after the fact that replaced it, and be current again.
            meta = view.content(earlier[0]).meta
            fact, created = fact._replace(at=meta.get("at")), meta.get("created", created)
        header = {
            "type": fact.type,
            "tags": list(fact.tags),
            "at": fact.at,
            "created": created,
            "document_id": fact.document_id,
            "replaces": list(fact.replaces) or None,
            "conversation": fact.is_conversation or None,
            "engine": self._author if body else None,
            "original": fact.key if body else None,
        }
        text = rewrite.document(header, body or fact.text)
        files.check_storable(text)
        # The name is a hash of the whole file, so two branches share one only for the same bytes.
        path = earlier[0].path if earlier else f"facts/{fact.day}-{files.digest(text, 10)}.md"
        view.bank.write(path, text)
        for twin in earlier[1:]:
            view.bank.remove(twin.path)
        return _retained(path, fact.replaces, created=True, replaced=bool(earlier))


def _retained(path: str, ends: Sequence[str], *, created: bool, replaced: bool = False) -> Retained:
    return Retained(id_of(path), path, created, replaced, list(ends), related=[])


def _resolved(view: View, fact: Fact) -> Fact:
    """Check the fact's `replaces` and expand them to full ids. `view` has the caller's scope."""
    versions = earlier_versions(view.under(EVERYTHING), fact)
    if versions and not view.scope.admits(fact.tags):
        raise fact.refusal(
            f"The document id {fact.document_id!r} is in use outside this scope. Choose another."
        )
    if not fact.replaces:
        return fact
    twins = stored_twins(view, fact, extracted=False)
    itself = set() if fact.append else {note.path for note in versions}
    if same := same_as(fact, twins):
        itself.add(same.path)
    # An import may be repeated after a fact that it had replaced was forgotten.
    recorded = {name for twin in twins for name in twin.replaces}
    recorded.update(name for version in versions for name in links_of(view, version))
    ended = []
    for name in fact.replaces:
        if name in recorded and not view.get(name):
            continue
        try:
            old = targets.exactly(view, name)
        except InputError as error:
            raise fact.refusal(str(error)) from None
        if reason := _why_not_replaced(view, old, fact, itself):
            raise fact.refusal(reason)
        ended.append(old.id)
    return fact._replace(replaces=tuple(ended))


def _why_not_replaced(view: View, old: Note, fact: Fact, itself: set[str]) -> str:
    if old.type not in FACT_TYPES:
        return f"{old.id} is not a fact. To end an entry, use `pensieve note retire`."
    if old.path in itself:
        return "A fact cannot replace itself."
    if old.tags != fact.tags and set(fact.tags).isdisjoint(old.tags or ()):
        tags = ", ".join(old.tags or ()) or "none"
        return f"A fact replaces only one that shares a tag with it. Those of {old.id} are: {tags}."
    moment = dates.in_utc(fact.at or "") or dates.in_utc(datetime.now(UTC).isoformat())
    if statements.when(view, old) > (fact.day, moment):
        return f"This fact cannot replace {old.id}, which is dated after it."
    return ""


def _with_related(view: View, fact: Fact, result: Retained) -> Retained:
    note = view.get(result.id)
    if note is None:
        return result
    current = neighbours.related(view, note, _RELATED)
    if fact.at:  # An undated fact counts as said now, even if the same text was stored long ago.
        current = [other for other in current if other.order[:2] <= statements.when(view, note)]
    related: dict[str, Related] = {}
    for other in current:
        related.setdefault(other.source, Related(other.source, other.text, other.date or None))
    return result._replace(related=list(related.values()))

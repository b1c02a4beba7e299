"""Pinning an entry's citations to the code that it was written about.

A citation has a group of pins: one for its definition, then one for each constant that this reads.
A pin moves to newer code only by `confirm`, or by an edit whose writer was shown that change.
Callers that write hold the bank's write lock.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from pensieve.bank import files
from pensieve.bank.git import GitError
from pensieve.bank.meanings import GONE, HOLDS
from pensieve.bank.note import CodeRef, Content, Note, Pin
from pensieve.code import resolving
from pensieve.code.citing import Citing
from pensieve.code.lookup import code_of, last_name
from pensieve.code.mentions import Mentions
from pensieve.code.resolving import NoPin
from pensieve.deps import actions, citations, shown
from pensieve.deps.citations import Found
from pensieve.deps.shown import Shown
from pensieve.errors import InputError
from pensieve.formats import conflicts, pins
from pensieve.formats.parse import parse
from pensieve.notes.statement_history import StatementHistory
from pensieve.record import Record
from pensieve.search.view import View

_QUALIFIED_NAME = r"`([A-Z]\w+[.#](\w+))(?:\(\))?`"
_FILE_WITHOUT_SUFFIX = r"`(([\w-]+)::[^\s`]+)`"
_SHALLOW = (
    "this shallow clone may lack the commit that last changed the sentence. "
    "Fetch the history, or read the code and confirm the note"
)


class Unpinned(Record):
    citation: str
    reason: str


class Pinning(Record):
    """The result of pinning one note: the citations that were pinned, and those that failed."""

    pinned: list[str]  # The citations that got a new pin.
    unresolved: list[Unpinned]


class _Draft(Record):
    """A note that is about to be written."""

    path: str
    content: Content
    before: Content  # As it was before any edit.
    is_accepted: Callable[[Pin, Found], bool]  # Whether a pin may move to the changed code.
    is_vouched_for: bool = False  # Its writer says that all of it holds for the present code.


class Pinner:
    def __init__(self, view: View) -> None:
        self._view, self._bank = view, view.bank
        self._code = code_of(view)
        self._history = StatementHistory(self._code)

    def pin_new(self, path: str, raw: str) -> tuple[str, Pinning]:
        """Return a note's text with every citation pinned to the present code."""
        content = _content(path, raw)
        return self._with_pins(raw, _Draft(path, content, content, lambda *_: True, True))

    def pin_missing(self, path: str, raw: str) -> tuple[str, Pinning]:
        """Pin only what has no pin, to the code as it was when its sentence was last changed."""
        content = _content(path, raw)
        return self._with_pins(raw, _Draft(path, content, content, lambda *_: False))

    def pin_judged(self, path: str, raw: str, before: Content) -> tuple[str, Pinning]:
        """Like `pin_missing`, but renew every pin, since a reader has judged all their changes."""
        return self._with_pins(raw, _Draft(path, _content(path, raw), before, lambda *_: True))

    def pin_edited(self, note: Note, raw: str, before: Content) -> tuple[str, Pinning]:
        """Like `pin_missing`, but renew a pin whose change was shown and whose text was edited.

        While the title has a number that the text has lost, the pin waits for the title's edit.
        """
        after = parse(note.path, files.normalise(raw))
        content, title = after.content, after.note.title
        old, new = Citing(before), Citing(content)
        last = Shown.last(self._bank, note)
        had, has = (_numbers(*(one.text for one in own.passages)) for own in (before, content))
        left_in_the_title: set[str] = set()

        def is_accepted(pin: Pin, now: Found) -> bool:
            def wait_for(number: str) -> str:
                return f"{pin.citation} waits for {number}"

            if not last.has(pin.citation, pin.digest, now.version):
                return False
            lost = _numbers(note.title) - has
            awaited = {one for one in lost if last.has(wait_for(one), pin.digest, now.version)}
            if not awaited and old.words_at_stake(pin.citation) == new.words_at_stake(pin.citation):
                return False
            left = _numbers(title) & (awaited | (had - has))
            waits = {shown.key(wait_for(number), pin.digest): now.version for number in left}
            shown.add(self._bank, Shown(note, waits))
            left_in_the_title.update(left)
            return not left

        done = self._with_pins(raw, _Draft(note.path, content, before, is_accepted))
        if left_in_the_title:
            name = self._bank.shown_id(note.id)
            command = actions.edit(name, title, "TITLE").command(self._view)
            self._bank.warn(
                f"The title still says {', '.join(sorted(left_in_the_title))}, which the text no "
                f"longer does. To settle the change, correct that too: `{command}`"
            )
        return done

    def _with_pins(self, raw: str, draft: _Draft) -> tuple[str, Pinning]:
        content, mentions = draft.content, Mentions(draft.path, files.normalise(raw))
        old = pins.by_citation(content.pins)
        new: dict[str, list[Pin]] = {}
        unresolved = []
        for ref in _citations(content, mentions):
            try:
                group = old.get(ref.citation) or self._inherited(draft, ref)
                new[ref.citation] = (
                    self._updated(draft, ref, group) if group else self._first(draft, ref)
                )
            except NoPin as reason:
                if mentions.cites(ref) and not resolving.is_misread(
                    self._code, ref, content.code_refs
                ):
                    unresolved.append(Unpinned(ref.citation, str(reason)))
        unresolved += self._nearly_cited(content)
        if new == old:
            return raw, Pinning([], unresolved)
        changed = [citation for citation, group in new.items() if old.get(citation) != group]
        pinned = [
            one for one in changed if self._holds(new[one]) or not _is_carried_over(draft, new[one])
        ]
        try:
            return _written(raw, content, new), Pinning(pinned, unresolved)
        except InputError as error:
            reason_given = str(error).rstrip(".")
            return raw, Pinning([], [*unresolved, *(Unpinned(c, reason_given) for c in changed)])

    def _first(self, draft: _Draft, ref: CodeRef) -> list[Pin]:
        """Return the first pins of a citation: to today's code, unless its sentence is older."""
        if not draft.is_vouched_for and (group := self._at_its_origin(draft, ref)):
            return self._followed(group)
        return resolving.pins_for(self._code, ref)

    def _at_its_origin(self, draft: _Draft, ref: CodeRef) -> list[Pin]:
        """Return pins to the code that a committed sentence was written about, if there are any."""
        was_cited = any(old.citation == ref.citation for old in draft.before.code_refs)
        content = draft.before if was_cited else draft.content
        try:
            origin = self._history.origin(draft.path, content, ref.citation)
        except (GitError, files.Unreadable) as error:
            raise NoPin(str(error).rstrip(".")) from None
        if origin and origin.is_cut_off:
            raise NoPin(_SHALLOW)
        with suppress(NoPin):  # The note may have been committed before its code.
            return resolving.pins_for(origin.code, ref) if origin else []
        return []

    def _updated(self, draft: _Draft, ref: CodeRef, group: list[Pin]) -> list[Pin]:
        """Return a citation's pins as of now, but for those whose change is not accepted."""
        states = citations.find_all(self._view, group)
        kept = [
            pin
            for pin, now in states.items()
            if now.state != HOLDS and not draft.is_accepted(pin, now)
        ]
        own, now = group[0], states[group[0]]
        if now.state == GONE:
            return self._found_again(ref, group)
        if own in kept or now.definition is None:
            return group
        present = resolving.pins_at(self._code, ref, now.file, now.definition)
        if len(group) == 1 and len(present) > 1 and now.state == HOLDS:
            kept = self._constants_at_origin(draft, ref, own)
        by_constant = {pin.constant: pin._replace(file=now.file) for pin in [*present, *kept]}
        return pins.by_citation(by_constant.values())[ref.citation]

    def _constants_at_origin(self, draft: _Draft, ref: CodeRef, own: Pin) -> list[Pin]:
        """Return the pins that a definition's constants would have got when `own` was made."""
        with suppress(NoPin):
            then = [] if draft.is_vouched_for else self._at_its_origin(draft, ref)
            if then and then[0].digest == own.digest:
                return then[1:]
        return []

    def _inherited(self, draft: _Draft, ref: CodeRef) -> list[Pin]:
        """Return the unsettled pins of the citation that `ref` has replaced, if there is one.

        So a citation that is corrected to follow its code does not hide that the code has changed.
        """
        if draft.is_vouched_for:
            return []
        cited = {one.citation for one in draft.content.code_refs}
        for citation, group in pins.by_citation(draft.before.pins).items():
            if citation not in cited and _replaces(draft, ref, group[0]) and not self._holds(group):
                try:
                    return _moved(group, resolving.resolve(self._code, ref))
                except NoPin:
                    return _moved(group, Pin(ref.path, ref.symbol, "", ref.path))
        return []

    def _found_again(self, ref: CodeRef, group: list[Pin]) -> list[Pin]:
        """Point lost pins at the changed definition in another file that their citation now means."""
        with suppress(NoPin):
            present = resolving.resolve(self._code, ref)
            if present.file != group[0].file and present.digest != group[0].digest:
                return _moved(group, present)
        return group

    def _followed(self, group: list[Pin]) -> list[Pin]:
        """Return the pins, with their file's new path if the file was renamed."""
        file = citations.find(self._view, group[0]).file
        return [pin._replace(file=file) for pin in group]

    def _holds(self, group: list[Pin]) -> bool:
        return all(now.state == HOLDS for now in citations.find_all(self._view, group).values())

    def _nearly_cited(self, content: Content) -> Iterator[Unpinned]:
        """Yield each name that a writer may take for a citation, and that is not watched."""
        cited = {ref.symbol.rpartition(".")[2] for ref in content.code_refs}
        for name, member in dict.fromkeys(re.findall(_QUALIFIED_NAME, content.body)):
            if member not in cited and (citation := resolving.as_citation(self._code, name)):
                yield Unpinned(name, f"to have it watched, write `{citation}`")
        citations = {ref.citation for ref in content.code_refs}
        for name, file in dict.fromkeys(re.findall(_FILE_WITHOUT_SUFFIX, content.body)):
            if name not in citations and (self._bank.project / file).is_file():
                yield Unpinned(name, f"to have it watched, write `./{name}`")


def rewrite_file(view: View, note: Note, pin: Callable[[str], tuple[str, Pinning]]) -> Pinning:
    """Apply `pin` to a stored note's text. The note is written only if its pins change."""
    raw, pinning = pin(files.read(view.bank.writable(note.path)).raw)
    view.bank.rewrite(note.path, raw)
    return pinning


def _numbers(*texts: str) -> set[str]:
    return set(re.findall(r"\d+(?:[.,]\d+)*", " ".join(texts)))


def _content(path: str, raw: str) -> Content:
    return parse(path, files.normalise(raw)).content


def _citations(content: Content, mentions: Mentions) -> Iterator[CodeRef]:
    """Yield the first mention of each definition that a note cites, unless it is waived."""
    seen = set()
    for ref in content.code_refs:
        if ref.symbol and ref.citation not in seen and not mentions.is_waived(ref):
            seen.add(ref.citation)
            yield ref


def _is_carried_over(draft: _Draft, group: list[Pin]) -> bool:
    """Whether the note already had all of a group's hashes."""
    return {pin.digest for pin in group} <= {pin.digest for pin in draft.before.pins}


def _replaces(draft: _Draft, ref: CodeRef, dropped: Pin) -> bool:
    """Whether a citation names the same as a dropped one, or took its place in the same sentence."""
    if last_name(ref.symbol) == last_name(dropped.symbol):
        return True
    was = Citing(draft.before).sentences(dropped.citation).replace(dropped.citation, ref.citation)
    return was == Citing(draft.content).sentences(ref.citation)


def _moved(group: list[Pin], place: Pin) -> list[Pin]:
    """Return a group's hashes as the pins of another citation or file."""
    own, *constants = group
    return [
        place._replace(digest=own.digest),
        *(pin._replace(path=place.path, symbol=place.symbol, file=place.file) for pin in constants),
    ]


def _written(raw: str, content: Content, new: dict[str, list[Pin]]) -> str:
    if conflicts.first_line(files.normalise(raw)):
        raise InputError("the note has a merge conflict")
    if pins.is_foreign(content.meta):
        raise InputError(f"the note's frontmatter uses `{pins.KEY}` for something else")
    return pins.write(raw, [pin for group in new.values() for pin in group])

"""The anchors of a note's citations of code: a pinned definition, or a file that is only named.

Only a missing file makes them read git's history.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from pensieve.bank.files import Unreadable
from pensieve.bank.folder import INCLUDED
from pensieve.bank.git import GitError
from pensieve.bank.meanings import ABSENT, CHANGED, DAMAGED, GONE, HOLDS, MOVED, UNCHECKED, UNSURE
from pensieve.bank.note import CodeRef, Note, Passage, Pin
from pensieve.code.lookup import Lookup, code_of, last_name
from pensieve.code.parsed import MISSING, Definition
from pensieve.formats import pins
from pensieve.record import Record
from pensieve.search.anchor import Anchor, Change, Doubt
from pensieve.search.view import View

if TYPE_CHECKING:
    from pensieve.code.mentions import Mentions
    from pensieve.search.audience import Audience

_MOST_CANDIDATES = 40  # Files that are parsed in search of one that was renamed.
_FATES = {
    CHANGED: "has changed",
    GONE: "is gone: {}",
    ABSENT: "could not be checked: {}",
    DAMAGED: "could not be checked: {}",
    UNCHECKED: "could not be checked: {}",
}


class Found(Record):
    """What there is today of the definition that a pin has hashed."""

    state: str
    file: str  # Where the definition is now, or else where it was.
    definition: Definition | None = None
    reason: str = ""  # Why it is gone, or could not be checked.

    @property
    def version(self) -> str:
        return self.definition.digest if self.definition else self.state


class _Citation(Anchor):
    is_in_the_text = True
    note: Note
    ref: CodeRef

    def bears_on(self, view: View, passage: Passage) -> bool:
        from pensieve.code.citing import Citing  # A hook seldom needs its patterns.

        return self.ref.citation in Citing.of(view, self.note).under(passage)

    def _mentions(self, view: View) -> "Mentions":
        from pensieve.code.mentions import Mentions  # It loads YAML, and a hook seldom needs it.

        return Mentions.of(view, self.note)


class Pinned(_Citation):
    """A cited definition, or a constant that it reads, by its hash."""

    kind = "definition"
    pin: Pin
    group: tuple[Pin, ...]  # All the pins of its citation.

    def doubts(self, view: View) -> Iterator[Doubt]:
        pin, now = self.pin, find_all(view, self.group).get(self.pin)
        if now is None:
            return
        if now.state == HOLDS:
            if not (pin.constant or f"/{now.file}".endswith(f"/{pin.path}")):
                message = f"cites {pin.citation}, which is unchanged and is now in {now.file}"
                yield Doubt(self, MOVED, pin.citation, message, self.ref.line)
        elif not self._mentions(view).is_waived(self.ref):
            subject = f"whose constant {pin.constant}" if pin.constant else "which"
            message = f"cites {pin.citation}, {subject} {_FATES[now.state].format(now.reason)}"
            # Without one of its constants, the cited definition is still there to be read.
            state = CHANGED if pin.constant and now.state == GONE else now.state
            yield Doubt(self, state, pin.citation, message, self.ref.line, pin.digest, now.version)

    def files(self, view: View) -> list[str]:
        return [self.pin.file]

    def change(
        self, view: View, lines: int, *, hurried: bool = False, page: "Audience | None" = None
    ) -> Change:
        from pensieve.deps import diffs

        now = find_all(view, self.group)[self.pin]
        if now.state in (UNCHECKED, ABSENT):
            return Change()
        return diffs.of_pin(
            view, self.note, self.pin, now.file, now.definition, lines, hurried, page
        )


class Named(_Citation):
    """A file that is cited with no pin, and perhaps a name in it. Both need only exist.

    "The path does not exist" is mostly noise, so a file counts as gone only if git once had it.
    """

    kind = "file"

    def doubts(self, view: View) -> Iterator[Doubt]:
        code, ref = code_of(view), self.ref
        try:
            message = "" if code.failure else self._loss(code)
        except GitError as error:
            code.failure, message = str(error), ""
        if message and self._mentions(view).cites(ref):
            # A manual may name a removed file, and not mean that it exists.
            is_a_guess = self.note.path.startswith(INCLUDED) and not ref.symbol
            yield Doubt(self, UNSURE if is_a_guess else GONE, ref.citation, message, ref.line)

    def files(self, view: View) -> list[str]:
        code = code_of(view)
        return [] if code.failure else code.removals.present(self.ref.path)

    def _loss(self, code: Lookup) -> str:
        """Return a phrase on how the cited code was removed or renamed, or "" if it was not."""
        ref, name = self.ref, last_name(self.ref.symbol)
        if present := code.removals.present(ref.path):
            if not name or any(_has_word(code, path, name) for path in present):
                return ""
            return f"cites {ref.citation}, but {present[0]} no longer holds {name}"
        removed = code.removals.removed(ref.path)
        return f"cites {ref.path}, which was {code.removals.fate(removed)}" if removed else ""


class AsCommitted(_Citation):
    """Code that is cited with no pin, as an earlier commit had it. Its file has changed since."""

    kind = "commit"
    file: str
    commit: str
    since: str  # The commit, as the reader named it.

    def doubts(self, view: View) -> Iterator[Doubt]:
        code, ref = code_of(view), self.ref
        old, new = (side.definition(self.file, ref.symbol) for side in (code.at(self.commit), code))
        is_unchanged = old and new and old.digest == new.digest
        if not is_unchanged and self._mentions(view).cites(ref):
            message = f"cites {self.file}, changed since {self.since}"
            yield Doubt(self, CHANGED, self.file, message, ref.line)


def anchors(view: View, note: Note) -> Iterator[Anchor]:
    """Yield the anchors of each mention of code in a note."""
    content = view.content(note)
    groups = pins.by_citation(content.pins)
    # A pin follows its file through a rename, so it speaks for a bare mention of that file too.
    followed = {own.path for own, *_ in groups.values() if find(view, own).state == HOLDS}
    for ref in content.code_refs:
        if group := groups.get(ref.citation):
            yield from (Pinned(note, ref, pin, tuple(group)) for pin in group)
        elif ref.citation not in followed and "code_drift" not in view.bank.config.check_ignore:
            yield Named(note, ref)


def anchors_since(
    view: View, note: Note, changed: set[str], commit: str, since: str
) -> Iterator[Anchor]:
    """Yield an anchor at `commit` for each mention of a `changed` file that no pin watches."""
    content = view.content(note)
    pinned = {pin.citation for pin in content.pins}
    pinned_files = {pin.file for pin in content.pins}
    for ref in content.code_refs:
        for file in sorted(changed.intersection(code_of(view).removals.present(ref.path))):
            if not (ref.citation in pinned if ref.symbol else file in pinned_files):
                yield AsCommitted(note, ref, file, commit, since)


def find(view: View, pin: Pin) -> Found:
    """Return what there is today of a pinned definition. It is kept for the snapshot."""

    def work_out() -> Found:
        try:
            return _find(code_of(view), pin)
        except Unreadable as error:
            return Found(UNCHECKED, pin.file, reason=f"{pin.file}: {error.reason.rstrip('.')}")
        except GitError as error:
            return Found(UNCHECKED, pin.file, reason=str(error).rstrip("."))

    return view.moment.once(pin, work_out)


def find_all(view: View, group: Sequence[Pin]) -> dict[Pin, Found]:
    """Like `find`, for one citation's pins. Constants count only while their reader is found."""
    own, *constants = group
    now = find(view, own)
    found = {own: now}
    for pin in constants if now.definition else ():
        found[pin] = find(view, pin._replace(file=now.file))
    return found


def _has_word(code: Lookup, path: str, name: str) -> bool:
    try:
        if code.tree.lacks(path):
            return True
        text = code.tree.text(path)
    except Unreadable:
        return True  # A binary or unreadable file is not reported.
    return re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", text) is not None


def _find(lookup: Lookup, pin: Pin) -> Found:
    tree = lookup.tree
    if ".." in pin.file.split("/") or pin.file.startswith("/"):
        return Found(UNCHECKED, pin.file, reason=f"{pin.file} is outside the project")
    if tree.lacks(pin.file):
        return Found(ABSENT, pin.file, reason=f"{pin.file} is not checked out")
    if not tree.exists(pin.file):
        return _without_its_file(lookup, pin)
    found = lookup.find_pinned(pin.file, pin)
    if isinstance(found, Definition) and found.digest == pin.digest:
        return Found(HOLDS, pin.file, found)
    if tree.is_ignored(pin.file):  # A cloned note must not get such a file's text shown.
        return Found(UNCHECKED, pin.file, reason=f"git ignores {pin.file}")
    if isinstance(found, Definition) and pins.is_damaged(pin):
        return Found(DAMAGED, pin.file, found, "the hash in its pin is damaged")
    if isinstance(found, Definition):
        return Found(CHANGED, pin.file, found)
    state = GONE if found.reason == MISSING else UNCHECKED
    return Found(state, pin.file, reason=found.explained(pin.file))


def _without_its_file(lookup: Lookup, pin: Pin) -> Found:
    """Look for a pin whose file is missing. It moved if just one file has gained its definition."""
    if heir := lookup.heir_of(pin.file):  # This spares a search of every file for each pin.
        with suppress(Unreadable):
            found = lookup.find_pinned(heir, pin)
            if isinstance(found, Definition) and found.digest == pin.digest:
                return Found(HOLDS, heir, found)
    defining: dict[str, Definition] = {}
    for path in _candidates(lookup, pin):
        with suppress(Unreadable):
            if isinstance(found := lookup.find_pinned(path, pin), Definition):
                defining[path] = found
    before = lookup.before_removal_of(pin.file) if defining else None
    new = [path for path in defining if not (before and _defined(before, path, pin))]
    same = [path for path in new if defining[path].digest == pin.digest]
    other = [path for path in new if path not in same]
    # With no history, a changed definition may be the one that moved, and the same one its twin.
    if len(same) == 1 and (before or not other):
        return Found(HOLDS, same[0], defining[same[0]])
    hint = f", and {other[0]} has a different {pin.name}" if len(other) == 1 else ""
    return Found(GONE, pin.file, reason=f"{pin.file} no longer exists{hint}")


def _defined(before: Lookup, path: str, pin: Pin) -> bool:
    """Whether a file already had this definition, and so is not where it has moved to."""
    with suppress(Unreadable):
        return before.tree.exists(path) and isinstance(before.find_pinned(path, pin), Definition)
    return False


def _candidates(lookup: Lookup, pin: Pin) -> list[str]:
    """Return the files that contain the symbol's name, those most like the old path first."""
    from pensieve.code.definitions import is_supported

    old = PurePosixPath(pin.file)

    def is_of_its_kind(path: str) -> bool:
        is_parsed_alike = is_supported(path) and is_supported(pin.file)
        return is_parsed_alike or PurePosixPath(path).suffix == old.suffix

    def unlikeness(path: str) -> tuple[bool, bool, bool]:
        new = PurePosixPath(path)
        return new.suffix != old.suffix, new.name != old.name, new.parent != old.parent

    paths = filter(is_of_its_kind, lookup.tree.containing(last_name(pin.name)))
    return sorted(paths, key=unlikeness)[:_MOST_CANDIDATES]

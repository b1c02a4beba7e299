"""Pinning an entry's citations to the code that it was written about.

A pin is only ever moved to newer code by a reader: by `confirm`, or by rewriting all that the note
says of that code. Callers that write hold the bank's write lock.
"""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress

from pensieve.bank import files
from pensieve.bank.git import GitError
from pensieve.bank.note import CodeRef, Content, Note, Pin
from pensieve.code import verdicts
from pensieve.code.lookup import Lookup
from pensieve.code.mentions import Mentions
from pensieve.code.pin_check import UNCHANGED
from pensieve.code.resolving import NoPin, as_citation, resolve
from pensieve.code.tree import CommitTree
from pensieve.errors import InputError
from pensieve.formats import conflicts, pins
from pensieve.formats.parse import parse
from pensieve.notes.last_commits import LastCommits
from pensieve.notes.rewriting import is_rewritten
from pensieve.record import Record
from pensieve.search.view import View

_QUALIFIED_NAME = r"`([A-Z]\w+[.#](\w+))(?:\(\))?`"
_SHALLOW = (
    "this shallow clone may lack the commit that last changed the note. "
    "Fetch the history, or read the code and confirm the note"
)


class Unpinned(Record):
    citation: str
    reason: str


class Pinning(Record):
    """The result of pinning one note: the citations that were pinned, and those that failed."""

    pinned: list[str]  # The citations that got a new pin.
    unresolved: list[Unpinned]


class Pinner:
    def __init__(self, view: View) -> None:
        self._bank = view.bank
        self._code = verdicts.code_of(view)
        self._last_commits = LastCommits(view.bank)
        self._past: dict[str, Lookup] = {}

    def pin_new(self, path: str, raw: str) -> tuple[str, Pinning]:
        """Return a note's text with every citation pinned to the present code."""
        return self._with_pins(path, raw, renewed=None)

    def pin_missing(self, path: str, raw: str) -> tuple[str, Pinning]:
        """Pin only a note's unpinned citations, each to the code as of the note's last commit."""
        return self._with_pins(path, raw, renewed=())

    def pin_edited(self, path: str, raw: str, before: Content) -> tuple[str, Pinning]:
        """Like `pin_missing`, but also re-pin each citation whose statements were rewritten."""
        content = parse(path, files.normalise(raw)).content
        renewed = [
            pin.citation for pin in before.pins if is_rewritten(pin.citation, before, content)
        ]
        return self._with_pins(path, raw, renewed)

    def _with_pins(
        self, path: str, raw: str, renewed: Collection[str] | None
    ) -> tuple[str, Pinning]:
        """Update a note's pins. Those in `renewed` (None for all) move to the current code."""
        text = files.normalise(raw)
        content, mentions = parse(path, text).content, Mentions(path, text)
        old = {pin.citation: pin for pin in content.pins}
        new: dict[str, Pin] = {}
        unresolved = []
        for ref in _citations(content, mentions):
            kept, is_renewed = old.get(ref.citation), renewed is None or ref.citation in renewed
            try:
                if is_renewed:
                    new[ref.citation] = self._now(ref, kept)
                else:
                    new[ref.citation] = (
                        self._followed(kept) if kept else self._then(path, content, ref)
                    )
            except NoPin as reason:
                if kept:
                    new[ref.citation] = kept
                elif mentions.cites(ref):
                    unresolved.append(Unpinned(ref.citation, str(reason)))
        unresolved += self._nearly_cited(content)
        pinned = [citation for citation, pin in new.items() if old.get(citation) != pin]
        if new == old:
            return raw, Pinning([], unresolved)
        try:
            return _written(raw, content, new.values()), Pinning(pinned, unresolved)
        except InputError as error:
            reason_given = str(error).rstrip(".")
            return raw, Pinning([], [*unresolved, *(Unpinned(c, reason_given) for c in pinned)])

    def _nearly_cited(self, content: Content) -> Iterator[Unpinned]:
        """Yield each `Class.member` that a writer may take for a citation, and that is not watched."""
        cited = {ref.symbol.rpartition(".")[2] for ref in content.code_refs}
        for name, member in dict.fromkeys(re.findall(_QUALIFIED_NAME, content.body)):
            if member not in cited and (citation := as_citation(self._code.lookup, name)):
                yield Unpinned(name, f"to have it watched, write `{citation}`")

    def _now(self, ref: CodeRef, old: Pin | None = None) -> Pin:
        if old and (now := self._code.state_of(old)).definition:
            return old._replace(digest=now.definition.digest, file=now.file)
        return resolve(self._code.lookup, ref)

    def _followed(self, pin: Pin) -> Pin:
        """Return the pin, with its file's new path if the file was renamed."""
        now = self._code.state_of(pin)
        return pin._replace(file=now.file) if now.state == UNCHANGED else pin

    def _then(self, path: str, content: Content, ref: CodeRef) -> Pin:
        """Pin to the code at the note's last commit, or to today's if the text has changed."""
        try:
            last = self._last_commits.of(path)
            if last is None:
                return self._now(ref)
            then = self._past.setdefault(last.commit, Lookup(CommitTree(self._bank, last.commit)))
            committed = parse(path, then.tree.text(then.tree.from_project(last.path))).content
        except (GitError, files.Unreadable) as error:
            raise NoPin(str(error).rstrip(".")) from None
        if is_rewritten(ref.citation, committed, content):
            return self._now(ref)
        if last.is_cut_off:
            raise NoPin(_SHALLOW)
        with suppress(NoPin):  # The note may have been committed before its code.
            return self._followed(resolve(then, ref))
        return self._now(ref)


def _citations(content: Content, mentions: Mentions) -> Iterator[CodeRef]:
    """Yield the first mention of each definition that a note cites, unless it is waived."""
    seen = set()
    for ref in content.code_refs:
        if ref.symbol and ref.citation not in seen and not mentions.is_waived(ref):
            seen.add(ref.citation)
            yield ref


def rewrite_file(view: View, note: Note, pin: Callable[[str, str], tuple[str, Pinning]]) -> Pinning:
    """Apply one of `Pinner`'s methods to a stored note. It is written only if its pins change."""
    path = view.bank.writable(note.path)
    stored = files.read(path)
    raw, pinning = pin(note.path, stored.raw)
    if raw != stored.raw:
        view.bank.write(note.path, stored.encode(raw))
    return pinning


def _written(raw: str, content: Content, new: Collection[Pin]) -> str:
    if conflicts.first_line(files.normalise(raw)):
        raise InputError("the note has a merge conflict")
    if pins.is_foreign(content.meta):
        raise InputError(f"the note's frontmatter uses `{pins.KEY}` for something else")
    return pins.write(raw, new)

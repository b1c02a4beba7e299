"""Deciding whether the code that a note cites has changed or gone.

Every command, hook and screen asks here. Results are kept for as long as the view's snapshot.
"""

from functools import cached_property
from typing import TYPE_CHECKING

from pensieve.bank.files import Unreadable
from pensieve.bank.folder import INCLUDED
from pensieve.bank.git import GitError
from pensieve.bank.note import CodeRef, Note, Passage, Pin
from pensieve.code import pin_check
from pensieve.code.lookup import Lookup
from pensieve.code.pin_check import CHANGED, GONE, UNCHANGED, PinState
from pensieve.code.tree import Tree
from pensieve.formats import pins
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.sentences import squash

if TYPE_CHECKING:
    from pensieve.code.citing import Citing
    from pensieve.code.drift import Drift
    from pensieve.code.mentions import Mentions


class Doubt(Record):
    """A citation whose code has changed, is gone, or could not be checked."""

    ref: CodeRef
    message: str  # It follows the note's name: "cites a.py::f, which has changed".
    pin: Pin | None = None
    now: PinState | None = None  # The pin's current state.
    is_a_guess: bool = False  # A manual names a removed file, and may not mean that it exists.

    @property
    def can_be_confirmed(self) -> bool:
        """Whether the cited definition is still there, so that a reader can vouch for the note."""
        if self.pin is None or self.now is None:
            return False
        return bool(self.now.definition or (self.pin.constant and self.now.state == GONE))


class Code:
    """One tree of the project's files, with a cache of the checks made against it."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.lookup = Lookup(tree)
        self.failure = ""  # Git's error, if any. Unpinned citations then go unreported.
        self.doubts: dict[int, list[Doubt]] = {}  # By the note's row.
        self.citing: dict[int, Citing] = {}
        self._pins: dict[Pin, PinState] = {}

    def state_of(self, pin: Pin) -> PinState:
        if pin not in self._pins:
            self._pins[pin] = pin_check.check(self.lookup, pin)
        return self._pins[pin]

    def states_of(self, group: list[Pin]) -> dict[Pin, PinState]:
        """Return the states of one citation's pins. Constants count while their reader is found."""
        own, *constants = group
        now = self.state_of(own)
        states = {own: now}
        for pin in constants if now.definition else ():
            states[pin] = self.state_of(pin._replace(file=now.file))
        return states

    @cached_property
    def drift(self) -> "Drift":
        from pensieve.code.drift import Drift

        return Drift(self.tree)


def code_of(view: View) -> Code:
    """Return the view's cached `Code`: the work tree, or the staged one in `check --staged`."""
    if view.moment.code is None:
        view.moment.code = Code(Tree(view.bank))
    code: Code = view.moment.code
    return code


def of_note(view: View, note: Note) -> list[Doubt]:
    """Return a doubt for each of a note's citations of changed, missing or uncheckable code."""
    if not view.content(note).code_refs:
        return []
    code = code_of(view)
    if note.row not in code.doubts:
        code.doubts[note.row] = _work_out(view, code, note)
    return code.doubts[note.row]


def of_all(view: View) -> list[tuple[Note, Doubt]]:
    return [(note, doubt) for note in view.citing_code() for doubt in of_note(view, note)]


def of_passage(view: View, note: Note, passage: Passage) -> list[Doubt]:
    """Return the doubts about the code that a passage depends on, each once."""
    doubts = distinct(of_note(view, note))
    cited = citing(view, note).under(passage) if doubts else set()
    return [doubt for doubt in doubts if doubt.ref.citation in cited]


def of_quote(view: View, note: Note, words: str, line: int = 0) -> list[Doubt]:
    """Return the doubts of the passages that contain `words`, or else of the one at `line`."""
    if not of_note(view, note):
        return []
    passages, wanted = view.content(note).passages, squash(words.removesuffix("…"))
    holding = [passage for passage in passages if wanted and wanted in squash(passage.text)]
    starts = max((passage.line for passage in passages if passage.line <= line), default=0)
    at_the_line = [passage for passage in holding or passages if passage.line == starts]
    meant = at_the_line or holding or passages
    return distinct([doubt for passage in meant for doubt in of_passage(view, note, passage)])


def is_in_doubt(view: View, note: Note, passage: Passage) -> bool:
    return bool(certain(of_passage(view, note, passage)))


def certain(doubts: list[Doubt]) -> list[Doubt]:
    """Return the doubts that are not guesses. Only these keep a passage from being an answer."""
    return [doubt for doubt in doubts if not doubt.is_a_guess]


def distinct(doubts: list[Doubt]) -> list[Doubt]:
    """Return the first doubt about each pin, and about each citation that has none."""
    first: dict[Pin | str, Doubt] = {}
    for doubt in doubts:
        first.setdefault(doubt.pin or doubt.ref.citation, doubt)
    return list(first.values())


def messages(doubts: list[Doubt]) -> list[str]:
    return list(dict.fromkeys(doubt.message for doubt in doubts))


def citing(view: View, note: Note) -> "Citing":
    from pensieve.code.citing import Citing  # A hook seldom needs its patterns.

    known = code_of(view).citing
    if note.row not in known:
        known[note.row] = Citing(view.content(note))
    return known[note.row]


def pins_in_use(view: View, note: Note) -> list[tuple[CodeRef, Pin]]:
    """Return (first mention, pin) for each pin whose citation is still in the note."""
    content = view.content(note)
    refs = {ref.citation: ref for ref in reversed(content.code_refs)}
    return [(refs[pin.citation], pin) for pin in content.pins if pin.citation in refs]


def _work_out(view: View, code: Code, note: Note) -> list[Doubt]:
    content = view.content(note)
    groups = pins.by_citation(content.pins)
    # A pin follows its file through a rename, so it speaks for a bare mention of that file too.
    followed = {own.path for own, *_ in groups.values() if code.state_of(own).state == UNCHANGED}
    found: list[Doubt | None] = []
    for ref in content.code_refs:
        if group := groups.get(ref.citation):
            found += (_of_pin(ref, pin, now) for pin, now in code.states_of(group).items())
        elif ref.citation not in followed and "code_drift" not in view.bank.config.check_ignore:
            found.append(_of_unpinned(code, note, ref))
    doubts = list(filter(None, found))
    if not doubts or view.successors(note.id):  # A fact that was replaced speaks of the past.
        return []
    mentions = mentions_in(view, note)
    return [
        doubt
        for doubt in doubts
        if (not mentions.is_waived(doubt.ref) if doubt.pin else mentions.cites(doubt.ref))
    ]


def _of_pin(ref: CodeRef, pin: Pin, now: PinState) -> Doubt | None:
    if now.state == UNCHANGED:
        return None
    if now.state == CHANGED:
        fate = "has changed"
    else:
        fate = f"{'is gone' if now.state == GONE else 'could not be checked'}: {now.reason}"
    if pin.constant:
        return Doubt(ref, f"cites {pin.citation}, whose constant {pin.constant} {fate}", pin, now)
    return Doubt(ref, f"cites {pin.citation}, which {fate}", pin, now)


def _of_unpinned(code: Code, note: Note, ref: CodeRef) -> Doubt | None:
    in_a_manual = note.path.startswith(INCLUDED)
    try:
        fault = None if code.failure else code.drift.of(ref)
    except GitError as error:
        code.failure, fault = str(error), None
    return Doubt(ref, fault, is_a_guess=in_a_manual and not ref.symbol) if fault else None


def mentions_in(view: View, note: Note) -> "Mentions":
    from pensieve.code.mentions import Mentions  # It loads YAML, and a hook seldom needs it.

    try:
        return Mentions(note.path, view.bank.read(note.path).text)
    except Unreadable:
        return Mentions(note.path, "")

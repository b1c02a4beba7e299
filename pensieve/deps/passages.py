"""The anchors of what points into a note: a route, a wrong mark, or a model's quote."""

import re
from collections.abc import Iterator

from pensieve.bank import files
from pensieve.bank.meanings import CHANGED, GONE, RETIRED
from pensieve.bank.note import MODEL, Note, Passage
from pensieve.deps import notes
from pensieve.formats import roles
from pensieve.search.anchor import Anchor, Doubt, certain
from pensieve.search.view import View
from pensieve.text.prose import without_links
from pensieve.text.sentences import shorten, squash

SEAL_CHARS = 8  # The digits of a fingerprint that are compared. A route stores no more.
_HEADING_CHARS = 60
_THEN = " → "  # In a row that 0.2.0 wrote, between a lead-in and the code or item after it.


class Name(Anchor):
    """A note by its id or a short name, whatever it says."""

    kind = "name"
    name: str

    def doubts(self, view: View) -> Iterator[Doubt]:
        if view.find(self.name):
            return
        if view.under(view.scope, retired=True).find(self.name):
            yield Doubt(self, RETIRED, self.name, "is retired")
        else:
            yield Doubt(self, GONE, self.name, "does not exist")


class PassageLocator(Anchor):
    """A passage of a note, by its fingerprint or else by some of its words. It may move."""

    kind = "excerpt"
    note: Note
    digest: str = ""
    words: str = ""
    heading: str = ""  # It decides between passages with the same words.

    def doubts(self, view: View) -> Iterator[Doubt]:
        if not self.positions(view):
            yield Doubt(self, CHANGED, self.note.id, "no longer says its one-liner")

    def positions(self, view: View) -> list[int]:
        """Return where in its note the passage is today."""
        return view.moment.once(self, lambda: self._by_digest(view) or self._by_words(view))

    def _by_digest(self, view: View) -> list[int]:
        if not self.digest:
            return []
        if self.note.type == MODEL and self.digest == fingerprint_of_model(view, self.note):
            return [0]
        passages = view.content(self.note).passages
        return [at for at, passage in enumerate(passages) if is_sealed(passage, self.digest)]

    def _by_words(self, view: View) -> list[int]:
        if not self.words:
            return []
        note, content = self.note, view.content(self.note)
        holding = [
            at for at, one in enumerate(content.passages) if stands_in(self.words, note, one)
        ]
        holding.sort(key=lambda at: heading_of(note, content.passages[at]) != self.heading)
        if not holding and content.says(self.words.removesuffix("…")):
            return [0]
        return holding


class CitedCode(Anchor):
    """All that a note rests on in turn, or only one passage of it, or the passages with `words`."""

    kind = "cited code"
    note: Note
    passage: Passage | None = None
    words: str = ""

    def doubts(self, view: View) -> Iterator[Doubt]:
        if self.words:
            beneath = notes.doubts_at(view, self.note, self.words)
        else:
            beneath = notes.doubts(view, self.note, self.passage)
        for doubt in certain(beneath):
            message = f"{self.note.id} {doubt.message}"
            yield Doubt(self, CHANGED, self.note.id, message, beneath=doubt)


def fingerprint(passage: Passage) -> str:
    return files.digest(squash(passage.text), 12)


def fingerprint_of_model(view: View, model: Note) -> str:
    """Return a hash of all a model's claims, since it is served and marked as a whole."""
    texts = (passage.text for passage in view.content(model).passages)
    return files.digest(squash("".join(texts)), 12)


def seal(passage: Passage) -> str:
    """Return the short fingerprint by which a route records that a reader confirmed a passage."""
    return fingerprint(passage)[:SEAL_CHARS]


def is_sealed(passage: Passage, digest: str) -> bool:
    """Whether a passage is the one that a recorded fingerprint, if there is one, was taken of."""
    return bool(digest) and digest[:SEAL_CHARS] == seal(passage)


def heading_of(note: Note, passage: Passage) -> str:
    """Return a passage's heading, without the signs that mean something in a route's row."""
    name = note.title if passage.role in roles.CONCLUSIONS else passage.heading or note.title
    plain = re.sub(r"[\[\]|<>\\]|\((?:also|pinned|scope|confirmed)", " ", name.replace("`", ""))
    return shorten(plain, _HEADING_CHARS)


def stands_in(one_liner: str, note: Note, passage: Passage) -> bool:
    """Whether a stored one-liner quotes the passage."""
    if _quotes(one_liner, passage):
        return True
    opening, then, rest = one_liner.rpartition(_THEN)
    is_introduced = opening in (note.title, passage.heading) or _quotes(opening, passage)
    return bool(then) and is_introduced and (_quotes(rest, passage) or _quotes(rest[1:-1], passage))


def _quotes(text: str, passage: Passage) -> bool:
    """Whether `text` is a quote from the passage, allowing for a capitalised first letter."""
    wanted = squash(text.removesuffix("…"))
    forms = {wanted, wanted[:1].lower() + wanted[1:]} - {""}
    unlinked = passage._replace(text=without_links(passage.text))
    return any(passage.holds(form) or unlinked.holds(form) for form in forms)

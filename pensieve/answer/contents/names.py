"""Finding the notes that a reader names: by id, by title, or by an unmistakable part of either."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property

from pensieve.answer.contents import lines as bank_lines
from pensieve.answer.contents.lines import DOCS, ContentsLine
from pensieve.bank.note import slug_of
from pensieve.search.view import View

_SUGGESTED = 6


def resolve(views: Sequence[View], names: Sequence[str]) -> tuple[list[ContentsLine], str]:
    """Return the notes of the names that mean just one, and what is wrong with the other names."""
    finder = _Finder(views)
    found = {name: finder.meanings(name) for name in names}
    faults = {name: lines for name, lines in found.items() if len(lines) != 1}
    if faults and len(as_one := finder.meanings(" ".join(names))) == 1:
        return as_one, ""  # A title, typed without quotes.
    meant = {lines[0].id: lines[0] for lines in found.values() if len(lines) == 1}
    return list(meant.values()), "\n".join(_explained(views, *fault) for fault in faults.items())


class _Finder:
    def __init__(self, views: Sequence[View]) -> None:
        self._views = views

    def meanings(self, name: str) -> list[ContentsLine]:
        """Return the notes that a name may mean, by the most exact reading that fits any."""
        name = re.sub(r" \([a-z ]+\)$", "", name)  # A line may be copied with its mark or its id.
        name = re.sub(r".* \[(\S+)\]$", r"\1", name)
        for view in self._views:
            if note := view.get(view.bank.own_id(name)):
                return [bank_lines.of_note(view, note)]
        return (
            self._whose_text(name, str.__eq__)
            or self._as_a_link(name)
            or self._whose_text(name, str.__contains__)
            or self._whose_text(name, _has_the_words)
        )

    def _as_a_link(self, name: str) -> list[ContentsLine]:
        """Return what a link with this target would lead to, in the first bank that has it."""
        for view in self._views:
            target = view.bank.own_id(name).removeprefix(f"{view.bank.root.name}/")
            if notes := [note for note in view.meanings(target) if view.get(note.id)]:
                return [bank_lines.of_note(view, note) for note in notes]
        return []

    def _whose_text(self, name: str, fits: Callable[[str, str], bool]) -> list[ContentsLine]:
        """Return the lines with a text that fits the name. Docs count only if no other note does."""
        if not (words := _folded(name)):
            return []
        longest = max(words.split(), key=len)
        found = [
            line
            for line, texts in self._lines
            if longest in texts and any(fits(_folded(text), words) for text in texts.split("\0"))
        ]
        return [line for line in found if line.section != DOCS] or found

    @cached_property
    def _lines(self) -> list[tuple[ContentsLine, str]]:
        """Each note's line, with the texts that name it. They are joined, to be sifted quickly."""
        lines = (line for view in self._views for line in bank_lines.of_bank(view))
        return [
            (line, _caseless("\0".join((line.text, line.note.title, line.id, slug_of(line.id)))))
            for line in lines
            if not line.route
        ]


def _has_the_words(text: str, words: str) -> bool:
    return set(words.split()) <= set(text.split())


def _folded(text: str) -> str:
    """Return a text's words without case and punctuation, which a reader may not copy exactly."""
    return " ".join(re.findall(r"(?:[^\W_]|[+#])+", _caseless(text)))


def _caseless(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _explained(views: Sequence[View], name: str, meanings: Sequence[ContentsLine]) -> str:
    if not meanings and (retired := views[0].under(views[0].scope, retired=True).find(name)):
        return f"{retired.id} is retired. It is read only with --include-retired."
    if meanings:
        opening = (
            f"{name!r} could be any of {len(meanings):,} notes. Give more of a title, or an id:"
        )
    elif meanings := bank_lines.nearest(views, name.replace("/", " "), _SUGGESTED):
        opening = f"No note is called {name!r}. The nearest are:"
    else:
        return f"No note is called {name!r}. `{views[0].command('contents')}` lists the titles."
    titles = (f"- {bank_lines.title_of(line.view, line.note)} [{line.id}]" for line in meanings)
    return "\n".join([opening, *list(titles)[:_SUGGESTED]])

"""Finding the notes that a reader names: by id, by title, or by an unmistakable part of either."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property

from pensieve.contents import lines as bank_lines
from pensieve.contents.lines import DOCS, ContentsLine
from pensieve.errors import InputError
from pensieve.search.view import View

_SUGGESTED = 6


def resolve(views: Sequence[View], names: Sequence[str]) -> list[ContentsLine]:
    """Return the one note that each name means. Raises InputError with the nearest titles."""
    finder = _Finder(views)
    found = {name: finder.meanings(name) for name in names}
    faults = {name: lines for name, lines in found.items() if len(lines) != 1}
    if not faults:
        return list({line.id: line for (line,) in found.values()}.values())
    if len(as_one := finder.meanings(" ".join(names))) == 1:  # A title, typed without quotes.
        return as_one
    raise InputError("\n".join(_explained(views, *fault) for fault in faults.items()))


class _Finder:
    def __init__(self, views: Sequence[View]) -> None:
        self._views = views

    def meanings(self, name: str) -> list[ContentsLine]:
        """Return the notes that a name may mean, by the most exact reading that fits any."""
        return self._by_id(name) or self._by_words(name)

    def _by_id(self, name: str) -> list[ContentsLine]:
        """Read a name as a link does, in the first bank that has such a note."""
        if with_id := re.search(r" \[(\S+)\](?: \([a-z ]+\))?$", name):
            name = with_id[1]
        for view in self._views:
            own_name = view.bank.own_id(name)
            own_name = own_name.removeprefix(f"{view.bank.root.name}/")
            if notes := [note for note in view.meanings(own_name) if view.get(note.id)]:
                return [bank_lines.of_note(view, note) for note in notes]
        return []

    def _by_words(self, name: str) -> list[ContentsLine]:
        """Compare a name with the lines of the contents. A doc counts only if no other note fits."""
        spellings = (_folded(name), _folded(re.sub(r" \([a-z ]+\)$", "", name)))  # With no mark.
        for words in filter(None, spellings):
            for fits in _READINGS:
                found = [line for line, texts in self._lines if any(fits(words, t) for t in texts)]
                found = [line for line in found if line.section != DOCS] or found
                if found:
                    return list({line.id: line for line in found}.values())
        return []

    @cached_property
    def _lines(self) -> list[tuple[ContentsLine, set[str]]]:
        """Each note's line, with the texts that name it."""
        lines = (line for view in self._views for line in bank_lines.of_bank(view))
        return [
            (line, set(map(_folded, (line.text, line.note.title, line.id))))
            for line in lines
            if not line.route
        ]


_READINGS: tuple[Callable[[str, str], bool], ...] = (
    lambda name, text: name == text,
    lambda name, text: name in text,
    lambda name, text: set(name.split()) <= set(text.split()),
)


def _folded(text: str) -> str:
    """Return a text's words without case and punctuation, which a reader may not copy exactly."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return " ".join("".join(" " if _is_a_sign(one) else one for one in text).split())


def _is_a_sign(character: str) -> bool:
    return character == "`" or unicodedata.category(character).startswith("P")


def _explained(views: Sequence[View], name: str, meanings: Sequence[ContentsLine]) -> str:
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

"""Finding the notes that a reader names: by id, by title, or by an unmistakable part of either."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from pensieve.answer.contents import lines as bank_lines
from pensieve.answer.contents.lines import DOCS, ContentsLine
from pensieve.bank.note import MODEL, slug_of
from pensieve.search.view import View

_SUGGESTED = 6


def resolve(views: Sequence[View], names: Sequence[str]) -> tuple[list[ContentsLine], str]:
    """Return the notes of the names that mean just one, and what is wrong with the other names."""
    found = {name: _meanings(views, name) for name in names}
    faults = {name: lines for name, lines in found.items() if len(lines) != 1}
    if faults and len(as_one := _meanings(views, " ".join(names))) == 1:
        return as_one, ""  # A title, typed without quotes.
    meant = {lines[0].id: lines[0] for lines in found.values() if len(lines) == 1}
    return list(meant.values()), "\n".join(_explained(views, *fault) for fault in faults.items())


def _meanings(views: Sequence[View], name: str) -> list[ContentsLine]:
    """Return the notes that a name may mean, by the most exact reading that fits any."""
    name = re.sub(r" \([a-z ]+\)$", "", name)  # A line may be copied with its mark or its id.
    name = re.sub(r".* \[(\S+)\]$", r"\1", name)
    for view in views:
        if note := view.get(view.bank.own_id(name)):
            return [bank_lines.of_note(view, note)]
    words = _folded(name)
    lines = [line for view in views for line in _candidates(view, words)] if words else []

    def whose_text(fits: Callable[[str, str], bool]) -> list[ContentsLine]:
        found = [line for line in lines if any(fits(_folded(one), words) for one in _names(line))]
        return [line for line in found if line.section != DOCS] or found

    return (
        whose_text(str.__eq__)
        or _as_a_link(views, name)
        or whose_text(str.__contains__)
        or whose_text(_has_the_words)
    )


def _as_a_link(views: Sequence[View], name: str) -> list[ContentsLine]:
    """Return what a link with this target would lead to, in the first bank that has it."""
    for view in views:
        target = view.bank.own_id(name).removeprefix(f"{view.bank.root.name}/")
        if notes := [note for note in view.meanings(target) if view.get(note.id)]:
            return [bank_lines.of_note(view, note) for note in notes]
    return []


def _candidates(view: View, words: str) -> Iterator[ContentsLine]:
    """Yield the lines that hold the longest of some words. No other line can fit them."""
    longest, bank = max(words.split(), key=len), view.bank.name
    titles = view.entry_titles()
    rows = [row for row, path, title in titles if longest in _caseless(f"{bank} {path} {title}")]
    # A rule's line and a model's have more words than their titles.
    notes = {note.row: note for note in view.notes(["maxim", MODEL])} | view.at_rows(rows)
    for line in chain(*bank_lines.by_section(view, notes.values()).values()):
        if longest in _caseless(" ".join(_names(line))):
            yield line


def _names(line: ContentsLine) -> tuple[str, ...]:
    return line.text, line.note.title, line.id, slug_of(line.id)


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

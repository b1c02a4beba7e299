"""Comparing the versions that one definition has had, whatever their formatting and local names."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from pensieve.code.definitions import Outline, outline
from pensieve.code.lookup_result import UNPARSABLE, Definition
from pensieve.code.parsed import ParseError

_RUN = 3  # Versions are compared by their runs of this many tokens.
_RENAMEABLE = "\0"  # It stands for a name that could be changed to no effect.


class Source:
    """One text of a file, which is parsed only if a definition is asked for."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self.framed = f"\n\0\n{text}\n\0"  # Its first and last lines have neighbours too.
        self._versions: dict[str, Version] = {}

    @cached_property
    def outline(self) -> Outline:
        return outline(self.path, self.text)

    @cached_property
    def lines(self) -> Counter[str]:
        return _lines(self.text.split("\n"))

    def meanings(self, symbol: str) -> Sequence[str]:
        """Return the full names of the definitions that a cited name may mean."""
        found = self.outline.find(symbol)
        return [found.name] if isinstance(found, Definition) else found.candidates

    def has_words_of(self, name: str) -> bool:
        """Whether the text could define a dotted name, as it holds each word of it."""
        return all(word in self.text for word in re.findall(r"\w+", name))

    def version(self, name: str) -> "Version":
        """Return the definition with this full name, which is empty if there is none.

        Raises ParseError if that cannot be told.
        """
        if name not in self._versions:
            found = self.outline.find(name) if self.has_words_of(name) else None
            if isinstance(found, Definition):
                self._versions[name] = Version(self, found if found.name == name else None)
            elif found and found.reason == UNPARSABLE:
                raise ParseError
            else:
                self._versions[name] = Version(self, None)
        return self._versions[name]


class Version:
    """A definition as one text of its file has it. It is false if that text lacks it."""

    def __init__(self, source: Source, definition: Definition | None) -> None:
        self._source, self._definition = source, definition
        self.name = definition.name if definition else ""
        self._spans = definition.spans if definition else ()

    def __bool__(self) -> bool:
        return self._definition is not None

    @cached_property
    def tokens(self) -> list[str]:
        """Its tokens, in which its own name and its local names are numbered as they appear."""
        if not self._definition:
            return []
        tokens, local_names = self._source.outline.tokens(self._definition)
        renameable = {self.name.rpartition(".")[2], *local_names}
        in_order = dict.fromkeys(token for token in tokens if token in renameable)
        numbered = {name: f"{_RENAMEABLE}{number}" for number, name in enumerate(in_order)}
        return [numbered.get(token, token) for token in tokens]

    @cached_property
    def runs(self) -> Counter[tuple[str, ...]]:
        tokens = [_RENAMEABLE if token[0] == _RENAMEABLE else token for token in self.tokens]
        padded = ["", *tokens, ""] if tokens else []
        return Counter(zip(*(padded[at:] for at in range(_RUN)), strict=False))

    @cached_property
    def lines(self) -> Counter[str]:
        lines = self._source.text.split("\n")
        return _lines(line for first, last in self._spans for line in lines[first - 1 : last])

    def likeness(self, other: "Version") -> float:
        """Return the share of the longer version that both have."""
        return (self.runs & other.runs).total() / max(self.runs.total(), other.runs.total(), 1)

    def is_untouched(self, old: Source, new: Source) -> bool:
        """Whether both texts hold this version letter for letter, so that neither need be parsed."""
        return old.has_words_of(self.name) and _in_both(self._excerpts, old, new)

    def is_declared_in_both(self, old: Source, new: Source) -> bool:
        """Whether both texts hold the line that gives this version its name."""
        name = self.name.rpartition(".")[2]
        naming = [line for line in self.lines if name in line]
        return old.has_words_of(self.name) and _in_both(naming[:1], old, new)

    @cached_property
    def _excerpts(self) -> list[str]:
        """Its stretches of text, each with enough around it to show where it starts and ends."""
        lines = self._source.framed.split("\n")[1:]  # The file's first line is at index 1.
        found = []
        for first, last in self._spans:
            gap = next(at for at in range(last + 1, len(lines)) if lines[at].strip())
            next_start = lines[gap][: len(lines[gap]) - len(lines[gap].lstrip()) + 1]
            found.append("\n".join(["", *lines[first - 1 : gap], next_start]))
        return found


def stands(old: Version, new: Version, present: Version) -> bool:
    """Whether the present version keeps anything of a change."""
    added = new.runs - old.runs
    if not added:  # It removed the definition, or only used its local names otherwise.
        return bool(new) == bool(present)
    return bool(added & (present.runs - old.runs))


def is_undone(old: Version, new: Version, present: Version) -> bool:
    """Whether nothing of a change is kept, and most of what it replaced is back."""
    removed = old.runs - new.runs
    back = removed & (present.runs - new.runs)
    return not stands(old, new, present) and 2 * back.total() > removed.total()


def _in_both(texts: list[str], old: Source, new: Source) -> bool:
    """Whether there are texts, and each is in both sources equally often."""
    return bool(texts) and all(0 < new.framed.count(one) == old.framed.count(one) for one in texts)


def _lines(lines: Iterable[str]) -> Counter[str]:
    return Counter(filter(None, map(str.strip, lines)))

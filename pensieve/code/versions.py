"""Comparing the versions that one definition has had, whatever their formatting and local names."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from pensieve.code.definitions import Outline, outline
from pensieve.code.lookup_result import Definition
from pensieve.text.terms import overlap

_RUN = 3  # Versions are compared by their runs of this many tokens.
_RENAMEABLE = "\0"  # It stands for a name that could be changed to no effect.


class FileText:
    """One text of a file, which is parsed only if a definition is asked for."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self.framed = f"\n\0\n{text}\n\0"  # Its first and last lines have neighbours too.
        self._versions: dict[str, DefinitionVersion] = {}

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

    def version(self, name: str) -> "DefinitionVersion":
        """Return the definition with this full name, which may be absent. May raise ParseError."""
        if name not in self._versions:
            self._versions[name] = DefinitionVersion(self, name, self._outline_with(name))
        return self._versions[name]

    def _outline_with(self, name: str) -> Outline | None:
        """Return the whole outline if there is one already, or else just enough for one name."""
        if not self.has_words_of(name):
            return None
        if "outline" in vars(self):
            return self.outline
        return outline(self.path, self.text, holding="".join(re.findall(r"\w+", name)[-1:]))


class DefinitionVersion:
    """A definition as one text of its file has it. It is false if that text lacks it."""

    def __init__(self, source: FileText, name: str, outline: Outline | None) -> None:
        self.name, self._source, self._outline = name, source, outline
        self._spans = outline.spans(name) if outline else []
        lines = source.text.split("\n") if self._spans else []
        self.text = "\n".join(one for first, last in self._spans for one in lines[first - 1 : last])

    def __bool__(self) -> bool:
        return bool(self._spans)

    @cached_property
    def tokens(self) -> list[str]:
        """Its tokens, with its own and its local names numbered in order. May raise ParseError."""
        if not (self._outline and self._spans):
            return []
        tokens, local_names = self._outline.tokens(self.name)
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
        return _lines(self.text.split("\n"))

    def shared_words(self, other: "DefinitionVersion") -> float:
        """Return the share of their words that both have. It is a rough `likeness`, and quick."""
        return overlap(*(frozenset(re.findall(r"\w+", one.text)) for one in (self, other)))

    def likeness(self, other: "DefinitionVersion") -> float:
        """Return the share of the longer version that both have."""
        return (self.runs & other.runs).total() / max(self.runs.total(), other.runs.total(), 1)

    def is_untouched(self, old: FileText, new: FileText) -> bool:
        """Whether both texts hold this version letter for letter, so that neither need be parsed."""
        counts = ((old.framed.count(one), new.framed.count(one)) for one in self._excerpts)
        is_in_both = all(0 < before == after for before, after in counts)
        return bool(self) and is_in_both and old.has_words_of(self.name)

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


def stands(old: DefinitionVersion, new: DefinitionVersion, present: DefinitionVersion) -> bool:
    """Whether the present version keeps anything of a change."""
    added = new.runs - old.runs
    if not added:  # It removed the definition, or only used its local names otherwise.
        return bool(new) == bool(present)
    return bool(added & (present.runs - old.runs))


def is_undone(old: DefinitionVersion, new: DefinitionVersion, present: DefinitionVersion) -> bool:
    """Whether nothing of a change is kept, and most of what it replaced is back."""
    removed = old.runs - new.runs
    back = removed & (present.runs - new.runs)
    return not stands(old, new, present) and 2 * back.total() > removed.total()


def _lines(lines: Iterable[str]) -> Counter[str]:
    return Counter(filter(None, map(str.strip, lines)))

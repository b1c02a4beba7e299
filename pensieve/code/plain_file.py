"""Names in a file for which there is no grammar. They are found by their lines."""

import re

from pensieve.code.parsed import Occurrence, Span

_CHUNK = re.compile(r"""(?:"[^"]*"|'[^']*'|\S)+""")  # Spacing counts only within quotes.
_WORD = r"[^\W\d]\w*"
_NAME_PART = re.compile(r"[\w$@-]+")
_ASSIGNED = re.compile(rf"(?<![\w.-])({_WORD})(?:: ?[\w.<>\[\]?]+)?\s*[:?+]?=(?![=>])")

_SECTION = re.compile(r"\s*\[[^=]+\]\s*(?:[#;].*)?$")  # `[db]`, in an INI file.
# A comment or a conditional, which may stand at the margin in the middle of a body.
_INTERRUPTION = re.compile(r"\s*(?:[#;*]|//|--|/\*|%+\s|(?:ifn?def|ifn?eq|else|endif)\b)")
# Text whose indentation means nothing: a long string or comment, a here-document, Make's `define`.
_ENCLOSED = re.compile(
    r'(?ms)""".*?(?:"""|\Z)|(?<!\S)/\*.*?(?:\*/|\Z)'
    r"""|<<[-~<]?["']?(?P<tag>[A-Z]\w*+).*?(?:^ *(?P=tag)\b|\Z)"""
    r"|^ *+(?:\w++ )?define ++\S++[ :?+=]*+$.*?(?:^ *endef\b|\Z)"
)


class PlainFile:
    """A name's definition is each line that holds it, with the lines that continue that one."""

    has_errors = False

    def __init__(self, text: str, statement_end: str = "") -> None:
        text = text.expandtabs()
        self._lines = text.split("\n")
        self._statement_end = statement_end
        self._enclosed: set[int] = set()  # The lines of such text, but for its first.
        for match in _ENCLOSED.finditer(text):
            second = text.count("\n", 0, match.start()) + 1
            self._enclosed.update(range(second, second + match[0].count("\n")))

    def names(self) -> list[str]:
        return []

    def spellings(self, symbol: str) -> list[str]:
        return [symbol.removesuffix("()")]

    def is_module(self, name: str) -> bool:
        return False

    def occurrences(self, name: str) -> list[Occurrence]:
        found = []
        for first, last in self._spans(name):
            lines = (" ".join(_CHUNK.findall(line)) for line in self._lines[first - 1 : last])
            found.append(Occurrence("\n".join(filter(None, lines)), ((first, last),), True))
        return found

    def constants_read(self, name: str) -> list[str]:
        """Return the words of a definition that are assigned outside it and outside other bodies."""
        assignments = self._assignments()
        assigned_at = assignments.get(name.rpartition(".")[2], [])
        spans = list(map(self._span_from, assigned_at)) or self._spans(name)
        own = [at for first, last in spans for at in range(first - 1, last)]
        depth = min(_depth(self._lines[at]) for at in own if self._lines[at].strip())
        found = []
        for word in re.findall(_WORD, "\n".join(self._lines[at] for at in own)):
            elsewhere = set(assignments.get(word, [])).difference(own)
            if any(word.isupper() or _depth(self._lines[at]) <= depth for at in elsewhere):
                found.append(word)
        return found

    def _assignments(self) -> dict[str, list[int]]:
        """Map each word that is followed by `=`, outside any parentheses, to the lines where it is."""
        found: dict[str, list[int]] = {}
        for at, line in enumerate(self._lines):
            if match := _ASSIGNED.search(line.partition("(")[0]):
                found.setdefault(match[1], []).append(at)
        return found

    def _spans(self, name: str) -> list[Span]:
        """Return the lines of `a.b`: those with `b`, unless the whole name is a key of the file."""
        key = re.compile(rf"\s*{re.escape(name)}\s*[=:]")
        if name and any(map(key.match, self._lines)):
            return self._holding(name)
        parts = [self._holding(part) for part in _NAME_PART.findall(name)]
        return parts[-1] if parts and all(parts) else []

    def _holding(self, word: str) -> list[Span]:
        whole_word = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
        spans: list[Span] = []
        for at, line in enumerate(self._lines):
            is_covered = bool(spans) and at < spans[-1][1]
            if not is_covered and whole_word.search(line):
                spans.append(self._span_from(at))
        return spans

    def _span_from(self, start: int) -> Span:
        """Return the lines of the statement that begins at an index. In doubt, it goes on."""
        first, last = self._lines[start], start
        open_brackets = _opened(first)
        for at in range(start + 1, len(self._lines)):
            line = self._lines[at]
            if not line.strip():
                continue
            is_inside = open_brackets > 0 or at in self._enclosed
            if is_inside or self._continues(first, self._lines[last], line):
                last = at
            elif not _INTERRUPTION.match(line):
                break
            open_brackets += _opened(line)
        return start + 1, last + 1

    def _continues(self, first: str, previous: str, line: str) -> bool:
        """Whether `line` belongs to the statement that began with `first`."""
        if _depth(line) > _depth(first) or previous.rstrip().endswith("\\"):
            return True
        if _SECTION.match(first):
            return not _SECTION.match(line)
        if self._statement_end and not _depth(first):
            return not previous.rstrip().endswith(self._statement_end)
        return _depth(line) == _depth(first) and line.lstrip().startswith(("{", "}", ")", "]"))


def _opened(line: str) -> int:
    """Return how many more brackets a line opens than it closes, outside quotes."""
    code = re.sub(r""""[^"]*"|'.'""", "", line)
    return sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())

"""Extracting the request, file paths and symbols from a prompt that may hold pasted text."""

import re

from pensieve.formats import fences
from pensieve.text import sentences

_LONGEST_REQUEST = 400
_EDGE_LINES = 20  # People write before a paste or after it. A question may be anywhere.
_LONGEST_LINE = 4_000
_MOST_REQUESTS, _MOST_NAMES = 4, 6
_LEAST_LETTERS = 0.75  # The share of a written sentence that is letters and spaces.

_PATH = r"(?a)(?<![\w/.:-])[\w./-]{1,200}\.[A-Za-z]\w{0,7}\b|(?<![\w/.:-])[\w.-]+(?:/[\w.-]+)+"
_SYMBOL = r"(?a)(?<![\w/-])(?:\w*[a-zA-Z]_[a-zA-Z]\w*|[A-Za-z][a-z]+[A-Z][a-z]\w*)(?![\w/-])"
_LONGEST_WORD = 200


def is_short(prompt: str) -> bool:
    return len(prompt) <= _LONGEST_REQUEST


def own_words(prompt: str) -> str:
    """Return the lines that a person wrote: no code, logs or stack frames."""
    if "\n" not in prompt and is_short(prompt):
        return prompt
    lines = fences.without_code(prompt).split("\n")
    kept = []
    for at, line in enumerate(lines):
        is_at_an_edge = min(at, len(lines) - at) < _EDGE_LINES
        if line.rstrip().endswith(("?", "？")) or (is_at_an_edge and _is_prose(line)):
            kept.append(line[-_LONGEST_LINE:])
    return "\n".join(kept)


def requests(prompt: str) -> list[str]:
    """Return what to search for, likeliest first: all of it, its questions, and its two ends."""
    written = own_words(prompt)
    parts = [sentence for line in written.split("\n") for sentence in sentences.split(line)]
    questions = [part for part in parts if part.endswith(("?", "？"))]
    found = dict.fromkeys([written, *questions[::-1], *parts[:1], *parts[-1:]])
    return [text for text in found if text and is_short(text)][:_MOST_REQUESTS]


def paths(prompt: str) -> list[str]:
    """Return the first few file paths in a prompt."""
    found = (path.rstrip(".") for path in re.findall(_PATH, _searchable_text(prompt)))
    return list(dict.fromkeys(found))[:_MOST_NAMES]


def symbols(prompt: str) -> list[str]:
    """Return the first few snake_case or camelCase names in a prompt."""
    return list(dict.fromkeys(re.findall(_SYMBOL, _searchable_text(prompt))))[:_MOST_NAMES]


def _searchable_text(prompt: str) -> str:
    """Return the prompt without URLs and very long words. A long prompt also loses pasted text."""
    words = (prompt if is_short(prompt) else own_words(prompt)).split()
    return " ".join(word for word in words if len(word) <= _LONGEST_WORD and "://" not in word)


def _is_prose(line: str) -> bool:
    """Whether a line is unindented and mostly letters."""
    if not line.strip() or line.startswith(("  ", "\t")):
        return False
    line = line[-_LONGEST_LINE:]
    letters = sum(character.isalpha() or character == " " for character in line)
    return letters >= _LEAST_LETTERS * len(line)

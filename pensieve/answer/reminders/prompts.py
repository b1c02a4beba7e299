"""Extracting the request, file paths and symbols from a prompt that may hold pasted text."""

import re
from collections.abc import Container

from pensieve.formats import fences
from pensieve.text import sentences
from pensieve.text.terms import is_stop_word

_LONGEST_REQUEST = 400
_EDGE_LINES = 20  # People write before a paste or after it. A question may be anywhere.
_LONGEST_LINE = 4_000
_MOST_REQUESTS, _MOST_NAMES = 4, 6
_LEAST_LETTERS = 0.75  # The share of a written sentence that is letters and spaces.

_PATH = r"(?a)(?<![\w/.:-])[\w./-]{1,200}\.[A-Za-z]\w{0,7}\b|(?<![\w/.:-])[\w.-]+(?:/[\w.-]+)+"
_SYMBOL = r"(?a)(?<![\w/-])(?:\w*[a-zA-Z]_[a-zA-Z]\w*|[A-Za-z][a-z]+[A-Z][a-z]\w*)(?![\w/-])"
_LONGEST_WORD = 200

_READ_FOR_NAMES = 6_000  # Characters at each end of a prompt. A trace has its cause at either.
_MOST_CODE_NAMES = 12
_LONGEST_FILE_ENDING = 3
_CHAIN = r"(?a)(?<![\w/$-])[A-Za-z_$][\w$]*+(?:(?:\.|::|#)[A-Za-z_$][\w$]*+)*+(?!/)"
_KINDS = ("function", "method", "class", "constant", "helper", "property", "def", "func", "fn")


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
    words = [word for word in _searchable_words(prompt) if "/" in word or "." in word[:-1]]
    found = (path.rstrip(".") for word in words for path in re.findall(_PATH, word))
    return list(dict.fromkeys(found))[:_MOST_NAMES]


def symbols(prompt: str) -> list[str]:
    """Return the first few snake_case or camelCase names in a prompt."""
    words = [
        word for word in _searchable_words(prompt) if "_" in word or word[1:] != word[1:].lower()
    ]
    found = (symbol for word in words for symbol in re.findall(_SYMBOL, word))
    return list(dict.fromkeys(found))[:_MOST_NAMES]


def code_names(prompt: str, defined: Container[str]) -> list[str]:
    """Return the names in a prompt that are written as code, pasted text included.

    Such a name has an underscore or an inner capital, is called, quoted or a class's member, or
    stands beside a word like "function". So is a member like `res.send` that is among `defined`.
    Those in the person's own words come first.
    """
    written = own_words(prompt)
    pasted = "" if written == prompt else f"{prompt[:_READ_FOR_NAMES]} {prompt[-_READ_FOR_NAMES:]}"
    text = " ".join(_words(f"{written[:_READ_FOR_NAMES]} {pasted}"))
    found = []
    for chain in re.finditer(_CHAIN, text):
        before, after = text[max(chain.start() - 20, 0) : chain.start()], text[chain.end() :][:20]
        is_a_member = "." in chain[0] and chain[0] in defined
        found += [chain[0]] if is_a_member else _names_in(chain[0], before, after)
    return list(dict.fromkeys(found))[:_MOST_CODE_NAMES]


def plain_words(prompt: str, defined: Container[str]) -> list[str]:
    """Return the words that a person wrote, without paths. Of `a.b` it is `b`, unless `defined`."""
    words = re.findall(r"(?a)\w+(?:(?:[./#]|::)\w+)*", own_words(prompt)[:_READ_FOR_NAMES])
    plain = (word for word in words if "/" not in word)
    return [word if word in defined else re.split("[.#:]", word)[-1] for word in plain]


def _names_in(chain: str, before: str, after: str) -> list[str]:
    """Return what a word or a chain like `Client.send` may name, given the text around it."""
    *owners, last = chain.replace("::", ".").replace("#", ".").split(".")
    if owners and owners[-1][0].isupper() and not owners[-1].isupper():
        return [f"{owners[-1]}.{last}"]
    is_marked = after.startswith("(") or before.endswith(", in ") or chain.endswith(f"::{last}")
    is_a_file = bool(owners) and len(last) <= _LONGEST_FILE_ENDING
    is_quoted = before.endswith("`") and after.startswith("`") and not is_a_file
    neighbours = (*before.split()[-1:], *after.split()[:1])
    is_said_to_be = any(word.rstrip(".,:;?!") in _KINDS for word in neighbours)
    if (
        is_marked
        or is_quoted
        or _is_compound(last)
        or (is_said_to_be and not is_stop_word(last.lower()))
    ):
        return [last]
    return []


def _is_compound(word: str) -> bool:
    """Whether a word is like snake_case, _private, camelCase or HTTPServer."""
    if word.isalpha() and word[1:] == word[1:].lower():  # Most are so, and need no pattern.
        return False
    return re.search(r"_|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}", word) is not None


def _searchable_words(prompt: str) -> list[str]:
    """Return a prompt's words. Those of a long prompt are without its pasted text."""
    return _words(prompt if is_short(prompt) else own_words(prompt))


def _words(text: str) -> list[str]:
    """Split a text at its spaces, and drop URLs and very long words."""
    return [word for word in text.split() if len(word) <= _LONGEST_WORD and "://" not in word]


def _is_prose(line: str) -> bool:
    """Whether a line is unindented and mostly letters."""
    if not line.strip() or line.startswith(("  ", "\t")):
        return False
    line = line[-_LONGEST_LINE:]
    letters = sum(character.isalpha() or character == " " for character in line)
    return letters >= _LEAST_LETTERS * len(line)

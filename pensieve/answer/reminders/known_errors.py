"""Finding the passages that quote an error message, and those that give its cause and fix.

Sharing words is not enough: one message must stand within the other, so that a note on
"No module named 'a'" is not given for "No module named 'b'".
"""

import builtins
import re
from collections.abc import Iterator, Sequence

from pensieve.answer.reminders import error_lines, weights
from pensieve.bank.note import ENTRY_TYPES, FACT_TYPES, Note, Passage
from pensieve.formats import fences, roles
from pensieve.search.ranking import choose
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View
from pensieve.text.terms import terms

_TYPES = (*ENTRY_TYPES, *FACT_TYPES)
_QUOTED = r"`([^`\n]+)`|\"([^\"\n]+)\"|“([^“”\n]+)”"
_ERROR_NAME = r"\b(?:ERR_\w+|[A-Z]{1,4}\d{3,5}|(?:[A-Z][a-z]+){2,}(?:Error|Exception))\b"
_QUOTED_NAME = r"(?:Error|Exception): ['\"]\w+['\"]"


def by_error(view: View, lines: Sequence[str]) -> Iterator[Hit]:
    """Yield the passages that quote one of these error lines, longest match first.

    Each comes `via` "error", and is followed by its remedies, which come `via` "fix".
    """
    found = []
    for line in lines:
        words = error_lines.stable_words(line)
        for hit in _candidates(view, line):
            if shared := _matched_words(line, words, hit):
                found.append((shared, hit))
    found.sort(key=lambda one: (-one[0], one[1].note.id, one[1].position))
    best: dict[Note, Hit] = {}
    for _, hit in found:
        best.setdefault(hit.note, hit)
    for error in list(best.values())[: weights.MAX_ERROR_NOTES]:
        yield error._replace(via="error")
        yield from (remedy._replace(via="fix") for remedy in choose.remedies(error))


def _candidates(view: View, line: str) -> Iterator[Hit]:
    """Yield the passages, or their list items, that share most words with an error line."""
    sought = list(dict.fromkeys(terms(line)))[: weights.ERROR_TERMS]
    places = view.matching(sought, _TYPES, weights.ERROR_CANDIDATES)
    notes = view.at_rows({row for row, _ in places})
    for row, position in places:
        passage = view.content(notes[row]).passages[position]
        if passage.role != roles.HISTORY and not passage.is_chunk:
            yield from choose.items(Hit(view, notes[row], position, passage.role))


def _matched_words(line: str, words: list[str], hit: Hit) -> int:
    """Return the word count of the longest message in both the line and the passage, or 0."""
    passage, heading = hit.passage, hit.passage.heading or hit.note.title
    counts = [0]
    for quote in _quotes(passage, heading):
        quoted = error_lines.stable_words(quote)
        if _is_distinctive(quote, quoted) and _is_subsequence(
            quoted, words, weights.MAX_ABRIDGEMENT
        ):
            counts.append(len(quoted))
    written = error_lines.stable_words(f"{heading}\n{passage.text}")
    for message in _without_prefixes(line):
        own = error_lines.stable_words(message)
        if len(own) >= weights.UNQUOTED_MIN_WORDS and _is_subsequence(own, written, 1):
            counts.append(len(own))
    return max(counts)


def _quotes(passage: Passage, heading: str) -> Iterator[str]:
    """Yield a passage's code lines, quoted spans and heading that look like error messages."""
    lines = "\n".join(code for _, code in fences.split(passage.text)).split("\n")
    prose = fences.without_code(passage.text)
    spans = ["".join(groups) for groups in re.findall(_QUOTED, f"{heading}\n{prose}")]
    is_about_an_error = passage.role == roles.SYMPTOM or error_lines.mentions_error(prose)
    for span in spans:
        may_be_a_command = span[:1].islower()
        if error_lines.mentions_error(span) or (is_about_an_error and not may_be_a_command):
            yield span
    yield from filter(error_lines.mentions_error, lines)
    if ": " in heading and error_lines.mentions_error(heading):
        yield heading


def _is_distinctive(quote: str, words: Sequence[str]) -> bool:
    """Whether a quote identifies one error: it is long enough, or has a specific name or code."""
    if len(words) >= weights.QUOTED_MIN_WORDS or re.search(_QUOTED_NAME, quote):
        return True
    return any(not hasattr(builtins, name) for name in re.findall(_ERROR_NAME, quote))


def _without_prefixes(line: str) -> Iterator[str]:
    """Yield the line, then what remains after each leading label such as "ERROR:" or "[main]"."""
    yield line
    for label in re.finditer(r"[:\]] +|^E +", line):
        # The text of a warning need not sound like an error.
        is_a_warning = line[: label.start()].endswith("Warning")
        if is_a_warning or error_lines.mentions_error(line[label.end() :]):
            yield line[label.end() :]


def _is_subsequence(part: Sequence[str], whole: Sequence[str], spread: int) -> bool:
    """Whether `part` is in `whole`, in order, within `spread` times its own length."""
    for start, word in enumerate(whole):
        if part and word == part[0]:
            window = iter(whole[start : start + len(part) * spread])
            if all(wanted in window for wanted in part):  # Each goes on from the last one found.
                return True
    return False

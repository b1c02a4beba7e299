"""Choosing a route's one-liner: a quote that makes sense alone, and locates its passage later."""

import re
from collections.abc import Callable, Iterator

from pensieve.bank.note import Content, Note, Passage
from pensieve.formats import fences
from pensieve.record import Record
from pensieve.text import sentences
from pensieve.text.prose import without_links
from pensieve.text.question import Question
from pensieve.text.sentences import squash
from pensieve.text.terms import terms

_CHARS, _LEAD_IN_CHARS, _CODE_CHARS = 180, 120, 90
_SHORT_LEAD_IN = 3  # With fewer terms, such as "Or, a branch", the heading says more.
_THEN = " → "  # Between a lead-in and the code or item that it introduces.
_MARKER = r"^ *(?:- |\d+\. )"
_CONNECTIVE = (
    r"^(?:(?:For (?:example|instance)|Similarly|Alternatively|However|Additionally|Also|Finally"
    r"|First|Next|Then|Or|And|But),|Note that) |^(?:例如|比如|此外|另外|然后|或者|但是)，"
)
_DEPENDS = r"(?:This|These|That|Those|Or)\b|下面|以下|如下"  # Openings that depend on context.
_NOT_A_STATEMENT = r"(?:>>> )?(?:#|//|/\*|<!--|import |from \S+ import |def |class )"


class _Candidate(Record):
    text: str
    judged: str  # The part of it that must cover the question.


def of_note(note: Note, content: Content) -> str:
    """Return a note's one-liner: the first sentence of its conclusion, or else its title."""
    if not content.says(note.lead):
        return note.title
    return sentences.shorten(sentences.split(note.lead)[0], _CHARS)


def of_passage(note: Note, passage: Passage, question: Question) -> str:
    """Return the passage's statement that covers most of the question. The first wins a tie."""

    def cover(text: str) -> float:
        return round(question.coverage(set(terms(text, note.language))), 1)

    found = list(_candidates(passage.text, passage.heading or note.title, cover))
    alone = [one for one in found if not re.match(_DEPENDS, one.text)]
    return max(alone or found, key=lambda one: cover(one.judged)).text if found else note.title


def stands_in(one_liner: str, note: Note, passage: Passage) -> bool:
    opening, then, rest = one_liner.rpartition(_THEN)
    if _quotes(one_liner, passage):
        return True
    is_introduced = opening in (note.title, passage.heading) or _quotes(opening, passage)
    return bool(then) and is_introduced and (_quotes(rest, passage) or _quotes(rest[1:-1], passage))


def _quotes(text: str, passage: Passage) -> bool:
    """Whether `text` is a quote from the passage, allowing for a capitalised first letter."""
    wanted = squash(text.removesuffix("…"))
    forms = {wanted, wanted[:1].lower() + wanted[1:]}
    texts = squash(passage.text), squash(without_links(passage.text))
    return bool(wanted) and any(form in text for form in forms for text in texts)


def _candidates(text: str, heading: str, cover: Callable[[str], float]) -> Iterator[_Candidate]:
    """Yield each sentence, item or row. A lead-in ending in a colon is joined to what follows."""
    lead_in = heading
    for prose, code in fences.split(text):
        for statement, is_item in _statements(prose):
            if statement.rstrip("*").endswith((":", "：")):
                lead_in = _as_lead_in(statement, heading)
            elif is_item and len(statement) < _CODE_CHARS:
                yield _Candidate(f"{lead_in}{_THEN}{statement}", f"{lead_in} {statement}")
            else:
                yield _Candidate(sentences.shorten(statement, _CHARS), statement)
        if line := _telling_line(code, cover):
            judged = line if lead_in == heading else f"{lead_in} {line}"
            yield _Candidate(f"{lead_in}{_THEN}`{line}`", judged)


def _statements(prose: str) -> Iterator[tuple[str, bool]]:
    """Yield each sentence or table row, and whether it is a list item after the first line."""
    lines = [line for line in without_links(prose).split("\n") if re.search(r"\w", line)]
    for number, line in enumerate(lines):
        if not line.lstrip().startswith("|"):
            is_item = number > 0 and re.match(_MARKER, line) is not None
            for sentence in sentences.standalone(re.sub(_MARKER, "", line).strip()):
                yield _without_connective(sentence), is_item
        elif "|---|" not in prose.partition(line)[2][:12]:
            yield line.strip("| "), False


def _without_connective(sentence: str) -> str:
    rest = re.sub(_CONNECTIVE, "", sentence)
    is_a_word = rest != sentence and re.match(r"[a-z]+ ", rest)
    return rest[0].upper() + rest[1:] if is_a_word else rest


def _as_lead_in(statement: str, heading: str) -> str:
    first = next(iter(sentences.split(statement.rstrip(":："))), "").rstrip(".。")
    if len(list(terms(first))) < _SHORT_LEAD_IN:
        return heading
    return sentences.shorten(first, _LEAD_IN_CHARS)


def _telling_line(code: str, cover: Callable[[str], float]) -> str:
    """Return the line of code that best covers the question, preferring shell commands."""
    bare = (re.split(r"\s(?:#|//) ", line)[0].strip() for line in code.split("\n"))
    lines = [line for line in bare if re.search(r"\w", line) and "`" not in line]
    commands = [line for line in lines if line.startswith(("$ ", "PS> "))]
    statements = [
        line
        for line in lines
        if not re.match(_NOT_A_STATEMENT, line) and not line.endswith(("{", "[", "(", ":"))
    ]
    best = max(
        commands or statements or lines, key=lambda line: (cover(line), "=" in line), default=""
    )
    return sentences.shorten(best, _CODE_CHARS)

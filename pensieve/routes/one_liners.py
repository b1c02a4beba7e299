"""A row's one-liner: a quote that makes sense alone, and by which the row finds its passage."""

import re
from collections.abc import Callable, Iterator

from pensieve.bank.note import Content, Note, Passage
from pensieve.text import sentences
from pensieve.text.prose import without_links
from pensieve.text.question import Question
from pensieve.text.sentences import squash
from pensieve.text.terms import terms

_CHARS, _CODE_CHARS = 160, 90
_THEN = " → "  # Between a lead-in and the code or item that it introduces.
_FENCED = r"(?ms)^ *(`{3,})[^\n]*\n(.*?)^ *\1$"
_MARKER = r"^ *(?:- |\d+\. )"


def of_note(note: Note, content: Content) -> str:
    """Its conclusion."""
    if not content.says(note.lead):
        return note.title
    return sentences.shorten(sentences.split(note.lead)[0], _CHARS)


def of_passage(note: Note, passage: Passage, question: Question) -> str:
    """The statement that covers most of the question. Of equals, the first."""

    def cover(text: str) -> float:
        return round(question.coverage(set(terms(text, note.language))), 1)

    return max(_statements(note, passage, cover), key=cover, default=note.title)


def stands_in(one_liner: str, note: Note, passage: Passage) -> bool:
    opening, then, rest = one_liner.rpartition(_THEN)
    if _quotes(one_liner, passage):
        return True
    is_introduced = opening in (note.title, passage.heading) or _quotes(opening, passage)
    return bool(then) and is_introduced and (_quotes(rest, passage) or _quotes(rest[1:-1], passage))


def _quotes(text: str, passage: Passage) -> bool:
    wanted = squash(text.removesuffix("…"))
    texts = (passage.text, without_links(passage.text))
    return bool(wanted) and any(wanted in squash(text) for text in texts)


def _statements(note: Note, passage: Passage, cover: Callable[[str], float]) -> Iterator[str]:
    """Each sentence, item or row. One that ends in a colon comes with what it introduces."""
    lead_in = passage.heading or note.title
    pieces = re.split(_FENCED, passage.text)  # Prose, a fence, its code, prose, and so on.
    for at in range(0, len(pieces), 3):
        lines = [line for line in without_links(pieces[at]).split("\n") if re.search(r"\w", line)]
        for number, line in enumerate(lines):
            if line.lstrip().startswith("|"):
                is_head = "|---|" in pieces[at].partition(line)[2][:12]
                yield from [] if is_head else [sentences.shorten(line.strip("| "), _CHARS)]
                continue
            for sentence in sentences.standalone(re.sub(_MARKER, "", line).strip()):
                if not sentence.rstrip("*").endswith((":", "：")):
                    is_item = re.match(_MARKER, line) and number and len(sentence) < _CODE_CHARS
                    yield (
                        f"{lead_in}{_THEN}{sentence}"
                        if is_item
                        else sentences.shorten(sentence, _CHARS)
                    )
                else:
                    lead_in = sentences.shorten(sentence.rstrip(":："), _CHARS - 40)
        if at + 2 < len(pieces) and (code := _telling_line(pieces[at + 2], cover)):
            yield f"{lead_in}{_THEN}`{code}`"


def _telling_line(code: str, cover: Callable[[str], float]) -> str:
    """A command if there is one, and otherwise the line nearest to the question."""
    lines = [
        line.strip() for line in code.split("\n") if re.search(r"\w", line) and "`" not in line
    ]
    commands = [line for line in lines if line.startswith(("$ ", "PS> "))]
    statements = [
        line for line in lines if not line.startswith(("#", "//", "import ", ">>> import "))
    ]
    return sentences.shorten(
        max(commands or statements or lines, key=cover, default=""), _CODE_CHARS
    )

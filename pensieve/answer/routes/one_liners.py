"""A route's one-liner: a short quote, which locates its passage later."""

import re

from pensieve.bank.note import Content, Note, Passage
from pensieve.formats import fences
from pensieve.text import sentences
from pensieve.text.prose import without_links
from pensieve.text.question import Question
from pensieve.text.terms import terms

_CHARS = 180
_LIST_MARKER = r"^ *(?:- |\d+\. )"


def of_note(note: Note, content: Content) -> str:
    """Return a note's one-liner: the first sentence of its conclusion, or else its title."""
    if not content.says(note.lead):
        return note.title
    return sentences.shorten(sentences.split(note.lead)[0], _CHARS)


def of_passage(note: Note, passage: Passage, question: Question) -> str:
    """Return the passage's sentence or line that covers most of the question. The first wins a tie."""
    quotes = []
    for prose, code in fences.split(passage.text):
        for line in without_links(prose).split("\n"):
            quotes += sentences.standalone(re.sub(_LIST_MARKER, "", line).strip("| "))
        quotes += code.split("\n")

    def coverage(text: str) -> float:
        return question.coverage(set(terms(text, note.language)))

    worded = [quote for quote in quotes if re.search(r"\w", quote)]
    return sentences.shorten(max(worded, key=coverage), _CHARS) if worded else note.title

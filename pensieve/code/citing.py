"""Working out which passages and sentences of a note depend on which citations of code.

A passage rests on what it cites. One that cites no definition rests on those that its section
cites. A citation in the title or under Sources stands for the whole note, and the note's conclusion
rests on every citation, unless it has its own.
"""

from collections.abc import Iterable
from itertools import groupby

from pensieve.bank.note import Content, Note, Passage
from pensieve.formats import pieces, references, roles
from pensieve.search.view import View
from pensieve.text import sentences


def cited_in(text: str) -> set[str]:
    """Return the code citations in a text, each as `path` or `path::symbol`."""
    return {ref.citation for ref in references.code_refs(enumerate(text.split("\n")))}


class Citing:
    def __init__(self, content: Content) -> None:
        self._passages = content.passages
        self._own = {passage: _cited_by(passage) for passage in content.passages}
        self._definitions = _definitions(ref.citation for ref in content.code_refs)
        placed = (own for passage, own in self._own.items() if passage.role != roles.ASIDE)
        self._of_the_whole = self._definitions.difference(*placed)

    @classmethod
    def of(cls, view: View, note: Note) -> "Citing":
        return view.moment.once(("citing", note.row), lambda: cls(view.content(note)))

    def under(self, passage: Passage) -> set[str]:
        """Return the code citations that a passage, or one list item in it, depends on."""
        own = self._own.get(passage) or _cited_by(passage)
        if _definitions(own) or passage.role == roles.ASIDE:
            return own
        if passage.role in roles.CONCLUSIONS:
            return own | self._definitions
        section = (
            cited for other, cited in self._own.items() if other.headings == passage.headings
        )
        return own | self._of_the_whole | _definitions(set().union(*section))

    def statements(self, citation: str) -> list[Passage]:
        """Return the shortest texts that describe the cited code, with their passages' lines."""
        passages = [passage for passage in self._passages if passage.role != roles.ASIDE]
        found = [
            passage._replace(text=statement)
            for passage in passages
            for block in _blocks(passage.text)
            if (statement := _statement(block, citation))
        ]
        resting = [passage for passage in passages if citation in self.under(passage)]
        return found or resting or [p for p in self._passages if citation in self._own[p]]

    def at_stake(self, citation: str) -> list[Passage]:
        """Return `statements`, plus the passages and paragraphs that depend on the citation unnamed."""
        leaning = [
            passage
            for passage, own in self._own.items()
            if citation not in own and citation in self.under(passage)
        ]
        statements = self.statements(citation)
        beside = [
            passage._replace(text=block)
            for passage, own in self._own.items()
            if citation in own and passage.role != roles.ASIDE and passage not in statements
            for block in _blocks(passage.text)
            if not _definitions(cited_in(block))
        ]
        found = dict.fromkeys([*leaning, *statements, *beside])
        return sorted(found, key=lambda passage: passage.line)

    def excerpt(self, citation: str) -> str:
        """Return `at_stake` as markdown, in the note's order. Table rows come under their header."""
        parts: list[str] = []
        for line, at_stake in groupby(self.at_stake(citation), lambda passage: passage.line):
            whole = "\n\n".join(one.text for one in self._passages if one.line == line)
            parts += _as_in(whole, (passage.text for passage in at_stake))
        return "\n\n".join(parts)

    def words_at_stake(self, citation: str) -> list[str]:
        """Return the words of `excerpt`, to tell whether an edit has touched them."""
        return self.excerpt(citation).split()

    def sentences(self, citation: str) -> str:
        """Return the sentences that hold a citation, or else all its statements, as one line."""
        text = sentences.unwrap(" ".join(one.text for one in self.statements(citation)))
        own = [sentence for sentence in sentences.split(text) if citation in cited_in(sentence)]
        return " ".join(own) or text


def _blocks(text: str) -> list[str]:
    return [block for block in pieces.blocks(text) if not pieces.is_a_header(block)]


def _as_in(whole: str, texts: Iterable[str]) -> list[str]:
    """Return pieces of a passage in its order, with a table's rows joined under their header."""
    unwrapped = sentences.unwrap(whole)
    in_order = sorted(texts, key=lambda text: unwrapped.find(sentences.unwrap(text)[:80]))
    parts: list[str] = []
    for head, blocks in groupby(in_order, _heads(whole).get):
        rows = list(blocks)
        parts += ["\n".join([head, *rows])] if head else rows
    return parts


def _heads(text: str) -> dict[str, str]:
    """Map each table row in a text to its table's header and rule."""
    heads, head = {}, ""
    for block in pieces.blocks(text):
        if pieces.is_a_header(block):
            head = "\n".join(map(str.strip, block.split("\n")))
        elif block.startswith("|"):
            heads[block] = head
    return heads


def _cited_by(passage: Passage) -> set[str]:
    return cited_in("\n".join([*passage.headings, passage.text]))


def _definitions(citations: Iterable[str]) -> set[str]:
    return {citation for citation in citations if "::" in citation}


def _statement(block: str, citation: str) -> str:
    """Return the sentences with the citation, or the whole block if it cites no other symbol.

    A table row or a block of code is given whole, and as it is.
    """
    cited = cited_in(block)
    if citation not in cited:
        return ""
    if pieces.is_prose(block) and _definitions(cited) <= {citation}:
        return sentences.unwrap(block)
    return " ".join(one for one in pieces.sentences(block) if citation in cited_in(one))

"""A note as statements that can stand alone: whole sentences, with the list or code that they introduce."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pensieve.bank import roles
from pensieve.bank.note import Content, Note, Passage
from pensieve.text import sentences
from pensieve.text.question import Question
from pensieve.text.terms import overlap, terms

_WHOLE_ITEM = 320  # A list item up to this long is not cut into sentences.
_LONGEST = 700
_LIST_ITEMS = 5
_CODE_LINES = 16
_WARNS = (
    r"(?i)\b(never|do not|don't|must not|beware|careful|warning|caveat|silently|downside|drawback|unable to|at risk"
    r"|may (impact|break|fail|slow)|(does|do) not support)\b|禁止|不要|切勿|千万|静默|副作用|导致.*(丢失|无法)"
)
_ROLE_BONUS = {
    roles.LEAD: 0.4,
    roles.DECISION: 0.35,
    roles.CONTEXT: -0.2,
    roles.REJECTED: -0.5,
    roles.ASIDE: -0.8,
}
_WHY_BONUS = _ROLE_BONUS | {roles.CAUSE: 0.45, roles.CONTEXT: 0.0}
_BARE_LINK = r"(?:See(?: also)?|参?见)? ?\[\[[^\]]*\]\][.。]?"
_CHOSEN = r"(?i)\((chosen|selected|current|adopted)\b|[（(](当前|已?采[用纳])"


class Excerpt(NamedTuple):
    text: str
    line: int
    role: str
    terms: frozenset[str]
    heading: str = ""
    kind: str = "text"
    opens: bool = True  # It starts its passage.

    @property
    def quote(self) -> str:
        """Its first line, which stands word for word in the note."""
        return self.text.partition("\n")[0].removesuffix("…")

    def repeats(self, other: "Excerpt") -> bool:
        return (
            self.text in other.text
            or other.text in self.text
            or overlap(self.terms, other.terms) > 0.8
        )

    @property
    def warns(self) -> bool:
        """By its place in the note or, failing that, by its wording."""
        if self.role in (roles.PITFALL, roles.CAUSE, roles.REJECTED):
            return (self.opens or self.role != roles.REJECTED) and not re.search(_CHOSEN, self.text)
        return self.role in ("", roles.RESULT) and re.search(_WARNS, self.quote) is not None


class Weighed(NamedTuple):
    """An excerpt, judged as an answer to one question."""

    excerpt: Excerpt
    note: Note
    worth: float
    covers: float  # The share of the question that it covers by itself.

    @property
    def concludes(self) -> bool:
        return self.excerpt.quote[:60] in self.note.lead


def weighed(question: Question, note: Note, content: Content) -> list[Weighed]:
    """A note's excerpts, in the order in which they stand."""
    title = frozenset(terms(note.title))
    pitfall = frozenset(terms(roles.PITFALL))
    wants_warnings = pitfall <= question.stems
    bonus = _WHY_BONUS if asks_why(question) else _ROLE_BONUS
    found = []
    for excerpt in excerpts(content.passages):
        warning = wants_warnings and excerpt.warns and excerpt.role != roles.REJECTED
        own = excerpt.terms | pitfall if warning else excerpt.terms
        covers = question.coverage(own)
        worth = 0.6 * (covers + question.coverage(own.union(title, terms(excerpt.heading))))
        worth += bonus.get(excerpt.role, 0.0) + 0.15 * (excerpt.quote[:60] in note.lead)
        worth -= 0.3 * (excerpt.kind == "code" or excerpt.text.endswith(("?", "？"))) + 0.2 * (
            len(excerpt.terms) < 4
        )
        worth -= min(
            0.3, max(0, len(excerpt.text) - 200) / 1000
        )  # A long text covers more by length alone.
        found.append(Weighed(excerpt, note, worth, covers))
    return found


def by_worth(candidates: Iterable[Weighed]) -> list[Weighed]:
    return sorted(candidates, key=lambda said: -said.worth)


def asks_why(question: Question) -> bool:
    return re.search(r"(?i)\b(why|reason|cause)|为什么|为何|为啥|原因", question.text) is not None


def excerpts(passages: Sequence[Passage]) -> list[Excerpt]:
    found = []
    listing = False  # Whether a lead-in stands above these items.
    for at, passage in enumerate(passages):
        listing = listing and passage.kind == "item" and passage.heading == passages[at - 1].heading
        # The items under "This gives us:" are details of a decision, not decisions.
        role = "" if listing and passage.role == roles.DECISION else passage.role
        listing = listing or (passage.kind == "text" and _leads_in(passage.text))
        if passage.kind == "chunk" or (
            passage.kind == "code" and at and _introduces(passages[at - 1], passage)
        ):
            continue
        texts = _standalone(passage)
        texts[-1] += "".join(_introduced(passage, passages[at + 1 : at + 2 + _LIST_ITEMS]))
        for number, text in enumerate(texts):
            # A lead-in to something too long to bring along says nothing, and nor does a bare link.
            if not _leads_in(text) and not ("[[" in text and re.fullmatch(_BARE_LINK, text)):
                held = frozenset(terms(text))
                found.append(
                    Excerpt(
                        text, passage.line, role, held, passage.heading, passage.kind, not number
                    )
                )
    return found


def _leads_in(text: str) -> bool:
    return text.rstrip("*_").endswith((":", "："))


def _standalone(passage: Passage) -> list[str]:
    if passage.kind == "code":
        return [passage.text if passage.text.count("\n") <= _CODE_LINES else "Code:"]
    if passage.kind != "text" and len(passage.text) <= _WHOLE_ITEM:
        return [passage.text]
    return [sentences.shorten(text, _LONGEST) for text in sentences.standalone(passage.text)] or [
        passage.text
    ]


def _introduces(passage: Passage, code: Passage) -> bool:
    fits = (
        code.text.count("\n") <= _CODE_LINES
        and code.heading == passage.heading
        and passage.kind != "code"
    )
    return fits and (_leads_in(passage.text) or passage.role == roles.PATH)


def _introduced(passage: Passage, following: Sequence[Passage]) -> Iterator[str]:
    if following and following[0].kind == "code":
        if _introduces(passage, following[0]):
            yield "\n" + following[0].text
    elif passage.kind == "text" and _leads_in(passage.text):
        items = []
        for item in following:
            if item.kind not in ("item", "step") or item.heading != passage.heading:
                break
            items.append(item)
        if len(items) <= _LIST_ITEMS and sum(len(item.text) for item in items) <= _LONGEST:
            for number, item in enumerate(items, 1):
                yield f"\n{f'{number}.' if item.kind == 'step' else '-'} {item.text}"


def steps(candidates: Sequence[Weighed]) -> list[Weighed]:
    """A pipeline's steps, in order: its task headings if it has them, else its numbered or listed steps."""
    numbered = [said for said in candidates if said.excerpt.kind == "step" and said.excerpt.opens]
    tasks = [said for said in numbered if said.excerpt.quote == said.excerpt.heading]
    return tasks or numbered or [said for said in candidates if said.excerpt.role == roles.PATH]

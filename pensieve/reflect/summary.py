"""The extractive answer: whole passages and timelines, under headings, within a token limit."""

from collections.abc import Collection, Iterator, Sequence
from itertools import zip_longest

from pensieve.bank.note import Note, Passage
from pensieve.claims import cited_text
from pensieve.claims.cited_text import Claim, cite
from pensieve.engines import tokens
from pensieve.facts.histories import FactHistory
from pensieve.formats import roles
from pensieve.record import Record
from pensieve.reflect.evidence import Section
from pensieve.search.view import View
from pensieve.select import choose
from pensieve.select.ranker import Match
from pensieve.text.languages import is_chinese
from pensieve.text.terms import terms

# The headings of an answer to a question of one part, in reading order, each with its Chinese.
_HEADINGS = {
    "Summary": "概要",
    "Rules": "规则",
    "Decisions": "决策",
    "Steps": "步骤",
    "Pitfalls": "常见陷阱",
    "Facts": "事实",
}
_MOST_STEPS = 12
_MOST_WARNINGS = 2  # That come along with a procedure.


class _Block(Record):
    """Claims that are kept or left out together, such as a fact's history or a list of steps."""

    claims: list[Claim]
    heading: str
    place: tuple[object, ...]  # Its order under that heading.
    title: str = ""


def write(
    view: View, sections: Sequence[Section], max_tokens: int, urgent: Collection[str] = ()
) -> list[Claim]:
    """The claims that fit in `max_tokens`. Sections take turns, so that each gets some room."""
    queues = [list(_blocks(view, section, urgent)) for section in sections]
    chosen: list[tuple[int, _Block]] = []
    used_texts: set[str] = set()
    room, has_parts = max_tokens, len(sections) > 1
    for turn in zip_longest(*queues):
        for number, block in enumerate(turn):
            if block is None or block.claims[0].text in used_texts:
                continue
            heading = sections[number].title if has_parts else f"{block.heading}: {block.title}"
            claims = [claim._replace(section=heading) for claim in block.claims]
            cost = tokens.count(cited_text.render(claims)) + 2 * len(claims)
            if cost <= room:
                room -= cost
                used_texts.add(block.claims[0].text)
                chosen.append((number, block._replace(claims=claims)))
    if has_parts:
        chosen.sort(key=lambda entry: (entry[0], entry[1].place))
        return [claim for _, block in chosen for claim in block.claims]
    return _under_headings([block for _, block in chosen])


def _under_headings(blocks: Sequence[_Block]) -> list[Claim]:
    """The claims of a one-part answer, sorted under the standard headings."""
    in_chinese = is_chinese(" ".join(block.claims[0].text for block in blocks))
    order = list(_HEADINGS)
    claims: list[Claim] = []
    for block in sorted(blocks, key=lambda block: (order.index(block.heading), block.place)):
        heading = _HEADINGS[block.heading] if in_chinese else block.heading
        if block.heading == "Steps" and block.title:
            heading += f": {block.title}"
        claims += (claim._replace(section=heading) for claim in block.claims)
    return claims


def _blocks(view: View, section: Section, urgent: Collection[str]) -> Iterator[_Block]:
    """A section's blocks by priority: urgent facts, then facts and passages in turn."""
    facts = [_history_block(history, age) for age, history in enumerate(section.histories)]
    for fact, history in zip(facts, section.histories, strict=True):
        if history.observation in urgent or not history.sources.isdisjoint(urgent):
            yield fact
    notes = list(dict.fromkeys(match.note for match in section.passages))
    passages = [
        list(_entry_blocks(view, match, notes.index(match.note))) for match in section.passages
    ]
    for fact, of_entry in zip_longest(facts, passages):
        yield from [fact] if fact else []
        yield from of_entry or ()


def _history_block(history: FactHistory, age: int) -> _Block:
    claims = history.claims
    if history.observation:
        claims = [c._replace(citations=(cite(history.observation, c.text),)) for c in claims]
    return _Block(claims, "Facts", (0, age))


def _entry_blocks(view: View, match: Match, rank: int) -> Iterator[_Block]:
    """A block for the passage and, if it sums up a procedure, for its steps and warnings."""
    note, passages = match.note, view.content(match.note).passages
    passage = passages[match.position]
    steps = choose.steps(view.content(note))[:_MOST_STEPS] if note.type == "pipeline" else []
    if not (steps and any(step.line == passage.line for step in steps)):
        claim = _claim(note, passage, match.held)
        yield _Block([claim], _heading(note, passage), (1, rank, passage.line))
    is_about_the_whole = match.signals.heading > 0 or match.signals.is_conclusion > 0
    if steps and is_about_the_whole and match.role not in roles.WARNINGS:
        claims = [Claim(step.text, (cite(note.id, step.text),)) for step in steps]
        yield _Block(claims, "Steps", (1, rank, steps[0].line), note.title)
        for warning in [p for p in passages if p.role == roles.PITFALL][:_MOST_WARNINGS]:
            yield _Block([_claim(note, warning)], "Pitfalls", (1, rank, warning.line))


def _heading(note: Note, passage: Passage) -> str:
    if passage.role in roles.WARNINGS:
        return "Pitfalls"
    if note.type == "maxim":
        return "Rules"
    is_decision = note.type == "decision" or passage.role == roles.DECISION
    return "Decisions" if is_decision else "Summary"


def _claim(note: Note, passage: Passage, asked: frozenset[str] = frozenset()) -> Claim:
    """A passage as a claim, with its heading. It cites the paragraph with most `asked` terms."""
    text = passage.text
    is_one_line = "\n" not in text
    heading = note.title if passage.role else choose.heading_path(note, passage)
    if not is_one_line:
        text = f"**{heading}**\n\n{text}"
    elif passage.role != roles.LEAD and (passage.headings or passage.role):
        text = f"**{heading}:** {text}"
    is_decided = _heading(note, passage) == "Decisions" and passage.role in roles.CONCLUSIONS
    paragraphs = passage.text.partition("\n\n```")[0].split("\n\n")
    nearest = max(paragraphs, key=lambda paragraph: len(asked.intersection(terms(paragraph))))
    quoted = passage.text if nearest == paragraphs[0] else nearest
    return Claim(text, (cite(note.id, quoted),), date=note.date if is_decided else "")

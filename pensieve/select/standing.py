"""A standing question read as an instruction: its subject, its parts, and what it leaves out."""

import re
from typing import NamedTuple

from pensieve.text.question import Question

_SENTENCE_END = r"(?<=[.?!;])\s+|(?<=[。？！；])|\n"
_CLAUSE_END = r"，|,\s+(?=(?:but |and )?(?:ignor|exclud|skip|omit|leav(?:e|ing) out|no |not |without |do not|don['’]t))"
_LEAVES_OUT = (
    r"(?i)(?:please |but |and )?(?:ignor(?:e|ing)|exclud(?:e|ing)|skip(?:ping)?|omit(?:ting)?|leav(?:e|ing) out"
    r"|(?:do not|don['’]t) (?:include|mention)|without|no|not) (?P<english>.+)"
    r"|但?请?(?:忽略|排除|跳过|不包括|不要(?:包含|包括|写)?|别写?)(?P<before>.+)"
    r"|(?P<after>.+?)都?(?:不要|除外|忽略|不用写?|别写)了?"
)
_INSTRUCTION = (
    r"(?i)(?:please )?(?:summari[sz]e|describe|list|outline|track|cover|include|sum up|tell me about"
    r"|(?:give|write) (?:me )?an? (?:summary|overview) of):? |请?(?:总结|概括|介绍|列出|整理|描述|包括)(?:一下)?：?"
)
_OWNER = r"(?i)(?:their|his|her|its|our|my|the) |([^,]{1,40}?)['’]s |(?:[他她它我]们?|([^，、和的]{1,20}))的"
_LISTED = r",? (?:and|as well as) |, |[、，]|以及|[和及与](?=\w\w)"
_ALTERNATIVES = rf"{_LISTED}|,? or |或者?"
_FURTHER_QUESTION = r"(?i),? and (?=(?:what|which|who|where|when|why|how) \w+ \w)"
_MOST_PARTS = 16


class Part(NamedTuple):
    title: str
    searches: tuple[str, ...]  # The part itself, and each thing that it lists.


class Standing(NamedTuple):
    subject: str  # Whose parts they are, if the query says.
    parts: tuple[Part, ...]
    exclusions: tuple[str, ...]


def read(query: str) -> Standing:
    subject = ""
    titles: list[str] = []
    exclusions: list[str] = []
    for sentence in re.split(_SENTENCE_END, query):
        wanted = []
        for clause in re.split(_CLAUSE_END, sentence.strip(" .。!！;；")):
            unwanted = None if clause.endswith(("?", "？")) else re.fullmatch(_LEAVES_OUT, clause)
            if unwanted:
                exclusions += _pieces(_ALTERNATIVES, unwanted[unwanted.lastgroup or 0])
            elif clause:
                wanted.append(clause)
        text = "，".join(wanted)
        if instruction := re.match(_INSTRUCTION, text):
            text = text[instruction.end() :].strip()
            if owner := re.match(_OWNER, text):
                subject, text = owner[1] or owner[2] or subject, text[owner.end() :]
            titles += _pieces(_LISTED, text)
        else:
            titles += _pieces(_FURTHER_QUESTION, text)
    if not titles:  # All of it looked like an exclusion, so none of it is one.
        titles, exclusions = [query], []
    parts = tuple(_part(title) for title in dict.fromkeys(titles))
    return Standing(subject.strip(), parts[:_MOST_PARTS], tuple(exclusions))


def _part(title: str) -> Part:
    searches = dict.fromkeys([title, *_pieces(_ALTERNATIVES, title)])
    return Part(title[:1].upper() + title[1:], tuple(searches)[:_MOST_PARTS])


def _pieces(separator: str, text: str) -> list[str]:
    """Those that name something."""
    pieces = (piece.strip() for piece in re.split(separator, text))
    return [piece for piece in pieces if Question.parse(piece).terms]

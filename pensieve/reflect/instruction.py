"""Parsing a model's query into its subject, its parts, and the topics that it leaves out."""

import re
from collections.abc import Sequence

from pensieve.record import Record
from pensieve.text.question import Question
from pensieve.text.sentences import shorten

_SENTENCE_END = r"(?<=[.?!;])\s+|(?<=[。？！；])|\n"
_WITHOUT = (
    r"(?:please |but |and )?(?:ignor(?:e|ing)|exclud(?:e|ing)|skip(?:ping)?|omit(?:ting)?"
    r"|leav(?:e|ing) out|(?:do not|don['’]t) (?:include|mention)|without|no|not) "
)
_CLAUSE_END = rf"，|,(?=[^\x00-\x7f])|,\s+(?={_WITHOUT})| (?=(?:but|and) {_WITHOUT})"
_LEAVES_OUT = (
    rf"(?i){_WITHOUT}(?P<english>.+)"
    r"|但?请?(?:忽略|排除|跳过|不包[括含]|不要(?:包含|包括|写)?|别写?)(?P<before>.+)"
    r"|(?P<after>.+?)[都就]?(?:不要|除外|忽略|不用写?|别写)了?"
)
_INSTRUCTION = (
    r"(?i)(?:please |also )?(?:summari[sz]e|describe|list|outline|track|cover|include|sum up"
    r"|tell me about|(?:give|write) (?:me )?an? (?:summary|overview) of):? "
    r"|请?(?:帮我)?(?:总结|概括|介绍|列出|整理|梳理|描述|包括)(?:一下)?：?"
)
_POSSESSIVE = r"(?:their|his|her|its|our|my|the) |[他她它我]们?的"
_OWNER = rf"(?i)(?:the |this )?([^,]{{1,40}}?)['’]s |{_POSSESSIVE}|([^，、和的]{{1,20}})的"
_COMMA = r",\s*(?:and |as well as )?|[、，](?:以及)?"
_AND = r" (?:and|as well as) |以及|(?<=\w\w)[和及与](?=\w\w)"
_ALTERNATIVES = rf",? or |或者?|{_COMMA}|{_AND}"
_FURTHER_QUESTION = r"(?i),? and (?=(?:what|which|who|where|when|why|how) \w+ \w)"
_MOST_PARTS = 16
_TITLE_CHARS = 60


class Part(Record):
    """One thing that a query asks for, which gets its own section."""

    title: str
    searches: tuple[str, ...]  # The part itself, and each thing that it lists.
    hints: tuple[str, ...] = ()  # The caller's `look_for` words.


class Instruction(Record):
    subject: str  # Whose parts they are, if the query says.
    parts: tuple[Part, ...]
    exclusions: tuple[Part, ...]


def read(query: str, look_for: Sequence[str] = ()) -> Instruction:
    """Parse a query. `look_for` are further words to search for."""
    subject = ""
    parts: list[Part] = []
    exclusions: list[str] = []
    for sentence in re.split(_SENTENCE_END, query):
        text, unwanted = _without_exclusions(sentence)
        exclusions += unwanted
        if verb := re.match(_INSTRUCTION, text):
            owner, text = _without_owner(text[verb.end() :].strip())
            subject = owner or subject
            parts += map(_listed_part, _items(text))
        else:
            parts += map(_part, _split(_FURTHER_QUESTION, text))
    if not parts:  # All of it looked like an exclusion, so none of it is one.
        parts, exclusions = [_part(query)], []
    distinct = _with_hints(tuple(dict.fromkeys(parts))[:_MOST_PARTS], look_for)
    return Instruction(subject, distinct, tuple(map(_listed_part, exclusions[:_MOST_PARTS])))


def _without_exclusions(sentence: str) -> tuple[str, list[str]]:
    """The sentence without clauses such as "ignore X", and each X."""
    wanted, unwanted = [], []
    for clause in re.split(_CLAUSE_END, sentence.strip(" .。!！;；")):
        is_question = clause.endswith(("?", "？"))
        if not is_question and (match := re.fullmatch(_LEAVES_OUT, clause)):
            unwanted += _split(_ALTERNATIVES, match[match.lastgroup or 0])
        elif clause:
            wanted.append(clause)
    return "，".join(wanted), unwanted


def _without_owner(text: str) -> tuple[str, str]:
    """The owner and the rest: ("Alice", "plans") for "Alice's plans"."""
    match = re.match(_OWNER, text)
    if match is None:
        return "", text
    return (match[1] or match[2] or "").strip(), text[match.end() :]


def _items(listing: str) -> list[str]:
    """The items of a list. Only its last "and" separates: "a, b and c, d and e" has four."""
    *first, last = re.split(_COMMA, listing)
    if not re.search(r"(?:, and|, as well as|，以及)[^,，、]+$", listing):
        return _with_terms([*first, *re.split(_AND, last)])
    return _with_terms([*first, last])


def _listed_part(item: str) -> Part:
    return _part(re.sub(f"^(?:{_POSSESSIVE})", "", item))


def _part(text: str) -> Part:
    return Part(text[:1].upper() + text[1:], _searches(text))


def _with_hints(parts: tuple[Part, ...], look_for: Sequence[str]) -> tuple[Part, ...]:
    """The parts with `look_for` added: to the only part, or else as a part of its own."""
    if not look_for:
        return parts
    if len(parts) == 1:
        return (parts[0]._replace(hints=tuple(dict.fromkeys(look_for))),)
    title = shorten(", ".join(look_for), _TITLE_CHARS)
    return (*parts, Part(title, (look_for[0],), tuple(look_for)))


def _searches(text: str) -> tuple[str, ...]:
    """The texts to search for: `text`, and each alternative that it lists."""
    listed = [piece for piece in _split(_ALTERNATIVES, text) if _names_a_topic(piece)]
    return tuple(dict.fromkeys([text, *listed]))[:_MOST_PARTS]


def _names_a_topic(text: str) -> bool:
    return not all(term.is_framing for term in Question.parse(text).terms)


def _split(separator: str, text: str) -> list[str]:
    return _with_terms(re.split(separator, text))


def _with_terms(pieces: Sequence[str]) -> list[str]:
    """The pieces, trimmed, that have more than stop words."""
    return [piece.strip() for piece in pieces if Question.parse(piece).terms]

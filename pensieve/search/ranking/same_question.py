"""Whether two wordings ask the same: the one test for routes, models and repeated questions."""

import re
from collections.abc import Collection
from functools import lru_cache

from pensieve.record import Record
from pensieve.search.ranking import weights
from pensieve.text.question import Question


class _Cue(Record):
    """A pattern that is tried only if one of `words` is present, since it is slow to compile."""

    words: str  # Or parts of words.
    pattern: str = ""  # By default, any of those words.

    def find(self, text: str) -> str:
        words = self.words.split()
        if not any(word in text for word in words):
            return ""
        match = re.search(self.pattern or rf"\b(?:{'|'.join(words)})\b", text)
        return match[0] if match else ""


_BEFORE = _Cue("before prior 前", r"\bbefore\b|\bprior to\b|之前|以前|前(?=[要需应该，的]|$)")
_AFTER = _Cue("after 后", r"\bafter\b|之后|以后|后(?=[要需应该，的]|$)")
_WITHOUT, _OFF, _DOWN = _Cue("without"), _Cue("off"), _Cue("down")
# Pairs of opposites. Search ignores them as stop words, but they change what a question means.
_OPPOSITES = (
    (_BEFORE, _AFTER),
    (_Cue("with"), _WITHOUT),
    (_Cue("turn switch", r"\b(?:turn|switch)\w* (?:\w+ ){0,3}on\b"), _OFF),
    (_Cue("up"), _DOWN),
    (_Cue("above over more"), _Cue("below under less fewer")),
)
# These make a different question even if the other wording has neither of the pair.
_NEVER_IMPLIED = (_BEFORE, _AFTER, _WITHOUT, _OFF, _DOWN)
_NEGATION = _Cue(
    "no never nt n't n’t 不 没 别",
    r"\b(?:not|no|never|cannot|cant|dont|doesnt|isnt|wont)\b|n['’]t\b|[不没别]",
)
_NOT_A_NEGATION = r"(\w)[不没]\1|\bor not\b|[区分级类特识性]别|别[名人的]"
_KINDS = {
    "why": _Cue("why 为", r"\bwhy\b|为什么|为何|为啥"),
    "when": _Cue("when 时", r"(?:^|, )when\b(?! (?:i|we|you|a|an|the)\b)|什么时候|何时"),
    "who": _Cue("who 谁", r"\bwho\b|谁"),
    "duration": _Cue("how 多", r"\bhow (?:long|old|soon|fast)\b|多久"),
    "amount": _Cue("how 多", r"\bhow (?:many|much|often|big|large|small|far|high)\b|多少|多大"),
    "how": _Cue("how where 怎 如何 哪", r"\bhow\b|\bwhere\b|怎么|如何|怎样|哪里|哪儿"),
    # This one may ask what any of the others asks.
    "what": _Cue(
        "what 什么是", r"^what(?:'s| is| are)\b(?!.*\b(?:steps|process|procedure)\b)|什么是"
    ),
}
_ASKS_HOW = r"(?i)\b(?:steps|process|procedure)\b(?= (?:for|to|of)\b|\W*$)|(?<=的)(?:步骤|流程)"
_DIRECTION = r"\bfrom (?:\w+ )?(\w+) (?:\w+ )?to\b"


class _Qualifiers(Record):
    """What a question's stop words say: its opposites, negation, question word and direction."""

    sides: frozenset[_Cue]  # Those of _OPPOSITES that it says.
    negated: bool
    kind: str  # A key of _KINDS, or "".
    origins: frozenset[str]  # What follows "from" in "from … to …".


def same_question(
    asked: Question, known: str, *, about: Collection[str] = (), in_answer: Collection[str] = ()
) -> float:
    """Return how nearly `asked` is `known` in other words, from 0 to 1; 0 if it is another question.

    `about` are the terms of the known answer's title and tags, and `in_answer` those of its text. A
    rewording may add such terms, or drop some of the known question's, but not much of both.
    """
    if asked.text.casefold().strip("?？. ") == known.casefold().strip("?？. "):
        return 1.0
    new, old = _without_how(asked), _without_how(asked.parse_other(known))
    qualifiers = _qualifiers(new.text), _qualifiers(old.text)
    if not (new.terms and old.terms) or _conflict(*qualifiers):
        return 0.0
    familiar = old.as_indexed.union(about)
    if any(not term.credit(new.as_indexed) for term in old.names):
        return 0.0
    for name in new.names:
        if not name.credit(old.as_indexed if name.word[0].isdigit() else familiar):
            return 0.0
    kept, covered = old.coverage(new.as_indexed), new.coverage(familiar)
    drops_a_word, adds_a_word = old.missing(new.as_indexed), new.missing(familiar)
    kinds = {one.kind for one in qualifiers} - {""}
    if new.missing(familiar.union(in_answer)) or (len(kinds) > 1 and drops_a_word):
        return 0.0
    if adds_a_word and drops_a_word and kept * covered < weights.REWORDING_MIN_PRODUCT:
        return 0.0
    if kept < weights.REWORDING_MIN_KEPT or covered < weights.REWORDING_MIN_KNOWN:
        return 0.0
    return (kept + covered) / 2 * 0.99


def _without_how(question: Question) -> Question:
    """Return the question without words such as "the steps to", which only ask how."""
    words = set(re.findall(_ASKS_HOW, question.text))
    return question._replace(terms=tuple(term for term in question.terms if term.word not in words))


def has_the_other_order(question: str, text: str) -> bool:
    """Whether `text` says only "after" where the question says "before", or the reverse.

    Search ignores both words, so it would take the steps before a task for those after it.
    """
    order = {_BEFORE, _AFTER}
    asked = _qualifiers(question).sides & order
    told = asked and _qualifiers(text).sides & order
    return bool(told) and asked.isdisjoint(told)


def qualifier_words(text: str) -> list[str]:
    """Return the stop words of `text` that change its meaning, such as "before", "without" and "not"."""
    text = text.casefold()
    found = [word for cue in _NEVER_IMPLIED if (word := cue.find(text))]
    return [*found, "not"] if _is_negated(text) else found


def _is_negated(text: str) -> bool:
    return bool(_NEGATION.find(text) and _NEGATION.find(re.sub(_NOT_A_NEGATION, "", text)))


@lru_cache(maxsize=1024)
def _qualifiers(text: str) -> _Qualifiers:
    text = text.casefold().strip("?？.。 ")
    sides = {cue for pair in _OPPOSITES for cue in pair if cue.find(text)}
    kind = next((kind for kind, cue in _KINDS.items() if cue.find(text)), "")
    origins = re.findall(_DIRECTION, text) if "from" in text else []
    return _Qualifiers(frozenset(sides), _is_negated(text), kind, frozenset(origins))


def _conflict(one: _Qualifiers, other: _Qualifiers) -> bool:
    """Whether the qualifiers alone make two questions different."""
    unshared = one.sides ^ other.sides
    opposed = any(map(unshared.issuperset, _OPPOSITES))
    if opposed or unshared.intersection(_NEVER_IMPLIED) or one.negated != other.negated:
        return True
    if one.origins and other.origins and one.origins != other.origins:
        return True
    return len({one.kind, other.kind} - {"", "what"}) > 1

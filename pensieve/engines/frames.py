"""Shallow grammar, enough to tell when one statement repeats another and when it replaces it.

A wrong "was" is worse than a missed one, so a replacement needs a signal: a word of change, a negation, or a
relation that has one value at a time. Statements with none stand side by side, newest first.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from pensieve.text.terms import content_terms, overlap

PREFERS, LIVES, WORKS, REPORTS, USES, IS = "prefers", "lives", "works", "reports", "uses", "is"
_RELATIONS = {
    PREFERS: r"prefers?|preferred|likes?|loves?|enjoys?|wants|drinks|dislikes|hates"
    r"|喜欢|偏好|偏爱|爱[喝吃]",
    LIVES: r"lives? in|living in|(?:is|are) (?:now )?based in|(?:moved|relocated)(?: back)?(?= to| from)"
    r"|住在|搬[到去]了?",
    WORKS: r"works? (?:at|for)|(?:is )?(?:employed|working) (?:by|at|for)|就职于|入职了?",
    REPORTS: r"reports? to|is managed by|汇报给",
    USES: r"uses?|using|runs? on|switched|migrated|changed|使用|改用|换成|改为",
    IS: r"is|are|has|have|costs?|expires?|takes?|runs?|starts?|是|为",
}
_RELATION = re.compile(
    "|".join(f"(?<![a-z])(?P<{name}>{words})(?![a-z])" for name, words in _RELATIONS.items()),
    re.IGNORECASE,
)
_CHANGE = re.compile(
    r"(?i)\b(now|nowadays|these days|no longer|any ?more|instead|switched|changed|moved|relocated|migrated|stopped|quit"
    r"|gave up|from now on|as of|currently)\b|现在|如今|目前|不再|改[为成用]|换成|搬[到去]"
)
_NEGATION = re.compile(
    r"(?i)\b(not|no|never|cannot|stopped|quit|gave up|dislikes|hates)\b|n['’]t\b|[不没]"
)
_FORMER = re.compile(
    r"(?i)\b(?:instead of|rather than|over|, not)\b(.*?)(?=\bfor\b|$)|\bfrom\b(.*?)\bto\b|而不是(.*)"
)
_FILLER = re.compile(
    r"(?i)\b(really|still|again|always|definitely|strongly|usually|actually|said|says|mentioned|confirmed|that"
    r"|(?:since|in|as of) (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*(?: \d{4})?)\b"
    r"|仍然|还是|依然|非常|[很更]"
)
# Grammar words that the tokenizer drops but that change what a statement means.
_PIVOTS = re.compile(
    r"(?i)\b(before|after|above|below|under|off|only|must|may|should|until|more|[A-Z]\b(?<![aAI]))\b"
)
_VALUE = re.compile(r"\d|(?i:\b(?:mon|tues|wednes|thurs|fri|satur|sun)day)|\s[A-Z]")
_SETTING = re.compile(r"(?i)\b(?:for|when|in|at|as|on|during)\b(.*)")


class Frame(NamedTuple):
    subject: tuple[str, ...]
    relation: str
    value: tuple[str, ...]
    former: frozenset[str]  # What it says has been given up: "instead of tea".
    setting: frozenset[str]  # Where it applies: "for status updates".
    pivots: frozenset[str]
    negated: bool
    changes: bool
    specific: bool  # The value is a number, a weekday or a name.

    @property
    def terms(self) -> tuple[str, ...]:
        return (*self.subject, *self.value)

    @property
    def about(self) -> tuple[str, ...]:
        return self.subject if self.relation else self.terms[:1]


@lru_cache(maxsize=32768)
def frame(text: str) -> Frame:
    text = _FILLER.sub(" ", text.partition("\n")[0])
    matches = list(_RELATION.finditer(text))
    # "Alice has moved to Leeds" is about where she lives, not about what she has.
    match = next(
        (m for m in matches[:2] if m.lastgroup != IS and m.start() - matches[0].end() < 12), None
    )
    match = match or next(iter(matches), None)
    before, after = (text[: match.start()], text[match.end() :]) if match else ("", text)
    former = " ".join("".join(groups) for groups in _FORMER.findall(after))
    after = _FORMER.sub(" ", after) if match else after
    setting = _SETTING.search(after)
    return Frame(
        subject=_terms(before),
        relation=match.lastgroup or "" if match else "",
        value=_terms(after),
        former=frozenset(_terms(former)),
        setting=frozenset(_terms(setting[1]) if setting else ()),
        pivots=frozenset(word.lower() for word in _PIVOTS.findall(text)),
        negated=_NEGATION.search(_FORMER.sub(" ", text)) is not None,
        changes=_CHANGE.search(text) is not None,
        specific=_VALUE.search(after) is not None,
    )


def repeats(one: Frame, other: Frame) -> bool:
    """The same words in the same order, but for filler and at most one detail in five."""
    if (one.relation, one.negated, one.pivots) != (other.relation, other.negated, other.pivots):
        return False
    short, long = sorted((one.terms, other.terms), key=len)
    if (
        not short
        or len(short) < 0.8 * len(long)
        or (one.former and other.former and one.former != other.former)
    ):
        return False
    extra = set(long) - set(short)
    return tuple(term for term in long if term not in extra) == short and not any(
        t[0].isdigit() for t in extra
    )


def replaces(new: Frame, old: Frame, *, only_candidate: bool) -> bool:
    """Whether `new`, said later, ends what `old` said. `only_candidate`: it has no rival in its relation."""
    if new.about != old.about[: len(new.about)] and new.about[: len(old.about)] != old.about:
        return False
    if new.negated != old.negated:
        mine, theirs = set(new.terms), set(old.terms)
        return bool(new.value) and (new.value == old.value or (mine <= theirs and len(mine) > 1))
    if new.subject != old.subject or new.negated or new.value == old.value:
        return False
    if new.former & (set(old.value) - set(new.value)):
        return new.changes or new.relation == old.relation
    return _same_slot(new, old) and _displaces(new, old, only_candidate)


def related(one: Frame, other: Frame) -> bool:
    """Whether two statements belong in one observation."""
    if one.subject == other.subject and one.relation not in ("", IS) and _same_slot(one, other):
        return True
    alike = (
        one.about == other.about and overlap(frozenset(one.terms), frozenset(other.terms)) >= 0.6
    )
    return alike or replaces(one, other, only_candidate=False)


def _same_slot(new: Frame, old: Frame) -> bool:
    switched = new.changes and new.relation == USES and old.relation in (PREFERS, IS)
    return bool(new.relation) and (new.relation == old.relation or switched)


def _displaces(new: Frame, old: Frame, only_candidate: bool) -> bool:
    if set(new.value) <= set(old.value) or set(old.value) <= set(new.value):
        return False  # More or less detail, not another value.
    if new.relation in (LIVES, WORKS, REPORTS):
        return True
    if new.relation == IS:
        one_word = len(new.value) == len(old.value) and len(set(new.value) - set(old.value)) == 1
        numbers = all(any(term[0].isdigit() for term in f.value) for f in (new, old))
        named = len(new.subject) > 1 and new.specific and old.specific
        return (one_word and (named or (numbers and len(new.value) > 1))) or (
            new.changes and named and only_candidate
        )
    if new.setting and old.setting:
        return overlap(new.setting, old.setting) >= 0.5 and (new.changes or new.relation == PREFERS)
    alike = bool(set(new.value) & set(old.value))
    return new.changes and (
        alike or (only_candidate and not new.former and len(new.value) <= len(old.value) + 1)
    )


def _terms(text: str) -> tuple[str, ...]:
    return tuple(content_terms(_NEGATION.sub(" ", _CHANGE.sub(" ", text)))) or tuple(
        re.findall(r"[^\W\x00-\x7f]", text)
    )

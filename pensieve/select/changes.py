"""When one statement repeats another, and when it certainly replaces it.

A wrong "Was:" is worse than a missed one, because two statements that merely stand side by side are
still shown newest first. So there are only two cases: the new statement names the old value, or it
is the same statement about the same thing with one value changed.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from pensieve.text.languages import CJK
from pensieve.text.terms import content_terms

_CHANGE_VERB = r"\b(?:switched|changed|moved|relocated|migrated)\b|[改换][为成用]|搬[到去]"
_NOW = r"\b(?:now|currently)\b|现在|目前"
_NO_LONGER = r"\bno longer\b|\bany ?more\b|不再"
_INSTEAD = (
    r"(?:\binstead of\b|\brather than\b|,\s*not\b|而不是|，不是)([^,;，；]+?)(?=\bfor\b|[,;，；]|$)"
)
_FROM_TO = r"\bfrom\b(.{1,60}?)\bto\b|从(.{1,30}?)(?:[改换][为成用]|搬[到去])"
_NEGATION = r"\b(?:(?:do|does) )?(?:not|never)\b|\b(?:do|does)n['’]t\b|n['’]t\b|不"
_EMPHASIS = r"\b(?:really|still|again)\b|仍然|依然"
_PAST = r"\b(?:was|were|had|did)\b|^\S+(?: [A-Z]\S*)? [a-z]+ed\b|[了过曾]"
_IS = ("is", "are", "是", "为")
_ONE_AT_A_TIME = r"(?:lives? in|works? at|reports? to|住 在)$"
_PREFERS = r"(?:prefers?|偏 好)$"
_TOKEN = rf"[$€£¥]?\d+(?:[.,:-]\d+)*|[{CJK}]|[^\W\d_{CJK}][^\W{CJK}]*(?:[-.][^\W{CJK}]+)*|%"
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?"
_LONGEST = 400


class Wording(NamedTuple):
    tokens: tuple[str, ...]  # As written, without emphasis, "now" or negation.
    negated: bool
    announces: bool  # It says that something has changed.
    former: frozenset[str]  # The terms of what it says has been given up.
    terms: tuple[str, ...]  # Its other terms.
    past: bool  # It tells what happened, which nothing later undoes.

    @property
    def key(self) -> tuple[object, ...]:
        """Equal for statements that repeat each other."""
        return self.negated, *map(str.casefold, self.tokens)


@lru_cache(maxsize=32768)
def wording(text: str) -> Wording:
    def has(pattern: str) -> bool:
        return re.search(pattern, text, re.IGNORECASE) is not None

    is_short = len(text) <= _LONGEST and "\n" not in text
    if not is_short:
        return Wording((" ".join(text.split()),), False, False, frozenset(), (), True)
    giving_up = f"{_INSTEAD}|{_FROM_TO}" if has(_CHANGE_VERB) else _INSTEAD
    given_up = [
        match[match.lastindex or 0] for match in re.finditer(giving_up, text, re.IGNORECASE)
    ]
    rest = re.sub(giving_up, " ", text, flags=re.IGNORECASE)
    negation = f"{_NO_LONGER}|{_NEGATION}"
    negated = re.search(f"(?i){negation}", rest) is not None
    dropped = f"(?i){_NOW}|{_EMPHASIS}" + (f"|{negation}" if negated else "")
    terms = tuple(content_terms(re.sub(dropped, "", rest)))
    return Wording(
        tokens=tuple(re.findall(_TOKEN, re.sub(dropped, "", text))),
        negated=negated,
        announces=bool(given_up) or has(f"{_CHANGE_VERB}|{_NOW}|{_NO_LONGER}"),
        former=frozenset(content_terms(" ".join(given_up))) - frozenset(terms),
        terms=terms,
        past=re.search(_PAST, text) is not None,
    )


def repeats(one: str, other: str) -> bool:
    return one == other or (wording(one).key == wording(other).key and bool(wording(one).tokens))


def replaces(new: str, old: str) -> bool:
    """Whether `new`, said later, certainly ends what `old` said."""
    now, before = wording(new), wording(old)
    if now.negated != before.negated:
        return bool(now.terms) and now.terms == before.terms and not before.past
    return not now.negated and (
        _names_the_old_value(now, before) or _changes_one_value(now, before)
    )


def quantities(text: str) -> set[str]:
    """Its numbers that measure something, each with its unit."""
    tokens = re.findall(_TOKEN, text)
    return {
        " ".join(tokens[at : at + 2]).casefold()
        for at in range(len(tokens))
        if _is_quantity(tokens[at : at + 1], tokens[at + 1 : at + 2])
    }


def _names_the_old_value(now: Wording, before: Wording) -> bool:
    if not now.former or not now.former <= set(before.terms):
        return False
    if before.past and not before.announces:
        return False
    # The old statement has the same subject, and beside the value little but its verb.
    rest = set(before.terms) - now.former
    same_subject = before.terms[0] in now.terms or rest <= set(now.terms)
    unexplained = rest - set(now.terms)
    return bool(rest) and same_subject and len(unexplained) <= (1 if _is_spaced(before) else 3)


def _changes_one_value(now: Wording, before: Wording) -> bool:
    head = _shared(now.tokens, before.tokens)
    tail = _shared(now.tokens[head:][::-1], before.tokens[head:][::-1])
    new, old = (w.tokens[head : len(w.tokens) - tail] for w in (now, before))
    if not (head and new and old) or max(len(new), len(old)) > 4 or now.past or before.past:
        return False
    subject, after = now.tokens[:head], now.tokens[len(now.tokens) - tail :]
    opening = " ".join(subject).casefold()
    if _is_quantity(new, after) and _is_quantity(old, after):
        return len(subject) > 1 and not _is_a_label(subject, after)
    if re.search(_PREFERS, opening):
        return after[:1] == ("for",) or (now.announces and not after and len(new) == len(old))
    if re.search(_ONE_AT_A_TIME, opening):
        return not after and _is_name(new) and _is_name(old)
    # An attribute, such as "the release day", and not just a name, is something.
    verb = next((at for at, token in enumerate(subject) if token in _IS), 0)
    if after or verb < 2 or all(token[0].isupper() for token in subject[:verb]):
        return False
    between = len(subject) - verb - 1
    if between <= 1 and all(re.fullmatch(_WEEKDAY, value[0].casefold()) for value in (new, old)):
        return True
    numbers = all(len(value) == 1 and value[0][0].isdigit() for value in (new, old))
    names = _is_spaced(now) and _is_name(new) and _is_name(old) and subject[verb] == "is"
    return not between and (numbers or names)


def _is_a_label(subject: Sequence[str], after: Sequence[str]) -> bool:
    """In "ticket 4411 needs a review" the number names the thing, and is followed by no unit."""
    before_number = subject[-1]
    if not before_number.isascii():
        return before_number in "号单口第" or not after
    is_noun = before_number[0].isupper() or (
        before_number[-1] != "s" and bool(list(content_terms(before_number)))
    )
    return is_noun and before_number.casefold() != "every"


def _is_quantity(value: Sequence[str], after: Sequence[str]) -> bool:
    """A sum of money, a time of day, or a number with a unit. Not a port, a version or a year."""
    number, unit = value[0], "".join([*value[1:], *after][:1])
    if len(value) > 2 or not number[-1].isdigit() or number[0].isalpha():
        return False
    if not number[0].isdigit() or ":" in number:
        return True
    if re.fullmatch(r"(19|20)\d\d", number) or unit.istitle():
        return False
    return unit == "%" or bool(unit and not unit.isascii()) or bool(list(content_terms(unit)))


def _is_name(value: Sequence[str]) -> bool:
    return all(token[0].isupper() or not token.isascii() for token in value)


def _is_spaced(found: Wording) -> bool:
    return not any(len(token) == 1 and not token.isascii() for token in found.tokens)


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    """How many tokens they start with alike."""
    differing = (
        at
        for at, (a, b) in enumerate(zip(one, other, strict=False))
        if a.casefold() != b.casefold()
    )
    return next(differing, min(len(one), len(other)))

"""Deciding whether one statement repeats another, or certainly replaces it.

A wrong "Was:" is worse than a missed one, because two statements that merely stand side by side are
still shown newest first. So there are only two cases: the new statement names the old value, or it
is the same statement about the same thing with one value changed.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from pensieve.record import Record
from pensieve.text.languages import CJK
from pensieve.text.terms import content_terms, is_stop_word, stem

_LONGEST = 400  # Characters. A longer statement replaces nothing.
_VALUE_TOKENS = 4
# How many terms an old statement may have beside its subject and value: enough for one verb. In
# Chinese, one word gives up to three character pairs.
_VERB_TERMS, _VERB_PAIRS = 1, 3

_CHANGE_VERB = r"\b(?:switched|changed|moved|relocated|migrated)\b|[改换][为成用]|搬[到去]"
_NOW = r"\b(?:now|currently)\b|现在|目前"
_NO_LONGER = r"\bno longer\b|\bany ?more\b|不再"
_INSTEAD = (
    r"(?:\binstead of\b|\brather than\b|,\s*not\b|而不是|，不是)([^,;，；]+?)(?=\bfor\b|[,;，；]|$)"
)
_FROM_TO = r"\bfrom\b(.{1,60}?)\bto\b|从(.{1,30}?)(?:[改换][为成用]|搬[到去])"
_AUXILIARY = r"\b(?:ha(?:s|ve)|just|the)\b|已经?|的"
_NEGATION = r"\b(?:(?:do|does) )?(?:not|never)\b|\b(?:do|does)n['’]t\b|n['’]t\b|不"
_EMPHASIS = r"\b(?:really|still|again)\b|仍然|依然"
_PAST = r"\b(?:was|were|had|did)\b|^\S+(?: [A-Z]\S*)? [a-z]+ed\b|[了过曾]"
_ONE_OF_SEVERAL = r"^(?:an?|one|another|some)\b|\b(?:also|too)\b|也"
_IS = ("is", "are", "是", "为")
_ONE_AT_A_TIME = r"(?:lives? in|works? at|reports? to|住 在)$"
_PREFERS = r"(?:prefers?|偏 好)$"
_TOKEN = r"[$€£¥]?\d+(?:[.,:-]\d+)*|[{0}]|[^\W\d_{0}][^\W{0}]*(?:[-.][^\W{0}]+)*|%"
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?"

Tokens = tuple[str, ...]


class Wording(Record):
    """A statement parsed for comparison with others."""

    tokens: Tokens  # As written, without emphasis, "now" or negation.
    negated: bool = False
    reports_change: bool = False  # It says that something has changed.
    former: frozenset[str] = frozenset()  # The terms of the old value that it gives up.
    terms: tuple[str, ...] = ()  # Its other terms.
    past: bool = False  # It reports a past event, which nothing later undoes.

    @property
    def key(self) -> tuple[object, ...]:
        """A value that is equal for statements that repeat each other."""
        return self.negated, *map(str.casefold, self.tokens)


class _Swap(Record):
    """Two statements as their common start and end, and the tokens between that differ."""

    before: Tokens
    new: Tokens
    old: Tokens
    after: Tokens


@lru_cache(maxsize=32768)
def wording(text: str) -> Wording:
    """Parse a statement. A long or multi-line one gets a wording that replaces nothing."""
    if len(text) > _LONGEST or "\n" in text:
        return Wording((" ".join(text.split()),), past=True)
    giving_up = f"(?i){_INSTEAD}|{_FROM_TO}" if _has(_CHANGE_VERB, text) else f"(?i){_INSTEAD}"
    given_up = [match[match.lastindex or 0] for match in re.finditer(giving_up, text)]
    rest = re.sub(giving_up, " ", text)
    negation = f"{_NO_LONGER}|{_NEGATION}"
    negated = _has(negation, rest)
    dropped = f"(?i){_NOW}|{_EMPHASIS}" + (f"|{negation}" if negated else "")
    terms = tuple(content_terms(re.sub(dropped, "", rest)))
    return Wording(
        tokens=_tokens(re.sub(dropped, "", text)),
        negated=negated,
        reports_change=bool(given_up) or _has(f"{_CHANGE_VERB}|{_NOW}|{_NO_LONGER}", text),
        former=frozenset(content_terms(" ".join(given_up))) - frozenset(terms),
        terms=terms,
        past=re.search(_PAST, text) is not None,
    )


def repeats(one: str, other: str) -> bool:
    """Whether two statements are the same but for case, punctuation, emphasis and "now"."""
    return one == other or (wording(one).key == wording(other).key and bool(wording(one).tokens))


def replaces(new: str, old: str) -> bool:
    """Whether the later statement `new` certainly makes `old` out of date."""
    now, before = wording(new), wording(old)
    if not (now.terms and before.terms) or _is_question(new) or _is_question(old):
        return False
    if now.negated != before.negated:
        return not before.past and _stems(now.tokens) == _stems(before.tokens)
    if now.negated:
        return False
    if now.former:
        return _names_the_old_value(new, old)
    return not _has(_ONE_OF_SEVERAL, new) and _changes_one_value(now, before)


def quantities(text: str) -> set[str]:
    """Return the amounts in `text`, each with its unit, such as "256 kb"."""
    tokens = _tokens(text)
    return {
        " ".join(tokens[at : at + 2]).casefold()
        for at in range(len(tokens))
        if _is_quantity(tokens[at : at + 2])
    }


def swapped_subject(one: str, other: str) -> str:
    """Return the word that names the subject of `one`, if `other` has another there, or else "".

    That is "4411" for "Ticket 4411 is open" and "Ticket 4412 is closed".
    """
    mine, theirs = wording(one).tokens, wording(other).tokens
    at = _common_prefix(mine, theirs)
    if not _common_prefix(mine[at + 1 :], theirs[at + 1 :]):
        return ""
    are_names = all(word[0].isupper() or word[0].isdigit() for word in (mine[at], theirs[at]))
    in_opening_name = all(word[0].isupper() for word in mine[1:at])
    follows_the_article = at == 1 and mine[0].casefold() == "the"
    if is_stop_word(mine[at]) or is_stop_word(theirs[at]):
        return ""
    return mine[at] if (are_names and in_opening_name) or follows_the_article else ""


# The new statement names the old value


def _names_the_old_value(new: str, old: str) -> bool:
    """Whether `new` gives up the value that `old` states, with "from … to" or "instead of"."""
    now, before = wording(new), wording(old)
    if not now.former <= set(before.terms) or (before.past and not before.reports_change):
        return False
    purposes = re.findall(r"\bfor\b([^,;]+)", new)  # A change "for mail" ends nothing else.
    if not set(content_terms(" ".join(purposes))) <= set(before.terms):
        return False
    if change := re.search(_FROM_TO, new, re.IGNORECASE):
        return _is_what_changed(new[: change.start()], now, before)
    swap = _swap(wording(re.sub(f"(?i){_INSTEAD}", " ", new)), before)
    differs_in_the_value = set(content_terms(" ".join(swap.old))) <= now.former
    return bool(swap.before and swap.old) and differs_in_the_value


def _is_what_changed(opening: str, now: Wording, before: Wording) -> bool:
    """Whether `before` states the old value of the subject named in `opening`.

    `opening` is the text of the new statement up to its "from … to …".
    """
    subject = _stems(_tokens(re.sub(f"(?i){_CHANGE_VERB}|{_AUXILIARY}|{_NOW}", " ", opening)))
    if not subject or not set(subject) <= set(_stems(before.tokens)):
        return False
    if _has(r"\b(?:moved|relocated)\b", opening) and not _is_where_it_is(now.former, before):
        return False
    unexplained = set(before.terms) - now.former - set(now.terms)
    return len(unexplained) <= (_VERB_TERMS if _is_spaced(before.tokens) else _VERB_PAIRS)


def _is_where_it_is(value: frozenset[str], before: Wording) -> bool:
    """Whether a move can end `before`: true of "lives in Paris", but not of "likes Paris"."""
    for word, following in pairwise(before.tokens):
        if value.intersection(content_terms(following)):
            return is_stop_word(word) or stem(word) == stem("use") or stem(word) in before.terms[2:]
    return False


# The same statement with one value changed


def _changes_one_value(now: Wording, before: Wording) -> bool:
    """Whether two statements differ only in one value, of an attribute that has just one."""
    swap = _swap(now, before)
    if now.past or before.past or not (swap.before and swap.new and swap.old):
        return False
    if max(len(swap.new), len(swap.old)) > _VALUE_TOKENS:
        return False
    if _is_quantity(swap.new + swap.after) and _is_quantity(swap.old + swap.after):
        return _changes_an_amount(swap)
    opening = " ".join(swap.before).casefold()
    if re.search(_PREFERS, opening):
        return _changes_a_preference(swap, reports_change=now.reports_change)
    if re.search(_ONE_AT_A_TIME, opening):
        return not swap.after and _is_name(swap.new + swap.old)
    return _changes_an_attribute(swap)


def _changes_a_preference(swap: _Swap, *, reports_change: bool) -> bool:
    """Whether a new preference replaces the old: both are "for" one purpose, or it says "now"."""
    if any(map(is_stop_word, swap.new + swap.old)):  # More than the preferred thing differs.
        return False
    if swap.after:
        return swap.after[0] == "for"
    return reports_change and len(swap.new) == len(swap.old)


def _changes_an_amount(swap: _Swap) -> bool:
    """Whether the two numbers measure the same thing."""
    if len(swap.before) < 2 or max(len(swap.new), len(swap.old)) > 2 or _is_a_label(swap):
        return False
    new, old = swap.new + swap.after, swap.old + swap.after
    has_same_unit = _stems(new[1:2]) == _stems(old[1:2])
    if not has_same_unit and swap.before[-1] not in _IS:  # "has 2 cats", "has 3 dogs"
        return False
    return _is_only_a_rate(new[2:])


def _is_only_a_rate(rest: Tokens) -> bool:
    """Whether the words after an amount are like "per key" or "a day", and not like "bags"."""
    if not _is_spaced(rest):
        return len(rest) == 1  # The second character of the unit.
    for previous, word in pairwise(("", *rest)):
        if word in _IS or word[-1].isdigit():
            return False
        if not (_is_connective(word) or _is_connective(previous)):
            return False
    return True


def _is_connective(word: str) -> bool:
    return word == "per" or is_stop_word(word)


def _changes_an_attribute(swap: _Swap) -> bool:
    """Whether "the X is …" gets a new weekday, number or name. X may not be a mere name."""
    verb = next((at for at, token in enumerate(swap.before) if token in _IS), 0)
    attribute, between = swap.before[:verb], swap.before[verb + 1 :]
    if swap.after or len(attribute) < 2 or all(token[0].isupper() for token in attribute):
        return False
    values = swap.new + swap.old
    if all(re.fullmatch(_WEEKDAY, value.casefold()) for value in values):
        return between in ((), ("on",))
    if between:
        return False
    are_numbers = len(values) == 2 and all(value[0].isdigit() for value in values)
    are_names = swap.before[verb] == "is" and _is_spaced(values) and _is_name(values)
    return are_numbers or are_names


def _is_a_label(swap: _Swap) -> bool:
    """Whether the number identifies a thing, as in "ticket 4411 needs a review"."""
    word = swap.before[-1]
    if not word.isascii():
        return word in "号单口第" or not swap.after
    is_noun = word[0].isupper() or not (word.endswith("s") or is_stop_word(word))
    return is_noun and word.casefold() != "every"


def _is_quantity(tokens: Tokens) -> bool:
    """Whether the tokens start with money, a time, or a number and unit, but not a port or year."""
    number, unit = tokens[0], "".join(tokens[1:2])
    if not number[-1].isdigit() or number[0].isalpha():
        return False
    if not number[0].isdigit() or ":" in number:
        return True
    if not unit or unit.istitle() or re.fullmatch(r"(19|20)\d\d", number):
        return False
    return not is_stop_word(unit)


# Tokens


def _swap(now: Wording, before: Wording) -> _Swap:
    head = _common_prefix(now.tokens, before.tokens)
    new, old = now.tokens[head:], before.tokens[head:]
    tail = _common_prefix(new[::-1], old[::-1])
    new_end, old_end = len(new) - tail, len(old) - tail
    return _Swap(now.tokens[:head], new[:new_end], old[:old_end], new[new_end:])


def _common_prefix(one: Sequence[str], other: Sequence[str]) -> int:
    """Return how many leading tokens are equal, ignoring case."""
    for at, (mine, theirs) in enumerate(zip(one, other, strict=False)):
        if mine.casefold() != theirs.casefold():
            return at
    return min(len(one), len(other))


def _tokens(text: str) -> Tokens:
    # The ranges take milliseconds to compile, so for other text one character stands in for them.
    unspaced = CJK if max(text, default="") >= CJK[0] else CJK[0]
    return tuple(re.findall(_TOKEN.format(unspaced), text))


@lru_cache(maxsize=32768)
def _stems(tokens: Tokens) -> Tokens:
    return tuple(map(stem, tokens))


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None


def _is_question(text: str) -> bool:
    return text.endswith(("?", "？"))


def _is_name(tokens: Tokens) -> bool:
    return all(token[0].isupper() or not token.isascii() for token in tokens)


def _is_spaced(tokens: Tokens) -> bool:
    return not any(len(token) == 1 and not token.isascii() for token in tokens)

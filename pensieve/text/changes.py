"""Whether one statement repeats another, or says in its own words that it replaces it.

A statement says so in two ways: it names the old value, or it denies the same words. Anything else
is for a reader to judge, since a wrong "Was:" is worse than two dated statements side by side.
"""

import re
from functools import lru_cache

from pensieve.record import Record
from pensieve.text.languages import CJK
from pensieve.text.lexicon import IRREGULAR_PAST
from pensieve.text.terms import content_terms, stem

_LONGEST = 400  # Characters. A longer statement replaces nothing.
# How many terms an old statement may have beside its subject and value: enough for one verb. In
# Chinese, one word gives up to three character pairs.
_VERB_TERMS, _VERB_PAIRS = 1, 3

_ASKS = ("?", "？")
_CHANGED_TO = "[改换][为成用]|搬[到去]"
_MOVED = r"\b(?:moved|relocated)\b"
_CHANGED = rf"\b(?:switched|changed|migrated|(?:up|down)graded)\b|{_MOVED}|{_CHANGED_TO}"
_FROM_TO = rf"\bfrom\b(.{{1,60}}?)\bto\b|从(.{{1,30}}?)(?:{_CHANGED_TO})"
_INSTEAD = (
    r"(?:\binstead of\b|\brather than\b|,\s*not\b|[而，]不是)([^,;，；]+?)(?=\bfor\b|[,;，；]|$)"
)
_NOW = r"\b(?:now|currently)\b|现在|目前"
_NO_LONGER = r"\bno longer\b|\bany ?more\b|不再"
_NEGATION = rf"{_NO_LONGER}|\b(?:do(?:es)? )?(?:not|never)\b|(?:\bdo(?:es)?)?n['’]t\b|不"
_DENIAL_END = r"了(?=\W*$)"  # A particle that may close a Chinese denial.
_EMPHASIS = r"\b(?:really|still|again)\b|仍然|依然"
_AUXILIARY = r"\b(?:ha(?:s|ve)|just|the)\b|已经?|的"
_PAST_VERB = rf"[a-z]+ed|{'|'.join(IRREGULAR_PAST)}"
_PAST = rf"\b(?:was|were|had|did)\b|^\S+(?: [A-Z]\S*)? (?:{_PAST_VERB})\b|[了曾]"
_TOKEN = r"[$€£¥]?\d+(?:[.,:-]\d+)*|[{0}]|[^\W\d_{0}][^\W{0}]*(?:[-.][^\W{0}]+)*|%"

Tokens = tuple[str, ...]


class ParsedStatement(Record):
    """A statement parsed for comparison with others."""

    tokens: Tokens  # As written, without emphasis, "now" or negation.
    stems: Tokens  # Of those tokens.
    negated: bool = False
    reports_change: bool = False  # It says that something has changed.
    former: frozenset[str] = frozenset()  # The terms of the old value that it gives up.
    terms: tuple[str, ...] = ()  # Its other terms.
    past: bool = False  # It reports a past event, which nothing later undoes.


@lru_cache(maxsize=32768)
def wording(text: str) -> ParsedStatement:
    """Parse a statement. A long or multi-line one gets a wording that replaces nothing."""
    if len(text) > _LONGEST or "\n" in text:
        whole = " ".join(text.split())
        return ParsedStatement((whole,), (whole.casefold(),))
    giving_up = f"(?i){_INSTEAD}|{_FROM_TO}" if _has(_CHANGED, text) else f"(?i){_INSTEAD}"
    given_up = [match[match.lastindex or 0] for match in re.finditer(giving_up, text)]
    rest = re.sub(giving_up, " ", text)
    negated = _has(_NEGATION, rest)
    dropped = f"(?i){_NOW}|{_EMPHASIS}" + (f"|{_NEGATION}|{_DENIAL_END}" if negated else "")
    terms = tuple(content_terms(re.sub(dropped, "", rest)))
    kept = tokens(re.sub(dropped, "", text))
    return ParsedStatement(
        tokens=kept,
        stems=tuple(map(stem, kept)),
        negated=negated,
        reports_change=bool(given_up) or _has(f"{_CHANGED}|{_NOW}|{_NO_LONGER}", text),
        former=frozenset(content_terms(" ".join(given_up))) - frozenset(terms),
        terms=terms,
        past=re.search(_PAST, text) is not None,
    )


def repeats(one: str, other: str) -> bool:
    """Whether two statements are the same but for case, punctuation, emphasis and "now"."""
    mine, theirs = wording(one), wording(other)
    if not mine.tokens or mine.stems != theirs.stems or mine.negated != theirs.negated:
        return one == other
    return list(map(str.casefold, mine.tokens)) == list(map(str.casefold, theirs.tokens))


def replaces(new: str, old: str) -> bool:
    """Whether the later statement `new` says that `old` is out of date."""
    now, before = wording(new), wording(old)
    if not (now.terms and before.terms) or new.endswith(_ASKS) or old.endswith(_ASKS):
        return False
    if now.negated != before.negated:
        return not before.past and now.stems == before.stems
    if now.negated or (before.past and not before.reports_change):
        return False
    return bool(now.former) and now.former.issubset(before.terms) and _names_the_old_value(new, old)


def terms_of_what_it_ends(text: str) -> list[str]:
    """Return terms that a statement has if this one names its value: the subject's, then the value's."""
    now = wording(text)
    if not now.former:
        return []
    opening = now.tokens[0].lower() if now.tokens else ""
    return [*content_terms(opening), *sorted(now.former)]


def tokens(text: str) -> Tokens:
    """Split a text into words, numbers and single CJK characters, as they are written."""
    # The ranges take milliseconds to compile, so for other text one character stands in for them.
    unspaced = CJK if max(text, default="") >= CJK[0] else CJK[0]
    return tuple(re.findall(_TOKEN.format(unspaced), text))


def shared_start(one: Tokens, other: Tokens) -> int:
    """Return how many leading tokens are equal, ignoring case."""
    same = [mine.casefold() == theirs.casefold() for mine, theirs in zip(one, other, strict=False)]
    return [*same, False].index(False)


@lru_cache(maxsize=32768)
def _names_the_old_value(new: str, old: str) -> bool:
    """Whether `new` gives up the value that `old` states, with "from … to" or "instead of"."""
    now, before = wording(new), wording(old)
    purposes = re.findall(r"\bfor\b([^,;]+)", new)  # A change "for mail" ends nothing else.
    if not set(content_terms(" ".join(purposes))) <= set(before.terms):
        return False
    change = re.search(_FROM_TO, new, re.IGNORECASE)
    if change is None:
        start, old_value = _difference(re.sub(f"(?i){_INSTEAD}", " ", new), old)
        return bool(start and old_value) and set(content_terms(" ".join(old_value))) <= now.former
    opening = new[: change.start()]
    if _has(_MOVED, opening) and not _has(r"\b(?:in|on|at|uses?)\b", old):
        return False  # A move ends "lives in Paris", but not "likes Paris".
    subject = set(map(stem, tokens(re.sub(f"(?i){_CHANGED}|{_AUXILIARY}|{_NOW}", " ", opening))))
    unexplained = set(before.terms) - now.former - set(now.terms)
    fits = len(unexplained) <= (_VERB_PAIRS if max(old) >= CJK[0] else _VERB_TERMS)
    return bool(subject) and subject <= set(before.stems) and fits


def _difference(new: str, old: str) -> tuple[Tokens, Tokens]:
    """Return two statements' shared start, and what `old` has between that and their shared end."""
    mine, theirs = wording(new).tokens, wording(old).tokens
    head = shared_start(mine, theirs)
    tail = shared_start(mine[head:][::-1], theirs[head:][::-1])
    return mine[:head], theirs[head : len(theirs) - tail]


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None

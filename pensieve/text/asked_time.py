"""Whether a question names a period, or asks about the past."""

import re
from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING

from pensieve.text.dates import MONTH_WORDS

if TYPE_CHECKING:
    from pensieve.text.periods import DatePhrase

# Most texts have none of these, and are spared the grammar, which takes milliseconds to load.
_TIME_PARTS = (
    "19 20 q1 q2 q3 q4 quarter half ago day week month year night morning afternoon evening tomorrow "
    "天 日 周 月 年 晚 星期 礼拜 季度"
).split()
_PAST_PARTS = "previous former original past use before earlier 前 原 曾".split()
_FORMERLY = (
    r"(?i)\b(?:previous(?:ly)?|former(?:ly)?|originally|in the past|(?<!is )(?<!are )used to)\b"
    r"|\b(?:did|was|were)\b.{0,200}\b(?:before|earlier|use to)\b|[以之先]前|原[来先本]|曾经"
)


def is_about_time(question: str) -> bool:
    """Whether a question names a period, or asks for the past."""
    return asks_for_the_past(question) or named_in(question, date.today()) is not None


def asks_for_the_past(question: str) -> bool:
    """Whether a question asks how things were before they changed."""
    may_ask = any(part in question.lower() for part in _PAST_PARTS)
    return may_ask and re.search(_FORMERLY, question) is not None


@lru_cache(maxsize=256)
def named_in(text: str, today: date | None) -> "DatePhrase | None":
    """Return the first period in `text`. Phrases such as "last week" need `today`."""
    lower = text.lower()
    has_a_month = not set(re.findall("[a-z]+", lower)).isdisjoint(MONTH_WORDS)
    if not (has_a_month or any(part in lower for part in _TIME_PARTS)):
        return None
    from pensieve.text import date_rules, periods

    try:
        return periods.first_in(text, date_rules.in_question(text, today), today)
    except (ValueError, OverflowError):  # It runs off the calendar.
        return None

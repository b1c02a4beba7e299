"""Periods of days, and whether a question asks about one or about the past."""

import re
from datetime import date, timedelta
from functools import lru_cache

from pensieve.record import Record

ANY_YEAR = 2000  # A leap year, which stands in where no year is named.
_WEEK = timedelta(days=7)
# Most texts have none of these, and are spared the grammar, which takes milliseconds to load.
_TIME_PARTS = (
    "19 20 q1 q2 q3 q4 quarter half ago day week month year night morning afternoon evening tomorrow "
    "天 日 周 月 年 晚 星期 礼拜 季度"
).split()
_MONTHS = frozenset(
    "january february march april may june july august september october november december "
    "jan feb mar apr jun jul aug sep sept oct nov dec".split()
)
_PAST_PARTS = (
    "previous",
    "former",
    "original",
    "past",
    "use",
    "before",
    "earlier",
    "前",
    "原",
    "曾",
)
_FORMERLY = (
    r"(?i)\b(?:previous(?:ly)?|former(?:ly)?|originally|in the past|(?<!is )(?<!are )used to)\b"
    r"|\b(?:did|was|were)\b.{0,200}\b(?:before|earlier|use to)\b|[以之先]前|原[来先本]|曾经"
)


class Period(Record):
    """The days from `first` to `last`. One with no year fits any year."""

    first: date
    last: date
    has_year: bool = True

    @property
    def days(self) -> tuple[str, str]:
        return self.first.isoformat(), self.last.isoformat()

    def holds(self, day: str) -> bool:
        """Whether an ISO day is in the period."""
        first, last = self.days
        if self.has_year or not day:
            return first <= day <= last
        return any(first <= f"{year}{day[4:]}" <= last for year in (ANY_YEAR, ANY_YEAR + 1))

    def in_year(self, year: int) -> "Period":
        """Return the same days of the year, starting in `year`."""
        last_year = year + self.last.year - self.first.year
        return Period(_in_year(self.first, year), _in_year(self.last, last_year))

    def latest(self, today: date) -> "Period":
        """Return the period itself or, if it has no year, the last time that it began."""
        if self.has_year:
            return self
        return self.in_year(today.year - (self.in_year(today.year).first > today))

    def when_written_up(self) -> "Period":
        """Return the days on which a note about it may be dated. One about a day is often later."""
        if self.last - self.first >= _WEEK or not date.min.year < self.first.year < date.max.year:
            return self
        return self._replace(first=self.first - timedelta(days=1), last=self.last + _WEEK)


class NamedPeriod(Record):
    """A period, and where a text names it."""

    period: Period
    start: int
    end: int
    needs_a_lead: bool = False  # It is a bare month or year.

    def cut_from(self, text: str) -> str:
        return f"{text[: self.start]} {text[self.end :]}"


def is_about_time(question: str) -> bool:
    """Whether a question names a period, or asks for the past."""
    return asks_for_the_past(question) or named_in(question, date.today()) is not None


def asks_for_the_past(question: str) -> bool:
    """Whether a question asks how things were before they changed."""
    may_ask = any(part in question.lower() for part in _PAST_PARTS)
    return may_ask and re.search(_FORMERLY, question) is not None


@lru_cache(maxsize=256)
def named_in(text: str, today: date | None) -> NamedPeriod | None:
    """Return the first period in `text`. Phrases such as "last week" need `today`."""
    lower = text.lower()
    has_a_month = not _MONTHS.isdisjoint(re.findall("[a-z]+", lower))
    if not (has_a_month or any(part in lower for part in _TIME_PARTS)):
        return None
    from pensieve.text import period_grammar

    return period_grammar.first_in(text, today)


def days_in(year: int, month: int) -> int:
    return 31 if month == 12 else (date(year, month + 1, 1) - date(year, month, 1)).days


def _in_year(day: date, year: int) -> date:
    return date(year, day.month, min(day.day, days_in(year, day.month)))

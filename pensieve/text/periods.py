"""Periods of days, and how the phrases of a question make one."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from itertools import zip_longest

from pensieve.record import Record
from pensieve.text.dates import WrittenDate

ANY_YEAR = 2000  # A leap year, which stands in where no year is named.
_DAY, _WEEK = timedelta(days=1), timedelta(days=7)
_WITHIN = r"in|during|throughout|early|late|mid|(?:start|beginning|middle|end|month|year) of"
_LEAD = rf"(?i)\b(?:{_WITHIN}|since|after|before|until|till|up to|between)[ -]$"
_TO = r"(?i: ?(?:and|to|through|until|till|[-–~到至]) ?)"
_TO_A_DAY = rf"{_TO}(?P<day>[0-3]?\d)(?:[日号]|st|nd|rd|th)?(?![\d:/.-]\d|\d| ?月| [A-Z])"
# The words that leave one end of a period open. In Chinese they follow it.
_OPENS = r"(?i)(?P<since>since)|(?P<after>after)|(?P<before>before)|(?P<until>until|till|up to)"
_HAN_OPENS = r" ?(?:(?P<since>以来|至今|到现在)|(?P<after>[以之]后)|(?P<before>[以之]前))"


class Period(Record):
    """The days from `first` to `last`. One with no year fits any year."""

    first: date
    last: date
    has_year: bool = True

    @classmethod
    def of_months(cls, year: int | None, first_month: int, count: int = 1) -> "Period":
        """Return `count` whole months of one year."""
        first = date(ANY_YEAR if year is None else year, first_month, 1)
        last_month = first_month + count - 1
        last = date(first.year, last_month, _days_in(first.year, last_month))
        return cls(first, last, has_year=year is not None)

    def on_day(self, number: int) -> "Period":
        """Return one day of the period's first month. Raises ValueError if it has no such day."""
        day = self.first.replace(day=number)
        return self._replace(first=day, last=day)

    @property
    def days(self) -> tuple[str, str]:
        return self.first.isoformat(), self.last.isoformat()

    def holds(self, day: str) -> bool:
        """Whether an ISO day is in the period."""
        first, last = self.days
        if self.has_year or not day:
            return first <= day <= last
        return any(first <= f"{year}{day[4:]}" <= last for year in (ANY_YEAR, ANY_YEAR + 1))

    def implies(self, stated: WrittenDate) -> bool:
        """Whether a written day or month agrees with the period, and is no more exact."""
        if stated.day and self.first != self.last:
            return False
        if self.last - self.first >= _WEEK and self.first.replace(day=1) != self.last.replace(
            day=1
        ):
            return False
        return any(
            stated.year in (None, end.year)
            and stated.month == end.month
            and stated.day in (None, end.day)
            for end in (self.first, self.last)
        )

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
        return self._replace(first=self.first - _DAY, last=self.last + _WEEK)


class DatePhrase(Record):
    """Words that name days, with each period that they can mean."""

    text: str
    start: int
    readings: tuple[Period, ...]  # The likeliest is first.
    is_relative: bool = False  # It counts from the day on which it was said.
    needs_a_lead: bool = False  # It is a bare month or year, a date only after a word such as "in".

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def period(self) -> Period:
        return self.readings[0]

    def cut_from(self, text: str) -> str:
        return f"{text[: self.start]} {text[self.end :]}"


def first_in(text: str, phrases: Sequence[DatePhrase], today: date | None) -> DatePhrase | None:
    """Return the first period that a text's phrases name: one alone, a range, or one end of it."""
    for phrase, following in zip_longest(phrases, phrases[1:]):
        before, period = text[: phrase.start], phrase.period
        lead = re.search(_LEAD, before)
        if period.first == period.last and (end := re.match(_TO_A_DAY, text[phrase.end :])):
            with suppress(ValueError):  # "May 3 to 9" is in one month.
                last = max(period.last, period.last.replace(day=int(end["day"])))
                return DatePhrase(phrase.text + end[0], phrase.start, (period._replace(last=last),))
        is_a_date = lead or not phrase.needs_a_lead
        goes_on = following and re.fullmatch(_TO, text[phrase.end : following.start])
        if goes_on and (is_a_date or re.search(r"(?i)\bfrom $", before)):
            whole = _joined(period, following.period)
            return DatePhrase(text[phrase.start : following.end], phrase.start, (whole,))
        if is_a_date:
            if lead:
                phrase = phrase._replace(text=lead[0] + phrase.text, start=lead.start())
            return _opened(phrase, text[phrase.end :], today) if today else phrase
    return None


def _opened(phrase: DatePhrase, rest: str, today: date) -> DatePhrase:
    """Return the phrase with one end open, if it stands with a word such as "since" or 之前."""
    trailing = re.match(_HAN_OPENS, rest)
    word = re.match(_OPENS, phrase.text) or trailing
    if word is None:
        return phrase
    period = phrase.period.latest(today)
    if word.lastgroup == "since":
        period = Period(period.first, max(today, period.last))
    elif word.lastgroup == "after":
        period = Period(period.last + _DAY, date.max)
    elif word.lastgroup == "before":
        period = Period(date.min, period.first - _DAY)
    else:
        period = Period(date.min, period.last)
    return DatePhrase(phrase.text + (trailing[0] if trailing else ""), phrase.start, (period,))


def _joined(start: Period, end: Period) -> Period:
    """Return the period from one to the other. Either may lend the other its year."""
    has_year = start.has_year or end.has_year
    if not start.has_year:
        start = start.in_year(end.first.year - (start.in_year(end.first.year).first > end.last))
        if not has_year:
            return Period(start.first, end.last).in_year(ANY_YEAR)._replace(has_year=False)
    elif not end.has_year:
        end = end.in_year(start.first.year + (end.in_year(start.first.year).last < start.first))
    return Period(min(start.first, end.first), max(start.last, end.last))


def _days_in(year: int, month: int) -> int:
    return 31 if month == 12 else (date(year, month + 1, 1) - date(year, month, 1)).days


def _in_year(day: date, year: int) -> date:
    return date(year, day.month, min(day.day, _days_in(year, day.month)))

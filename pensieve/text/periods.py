"""Periods of days."""

from datetime import date, timedelta

from pensieve.record import Record

ANY_YEAR = 2000  # A leap year, which stands in where no year is named.
_WEEK = timedelta(days=7)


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


def days_in(year: int, month: int) -> int:
    return 31 if month == 12 else (date(year, month + 1, 1) - date(year, month, 1)).days


def _in_year(day: date, year: int) -> date:
    return date(year, day.month, min(day.day, days_in(year, day.month)))

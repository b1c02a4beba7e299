"""Dates as people write them, in frontmatter, flags and questions."""

import re
from datetime import UTC, date, datetime, timedelta

from pensieve.errors import InputError
from pensieve.record import Record

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR_DIGITS = r"(?P<year>(?:19|20)\d\d)"
YEAR = rf"{_YEAR_DIGITS}(?!\d)"
_FULL_DATES = (
    rf"(?<!\d){YEAR}\s*[-/.年]\s*(?P<month>\d\d?)\s*[-/.月]\s*(?P<day>\d\d?)(?!\d)",
    rf"\b{_DAY}[ -](?:of )?{MONTH},?[ -]?{YEAR}",
    rf"\b{MONTH} {_DAY},? ?{YEAR}",
    rf"^{_YEAR_DIGITS}(?P<month>\d\d)(?P<day>\d\d)(?!\d)",
)
_LOOSE_DATES = (
    rf"\b{MONTH},? (?:of )?{YEAR}",
    rf"(?<!\d){YEAR}\s*[-年]\s*(?P<month>\d\d?)(?!\d)",
    rf"\b(?:in|during|of|on|last|early|late|since) {MONTH}",
    r"(?<!\d)(?P<month>\d\d?)\s*月",
    rf"\b(?:in|during|of) {YEAR}",
    rf"(?<!\d){YEAR}\s*年",
)
_DAYS_BACK = {
    "today|今天": 0,
    "yesterday|昨天": 1,
    "this week|last week|past week|本周|上周|这周": 13,
    "this month|last month|past month|本月|上月|这月|本个月|上个月|这个月": 61,
}
_SLACK = timedelta(days=7)  # A note about a day is often written some days later.


class Period(Record):
    """Days from `first` to `last`, as ISO dates. With no year given they are `MM-DD` and fit any year."""

    first: str
    last: str

    def holds(self, day: str) -> bool:
        return bool(day) and self.first <= day[-len(self.first) :] <= self.last


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def parse_day(text: str) -> str:
    """The ISO day that `text` names. Raises ValueError with the reason when it names none, or could name two."""
    text = text.strip().lower()
    for pattern in _FULL_DATES:
        if match := re.search(pattern, text):
            return _day(match).isoformat()
    if match := re.search(rf"(?<!\d)(\d\d?)[-/.](\d\d?)[-/.]{YEAR}", text):
        first, second = int(match[1]), int(match[2])
        if first != second and max(first, second) <= 12:
            raise ValueError("the day and the month could be either way round")
        return date(int(match["year"]), min(first, second), max(first, second)).isoformat()
    raise ValueError("it is not a date")


def day_option(text: str, flag: str, *, end: bool = False) -> str:
    """A day given on the command line. A month or a year means its first day, or with `end` its last."""
    if re.fullmatch(r"\d{4}(-(0[1-9]|1[0-2]))?", text):
        return text + ("-12-31" if end else "-01-01")[len(text) - 4 :]
    if match := re.fullmatch(r"today|yesterday|(\d{1,4})d", text):
        return (date.today() - timedelta(days=int(match[1] or text == "yesterday"))).isoformat()
    try:
        return parse_day(text)
    except ValueError as error:
        raise InputError(f"Cannot read {flag} {text!r}: {error}. Write it as YYYY-MM-DD.") from None


def day_range(since: str | None, until: str | None) -> tuple[str, str] | None:
    if since is None and until is None:
        return None
    first = "0000-01-01" if since is None else day_option(since, "--since")
    last = "9999-12-31" if until is None else day_option(until, "--until", end=True)
    if first > last:
        raise InputError(f"--since {first} is after --until {last}.")
    return first, last


def period_in(question: str, today: date | None) -> Period | None:
    """The time that a question asks about. Words such as "yesterday" count only when `today` is given."""
    text = question.lower()
    if any(c.isdigit() for c in text) or any(month in text for month in _MONTHS):
        for pattern in (*_FULL_DATES, *_LOOSE_DATES):
            if (match := re.search(pattern, text)) and (period := _period(match)):
                return period
    for phrases, days in _DAYS_BACK.items():
        if today and any(phrase in text for phrase in phrases.split("|")):
            return Period((today - timedelta(days=days)).isoformat(), today.isoformat())
    return None


def month_number(text: str) -> int:
    return int(text) if text.isdigit() else _MONTHS.index(text[:3]) + 1


def _day(match: re.Match[str]) -> date:
    return date(int(match["year"]), month_number(match["month"]), int(match["day"]))


def _period(match: re.Match[str]) -> Period | None:
    parts = match.groupdict()
    if "day" in parts:
        try:
            return Period(
                (_day(match) - timedelta(days=1)).isoformat(), (_day(match) + _SLACK).isoformat()
            )
        except ValueError:
            return None
    if "month" not in parts:
        return Period(f"{parts['year']}-01-01", f"{parts['year']}-12-31")
    month = (f"{parts['year']}-" if "year" in parts else "") + f"{month_number(parts['month']):02}"
    return Period(f"{month}-01", f"{month}-31")

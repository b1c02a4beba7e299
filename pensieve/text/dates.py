"""Dates and times that are written out, in frontmatter, flags, questions and claims."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, timedelta

from pensieve.errors import InputError
from pensieve.record import Record

_FULL_MONTHS = (
    "january february march april may june july august september october november december"
).split()
_SHORT_MONTHS = [name[:3] for name in _FULL_MONTHS]
MONTH_WORDS = (*_FULL_MONTHS, "sept", *_SHORT_MONTHS)
MONTHS = "|".join(MONTH_WORDS)
MONTH_NAME = rf"(?P<month>{MONTHS})\b\.?"
_MONTH = r"(?P<month>[01]?\d)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?(?!:?\d)"
YEAR = r"(?<!\d)(?P<year>(?:19|20)\d\d)"
NUMERIC_DATE = rf"{YEAR}(?P<separator> ?[-/.] ?){_MONTH}(?P=separator)(?P<day>[0-3]?\d)(?!\d)"
DAY_AND_MONTH = rf"\b(?<!\d\.){_DAY}[ -](?:of )?{MONTH_NAME}"
MONTH_AND_DAY = rf"\b{MONTH_NAME} {_DAY}\b"
WRITTEN = (
    NUMERIC_DATE,  # 2026-03-24
    rf"(?:{YEAR} *年 *)?(?<!\d){_MONTH} *月(?: *{_DAY} ?[日号]?)?",  # 2026年3月24日
    rf"{DAY_AND_MONTH}(?:,?[ -]?{YEAR}(?!\d))?",  # 24 March 2026
    rf"{MONTH_AND_DAY}(?:,? ?{YEAR}(?!\d))?",  # March 24, 2026
    rf"{YEAR}(?P<month>[01]\d)(?P<day>[0-3]\d)(?!\d)",  # 20260324
    rf"\b{MONTH_NAME},? (?:of )?{YEAR}(?!\d)",  # March 2026
    rf"{YEAR}-(?P<month>[01]\d)(?!\d)",  # 2026-03
)
YEAR_LAST = rf"(?<!\d)(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]{YEAR}(?!\d)"  # 24/03/2026
_TIME = r"(?i)(?:^|[\sT])(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)? ?([ap]m)? ?(Z|UTC|[+-]\d\d:?\d\d)?$"


class WrittenDate(Record):
    """A date found in a text. A part that the text leaves out is None."""

    text: str
    start: int
    year: int | None
    month: int
    day: int | None


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def find(text: str) -> Iterator[WrittenDate]:
    """Yield every date in `text`. "3 May 2026" also yields the "May 2026" inside it, later."""
    for pattern in WRITTEN:
        for match in re.finditer(pattern, text, re.IGNORECASE | re.ASCII):
            parts = match.groupdict()
            year, day = (int(parts[name]) if parts.get(name) else None for name in ("year", "day"))
            yield WrittenDate(match[0], match.start(), year, month_number(parts["month"]), day)


def parse_day(text: str) -> str:
    """Parse a day into `YYYY-MM-DD`. Raises ValueError if it is invalid or ambiguous."""
    text = text.strip()
    for found in find(text):
        may_be_an_id = found.text.isdigit() and found.start > 0
        if found.year and found.month and found.day and not may_be_an_id:
            return date(found.year, found.month, found.day).isoformat()
    if match := re.search(YEAR_LAST, text):
        return with_year_last(match.groupdict()).isoformat()
    raise ValueError("it is not a date")


def with_year_last(parts: Mapping[str, str]) -> date:
    """Return the day that a match of `YEAR_LAST` names. Raises ValueError if it could name two."""
    first, second = int(parts["first"]), int(parts["second"])
    if first != second and max(first, second) <= 12:
        raise ValueError("the day and the month could be either way round")
    return date(int(parts["year"]), min(first, second), max(first, second))


def day_option(text: str, flag: str, *, end: bool = False) -> str:
    """Parse a flag's date to an ISO day. A month or year gives its first day (last if `end`).

    It takes none of the phrases in `date_rules.py`. A question can do with "last night" or "before
    Monday" as a rough period, but this day may be stored.
    """
    if re.fullmatch(r"\d{4}(-(0[1-9]|1[0-2]))?", text):
        return text + ("-12-31" if end else "-01-01")[len(text) - 4 :]
    if match := re.fullmatch(r"today|yesterday|(\d{1,4})d", text):
        return (date.today() - timedelta(days=int(match[1] or text == "yesterday"))).isoformat()
    try:
        return parse_day(text)
    except ValueError as error:
        raise InputError(f"Cannot read {flag} {text!r}: {error}. Write it as YYYY-MM-DD.") from None


def day_range(since: str | None, until: str | None) -> tuple[str, str] | None:
    """Return the first and last day for `--since` and `--until`, or None if neither is given."""
    if since is None and until is None:
        return None
    first = "0000-01-01" if since is None else day_option(since, "--since")
    last = "9999-12-31" if until is None else day_option(until, "--until", end=True)
    if first > last:
        raise InputError(f"--since {first} is after --until {last}.")
    return first, last


def month_number(written: str) -> int:
    """Convert digits or a month's English name to a number."""
    return int(written) if written.isdigit() else _SHORT_MONTHS.index(written[:3].lower()) + 1


def stamp(moment: datetime) -> str:
    """Format a time for storage: ISO 8601 with its offset, so the day written is the local one."""
    local = moment.astimezone().isoformat(timespec="microseconds")
    return local.replace("+00:00", "Z")


def in_utc(text: str) -> str:
    """Convert a stored time to a sortable UTC string, or "" if `text` has no time of day."""
    if ":" not in text:
        return ""
    try:
        moment = datetime.fromisoformat(text)
        # A time with no offset is not converted, so that every machine sorts it alike.
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return ""
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%f")


def split_time(text: str) -> tuple[str, str]:
    """Return the text before a trailing time, and that time as `HH:MM:SS` with any offset."""
    match = re.search(_TIME, text.strip())
    if match is None:
        return text, ""
    hour, minute, second, fraction, half, zone = match.groups("")
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    zone = "Z" if zone.upper() in ("Z", "UTC") else zone
    return text.strip()[: match.start()], f"{hours:02}:{minute}:{second or '00'}{fraction}{zone}"

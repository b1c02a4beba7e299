"""Dates and times that are written out, in frontmatter, flags, questions and claims."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime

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
_OVER_12 = r"(?P<day>1[3-9]|[2-9]\d)"
YEAR_LAST = (  # Only those that cannot be read the other way round.
    rf"(?<!\d){_OVER_12}[-/.](?P<month>\d\d?)[-/.]{YEAR}(?!\d)",  # 24/03/2026
    rf"(?<!\d)(?P<month>\d\d?)[-/.]{_OVER_12}[-/.]{YEAR}(?!\d)",  # 03/24/2026
    rf"(?<!\d)0?(?P<month>\d\d?)[-/.]0?(?P<day>(?P=month))[-/.]{YEAR}(?!\d)",  # 03/03/2026
)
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
    for pattern in YEAR_LAST:
        if match := re.search(pattern, text):
            return date(int(match["year"]), int(match["month"]), int(match["day"])).isoformat()
    if re.search(rf"(?<!\d)\d\d?[-/.]\d\d?[-/.]{YEAR}(?!\d)", text):
        raise ValueError("the day and the month could be either way round")
    raise ValueError("it is not a date")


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

"""The days that a caller gives for `--at`, `--since` and `--until`."""

import re
from datetime import date, timedelta

from pensieve.errors import InputError
from pensieve.text.dates import parse_day


def first_and_last(text: str, flag: str) -> tuple[str, str]:
    """Return the ends of a day, of `7d`, or of a period as a question would name it."""
    if ago := re.fullmatch(r"(\d{1,4})d", text):
        day = (date.today() - timedelta(days=int(ago[1]))).isoformat()
        return day, day
    try:
        day = parse_day(text)
    except ValueError as error:
        if days := _period(text):
            return days
        raise InputError(f"Cannot read {flag} {text!r}: {error}. Write it as YYYY-MM-DD.") from None
    return day, day


def day_range(since: str | None, until: str | None) -> tuple[str, str] | None:
    """Return the first and last day for `--since` and `--until`, or None if neither is given."""
    if since is None and until is None:
        return None
    first = "0000-01-01" if since is None else first_and_last(since, "--since")[0]
    last = "9999-12-31" if until is None else first_and_last(until, "--until")[1]
    if first > last:
        raise InputError(f"--since {first} is after --until {last}.")
    return first, last


def _period(text: str) -> tuple[str, str] | None:
    """Return the ends of the period that all of a text names, if it can mean only one."""
    from pensieve.text import date_rules  # It takes milliseconds to load.

    for phrase in date_rules.in_question(text, date.today()):
        if phrase.text == text and len(phrase.readings) == 1 and phrase.period.has_year:
            return phrase.period.days
    return None

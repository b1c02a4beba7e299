"""Working out phrases such as "yesterday" and 下周五 from the day on which they were said."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta

from pensieve.record import Record
from pensieve.text import dates, numerals
from pensieve.text.dates import MONTH_NAME, WrittenDate


class Reading(Record):
    """A year, a month or a day that a phrase can mean."""

    year: int
    month: int | None = None
    day: int | None = None


class RelativeDate(Record):
    """A phrase, with each date that it can mean."""

    text: str
    readings: tuple[Reading, ...]

    def means(self, stated: WrittenDate) -> bool:
        """Whether some reading has every part that `stated` gives."""
        return any(
            stated.year in (None, one.year)
            and stated.month in (None, one.month)
            and stated.day in (None, one.day)
            for one in self.readings
        )


_NAMED_DAYS = {
    "(?:the )?day before yesterday": -2,
    "(?:the )?day after tomorrow": 2,
    "yesterday|(?<!the )last night": -1,
    "today|tonight|this (?:morning|afternoon|evening)": 0,
    "tomorrow": 1,
}
_SHIFTS = {"last": -1, "this past": -1, "this": 0, "next": 1, "this coming": 1}
_SHIFTS |= {"大前": -3, "前": -2, "昨": -1, "去": -1, "今": 0, "明": 1, "后": 2, "大后": 3}
_SHIFTS |= {"上上": -2, "上": -1, "本": 0, "这": 0, "下": 1, "下下": 2}
_HAN_UNITS = {
    "天": "day",
    "周": "week",
    "星期": "week",
    "礼拜": "week",
    "月": "month",
    "年": "year",
}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_HAN_WEEKDAYS = "一二三四五六日"

# "The last month" is a span or a place in a series, and does not count from today.
_SHIFT = r"(?<!\bthe )\b(?P<shift>this past|this coming|last|this|next)"
_WEEKDAY = rf"(?P<weekday>{'|'.join(_WEEKDAYS)})\b"
_SPELLED = numerals.SPELLED.pattern.removeprefix("(?ai)")
_COUNT = rf"(?<![\d.,])(?<!half )\b(?P<count>\d{{1,4}}|an?|{_SPELLED})"
_UNIT = r"(?P<unit>day|week|fortnight|month|year)s?\b"
_ORDINAL = r"\bthe (?P<day>[0-3]?\d)(?:st|nd|rd|th)\b"
_PREPOSITION = r"\b(?:on|by|until|till|since|from|before|after)"
# An ordinal before a noun, as in "on the 3rd floor", is no date.
_NO_NOUN = r"(?![ -](?!(?:at|in|on|to|for|from|with|by|and|or|but|so|as|when|because|the|a)\b)\w)"

# Chinese has no spaces, so the look-behinds skip a sign that ends another word: 以前, 说明, 马上.
_HAN_SHIFT = (
    r"(?P<shift>大前|大后|(?<![以之目提从此])前|(?<![以之然最此今])后|昨|"
    r"(?<![过失])去|(?<![如至])今|(?<![说证表声])明)"
)
_HAN_STEP = r"(?P<shift>上上|下下|(?<![马晚早线以加])上|(?<![一线以剩])下|(?<![版成基])本|这)个?"
_HAN_DIGIT = "[一二两三四五六七八九]"
# Neither 两三天前 (two or three days ago) nor 2025年前 (before 2025) holds a count.
_HAN_COUNT = (
    rf"(?<![\d.第几〇十百千万])(?<!{_HAN_DIGIT})(?!十?{_HAN_DIGIT}{{2}})"
    rf"(?P<count>\d{{1,3}}|{numerals.HAN_NUMBER.pattern})"
)
_HAN_WEEK = "(?:周|星期|礼拜)"
_HAN_WEEKDAY = rf"{_HAN_WEEK}(?P<weekday>[{_HAN_WEEKDAYS}天])(?![次个])"
_HAN_DAY = r"(?P<day>[0-3]?\d|[一二三四五六七八九十]{1,3}) ?[日号](?![楼线房门机位内])"

_Parts = dict[str, str]
_Rule = Callable[[_Parts, date], list[Reading]]


def find(text: str, today: date) -> Iterator[RelativeDate]:
    """Yield each relative date in `text`, which was written on `today`.

    A phrase within a longer one, such as the end of "the day before yesterday", is not yielded.
    """
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    for phrase in _dates_with_a_relative_year(text, today):
        yield phrase
        text = text.replace(phrase.text, "\n")
    for written in list(dates.find(text)):
        if written.day:  # NUL marks a written day, so that a weekday beside it is not worked out.
            text = text.replace(written.text, "\0")
    for pattern, rule in _RULES:
        compiled = re.compile(pattern, re.IGNORECASE | re.ASCII)
        for match in compiled.finditer(text):
            parts = {name: part.lower() for name, part in match.groupdict("").items()}
            with suppress(ValueError, OverflowError):  # The calendar has no such date.
                yield RelativeDate(match[0], tuple(dict.fromkeys(rule(parts, today))))
        text = compiled.sub("\n", text)


def _dates_with_a_relative_year(text: str, today: date) -> Iterator[RelativeDate]:
    """Yield phrases such as "5 May last year" and 明年3月."""
    for written in dates.find(text):
        if written.year:
            continue
        part = rf"(?<!\d){re.escape(written.text)}(?! ?\d)"
        for pattern in (
            rf"{part},? (?:of )?{_SHIFT} year\b",
            rf"{_SHIFT} year,? on {part}",
            rf"{_HAN_SHIFT}年的? ?{part}",
        ):
            for match in re.finditer(pattern, text, re.IGNORECASE | re.ASCII):
                year = today.year + _SHIFTS[match["shift"].lower()]
                yield RelativeDate(match[0], (Reading(year, written.month, written.day),))


def _count(written: str) -> int:
    if written.isdigit():
        return int(written)
    if spelled := numerals.SPELLED.fullmatch(written):
        return numerals.spelled_value(spelled)
    return 1 if written in ("a", "an") else numerals.han_value(written)


def _day(day: date) -> Reading:
    return Reading(day.year, day.month, day.day)


def _month(today: date, shift: int) -> date:
    """Return the first day of the month that is `shift` months from today's."""
    year, month = divmod(today.year * 12 + today.month - 1 + shift, 12)
    return date(year, month + 1, 1)


def _in_week(today: date, shift: int, weekday: int) -> date:
    """Return a day of the week that is `shift` weeks from today's. Weeks start on Monday."""
    return today + timedelta(days=7 * shift + weekday - today.weekday())


def _weekday(parts: _Parts) -> int:
    name = parts["weekday"].replace("天", "日")
    return _WEEKDAYS.index(name) if name in _WEEKDAYS else _HAN_WEEKDAYS.index(name)


def _moved(today: date, count: int, unit: str) -> Reading:
    """Return the date `count` units from today. Months and years give no day."""
    if unit == "year":
        return Reading(_month(today, 12 * count).year)
    if unit == "month":
        first = _month(today, count)
        return Reading(first.year, first.month)
    return _day(today + timedelta(days=count * {"day": 1, "week": 7, "fortnight": 14}[unit]))


def _days_away(count: int) -> _Rule:
    return lambda _, today: [_moved(today, count, "day")]


def _counted(parts: _Parts, today: date) -> list[Reading]:
    """Read "three days ago" or 两周后."""
    sign = -1 if parts.get("way") in ("ago", "前") else 1
    unit = _HAN_UNITS.get(parts["unit"], parts["unit"])
    return [_moved(today, sign * _count(parts["count"]), unit)]


def _shifted(parts: _Parts, today: date) -> list[Reading]:
    """Read "last month" or 明天. A week names no day, so it gives the months that it falls in."""
    shift, unit = _SHIFTS[parts["shift"]], parts.get("unit", "day")
    unit = "weekend" if unit == "周末" else _HAN_UNITS.get(unit, unit)
    if unit not in ("week", "weekend"):
        return [_moved(today, shift, unit)]
    if unit == "weekend":
        return [_day(_in_week(today, shift, weekday)) for weekday in (5, 6)]
    ends = (_in_week(today, shift, weekday) for weekday in (0, 6))
    return [Reading(end.year, end.month) for end in ends]


def _weekday_of_week(parts: _Parts, today: date) -> list[Reading]:
    """Read "Friday next week" or 下周五."""
    return [_day(_in_week(today, _SHIFTS[parts["shift"]], _weekday(parts)))]


def _shifted_weekday(parts: _Parts, today: date) -> list[Reading]:
    """Read "next Friday" as the first Friday to come, and as the Friday of next week."""
    shift, ahead = _SHIFTS[parts["shift"]], (_weekday(parts) - today.weekday()) % 7
    nearest = _moved(today, {-1: ahead - 7, 0: ahead, 1: ahead or 7}[shift], "day")
    if parts["shift"] in ("this past", "this coming"):
        return [nearest]
    return [nearest, *_weekday_of_week(parts, today)]


def _bare_weekday(parts: _Parts, today: date) -> list[Reading]:
    """Read "on Friday" as the latest Friday, and as the first to come."""
    ahead = _weekday(parts) - today.weekday()
    return [_moved(today, days, "day") for days in (-(-ahead % 7), ahead % 7)]


def _day_of_month(parts: _Parts, today: date) -> list[Reading]:
    """Read "the 20th of next month" or 下个月20号."""
    return [_day(_month(today, _SHIFTS[parts["shift"]]).replace(day=_count(parts["day"])))]


def _bare_day(parts: _Parts, today: date) -> list[Reading]:
    """Read "on the 20th" as the latest 20th, and as the first to come."""
    days = []
    for shift in range(-2, 3):
        with suppress(ValueError):  # The month is too short.
            days.append(_month(today, shift).replace(day=_count(parts["day"])))
    past = [day for day in days if day <= today]
    coming = [day for day in days if day >= today]
    return [_day(day) for day in past[-1:] + coming[:1]]


def _month_of_year(parts: _Parts, today: date) -> list[Reading]:
    """Read "May last year" or 去年五月."""
    name = parts["month"]
    month = dates.part_value(name) if name.isascii() else _count(name)
    year = today.year + _SHIFTS[parts["shift"]]
    if parts.get("day") and month:
        return [_day(date(year, month, _count(parts["day"])))]
    return [Reading(year, month)]


def _shifted_month(parts: _Parts, today: date) -> list[Reading]:
    """Read "next May" as the first May to come, and as May of next year."""
    shift, (in_year,) = _SHIFTS[parts["shift"]], _month_of_year(parts, today)
    is_this_year = ((in_year.month or 0) - today.month) * shift > 0
    return [in_year, in_year._replace(year=today.year)] if is_this_year else [in_year]


# Each rule removes what it matches, so a longer phrase comes before those within it.
_RULES: tuple[tuple[str, _Rule], ...] = (
    (rf"{_ORDINAL} (?:of )?{_SHIFT} month\b", _day_of_month),
    (rf"{_SHIFT} month,? on {_ORDINAL}{_NO_NOUN}", _day_of_month),
    (rf"{_HAN_STEP}月的? ?{_HAN_DAY}", _day_of_month),
    (rf"\b{MONTH_NAME} (?:of )?{_SHIFT} year\b", _month_of_year),
    (rf"{_SHIFT} year,? in {MONTH_NAME}", _month_of_year),
    (
        rf"{_HAN_SHIFT}年的?(?P<month>十[一二]?|[一二三四五六七八九])月(?:{_HAN_DAY})?",
        _month_of_year,
    ),
    (rf"{_SHIFT} (?-i:(?=[A-Z])){MONTH_NAME}", _shifted_month),  # Not "this may fail".
    (rf"\b{_WEEKDAY},? (?:of )?{_SHIFT} week\b", _weekday_of_week),
    (rf"{_SHIFT} week,? (?:on )?{_WEEKDAY}", _weekday_of_week),
    (rf"{_HAN_STEP}{_HAN_WEEKDAY}", _weekday_of_week),
    (rf"{_SHIFT} {_WEEKDAY}(?! of\b)", _shifted_weekday),
    (rf"{_COUNT} {_UNIT} (?P<way>ago|from (?:now|today))\b", _counted),
    (rf"\bin {_COUNT} {_UNIT}", _counted),
    (
        rf"{_HAN_COUNT} ?(?:个|(?!月))(?P<unit>{'|'.join(_HAN_UNITS)})[以之]?(?P<way>[前后])",
        _counted,
    ),
    *((rf"\b(?:{names})\b", _days_away(count)) for names, count in _NAMED_DAYS.items()),
    (rf"{_SHIFT} (?P<unit>weekend|week|month|year)\b(?! of\b)", _shifted),
    (rf"{_HAN_STEP}(?P<unit>周末|{_HAN_WEEK}|月)", _shifted),
    (rf"{_HAN_SHIFT}(?P<unit>[天年])", _shifted),
    (rf"(?=[昨今明]){_HAN_SHIFT}[日早晚]", _shifted),
    (rf"{_PREPOSITION} {_WEEKDAY}(?!,? \0)", _bare_weekday),
    (rf"(?<![每\0])(?<!每个){_HAN_WEEKDAY}", _bare_weekday),
    (rf"{_PREPOSITION} {_ORDINAL}{_NO_NOUN}", _bare_day),
    (rf"(?<![\d月第一二三四五六七八九十])(?<!月 ){_HAN_DAY}", _bare_day),
)

"""The one table of phrases that name days, such as "in March", "next Friday" or 去年上半年."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta

from pensieve.text import dates, numerals
from pensieve.text.dates import DAY_AND_MONTH, MONTH_AND_DAY, MONTH_NAME, MONTHS, YEAR
from pensieve.text.periods import DatePhrase, Period

_Parts = dict[str, str]  # The named groups that a pattern matched, in lower case.
# It returns each period that the parts can mean on a day, with the likeliest first.
_Reader = Callable[[_Parts, date], list[Period]]
_Rule = tuple[str, _Reader]

_SHIFTS = {"last": -1, "this past": -1, "this": 0, "next": 1, "this coming": 1}
_SHIFTS |= {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}
_SHIFTS |= {"day before yesterday": -2, "day after tomorrow": 2}
_SHIFTS |= {"大前": -3, "前": -2, "昨": -1, "去": -1, "今": 0, "明": 1, "后": 2, "大后": 3}
_SHIFTS |= {"上上": -2, "上": -1, "本": 0, "这": 0, "下": 1, "下下": 2}
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "last": 4, "final": 4}
_ORDINALS |= {"上": 1, "下": 2}
_HAN_UNITS = {"天": "day", "周": "week", "星期": "week", "礼拜": "week", "周末": "weekend"}
_HAN_UNITS |= {"月": "month", "季度": "quarter", "半年": "half", "年": "year"}
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14, "month": 31, "year": 366}  # At most.
_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_HAN_WEEKDAYS = "一二三四五六日"


def in_question(text: str, today: date | None) -> list[DatePhrase]:
    """Return the phrases that name days, in order. One such as "last week" needs `today`."""
    rules = [rule for cue, group in _RULES.items() if re.search(cue, text, re.I) for rule in group]
    found = _matches(text, rules, today or date.min)
    return _longest(phrase for phrase in found if today or not phrase.is_relative)


def relative_in_fact(text: str, said_on: date) -> list[DatePhrase]:
    """Return the phrases of a fact that count from the day on which it was said."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    rules = [rule for group in (*_RULES.values(), _ONLY_IN_FACTS) for rule in group]
    return [phrase for phrase in _longest(_matches(text, rules, said_on)) if phrase.is_relative]


def _longest(phrases: Iterable[DatePhrase]) -> list[DatePhrase]:
    """Return the phrases in order. Of two that overlap the longer counts, and equal ones merge."""
    by_span: dict[tuple[int, int], DatePhrase] = {}
    for phrase in phrases:
        known = by_span.get((phrase.start, phrase.end), phrase)
        readings = tuple(dict.fromkeys([*known.readings, *phrase.readings]))
        by_span[phrase.start, phrase.end] = known._replace(readings=readings)
    kept: list[DatePhrase] = []
    for phrase in sorted(by_span.values(), key=lambda one: -len(one.text)):
        if all(phrase.end <= other.start or other.end <= phrase.start for other in kept):
            kept.append(phrase)
    return sorted((one for one in kept if one.readings), key=lambda one: one.start)


def _matches(text: str, rules: list[_Rule], today: date) -> Iterator[DatePhrase]:
    """Yield each match of each rule. One that names no day of the calendar has no readings."""
    for pattern, read in rules:
        for match in re.finditer(pattern, text, re.IGNORECASE | re.ASCII):
            parts = {name: part.lower() for name, part in match.groupdict().items() if part}
            try:
                readings = tuple(read(parts, today))
            except (ValueError, OverflowError):
                readings = ()
            is_relative = "shift" in parts or parts.keys().isdisjoint(("year", "month", "part"))
            yield DatePhrase(match[0], match.start(), readings, is_relative, "bare" in parts)


def _number(word: str) -> int:
    if word.isdigit():
        return int(word)
    if spelled := numerals.SPELLED.fullmatch(word):
        return numerals.spelled_value(spelled)
    return _ORDINALS.get(word) or numerals.han_value(word)


def _unit(parts: _Parts, default: str = "day") -> str:
    written = parts.get("unit", default)
    return _HAN_UNITS.get(written, written)


def _year(parts: _Parts, today: date) -> int | None:
    if "shift" in parts:
        return today.year + _SHIFTS[parts["shift"]]
    return int(parts["year"]) if "year" in parts else None


def _weekday(parts: _Parts) -> int:
    """Return the day of the week, with 0 for Monday."""
    name = parts["weekday"].replace("天", "日")
    return _WEEKDAYS.index(name) if name in _WEEKDAYS else _HAN_WEEKDAYS.index(name)


def _days(today: date, first: int, last: int | None = None) -> Period:
    """Return the day that is `first` days from today, or those from it to `last`."""
    return Period(today + timedelta(first), today + timedelta(first if last is None else last))


def _moved(today: date, count: int, unit: str) -> Period:
    """Return the whole day, week, month, quarter or year that is `count` of them from today's."""
    if unit == "week":
        monday = 7 * count - today.weekday()
        return _days(today, monday, monday + 6)
    if unit in _MONTHS_IN:
        length = _MONTHS_IN[unit]
        year, month = divmod(today.year * 12 + today.month - 1 + count * length, 12)
        return Period.of_months(year, month - month % length + 1, length)
    return _days(today, count * _DAYS_IN[unit])


def _calendar(parts: _Parts, today: date) -> list[Period]:
    """Read a day, a month or a year: "5 May last year", "2025" or 三月."""
    year, name = _year(parts, today), parts.get("month")
    if name is None:
        return [Period.of_months(year, 1, 12)]
    month = Period.of_months(year, dates.month_number(name) if name.isascii() else _number(name))
    return [month.on_day(_number(parts["day"])) if "day" in parts else month]


def _year_last(parts: _Parts, today: date) -> list[Period]:
    day = dates.with_year_last(parts)
    return [Period(day, day)]


def _part_of_year(parts: _Parts, today: date) -> list[Period]:
    """Read "Q2 2025" or 去年上半年."""
    length = _MONTHS_IN[_unit(parts, "quarter")]
    first_month = (_number(parts["part"]) - 1) * length + 1
    return [Period.of_months(_year(parts, today), first_month, length)]


def _shifted(parts: _Parts, today: date) -> list[Period]:
    """Read "last month" or 明天. A weekend also means each of its days."""
    shift, unit = _SHIFTS[parts["shift"]], _unit(parts)
    if unit != "weekend":
        return [_moved(today, shift, unit)]
    monday = _moved(today, shift, "week").first
    return [_days(monday, 5, 6), _days(monday, 5), _days(monday, 6)]


def _counted(parts: _Parts, today: date) -> list[Period]:
    """Read "three days ago" or 两周后. Weeks mean the whole week, and also the very day."""
    count, unit = _number(parts.get("count", "1")), _unit(parts)
    count = -count if "back" in parts else count
    very_day = [_days(today, 7 * count)] if unit == "week" else []
    return [_moved(today, count, unit), *very_day]


def _up_to_today(parts: _Parts, today: date) -> list[Period]:
    """Read "the past 3 days" or 最近两周."""
    return [_days(today, -_number(parts.get("count", "1")) * _DAYS_IN[_unit(parts)], 0)]


def _shifted_month(parts: _Parts, today: date) -> list[Period]:
    """Read "next May" as May of next year, and as the first May to come."""
    (in_year,) = _calendar(parts, today)
    is_this_year = (in_year.first.month - today.month) * _SHIFTS[parts["shift"]] > 0
    return [in_year, in_year.in_year(today.year)] if is_this_year else [in_year]


def _weekday_of_week(parts: _Parts, today: date) -> list[Period]:
    """Read "Friday next week" or 下周五."""
    return [_days(_moved(today, _SHIFTS[parts["shift"]], "week").first, _weekday(parts))]


def _shifted_weekday(parts: _Parts, today: date) -> list[Period]:
    """Read "next Friday" as the first Friday to come, and as the Friday of next week."""
    shift, ahead = _SHIFTS[parts["shift"]], (_weekday(parts) - today.weekday()) % 7
    nearest = _days(today, {-1: ahead - 7, 0: ahead, 1: ahead or 7}[shift])
    if parts["shift"] in ("this past", "this coming"):
        return [nearest]
    return [nearest, *_weekday_of_week(parts, today)]


def _bare_weekday(parts: _Parts, today: date) -> list[Period]:
    """Read "on Friday" as the latest Friday, and as the first to come."""
    ahead = _weekday(parts) - today.weekday()
    return [_days(today, -(-ahead % 7)), _days(today, ahead % 7)]


def _day_of_month(parts: _Parts, today: date) -> list[Period]:
    """Read "the 20th of next month" or 下个月20号."""
    return [_moved(today, _SHIFTS[parts["shift"]], "month").on_day(_number(parts["day"]))]


def _bare_day(parts: _Parts, today: date) -> list[Period]:
    """Read "on the 20th" as the latest 20th, and as the first to come."""
    days = []
    for shift in range(-2, 3):
        with suppress(ValueError):  # The month is too short.
            days.append(_moved(today, shift, "month").on_day(_number(parts["day"])))
    past = [day for day in days if day.first <= today]
    coming = [day for day in days if day.first >= today]
    return past[-1:] + coming[:1]


# "The last month" is a span or a place in a series, and does not count from today.
_SHIFT = r"(?<!\bthe )\b(?P<shift>this past|this coming|last|this|next)"
_OF_YEAR = rf"(?:,? (?:of )?(?:{YEAR}|{_SHIFT} year)\b)?"
# Not within a path or a version. With full stops it needs two digits each, unlike 1.13.2026.
_YEAR_LAST = rf"(?<![\w./-])(?!\d\.|\d\d\.\d\.){dates.YEAR_LAST}(?![\w/]|[.-]\d)"
_OF_A_YEAR = r"(?= of (?:\d|\w+ year))"
_WITHOUT_A_YEAR = (DAY_AND_MONTH, MONTH_AND_DAY, rf"\b{MONTH_NAME}")
_WEEKDAY = rf"(?P<weekday>{'|'.join(_WEEKDAYS)})\b"
_NUMBER = rf"(?P<count>\d{{1,4}}|{numerals.SPELLED.pattern.removeprefix('(?ai)')})"
_COUNT = rf"(?<![\d.,])(?<!half )\b(?:an?|{_NUMBER})"
_UNIT = rf"(?P<unit>{'|'.join(_DAYS_IN)})s?\b"
_ORDINAL = r"\bthe (?P<day>[0-3]?\d)(?:st|nd|rd|th)\b"
_PREPOSITION = r"\b(?:on|by|until|till|since|from|before|after)"
# An ordinal before a noun, as in "on the 3rd floor", is no date.
_NO_NOUN = r"(?![ -](?!(?:at|in|on|to|for|from|with|by|and|or|but|so|as|when|because|the|a)\b)\w)"
# A weekday beside a written day, as in "on Friday, 19 June", is not worked out.
_NO_DAY = rf"(?!,? (?:\d{{4}}|\d\w*[ -](?:of )?(?:{MONTHS})\b|(?:{MONTHS})\.? \d))"

# Chinese has no spaces, so the look-behinds skip a sign that ends another word: 以前, 说明, 马上.
_HAN_SHIFT = (
    r"(?P<shift>大前|大后|(?<![以之目提从此])前|(?<![以之然最此今])后|昨|"
    r"(?<![过失])去|(?<![如至])今|(?<![说证表声])明)"
)
_HAN_STEP = r"(?P<shift>上上|下下|(?<![马晚早线以加])上|(?<![一线以剩])下|(?<![版成基])本|这)个?"
_HAN_YEAR = rf"(?:(?:{YEAR}|{_HAN_SHIFT}) ?年的? ?)?"
_HAN_MONTH = r"(?<![\d十第])(?P<month>[01]?\d|十[一二]?|[一二三四五六七八九]) ?月份?"
_HAN_DIGIT = "[一二两三四五六七八九]"
# Neither 两三天前 (two or three days ago) nor 2025年前 (before 2025) holds a count.
_HAN_COUNT = (
    rf"(?<![\d.第几〇十百千万])(?<!{_HAN_DIGIT})(?!十?{_HAN_DIGIT}{{2}})"
    rf"(?P<count>\d{{1,3}}|{numerals.HAN_NUMBER.pattern})"
)
_HAN_WEEK = "(?:周|星期|礼拜)"
_HAN_UNIT = rf"(?P<unit>{_HAN_WEEK}|[天月年])"
_HAN_WEEKDAY = rf"{_HAN_WEEK}(?P<weekday>[{_HAN_WEEKDAYS}天])(?![次个])"
_HAN_DAY = r"(?P<day>[0-3]?\d|[一二三四五六七八九十]{1,3}) ?[日号](?![楼线房门机位内])"

# Patterns are slow to compile, so a group is tried on a question only if its cue is there.
_RULES: dict[str, list[_Rule]] = {
    rf"{YEAR}|\b{MONTH_NAME}|月": [
        # A month's name may be a person's, and four digits a port. The word before tells which.
        (rf"(?P<bare>\b{MONTH_NAME})(?!['’]s)", _calendar),
        (rf"(?P<bare>{YEAR})(?![\w.:/]\w|\d)", _calendar),
        *((pattern, _calendar) for pattern in dates.WRITTEN),
        (_YEAR_LAST, _year_last),
        (rf"{_SHIFT} (?-i:(?=[A-Z])){MONTH_NAME}(?! \d)", _shifted_month),  # Not "this may fail".
    ],
    r"\b(?:last|this|next) (?:\w+ )?year": [
        *((rf"{day},? (?:of )?{_SHIFT} year\b", _calendar) for day in _WITHOUT_A_YEAR),
        *((rf"{_SHIFT} year,? [io]n {day}(?!,? ?\d{{4}})", _calendar) for day in _WITHOUT_A_YEAR),
    ],
    r"q[1-4]|quarter|half": [
        (rf"\bQ(?P<part>[1-4])\b{_OF_YEAR}", _part_of_year),
        (rf"{YEAR} ?年?[ -]?Q(?P<part>[1-4])\b", _part_of_year),
        (rf"\b(?P<part>first|second|third|fourth) quarter{_OF_YEAR}", _part_of_year),
        (rf"\b(?P<part>last|final) quarter{_OF_A_YEAR}{_OF_YEAR}", _part_of_year),
        (
            rf"\b(?P<part>first|second) (?P<unit>half)(?: of the year|{_OF_A_YEAR}){_OF_YEAR}",
            _part_of_year,
        ),
        (r"\b(?P<shift>last|this|next) (?P<unit>quarter)\b", _shifted),
    ],
    r"\b(?:last|this|next|past) (?:\S+ )?(?:day|week|fortnight|month|year)": [
        (rf"\b(?:(?:the|this) (?:last|past)|past) (?:{_NUMBER} )?{_UNIT}(?! of\b)", _up_to_today),
        (rf"\blast {_NUMBER} {_UNIT}", _up_to_today),
        (rf"{_SHIFT} (?P<unit>weekend|week|month|year)\b(?! of\b)", _shifted),
        (rf"{_ORDINAL} (?:of )?{_SHIFT} month\b", _day_of_month),
        (rf"{_SHIFT} month,? on {_ORDINAL}{_NO_NOUN}", _day_of_month),
    ],
    r"\bago\b|\bfrom (?:now|today)": [
        (rf"{_COUNT} {_UNIT} (?:(?P<back>ago)|from (?:now|today))\b", _counted),
    ],
    r"today|yesterday|tomorrow|night|morning|afternoon|evening": [
        (r"\b(?:the )?(?P<shift>day before yesterday|day after tomorrow)\b", _shifted),
        (r"\b(?P<shift>yesterday|today|tonight|tomorrow)\b", _shifted),
        (r"(?<!the )\b(?P<shift>last) night\b", _shifted),
        (r"\b(?P<shift>this) (?:morning|afternoon|evening)\b", _shifted),
    ],
    _WEEKDAY: [
        (rf"\b{_WEEKDAY},? (?:of )?{_SHIFT} week\b", _weekday_of_week),
        (rf"{_SHIFT} week,? (?:on )?{_WEEKDAY}", _weekday_of_week),
        (rf"{_SHIFT} {_WEEKDAY}(?! of\b)", _shifted_weekday),
        (rf"{_PREPOSITION} {_WEEKDAY}{_NO_DAY}", _bare_weekday),
    ],
    r"[天日周月年早晚]|星期|礼拜|季度": [
        (rf"{YEAR} ?年", _calendar),
        (rf"{_HAN_YEAR}{_HAN_MONTH} ?(?:{_HAN_DAY})?", _calendar),
        (rf"{_HAN_YEAR}第?(?P<part>[1-4一二三四])季度", _part_of_year),
        (rf"{_HAN_YEAR}(?P<part>[上下])(?P<unit>半年)", _part_of_year),
        (rf"(?:最近|过去的?|近|这) ?{_HAN_COUNT} ?个?{_HAN_UNIT}", _up_to_today),
        (rf"{_HAN_COUNT} ?(?:个|(?!月)){_HAN_UNIT}[以之]?(?:(?P<back>前)|后)", _counted),
        (rf"{_HAN_STEP}(?P<unit>周末|{_HAN_WEEK}(?!期)|月|季度)", _shifted),
        (rf"{_HAN_SHIFT}(?P<unit>[天年])", _shifted),
        (rf"(?=[昨今明]){_HAN_SHIFT}[日早晚]", _shifted),
        (rf"{_HAN_STEP}月的? ?{_HAN_DAY}", _day_of_month),
        (rf"{_HAN_STEP}{_HAN_WEEKDAY}", _weekday_of_week),
        (rf"(?<![每日号\d])(?<!每个){_HAN_WEEKDAY}", _bare_weekday),
    ],
}
# In a question these seldom name a day: "Does a token expire in 30 days?"
_ONLY_IN_FACTS: list[_Rule] = [
    (rf"\bin {_COUNT} {_UNIT}", _counted),
    (rf"{_PREPOSITION} {_ORDINAL}{_NO_NOUN}", _bare_day),
    (rf"(?<![\d月第一二三四五六七八九十])(?<!月 ){_HAN_DAY}", _bare_day),
]

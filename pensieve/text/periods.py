"""Reading the period that a question names, such as "in March", "last week" or 去年上半年."""

import re
from calendar import monthrange
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache

from pensieve.record import Record
from pensieve.text import dates, numerals
from pensieve.text.dates import MONTH_NAME, YEAR

_ANY_YEAR = 2000  # A leap year, which stands in where no year is named.
_WEEK = timedelta(days=7)
# Most texts name no period, and fail this test before any other pattern is compiled.
_HINT = (
    r"(?i)(?:19|20)\d\d|\bq[1-4]\b|quarter|half|\bago\b|\wday\b|\b(?:last|this|past|next) (?:\S+ )?"
    r"(?:day|week|month|year|night|morning|afternoon|evening)|tonight|tomorrow"
    rf"|\b{MONTH_NAME}|[天日周月年晚]|星期|礼拜|季度"
)
_RELATIVE_HINT = r"(?i)\b(?:last|this|next|ago|tonight|tomorrow)\b|[^\W\d]day\b|[前后昨今明去上下本这周]|星期|礼拜"
_ORDINALS = {
    "first": 1,
    "second": 2,
    "third": 3,
    "fourth": 4,
    "last": 4,
    "final": 4,
    "上": 1,
    "下": 2,
}
_SHIFTS = {"last": -1, "this": 0, "next": 1, "前": -2, "去": -1, "今": 0, "明": 1}
_SHIFTS |= {"上上": -2, "上": -1, "本": 0, "这": 0, "下": 1}
_DAYS = {
    "day": 1,
    "天": 1,
    "week": 7,
    "周": 7,
    "星期": 7,
    "month": 31,
    "月": 31,
    "year": 366,
    "年": 366,
}
_OF_YEAR = rf"(?:,? (?:of )?(?:{YEAR}|(?P<shift>last|this|next) year)\b)?"
_HAN_YEAR = rf"(?:(?:{YEAR}|(?P<shift>[前去今明])) ?年的? ?)?"
_HAN_MONTH = r"(?P<month>[01]?\d|十[一二]?|[一二三四五六七八九])"
_HAN_STEP = r"(?P<shift>上上|(?<![马晚早线以加])上|(?<![一线以剩])下|(?<![版成基])本|这)个?"
# A month's name may be a person's, and four digits a port. The word before tells which.
_WITHIN = r"in|during|throughout|early|late|mid|(?:start|beginning|middle|end|month|year) of"
_SINCE, _UNTIL = "since|after", "before|until|till|up to"
_LEAD = rf"\b(?:{_WITHIN}|{_SINCE}|{_UNTIL}|between)[ -]$"
_TO = r" ?(?:and|to|through|until|till|[-–~到至]) ?"
_TO_A_DAY = rf"{_TO}(?P<day>[0-3]?\d)(?:[日号]|st|nd|rd|th)?(?![\d:/.-]\d|\d| ?月| [A-Z])"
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
        return any(first <= f"{year}{day[4:]}" <= last for year in (_ANY_YEAR, _ANY_YEAR + 1))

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
    return re.search(_FORMERLY, question) is not None


@lru_cache(maxsize=256)
def named_in(text: str, today: date | None) -> NamedPeriod | None:
    """Return the first period in `text`. Phrases such as "last week" need `today`."""
    if not re.search(_HINT, text):
        return None
    spans = _spans(text, today)
    for span, following in zip(spans, [*spans[1:], None], strict=False):
        before = text[: span.start]
        if span.period.first == span.period.last and (end := re.match(_TO_A_DAY, text[span.end :])):
            with suppress(ValueError):  # "May 3 to 9" is in one month.
                last = max(span.period.last, span.period.last.replace(day=int(end["day"])))
                return NamedPeriod(
                    span.period._replace(last=last), span.start, span.end + end.end()
                )
        if following and re.fullmatch(_TO, text[span.end : following.start], re.IGNORECASE):
            is_a_range = re.search(r"(?i)\b(?:between|from) $", before) or not span.needs_a_lead
            if is_a_range or re.search(_LEAD, before, re.IGNORECASE):
                return NamedPeriod(
                    _joined(span.period, following.period), span.start, following.end
                )
        lead = re.search(_LEAD, before, re.IGNORECASE)
        if lead or not span.needs_a_lead:
            return _opened(span._replace(start=lead.start() if lead else span.start), text, today)
    return None


def _opened(span: NamedPeriod, text: str, today: date | None) -> NamedPeriod:
    """Return the span with one end open, if it stands with a word such as "since" or 之前."""
    word = re.match(rf"(?i){_SINCE}|{_UNTIL}", text[span.start :])
    trailing = re.match(r" ?(?:以来|至今|到现在|[以之][前后])", text[span.end :])
    if today is None or not (found := word or trailing):
        return span
    period, said, day = span.period.latest(today), found[0].lower().strip(), timedelta(days=1)
    if said in ("since", "以来", "至今", "到现在"):
        period = Period(period.first, max(today, period.last))
    elif said in ("after", "以后", "之后"):
        period = Period(period.last + day, date.max)
    else:
        period = Period(date.min, period.first - day if said[-1] in "e前" else period.last)
    return NamedPeriod(period, span.start, span.end + (trailing.end() if trailing else 0))


def _joined(start: Period, end: Period) -> Period:
    """Return the period from one to the other. Either may lend the other its year."""
    has_year = start.has_year or end.has_year
    if not start.has_year:
        start = start.in_year(end.first.year - (start.in_year(end.first.year).first > end.last))
        if not has_year:
            return Period(start.first, end.last).in_year(_ANY_YEAR)._replace(has_year=False)
    elif not end.has_year:
        end = end.in_year(start.first.year + (end.in_year(start.first.year).last < start.first))
    return Period(min(start.first, end.first), max(start.last, end.last))


def _spans(text: str, today: date | None) -> list[NamedPeriod]:
    """Return each phrase that names a period, in order. Of two that overlap, the longer counts."""
    found: list[NamedPeriod] = []
    may_be_relative = re.search(_RELATIVE_HINT, text)
    candidates = [
        *_by_rule(text, today),
        *_written(text),
        *(_relative(text, today) if today and may_be_relative else ()),
    ]
    for span in sorted(candidates, key=lambda span: span.start - span.end):
        if all(span.end <= other.start or other.end <= span.start for other in found):
            found.append(span)
    return sorted(found, key=lambda span: span.start)


def _written(text: str) -> Iterator[NamedPeriod]:
    for one in dates.find(text):
        with suppress(ValueError):  # The calendar has no such day.
            period = _calendar(one.year, one.month, one.day)
            yield NamedPeriod(period, one.start, one.start + len(one.text))


def _relative(text: str, today: date) -> Iterator[NamedPeriod]:
    from pensieve.text import relative_dates

    for phrase in relative_dates.find(text, today):
        if (start := text.find(phrase.text)) >= 0:
            one = phrase.readings[0]
            period = _calendar(one.year, one.month, one.day)
            if re.search("(?i)weekend|周末", phrase.text):
                period = Period(period.first, period.first + timedelta(days=1))
            elif re.search(r"(?i)weeks? ago|(?:周|星期)[以之]?前", phrase.text):
                period = _week_of(period.first)
            yield NamedPeriod(period, start, start + len(phrase.text))


def _by_rule(text: str, today: date | None) -> Iterator[NamedPeriod]:
    for pattern, rule in _RULES if text.isascii() else (*_RULES, *_HAN_RULES):
        for match in re.finditer(pattern, text, re.IGNORECASE | re.ASCII):
            parts = {name: part.lower() for name, part in match.groupdict().items() if part}
            if today or not (parts.get("shift") or parts.get("unit")):
                with suppress(ValueError, OverflowError):
                    period = rule(parts, today or date.min)
                    yield NamedPeriod(period, *match.span(), needs_a_lead="bare" in parts)


def _calendar(year: int | None, month: int | None = None, day: int | None = None) -> Period:
    """Return a whole year, month or day."""
    first = date(year or _ANY_YEAR, month or 1, day or 1)
    last = date(first.year, month or 12, day or monthrange(first.year, month or 12)[1])
    return Period(first, last, year is not None)


def _in_year(day: date, year: int) -> date:
    return date(year, day.month, min(day.day, monthrange(year, day.month)[1]))


def _week_of(day: date) -> Period:
    monday = day - timedelta(days=day.weekday())
    return Period(monday, monday + timedelta(days=6))


def _number(word: str) -> int:
    if word.isdigit() or word in _ORDINALS:
        return _ORDINALS.get(word) or int(word)
    spelled = numerals.SPELLED.fullmatch(word)
    return numerals.spelled_value(spelled) if spelled else numerals.han_value(word)


def _year(parts: dict[str, str], today: date) -> int | None:
    if "shift" in parts:
        return today.year + _SHIFTS[parts["shift"]]
    return int(parts["year"]) if "year" in parts else None


def _month_or_year(parts: dict[str, str], today: date) -> Period:
    month, day = parts.get("month"), parts.get("day")
    number = _number(month) if month and not month.isascii() else dates.part_value(month)
    return _calendar(_year(parts, today), number, _number(day) if day else None)


def _part_of_year(months: int) -> "_Rule":
    """Return the rule for quarters or halves, which have this many months."""

    def rule(parts: dict[str, str], today: date) -> Period:
        year, last = _year(parts, today), _number(parts["part"]) * months
        return _calendar(year, last - months + 1)._replace(last=_calendar(year, last).last)

    return rule


def _shifted_quarter(parts: dict[str, str], today: date) -> Period:
    year, quarter = divmod(today.year * 4 + (today.month - 1) // 3 + _SHIFTS[parts["shift"]], 4)
    return _part_of_year(3)({"year": str(year), "part": str(quarter + 1)}, today)


def _shifted_week(parts: dict[str, str], today: date) -> Period:
    return _week_of(today + _WEEK * _SHIFTS[parts["shift"]])


def _up_to_today(parts: dict[str, str], today: date) -> Period:
    days = _number(parts.get("count", "1")) * _DAYS[parts["unit"]]
    return Period(today - timedelta(days=days), today)


_Rule = Callable[[dict[str, str], date], Period]
_COUNT = rf"(?P<count>\d{{1,3}}|{numerals.SPELLED.pattern.removeprefix('(?ai)')})"
_HAN_COUNT = rf"(?P<count>\d{{1,3}}|{numerals.HAN_NUMBER.pattern})"
_UNIT = r"(?P<unit>day|week|month|year)s?\b"
_HAN_DAY = r"(?:(?P<day>[0-3]?\d|[一二三四五六七八九十]{1,3}) ?[日号])?"
_RULES: tuple[tuple[str, _Rule], ...] = (
    (rf"(?P<bare>\b{MONTH_NAME})(?!['’]s)", _month_or_year),
    (rf"(?P<bare>{YEAR})(?![\w.:/]\w|\d)", _month_or_year),
    (rf"\bQ(?P<part>[1-4])\b{_OF_YEAR}", _part_of_year(3)),
    (rf"{YEAR} ?年?[ -]?Q(?P<part>[1-4])\b", _part_of_year(3)),
    (rf"\b(?P<part>first|second|third|fourth) quarter{_OF_YEAR}", _part_of_year(3)),
    (
        rf"\b(?P<part>first|second) half(?: of the year|(?= of (?:\d|\w+ year))){_OF_YEAR}",
        _part_of_year(6),
    ),
    (rf"\b(?P<part>last|final) quarter(?= of (?:\d|\w+ year)){_OF_YEAR}", _part_of_year(3)),
    (r"\b(?P<shift>last|this|next) quarter\b", _shifted_quarter),
    (r"(?<!\bthe )\b(?P<shift>last|this|next) week\b", _shifted_week),
    (rf"\b(?:(?:the|this) (?:last|past)|past) (?:{_COUNT} )?{_UNIT}(?! of\b)", _up_to_today),
    (rf"\blast {_COUNT} {_UNIT}", _up_to_today),
)
_HAN_RULES: tuple[tuple[str, _Rule], ...] = (
    (rf"{YEAR} ?年", _month_or_year),
    (rf"{_HAN_YEAR}(?<![\d十第]){_HAN_MONTH} ?月份? ?{_HAN_DAY}", _month_or_year),
    (rf"{_HAN_YEAR}第?(?P<part>[1-4一二三四])季度", _part_of_year(3)),
    (rf"{_HAN_YEAR}(?P<part>[上下])半年", _part_of_year(6)),
    (rf"{_HAN_STEP}季度", _shifted_quarter),
    (rf"{_HAN_STEP}(?:周|星期|礼拜)(?!期)", _shifted_week),
    (rf"(?:最近|过去的?|近|这) ?{_HAN_COUNT} ?个?(?P<unit>天|周|星期|月|年)", _up_to_today),
)

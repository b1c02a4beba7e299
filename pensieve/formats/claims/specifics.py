"""Checking a claim's numbers, dates and code names against its sources."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from pensieve.formats import fences
from pensieve.text import dates, languages, numerals
from pensieve.text.dates import WrittenDate
from pensieve.text.languages import LATIN
from pensieve.text.periods import DatePhrase, Period

_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)*")
_ON_THE_HOUR = re.compile(r"(?<=\d):00(?!\d)")
_LIST_MARKER = re.compile(r"(?m)^[ \t]*\d{1,2}[.)] ")
_SMALLEST_SPELLED = 3  # "One" and "two" are as often pronouns as figures.

_CODE_SPAN = re.compile(r"`([^`\n]+)`")
_TOKEN = re.compile(r"(?a)(?:(?<![\w-])--?)?\w+(?:(?:[./-]|::)\w+)*")
_PROPER_NAME = re.compile(r"(?<![\w.:/])(?:[A-Z][a-z]+){2,}(?!\w|[.:/(]+\w|\()")
_LOOKS_LIKE_CODE = re.compile(
    r"(?a)^--\w"  # --force
    r"|[^\W_]_+[^\W_]|\w::\w"  # max_tokens, a.py::run
    r"|[A-Za-z]\w?\.[A-Za-z]\w"  # config.toml
    r"|[a-z][A-Z][a-z]"  # getUser, RetryPolicy
    r"|^(?![vV]\d)[A-Za-z]+\d"  # S3, sha256
)


def unsupported(
    claim: str, text: str, *, ids: str = "", days: str = "", relative: Sequence[DatePhrase] = ()
) -> list[str]:
    """Return the numbers, versions, dates and code names in `claim` that `text` lacks.

    The `ids` of its notes can support a name too, and their `days` a date. `relative` are its
    phrases such as "yesterday".
    """
    claim = _LIST_MARKER.sub("", _normalised(claim))
    text = _normalised(text)
    searched = f"{text}\n{_normalised(ids)}".lower()
    missing = []
    for name in _names(claim, is_translated=_is_translated(claim, text)):
        if _holds_name(searched, name):
            claim = _blank_name(claim, name)
        else:
            missing.append(name)

    known_dates = [*dates.find(text), *dates.find(days)]
    claim, unknown_dates = _check_dates(claim, known_dates, text, relative)
    missing += unknown_dates

    known_numbers = _numbers_in_source(text) | {str(date.year) for date in known_dates}
    for period in _readings(relative):
        known_numbers |= {str(period.first.year), str(period.last.year)}
    for written, value in _numbers_in_claim(claim):
        if value not in known_numbers and not any(written in name for name in missing):
            missing.append(written)
    return list(dict.fromkeys(missing))


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\\_", "_")


def _is_translated(claim: str, text: str) -> bool:
    """Whether a claim in Latin letters is drawn from a text in another script."""
    return languages.detect(text) not in LATIN and languages.detect(claim) in LATIN


def _names(claim: str, *, is_translated: bool) -> list[str]:
    """Return the code names in a claim: words in backticks, and words spelled like identifiers.

    A translation spells proper names anew, so there a word such as "PayPal" needs backticks.
    """
    prose = fences.without_code(claim)
    code = " ".join([*_CODE_SPAN.findall(prose), *(code for _, code in fences.split(claim))])
    names = [word for word in _TOKEN.findall(code) if not re.match(r"-?[vV]?\d", word)]
    prose = _CODE_SPAN.sub(" ", prose)
    for word in _TOKEN.findall(_PROPER_NAME.sub(" ", prose) if is_translated else prose):
        word = word.strip("_")
        is_one_name = word.startswith("--") or "." in word
        parts = [word] if is_one_name else re.split("[-/]", word)
        names += [part for part in parts if _LOOKS_LIKE_CODE.search(part) and not part[0].isdigit()]
    return list(dict.fromkeys(names))


def _holds_name(searched: str, name: str) -> bool:
    """Whether `searched` has the name as a whole word, in the singular or the plural."""
    stem = re.escape(name.lower().removesuffix("s"))
    end = r"(?!-?[a-z0-9])" if name.startswith("--") else r"(?!_?[a-z0-9])"
    return bool(re.search(rf"(?<![a-z0-9])(?<![a-z0-9]_){stem}s?{end}", searched))


def _blank_name(claim: str, name: str) -> str:
    """Blank out `name` in the claim if it has digits, so they are not checked as a number."""
    return claim.replace(name, " ") if any(map(str.isdigit, name)) else claim


def _check_dates(
    claim: str, known: Sequence[WrittenDate], text: str, relative: Sequence[DatePhrase]
) -> tuple[str, list[str]]:
    """Return the claim with its dates blanked out, and the dates that nothing supports."""
    # The "5 May" of "5 May last year" has its year, so it may not use another date's.
    known = [day for day in known if day.year or not _is_part_of(day, relative)]
    phrase_numbers = _numbers_only_in(relative, text)
    unknown = []
    for date in dates.find(claim):
        if not claim.startswith(date.text, date.start):  # Part of a date that is already blank.
            continue
        if not _is_known(date, known) and not any(one.implies(date) for one in _readings(relative)):
            # With no year it may be no date, so it is checked as a number. But the 3 of
            # "3 days ago" does not support "June 3".
            if date.year is None and phrase_numbers.isdisjoint(_numbers_in_source(date.text)):
                continue
            unknown.append(date.text)
        end = date.start + len(date.text)
        claim = claim[: date.start] + " " * len(date.text) + claim[end:]
    return claim, unknown


def _readings(phrases: Sequence[DatePhrase]) -> list[Period]:
    return [period for phrase in phrases for period in phrase.readings]


def _is_part_of(day: WrittenDate, relative: Sequence[DatePhrase]) -> bool:
    """Whether a written date lies within one of the phrases."""
    return any(day.text == part.text for phrase in relative for part in dates.find(phrase.text))


def _numbers_only_in(relative: Sequence[DatePhrase], text: str) -> set[str]:
    """Return the numbers that `text` has in these phrases and nowhere else."""
    rest = text = " ".join(text.split())
    for phrase in relative:
        rest = rest.replace(phrase.text, " ")
    return _numbers_in_source(text) - _numbers_in_source(rest) if relative else set()


def _is_known(stated: WrittenDate, known: Sequence[WrittenDate]) -> bool:
    """Whether a known date agrees with `stated`. A known date with no year may use another's."""
    years = {day.year for day in known}
    for day in known:
        year_fits = stated.year in (None, day.year) or (day.year is None and stated.year in years)
        if year_fits and stated.month == day.month and stated.day in (None, day.day):
            return True
    return False


def _numbers_in_claim(claim: str) -> Iterator[tuple[str, str]]:
    """Yield each number in the claim, as written and as a normalised value."""
    claim = _ON_THE_HOUR.sub("", claim)
    for written in _NUMBER.findall(claim):
        yield written, _value(written)
    for match in numerals.SPELLED.finditer(claim):
        if (value := numerals.spelled_value(match)) >= _SMALLEST_SPELLED:
            yield match[0], str(value)


def _numbers_in_source(text: str) -> set[str]:
    """Return the value of every number in `text`: digits, English words or Chinese numerals."""
    # Skip numeric dates: their months and days would support most small numbers.
    held = set(map(_value, _NUMBER.findall(re.sub(dates.NUMERIC_DATE, " ", text))))
    held.update(str(numerals.spelled_value(match)) for match in numerals.SPELLED.finditer(text))
    held.update(str(numerals.han_value(numeral)) for numeral in numerals.HAN_NUMBER.findall(text))
    return held


def _value(written: str) -> str:
    """Normalise a number: 1,000 becomes 1000, and 05 and 5.0 become 5. But 3.10 is not 3.1."""
    digits = "".join(str(unicodedata.decimal(sign, sign)) for sign in written.replace(",", ""))
    whole, point, rest = digits.partition(".")
    whole = whole.lstrip("0") or "0"
    return whole + point + rest if rest.strip("0.") else whole

"""Numbers written as English words or Chinese numerals."""

import re

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_WORD_VALUES = {word: value for value, word in enumerate(_UNITS)}
_WORD_VALUES |= {word: 20 + 10 * at for at, word in enumerate(_TENS)}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 1_000_000}
SPELLED = re.compile(
    rf"(?ai)\b(?:({'|'.join(_TENS)})(?:[- ]({'|'.join(_UNITS[1:10])}))?|({'|'.join(_UNITS)}))\b"
    rf"(?: ({'|'.join(_SCALES)})\b)?"
)
_HAN_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_HAN_SCALES = {"十": 10, "百": 100, "千": 1000}
HAN_NUMBER = re.compile("[零一二两三四五六七八九十百千万]{1,12}")


def spelled_value(match: re.Match[str]) -> int:
    *words, scale = (word.lower() if word else "" for word in match.groups())
    return sum(_WORD_VALUES.get(word, 0) for word in words) * _SCALES.get(scale, 1)


def han_value(numeral: str) -> int:
    total = digit = 0
    for sign in numeral:
        if sign == "万":
            total, digit = (total + digit or 1) * 10_000, 0
        elif sign in _HAN_SCALES:
            total, digit = total + (digit or 1) * _HAN_SCALES[sign], 0
        else:
            digit = digit * 10 + _HAN_DIGITS[sign]
    return total + digit

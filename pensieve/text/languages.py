"""Language detection and stop words. Languages have Snowball's names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache, lru_cache

from pensieve.text.lexicon import STOP_WORDS

ENGLISH, CHINESE = "english", "chinese"
CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Languages that a word's script gives away, by the first word of its letters' Unicode names.
_BY_SCRIPT = {
    "ARABIC": "arabic",
    "ARMENIAN": "armenian",
    "CYRILLIC": "russian",
    "DEVANAGARI": "hindi",
    "GREEK": "greek",
    "TAMIL": "tamil",
}
_UNSTEMMED = {"CJK": CHINESE, "HIRAGANA": "japanese", "KATAKANA": "japanese", "HANGUL": "korean"}
# The languages in Latin script, which are told apart by their stop words.
LATIN = tuple(name for name in STOP_WORDS if name not in _BY_SCRIPT.values())
# The first letter of each word, where a CJK character is a word.
_INITIAL = f"(?=(.))(?:[{CJK}]|[^\\W\\d_{CJK}]+)"
_SAMPLE_CHARS = 4000
_MIN_STOP_WORDS = 2
_MIN_STOP_WORD_SHARE = 0.08


@cache
def stop_words(language: str) -> frozenset[str]:
    return frozenset(STOP_WORDS.get(language, "").split())


@cache
def _all_stop_words() -> frozenset[str]:
    return frozenset().union(*map(stop_words, STOP_WORDS))


def script_of(word: str) -> str:
    """Return the script of a word's first letter, such as "LATIN" or "CJK"."""
    return _script_of_letter(next(filter(str.isalpha, word), "a"))


@lru_cache(maxsize=1 << 14)
def _script_of_letter(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


def of_word(word: str, language: str) -> str | None:
    """Return the language whose stemmer suits a word in a text of `language`, or None."""
    script = "LATIN" if word.isascii() else script_of(word)
    if script != "LATIN":
        return _BY_SCRIPT.get(script)
    return language if language in LATIN else ENGLISH


def detect(text: str) -> str:
    """Return the main language of some prose, or English if in doubt."""
    sample = text[:_SAMPLE_CHARS]
    if _has_other_scripts(sample):
        scripts: Counter[str] = Counter()
        for initial, number in Counter(re.findall(_INITIAL, sample.lower())).items():
            scripts[script_of(initial)] += number
        latin = scripts.pop("LATIN", 0)
        # Technical prose in any script is full of English names, so they count for half.
        if scripts and scripts.total() >= latin / 2:
            script = scripts.most_common(1)[0][0]
            if script == "CJK" and "HIRAGANA" in scripts:
                script = "HIRAGANA"
            return (_BY_SCRIPT | _UNSTEMMED).get(script, script.lower())
    words = sample.split()
    needed = max(_MIN_STOP_WORDS, _MIN_STOP_WORD_SHARE * len(words))
    return by_stop_words(words, LATIN, needed)


def detect_in(lines: Iterable[str]) -> str:
    """Like `detect`, but it takes no more of the lines than it needs."""
    sample = ""
    for line in lines:
        sample += f"{line} "
        if len(sample) > _SAMPLE_CHARS:
            break
    return detect(sample)


def _has_other_scripts(text: str) -> bool:
    """Whether the text has a letter that is not Latin. Most that is not ASCII has only signs."""
    wide = () if text.isascii() else re.finditer(r"[^\0-\x7f]", text)
    return any(script_of(character[0]) != "LATIN" for character in wide)


def by_stop_words(words: Collection[str], candidates: Collection[str], needed: float = 1) -> str:
    """Return the candidate language with the most stop words in `words`.

    Returns English unless that language has at least `needed`, and more than English has. One of
    them must be its own and have no capital, since the others may be names: "Di lives in Oslo".
    """
    lowered = list(map(str.lower, words))
    english = sum(map(stop_words(ENGLISH).__contains__, lowered))
    if english * 4 >= len(words) > 8:  # Plainly English, which spares counting the others.
        return ENGLISH
    telling = list(filter(_all_stop_words().__contains__, lowered))

    def evidence(language: str) -> int:
        return sum(map(stop_words(language).__contains__, telling))

    best = max(candidates, key=evidence, default=ENGLISH)
    if evidence(best) <= english or evidence(best) < needed:
        return ENGLISH
    own = stop_words(best) - stop_words(ENGLISH)
    return best if any(word.lower() in own and not word.istitle() for word in words) else ENGLISH

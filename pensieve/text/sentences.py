"""Splitting text into sentences, and joining and shortening it."""

import re
import unicodedata

from pensieve.text.escape import printable
from pensieve.text.languages import CJK

# Code spans and bracketed asides are matched first, so that a full stop inside one ends nothing.
_SENTENCE_END = (
    r"(?P<skipped>``.{1,300}?``|`[^`]{1,300}`|\([^()]{0,300}\)|（[^（）]{0,300}）|“[^“”]{0,200}”)"
    r"|[.!?][\"'’*_]{0,4}(?=\s+[^a-zа-я\s])|[。！？।؟]+[」』*_]*"
)
_ABBREVIATION = r"(?:\b(?:e\.g|i\.e|eg|ie|etc|vs|cf|approx|Mr|Mrs|Ms|Dr|St|No)|\b[A-ZА-Я]|^\W*\d+)$"
_REFERS_BACK = (
    r"(This|These|That|Those|It|They|He|She|His|Her|Such|So|Hence|In th(is|at) case|In light of this|Otherwise)\b"
    r"|[这他她它]|否则|因此"
)
_LONGEST_JOINED = 420


def split(text: str) -> list[str]:
    """Split `text` into sentences, but not at a full stop in code, brackets or an abbreviation."""
    if text.isascii() and not any(mark in text.rstrip(".!?") for mark in ".!?"):
        return [text.strip()] if text.strip() else []  # Spares the hook compiling the pattern.
    found, start = [], 0
    for match in re.finditer(_SENTENCE_END, text):
        before = text[max(start, match.start() - 12) : match.start()]
        if match["skipped"] or (match[0] == "." and re.search(_ABBREVIATION, before)):
            continue
        found.append(text[start : match.end()].strip())
        start = match.end()
    return [sentence for sentence in (*found, text[start:].strip()) if sentence]


def standalone(text: str) -> list[str]:
    """Split into sentences, but join one that starts "This…" or "She…" to the one before it."""
    found: list[str] = []
    for sentence in split(text):
        has_room = found and len(found[-1]) + len(sentence) < _LONGEST_JOINED
        if has_room and re.match(_REFERS_BACK, sentence):
            found[-1] += f" {sentence}" if sentence[0].isascii() else sentence
        else:
            found.append(sentence)
    return found


def unwrap(text: str) -> str:
    """Join hard-wrapped lines: with a space, or with nothing between two Chinese characters."""
    if "\n" in text and not text.isascii():
        wide = f"[{CJK}，。、；：！？（）“”]"
        text = re.sub(f"(?<={wide})[ \t]*\n[ \t]*(?={wide})", "", text)
    text = text.replace("\n", " ")
    is_tidy = text.isprintable() and "  " not in text  # Seeing that is quicker than splitting.
    return text.strip() if is_tidy else " ".join(text.split())


def squash(text: str) -> str:
    """Remove all white space, so that a quote still matches after re-wrapping."""
    return printable("".join(unicodedata.normalize("NFC", text).split()))


def opening(text: str, limit: int) -> str:
    """Return up to `limit` characters of `text` as a quote, cut between words and outside code."""
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    cut = text[:limit]
    if cut.count("`") % 2 and cut.rfind("`") > limit // 3:
        cut = cut[: cut.rfind("`")]
    elif (space := cut.rfind(" ")) > limit // 2:
        cut = cut[:space]
    return cut.rstrip(" ,;:，；：、(（")


def shorten(text: str, limit: int) -> str:
    """Cut the text to about `limit` characters, adding "…" if anything was cut."""
    start = opening(text, limit)
    return start if start == " ".join(text.split()) else start + "…"


def count(number: int, noun: str, plural: str = "") -> str:
    """Format a number with its noun: "1 note", "1,200 notes"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"

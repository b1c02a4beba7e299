"""Small changes to a note's text: a sentence, the citations of moved code, or conflicting pins.

Each function returns the new text, and writes nothing.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from pensieve import deps
from pensieve.bank import files
from pensieve.bank.meanings import HOLDS
from pensieve.bank.note import Note, Pin
from pensieve.code.lookup import code_of, last_name
from pensieve.code.mentions import Mentions
from pensieve.deps import citations, moves
from pensieve.errors import InputError
from pensieve.formats import conflicts, frontmatter, pins, rewrite
from pensieve.formats.parse import parse
from pensieve.notes.entries import refuse_conflict
from pensieve.search.view import View
from pensieve.text.escape import one_line
from pensieve.text.sentences import count, shorten

_BETWEEN_WORDS = r"(?:\s*\n[\s>]*|\s+)"
_BETWEEN_LETTERS = r"(?:[ \t]*\r?\n[ \t]*)?"  # Chinese is wrapped with no space.
_MOST_CHOICES = 6
_MOST_WORDS_AROUND = 8


def pattern_of(words: str) -> re.Pattern[str]:
    """Return a pattern that finds the words, however their lines are wrapped."""
    if not words.strip():
        raise InputError("The text to replace is empty.")
    each = (
        re.escape(word) if word.isascii() else _BETWEEN_LETTERS.join(map(re.escape, word))
        for word in words.split()
    )
    return re.compile(_BETWEEN_WORDS.join(each))


def require_once(times: int, old: str, choices: Iterable[str] = ()) -> None:
    """Raise unless the text to be replaced was found once. `choices` say what would do instead."""
    if times != 1:
        advice = "Give more of the words around it." if times else "Copy it from `note show`."
        fault = f"“{shorten(old, 60)}” must occur once, and occurs {count(times, 'time')}. {advice}"
        raise InputError("\n- ".join([fault, *islice(choices, _MOST_CHOICES)]))


def replaced(path: str, raw: str, old: str, new: str) -> str:
    """Return a note with `old` replaced. A title in both the header and a heading counts once."""
    refuse_conflict(path, raw)
    parts, title = frontmatter.split(raw), _title_key(path, raw)
    heading = re.match(rf"\s*# {re.escape(title)}\s*$", parts.body, re.MULTILINE)
    in_title, in_body = (list(pattern_of(old).finditer(text)) for text in (title, parts.body))
    times = len(in_body) + (0 if heading else len(in_title))
    require_once(times, old, _choices(raw, "" if heading else title, old, new))
    new = files.normalise(new).strip().replace("\n", files.line_end(raw))
    for found in in_body:
        body = parts.body[: found.start()] + new + parts.body[found.end() :]
        raw = parts._replace(body=body).joined()
    for found in in_title:
        title = one_line(title[: found.start()] + new + title[found.end() :])
        raw = rewrite.update(raw, {"title": title})
    if not frontmatter.split(raw).body.strip():
        raise InputError("That leaves the note empty. To be rid of it, retire it or forget it.")
    files.check_storable(raw)
    return raw


def _choices(raw: str, unwritten_title: str, old: str, new: str) -> Iterator[str]:
    """Yield each place of `old`, with words around it that occur once and what they would become."""
    body = frontmatter.split(raw).body
    text, lines_above = f"{unwritten_title}\n{body}", raw.count("\n") - body.count("\n")
    for found in pattern_of(old).finditer(text):
        above, _, before = text[: found.start()].rpartition("\n")
        after = text[found.end() :].partition("\n")[0]
        is_title = found.start() < len(unwritten_title) or (
            before[:2] == "# " and not above.strip()
        )
        line = lines_above + text.count("\n", 0, found.start())
        choice = "In the title" if is_title else f"On line {line}"
        for words in range(1, _MOST_WORDS_AROUND):
            left = "".join(re.findall(r"\S+\s*", before.removeprefix("# "))[-words:])
            right = "".join(re.findall(r"\s*\S+", after)[: words - 1])
            if len(pattern_of(left + old + right).findall(text)) == 1:
                choice += f", replace “{left}{old}{right}” with “{left}{new}{right}”"
                break
        yield choice


def followed(view: View, note: Note, raw: str) -> tuple[str, dict[str, str]]:
    """Rewrite the citations of code that moved or was renamed unchanged. Return them too."""
    groups, moved = pins.by_citation(view.content(note).pins), {}
    for doubt in deps.distinct([*deps.doubts(view, note), *deps.notices(view, note)]):
        if not (place := moves.destination(view, doubt)):
            continue
        own, *constants = groups[doubt.target]
        recited = _recited(note.path, raw, own.citation, place.citation)
        if recited == raw:
            continue
        raw, moved[own.citation] = recited, place.citation
        if not code_of(view).tree.locate(own.path):
            raw = _recited(note.path, raw, own.path, place.path)
        for name in (own.symbol, last_name(own.symbol)):
            new_name = ".".join(place.symbol.split(".")[-1 - name.count(".") :])
            raw = re.sub(rf"`{re.escape(name)}(?=(\(\))?`)", f"`{new_name}", raw)
        there = {"path": place.path, "symbol": place.symbol, "file": place.file}
        del groups[own.citation]
        groups.setdefault(place.citation, [place, *(pin._replace(**there) for pin in constants)])
    kept = [pin for group in groups.values() for pin in group]
    return (pins.write(raw, kept) if moved else raw), moved


def with_pins_merged(view: View, path: str, raw: str) -> str:
    """Resolve a merge conflict that is only in the pins. Of two pins, one that holds is kept."""
    ours, theirs = conflicts.side(raw), conflicts.side(raw, ours=False)
    contents = [parse(path, files.normalise(side)).content for side in (ours, theirs)]
    if any(pins.is_foreign(content.meta) for content in contents):
        return raw
    if pins.write(ours, ()) != pins.write(theirs, ()):
        return raw
    kept: dict[tuple[str, str], Pin] = {}
    for pin in (pin for content in contents for pin in content.pins):
        key = pin.citation, pin.constant
        if key not in kept or citations.find(view, pin).state == HOLDS:
            kept[key] = pin
    return pins.write(ours, kept.values())


def _recited(path: str, raw: str, old: str, new: str) -> str:
    """Replace a citation wherever it speaks of today's code."""
    text, lines = files.normalise(raw), files.split_lines(raw)
    mentions = Mentions(path, text)
    whole = re.compile(rf"(?<![\w/.-])(?:\./)?{re.escape(old)}(?![\w$/-]|::|[.#]\w)")
    for ref in parse(path, text).content.code_refs:
        if ref.citation == old and (
            not mentions.is_waived(ref) if ref.symbol else mentions.cites(ref)
        ):
            lines[ref.line - 1] = whole.sub(lambda _: new, lines[ref.line - 1])
    raw = "".join(lines)
    title, times = whole.subn(lambda _: new, _title_key(path, raw))
    return rewrite.update(raw, {"title": title}) if times else raw


def _title_key(path: str, raw: str) -> str:
    return str(parse(path, files.normalise(raw)).content.meta.get("title") or "")

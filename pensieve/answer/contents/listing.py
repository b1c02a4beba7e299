"""Fitting the lines of one or more banks into the contents, and a large bank's into topics."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice, tee
from operator import attrgetter, itemgetter

from pensieve.answer.contents import lines as bank_lines
from pensieve.answer.contents.lines import DOCS, ROUTES, RULES, SECTIONS, ContentsLine
from pensieve.bank import templates
from pensieve.bank.folder import INCLUDED
from pensieve.bank.note import FACT_TYPES
from pensieve.errors import InputError, in_range
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.sequences import leading
from pensieve.text.sentences import count

MOST_BYTES = 9_500  # What every agent's hook takes.
_GUIDANCE_BYTES = 700  # Left for the words that open a conversation.
_FRAME_BYTES = 300  # Left for the first and the last lines, apart from their commands' flags.
_ROOM = MOST_BYTES - _GUIDANCE_BYTES - _FRAME_BYTES
_TOPICS_BYTES = 600
_FIRST_CLAIM_BYTES = _ROOM // 3  # So much of each bank's rules, and of its routes, goes first.
_NEAREST = 20


class ContentsItem(Record):
    """One line of the contents."""

    section: str  # rules, routes, decisions, pipelines, knowledge, models or docs
    text: str
    id: str  # Of the note that it stands for, or leads to.
    mark: str | None  # Such as "code changed", "stale" or "proposed".
    layer: str | None  # The bank that it is from, unless that is the project's.


class TopicSize(Record):
    name: str
    count: int


class Contents(Record):
    text: str  # All of it, as an agent is given it.
    items: list[ContentsItem]
    unlisted: int  # How many lines did not fit.
    topics: list[TopicSize]  # The largest of those that have an unlisted line.


def opening(views: Sequence[View]) -> str:
    """Return what an agent is told as a conversation starts: some guidance, and the contents."""
    parts = []
    if not views[0].bank.absence:
        parts.append(templates.render("reminders/opening.txt").strip())
    if views[1:]:
        parts.append(templates.render("reminders/layers.txt").strip())
    return "\n".join([*parts, contents(views).text])


def contents(views: Sequence[View], topic: str | None = None, page: int = 1) -> Contents:
    """Return one page of the banks' contents, or of the part of them that is on a topic."""
    lines = ordered(views)
    first = _how_to_read(views[0])
    if topic is not None and not (lines := _of_topic(lines, topic)):
        lines = _nearest(views, topic)
        first = f"No topic has that name, so these are the nearest titles. {first}"
    lines = list(filter(bank_lines.is_served, lines))
    if not lines:
        return Contents(" ".join(_what_else(views, lines)), [], 0, [])
    room = room_in(views, topic or "")
    for _ in range(1, in_range(page, 1, 100_000, "The page")):
        lines = lines[len(_fitting(lines, room)) :]
        if not lines:
            raise InputError(f"The contents have no page {page}.")
    listed = _fitting(lines, room)
    unlisted = lines[len(listed) :]
    listed.sort(key=lambda line: (views.index(line.view), SECTIONS.index(line.section)))
    parts, largest = [first, *_sections(listed)], []
    if unlisted and topic is None:
        largest = _largest_topics(lines, listed)
        parts.append(_how_to_see_topics(views[0], unlisted, largest))
    elif unlisted:
        command = views[0].command("contents", topic or "", "--page", str(page + 1))
        parts.append(f"`{command}` goes on with the other {len(unlisted):,}.")
    if topic is None:
        parts += _what_else(views, lines)
    return Contents("\n\n".join(parts), list(map(_item, listed)), len(unlisted), largest)


def ordered(views: Sequence[View]) -> list[ContentsLine]:
    """Return the banks' lines in the order of their claim to room.

    Rules and routes come first, but neither may crowd out all the titles. Then each bank's other
    sections take turns, and the docs come last.
    """
    lines = _told_apart([line for view in views for line in bank_lines.of_bank(view)])
    claims: list[tuple[tuple[int, ...], ContentsLine]] = []
    for (view, section), group in groupby(lines, attrgetter("view", "section")):
        room = _FIRST_CLAIM_BYTES if section in (RULES, ROUTES) else -1
        rank = 1, section == DOCS, section == ROUTES, views.index(view)
        for turn, line in enumerate(group):
            if room >= 0:
                room -= _size(line.text)
            claim = (0, section == ROUTES) if room >= 0 else (*rank, turn)
            claims.append((claim, line))
    return [line for _, line in sorted(claims, key=itemgetter(0))]


def room_in(views: Sequence[View], topic: str = "") -> int:
    """Return the bytes that the lines and their headings may take."""
    return _ROOM - 2 * len(views[0].command(topic).encode())


def how_many_fit(lines: Iterable[ContentsLine], room: int) -> int:
    """Return how many of the leading lines fit. Unless that is all, they leave room for topics."""
    used, headings, fitting, with_topics = 0, set(), 0, 1
    for fitting, line in enumerate(lines, 1):
        heading = _heading(line)
        used += _size(line.marked_text) + (0 if heading in headings else _size(heading))
        headings.add(heading)
        if used > room:
            return with_topics
        if used <= room - _TOPICS_BYTES:
            with_topics = fitting
    return fitting


def _fitting(lines: Sequence[ContentsLine], room: int) -> list[ContentsLine]:
    """Return the leading lines that fit, marked. Only those near the front have their code checked."""
    measured, kept = tee(map(bank_lines.with_mark, lines))
    return list(islice(kept, how_many_fit(measured, room)))


def _item(line: ContentsLine) -> ContentsItem:
    return ContentsItem(line.section, line.text, line.id, line.mark or None, line.view.bank.name)


def _told_apart(lines: Sequence[ContentsLine]) -> Iterator[ContentsLine]:
    """Yield the lines, with its id after each title that another note has too."""
    titles = Counter(line.text.casefold() for line in lines)
    for line in lines:
        is_shared = titles[line.text.casefold()] > 1
        yield line._replace(text=f"{line.text} [{line.id}]") if is_shared else line


def _nearest(views: Sequence[View], words: str) -> list[ContentsLine]:
    found = bank_lines.nearest(views, words, _NEAREST)
    if not found:
        command = views[0].command("contents")
        raise InputError(f"No topic or note is on {words!r}. `{command}` lists what there is.")
    return found


def _sections(lines: Iterable[ContentsLine]) -> Iterator[str]:
    for heading, group in groupby(lines, key=_heading):
        yield "\n".join([heading, *(f"- {line.marked_text}" for line in group)])


def _heading(line: ContentsLine) -> str:
    return f"## {line.view.bank.qualified(line.section.capitalize())}"


def _size(text: str) -> int:
    """Return the bytes of a line, with its bullet and line break."""
    return len(text.encode()) + len("- \n")


def by_topic(lines: Sequence[ContentsLine]) -> dict[str, list[ContentsLine]]:
    """Map each topic to its lines. A line's topics are its section, bank, tags and code's folders."""
    views = dict.fromkeys(line.view for line in lines)
    pinned = {view: view.pinned_files() for view in views}
    found: dict[str, list[ContentsLine]] = {}
    for line in lines:
        note = line.note
        if line.section == DOCS:
            files = [note.path.removeprefix(INCLUDED)]
        else:
            files = pinned[line.view].get(note.row, [])
        names = (line.section, line.view.bank.name, *(note.tags or ()), *map(_folder, files))
        for name in filter(None, dict.fromkeys(names)):
            found.setdefault(name, []).append(line)
    return found


def _of_topic(lines: Sequence[ContentsLine], name: str) -> list[ContentsLine]:
    """Return the lines of a topic, which may be typed in any case, and a folder without its slash."""
    topics = by_topic(lines)
    for spelling in (name, f"{name}/"):
        for topic, own in topics.items():
            if topic.casefold() == spelling.casefold():
                return own
    return []


def _folder(path: str) -> str:
    folder = posixpath.dirname(path)
    return folder and f"{folder}/"


def _largest_topics(
    lines: Sequence[ContentsLine], listed: Sequence[ContentsLine]
) -> list[TopicSize]:
    """Return as many topics as fit, of those with an unlisted line. The sections cover them all."""
    shown = by_topic(listed)
    found = [
        TopicSize(name, len(own))
        for name, own in by_topic(lines).items()
        if len(own) > len(shown.get(name, ()))
    ]
    found.sort(key=lambda topic: (topic.name not in SECTIONS, -topic.count, topic.name))
    return list(leading(found, _TOPICS_BYTES, lambda topic: _size(f"{topic.name} {topic.count}")))


def _how_to_read(view: View) -> str:
    return (
        f"To read notes, give their titles, or a part of each: `{view.command('read', 'TITLE')}`."
    )


def _how_to_see_topics(
    view: View, unlisted: Sequence[ContentsLine], largest: Sequence[TopicSize]
) -> str:
    names = ", ".join(f"{topic.name} ({topic.count})" for topic in largest)
    command = view.command("contents", "TOPIC")
    return f"## Topics\n{len(unlisted):,} more did not fit. `{command}` lists one of: {names}."


def _what_else(views: Sequence[View], lines: Sequence[ContentsLine]) -> list[str]:
    """Return a sentence on the facts, which have no titles, or else on how to fill an empty bank."""
    if facts := sum(view.size(FACT_TYPES).notes for view in views):
        return [f"Not listed, but searched by `pensieve ask`: {count(facts, 'dated fact')}."]
    if any(line.section != DOCS for line in lines):
        return []
    where = " in this scope" if views[0].scope.filters else ""
    return [
        f'No notes{where} yet. Tell your agent "learn this project", or run `pensieve note add`.'
    ]

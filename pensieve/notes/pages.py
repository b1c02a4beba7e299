"""Cutting what was said in conversations into pages, each of which a reader takes in at once."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from pensieve.errors import InputError
from pensieve.notes import bookmarks, transcript
from pensieve.notes.conversations import Transcript
from pensieve.notes.transcript import Utterance
from pensieve.record import Record
from pensieve.text.escape import printable
from pensieve.text.secrets import masked
from pensieve.text.sentences import count

_PART_BYTES = 6_000  # A longer message is split, so that it can go on over pages.
_MESSAGE_BYTES = 60_000  # A longer one is taken for a pasted log, and only its two ends are read.
# A part ends with its message, or else with a line, a sentence, a word or a character.
_PART_ENDS = (rb"\Z", rb"(?<=\n)", rb"(?<=\. )", rb"(?<= )", rb"(?![\x80-\xbf])")
_RECAP_BYTES = 1_000
_GAP = "\n[…]\n".encode()
_LABEL_BYTES, _HEADING_BYTES = 30, 50  # What a message and a conversation take beside their words.


class TranscriptQuote(Record):
    line: int  # In the transcript.
    role: str
    text: str
    transcript: str  # The file's name, which is the conversation's id.
    date: str | None
    is_recap: bool = False  # It was on an earlier page, and shows what the talk is about.


class _Part(Record):
    """A message, or some of a long one."""

    said: Utterance
    bookmark: str
    skipped: list[str]  # A sentence on what is left out after it, if anything is.


class TranscriptPage:
    """Messages of one or more conversations, and the bookmarks that reading them earns."""

    def __init__(self) -> None:
        self.messages: list[TranscriptQuote] = []
        self.bookmarks: list[str] = []
        self.damaged: list[str] = []  # A sentence on each transcript that could not all be read.
        self.finished = 0  # How many conversations end on it.
        self.size = 0

    def add(self, message: TranscriptQuote) -> None:
        self.messages.append(message)
        self.size += _size([message])


def of(
    transcripts: Iterable[Transcript], read: Collection[str], room: int
) -> Iterator[TranscriptPage]:
    """Yield pages of about `room` bytes, of what follows the `read` bookmarks. The last may be empty.

    A transcript is opened only when its page is due, and is split only if no page could hold it.
    """
    page = TranscriptPage()
    for source in transcripts:
        try:
            whole, damage = _spoken(source)
        except InputError as error:  # It gets no bookmark, so it is tried again.
            page.damaged.append(str(error))
            continue
        parts = list(_parts(source, whole))
        messages, marks = [part.said for part in parts], [part.bookmark for part in parts]
        start = max((at for at, mark in enumerate(marks, 1) if mark in read), default=0)
        if page.messages and room - page.size < _size(messages[start:]) <= room:
            yield page
            page = TranscriptPage()
        page.damaged += damage
        for at in range(start, len(messages)):
            message = _shown(source, messages[at])
            opening = _opening(source, messages, at) if at == start else []
            if page.messages and page.size + _size([*opening, message]) > room:
                page.bookmarks += marks[at - 1 : at]
                yield page
                page, opening = TranscriptPage(), _opening(source, messages, at)
            for one in (*opening, message):
                page.add(one)
            page.damaged += parts[at].skipped
        page.bookmarks += [*marks[-1:], *bookmarks.at_the_end(source)]
        page.size += _HEADING_BYTES if messages[start:] else 0
        page.finished += 1
    yield page


def _spoken(source: Transcript) -> tuple[list[Utterance], list[str]]:
    """Return a transcript's messages, and a sentence on its damage if it has any."""
    bad_lines: list[int] = []
    steps = transcript.read(source.path, on_bad_line=bad_lines.append)
    messages = [step for step in steps if isinstance(step, Utterance) and step.text]
    if not bad_lines:
        return messages, []
    lines = f"{count(len(bad_lines), 'line')} (the first is line {bad_lines[0]})"
    skipped = lines if messages else "it"
    return messages, [f"{printable(str(source.path))} is damaged. Skipped {skipped}."]


def _parts(source: Transcript, messages: Sequence[Utterance]) -> Iterator[_Part]:
    """Yield the messages, the long ones in parts. A last part earns its message's bookmark."""
    for message, mark in zip(messages, bookmarks.after_each(source, messages), strict=True):
        data = message.text.encode()
        if len(data) > _PART_BYTES:  # Half of a credential would not be recognised.
            data = masked(message.text).encode()
        left_out, half = len(data) - _MESSAGE_BYTES, _MESSAGE_BYTES // 2
        head, tail = (data[:half] + _GAP, data[-half:]) if left_out > 0 else (data, b"")
        first, last = _split(head), _split(tail)
        for number, text in enumerate([*first, *last], 1):
            is_the_end = number == len(first) + len(last)
            skipped = [_skipped(source, message, left_out)] if last and number == len(first) else []
            yield _Part(
                message._replace(text=text), mark if is_the_end else f"{mark}.{number}", skipped
            )


def _split(data: bytes) -> list[str]:
    """Return some text in parts of at most `_PART_BYTES`."""
    long_parts = (rb".{%d,%d}%s" % (_PART_BYTES // 2, _PART_BYTES, end) for end in _PART_ENDS)
    parts = re.findall(b"|".join([*long_parts, b".+"]), data, re.DOTALL)
    return [part.decode(errors="ignore") for part in parts]


def _skipped(source: Transcript, message: Utterance, size: int) -> str:
    place = f"line {message.line} of {printable(str(source.path))}"
    return f"Skipped {count(size, 'byte')} in the middle of the very long message on {place}."


def _opening(source: Transcript, messages: Sequence[Utterance], at: int) -> list[TranscriptQuote]:
    """Return what to repeat when a conversation is taken up: the last prompt and message before."""
    prompts = [before for before in range(at) if messages[before].role == transcript.USER]
    repeated = sorted({*prompts[-1:], at - 1}) if at else []
    return [_as_a_recap(_shown(source, messages[one])) for one in repeated]


def _as_a_recap(message: TranscriptQuote) -> TranscriptQuote:
    """Return a message marked as read before and, if it is long, with its middle cut out."""
    data = message.text.encode()
    if len(data) > _RECAP_BYTES:
        data = data[: _RECAP_BYTES // 2] + _GAP + data[-_RECAP_BYTES // 2 :]
    return message._replace(text=data.decode(errors="ignore"), is_recap=True)


def _shown(source: Transcript, message: Utterance) -> TranscriptQuote:
    """Return a message with its credentials masked."""
    text, day = masked(message.text), _local_day(message.time)
    return TranscriptQuote(message.line, message.role, text, source.name, day)


def _local_day(time: str) -> str | None:
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(time).astimezone().date().isoformat()
    return None


def _size(messages: Iterable[TranscriptQuote | Utterance]) -> int:
    """Return the bytes that messages take on a page. It is rough for those not yet masked."""
    return sum(len(one.text.encode()) + _LABEL_BYTES for one in messages)

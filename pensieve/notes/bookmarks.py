"""Remembering how far conversations have been read, by hashes that hold none of their words.

`.state/captured/` has a file of bookmarks for each page, named by the page's receipt. It ends in
`.offered` until the page's reader is done, and then in `.read`. A receipt is `RUN-PAGE`.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from pensieve.bank import files
from pensieve.bank.folder import Bank
from pensieve.errors import InputError
from pensieve.notes import conversations
from pensieve.notes.conversations import Transcript
from pensieve.notes.transcript import Utterance

_FOLDER = "captured"
_RECEIPT = r"[0-9a-f]{6}-[0-9a-f]{6}"


def after_each(transcript: Transcript, messages: Sequence[Utterance]) -> Iterator[str]:
    """Yield the bookmark after each message. It hashes all that was said up to there.

    So it holds in a copy of the conversation, and lapses if what comes before it is rewritten.
    """
    bookmark = ""
    for message in messages:
        bookmark = files.hash_of(f"{bookmark}{message.time or transcript.name}{message.text}")
        yield bookmark


def at_the_end(transcript: Transcript) -> list[str]:
    """Return the bookmarks of a finished file: one for this size of it, and one for any size."""
    name = transcript.name
    return [files.digest(f"{name} {transcript.size}"), files.digest(name)]


def load(bank: Bank, run: str = "*") -> set[str]:
    """Return the bookmarks of the pages that were read in any checkout, or of those in one run."""
    found: set[str] = set()
    state = bank.state_folder.relative_to(bank.project)
    for root in conversations.checkouts(bank):
        for path in (root / state / _FOLDER).glob(f"{run}-*.read"):
            with suppress(files.Unreadable):
                found.update(files.read(path).text.split())
    return found


def waiting(bank: Bank, receipt: str = "") -> list[Transcript]:
    """Return the project's conversations that are new or have grown, oldest first.

    Those that the run of `receipt` has finished are left for the next run. Otherwise the
    conversation that does the reading, which grows with each page, would never end.
    """
    read = load(bank)
    read_in_run = load(bank, _run_of(receipt)) if receipt else set()
    found = []
    for transcript in conversations.of_project(bank):
        at_this_size, at_any_size = at_the_end(transcript)
        if at_this_size not in read and at_any_size not in read_in_run:
            found.append(transcript)
    return found


def offer(bank: Bank, bookmarks: Sequence[str], last_receipt: str = "") -> str:
    """Set a page's bookmarks aside until `accept`, and return the receipt for that."""
    text = "\n".join(bookmarks)
    page = files.digest(text, 6)
    receipt = f"{_run_of(last_receipt) or page}-{page}"
    files.write(bank.state(f"{_FOLDER}/{receipt}.offered"), text.encode(), durable=False)
    return receipt


def accept(bank: Bank, receipt: str) -> None:
    """Count an offered page as read. Doing so twice changes nothing."""
    if re.fullmatch(_RECEIPT, receipt):
        read = bank.state(f"{_FOLDER}/{receipt}.read")
        with suppress(FileNotFoundError):
            read.with_suffix(".offered").replace(read)
        if read.exists():
            return
    command = bank.command("capture", "--all")
    raise InputError(
        f"No page has the receipt {receipt!r}. `{command}` gives the first unread one."
    )


def _run_of(receipt: str) -> str:
    return receipt.partition("-")[0]

"""`Pensieve.capture` and `capture_all`: handing pages of conversations to an LLM or the caller."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from pensieve.answer.contents import lines, listing
from pensieve.api.context import Context
from pensieve.bank import templates
from pensieve.bank.folder import Bank
from pensieve.engines.base import EXTRACTIVE, EngineError
from pensieve.engines.choice import choose
from pensieve.engines.llm import Llm
from pensieve.errors import InputError, in_range
from pensieve.notes import bookmarks, capture, conversations, pages
from pensieve.notes.capture import Draft, SkippedDraft
from pensieve.notes.conversations import Transcript
from pensieve.notes.pages import TranscriptPage, TranscriptQuote
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.escape import printable

_OUTPUT_BYTES = 28_500  # Claude Code cuts a command's output at 30,000 characters.
_PAGE_BYTES = 16_500  # What is left of that beside the rules and the longest contents.
_NOT_ENTRIES = (lines.ROUTES, lines.MODELS, lines.DOCS)


class CaptureBrief(Record):
    rules: str
    contents: list[str]  # The titles of the notes that there are.
    messages: list[TranscriptQuote]  # What was said, without credentials. A long one is in parts.
    next: str | None = None  # The command to run once this page's notes are written.
    receipt: str | None = None  # Of `capture_all`: to give as `done` then.
    page: int = 1  # Of one transcript.
    pages: int = 1


class Captured(Record):
    transcript: str  # The file's name, which is the conversation's id. Empty for `capture_all`.
    engine: str
    drafts: list[Draft]
    skipped: list[SkippedDraft]
    damaged: list[str]  # A sentence on each transcript that could not all be read.
    dry_run: bool = False
    brief: CaptureBrief | None = None  # With no LLM: what the caller needs to write the notes.
    waiting: int = 0  # The conversations that are still unread, with those in `brief`.
    tokens: int = 0
    error: str = ""  # Why the engine stopped, if it did. What was done before that is kept.
    grown: int = 0  # After a run's last page: the conversations that grew since they were read.


class Capture:
    """One call of `capture`, with the reader that it chose."""

    def __init__(
        self, context: Context, tags: Sequence[str], engine: str | None, *, dry_run: bool
    ) -> None:
        self._context = context
        self._tags = context.tags_to_write(tags)
        self._dry_run = dry_run
        self._flags = [word for tag in self._tags for word in ("--tag", tag)]
        self._engine_flag = ["--engine", engine] if engine else []
        self._choice = context.run(lambda bank: choose(bank, engine))
        if self._choice.is_repositorys:
            context.bank.warn(self._choice.refusal("your conversation"))
            self._choice = choose(context.bank, EXTRACTIVE)
        self._result = Captured("", self._choice.name, [], [], [], dry_run)

    def one(self, path: Path, number: int) -> Captured:
        """Read one transcript from its start. With no LLM, return its page `number`."""
        parts = list(pages.of([Transcript.at(path)], (), _PAGE_BYTES))
        if not parts[0].messages:
            advice = f"It should be a transcript: a .jsonl file under {conversations.PLACES}."
            raise InputError(
                " ".join([f"{path} holds no conversation.", *parts[0].damaged, advice])
            )
        result = self._result._replace(transcript=printable(path.name))
        if llm := self._context.run(self._choice.llm):
            if number != 1:
                raise InputError(f"The {llm.name} engine reads it all. Give no page.")
            for done, _ in enumerate(self._read_by(llm, parts), 1):
                self._context.bank.listener.progress("Reading the conversation", done, len(parts))
            return result._replace(tokens=llm.ledger.tokens)
        page = parts[in_range(number, 1, len(parts), "The page") - 1]
        brief = self._empty_brief()._replace(messages=page.messages, page=number, pages=len(parts))
        if number < len(parts):
            command = self._command("--transcript", str(path), "--page", str(number + 1))
            brief = brief._replace(next=command)
        return result._replace(brief=brief, damaged=page.damaged)

    def all(self, done: str | None) -> Captured:
        """Read what is unread, after the page with the receipt `done`. With no LLM, return a page."""
        if done is not None:
            if self._dry_run:
                raise InputError("--done counts a page as read, so it cannot go with --dry-run.")
            self._context.run(partial(bookmarks.accept, receipt=done))
        if llm := self._context.run(partial(self._choice.llm, automatic=True)):
            return self._context.run(partial(self._all_by, llm))
        return self._context.run(partial(self._next_page, done or ""))

    def _all_by(self, llm: Llm, bank: Bank) -> Captured:
        """Have the LLM read until nothing is left, or until it fails or reaches the daily cap."""
        with bank.lock("capture", wait=0):
            waiting, finished, error = bookmarks.waiting(bank), 0, ""
            unread = pages.of(waiting, bookmarks.load(bank), _PAGE_BYTES)
            try:
                for page in self._read_by(llm, unread):
                    finished += page.finished
                    bank.listener.progress("Reading conversations", finished, len(waiting))
            except EngineError as failure:
                error = str(failure)
        left = len(waiting) - finished
        return self._result._replace(waiting=left, tokens=llm.ledger.tokens, error=error)

    def _read_by(self, llm: Llm, unread: Iterable[TranscriptPage]) -> Iterator[TranscriptPage]:
        """Keep the LLM's drafts from each page, then count the page as read, and yield it."""
        context = self._context.with_retired()  # What was retired is not to come back.
        act = context.read if self._dry_run else context.write
        for page in unread:
            if page.messages:
                found = self._context.read(partial(_drafted, llm, page))
                keep = partial(
                    capture.keep, found=found, tags=self._tags, by=llm.name, dry_run=self._dry_run
                )
                kept, skipped = act(keep)
                self._result.drafts.extend(kept)
                self._result.skipped.extend(skipped)
            self._result.damaged.extend(page.damaged)
            self._context.run(partial(self._count_as_read, page))
            yield page

    def _next_page(self, last_receipt: str, bank: Bank) -> Captured:
        """Return the first unread page, for the caller to read. It stays unread until `done`."""
        waiting, brief = bookmarks.waiting(bank, last_receipt), self._empty_brief()
        room = _OUTPUT_BYTES - len("\n- ".join([brief.rules, *brief.contents]).encode())
        page = next(pages.of(waiting, bookmarks.load(bank), room))
        result = self._result._replace(damaged=page.damaged)
        if not page.messages:
            grown = {one.path for one in bookmarks.waiting(bank)} - {one.path for one in waiting}
            self._count_as_read(page, bank)
            return result._replace(waiting=len(grown), grown=len(grown))
        if not self._dry_run:
            receipt = bookmarks.offer(bank, page.bookmarks, last_receipt)
            brief = brief._replace(receipt=receipt, next=self._command("--all", "--done", receipt))
        return result._replace(brief=brief._replace(messages=page.messages), waiting=len(waiting))

    def _count_as_read(self, page: TranscriptPage, bank: Bank) -> None:
        if page.bookmarks and not self._dry_run:
            bookmarks.accept(bank, bookmarks.offer(bank, page.bookmarks))

    def _empty_brief(self) -> CaptureBrief:
        """Return the rules and the contents, which the caller is given with every page."""
        command, scoped = self._context.bank.command, self._context.command
        how = templates.render(
            "prompts/capture-by-agent.md",
            add=command("note", "add", "TYPE", "TITLE", "--body", "TEXT", *self._flags),
            read=scoped("read", "TITLE"),
            recall=scoped("recall", "WORDS"),
            edit=command("note", "edit", "ID", "--old", "OLD", "--new", "NEW"),
            retire=command("note", "retire", "ID", "--by", "NEW_ID"),
        )
        titles = [one.text for one in self._context.read(_contents)]
        return CaptureBrief(f"{templates.render('prompts/capture.md')}\n{how}", titles, [])

    def _command(self, *words: str) -> str:
        return self._context.bank.command("capture", *words, *self._flags, *self._engine_flag)


def _contents(view: View) -> list[listing.ContentsItem]:
    """Return the entries in the contents that a draft may draw on."""
    items = listing.contents([capture.quotable(view)]).items
    return [item for item in items if item.section not in _NOT_ENTRIES]


def _drafted(llm: Llm, page: TranscriptPage, view: View) -> list[Draft | SkippedDraft]:
    titles = {item.id: item.text for item in _contents(view)}
    return capture.draft(capture.quotable(view), llm, page.messages, titles)

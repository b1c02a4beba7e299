"""What an agent's hooks can ask of a bank, within one conversation. Nothing here changes a note.

A method raises IndexNotReady in place of waiting for much to be indexed.
"""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pensieve.answer.reminders import past
from pensieve.answer.reminders.conversation import Conversation
from pensieve.api.context import Context
from pensieve.bank.folder import NESTED, Bank, Listener
from pensieve.bank.gate import is_inside
from pensieve.errors import InputError
from pensieve.search.index import IndexNotReady
from pensieve.text.escape import for_a_model

if TYPE_CHECKING:
    from pensieve.search.ranking.hit import Hit
    from pensieve.search.view import View

__all__ = ["Hooks", "IndexNotReady", "for_a_model", "is_nested_run"]
_INDEX_WAIT_SECONDS, _POLL_SECONDS = 10, 0.25


class _Silent(Listener):
    def warn(self, message: str) -> None:
        pass

    def postponed(self) -> None:
        """Index the layers in the background, as listing them does, to be ready for the next event."""
        from pensieve.bank import processes

        processes.detach(None, "bank", "list")


def is_nested_run() -> bool:
    """Whether Pensieve itself started this agent. Its hooks must then do nothing."""
    return bool(os.environ.get(NESTED))


class Hooks:
    """Each `on_…` returns the text to give the agent, which is usually empty."""

    def __init__(
        self,
        named_bank: str | None,
        cwd: str,
        session: str,
        subagent: str,
        instructions: Sequence[str] | None = None,
    ) -> None:
        self._named_bank, self._session, self._instructions = named_bank, session, instructions
        self._began = time.monotonic()
        self._context = self._context_at(cwd)
        self._bank = self._context.bank
        self._main = Conversation(self._bank, session)  # It answers for its subagents' edits.
        self._listen_to(subagent or self._main.delegate())

    def require_a_bank(self) -> None:
        """Raise InputError if the working folder has no bank, and the user has none either."""
        if not self._context.has_project:
            self._context.layer_roots()

    def hand_over(self, subagent: str) -> None:
        """Take this and later events that name no subagent as `subagent`'s, or for "" as not."""
        self._main.hand_over(subagent)
        self._listen_to(subagent)

    def opening(self, *, wait: bool) -> str:
        """Return the opening. With `wait`, give an index that is yet to be built a while."""
        from pensieve.answer.contents import listing
        from pensieve.bank import templates

        def text(views: list["View"]) -> str:
            self._record_start(views[0])
            return listing.opening(views)

        past.prepare(self._bank, self._context.effective_scope(self._bank))
        with suppress(IndexNotReady):
            return self._context.read_each(text)
        self.index_in_background()
        deadline = time.monotonic() + _INDEX_WAIT_SECONDS
        while wait and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            with suppress(IndexNotReady):
                return self._context.read_each(text)
        return templates.render("reminders/not-indexed.txt").strip()

    def on_prompt(self, prompt: str) -> str:
        from pensieve.answer.layers import reminders

        def look(views: list["View"]) -> list["Hit"]:
            self._record_start(views[0])
            return reminders.on_prompt(views, prompt)

        notes = self._told_when_ready(self._context, "what bears on this prompt", look)
        commits = self._commits(self._context, past.named(self._bank, prompt))
        return "\n".join(filter(None, (notes, commits)))

    def on_edit(
        self, path: str, replacing: Sequence[str], *, written: str | None, is_done: bool
    ) -> list[str]:
        """Return a text from each bank that serves the file, and one for the commits behind it.

        `written` is the file's whole new text, if known. Raises InputError if no bank serves it.
        """
        from threading import Thread

        from pensieve.answer.layers import reminders
        from pensieve.code.source_paths import project_path

        def look(views: list["View"]) -> list["Hit"]:
            file = project_path(views[0].bank, path)
            self._record_start(views[0], changed=file if is_done else None)
            return reminders.before_edit(views, file, replacing)

        def look_back() -> None:
            with suppress(InputError):  # The search for notes meets it too.
                titles.append(self._commits(serving[0], places))

        subject = f"what concerns {os.path.basename(path)}"
        serving = self._serving(path)
        bank = serving[0].bank
        places = past.edited(bank, project_path(bank, path), replacing, written, is_done)
        titles: list[str] = []
        beside = Thread(target=look_back)
        beside.start()  # Git walks the history while the notes are searched.
        texts = [self._told_when_ready(context, subject, look) for context in serving]
        beside.join()
        return [*texts, *titles]

    def on_failure(self, output: str) -> str:
        from pensieve.answer.layers import reminders

        subject = "this error has been seen before"
        return self._told(self._context, subject, lambda views: reminders.on_failure(views, output))

    def on_stop(self, transcript: str, *, is_attended: bool) -> str:
        """Ask to settle stale notes. Failing that, and if a person is there, to record a lesson."""
        from pensieve.answer.reminders import lessons, settling

        def is_unknown(question: str) -> bool:
            return self._context.read_each(
                lambda views: all(lessons.is_unknown(view, question) for view in views)
            )

        def to_settle(view: "View") -> str:
            is_elsewhere = view.bank.root != self._bank.root
            return settling.request(view, self._main, is_elsewhere=is_elsewhere)

        requests = []
        for root in self._main.stale_at_start():
            with suppress(InputError):  # Such as a worktree that has been removed since.
                context = Context.find(root, _Silent())._replace(hurried=True)
                requests.append(context.read(to_settle))
        if any(requests) or not (is_attended and self._context.has_project):
            return "\n".join(filter(None, requests))
        return lessons.nudge(self._bank, Path(transcript), self.conversation, is_unknown)

    def index_in_background(self, bank: Bank | None = None) -> None:
        """Start to index `bank`, or else the working folder's."""
        from pensieve.bank import processes

        processes.detach(bank or self._bank, "index")

    def _listen_to(self, subagent: str) -> None:
        self.is_in_subagent = bool(subagent)
        self.conversation = Conversation(self._bank, self._session, subagent)

    def _context_at(self, folder: str) -> Context:
        return Context.anywhere(self._named_bank, _Silent(), folder)._replace(hurried=True)

    def _serving(self, path: str) -> list[Context]:
        """Return the bank nearest to a file, then the working folder's if that holds it too."""
        nearest = self._context_at(os.path.dirname(os.path.realpath(path)))
        if not nearest.has_project or nearest.bank.root == self._bank.root:
            return [self._context]
        is_around = self._bank.top == nearest.bank.top and is_inside(path, self._bank.project)
        return [nearest, self._context] if is_around else [nearest]

    def _record_start(self, view: "View", changed: str | None = None) -> None:
        """Log once which of a bank's pins are stale, but for those in a file that has `changed`."""
        if not view.bank.absence and str(view.bank.root) not in self._main.stale_at_start():
            from pensieve.answer.reminders import settling

            settling.record_start(view, self._main, changed)

    def _told(
        self, context: Context, subject: str, find: "Callable[[list[View]], list[Hit]]"
    ) -> str:
        """Return the text for what `find` gives in a context's banks."""
        from pensieve.answer.reminders.context_text import ContextWriter

        writer = ContextWriter(self._bank, self.conversation, self._instructions)
        return context.read_each(lambda views: writer.write(find(views), subject))

    def _told_when_ready(
        self, context: Context, subject: str, find: "Callable[[list[View]], list[Hit]]"
    ) -> str:
        """Like `_told`, but a bank with much to index, as in a new worktree, is left for later."""
        try:
            return self._told(context, subject, find)
        except IndexNotReady:
            self.index_in_background(context.bank)
            return ""

    def _commits(self, context: Context, places: Iterable[past.Place]) -> str:
        """Return the text for the commits behind some definitions. Each is looked up once."""
        from pensieve.answer.reminders.context_text import commit_titles

        def claim(citation: str) -> bool:
            return bool(self.conversation.claim([f"past {citation}"]))

        bank = context.bank
        if not past.is_open(bank, context.effective_scope(bank)):
            return ""
        found = past.commits_of(bank, places, self._began + past.SECONDS, claim)
        flags = [] if bank.root == self._bank.root else ["--dir", str(bank.root)]
        return commit_titles(found, self.conversation, bank, flags)

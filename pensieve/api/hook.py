"""What an agent's hooks can ask of a bank, within one conversation. Nothing here changes a note.

A method raises IndexNotReady in place of waiting for much to be indexed.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pensieve.api.context import Context
from pensieve.bank.folder import NESTED, Listener
from pensieve.bank.gate import is_inside
from pensieve.reminders.conversation import Conversation
from pensieve.search.index import IndexNotReady

if TYPE_CHECKING:
    from pensieve.reminders.finding import Reminder
    from pensieve.search.view import View

__all__ = ["Hooks", "IndexNotReady", "catch_up", "is_nested_run"]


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


def catch_up(named_bank: str | None) -> None:
    """Index the bank and sync the agent's memory files, however long it takes."""
    from pensieve.install.claude import memory_sync

    Context.find(named_bank, _Silent()).read(memory_sync.sync)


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
        self._instructions = instructions
        self._context = Context.anywhere(named_bank, _Silent(), cwd)._replace(hurried=True)
        self._bank = self._context.bank
        if not self._context.has_project:
            self._context.layer_roots()  # It raises if there is no bank at all.
        self.conversation = Conversation(self._bank, f"{session}_{subagent}")
        self._main = Conversation(self._bank, f"{session}_")  # It answers for its subagents' edits.

    def on_start(self, *, for_wand: bool) -> str:
        from pensieve.reminders import opening

        try:
            return self._context.read_each(opening.text)
        except IndexNotReady:
            return opening.without_contents()

    def on_prompt(self, prompt: str) -> str:
        from pensieve.api.reminders import Reminders

        found = Reminders(self._context).on_prompt(prompt)
        return self._written(found, "what bears on this prompt")

    def record_start(self) -> None:
        """Log which notes are stale already. It may have code to parse, so call it last."""
        from pensieve.reminders import settling

        if self._context.has_project:
            self._context.read(lambda view: settling.record_start(view, self._main))

    def on_edit(self, path: str, replacing: Sequence[str]) -> str:
        from pensieve.code.source_paths import project_path
        from pensieve.layers import reminders
        from pensieve.reminders import settling

        def look(views: list["View"]) -> list["Reminder"]:
            file = project_path(views[0].bank, path)
            settling.record_edit(views[0], self._main, file)
            return reminders.before_edit(views, file, replacing)

        found = self._context.read_each(look)
        return self._written(found, f"what concerns {os.path.basename(path)}")

    def on_failure(self, output: str) -> str:
        from pensieve.api.reminders import Reminders

        found = Reminders(self._context).on_failure(output)
        return self._written(found, "this error has been seen before")

    def on_stop(self, transcript: str, *, is_attended: bool) -> str:
        """Ask to settle stale notes. Failing that, and if a person is there, to record a lesson."""
        from pensieve.reminders import nudge, settling

        def is_unknown(question: str) -> bool:
            return self._context.read_each(
                lambda views: all(nudge.is_unknown(view, question) for view in views)
            )

        if not self._context.has_project:
            return ""
        path = Path(transcript)
        request = self._context.read(lambda view: settling.request(view, self._main, path))
        if request or not is_attended:
            return request
        return nudge.text(self._bank, path, self.conversation, is_unknown)

    def is_in_bank(self, path: str) -> bool:
        return is_inside(path, self._bank.root)

    def sync_memory_files(self) -> None:
        from pensieve.install.claude import memory_sync

        if self._context.has_project:
            self._context.read(memory_sync.in_a_hurry)

    def run_in_background(self, *arguments: str) -> None:
        from pensieve.bank import processes

        processes.detach(self._bank, *arguments)

    def _written(self, found: list["Reminder"], subject: str) -> str:
        from pensieve.reminders.context_text import ContextWriter

        return ContextWriter(self._bank, self.conversation, self._instructions).write(
            found, subject
        )

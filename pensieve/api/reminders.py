"""`Pensieve.reminders`: what an agent should be told without having asked."""

import time
from collections.abc import Callable, Sequence

from pensieve.answer.layers import reminders
from pensieve.answer.reminders import past
from pensieve.api.context import Context
from pensieve.api.quoted import Reminder, reminder
from pensieve.code.source_paths import project_path
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View


class Reminders:
    """Each method gives passages, most important first, and usually none."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def on_prompt(self, prompt: str) -> list[Reminder]:
        """A confident answer, and what concerns the errors, files and symbols that it names.

        In a bank too large for its contents, the nearest titles that they lack follow.
        Last come the subjects of the commits behind the definitions that it names.
        """
        notes = self._read(lambda views: reminders.on_prompt(views, prompt))
        return notes + self._commits(lambda digger: digger.on_prompt(prompt))

    def before_edit(self, path: str, *, replacing: Sequence[str] = ()) -> list[Reminder]:
        """The rules and pitfalls that concern a file, and the passages that are pinned to it.

        `replacing` are the texts that the edit replaces. Only pins that they touch then count,
        and the subjects of the commits behind the definitions that hold them are added.
        """
        file = project_path(self._context.bank, path)
        notes = self._read(lambda views: reminders.before_edit(views, file, replacing))
        return notes + self._commits(lambda digger: digger.on_edit(file, replacing))

    def on_failure(self, output: str) -> list[Reminder]:
        """The passages that hold an error in a failed command's output, each with its fix."""
        return self._read(lambda views: reminders.on_failure(views, output))

    def _read(self, find: Callable[[list[View]], list[Hit]]) -> list[Reminder]:
        return self._context.read_each(lambda views: list(map(reminder, find(views))))

    def _commits(self, find: Callable[[past.Digger], list[past.Past]]) -> list[Reminder]:
        bank = self._context.bank.reloaded()
        digger = past.Digger(
            bank, self._context.effective_scope(bank), time.monotonic() + past.SECONDS
        )
        return [
            Reminder(
                kind="commit",
                text=commit.subject,
                id=commit.commit,
                title=one.citation,
                path=one.path,
                line=0,
                label="Since undone" if commit.undone else None,
                drift=(),
                layer=None,
            )
            for one in find(digger)
            for commit in one.commits
        ]

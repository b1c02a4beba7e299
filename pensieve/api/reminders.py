"""`Pensieve.reminders`: what an agent should be told without having asked."""

import time
from collections.abc import Callable, Iterable, Sequence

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
        """Return a confident answer, and what concerns the errors, files and symbols that it names.

        In a bank too large for its contents, the nearest titles that they lack follow.
        Last come the subjects of the commits behind the definitions that it names.
        """
        notes = self._read(lambda views: reminders.on_prompt(views, prompt))
        bank = self._context.bank.reloaded()
        past.prepare(bank, self._context.effective_scope(bank))
        return notes + self._commits(past.named(bank, prompt))

    def before_edit(self, path: str, *, replacing: Sequence[str] = ()) -> list[Reminder]:
        """Return the rules and pitfalls that concern a file, and the passages that are pinned to it.

        `replacing` are the texts that the edit replaces. Only pins that they touch then count,
        and the subjects of the commits behind the definitions that hold them are added.
        """
        file = project_path(self._context.bank, path)
        notes = self._read(lambda views: reminders.before_edit(views, file, replacing))
        return notes + self._commits(past.edited(self._context.bank, file, replacing))

    def on_failure(self, output: str) -> list[Reminder]:
        """Return the passages that hold an error in a failed command's output, each with its fix."""
        return self._read(lambda views: reminders.on_failure(views, output))

    def _read(self, find: Callable[[list[View]], list[Hit]]) -> list[Reminder]:
        return self._context.read_each(lambda views: list(map(reminder, find(views))))

    def _commits(self, places: Iterable[past.Place]) -> list[Reminder]:
        bank = self._context.bank.reloaded()
        if not past.is_open(bank, self._context.effective_scope(bank)):
            return []
        found = []
        for citation, commits in past.commits_of(
            bank, places, time.monotonic() + past.SECONDS
        ).items():
            path = citation.partition("::")[0]
            for one in commits:
                label = "Since undone" if one.undone else None
                found.append(
                    Reminder("commit", one.subject, one.commit, citation, path, 0, label, (), None)
                )
        return found

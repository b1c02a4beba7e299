"""`Pensieve.reminders`: what an agent should be told without having asked."""

from collections.abc import Sequence

from pensieve.api.context import Context
from pensieve.code.source_paths import project_path
from pensieve.reminders import finding
from pensieve.reminders.finding import Reminder
from pensieve.search.view import View


class Reminders:
    """Each method gives passages, most important first, and usually none."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def on_prompt(self, prompt: str) -> list[Reminder]:
        """A confident answer, and what concerns the errors, files and symbols that it names.

        In a bank too large for its contents, the nearest titles that they lack come last.
        """
        prompt = prompt.strip().encode("utf-8", "replace").decode()

        def bearing_on_it(view: View) -> list[Reminder]:
            found = finding.on_prompt(view, prompt)
            titles = finding.unlisted_titles([view.own, *view.layers.values()], prompt)
            quoted = {reminder.id for reminder in found}
            return [*found, *(title for title in titles if title.id not in quoted)]

        return self._context.read_all(bearing_on_it)

    def before_edit(self, path: str, *, replacing: Sequence[str] = ()) -> list[Reminder]:
        """The rules and pitfalls that concern a file, and the passages that are pinned to it.

        `replacing` are the texts that the edit replaces. Only pins that they touch then count.
        """

        def concerning(view: View) -> list[Reminder]:
            return finding.before_edit(view, project_path(view.bank, path), replacing)

        return self._context.read_all(concerning)

    def on_failure(self, output: str) -> list[Reminder]:
        """The passages that hold an error in a failed command's output, each with its fix."""
        output = output.encode("utf-8", "replace").decode()
        return self._context.read_all(lambda view: finding.on_failure(view, output))

"""The commits behind the definitions that a prompt names, or that an edit changes."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from pensieve.answer.reminders import prompts
from pensieve.bank import git
from pensieve.bank.files import Unreadable
from pensieve.bank.folder import Bank
from pensieve.bank.scope import Scope
from pensieve.record import Record

if TYPE_CHECKING:
    from pensieve.code.commits import Commit
    from pensieve.code.history import History

SECONDS = 1.7  # For all of one event, which leaves a hook the time to answer.
_MOST_TITLES = 3  # For each definition.
_MOST_DEFINITIONS = 3  # That are given titles for one prompt, or one file's edit.
_MOST_TRIED = 6
_MOST_NAMESAKES = 2


class Past(Record):
    path: str  # From the project's root.
    name: str
    commits: "list[Commit]"

    @property
    def citation(self) -> str:
        return f"{self.path}::{self.name}"


def is_open(bank: Bank, scope: Scope) -> bool:
    """Whether there are commits for a reader to see. They count as untagged notes."""
    return not bank.absence and bank.has_commits and scope.admits(())


class Digger:
    """Looks up definitions' commits until a deadline. It is silent about what cannot be read.

    `claim` is asked once for each definition's citation, and says whether it is still wanted.
    """

    def __init__(
        self,
        bank: Bank,
        scope: Scope,
        deadline: float,
        claim: Callable[[str], bool] = lambda _: True,
    ) -> None:
        self._bank, self._deadline, self._claim = bank, deadline, claim
        self._is_open = is_open(bank, scope)

    def on_prompt(self, prompt: str) -> list[Past]:
        from pensieve.code.naming import Finder

        if not self._is_open:
            return []
        finder, names = Finder(self._bank, self._deadline), prompts.code_names(prompt)
        with suppress(git.GitError):
            spelt = finder.spelt_in(prompts.plain_words(prompt))[:_MOST_TRIED]
            found = finder.files_defining(names, spelt, prompt)
            if candidates := [(name, paths) for name, paths in found if paths]:
                return self._dig(lambda history: _named(history, candidates, prompt))
        return []

    def on_edit(
        self, path: str, touched: Sequence[str], written: str | None = None, is_done: bool = False
    ) -> list[Past]:
        """Return the past of what holds the `touched` texts, or of what differs from `written`.

        `written` is all of the file's new text. With `is_done`, the file has it already.
        """
        from pensieve.answer.reminders import edits
        from pensieve.code.definitions import is_parsed_as_code

        def edited(history: "History") -> Iterator[tuple[str, str]]:
            history.prepare(path)
            if written is None:
                source = history.present(path)
                lines = edits.lines_holding(source.text, touched)
            else:
                source = history.committed(path) if is_done else history.present(path)
                lines = edits.lines_changing(source.text, written)
            for name in source.outline.names_at(lines) if lines else ():
                yield path, name

        is_worth_it = self._is_open and is_parsed_as_code(path) and (any(touched) or written)
        return self._dig(edited) if is_worth_it else []

    def _dig(self, definitions: "Callable[[History], Iterator[tuple[str, str]]]") -> list[Past]:
        """Return the past of the first few definitions that have one."""
        from pensieve.code.history import History

        found: list[Past] = []
        with suppress(git.GitError, Unreadable), History(self._bank, self._deadline) as history:
            for path, name in islice(definitions(history), _MOST_TRIED):
                if time.monotonic() < self._deadline and self._claim(f"{path}::{name}"):
                    if commits := history.of_definition(path, name, _MOST_TITLES):
                        found.append(Past(path, name, commits))
                if len(found) == _MOST_DEFINITIONS:
                    break
        return found


def _named(
    history: "History", candidates: Sequence[tuple[str, list[str]]], prompt: str
) -> Iterator[tuple[str, str]]:
    """Yield the file and full name of each definition that a name means, if there are few."""
    words = set(re.findall(r"\w+", prompt))
    seen: set[tuple[str, str]] = set()
    for name, paths in candidates:
        meant = []
        for path in paths:
            with suppress(Unreadable):
                source = history.present(path)
                # A member may be inherited, or mixed in.
                found = source.meanings(name) or source.meanings(name.rpartition(".")[2])
                meant += [(path, full) for full in found]
        with_their_owner = [one for one in meant if words & set(one[1].split(".")[:-1])]
        meant = with_their_owner or meant
        if len(meant) <= _MOST_NAMESAKES:
            yield from (one for one in meant if one not in seen)
            seen.update(meant)

"""The commits behind the definitions that a prompt names, or that an edit changes."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from pensieve.answer.reminders import prompts
from pensieve.bank.files import Unreadable
from pensieve.bank.folder import Bank
from pensieve.bank.git import GitError
from pensieve.bank.scope import Scope
from pensieve.code import naming

if TYPE_CHECKING:
    from pensieve.code.commits import Commit
    from pensieve.code.definitions import Outline

SECONDS = 1.7  # For all of one event, which leaves a hook the time to answer.
_MOST_TITLES = 3  # For each definition.
_MOST_DEFINITIONS = 3  # For one prompt, or one file's edit.
_MOST_NAMESAKES = 2
_LARGEST_FILE = 1 << 20  # Parsing cannot be interrupted, and more would outlast a hook.

Place = tuple[str, str]  # A definition's file, from the project's root, and its full name.


def is_open(bank: Bank, scope: Scope) -> bool:
    """Whether there are commits for a reader to see. They count as untagged notes."""
    return not bank.absence and bank.has_commits and scope.admits(())


def prepare(bank: Bank, scope: Scope) -> None:
    """List the project's names afresh, so that prompts need not."""
    with suppress(GitError):
        if is_open(bank, scope):
            naming.list_names(bank)


def named(bank: Bank, prompt: str) -> Iterator[Place]:
    """Yield the definitions that a prompt names, unless a name has many."""
    listed = naming.listed(bank)
    names = prompts.code_names(prompt, listed)
    spelt = naming.spelt_in(listed, prompts.plain_words(prompt, listed))
    for name, paths in naming.files_defining(bank, names, spelt, prompt):
        meant = [(path, full) for path in paths for full in _meanings(bank, path, name)]
        words = set(re.findall(r"\w+", prompt))
        meant = [one for one in meant if words & set(one[1].split(".")[:-1])] or meant
        if len(meant) <= _MOST_NAMESAKES:
            yield from meant


def edited(
    bank: Bank, path: str, touched: Sequence[str], written: str | None = None, is_done: bool = False
) -> Iterator[Place]:
    """Yield the definitions that hold the `touched` texts, or that differ in `written`.

    `written` is all of the file's new text. With `is_done`, the file has it already.
    """
    from pensieve.answer.reminders import edits
    from pensieve.code import history
    from pensieve.code.tree import Tree

    tree = Tree(bank)
    text = history.committed(tree, path) if written and is_done else tree.text(path)
    lines = edits.lines_changing(text, written) if written else edits.lines_holding(text, touched)
    for name in _outline(path, text).names_at(lines) if lines else ():
        yield path, name


def commits_of(
    bank: Bank, places: Iterable[Place], deadline: float, claim: Callable[[str], bool] = bool
) -> dict[str, "list[Commit]"]:
    """Return a few commits for each of the first definitions, by citation. It never fails.

    `claim` is asked before each citation is looked up, and says whether it is still wanted.
    """
    found = {}
    with suppress(GitError, Unreadable):
        for path, name in islice(dict.fromkeys(places), _MOST_DEFINITIONS):
            from pensieve.code import history
            from pensieve.code.tree import Tree
            from pensieve.text.secrets import WITHHELD

            with suppress(GitError, Unreadable):
                if time.monotonic() < deadline and claim(citation := f"{path}::{name}"):
                    best = history.of_definition(Tree(bank), path, name, _MOST_TITLES, deadline)
                    found[citation] = [commit for commit in best if commit.subject != WITHHELD]
    return found


def _meanings(bank: Bank, path: str, name: str) -> Sequence[str]:
    """Return the full names that a name may mean in a file. A member may be inherited."""
    from pensieve.code.parsed import Definition
    from pensieve.code.tree import Tree

    with suppress(Unreadable):
        parsed = _outline(path, Tree(bank).text(path))
        for found in map(parsed.find, (name, name.rpartition(".")[2])):
            if names := [found.name] if isinstance(found, Definition) else found.candidates:
                return names
    return []


def _outline(path: str, text: str) -> "Outline":
    from pensieve.code import history

    return history.parsed(path, text if len(text) <= _LARGEST_FILE else "")

"""The state that all API calls share: a bank, a scope, and recovery from a damaged index."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from os import PathLike
from pathlib import Path
from typing import TypeVar

from pensieve.bank import layer_list, layers_are_off
from pensieve.bank import scope as scopes
from pensieve.bank.folder import Bank, Listener
from pensieve.bank.git import git_root
from pensieve.bank.location import NoBank
from pensieve.bank.scope import Scope
from pensieve.deps import open_view
from pensieve.errors import WorkError
from pensieve.record import Record
from pensieve.search import index
from pensieve.search.view import View

_T = TypeVar("_T")


class Context(Record):
    bank: Bank
    scope: Scope | None = None  # None: the bank's default.
    retired: bool = False
    hurried: bool = False  # Raise `index.IndexNotReady` in place of waiting for much to be indexed.
    layers: bool = True  # Whether `read_each` takes in the user's other banks.
    is_personal: bool = False  # Whether it is the personal bank, as reached from a project.
    is_long_lived: bool = False  # Whether it serves a program, and not a single command.

    @classmethod
    def find(cls, path: str | None, listener: Listener) -> "Context":
        return cls(Bank.find(path, listener))

    @classmethod
    def anywhere(
        cls, path: str | PathLike[str] | None, listener: Listener, cwd: str = "."
    ) -> "Context":
        """Like `find`, but outside any project the error waits until a call needs the project."""
        try:
            return cls(Bank.find(path, listener, cwd))
        except NoBank as error:
            from pensieve.bank.layers import NoProject

            return cls(NoProject(Path(cwd).resolve(), str(error), listener))

    @classmethod
    def placed(cls, path: str | PathLike[str] | None, listener: Listener) -> "Context":
        """Like `find`, but where there is no bank it is for the place that a new one would have."""
        from pensieve.upkeep import setup

        return cls(setup.place(path, listener))

    @property
    def reads_layers(self) -> bool:
        return self.layers and not layers_are_off()

    @property
    def has_project(self) -> bool:
        return not self.bank.absence

    def require_project(self) -> None:
        if not self.has_project:
            raise NoBank(self.bank.absence)

    def layer_roots(self) -> dict[str, Path]:
        """Return the folders of the layers to read. Raises if there is no project's bank either."""
        roots = layer_list.roots(self.bank.warn) if self.reads_layers else {}
        if not roots:
            self.require_project()
        return roots

    def narrowed(self, tags: Iterable[str], match: str | None, where: str | None) -> "Context":
        """Return a copy with a filter, which replaces a default scope or narrows a given one."""
        scope = scopes.from_options(tags, match, where)
        if tags and where is not None:
            self.bank.warn(
                "The tag expression replaces the plain tags. To need both, join them with `and`."
            )
        if not scope.filters:
            return self
        return self._replace(scope=scope.within(self.scope or scopes.EVERYTHING))

    def for_many_calls(self) -> "Context":
        """Return a copy for a process that stays, and that may have threads."""
        index.expect_many_calls()
        return self._replace(is_long_lived=True)

    def turn(self, *, calls_an_llm: bool = False) -> AbstractContextManager[None]:
        """Return this thread's turn at a call. One that would mostly wait needs none."""
        if calls_an_llm or not self.is_long_lived:
            return nullcontext()
        from pensieve.api import turns

        return turns.turn()

    def unscoped(self) -> "Context":
        return self._replace(scope=scopes.EVERYTHING)

    def with_retired(self) -> "Context":
        return self._replace(retired=True)

    def effective_scope(self, bank: Bank) -> Scope:
        """Return the scope that was given, or else the default of `bank`."""
        return bank.default_scope() if self.scope is None else self.scope

    def tags_to_write(self, given: Iterable[str]) -> tuple[str, ...]:
        """Return the tags for a new note: those given, and the scope's."""
        return self.effective_scope(self.bank.reloaded()).tags_to_write(scopes.clean_tags(given))

    def command(self, *words: str, scoped: bool = True) -> str:
        """Return a `pensieve` command line for this bank and, if `scoped`, this scope."""
        return self.bank.command(*words, scope=self.effective_scope(self.bank) if scoped else None)

    def shown_path(self, path: str) -> str:
        """Format a project path to print, so that it works from the working folder."""
        return self.bank.shown_path(path)

    def path_in_repository(self, path: str) -> str:
        """Convert a project path to a path from the top of the git work tree."""
        return (self.bank.project / path).relative_to(self.bank.top).as_posix()

    @property
    def is_in_git(self) -> bool:
        return git_root(self.bank.project) is not None

    def shown_note_path(self, name: str) -> str:
        """Format a note's bank-relative path to print, as `shown_path` does a project path."""
        return self.bank.shown_path(self.bank.project_path(name))

    def run(self, work: Callable[[Bank], _T]) -> _T:
        """Run `work` on the project's bank, with its config reloaded."""
        self.require_project()
        return self._recovering(work)

    def read(self, work: Callable[[View], _T]) -> _T:
        """Run `work` on a view of the project's bank alone."""

        def viewing(bank: Bank) -> _T:
            with self._view(bank) as view:
                return work(view)

        return self.run(viewing)

    def read_each(self, work: Callable[[list[View]], _T]) -> _T:
        """Run `work` on a view of each bank: the project's, empty if it has none, then the layers."""
        roots = self.layer_roots()
        if not roots:
            return self.read(lambda view: work([view]))
        from pensieve.answer.layers.views import empty_view, open_layers

        def viewing(bank: Bank) -> _T:
            if self.has_project:
                opening = self._view(bank)
            else:
                opening = empty_view(bank, self.effective_scope(bank), retired=self.retired)
            with opening as project, open_layers(project, roots, hurried=self.hurried) as views:
                return work(views)

        return self._recovering(viewing)

    def write(self, work: Callable[[View], _T]) -> _T:
        """Run `work` on a view under the write lock, then index what it changed."""
        from pensieve.search import scrub

        def locked(bank: Bank) -> _T:
            with bank.writing():
                with self._view(bank) as view:
                    result = work(view)
                if requests := scrub.requests(bank):
                    scrub.drop_derived(bank)
            with self._view(bank):
                pass  # Opening it indexes the change, so the next hook finds the index warm.
            if requests:
                scrub.carry_out(bank, requests)
            return result

        return self.run(locked)

    def _recovering(self, work: Callable[[Bank], _T]) -> _T:
        """Run `work` on the reloaded bank. If the index is damaged, rebuild it and retry."""
        bank = self.bank.reloaded()
        try:
            try:
                return work(bank)
            except sqlite3.DatabaseError:
                index.discard(bank)
                return work(bank)
        except sqlite3.Error as error:
            raise WorkError(
                f"The index in {bank.state_folder} cannot be used: {error}. Delete that folder."
            ) from None
        except OSError as error:
            raise WorkError(f"{error.filename or bank.root}: {error.strerror or error}.") from None

    @contextmanager
    def _view(self, bank: Bank) -> Iterator[View]:
        scope = self.effective_scope(bank)
        with open_view(bank, scope, retired=self.retired, hurried=self.hurried) as view:
            if not self.hurried:
                from pensieve.search import graph

                graph.keep_file(view)
            yield view

"""What every call has in common: a bank, a scope, and recovery from a damaged index."""

import sqlite3
from collections.abc import Callable, Iterable
from typing import TypeVar

from pensieve.bank import scope as scopes
from pensieve.bank.folder import Bank
from pensieve.bank.scope import Scope
from pensieve.errors import WorkError
from pensieve.record import Record
from pensieve.search import index
from pensieve.search.view import View, open_view

_T = TypeVar("_T")


class Context(Record):
    bank: Bank
    scope: Scope | None = None  # None: the bank's default.
    retired: bool = False
    hurried: bool = False  # Raise `index.IndexNotReady` in place of waiting for much to be indexed.

    def narrowed(self, tags: Iterable[str], match: str | None, where: str | None) -> "Context":
        """A filter replaces the default scope, but only ever narrows one that was asked for."""
        scope = scopes.from_options(tags, match, where)
        if tags and where is not None:
            self.bank.warn(
                "The tag expression replaces the plain tags. To need both, join them with `and`."
            )
        if not scope.filters:
            return self
        return self._replace(scope=scope.within(self.scope or scopes.EVERYTHING))

    def effective_scope(self, bank: Bank) -> Scope:
        return bank.default_scope() if self.scope is None else self.scope

    def run(self, work: Callable[[Bank], _T]) -> _T:
        """Do `work` with the config as it is now. A damaged index is rebuilt, and it is redone."""
        bank = self.bank.reloaded()
        try:
            try:
                return work(bank)
            except sqlite3.DatabaseError:
                index.discard(bank)
                return work(bank)
        except sqlite3.Error as error:
            raise WorkError(
                f"The index in {bank.root / '.state'} cannot be used: {error}. Delete that folder."
            ) from None
        except OSError as error:
            raise WorkError(f"{error.filename or bank.root}: {error.strerror or error}.") from None

    def read(self, work: Callable[[View], _T]) -> _T:
        return self.run(lambda bank: self._viewing(bank, work))

    def write(self, work: Callable[[View], _T]) -> _T:
        """Like `read`, under the write lock."""
        from pensieve.search import scrub

        def locked(bank: Bank) -> _T:
            with bank.writing():
                result = self._viewing(bank, work)
                if requests := scrub.requests(bank):
                    scrub.drop_derived(bank)
            # Index the change now, so that the next hook finds it warm.
            self._viewing(bank, lambda _: None)
            if requests:
                scrub.carry_out(bank, requests)
            return result

        return self.run(locked)

    def _viewing(self, bank: Bank, work: Callable[[View], _T]) -> _T:
        scope = self.effective_scope(bank)
        with open_view(bank, scope, retired=self.retired, hurried=self.hurried) as view:
            if not self.hurried:
                from pensieve.search import graph_file

                graph_file.keep(view)
            return work(view)

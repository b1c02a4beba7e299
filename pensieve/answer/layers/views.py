"""Opening a view of each bank."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from pensieve.bank.folder import Bank
from pensieve.bank.layer_list import PERSONAL
from pensieve.bank.layers import Layer
from pensieve.bank.scope import Scope
from pensieve.deps import open_view
from pensieve.errors import PensieveError
from pensieve.search import index, schema
from pensieve.search.view import View


@contextmanager
def open_layers(project: View, roots: Mapping[str, Path], *, hurried: bool) -> Iterator[list[View]]:
    """Yield `project`, and then a like view of each layer. One that cannot be read gets a warning."""
    views = [project]
    with ExitStack() as opened:
        for name, root in roots.items():
            try:
                bank = Layer(name, root, project.bank)
                if all(bank.root != view.bank.root for view in views):
                    retired = project.shows_retired
                    opening = open_view(bank, project.scope, retired=retired, hurried=hurried)
                    views.append(opened.enter_context(opening))
            except index.IndexNotReady:
                project.bank.listener.postponed()
            except (PensieveError, OSError, sqlite3.Error) as error:
                advice = "" if name == PERSONAL else f" `pensieve bank remove {name}` drops it."
                project.bank.warn(f"The bank {name} is left out: {str(error).rstrip('.')}.{advice}")
        try:
            yield views
        except sqlite3.DatabaseError:  # The caller tries again. Any of the indexes may be at fault.
            opened.close()
            for view in views[1:]:
                index.discard(view.bank)
            raise


@contextmanager
def empty_view(bank: Bank, scope: Scope, *, retired: bool) -> Iterator[View]:
    """Yield a view with no notes, for a project that has no bank."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        schema.create(db)
        yield View(bank, db, scope, retired)


def holding(views: Sequence[View], shown_id: str) -> tuple[View, str]:
    """Return the view of the bank that an id is from, and the id as that bank has it."""
    for view in views[1:]:
        if view.bank.own_id(shown_id) != shown_id:
            return view, view.bank.own_id(shown_id)
    return views[0], shown_id

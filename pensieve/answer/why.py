"""`why`: what the bank and git's history say about some source code."""

import time
from collections.abc import Sequence
from contextlib import suppress

from pensieve.answer import concerns
from pensieve.answer.reminders import past
from pensieve.bank import git
from pensieve.bank.files import Unreadable
from pensieve.bank.note import CODE, CodeRef
from pensieve.code import commits
from pensieve.code.commits import Commit
from pensieve.code.definitions import is_supported
from pensieve.code.history import of_definition
from pensieve.code.lookup import code_of
from pensieve.code.source_paths import project_path
from pensieve.code.tree import Tree
from pensieve.deps.notes import with_doubts
from pensieve.formats.claims import cited_text
from pensieve.models import staleness
from pensieve.models.model import Model, load_all
from pensieve.record import Record
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View
from pensieve.text.sentences import shorten

_HISTORY_SECONDS = 20
_MOST_PARSED, _MOST_NAMESAKES = 50, 3  # Files that hold a bare name, and that define it.
_MOST_COMMITS = 8  # For each file or definition.
_LONGEST_FOR_A_FILE = 2_000  # Characters of a body, when no definition was asked about.


class ModelState(Record):
    id: str
    name: str
    state: str


def places(view: View, asked: Sequence[str]) -> list[CodeRef]:
    """Return each file, folder or `path::symbol` that was asked about, from the project's root."""
    found = []
    for one in asked:
        path, _, symbol = one.partition("::")
        found.append(CodeRef(project_path(view.bank, path), symbol.removesuffix("()"), 0))
        if not symbol and not (view.bank.project / found[-1].path).exists():
            found += _definitions(view, path.removesuffix("()"))
    return found


def _definitions(view: View, name: str) -> list[CodeRef]:
    """Return the definitions that a bare name means. If it may mean many, warn and return none."""
    if not all(part.isidentifier() for part in name.split(".")):
        return []
    code, paths = code_of(view), set()
    with suppress(git.GitError):  # Reading the history warns of it.
        paths = set.intersection(*(set(code.tree.containing(part)) for part in name.split(".")))
    if len(paths) <= _MOST_PARSED:
        paths = {path for path in paths if code.definition(path, name)}
        # In a file with no grammar, such as a doc, any mention passes for a definition.
        paths = set(filter(is_supported, paths)) or paths
    if len(paths) > _MOST_NAMESAKES:
        view.bank.warn(
            f"{name} is in {len(paths):,} files, so no history was read. For that, give PATH::{name}."
        )
        return []
    return [CodeRef(path, name, 0) for path in sorted(paths)]


def passages(view: View, code: Sequence[CodeRef]) -> list[Hit]:
    """Return the passages about any of these places, rules first, with their doubts."""
    found = (hit for one in code for hit in concerns.by_path(view, one.path, symbol=one.symbol))
    return list(map(with_doubts, concerns.in_order(found)))


def models(view: View, code: Sequence[CodeRef], hits: Sequence[Hit]) -> list[ModelState]:
    """Return the models that draw on this code, or on the notes of these hits."""
    ids = {hit.note.id for hit in hits} | {CODE + place.path for place in code}
    drawing = (model for model in load_all(view) if ids & _sources(view, model))
    return [ModelState(one.id, one.note.title, staleness.of(view, one).state) for one in drawing]


def history(view: View, code: Sequence[CodeRef]) -> list[Commit]:
    """Return the commits that changed these places and gave a reason, newest first.

    Those of a definition have their messages whole, and if none gave a reason, the others count.
    A failure to read them only warns.
    """
    if not past.is_open(view.bank, view.scope):
        return []
    found: dict[str, Commit] = {}
    tree, deadline = Tree(view.bank), time.monotonic() + _HISTORY_SECONDS
    for place in sorted(code, key=lambda one: bool(one.symbol)):
        try:
            if git.commit(tree.top, "HEAD") is None:
                return []
            if place.symbol:
                own = of_definition(
                    tree, place.path, place.symbol, _MOST_COMMITS, deadline, or_subjects=True
                )
            else:
                own = list(map(_abridged, commits.of_file(tree, place.path, _MOST_COMMITS)))
            found |= {commit.commit: commit for commit in own}
        except (git.GitError, Unreadable) as error:
            view.bank.warn(f"The history of {place.citation} could not be read. {error}")
    if time.monotonic() > deadline:
        view.bank.warn("The history is so long that its older commits were not read.")
    if git.is_shallow(tree.top):
        view.bank.warn("This clone is shallow. For the older commits, run `git fetch --unshallow`.")
    return sorted(found.values(), key=lambda commit: commit.date, reverse=True)


def _abridged(commit: Commit) -> Commit:
    is_long = len(commit.text) > _LONGEST_FOR_A_FILE
    return commit._replace(text=shorten(commit.text, _LONGEST_FOR_A_FILE)) if is_long else commit


def _sources(view: View, model: Model) -> set[str]:
    cited = cited_text.footnotes(model.content.body).values()
    return {*view.sources(model.note), *(citation.id for citation in cited)}

"""Opening a view, from which the notes that a doubt withholds are left out.

That is settled before any search, so such a note is neither served nor counted in a ranking.
The index keeps the verdict on an observation, and asks again when one of its facts changes.
Forgotten words depend on files that are not indexed, so each snapshot is judged anew.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager

from pensieve.bank.folder import Bank
from pensieve.bank.meanings import CHANGED, WITHHOLDS
from pensieve.bank.note import Note
from pensieve.bank.scope import EVERYTHING, Scope
from pensieve.search import index
from pensieve.search.anchor import Anchor, Doubt, doubts_of
from pensieve.search.view import View

OUTDATED = "no longer follows from its facts"


class Restated(Anchor):
    """The facts that an observation restates. Each must be in force, with its hash and its tags."""

    kind = "facts"
    observation: Note

    def doubts(self, view: View) -> Iterator[Doubt]:
        if not self._are_as_recorded(view):
            yield Doubt(self, CHANGED, self.observation.id, OUTDATED)

    def _are_as_recorded(self, view: View) -> bool:
        note, content = self.observation, view.content(self.observation)
        if view.conflict(note):
            return False
        replaced: set[str] = set()
        for name, recorded in content.draws_on:
            fact = view.get(name)
            if fact is None or (fact.hash, fact.tags) != (recorded, note.tags):
                return False
            if content.meta["guessed_pasts"]:  # See formats/migrations.py.
                replaced |= {
                    one.target for one in view.content(fact).links if one.kind == "replaces"
                }
        return all(map(replaced.intersection, content.meta["guessed_pasts"]))


@contextmanager
def open_view(
    bank: Bank,
    scope: Scope = EVERYTHING,
    *,
    retired: bool = False,
    hurried: bool = False,
    only: Sequence[str] | None = None,
) -> Iterator[View]:
    """Update the index from disk, warn of what is left out, and yield a snapshot view.

    A caller that has just had a view may name the `only` files that it has written since.
    """
    with closing(index.connect(bank, _is_outdated, scope, hurried=hurried, only=only)) as db:
        view = View(bank, db, scope, retired)
        _warn_of_unreadable(view)
        yield _without_forgotten_words(view)


@contextmanager
def open_copy(copy: Bank, scope: Scope, *, like: Bank) -> Iterator[View]:
    """Yield a view of another version of a bank, whose index is only in memory."""
    with closing(index.private_copy(copy, _is_outdated, like=like)) as db:
        yield _without_forgotten_words(View(copy, db, scope))


def came_back(view: View) -> list[Note]:
    """Return the models and slow notes into which a merge has brought forgotten words.

    They are withheld whole, until a sweep takes the words out.
    """
    return list(filter(view.shows, _with_forgotten_words(view)))


def _withholds(view: View, anchors: Iterable[Anchor]) -> bool:
    return any(doubt.meaning.effect == WITHHOLDS for doubt in doubts_of(view, anchors))


def _is_outdated(view: View, observation: Note) -> bool:
    return _withholds(view, [Restated(observation)])


def _with_forgotten_words(view: View) -> list[Note]:
    """Like `came_back`, in scope or not."""

    def holds_some(note: Note) -> bool:
        from pensieve.deps import forgotten  # Most banks have no note to look into.

        return _withholds(view, forgotten.anchors(view, note))

    def work_out() -> list[Note]:
        return list(filter(holds_some, view.quoting_what_may_differ())) if view.tombstones else []

    return view.moment.once("came back", work_out)


def _without_forgotten_words(view: View) -> View:
    if came_back(view):
        from pensieve.deps.actions import SWEEP

        view.bank.warn(
            "A merge brought forgotten words back into a model or slow note, which is left out "
            f"until `{SWEEP.command(view)}` removes them."
        )
    return view.without([note.row for note in _with_forgotten_words(view)])


def _warn_of_unreadable(view: View) -> None:
    bank = view.bank
    if not view.scope.filters:
        for problem in view.problems("unreadable"):
            place = bank.project_path(problem.path) + (f":{problem.line}" if problem.line else "")
            bank.warn(f"Left out {place}: {problem.message}")
    elif view.problems("unreadable", "unreadable_tags"):
        # Their tags are unknown, so they may lie outside the scope, where even names are hidden.
        bank.warn(
            "Some notes or their tags cannot be read, and are left out. "
            "`pensieve doctor`, with no filter, names them."
        )

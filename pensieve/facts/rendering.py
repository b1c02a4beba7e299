"""Writing the observations of the histories that have changed.

An old file keeps its path and the lines that a person added. Its footnotes say which statements it
must go on showing, and nothing in it says how they are related.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext

from pensieve.bank import files
from pensieve.bank.note import FACT_TYPES, Note
from pensieve.engines.choice import Choice
from pensieve.facts import observations
from pensieve.formats.statement import Statement
from pensieve.history import inherited, statements
from pensieve.search.view import View


class Rendering:
    """One run, which finds what to write, and then writes it under the lock."""

    def __init__(self, view: View, choice: Choice, *, is_locked: bool = False) -> None:
        self.created = self.updated = self.removed = 0
        self.skipped: set[Note] = set()  # In an LLM's own words, which this engine may not replace.
        self._view, self._choice, self._is_locked = view, choice, is_locked
        self._outdated: dict[str, Note] = {}  # By id, and by the name of each statement cited.
        self._due: list[tuple[list[Statement], list[Note]]] = []  # Each with its old files.
        self._planned: set[str] = set()  # The names of those statements, and those files' ids.

    def run(self, new_facts: Iterable[Note], outdated: Sequence[Note] = ()) -> None:
        """Render the histories of new facts, and of `outdated` files, which the view must lack."""
        view = self._view
        self.skipped = {note for note in outdated if not self._may_rewrite(note)}
        redone = [note for note in outdated if note not in self.skipped]
        self._keep_verdicts(redone)
        for note in outdated:
            self._outdated |= dict.fromkeys([note.id, *observations.cited_names(view, note)], note)
        facts = {*new_facts, *(fact for note in redone for fact in view.each(view.sources(note)))}
        waiting = {name for note in self.skipped for name in view.sources(note)}
        self._plan(sorted(facts, key=_age), waiting)

        with self._writing():
            for said, old in self._due:
                self._write(said, old)
            for note in redone:  # Last, so that a failure above loses nothing.
                if note.id not in self._planned:
                    observations.withdraw(view, note)
                    self.removed += 1

    def _plan(self, facts: list[Note], waiting: Collection[str]) -> None:
        """Plan for each statement of these facts that no observation shows."""
        view, taken_up = self._view, set(waiting)
        for done, fact in enumerate(facts, 1):  # The loop appends to this list.
            if fact.type in FACT_TYPES and fact.tags is not None and fact.id not in taken_up:
                taken_up.add(fact.id)
                for name in self._unshown(fact):
                    # A fact in one observation counts as consolidated, so all of it must be.
                    facts += view.each(sorted(self._plan_for(name) - taken_up))
            view.bank.listener.progress("Consolidating", done, len(facts))

    def _unshown(self, fact: Note) -> Iterator[str]:
        """Yield the names of a fact's statements that no observation shows or is planned for."""
        for name, statement in observations.to_render(self._view, fact).items():
            if name not in self._planned and not any(observations.showing(self._view, statement)):
                yield name

    def _plan_for(self, name: str) -> set[str]:
        """Plan the observation that will show a statement, and return the ids of its facts."""
        said, old = self._family_and_files(name)
        said = [one for one in said if one.name not in self._planned]
        old = [note for note in old if note.id not in self._planned]
        if said:
            self._due.append((said, old))
            self._planned.update([one.name for one in said], [note.id for note in old])
        return {one.source for one in said}

    def _family_and_files(self, name: str) -> tuple[list[Statement], list[Note]]:
        """Return a statement's family, its old files, and whatever else the current ones show.

        Return nothing if one of the files may not be written again.
        """
        view, names, old = self._view, {name}, set[Note]()
        while True:
            said = observations.family(view, statements.all_named(view, names))
            new = {note for one in said for note in self._files_of(one)} - old
            if kept := {note for note in new if not self._may_rewrite(note)}:
                self.skipped |= kept
                return [], []
            old |= new
            current = [note for note in new if note.id not in self._outdated]
            if not current:
                return said, sorted(old, key=_age)
            self._keep_verdicts(current)
            view = view.without([note.row for note in current if inherited.has_ties(view, note)])
            names = names.union(*(observations.cited_names(view, note) for note in current))

    def _files_of(self, statement: Statement) -> Iterator[Note]:
        yield from observations.showing(self._view, statement)
        if self._outdated:  # One whose footnotes lead nowhere is known by its id.
            keys = statement.name, observations.name_for(statement)
            yield from filter(None, map(self._outdated.get, keys))

    def _write(self, said: Sequence[Statement], old: Sequence[Note]) -> None:
        view = self._view
        name = observations.name_for(said[0])
        while not old and view.meanings(name):  # Another note has that name.
            name += "-2"
        own = [text for note in old for text in observations.own_text(view, note)]
        text = observations.text_for(view, said, own)
        if text is None:
            return
        if not old:
            view.bank.write(f"{name}.md", text)
            self.created += 1
        elif files.digest(text) != old[0].hash:
            view.bank.write(old[0].path, text)
            self.updated += 1
        for note in old[1:]:
            view.bank.remove(note.path)
            self.removed += 1

    def _keep_verdicts(self, notes: Iterable[Note]) -> None:
        for note in notes:
            if inherited.has_ties(self._view, note):
                with self._writing():
                    inherited.keep_verdicts(self._view, note)

    def _may_rewrite(self, observation: Note) -> bool:
        is_quoted = self._view.content(observation).meta["verbatim"]
        return is_quoted or self._choice.may_replace(observations.author(self._view, observation))

    def _writing(self) -> AbstractContextManager[None]:
        return nullcontext() if self._is_locked else self._view.bank.writing()


def _age(note: Note) -> tuple[str, str]:
    return note.date, note.id

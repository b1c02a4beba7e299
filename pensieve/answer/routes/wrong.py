"""Answers that were marked wrong: one JSON object a line, which git merges by union.

A mark names a passage by the hash of its text, so it lapses when the passage changes. A mark on
a model hashes all its claims. A mark on a note that git does not track is kept in `.state/`,
because the note's id tells of its subject.
"""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from pensieve.bank import attributes, files, tombstones
from pensieve.bank.folder import Bank
from pensieve.bank.tombstones import Tombstones
from pensieve.deps.passages import PassageLocator
from pensieve.formats import roles
from pensieve.record import Record
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.same_question import same_question
from pensieve.search.view import Place, View
from pensieve.text.question import Question

FILE = "wrong-answers.jsonl"
_LOCAL_FILE = f".state/{FILE}"


class Mark(Record):
    question: str
    entry: str
    passage: str  # The hash of the passage's text, or of the whole model's.
    scope: tuple[str, ...] = ()  # The label of the scope that it was made in.

    @classmethod
    def of(cls, record: Any) -> "Mark | None":
        """Return the mark that a stored JSON object gives, or None if it gives none."""
        with suppress(KeyError, TypeError):
            question, entry, passage = (str(record[key]) for key in cls._fields[:3])
            return cls(question, entry, passage, tuple(map(str, record.get("scope", ()))))
        return None

    @property
    def tombstone(self) -> str:
        return tombstones.key("mark", self.question, self.entry, self.passage, *self.scope)


def stored(bank: Bank) -> list[Mark]:
    """Return every stored mark, whatever its scope."""
    return list(dict.fromkeys([*_read(bank, FILE), *_read(bank, _LOCAL_FILE)]))


def load(view: View) -> list[Mark]:
    """Return the marks that are still in force and that this reader may see."""
    in_force = [mark for mark in stored(view.bank) if mark.tombstone not in view.tombstones]
    return [mark for mark in in_force if view.scope.may_see(mark.scope)]


def places(view: View, question: Question, marks: Iterable[Mark] | None = None) -> set[Place]:
    """Return the passages that the bank's marks, or these, call wrong answers to this question.

    A mark on a note's conclusion covers the whole note.
    """
    found: set[Place] = set()
    for mark in load(view) if marks is None else marks:
        if view.scope.includes(mark.scope) and same_question(question, mark.question):
            for hit in located(view, mark):
                covered = hit.siblings() if hit.passage.role in roles.CONCLUSIONS else [hit]
                found.update(one.place for one in covered)
    return found


def located(view: View, mark: Mark) -> list[Hit]:
    """Return a hit on the marked passage, wherever it stands. A mark that has lapsed has none."""
    note = view.get(mark.entry)
    if note is None:
        return []
    return [Hit(view, note, at) for at in PassageLocator(note, mark.passage).positions(view)]


def add(bank: Bank, mark: Mark, *, is_private: bool) -> None:
    """Record a mark. The caller holds the write lock."""
    name = _LOCAL_FILE if is_private else FILE
    Tombstones(bank).lift([mark.tombstone])
    if mark not in _read(bank, name):
        fields = {key: value for key, value in vars(mark).items() if value}
        bank.append(name, [json.dumps(fields, ensure_ascii=False)])
        if not is_private:
            attributes.ensure_if_in_git(bank)


def drop(bank: Bank, unwanted: Callable[[Mark], bool]) -> list[Mark]:
    """Remove marks and return them. The caller holds the write lock."""
    shared = [mark for mark in _read(bank, FILE) if unwanted(mark)]
    local = [mark for mark in _read(bank, _LOCAL_FILE) if unwanted(mark)]
    Tombstones(bank).add(mark.tombstone for mark in shared)  # A merge can bring a line back.
    for name, marks in ((FILE, shared), (_LOCAL_FILE, local)):
        if marks:
            lines = files.split_lines(bank.read(name).raw)
            if kept := "".join(line for line in lines if _parsed(line) not in marks):
                bank.rewrite(name, kept)
            else:
                bank.remove(name)
    return shared + local


def _read(bank: Bank, name: str) -> list[Mark]:
    try:
        lines = bank.read(name).text.split("\n")
    except files.Unreadable as error:
        bank.warn(f"Marks of wrong answers left out: {error}")
        return []
    found = []
    for number, line in enumerate(lines, 1):
        if mark := _parsed(line):
            found.append(mark)
        elif line.strip() and not line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            bank.warn(f"{bank.project_path(name)}:{number}: not a mark of a wrong answer; ignored.")
    return list(dict.fromkeys(found))


def _parsed(line: str) -> Mark | None:
    with suppress(ValueError, RecursionError):
        return Mark.of(json.loads(line))
    return None

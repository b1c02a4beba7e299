"""Answers that were marked wrong: one JSON object a line, which git merges by union.

A record names a passage by the hash of its text, so it lapses when the passage changes.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress

from pensieve.bank import attributes, files
from pensieve.bank.folder import Bank
from pensieve.bank.note import Note, Passage
from pensieve.formats import roles
from pensieve.record import Record
from pensieve.search.view import Place, View
from pensieve.select.same_question import same_question
from pensieve.text.sentences import squash

FILE = "wrong-answers.jsonl"


class Mark(Record):
    question: str
    entry: str
    passage: str  # Its hash.


def fingerprint(passage: Passage) -> str:
    return files.digest(squash(passage.text), 12)


def load(bank: Bank) -> list[Mark]:
    try:
        lines = bank.read(FILE).text.split("\n")
    except files.Unreadable as error:
        bank.warn(f"Marks of wrong answers left out: {error}")
        return []
    found = []
    for number, line in enumerate(lines, 1):
        if mark := _parsed(line):
            found.append(mark)
        elif line.strip() and not line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            bank.warn(f"{bank.project_path(FILE)}:{number}: not a mark of a wrong answer; ignored.")
    return list(dict.fromkeys(found))


def places(view: View, question: str) -> set[Place]:
    """The passages that are known not to answer this question."""
    marks = (mark for mark in load(view.bank) if same_question(question, mark.question))
    found: set[Place] = set()
    for note, position in (place for mark in marks for place in located(view, mark)):
        passages = view.content(note).passages
        is_whole = passages[position].role in roles.CONCLUSIONS  # It stands for its note.
        found.update((note.row, at) for at in (range(len(passages)) if is_whole else [position]))
    return found


def located(view: View, mark: Mark) -> Iterator[tuple[Note, int]]:
    """Where the passage stands now. Nowhere, if the mark has lapsed."""
    if note := view.get(mark.entry):
        for position, passage in enumerate(view.content(note).passages):
            if fingerprint(passage) == mark.passage:
                yield note, position


def add(bank: Bank, mark: Mark) -> None:
    """The caller holds the write lock."""
    stored = bank.read(FILE)
    if mark not in load(bank):
        line = json.dumps(vars(mark), ensure_ascii=False)
        bank.write(FILE, stored.encode(files.with_lines(stored.raw, [line])))
        attributes.keep_both_sides(bank, FILE)


def drop(bank: Bank, unwanted: Callable[[Mark], bool]) -> list[Mark]:
    """The caller holds the write lock."""
    stored = bank.read(FILE)
    kept, dropped = [], []
    for line in files.split_lines(stored.raw):
        mark = _parsed(line)
        if mark and unwanted(mark):
            dropped.append(mark)
        else:
            kept.append(line)
    if dropped and kept:
        bank.write(FILE, stored.encode("".join(kept)))
    elif dropped:
        bank.remove(FILE)
    return dropped


def _parsed(line: str) -> Mark | None:
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        record = json.loads(line)
        return Mark(*(str(record[key]) for key in Mark._fields))
    return None

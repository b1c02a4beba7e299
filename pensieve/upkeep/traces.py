"""What is left of a forgotten note outside the bank's own files: in `.state/`, and in git."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pensieve.bank import files, git, readers
from pensieve.bank.folder import Bank
from pensieve.bank.layer_list import PERSONAL
from pensieve.bank.note import FACTS_AND_OBSERVATIONS, Note
from pensieve.bank.state import Memo
from pensieve.models.definition import FOLDER
from pensieve.search.view import View
from pensieve.text.terms import content_terms

_LEDGER = "usage.jsonl"  # It holds only counts, and the daily cap rests on it.
_LOGS_OF_WORDS = ("questions.jsonl", "conversations/*.jsonl")


def in_git(bank: Bank, names: Collection[str]) -> list[str]:
    """Return the named bank files that git has a version of, as paths from the project's root."""
    top = git.git_root(bank.root)
    if top is None or not names:
        return []
    prefix = git.prefix_of(bank.root, top)
    pathspec = ("--", f":(literal){prefix or '.'}")
    try:
        known = set(git.names(top, "ls-files", *pathspec))
        known.update(
            git.names(top, "log", "--all", "--format=", "--name-only", "--no-renames", *pathspec)
        )
    except git.GitError as error:
        bank.warn(f"Git's history may keep the words, and could not be read: {error}")
        return []
    return [bank.project_path(name) for name in sorted(names) if prefix + name in known]


def drop_from_state(view: View, notes: Sequence[Note], tags: Collection[str]) -> None:
    """Drop each record in `.state/` that tells of these notes or tags.

    A personal note is also dropped from the `.state/` of each project that has read its bank.
    """
    _Traces(view, notes, tags, prefix="").drop_from(view.bank.state())
    for folder in readers.state_folders(view.bank):
        _Traces(view, notes, (), prefix=f"{PERSONAL}:").drop_from(folder)
        with suppress(OSError):
            (folder / Memo.FILE).unlink()


class _Traces:
    """Finds forgotten notes in any record: a line of a JSON Lines log, or a JSON file."""

    def __init__(
        self, view: View, notes: Sequence[Note], tags: Collection[str], prefix: str
    ) -> None:
        self._tags = set(tags)
        self._ids = [prefix + note.id for note in notes]
        # A fact's id is only a date and a hash. Any other is made of the note's title.
        titled = (note.id for note in notes if note.type not in FACTS_AND_OBSERVATIONS)
        self._titled_ids = {prefix + name for name in titled}
        texts = (f"{note.title}\n{view.content(note).body}" for note in notes)
        self._words = [set(content_terms(text)) for text in texts]
        self._names = [set(content_terms(re.split("[:/=]", tag)[-1])) for tag in tags]

    def drop_from(self, state: Path) -> None:
        for path in (*state.glob("*.jsonl"), *state.glob("*/*.json*")):
            if path.name == _LEDGER or path.resolve() != path:  # A clone may bring a link.
                continue
            with suppress(OSError):
                self._drop_from_file(path, has_words=any(map(path.match, _LOGS_OF_WORDS)))

    def _drop_from_file(self, path: Path, *, has_words: bool) -> None:
        stored = path.read_bytes()
        records = stored.split(b"\n") if path.suffix == ".jsonl" else [stored]
        kept = [one for one in records if not (one and self._is_a_trace(one, has_words))]
        if len(kept) == len(records):
            return
        if any(kept):
            files.write(path, b"\n".join(kept), durable=False)
        else:
            path.unlink()

    def _is_a_trace(self, stored: bytes, has_words: bool) -> bool:
        try:
            record = json.loads(stored)
            texts, keys = list(_texts(record)), set(_keys(record))
        except (ValueError, RecursionError):
            return True  # It is of no use, and may hold anything.
        if self._tags and self._tags.issubset(texts):
            return True
        if any(self._names_a_note(text) for text in (*texts, *keys)):
            return True
        counts_the_wands_calls = "spend" in keys
        return has_words and not counts_the_wands_calls and any(map(self._echoes, texts))

    def _names_a_note(self, text: str) -> bool:
        """Whether a text is or holds a note's id, or is a model's id without its folder."""
        words = {text, FOLDER + text, *re.findall(r"[\w/:-]+\w", text)}
        return not self._titled_ids.isdisjoint(words)

    def _echoes(self, text: str) -> bool:
        """Whether a text has a note's id or a tag's name in it, or is mostly a note's words."""
        if any(name in text for name in self._ids):
            return True
        terms = set(content_terms(text))
        if self._names and all(name and name <= terms for name in self._names):
            return True
        return bool(terms) and any(len(terms & own) * 2 >= len(terms) for own in self._words)


def _texts(value: object) -> Iterator[str]:
    """Yield each string in a JSON value, at any depth."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _keys(value: object) -> Iterator[str]:
    """Yield each key of a JSON object, and of the objects that are its values."""
    for key, item in value.items() if isinstance(value, dict) else ():
        yield key
        yield from _keys(item)

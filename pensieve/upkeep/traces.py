"""What is left of a forgotten note outside the bank's own files: in `.state/`'s logs, and in git."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any

from pensieve.bank import git
from pensieve.bank.folder import Bank
from pensieve.bank.journal import Journal
from pensieve.bank.note import ENTRY_TYPES, Note
from pensieve.search.view import View
from pensieve.text.terms import content_terms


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


def drop_from_logs(view: View, notes: Sequence[Note], tags: Collection[str]) -> None:
    """Drop the logged questions and hook replies that name a note, or are mostly its words.

    With `tags`, the questions that were asked under them go too.
    """
    words = {
        note.id: set(content_terms(f"{note.title}\n{view.content(note).body}")) for note in notes
    }

    def echoes(entry: dict[str, Any]) -> bool:
        if tags and set(tags) <= set(entry.get("scope") or ()):
            return True
        for text in _texts(entry):
            terms = set(content_terms(text))
            for name, own in words.items():
                if name in text or (terms and len(terms & own) * 2 >= len(terms)):
                    return True
        return False

    conversations = (view.bank.state() / "conversations").glob("*.jsonl")
    for log in ("questions", *(f"conversations/{path.stem}" for path in conversations)):
        with suppress(OSError):  # It is a link, so nothing was ever logged there.
            Journal(view.bank, log).drop(echoes)
    titled = [note.id.encode() for note in notes if note.type in ENTRY_TYPES]
    with suppress(OSError):  # A brief records ids, and an entry's id is made of its title.
        for path in view.bank.state("briefs").glob("*.json") if titled else ():
            if path.is_symlink() or any(name in path.read_bytes() for name in titled):
                path.unlink()


def _texts(entry: dict[str, Any]) -> Iterator[str]:
    if "spend" in entry:  # A count of the wand's calls, which holds no text.
        return
    for value in entry.values():
        items = value if isinstance(value, list) else [value]
        yield from (item for item in items if isinstance(item, str))

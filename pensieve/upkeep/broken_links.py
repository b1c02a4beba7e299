"""Finding the links that lead to no note, or to more than one."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from pensieve.bank.folder import INCLUDED, Bank
from pensieve.bank.note import ENDINGS, EXACTLY, ON_A_SITE, Link, Note, id_of
from pensieve.search.scan import Scan
from pensieve.search.view import View
from pensieve.upkeep.doc_places import Everywhere, Places
from pensieve.upkeep.findings import WARNING, Finding, finding

_MOST_CHOICES = 4


def findings(view: View) -> Iterator[Finding]:
    notes = {note.row: note for note in view.notes()}
    project = _Project(view.bank)
    for row, link in view.links():
        if (note := notes.get(row)) is None:
            continue
        found = view.meanings(link.target)
        if not found and not project.resolves(link, view.bank.project_path(note.path)):
            message = f"links to {link.name}, which does not exist."
            yield finding(view, "broken_link", note, link.line, message, WARNING)
        elif len(found) > 1 and not _has_a_nearest(note, found):
            choices = " or ".join(one.id for one in found[:_MOST_CHOICES] if view.shows(one))
            message = f"links to {link.name}, which could be {choices}. Give the whole id."
            yield finding(view, "ambiguous_link", note, link.line, message, WARNING)


def _has_a_nearest(note: Note, candidates: list[Note]) -> bool:
    """Whether an included doc has one candidate beside it, which is the one that its app opens."""
    folder = posixpath.dirname(note.id)
    beside = [other for other in candidates if posixpath.dirname(other.id) == folder]
    return note.path.startswith(INCLUDED) and len(beside) == 1


class _Project:
    """The project's files, of which the bank may include only some."""

    def __init__(self, bank: Bank) -> None:
        self._bank = bank
        self._places = Places(bank.project)

    def resolves(self, link: Link, origin: str) -> bool:
        """Whether a link to no note works all the same, where the author of `origin` reads it."""
        path = link.name.removeprefix(INCLUDED)
        if link.name.startswith(INCLUDED):
            if self._has_doc(path) or self._has_doc(self._within_sphinx_root(path, origin)):
                return True
        is_in_a_vault = self._places.is_in_a_vault(origin)
        if link.target.startswith(EXACTLY) and not link.target.startswith(ON_A_SITE):
            # Obsidian looks for the file of a markdown link by name, in the whole vault.
            return is_in_a_vault and self._has_one_ending_in(posixpath.basename(path))
        if self._places.is_in_a_logseq_graph(origin):
            return True  # There a link makes a page, which needs no file.
        is_a_doc = not (self._bank.project / origin).is_relative_to(self._bank.root)
        return (is_a_doc or is_in_a_vault) and self._has_one_ending_in(path)

    def _has_doc(self, path: str) -> bool:
        return any(os.path.exists(f"{self._bank.project / path}{ending}") for ending in ENDINGS)

    def _within_sphinx_root(self, path: str, origin: str) -> str:
        """Return the path as Sphinx reads it, for which `..` stops at the folder of `conf.py`."""
        root = self._places.sphinx_root(origin)
        if not root or path.startswith(("/", f"{root}/")):
            return path
        return root + "/" + path.removeprefix(f"{posixpath.commonpath([root, path])}/")

    def _has_one_ending_in(self, path: str) -> bool:
        wanted = "/" + posixpath.normpath(path).lower().replace("../", "")
        namesakes = self._by_name.get(posixpath.basename(wanted), ())
        return any(other.endswith(wanted) for other in namesakes)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """The project's files by name, all in lower case and without the ending of a note."""
        found = defaultdict(list)
        project = self._bank.project
        for folder in Scan.of_docs(self._bank, Everywhere(project)).doc_folders or [""]:
            with suppress(OSError):
                for entry in os.scandir(project / folder):
                    if entry.is_file():
                        name = id_of(entry.name).lower()
                        found[name].append(posixpath.join("/", folder.lower(), name))
        return found

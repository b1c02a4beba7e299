"""Resolving links to addresses on the page. A note outside the view is never a target."""

import posixpath
import re
from collections import defaultdict
from urllib.parse import quote, unquote, urlencode

from pensieve.bank.note import ENDINGS, Note, is_note_file
from pensieve.formats import references
from pensieve.page import markdown
from pensieve.page.writer import Target
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.secrets import masked

_PAGE_SUFFIX = re.compile(rf"(?i)({'|'.join(map(re.escape, (*ENDINGS, '.html')))})$")
_FOLDER_PAGES = ("index", "README")


class Targets:
    """An index of the notes in one view, by id, by file and by path on a docs site."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.notes = {note.id: note for note in view.notes()}
        self.by_file = {self._file(note): note for note in self.notes.values()}
        self.linked: set[tuple[str, str]] = set()  # The ids at both ends of each path resolved.
        self._titles: dict[str, str] = {}
        self._pages: dict[str, list[tuple[str, Note]]] = defaultdict(list)
        for file, note in self.by_file.items():
            for page in _site_paths(file):
                self._pages[posixpath.basename(page)].append((page, note))

    def title(self, note: Note) -> str:
        """Return the note's title as plain text, without the markup that a heading may have."""
        if note.id not in self._titles:
            from_heading = f"# {note.title}" in self.view.content(note).body
            text = markdown.plain(note.title) if from_heading else ""
            self._titles[note.id] = masked(text or note.title)
        return self._titles[note.id]

    def at_path(self, path: str, origin: Note) -> Note | None:
        """Return the note that a path links to, trying it as a file, a bank link and a site URL."""
        file = self._file(origin)
        folder = posixpath.dirname(file)
        note = (
            self.by_file.get(_joined(folder, path))
            or self._by_the_banks_rule(path, origin)
            or self._on_a_site(path, folder)
            or self._on_a_site(path, _PAGE_SUFFIX.sub("", file))  # MkDocs makes each page a folder.
        )
        if note and note.id != origin.id:
            self.linked.add((origin.id, note.id))
        return note

    def _by_the_banks_rule(self, path: str, origin: Note) -> Note | None:
        """Return the note that the index takes the link to mean, or None."""
        if ":" in path or not is_note_file(path):
            return None
        return self.view.find(references.link_target(path, origin.path))

    def _on_a_site(self, path: str, folder: str) -> Note | None:
        """Return the one note at a site URL, which may lack a suffix or name a folder, or None."""
        wanted = "/" + _PAGE_SUFFIX.sub("", _joined(folder, path)).lstrip("/")
        pages = self._pages.get(posixpath.basename(wanted), [])
        if path.startswith("/"):
            found = [note for page, note in pages if page.endswith(wanted)]
        else:
            found = [note for page, note in pages if page == wanted]
        return found[0] if len(found) == 1 else None

    def _file(self, note: Note) -> str:
        return self.view.bank.project_path(note.path)


class Links(Record):
    """Resolves the links in one note. Each method returns None for a dead link."""

    targets: Targets
    origin: Note | None

    def to_path(self, href: str) -> Target | None:
        """Resolve `[text](path#section)`."""
        if self.origin is None:
            return None
        place, _, section = href.partition("#")
        path = unquote(place.partition("?")[0])
        note = self.targets.at_path(path, self.origin) if path else self.origin
        return self._target(note, at=unquote(section))

    def to_name(self, name: str, section: str = "") -> Target | None:
        """Resolve `[[name#section]]`."""
        note = self.targets.view.find(name) if name else self.origin
        return self._target(note, at=section)

    def to_id(self, note_id: str, quoted: str = "") -> Target | None:
        """Resolve a citation to its note, opened at the quoted words."""
        note = self.targets.notes.get(note_id)
        return self._target(note, quote=markdown.plain_quote(quoted) if quoted else "")

    def _target(self, note: Note | None, **place: str) -> Target | None:
        """Return the note's title and its address, in the form that `scripts/address.js` reads."""
        if note is None:
            return None
        address = "#" + quote(note.id, safe="/:", errors="replace")
        if query := urlencode({key: value for key, value in place.items() if value}):
            address += f"?{query}"
        return Target(address, self.targets.title(note))


def _joined(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))


def _site_paths(file: str) -> list[str]:
    page = "/" + _PAGE_SUFFIX.sub("", file)
    folder, name = posixpath.split(page)
    return [page, folder] if name in _FOLDER_PAGES else [page]

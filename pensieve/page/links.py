"""Where a link leads on the page. A note outside the view is never a target."""

import posixpath
import re
from collections import defaultdict
from urllib.parse import quote, unquote, urlencode

from pensieve.bank.note import Note
from pensieve.formats import references
from pensieve.page import markdown
from pensieve.page.writer import Target
from pensieve.record import Record
from pensieve.search.view import View

_PAGE_SUFFIX = re.compile(r"(?i)\.(md|mdx|markdown|rst|html)$")
_FOLDER_PAGES = ("index", "README")


class Targets:
    """The notes of one view, by each kind of name that a link may give."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.notes = {note.id: note for note in view.notes()}
        self._by_file = {self._file(note): note for note in self.notes.values()}
        self.linked: set[tuple[str, str]] = set()  # The ids at both ends of each path resolved.
        self._titles: dict[str, str] = {}
        self._pages: dict[str, list[tuple[str, Note]]] = defaultdict(list)
        for file, note in self._by_file.items():
            for page in _site_paths(file):
                self._pages[posixpath.basename(page)].append((page, note))

    def title(self, note: Note) -> str:
        """A title that was taken from a heading is markdown, and is shown without its markup."""
        if note.id not in self._titles:
            from_heading = f"# {note.title}" in self.view.content(note).body
            text = markdown.plain(note.title) if from_heading else ""
            self._titles[note.id] = text or note.title
        return self._titles[note.id]

    def at_path(self, path: str, origin: Note) -> Note | None:
        """The file itself, else what the bank makes of the link, else what a docs site would."""
        file = self._file(origin)
        folder = posixpath.dirname(file)
        note = (
            self._by_file.get(_joined(folder, path))
            or self._by_the_banks_rule(path, origin)
            or self._on_a_site(path, folder)
            or self._on_a_site(path, _PAGE_SUFFIX.sub("", file))  # MkDocs makes each page a folder.
        )
        if note and note.id != origin.id:
            self.linked.add((origin.id, note.id))
        return note

    def _by_the_banks_rule(self, path: str, origin: Note) -> Note | None:
        links = references.links([(1, f"[link](<{path}>)")], origin.path)
        return next((self.view.find(link.target) for link in links), None)

    def _on_a_site(self, path: str, folder: str) -> Note | None:
        """A site's links drop the suffix or name a folder, and may start at the site's root."""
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
    """Resolves the links that stand in one note."""

    targets: Targets
    origin: Note | None

    def to_path(self, href: str) -> Target | None:
        """For `[text](path#section)`."""
        if self.origin is None:
            return None
        place, _, section = href.partition("#")
        path = unquote(place.partition("?")[0])
        note = self.targets.at_path(path, self.origin) if path else self.origin
        return self._target(note, at=unquote(section))

    def to_name(self, name: str, section: str = "") -> Target | None:
        """For `[[name#section]]`."""
        note = self.targets.view.find(name) if name else self.origin
        return self._target(note, at=section)

    def to_id(self, note_id: str, quoted: str = "") -> Target | None:
        """For a citation: the note, opened at the words that are quoted from it."""
        note = self.targets.notes.get(note_id)
        return self._target(note, quote=markdown.plain_quote(quoted) if quoted else "")

    def _target(self, note: Note | None, **place: str) -> Target | None:
        """The address has the form that `scripts/address.js` reads."""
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

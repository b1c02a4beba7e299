"""Finding the project's own writing: what to include, and what is left out and must be named."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress

from pensieve.bank import NAME, files, git
from pensieve.bank.folder import INCLUDED, Bank
from pensieve.bank.note import EXACTLY
from pensieve.formats import fences, references
from pensieve.record import Record
from pensieve.search.globs import Selection
from pensieve.search.scan import Scan
from pensieve.upkeep import foreign_docs
from pensieve.upkeep.doc_places import Everywhere, Places

_SIZEABLE = 5  # Docs in a folder.
_ALIKE = 3  # So many files of one name in sibling folders become one pattern.
_MOST_PARTS = 3  # A folder with more sizeable folders than this in it is named as one.
_SAMPLED = 30  # The docs of a folder that are read to tell whether it is a vault.
_OTHER_MARKUP = (".adoc", ".asciidoc", ".org", ".textile", ".qmd", ".rmd")
_OTHER_DOCUMENTS = (".ipynb", ".docx", ".pdf")  # Away from docs, these are more often data.


class Found(Record):
    include: dict[str, list[str]]  # Each pattern, with the docs that it matches.
    exclude: list[str]
    left_out: dict[str, int]  # Sizeable folders that may be docs, each with its number of them.
    strays: list[str]  # The docs that are left out and are in no such folder.
    not_its_own: dict[str, int]  # Sizeable folders of dependencies, build output or test data.
    unread: list[str]  # Docs in a format that is not read.

    @classmethod
    def nothing(cls) -> "Found":
        return cls({}, [], {}, [], {}, [])


class Review(Record):
    unmatched: list[str]  # The config's include and exclude patterns that match nothing.
    foreign: list[str]  # Patterns for what is included, though vendored or generated.


def find(bank: Bank) -> Found:
    """Find the project's docs. A bank not named `.pensieve/` is its own docs, so gets none."""
    if bank.root.name != NAME:
        return Found.nothing()
    scan, places = Scan.of_docs(bank, Everywhere(bank.project)), Places(bank.project)
    found = _sorted_out(bank, places, _paths(scan.stamps))
    return found._replace(unread=_unread(bank, places, scan.doc_folders))


def not_covered(bank: Bank) -> Found:
    """Find the docs that the config neither includes nor excludes."""
    if bank.root.name != NAME:
        return Found.nothing()
    selection = Selection(bank.config.include, bank.config.exclude)
    places = Places(bank.project)
    own = Everywhere(bank.project, skips=lambda folder: bool(places.not_its_own(f"{folder}/")))
    docs = _paths(Scan.of_docs(bank, own).stamps)
    covered = {path for path in docs if selection.takes(path) or selection.leaves_out(path)}
    return _sorted_out(bank, places, docs, covered)


def review(bank: Bank) -> Review:
    scan = Scan.of_docs(bank)
    docs = _paths(scan.stamps)
    unmatched = scan.selection.unmatched(docs + _paths(problem.path for problem in scan.problems))
    # An exclusion that names an existing path outside the included folders is not a fault.
    idle = [
        pattern
        for pattern in scan.selection.idle_exclusions()
        if not (re.search(r"[*?{\[]", pattern) or os.path.lexists(bank.project / pattern))
    ]
    foreign = foreign_docs.find(bank, docs)
    return Review(unmatched + idle, sorted(set(map(_pattern, foreign.values()))))


def _paths(names: Iterable[str]) -> list[str]:
    return sorted(name.removeprefix(INCLUDED) for name in names)


def _distinct(bank: Bank, paths: Sequence[str], covered: Collection[str]) -> list[str]:
    """Return one path for each file that is not covered. CLAUDE.md is often a link to AGENTS.md."""
    real = {path: os.path.realpath(bank.project / path) for path in paths}

    def order(path: str) -> tuple[bool, bool]:
        return "/" in path, real[path] != str(bank.project / path)

    by_file: dict[str, str] = {}
    for path in (*covered, *sorted(paths, key=order)):
        by_file.setdefault(real[path], path)
    distinct = (path for path in by_file.values() if path not in covered)
    return sorted(distinct, key=lambda path: ("/" in path, path))


def _sorted_out(
    bank: Bank, places: Places, docs: Sequence[str], covered: Collection[str] = ()
) -> Found:
    """Sort the docs that are not `covered` into those to include, and those to name as left out."""
    distinct = _distinct(bank, docs, covered)
    not_its_own = Counter(filter(None, map(places.not_its_own, distinct)))
    homes = {path: places.home(path) for path in distinct if _may_be_wanted(bank, places, path)}
    foreign = foreign_docs.find(bank, homes)
    own = [path for path in homes if path not in foreign]
    for vault in _unmarked_vaults(bank, [path for path in own if homes[path] is None]):
        homes |= {path: vault for path in homes if path.startswith(f"{vault}/")}

    left_out: dict[str, int] = {}
    strays: list[str] = []
    for paths in _by_subfolder((path for path in own if homes[path] is None), "").values():
        folders = dict(_sizeable_folders(paths))
        left_out |= {_pattern(folder): len(held) for folder, held in folders.items()}
        strays += sorted(set(paths).difference(*folders.values()))

    by_home: dict[str, list[str]] = defaultdict(list)
    for path in own:
        if home := homes[path]:
            by_home[home].append(path)
    exclude = {place for path, place in foreign.items() if homes[path] in by_home}
    return Found(
        _as_patterns(by_home, others=set(docs).difference(covered, *by_home.values())),
        sorted(map(_pattern, exclude)),
        left_out,
        strays,
        {folder: number for folder, number in not_its_own.items() if number >= _SIZEABLE},
        unread=[],
    )


def _may_be_wanted(bank: Bank, places: Places, path: str) -> bool:
    if places.not_its_own(path) or foreign_docs.is_installed_by_us(path):
        return False
    if places.home(path) not in (None, path):
        return True  # It comes with its folder.
    return not (foreign_docs.is_boilerplate(path) or foreign_docs.says_nothing(bank.project / path))


def _by_subfolder(paths: Iterable[str], folder: str) -> dict[str, list[str]]:
    """Group the paths below a folder by their next part."""
    groups = defaultdict(list)
    for path in paths:
        groups[path.removeprefix(f"{folder}/").partition("/")[0]].append(path)
    return groups


def _common_folder(paths: Iterable[str]) -> str:
    return posixpath.commonpath([posixpath.dirname(path) for path in paths])


def _sizeable_folders(paths: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Yield the narrowest few folders that hold all but a handful of these docs, with their docs."""
    if len(paths) < _SIZEABLE:
        return
    folder = _common_folder(paths)
    parts = [held for held in _by_subfolder(paths, folder).values() if len(held) >= _SIZEABLE]
    if len(parts) > _MOST_PARTS or len(paths) - sum(map(len, parts)) >= _SIZEABLE:
        yield folder, paths
    else:
        for held in parts:
            yield from _sizeable_folders(held)


def _unmarked_vaults(bank: Bank, docs: Iterable[str]) -> Iterator[str]:
    """Yield each sizeable folder in which a third of the docs have wiki links.

    That is all that shows a vault whose settings are not committed.
    """
    for paths in _by_subfolder(docs, "").values():
        sample = paths[:: len(paths) // _SAMPLED + 1]
        if len(paths) >= _SIZEABLE:
            if 3 * sum(_has_wiki_links(bank, path) for path in sample) >= len(sample):
                yield _common_folder(paths)


def _has_wiki_links(bank: Bank, path: str) -> bool:
    try:
        text = fences.without_code(files.read(bank.project / path).text)
    except files.Unreadable:
        return False
    return any(link.target[0] != EXACTLY for link in references.links([(1, text)], path))


def _as_patterns(by_home: dict[str, list[str]], *, others: set[str]) -> dict[str, list[str]]:
    """Return the docs by pattern. Many alike become `packages/*/README.md`, if no `others` match."""

    def with_wildcard(path: str) -> str:
        folder, name = posixpath.split(path)
        above = posixpath.dirname(folder)
        return f"{above}/*/{name}" if above and _pattern(path) == path else path

    alike = defaultdict(list)
    for home, paths in by_home.items():
        if paths == [home]:
            alike[with_wildcard(home)].append(home)
    spoiled = set(map(with_wildcard, others))
    found: dict[str, list[str]] = {}
    for home, paths in by_home.items():
        shared = with_wildcard(home)
        is_one_of_many = len(alike.get(shared, ())) >= _ALIKE and shared not in spoiled
        found.setdefault(shared if is_one_of_many else _pattern(home), []).extend(paths)
    return found


def _pattern(path: str) -> str:
    """Return a glob that matches the path, even if its name has special characters."""
    pattern = re.sub(r"^[!~]|[*{}:\\]", "?", path)
    return pattern + "{,/**}" if "?" in pattern else pattern  # It may be a folder.


def _unread(bank: Bank, places: Places, folders: Iterable[str]) -> list[str]:
    """Return the project's own docs in these folders whose format is not read."""
    found = []
    for folder in sorted(folders):
        with suppress(OSError):
            paths = (posixpath.join(folder, name) for name in os.listdir(bank.project / folder))
            found += sorted(path for path in paths if _is_in_another_format(bank, places, path))
    with suppress(git.GitError):  # The scan has warned of it.
        ignored = bank.gate.ignored([bank.project / path for path in found])
        return [path for path in found if bank.project / path not in ignored]
    return found


def _is_in_another_format(bank: Bank, places: Places, path: str) -> bool:
    name = path.lower()
    if not name.endswith((*_OTHER_MARKUP, *_OTHER_DOCUMENTS, ".txt")) or places.not_its_own(path):
        return False
    home = places.home(path)
    if name.endswith(".txt"):  # Sphinx can be set to read these as reStructuredText.
        return home is not None and (bank.project / home / "index.txt").is_file()
    return home is not None or name.endswith(_OTHER_MARKUP)

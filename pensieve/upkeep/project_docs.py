"""Finding the project's own writing: what to include, and what is left out and must be named."""

import json
import os
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress

from pensieve.bank import NAME, files, git
from pensieve.bank.folder import INCLUDED, Bank
from pensieve.bank.note import EXACTLY
from pensieve.formats import fences, references
from pensieve.record import Record
from pensieve.search.globs import PathFilter
from pensieve.search.scan import Scan
from pensieve.search.view import View
from pensieve.sequences import grouped
from pensieve.upkeep import doc_places
from pensieve.upkeep.doc_places import Everywhere, Places
from pensieve.upkeep.findings import INFO, WARNING, Finding, on_file

_CONFIG = "config.toml"
_SIZEABLE = 5  # Docs in a folder.
_ALIKE = 3  # So many files of one name in sibling folders become one pattern.
_SAMPLED = 30  # The docs of a folder that are read to tell whether it is a vault.
_OTHER_MARKUP = (".adoc", ".asciidoc", ".org", ".textile", ".qmd", ".rmd")
_OTHER_DOCUMENTS = (".ipynb", ".docx", ".pdf")  # Away from docs, these are more often data.


class Docs(Record):
    """The docs that were found, sorted into those to include and those to name as left out."""

    included: dict[str, int]  # Each new include pattern, with its number of docs.
    excluded: list[str]  # Vendored or generated.
    unread: list[str]  # Docs in a format that is not read.
    folders_left_out: dict[str, int]  # Sizeable ones that may be docs, with their numbers of docs.
    docs_left_out: list[str]  # Those in no such folder.
    folders_not_its_own: dict[str, int]  # Sizeable ones of dependencies, build output or test data.


def no_docs() -> Docs:
    return Docs({}, [], [], {}, [], {})


def find(bank: Bank) -> Docs:
    """Find the project's docs. A bank not named `.pensieve/` is its own docs, so gets none."""
    if bank.root.name != NAME:
        return no_docs()
    scan, places = Scan.of_docs(bank, Everywhere(bank.project)), Places(bank.project)
    found = _sorted_out(bank, places, _paths(scan.stamps))
    return found._replace(unread=_unread(bank, places, scan.doc_folders))


def not_covered(bank: Bank) -> Docs:
    """Find the docs that the config neither includes nor excludes."""
    if bank.root.name != NAME:
        return no_docs()
    selection = PathFilter(bank.config.include, bank.config.exclude)
    places = Places(bank.project)
    own = Everywhere(bank.project, skips=lambda folder: bool(places.not_its_own(f"{folder}/")))
    docs = _paths(Scan.of_docs(bank, own).stamps)
    covered = {path for path in docs if selection.takes(path) or selection.leaves_out(path)}
    return _sorted_out(bank, places, docs, covered)


def findings(view: View) -> Iterator[Finding]:
    """Yield what is amiss with the config's `include` and `exclude`."""
    bank = view.bank
    if view.scope.filters or not bank.config.include:
        return
    scan = Scan.of_docs(bank)
    docs = _paths(scan.stamps)
    unmatched = scan.selection.unmatched(docs + _paths(problem.path for problem in scan.problems))
    # An exclusion that names an existing path outside the included folders is not a fault.
    idle = [
        pattern
        for pattern in scan.selection.idle_exclusions()
        if not (re.search(r"[*?{\[]", pattern) or os.path.lexists(bank.project / pattern))
    ]
    for pattern in unmatched + idle:
        yield on_file(view, "unmatched_glob", _CONFIG, f"{pattern!r} matches no doc.", WARNING)
    if foreign := set(map(_pattern, doc_places.foreign(bank, docs).values())):
        patterns = json.dumps(sorted(foreign), ensure_ascii=False)
        message = f"takes in vendored or generated docs. Add to `exclude`: {patterns}"
        yield on_file(view, "foreign_docs", _CONFIG, message, INFO)


def _paths(names: Iterable[str]) -> list[str]:
    """Return the project paths of some `repo:` names, in order."""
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
) -> Docs:
    """Sort the docs that are not `covered` into those to include, and those to name as left out."""
    distinct = _distinct(bank, docs, covered)
    not_its_own = Counter(filter(None, map(places.not_its_own, distinct)))
    homes = {path: places.home(path) for path in distinct if _may_be_wanted(bank, places, path)}
    foreign = doc_places.foreign(bank, homes)
    own = [path for path in homes if path not in foreign]

    folders_left_out: dict[str, int] = {}
    docs_left_out: list[str] = []
    homeless = (path for path in own if homes[path] is None)
    for paths in grouped(homeless, lambda path: path.partition("/")[0]).values():
        folder = posixpath.commonpath([posixpath.dirname(path) for path in paths])
        if len(paths) < _SIZEABLE:
            docs_left_out += paths
        elif _look_like_a_vault(bank, paths):
            homes |= {path: folder for path in homes if path.startswith(f"{folder}/")}
        else:
            folders_left_out[_pattern(folder)] = len(paths)

    by_home = grouped(filter(homes.get, own), lambda path: homes[path] or "")
    excluded = {place for path, place in foreign.items() if homes[path] in by_home}
    # A whole docs folder may be marked as vendored only to keep it out of the language statistics.
    docs_left_out += (path for path in foreign if homes[path] and homes[path] not in by_home)
    return Docs(
        included=_as_patterns(by_home, others=set(docs).difference(covered, *by_home.values())),
        excluded=sorted(map(_pattern, excluded)),
        unread=[],
        folders_left_out=folders_left_out,
        docs_left_out=docs_left_out,
        folders_not_its_own={name: n for name, n in not_its_own.items() if n >= _SIZEABLE},
    )


def _may_be_wanted(bank: Bank, places: Places, path: str) -> bool:
    """Whether a doc is the project's own, and either lies in a docs folder or has something to say."""
    if places.not_its_own(path) or doc_places.is_installed_by_us(path):
        return False
    if places.home(path) not in (None, path):
        return True  # It comes with its folder.
    return not (doc_places.is_boilerplate(path) or doc_places.says_nothing(bank.project / path))


def _look_like_a_vault(bank: Bank, paths: list[str]) -> bool:
    """Whether a third of the docs have wiki links. Nothing else shows a vault with no settings."""
    sample = paths[:: len(paths) // _SAMPLED + 1]
    return 3 * sum(_has_wiki_links(bank, path) for path in sample) >= len(sample)


def _has_wiki_links(bank: Bank, path: str) -> bool:
    try:
        text = fences.without_code(files.read(bank.project / path).text)
    except files.Unreadable:
        return False
    return any(link.target[0] != EXACTLY for link in references.links([(1, text)], path))


def _as_patterns(by_home: dict[str, list[str]], *, others: set[str]) -> dict[str, int]:
    """Count the docs by pattern. Many alike become `packages/*/README.md`, if no `others` match."""

    def with_wildcard(path: str) -> str:
        folder, name = posixpath.split(path)
        above = posixpath.dirname(folder)
        return f"{above}/*/{name}" if above and _pattern(path) == path else path

    alike = Counter(with_wildcard(home) for home, paths in by_home.items() if paths == [home])
    spoiled = set(map(with_wildcard, others))
    found: Counter[str] = Counter()
    for home, paths in by_home.items():
        shared = with_wildcard(home)
        is_one_of_many = alike[shared] >= _ALIKE and shared not in spoiled
        found[shared if is_one_of_many else _pattern(home)] += len(paths)
    return dict(found)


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

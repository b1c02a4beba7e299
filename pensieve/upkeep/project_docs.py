"""Finding the project's own writing, and telling it from what is vendored or generated."""

import os
import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pensieve.bank import NAME, git
from pensieve.bank.folder import INCLUDED, Bank
from pensieve.bank.note import id_of
from pensieve.record import Record
from pensieve.search.scan import Scan
from pensieve.search.view import View

_DOC_FOLDERS = (
    *("docs", "doc", "documentation", "guides", "handbook", "manual", "wiki", "runbooks", "文档"),
    *("adr", "adrs", "decisions", "decision-records", "architecture", "rfcs"),
)
_WORKSPACES = ("packages", "apps", "services", "libs", "crates")
_INTRODUCTIONS = "{README,AGENTS,CLAUDE,CONTRIBUTING}.*"
_PLACES = (
    "*",
    f"{{.github,.claude}}/{_INTRODUCTIONS}",
    ".github/copilot-instructions.md",
    f"{{{','.join(_WORKSPACES)}}}/*/{_INTRODUCTIONS}",
    f"{{,*/,*/*/}}{{{','.join(_DOC_FOLDERS)}}}/**",
)
_VENDORED = ("vendor", "vendored", "_vendor", "third_party", "third-party", "thirdparty", "Pods")
# Docs in these belong to something else. Within a docs folder, the same names may be subjects.
_NOT_ITS_OWN = (
    *_VENDORED,
    *("deps", "external", "extern", "build", "dist", "target", "out", "venv", "env", "tmp"),
    *("test", "tests", "testdata", "fixtures", "examples", "templates"),
)
_BUILT = ("_build", "_site", "_generated", "generated", "_autosummary")
_BOILERPLATE = re.compile(
    r"(?i)licen[sc]e|copying|notice|authors|contributors|code[-_]of[-_]conduct|third[-_]party"
    r"|(?:pull_request|issue)_template"
)
_SAYS_GENERATED = re.compile(
    r"(?im)^[ \t]*(?:<!--|\.\.|\{/\*|#|\[//\]:)[^\n]{0,200}?"
    r"(?:@generated|\bauto-?generated (?:by|from|file)|generated[^\n]{0,120}do not (?:edit|modify)"
    r"|do not (?:edit|modify)[^\n]{0,120}generated)"
)
_OPENING_BYTES = 600
_OTHER_FORMATS = (
    ".adoc",
    ".asciidoc",
    ".org",
    ".textile",
    ".ipynb",
    ".qmd",
    ".rmd",
    ".docx",
    ".pdf",
)


class Found(Record):
    include: dict[str, list[str]]  # Each pattern, with the docs that it matches.
    exclude: list[str]
    unread: list[str]  # Docs next to the included ones, in an unsupported format.


class Review(Record):
    unmatched: list[str]  # The config's include and exclude patterns that match nothing.
    foreign: list[str]  # Patterns for what is included, though vendored or generated.


def find(bank: Bank) -> Found:
    """Find the project's docs. A bank not named `.pensieve/` is its own docs, so gets none."""
    if bank.root.name != NAME:
        return Found({}, [], [])
    named = _adr_folder(bank)
    docs = _candidates(bank, named)
    foreign = _foreign(bank, docs)
    include: dict[str, list[str]] = {}
    for path in docs:
        if path not in foreign:
            include.setdefault(_pattern(_home(path, named)), []).append(path)
    exclude = {foreign[path] for path in foreign if _pattern(_home(path, named)) in include}
    return Found(include, sorted(map(_pattern, exclude)), _unread(bank, include))


def not_included(view: View) -> list[str]:
    """Return patterns for docs that `init` would include but the config does not cover."""
    from pensieve.search.globs import Selection

    bank = view.bank
    if bank.root.name != NAME:
        return []
    selection = Selection(bank.config.include, bank.config.exclude)
    missing = []
    for pattern, paths in find(bank).include.items():
        if not all(selection.takes(path) or selection.leaves_out(path) for path in paths):
            missing.append(pattern)
    return missing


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
    return Review(unmatched + idle, sorted(set(map(_pattern, _foreign(bank, docs).values()))))


def _paths(names: Iterable[str]) -> list[str]:
    return sorted(name.removeprefix(INCLUDED) for name in names)


def _adr_folder(bank: Bank) -> str:
    """Return the folder of decision records that adr-tools' `.adr-dir` names, or ""."""
    with suppress(OSError, UnicodeError):
        path = bank.project / ".adr-dir"
        if path.is_file() and not path.is_symlink():
            folder = posixpath.normpath(path.read_text(encoding="utf-8")[:200].strip())
            if re.fullmatch(r"\w[\w./ -]*", folder):
                return folder
    return ""


def _candidates(bank: Bank, adr_folder: str) -> list[str]:
    from pensieve.search.globs import Selection

    places = [*_PLACES, adr_folder] if adr_folder else _PLACES
    paths = _paths(Scan.of_docs(bank, Selection(places)).stamps)
    paths.sort(key=lambda path: ("/" in path, os.path.islink(bank.project / path)))
    by_file: dict[str, str] = {}  # CLAUDE.md is often a link to AGENTS.md.
    for path in paths:
        above = Path(_home(path, adr_folder)).parents[:-1]
        if any(_is_another_project(bank.project / folder) for folder in above):
            continue
        if "/" in path or not _BOILERPLATE.match(id_of(path)):
            by_file.setdefault(os.path.realpath(bank.project / path), path)
    return list(by_file.values())


def _is_another_project(folder: Path) -> bool:
    marks = (".git", NAME, "pyvenv.cfg")
    return folder.name in _NOT_ITS_OWN or any(os.path.lexists(folder / mark) for mark in marks)


def _home(path: str, adr_folder: str) -> str:
    """Return the outermost docs folder that contains a doc, or else the doc's own path."""
    parts = path.split("/")
    for depth, part in enumerate(parts[:-1], 1):
        folder = "/".join(parts[:depth])
        if part.lower() in _DOC_FOLDERS or folder == adr_folder:
            return folder
    return path


def _pattern(path: str) -> str:
    """Return a glob that matches the path, even if its name has special characters."""
    pattern = re.sub(r"^[!~]|[*{}:\\]", "?", path)
    return pattern + "{,/**}" if "?" in pattern else pattern  # It may be a folder.


def _foreign(bank: Bank, docs: list[str]) -> dict[str, str]:
    """Map each vendored or generated doc to the folder or file to exclude."""
    declared = _declared_foreign(bank, docs)
    found: dict[str, str] = {}
    for path in docs:
        parts = path.split("/")
        for depth, part in enumerate(parts[:-1], 1):
            if part in _BUILT or part in _VENDORED:
                found.setdefault(path, "/".join(parts[:depth]))
        if path in declared or _says_generated(bank.project / path):
            found.setdefault(path, path)
    return found


def _declared_foreign(bank: Bank, docs: list[str]) -> set[str]:
    """Return the docs that `.gitattributes` marks `linguist-vendored` or `linguist-generated`."""
    top = git.git_root(bank.project)
    if top is None or not docs:
        return set()
    asked = {(bank.project / path).relative_to(top).as_posix(): path for path in docs}
    command = ("check-attr", "-z", "--stdin", "linguist-vendored", "linguist-generated")
    try:
        fields = os.fsdecode(git.run(top, *command, stdin=git.listing(asked))).split("\0")
    except git.GitError as error:
        bank.warn(f"Could not ask git which docs are vendored or generated. {error}")
        return set()
    answers = zip(fields[::3], fields[2::3], strict=False)
    return {asked[path] for path, value in answers if value in ("set", "true")}


def _says_generated(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                opening = stream.read(_OPENING_BYTES).decode("utf-8", "replace")
            return _SAYS_GENERATED.search(opening) is not None
    return False


def _unread(bank: Bank, include: dict[str, list[str]]) -> list[str]:
    folders = {posixpath.dirname(path) for paths in include.values() for path in paths}
    found: list[str] = []
    for folder in sorted({"", *_DOC_FOLDERS, *folders}):
        with suppress(OSError):
            names = sorted(os.listdir(bank.project / folder))
            others = (name for name in names if name.lower().endswith(_OTHER_FORMATS))
            found += (posixpath.join(folder, name) for name in others)
    return found

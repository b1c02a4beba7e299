"""Where projects keep their own writing, and which docs are vendored, generated or boilerplate."""

import os
import posixpath
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache
from pathlib import Path

from pensieve.bank import NAME, files, git
from pensieve.bank.folder import Bank
from pensieve.bank.note import is_rule_file
from pensieve.formats import markup
from pensieve.search.globs import PathFilter

_DOC_FOLDERS = (
    *("docs", "doc", "documentation", "guides", "handbook", "manual", "wiki", "runbooks", "文档"),
    *("adr", "adrs", "decisions", "decision-records", "architecture", "rfcs"),
    *("notes", "vault", "knowledge-base", "笔记", "memory-bank", "memory_bank", "cline_docs"),
)
# Each agent has a hidden folder of its own, and they use the same few names inside it.
_AGENT_FOLDER = re.compile(
    r"(?:.*/)?\.(?:(?:cline|roo)rules"
    r"|[\w-]+/(?:rules(?:-[\w-]+)?|instructions|steering|microagents|memory|memories"
    r"|agent-memory/[^/]+))"
)
_INTRODUCTION = re.compile(
    r"(?i)(?:readme|contributing|architecture|design|hacking|development|notes|conventions"
    r"|agents?|claude|gemini|copilot-instructions|guidelines)\.[^/]+"
)
_VAULT_MARKS = (".obsidian", ".foam", ".zk", "dendron.yml")
_LOGSEQ_MARK, _LOGSEQ_FOLDERS = "logseq/config.edn", ("pages", "journals")
_SITE_MARKS = (("conf.py", "index.rst"), ("conf.py", "index.md"), ("conf.py", "index.txt"))
_BOOK_MARKS = ("SUMMARY.md", "../book.toml")
_WORKSPACES = ("packages", "apps", "services", "libs", "crates")

_VENDORED = ("vendor", "vendored", "_vendor", "third_party", "third-party", "thirdparty", "Pods")
_BUILT = ("_build", "_site", "_generated", "generated", "_autosummary")
# Docs in these belong to something else. Within a docs folder, the same names may be subjects.
_NOT_ITS_OWN = (
    *_VENDORED,
    *_BUILT,
    *("deps", "external", "extern", "build", "dist", "target", "out", "venv", "env", "tmp"),
    *("test", "tests", "__tests__", "testdata", "fixtures", "__fixtures__", "__snapshots__"),
)
_SAMPLES = ("examples", "templates")  # Their READMEs speak of some other, imagined project.
_NEVER_ENTERED = (".git", NAME, ".obsidian", ".trash", ".changeset", ".cache", ".yarn")
_OTHER_PROJECT_MARKS = (".git", NAME, "pyvenv.cfg")
_DEEPEST = 10

_BOILERPLATE = re.compile(
    r"(?i)licen[sc]e|copying|notice|authors|contributors|code[-_]of[-_]conduct|third[-_]party"
)
_FORM = re.compile(r"(?i)(?:^|/)(?:pull_request|merge_request|issue|discussion)_template")
_INSTALLED_BY_US = re.compile(r"(?:^|/)\.[^/]+/(?:[^/]+/)*pensieve\b")
_SAYS_GENERATED = re.compile(
    r"(?im)^[ \t]*(?:<!--|\.\.|\{/\*|#|\[//\]:)[^\n]{0,200}?"
    r"(?:@generated|\bauto-?generated (?:by|from|file)|generated[^\n]{0,120}do not (?:edit|modify)"
    r"|do not (?:edit|modify)[^\n]{0,120}generated)"
)
_OPENING_BYTES = 1000


class Everywhere(PathFilter):
    """Selects every doc of a project, but none of a repository or environment inside it."""

    def __init__(self, project: Path, skips: Callable[[str], bool] = lambda _: False) -> None:
        super().__init__(())
        self._project = project
        self._skips = skips

    def takes(self, file: str) -> bool:
        return True

    def enters(self, folder: str) -> bool:
        if folder.count("/") >= _DEEPEST or self._skips(folder):
            return False
        marks = (f"{self._project}/{folder}/{mark}" for mark in _OTHER_PROJECT_MARKS)
        return not any(map(os.path.lexists, marks))

    def names(self, folder: str) -> bool:
        """Whether a folder that wildcards skip is entered: a hidden one is, unless it is a link."""
        name = posixpath.basename(folder)
        is_hidden = name.startswith(".") and name not in _NEVER_ENTERED
        return is_hidden and not os.path.islink(self._project / folder)


class Places:
    """Says what kind of place each doc of one project is in. Paths are from the project's root."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._adr_folder = _adr_folder(project)
        self._has = cache(lambda folder, name: os.path.exists(project / folder / name))
        self._is_home = cache(self._holds_docs)

    def home(self, path: str) -> str | None:
        """Return the docs folder that holds a doc, or its own path if it is worth reading alone."""
        for folder in _folders_above(path):
            if self._is_home(folder):
                return folder
            if posixpath.basename(folder) in _SAMPLES:
                return None
        name = posixpath.basename(path)
        stands_alone = name == path or is_rule_file(path) or _INTRODUCTION.fullmatch(name)
        return path if stands_alone else None

    def not_its_own(self, path: str) -> str | None:
        """Return the folder of dependencies, build output or test data that holds a doc, if any."""
        for folder in _folders_above(path):
            parent, name = posixpath.split(folder)
            is_a_package = posixpath.basename(parent) in _WORKSPACES and name not in _VENDORED
            is_a_backup = name == "logseq" and self._has(parent, _LOGSEQ_MARK)
            if (name in _NOT_ITS_OWN and not is_a_package) or is_a_backup:
                return folder
            if self._is_home(folder):
                break
        return None

    def is_in_a_vault(self, path: str) -> bool:
        return any(map(self._is_vault, ["", *_folders_above(path)]))

    def is_in_a_logseq_graph(self, path: str) -> bool:
        return any(self._has(folder, _LOGSEQ_MARK) for folder in ["", *_folders_above(path)])

    def sphinx_root(self, path: str) -> str | None:
        return next((one for one in _folders_above(path) if self._has(one, "conf.py")), None)

    def _is_vault(self, folder: str) -> bool:
        return any(self._has(folder, mark) for mark in _VAULT_MARKS)

    def _holds_docs(self, folder: str) -> bool:
        parent, name = posixpath.split(folder)
        if name.lower() in _DOC_FOLDERS or folder == self._adr_folder:
            return True
        if _AGENT_FOLDER.fullmatch(folder) or self._is_vault(folder):
            return True
        if not parent and self._is_vault("") and not name.startswith("."):
            return True
        if name in _LOGSEQ_FOLDERS and self._has(parent, _LOGSEQ_MARK):
            return True
        marked = (*_SITE_MARKS, _BOOK_MARKS)
        return any(all(self._has(folder, mark) for mark in marks) for marks in marked)


def is_boilerplate(path: str) -> bool:
    """Whether a doc outside any docs folder is a licence, a package's changelog or the like."""
    folder, name = posixpath.split(path)
    is_a_changelog = bool(folder) and name.lower().startswith("changelog")
    return is_a_changelog or bool(_BOILERPLATE.match(name) or _FORM.search(path))


def is_installed_by_us(path: str) -> bool:
    """Whether a doc is Pensieve's own skill, rule or agent memory, in some agent's folder."""
    return _INSTALLED_BY_US.search(path) is not None


def says_nothing(path: Path) -> bool:
    """Whether a doc is empty but for the blocks that Pensieve wrote into it."""
    try:
        return not markup.without_own_blocks(files.read(path).text).strip()
    except files.Unreadable:
        return False


def foreign(bank: Bank, docs: Collection[str]) -> dict[str, str]:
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
    mixed = {folder for path in docs if path not in found for folder in Path(path).parents}
    return {path: _widened(place, mixed, found) for path, place in found.items()}


def _widened(place: str, mixed: Collection[Path], found: Collection[str]) -> str:
    """Return the outermost folder around `place` that is not `mixed` with the project's own docs."""
    pure = [folder for folder in Path(place).parents[:-1] if folder not in mixed]
    return pure[-1].as_posix() if pure and place in found else place


def _declared_foreign(bank: Bank, docs: Collection[str]) -> set[str]:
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


def _folders_above(path: str) -> list[str]:
    """Return the folders that hold a path, outermost first."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]


def _adr_folder(project: Path) -> str:
    """Return the folder of decision records that adr-tools' `.adr-dir` names, or ""."""
    with suppress(OSError, UnicodeError):
        path = project / ".adr-dir"
        if path.is_file() and not path.is_symlink():
            return posixpath.normpath(path.read_text(encoding="utf-8")[:200].strip())
    return ""

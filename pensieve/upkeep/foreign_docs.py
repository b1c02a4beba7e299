"""Telling a project's own docs from those that are vendored, generated or only boilerplate."""

import os
import posixpath
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from pensieve.bank import files, git
from pensieve.bank.folder import Bank
from pensieve.formats import markup
from pensieve.upkeep.doc_places import BUILT, VENDORED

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


def find(bank: Bank, docs: Collection[str]) -> dict[str, str]:
    """Map each vendored or generated doc to the folder or file to exclude."""
    declared = _declared_foreign(bank, docs)
    found: dict[str, str] = {}
    for path in docs:
        parts = path.split("/")
        for depth, part in enumerate(parts[:-1], 1):
            if part in BUILT or part in VENDORED:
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

"""`init` and `migrate`: starting a bank, and taking in what earlier tools left.

Neither overwrites or deletes.
"""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from pensieve.bank import NAME, attributes, files, templates
from pensieve.bank.folder import WAND_MEMORY, Bank, Listener
from pensieve.bank.git import git_root
from pensieve.bank.location import OLD_STORES
from pensieve.bank.note import ENTRY_FOLDERS, SHORT_TERM, id_of
from pensieve.bank.tombstones import Tombstones
from pensieve.errors import InputError
from pensieve.record import Record
from pensieve.routes import edit, store, table
from pensieve.search import audience
from pensieve.search.view import open_view
from pensieve.upkeep import first_question, project_docs

_EXPLANATIONS = {
    "include": "# The project's own docs, read but never written: files, folders or globs.",
    "exclude": "# Vendored or generated, so left out.",
}


class Setup(Record):
    path: str
    created: list[str]
    copied: list[str]
    conflicts: list[str]  # Files that differ from the bank's own, and were not copied.
    routes_imported: int
    notes: int
    included: dict[str, int]  # Each new include pattern, with its number of docs.
    excluded: list[str]  # Vendored or generated.
    unread: list[str]  # Docs in a format that is not read.
    question: str | None  # A suggested first question, which the docs answer.
    folders_left_out: dict[str, int]  # Sizeable ones that may be docs, with their numbers of docs.
    docs_left_out: list[str]  # Those in no such folder.
    folders_not_its_own: dict[str, int]  # Sizeable ones of dependencies, build output or test data.


def place(path: str | os.PathLike[str] | None, listener: Listener | None) -> Bank:
    """Return the bank to set up, existing or not: the named folder, or else `.pensieve/`."""
    named = path if path is not None else os.environ.get("PENSIEVE_DIR") or None
    if named == "":
        raise InputError("The bank's path is empty. Is a shell variable unset?")
    start = Path(os.path.abspath(os.path.expanduser(named or ".")))
    if named:
        root = start / NAME if (start / NAME).is_dir() else start
    else:
        top = git_root(start) or start
        folders = (folder for folder in (start, *start.parents) if folder.is_relative_to(top))
        root = next((folder / NAME for folder in folders if (folder / NAME).is_dir()), start / NAME)
    if root.exists() and not root.is_dir():
        raise InputError(f"{root} is a file, so it cannot be a bank.")
    if root.name == NAME and root.is_dir():
        return Bank.find(root.parent, listener)
    return Bank(root, listener)


def init(bank: Bank, *, include: bool = True) -> Setup:
    """Create the bank's missing files. With `include`, a new config lists the project's docs."""
    bank.root.mkdir(parents=True, exist_ok=True)
    docs = project_docs.Found.nothing()
    with bank.reloaded().writing():
        missing = [name for name in ("config.toml", store.FILE) if not bank.path(name).exists()]
        if "config.toml" in missing:
            docs = project_docs.find(bank) if include else docs
            bank.write("config.toml", _config(docs))
            bank = bank.reloaded()
        if store.FILE in missing:
            bank.write(store.FILE, templates.render(f"bank/{store.FILE}"))
        if attributes.ensure(bank):
            missing.append(attributes.FILE)
        for folder in ENTRY_FOLDERS.values():
            if not bank.path(folder).is_dir():
                bank.writable(folder).mkdir()
        memory = bank.project / WAND_MEMORY
        clues = sorted([*memory.glob("slow_*.md"), *memory.glob("routing_*.md")])
        pairs = [(path, path.name) for path in clues if not _would_leak(bank, path)]
        copied, conflicts = _copy(bank, pairs, dry_run=False)
        routes = memory / store.FILE
        imported = 0 if _would_leak(bank, routes) else _import_routes(bank, routes)
    if include and "config.toml" not in missing:  # The config is the user's now, so only advise.
        others = project_docs.not_covered(bank)
        advised = {pattern: len(paths) for pattern, paths in others.include.items()}
        docs = docs._replace(left_out=advised | others.left_out)
    with open_view(bank) as view:
        return Setup(
            str(bank.root),
            missing,
            copied,
            conflicts,
            imported,
            notes=len(view.notes()),
            included={pattern: len(paths) for pattern, paths in docs.include.items()},
            excluded=docs.exclude,
            unread=docs.unread,
            question=first_question.suggest(view) if docs.include else None,
            folders_left_out=docs.left_out,
            docs_left_out=docs.strays,
            folders_not_its_own=docs.not_its_own,
        )


def _would_leak(bank: Bank, source: Path) -> bool:
    """Whether git ignores a file, and would commit its copy in the bank. If so, it warns."""
    if not source.is_file() or bank.gate.refusals([source]):
        return False
    origin = source.relative_to(bank.project).as_posix()
    if would_leak := audience.is_wider(bank, bank.project_path(source.name), than=origin):
        bank.warn(f"Not imported: git ignores {origin}, and the bank is committed.")
    return would_leak


def _config(docs: project_docs.Found) -> str:
    """Return a new config's text: the template, with `docs` replacing the example patterns."""
    lines = templates.render("bank/config.toml").split("\n")
    settings = []
    for key, patterns in (("include", list(docs.include)), ("exclude", docs.exclude)):
        if patterns:
            lines = [line for line in lines if not line.startswith(f"# {key} =")]
            listing = json.dumps(patterns, ensure_ascii=False, indent=4)
            settings += ["", _EXPLANATIONS[key], f"{key} = {listing}"]
    return "\n".join([lines[0], *settings, *lines[1:]])


def migrate(bank: Bank, *, dry_run: bool) -> Setup:
    found = [pair for older in OLD_STORES for pair in _notes_in(bank.project / older)]
    if dry_run or not found:
        created, imported = [], 0
        copied, conflicts = _copy(bank, found, dry_run=True)
    else:
        created = init(bank, include=False).created
        tables = [bank.project / older / store.FILE for older in OLD_STORES]
        with bank.writing():
            copied, conflicts = _copy(bank, found, dry_run=False)
            imported = sum(_import_routes(bank, path) for path in tables)
    return Setup(
        str(bank.root),
        created,
        copied,
        conflicts,
        imported,
        notes=0,
        included={},
        excluded=[],
        unread=[],
        question=None,
        folders_left_out={},
        docs_left_out=[],
        folders_not_its_own={},
    )


def _notes_in(store: Path) -> Iterator[tuple[Path, str]]:
    """Yield the path and name of each user file in an older store, but not the skill's code."""
    for folder in (*ENTRY_FOLDERS.values(), SHORT_TERM):
        for path in sorted((store / folder).rglob("*")):
            if path.is_file() and not path.name.startswith("."):
                yield path, path.relative_to(store).as_posix()


def _copy(
    bank: Bank, pairs: list[tuple[Path, str]], *, dry_run: bool
) -> tuple[list[str], list[str]]:
    taken: dict[str, bytes] = {}
    conflicts = []
    refusals = bank.gate.refusals(source for source, _ in pairs)
    forgotten = Tombstones(bank)
    for source, name in pairs:
        if forgotten.has_note(id_of(name)) and not bank.path(name).exists():
            bank.listener.notice(f"Left out {name}: it was forgotten.")
            continue
        if source in refusals:
            bank.warn(f"Not copied: {source} {refusals[source]}.")
            continue
        data, target = source.read_bytes(), bank.path(name)
        present = taken.get(name, target.read_bytes() if target.exists() else None)
        if present is None:
            taken[name] = data
            if not dry_run:
                bank.write(name, data)
        elif present != data:
            conflicts.append(source.relative_to(bank.project).as_posix())
    return list(taken), conflicts


def _import_routes(bank: Bank, path: Path) -> int:
    """Copy the routes in `path` that lead to a note of this bank, and return how many.

    Someone else wrote them, so they go outside the markers.
    """
    if not path.is_file() or bank.gate.refusals([path]):
        return 0
    known = {(route.keywords, route.entry) for route in table.parse(bank.read(store.FILE).text)}
    imported = 0
    with open_view(bank) as view:
        shareable = audience.Audience.of_bank_file(view, store.FILE).view
        for route in table.parse(files.read(path).text):
            is_new = not route.learned and (route.keywords, route.entry) not in known
            if is_new and shareable.find(route.entry) and not store.is_removed(view, route):
                edit.put(bank, route)
                known.add((route.keywords, route.entry))
                imported += 1
    return imported

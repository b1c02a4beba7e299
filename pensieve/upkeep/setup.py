"""`init` and `migrate`: starting a bank, and taking in what earlier tools left.

Neither overwrites or deletes.
"""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from pensieve.answer.routes import edit, store, table
from pensieve.bank import NAME, attributes, files, templates
from pensieve.bank.folder import INCLUDED, WAND_MEMORY, Bank, Listener
from pensieve.bank.git import git_root
from pensieve.bank.location import OLD_STORES
from pensieve.bank.note import ENTRY_FOLDERS, SHORT_TERM, id_of
from pensieve.bank.tombstones import Tombstones
from pensieve.deps import open_view
from pensieve.errors import InputError
from pensieve.search import audience
from pensieve.upkeep import project_docs
from pensieve.upkeep.project_docs import Docs, no_docs

_CONFIG = "config.toml"
_EXPLANATIONS = {
    "include": "# The project's own docs, read but never written: files, folders or globs.",
    "exclude": "# Vendored or generated, so left out.",
}


class Setup(Docs):
    """What `init` or `migrate` did, and the docs that `init` found."""

    path: str
    created: list[str]
    copied: list[str]
    conflicts: list[str]  # Files that differ from the bank's own, and were not copied.
    routes_imported: int = 0
    notes: int = 0  # With the docs.
    docs: int = 0  # The project's docs that the bank reads.
    question: None = None  # A key of the JSON output, which is always null.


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
    with bank.reloaded().writing():
        created = [name for name in (_CONFIG, store.FILE) if not bank.path(name).exists()]
        docs = _docs(bank, is_new=_CONFIG in created) if include else no_docs()
        if _CONFIG in created:
            bank.write(_CONFIG, _config(docs))
            bank = bank.reloaded()
        if store.FILE in created:
            bank.write(store.FILE, templates.render(f"bank/{store.FILE}"))
        if attributes.ensure(bank):
            created.append(attributes.FILE)
        for folder in ENTRY_FOLDERS.values():
            if not bank.path(folder).is_dir():
                bank.writable(folder).mkdir()
        memory = bank.project / WAND_MEMORY
        clues = sorted([*memory.glob("slow_*.md"), *memory.glob("routing_*.md")])
        pairs = [(path, path.name) for path in clues if not _would_leak(bank, path)]
        done = _copy(bank, pairs, dry_run=False)
        routes = memory / store.FILE
        imported = 0 if _would_leak(bank, routes) else _import_routes(bank, routes)
    with open_view(bank) as view:
        notes = view.notes()
    return done._replace(
        **vars(docs),
        created=created,
        routes_imported=imported,
        notes=len(notes),
        docs=sum(note.id.startswith(INCLUDED) for note in notes),
    )


def _docs(bank: Bank, *, is_new: bool) -> Docs:
    """Find the docs for a new config. One that exists is the user's, so docs are only named."""
    if is_new:
        return project_docs.find(bank)
    others = project_docs.not_covered(bank)
    return no_docs()._replace(folders_left_out=others.included | others.folders_left_out)


def _would_leak(bank: Bank, source: Path) -> bool:
    """Whether git ignores a file, and would commit its copy in the bank. If so, it warns."""
    if not source.is_file() or bank.gate.refusals([source]):
        return False
    origin = source.relative_to(bank.project).as_posix()
    if would_leak := audience.is_wider(bank, bank.project_path(source.name), than=origin):
        bank.warn(f"Not imported: git ignores {origin}, and the bank is committed.")
    return would_leak


def _config(docs: Docs) -> str:
    """Return a new config's text: the template, with `docs` replacing the example patterns."""
    lines = templates.render("bank/config.toml").split("\n")
    settings = []
    for key, patterns in (("include", list(docs.included)), ("exclude", docs.excluded)):
        if patterns:
            lines = [line for line in lines if not line.startswith(f"# {key} =")]
            listing = json.dumps(patterns, ensure_ascii=False, indent=4)
            settings += ["", _EXPLANATIONS[key], f"{key} = {listing}"]
    return "\n".join([lines[0], *settings, *lines[1:]])


def migrate(bank: Bank, *, dry_run: bool) -> Setup:
    """Copy in the notes and routes of the older stores, into a new bank if there is none."""
    stores = [bank.project / older for older in OLD_STORES]
    found = [pair for older in stores for pair in _notes_in(older)]
    if dry_run or not found:
        return _copy(bank, found, dry_run=True)
    created = init(bank, include=False).created
    with bank.writing():
        done = _copy(bank, found, dry_run=False)
        imported = sum(_import_routes(bank, older / store.FILE) for older in stores)
    return done._replace(created=created, routes_imported=imported)


def _notes_in(store: Path) -> Iterator[tuple[Path, str]]:
    """Yield the path and name of each user file in an older store, but not the skill's code."""
    for folder in (*ENTRY_FOLDERS.values(), SHORT_TERM):
        for path in sorted((store / folder).rglob("*")):
            if path.is_file() and not path.name.startswith("."):
                yield path, path.relative_to(store).as_posix()


def _copy(bank: Bank, pairs: list[tuple[Path, str]], *, dry_run: bool) -> Setup:
    """Copy each file to its name in the bank, unless that is taken or was forgotten."""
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
    path = str(bank.root)
    return Setup(**vars(no_docs()), path=path, created=[], copied=list(taken), conflicts=conflicts)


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

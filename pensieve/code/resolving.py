"""Making a pin: finding the one definition that a citation means."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePosixPath

from pensieve.bank import files
from pensieve.bank.folder import INCLUDED
from pensieve.bank.git import GitError
from pensieve.bank.note import ENTRY_TYPES, CodeRef, Note, Pin
from pensieve.code.lookup import Lookup, code_of
from pensieve.code.mentions import Mentions
from pensieve.code.parsed import Definition
from pensieve.search.view import View


class NoPin(Exception):
    """Raised with the reason why a citation cannot be pinned."""


def is_pinnable(note: Note) -> bool:
    """Whether a note is one of the bank's own entries. No other file is given pins."""
    return note.type in ENTRY_TYPES and not note.path.startswith(INCLUDED)


def resolve(lookup: Lookup, ref: CodeRef) -> Pin:
    """Return a pin to the cited definition as it is in a tree, or raise NoPin."""
    try:
        paths = [path for path in lookup.tree.locate(ref.path) if not path.startswith("../")]
        found = {path: lookup.find(path, ref.symbol) for path in paths}
        defining = {path: one for path, one in found.items() if isinstance(one, Definition)}
        if len(defining) > 1:
            raise NoPin(f"it could be in {' or '.join(list(defining)[:5])}")
        for path, one in (defining or found).items():
            if lookup.tree.is_ignored(path):
                raise NoPin(f"git ignores {path}, so no other clone could check it")
            if not isinstance(one, Definition):
                raise NoPin(one.explained(path))
            return _pin(ref, path, one)
    except files.Unreadable as error:
        raise NoPin(f"{ref.path}: {error.reason.rstrip('.')}") from None
    except GitError as error:
        raise NoPin(str(error).rstrip(".")) from None
    raise NoPin(f"the project has no file {ref.path}")


def pins_for(lookup: Lookup, ref: CodeRef) -> list[Pin]:
    """Return a pin to the cited definition and one to each constant that it reads, or raise NoPin."""
    pin = resolve(lookup, ref)
    definition = lookup.find(pin.file, ref.symbol)
    assert isinstance(definition, Definition)
    return pins_at(lookup, ref, pin.file, definition)


def pins_at(lookup: Lookup, ref: CodeRef, file: str, definition: Definition) -> list[Pin]:
    """Like `pins_for`, for a definition that is already found."""
    constants = sorted(lookup.constants_read(file, definition), key=lambda one: one.name)
    return [
        _pin(ref, file, definition),
        *(Pin(ref.path, ref.symbol, one.digest, file, constant=one.name) for one in constants),
    ]


def _pin(ref: CodeRef, file: str, definition: Definition) -> Pin:
    full_name = definition.name if definition.has_namesake else ""
    return Pin(ref.path, ref.symbol, definition.digest, file, full_name=full_name)


def is_misread(lookup: Lookup, ref: CodeRef, refs: Iterable[CodeRef]) -> bool:
    """Whether a citation names no file, and another reading of the same words does.

    A span with a space is read both ways: `pytest t.py::main`, `Kiln Tools/kiln.py::heat`.
    """
    paths = (one.path for one in refs if (one.line, one.symbol) == (ref.line, ref.symbol))
    readings = [path for path in paths if path.endswith(ref.path) or ref.path.endswith(path)]
    with suppress(GitError):
        if any(" " in path for path in readings) and not lookup.tree.locate(ref.path):
            return any(map(lookup.tree.locate, readings))
    return False


def has_something_to_pin(view: View, note: Note) -> bool:
    """Whether a citation in the note has no pin, and names a definition today."""
    content = view.content(note)
    pinned = {pin.citation for pin in content.pins}
    for ref in content.code_refs if is_pinnable(note) else ():
        if ref.symbol and ref.citation not in pinned:
            with suppress(NoPin):
                resolve(code_of(view), ref)
                if not Mentions.of(view, note).is_waived(ref):
                    return True
    return False


def as_citation(lookup: Lookup, name: str) -> str | None:
    """Return the citation for a name like `Parser.LIMIT`, if the one file called Parser defines it."""
    owner, member = re.split("[.#]", name)
    with suppress(GitError):
        paths = [path for path in lookup.tree.tracked if PurePosixPath(path).stem == owner]
        if len(paths) == 1 and lookup.definition(paths[0], member):
            return f"{PurePosixPath(paths[0]).name}::{member}"
    return None

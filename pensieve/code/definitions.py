"""Find a named definition in a file's text, and hash it. Importing this loads no parser."""

import re
from collections.abc import Mapping
from hashlib import sha256
from pathlib import PurePosixPath

from pensieve.code.parsed import (
    AMBIGUOUS,
    MISSING,
    UNPARSABLE,
    Definition,
    ParsedFile,
    ParseError,
    Unresolved,
)
from pensieve.code.plain_file import PlainFile
from pensieve.code.syntax.languages import language_of

_CONFIG_FORMATS = {
    ".toml": "toml",
    ".json": "json",
    ".jsonc": "json",
    ".yaml": "yaml",
    ".yml": "yaml",
}


class Outline:
    """The definitions of one file. Each is hashed only when it is asked for."""

    def __init__(self, file: ParsedFile | Unresolved) -> None:
        self._file = file

    def names(self) -> list[str]:
        """Return the full names of all definitions, in file order."""
        return [] if isinstance(self._file, Unresolved) else self._file.names()

    def find(self, symbol: str) -> Definition | Unresolved:
        """Return the definition that `symbol` names, or the reason why there is none."""
        if isinstance(self._file, Unresolved):
            return self._file
        try:
            for spelling in self._file.spellings(symbol):
                if found := _match(self._file, spelling):
                    return found
        except ParseError:
            return Unresolved(UNPARSABLE)
        return Unresolved(UNPARSABLE if self._file.has_errors else MISSING)

    def constants_read(self, definition: Definition) -> list[Definition]:
        """Return the constants outside a definition that it reads, and those that they read."""
        if isinstance(self._file, Unresolved):
            return []
        found = {definition.name: definition}
        unread = [definition.name]
        while unread:
            for name in self._file.constants_read(unread.pop()):
                if name not in found and isinstance(constant := self.find(name), Definition):
                    found[name] = constant
                    unread.append(name)
        return [one for one in found.values() if one != definition and not _is_part(one, found)]

    def names_at(self, lines: list[int]) -> list[str]:
        """Return the definitions of source code that these lines belong to."""
        from pensieve.code.syntax.source_file import SourceFile

        return self._file.names_at(lines) if isinstance(self._file, SourceFile) else []


def is_supported(path: str) -> bool:
    """Whether a file with this name is parsed. In any other, names are found by their lines."""
    return _suffix(path) in _CONFIG_FORMATS or language_of(_suffix(path)) is not None


def outline(path: str, text: str) -> Outline:
    """Parse a file and return its definitions. `text` must have LF line endings."""
    text = text.removeprefix("\ufeff")
    try:
        if language := language_of(_suffix(path) or _script_suffix(text)):
            from pensieve.code.syntax.source_file import SourceFile

            return Outline(SourceFile(path, text, language))
        if config_format := _CONFIG_FORMATS.get(_suffix(path)):
            from pensieve.code.config.config_file import ConfigFile

            return Outline(ConfigFile(text, config_format))
    except ParseError:
        return Outline(Unresolved(UNPARSABLE))
    return Outline(PlainFile(text, ";" if _suffix(path) == ".sql" else ""))


def _script_suffix(text: str) -> str:
    """Return the suffix that a script's `#!` line stands for, if it has one."""
    named = re.match(r"#!.*\b(?:(?:ba|da|z|k)?(sh)|(py)thon[\d.]*)\b", text)
    return f".{named[1] or named[2]}" if named else ""


def _suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


def _match(file: ParsedFile, name: str) -> Definition | Unresolved | None:
    """Look up `name` as a full name, then as a suffix of one, then without its module prefix."""
    if exact := _definition(file, name):
        return exact
    candidates = _ending_in(name, file.names())
    if len(candidates) > 1:
        return Unresolved(AMBIGUOUS, tuple(candidates))
    if candidates:
        return _definition(file, candidates[0])
    parts = name.split(".")
    for count, part in enumerate(parts[:-1], start=1):
        if file.is_module(part) and (found := _definition(file, ".".join(parts[count:]))):
            return found
    return None


def _ending_in(name: str, names: list[str]) -> list[str]:
    """Return the full names that end in `name`. A class wins over its same-named constructor."""
    candidates = [full for full in names if full.endswith(f".{name}")]
    constructors = {f"{full}.{name}" for full in candidates}
    return [full for full in candidates if full not in constructors]


def _is_part(definition: Definition, others: Mapping[str, Definition]) -> bool:
    """Whether a definition is a member of one of the others, and wholly within its lines."""
    owners = (other for name, other in others.items() if definition.name.startswith(f"{name}."))
    return any(all(owner.contains(*span) for span in definition.spans) for owner in owners)


def _definition(file: ParsedFile, name: str) -> Definition | None:
    """Merge all that defines or sets this full name into one. The order of overloads is ignored."""
    occurrences = file.occurrences(name)
    if not occurrences:
        return None
    contents = [occurrence.content for occurrence in occurrences]
    if sum(occurrence.is_ordered for occurrence in occurrences) < 2:
        contents.sort()
    hashed = "\n".join(contents).encode(errors="surrogatepass")
    spans = {span for occurrence in occurrences for span in occurrence.spans}
    has_namesake = bool(_ending_in(name, file.names()))
    return Definition(name, sha256(hashed).hexdigest()[:12], tuple(sorted(spans)), has_namesake)

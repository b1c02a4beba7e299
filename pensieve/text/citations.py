"""The short form of citations of code, in which a reader meets each path once."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

# Code blocks and code spans are matched first, so that a command inside one is left whole.
_CITATION = (
    r"(?s)(?P<fence>`{3,}|~{3,}).*?(?:(?P=fence)|\Z)"
    r"|`(?P<quoted>[^`\s:]++)::[^`\n]++`"
    r"|`[^`\n]*+`"
    r"|(?<![\w./@:-])(?P<bare>[\w./@-]++)::(?=\w)"
)


def shorten(texts: Sequence[str]) -> list[str]:
    """Return the texts, which are read in order, with each cited path given only at first.

    After `src/net/client.py::get`, `src/net/client.py::put` becomes `client.py::put`.
    """
    if sum(text.count("::") for text in texts) < 2:
        return list(texts)
    paths = {_path_of(match) for text in texts for match in re.finditer(_CITATION, text)} - {""}
    given: set[str] = set()

    def shortened(match: re.Match[str]) -> str:
        path = _path_of(match)
        if path and path in given:
            return match[0].replace(path, _short_name(path, paths), 1)
        given.add(path)
        return match[0]

    return [re.sub(_CITATION, shortened, text) for text in texts]


def _path_of(match: re.Match[str]) -> str:
    return match["quoted"] or match["bare"] or ""


def _short_name(path: str, paths: set[str]) -> str:
    """Return the shortest end of a path that names no other of the `paths`."""
    taken = {name for other in paths - {path} for name in _names(other)}
    return next((name for name in _names(path) if name not in taken), path)


def _names(path: str) -> list[str]:
    """Return each end of a path, from the shortest. A file at the top has only its stem to give."""
    file = PurePosixPath(path)
    ends = ["/".join(file.parts[-length:]) for length in range(1, len(file.parts))]
    return [*(ends or [file.stem]), path]

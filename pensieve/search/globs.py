"""Matching project paths against `include` and `exclude`. Imported only when a folder is listed."""

import re
from collections.abc import Iterable, Iterator, Sequence

import bracex
from wcmatch import glob

from pensieve.errors import InputError

_FLAGS = glob.GLOBSTAR | glob.DOTGLOB | glob.IGNORECASE | glob.FORCEUNIX
_MOST_ALTERNATIVES = 256
_WILDCARD = re.compile(r"[*?]")
_INNER_GLOBSTAR = re.compile(r"(?<=[^/{,])\*\*|\*\*(?=[^/},])")  # As in `docs/**.md`.


class PathFilter:
    """Compiled include and exclude patterns, for project-relative paths with no outer slashes."""

    def __init__(self, include: Sequence[str], exclude: Sequence[str] = ()) -> None:
        negated = [pattern[1:] for pattern in include if pattern.startswith("!")]
        wanted = {pattern: _taking(pattern) for pattern in include if not pattern.startswith("!")}
        self._wanted = {pattern: _compiled(forms) for pattern, forms in wanted.items()}
        self._unwanted = {pattern: _compiled(_leaving(pattern)) for pattern in (*negated, *exclude)}
        folders = {folder for forms in wanted.values() for folder in _folders(forms)}
        self._folders = _compiled(folders)
        self._named = _compiled(folder for folder in folders if not _WILDCARD.search(folder))
        self._exclusions_used: set[str] = set()

    def takes(self, file: str) -> bool:
        is_wanted = any(matcher.match(file) for matcher in self._wanted.values())
        return not self.leaves_out(file) and is_wanted

    def enters(self, folder: str) -> bool:
        """Whether the folder could contain an included file."""
        return not self.leaves_out(folder) and self._folders.match(folder)

    def names(self, folder: str) -> bool:
        """Whether a pattern names the folder literally, which includes one that wildcards skip."""
        return self._named.match(folder)

    def leaves_out(self, path: str) -> bool:
        matching = [pattern for pattern, matcher in self._unwanted.items() if matcher.match(path)]
        self._exclusions_used.update(matching)
        return bool(matching)

    def unmatched(self, files: Sequence[str]) -> list[str]:
        """Return the include patterns that match none of `files`."""
        return [
            pattern
            for pattern, matcher in self._wanted.items()
            if not any(map(matcher.match, files))
        ]

    def idle_exclusions(self) -> list[str]:
        """Return the exclude patterns that have matched none of the paths tested so far."""
        return [pattern for pattern in self._unwanted if pattern not in self._exclusions_used]


def matches(pattern: str, path: str) -> bool:
    """Whether a glob matches the path. A pattern with too many alternatives matches nothing."""
    try:
        return _compiled(_alternatives(pattern)).match(path)
    except InputError:
        return False


def _compiled(patterns: Iterable[str]) -> glob.WcMatcher[str]:
    return glob.compile(list(patterns), flags=_FLAGS, limit=0)


def _taking(pattern: str) -> list[str]:
    """Expand an include pattern. A name with no wildcard also matches everything below it."""
    forms = list(_alternatives(pattern))
    return forms + [f"{form}/**" for form in forms if not _WILDCARD.search(form)]


def _leaving(pattern: str) -> list[str]:
    """Expand an exclude pattern, so that it also matches everything below each match."""
    forms = [form.removesuffix("/**") for form in _alternatives(pattern)]
    return forms + [f"{form}/**" for form in forms]


def _alternatives(pattern: str) -> Iterator[str]:
    spelt_out = _INNER_GLOBSTAR.sub("{*,*/**/*}", pattern)
    try:
        forms = bracex.expand(spelt_out, keep_escapes=True, limit=_MOST_ALTERNATIVES)
    except (bracex.ExpansionLimitException, RecursionError):
        raise InputError(
            f"config.toml: the braces of {pattern!r} give more than {_MOST_ALTERNATIVES} patterns. "
            "Use a wildcard."
        ) from None
    for form in forms:
        path = "/".join(part for part in form.split("/") if part not in ("", ".")) or "**"
        yield path + "/**" if form.endswith("/") else path
        if "[" in path:  # Brackets are also common in the names of a site's pages.
            yield path.replace("[", r"\[")


def _folders(patterns: Iterable[str]) -> Iterator[str]:
    """Yield a pattern for each ancestor folder of the files that the patterns match."""
    for pattern in patterns:
        parts = pattern.split("/")
        for length, part in enumerate(parts, 1):
            if part == "**" or length < len(parts):
                yield "/".join(parts[:length])
            if part == "**":
                break

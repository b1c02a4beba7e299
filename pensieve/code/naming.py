"""Finding the definitions that someone's words name, in the files that git tracks.

A name that looks like code is searched for. Plain words are only looked up in a list of the
project's functions and types, so that a text which names none starts no program.
"""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import PurePosixPath

from pensieve.bank import files, git
from pensieve.bank.folder import Bank
from pensieve.text.terms import is_stop_word

_LIST = "defined-names"  # In `.state/`. It is made from the work tree, after each commit.
_MOST_WORDS = 3  # As in "parse range header".
_MOST_FILES = 3  # A name that more files define is nothing in particular.
_EVERYDAY_FILES = 6  # Nor is a plain word that more source files use.

_KEYWORD = "(def|class|func|function|fn|struct|enum|trait|interface|type|record)"
_MODIFIER = "(export|default|async|pub|public|static|final|abstract)"
# These lines are only worth parsing. The parser decides whether they define anything.
_DECLARING = (
    rf"(?:\b{_KEYWORD}\*?|\b(?:const|static|define)) +(?:self\.|\([^()]*\) *)?NAME\b"
    r"|^(?:export +)?(?:(?:let|var) +)?NAME *[:=(]"
)
_PERHAPS_DECLARING = r"^[\w\s<>\[\],*&:?@]*\bNAME *(?:[:=]|(?:<.*>)?\((?:.*[{,])?(?:.*\))? *$)"


class Finder:
    def __init__(self, bank: Bank, deadline: float) -> None:
        self._bank, self._deadline = bank, deadline  # A search ends then, with what it has found.

    def spelt_in(self, words: Sequence[str]) -> list[str]:
        """Return the functions and types that some words spell, alone or run together."""
        runs = (
            "".join(words[start : start + length])
            for length in range(_MOST_WORDS, 0, -1)
            for start in range(len(words))
        )
        spelt = (self._defined.get(_folded(run)) for run in runs if not is_stop_word(run.lower()))
        return list(dict.fromkeys(filter(None, spelt)))

    def files_defining(
        self, names: Sequence[str], spelt: Sequence[str], text: str
    ) -> Iterator[tuple[str, list[str]]]:
        """Yield each name with the few files that may define it. Those that `text` names win.

        `names` were written as code, and `spelt` as plain words. May raise GitError.
        """
        lines = self._lines_with([part for name in (*names, *spelt) for part in name.split(".")])
        for name in dict.fromkeys([*names, *spelt]):
            owner, _, word = name.rpartition(".")
            using = {path: text for path, text in lines.items() if _has_word(text, word)}
            paths = _matching(using, _DECLARING, word) or _matching(using, _PERHAPS_DECLARING, word)
            paths = [path for path in paths if _has_word(using[path], owner or word)]
            named = _named_in(text.replace(word, "", 1), paths)
            is_a_plain_word = name not in names and name.isalpha() and name[1:].islower()
            if is_a_plain_word and not named and len(using) > _EVERYDAY_FILES:
                continue
            if len(named or paths) <= _MOST_FILES:
                yield name, named or paths

    def _lines_with(self, words: Sequence[str]) -> dict[str, str]:
        """Return the lines that hold any of some words, by source file."""
        if not words:
            return {}
        found: dict[str, list[str]] = {}
        printed = self._grep("-zwF", *(f"-e{word}" for word in dict.fromkeys(words)))
        for line in printed.split("\n"):
            path, _, text = line.partition("\0")
            found.setdefault(path, []).append(text.rstrip())
        return {path: "\n".join(lines) for path, lines in found.items() if path.isprintable()}

    @cached_property
    def _defined(self) -> dict[str, str]:
        """The names of the functions and types at the top of a source file, by their folded form."""
        stamp, names = self._stamp(), None
        with suppress(OSError, ValueError):
            stored, *listed = self._bank.state_to_read(_LIST).read_text("utf-8").split("\n")
            names = listed if stored == stamp else None
        if names is None:
            pattern = rf"^({_MODIFIER} )*{_KEYWORD} [A-Za-z_][A-Za-z0-9_]*"
            lines = self._grep("-hoE", "-e", pattern).split("\n")
            names = sorted({line.rpartition(" ")[2] for line in lines})
            with suppress(OSError):
                listing = "\n".join([stamp, *names]).encode()
                files.write(self._bank.state(_LIST), listing, durable=False)
        return dict(zip(_folded("\n".join(names)).split("\n"), names, strict=False))

    def _stamp(self) -> str:
        """Return a text that changes with each commit or checkout."""
        for name in ("logs/HEAD", "index"):
            with suppress(OSError):
                status = (git.git_folder(self._bank.top) / name).stat()
                return f"{status.st_mtime_ns} {status.st_size}"
        return ""

    def _grep(self, *options: str) -> str:
        from pensieve.code.syntax.languages import SUFFIXES

        command = ("grep", "--text", "--no-full-name", "--no-recurse-submodules", *options, "--")
        sources = (f"*{suffix}" for suffix in SUFFIXES)
        seconds = self._deadline - time.monotonic()
        printed = git.run(self._bank.project, *command, *sources, may_say_no=True, seconds=seconds)
        return printed.decode("utf-8", "replace")


def _folded(name: str) -> str:
    return name.replace("_", "").lower()


def _has_word(text: str, word: str) -> bool:
    return word in text and re.search(rf"(?<![\w$]){re.escape(word)}(?![\w$])", text) is not None


def _matching(lines: dict[str, str], pattern: str, name: str) -> list[str]:
    """Return the files with a line that fits a pattern, in which NAME stands for the name."""
    fitting = re.compile(pattern.replace("NAME", re.escape(name)))
    return [
        path
        for path, text in lines.items()
        if any(fitting.search(line[:300]) for line in text.split("\n"))
    ]


def is_named_in(text: str, path: str) -> bool:
    return _fullness(text, path) > 0


def _named_in(text: str, paths: Sequence[str]) -> list[str]:
    """Return the files that a text names most fully."""
    by_path = {path: _fullness(text, path) for path in paths}
    return [path for path in paths if 0 < by_path[path] == max(by_path.values())]


def _fullness(text: str, path: str) -> int:
    """Return in how many ways a text names a file: by each end of its path, and as a module."""
    parts = path.split("/")
    endings = ["/".join(parts[at:]) for at in range(len(parts))]
    as_a_module = _has_word(_folded(text), _folded(PurePosixPath(path).stem))
    return sum(_has_word(text, one) for one in endings) + as_a_module

"""Finding the definitions that someone's words name, in the source files that git tracks.

Plain words are first looked up in a list of the project's functions and types, so that a text
which names none starts no program.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from pensieve.bank import files, git
from pensieve.bank.folder import Bank
from pensieve.text.terms import is_stop_word

_LIST = "defined-names"  # In `.state/`.
_SECONDS = 1
_MOST_WORDS = 3  # As in "parse range header".
_MOST_FILES = 3  # A name that more files define is nothing in particular.
_EVERYDAY_FILES = 6  # Nor is a plain word that more source files use.
_EVERYDAY_LETTERS = 5  # Nor is a short one, such as "check", unless it has a type's capital.

_KEYWORD = "(def|class|func|function|fn|struct|enum|trait|interface|type|record)"
_AT_THE_TOP = rf"^((export|default|async|pub|public|final) )*{_KEYWORD} [A-Za-z0-9_]+"
_A_MEMBER = r"^[A-Za-z_][A-Za-z0-9_]*\.[A-Za-z0-9_.]+ ="  # As in `res.send = function`.
_AN_IMPORT = r"(?:var|let|const) \w+ = require\("
# Lines that make a file worth parsing, the surer kind first.
_DECLARING = (
    r"^{owner}\.(prototype\.)?{word} *=",
    r"\b(" + _KEYWORD + r"|const|define) +(self\.|\(.*\) *)?{word}\b"
    r"|^((export|let|var) )*{word} *[:=(]|^[\w.]+\.{word} *=",
    r"^[\w \t<>\[\],*&:?@]*\b{word} *([:=]|(<.*>)?\((.*[{{,)])? *$)",
)


def list_names(bank: Bank) -> str:
    """Store and return the names at the top level of the work tree's files. May raise GitError."""
    lines = _grep(bank, "-hoE", "-e", _AT_THE_TOP, "-e", _A_MEMBER).split("\n")
    names = " ".join({line.removesuffix(" =").rpartition(" ")[2] for line in lines})
    with suppress(OSError):
        files.write(bank.state(_LIST), names.encode(), durable=False)
    return names


def listed(bank: Bank) -> set[str]:
    """Return the stored names, or list them first. May raise GitError."""
    try:
        return set(bank.state_to_read(_LIST).read_text("utf-8", "replace").split())
    except OSError:
        return set(list_names(bank).split())


def spelt_in(names: Collection[str], words: Sequence[str]) -> list[str]:
    """Return those of the names that some words spell, alone or run together."""
    by_letters = {_folded(name): name for name in sorted(names)}
    runs = (
        _folded("".join(words[start : start + length]))
        for length in range(_MOST_WORDS, 0, -1)
        for start in range(len(words))
    )
    return [by_letters[run] for run in runs if run in by_letters and not is_stop_word(run)]


def files_defining(
    bank: Bank, names: Sequence[str], spelt: Sequence[str], text: str
) -> Iterator[tuple[str, list[str]]]:
    """Yield each name with the few files that may define it. Those that `text` names win.

    `names` were written as code, and `spelt` as plain words. May raise GitError.
    """
    asked = list(dict.fromkeys([*names, *spelt]))
    patterns = [f"-e{part}" for name in asked for part in name.split(".")]
    printed = _grep(bank, "-zwF", *patterns) if asked else ""
    lines = re.findall(rf"(?m)^(.+)\0(?!{_AN_IMPORT})(.{{0,300}})", printed.replace("\r", ""))
    for name in asked:
        owner, _, word = name.rpartition(".")
        using = {
            path for path, line in lines if re.search(rf"\b{re.escape(owner or word)}\b", line)
        }
        for pattern in _DECLARING:
            declares = re.compile(
                pattern.format(owner=re.escape(owner), word=re.escape(word))
            ).search
            if paths := using & {path for path, line in lines if word in line and declares(line)}:
                break
        others = set(re.findall(r"[^\W_]+", _folded(text).replace(_folded(word), "", 1)))
        named = {path for path in paths if _folded(PurePosixPath(path).stem) in others}
        paths = {path for path in named if path in text} or named or paths
        is_one_word = name not in names and name.isalpha() and name[1:].islower()
        is_short = len(name) <= _EVERYDAY_LETTERS and (name.islower() or name not in text)
        is_everyday = is_one_word and not named and (is_short or len(using) > _EVERYDAY_FILES)
        if len(paths) <= _MOST_FILES and not is_everyday:
            yield name, sorted(filter(str.isprintable, paths))


def _grep(bank: Bank, *options: str) -> str:
    from pensieve.code.syntax.languages import SUFFIXES

    command = ["grep", "--text", "--no-full-name", "--no-column", "--no-line-number", *options]
    command += ["--no-recurse-submodules", "--", *(f"*{suffix}" for suffix in SUFFIXES)]
    printed = git.run(bank.project, *command, may_say_no=True, seconds=_SECONDS)
    return printed.decode(errors="replace")


def _folded(name: str) -> str:
    return name.replace("_", "").lower()

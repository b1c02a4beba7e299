"""The commits that changed a definition and gave a reason. Nothing that git says is stored.

`git log -L` follows the definition's lines through edits and the renaming of their file. Where
they arrive all at once, `git blame -C` says where from, and the log goes on there.
"""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import chain, islice, pairwise
from pathlib import Path
from textwrap import dedent
from threading import Thread

from pensieve.bank import files, git
from pensieve.code import commits, naming
from pensieve.code.commits import Commit, Logged
from pensieve.code.definitions import Outline, outline
from pensieve.code.lookup import last_name
from pensieve.code.parsed import Definition
from pensieve.code.tree import Tree
from pensieve.record import Record

_MOST_COMMITS = 150  # That are read in one place.
_MOST_PLACES = 4  # That a definition is followed through.
_KEPT_OUTLINES = 4
_CONSTANT = r"[A-Z][A-Z\d_]{2,}"
_TOKEN = r"""\w+|[^\w\s,;'"]"""  # Formatters vary the rest.
_HUNK = r"(?m)^\+\+\+ b/(?P<path>.*)|^@@ -\S+ \+(?P<first>\d+).*(?P<lines>(?:\n[-+ \\].*)*)"


class _Lines(Record):
    path: str  # From the top of the repository.
    first: int
    text: str

    @property
    def span(self) -> str:
        return f"{self.first},+{self.text.count(chr(10)) + 1}"


class _Hunk(Record):
    old: str
    new: _Lines


class _Reason(Record):
    commit: Logged
    hunks: list[_Hunk]
    only_renames: bool
    is_lost: bool  # The code no longer has its change.
    is_undone: bool


def of_definition(
    tree: Tree, path: str, symbol: str, most: int, deadline: float, *, or_subjects: bool = False
) -> list[Commit]:
    """Return the best commits of a definition and of the constants that it reads, newest first.

    The best changed few files, and the code still has their change. Last come those that only
    renamed. With `or_subjects`, commits with no body count if no other does.
    Past the `deadline` it uses what it has read. May raise GitError or Unreadable.
    """
    top, _ = commits.locate(tree, path)
    reasons = _reasons(tree, top, path, symbol, deadline)
    explained = [reason for reason in reasons if reason.commit.has_a_body]
    best = _best(top, explained, Path(path).suffix, most, deadline)
    if or_subjects and not best:
        best = _best(top, reasons, Path(path).suffix, most, deadline)
    shown = (reason.commit.shown()._replace(undone=reason.is_undone) for reason in best)
    return sorted(shown, key=lambda commit: commit.date, reverse=True)


def committed(tree: Tree, path: str) -> str:
    """Return a file's text in the last commit. May raise GitError or Unreadable."""
    top, name = commits.locate(tree, path)
    try:
        return files.decode(git.run(top, "cat-file", "blob", f"HEAD:{name}"), path).text
    except git.GitError:
        if git.names(top, "ls-tree", "HEAD", f"./{name}"):
            raise
        raise files.Unreadable(path, "it is not in the last commit.") from None


@lru_cache(maxsize=_KEPT_OUTLINES)
def parsed(path: str, text: str) -> Outline:
    """Like `outline`, but once for a text: a file is mostly the same in the last commit."""
    return outline(path, text)


def _reasons(tree: Tree, top: Path, path: str, symbol: str, deadline: float) -> list[_Reason]:
    """Return the commits that changed a definition's tokens, and then those of its constants."""

    def changing(lines: list[_Lines]) -> list[_Reason]:
        present = _pairs(*(one.text for one in lines))
        return [
            _weighed(commit, hunks, present)
            for commit, hunks in (_log(top, lines, last_name(symbol), deadline) if lines else ())
            if any(_tokens(one.old) != _tokens(one.new.text) for one in hunks)
        ]

    def follow_constants() -> None:
        with suppress(git.GitError):  # Git can crash on ranges that once lay in a single hunk.
            imported = _imported(tree, path, text, own) if top == tree.top else ()
            of_constants.extend(changing(list(chain(*constants, *imported))))

    text = committed(tree, path)
    own, *constants = _lines_of(tree, path, text, symbol)
    of_constants: list[_Reason] = []
    # They are followed apart, since git shows only one of the ranges that a single hunk covers.
    beside = Thread(target=follow_constants)
    beside.start()
    of_its_own = changing(own)
    beside.join()
    reasons: dict[str, _Reason] = {}  # By message, which a cherry-pick repeats.
    for reason in (*of_its_own, *of_constants):
        reasons.setdefault(reason.commit.message, reason)
    return list(reasons.values())


def _best(
    top: Path, reasons: list[_Reason], suffix: str, most: int, deadline: float
) -> list[_Reason]:
    """Return the best few of the commits that changed more than comments and formatting."""
    sweeping = set()
    if len(reasons) > most:
        hashes = [reason.commit.hash for reason in reasons]
        sweeping = commits.sweeping(top, hashes, suffix, deadline - time.monotonic())
    ranked = sorted(
        reasons, key=lambda one: (one.only_renames, one.commit.hash in sweeping, one.is_lost)
    )
    return list(islice((one for one in ranked if any(map(_alters, one.hunks))), most))


def _lines_of(tree: Tree, path: str, text: str, symbol: str) -> list[list[_Lines]]:
    """Return the lines of a definition, and then of each constant in its file that it reads."""
    file, lines = parsed(path, text), text.removesuffix("\n").split("\n")
    found = file.find(symbol)
    if not isinstance(found, Definition):
        raise files.Unreadable(symbol, f"{found.explained(path)} in the last commit.")
    name = commits.locate(tree, path)[1]

    def at(first: int, last: int) -> _Lines:
        if first < last < len(lines) and not lines[last]:
            last += 1  # Git sees that a last line was removed only if the range goes past it.
        return _Lines(name, first, "\n".join(lines[first - 1 : last]))

    return [[at(*span) for span in one.spans] for one in (found, *file.constants_read(found))]


def _imported(tree: Tree, path: str, text: str, lines: Sequence[_Lines]) -> Iterator[list[_Lines]]:
    """Yield the lines of the names in capitals that one other file defines, if `text` names it."""
    words = _tokens(*(one.text for one in lines))
    names = [word for word in dict.fromkeys(words) if re.fullmatch(_CONSTANT, word)]
    text_of = cache(partial(committed, tree))
    for name, paths in naming.files_defining(tree.bank, names, (), text):
        if len(paths) == 1 and paths != [path] and Path(paths[0]).stem in _tokens(text):
            with suppress(git.GitError, files.Unreadable):
                yield from _lines_of(tree, paths[0], text_of(paths[0]), name)


def _log(
    top: Path, lines: list[_Lines], name: str, deadline: float
) -> Iterator[tuple[Logged, list[_Hunk]]]:
    """Yield each commit that changed a definition's lines, with its hunks."""
    places = [("HEAD", lines)]
    known = _pairs(*(one.text for one in lines))  # Of every version so far.
    for start, ranges in islice(places, _MOST_PLACES):
        options = [f"-L{one.span}:{one.path}" for one in ranges]
        options += ["--find-renames", "--dst-prefix=b/", f"--max-count={_MOST_COMMITS}", start]
        for commit, patch in commits.log(top, *options, seconds=deadline - time.monotonic()):
            hunks, moved = [], []
            for hunk in _hunks(patch):
                new = _pairs(hunk.new.text)
                if 2 * len(new & known) <= len(new):  # Git has followed a stray line to other code.
                    continue
                if name not in hunk.old and 4 * len(new & _pairs(hunk.old)) < len(new):
                    origin = None if commit.is_first else _origin(top, commit, hunk.new, deadline)
                    moved += [origin] if origin else []
                    hunk = hunk._replace(old=origin.text if origin else "")
                known |= _pairs(hunk.old)
                hunks.append(hunk)
            if moved:
                places.append((f"{commit.hash}^", moved))
            yield commit, hunks


def _hunks(patch: str) -> Iterator[_Hunk]:
    """Read the hunks of `git log -L`, each of which holds all of a followed range."""
    for match in re.finditer(_HUNK, patch):
        if match["path"]:
            path = match["path"]
        else:
            old, new = ("\n".join(re.findall(rf"\n[ {mark}](.*)", match["lines"])) for mark in "-+")
            yield _Hunk(old, _Lines(path, int(match["first"]), new))


def _weighed(commit: Logged, hunks: list[_Hunk], present: set[tuple[str, str]]) -> _Reason:
    """Compare a commit's change with the definition as it is, by their pairs of tokens."""
    olds, news = [hunk.old for hunk in hunks], [hunk.new.text for hunk in hunks]
    added, removed = _pairs(*news) - _pairs(*olds), _pairs(*olds) - _pairs(*news)
    is_kept = bool(added & present) if added else not removed & present
    is_undone = not is_kept and 2 * len(removed & present) > len(removed)
    only_renames = _only_renames(_tokens(*olds), _tokens(*news))
    return _Reason(commit, hunks, only_renames, not is_kept, is_undone)


def _origin(top: Path, commit: Logged, lines: _Lines, deadline: float) -> _Lines | None:
    """Return the lines from which a commit moved most of these, if it did."""
    options = ["-w", "-C10", "--line-porcelain", "--no-ignore-revs-file", "--no-textconv"]
    asked = [*options, f"-L{lines.span}", f"{commit.hash}^!", "--", lines.path]
    printed = git.run(top, "blame", *asked, seconds=deadline - time.monotonic())
    blamed = re.findall(
        r"(?ms)^(\w{40,}) (\d+) .*?^filename (.*?)$", printed.decode(errors="replace")
    )
    older = [(path, int(line)) for hash, line, path in blamed if hash != commit.hash]
    if 2 * len(older) <= len(blamed):
        return None
    path, middle = sorted(older)[len(older) // 2]
    near = [line for other, line in older if other == path and abs(line - middle) <= len(blamed)]
    # A renamed definition's first line is new, so the range is widened to as many lines.
    first = max(min(near) - next(at for at, one in enumerate(blamed) if one[0] != commit.hash), 1)
    text = files.decode(git.run(top, "cat-file", "blob", f"{commit.hash}^:{path}"), path).text
    return _Lines(path, first, "\n".join(text.split("\n")[first - 1 : max(near)]))


def _tokens(*texts: str) -> list[str]:
    return re.findall(_TOKEN, "\n".join(texts))


def _pairs(*texts: str) -> set[tuple[str, str]]:
    return {pair for text in texts for pair in pairwise(_tokens(text))}


def _only_renames(old: list[str], new: list[str]) -> bool:
    """Whether each token that differs is a name, and was replaced everywhere."""
    replaced = {before for before, after in zip(old, new, strict=False) if before != after}
    return len(old) == len(new) and all(one.isidentifier() and one not in new for one in replaced)


def _alters(hunk: _Hunk) -> bool:
    """Whether a hunk changes more than comments and formatting. If it does not parse, it may."""

    def digests(text: str) -> list[object]:
        file = outline(hunk.new.path, dedent(text))
        defined = [getattr(file.find(name), "digest", text) for name in file.names()]
        return defined or [_tokens(text)]

    return digests(hunk.old) != digests(hunk.new.text)

"""The commits that changed a definition and gave a reason. Nothing that git says is stored.

Each commit's version of the definition is compared with its parent's, by tokens, so one that only
reformats, renames or moves it is passed over. Where it first appears, the search goes on from
where it came from.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from itertools import chain, islice, tee
from math import inf
from pathlib import Path
from posixpath import basename, dirname
from typing import Self

from pensieve.bank import files, git
from pensieve.bank.folder import Bank
from pensieve.bank.gate import Gate
from pensieve.code import commits, versions
from pensieve.code.commits import Commit, Logged, Revision
from pensieve.code.definitions import is_parsed_as_code
from pensieve.code.lookup_result import Definition
from pensieve.code.naming import Finder, is_named_in
from pensieve.code.parsed import ParseError
from pensieve.code.tree import Tree
from pensieve.code.versions import DefinitionVersion, FileText
from pensieve.record import Record

_LARGEST_FILE = 1 << 20  # Parsing cannot be interrupted, and more would outlast a hook.
_MOST_CONSTANTS, _MOST_IMPORTED = 6, 3
_CONSTANT = r"_?[A-Z][A-Z\d_]{2,}"
_READ_FOR_EACH_SHOWN = 3  # How many commits with a reason are weighed for each one that is wanted.
_SWEEPING_LINES = 50  # A commit that changed more of the file's other lines was about those.
_LOOK_FURTHER = 10  # Commits before a definition's first in which an earlier life is looked for.
_READ_EVERY = 12  # Of the commits with no body, so that the search ends soon after the first one.
# To find where a definition came from: files read, files parsed, and definitions compared in each.
_MOST_FILES_READ, _MOST_FILES_PARSED, _MOST_COMPARED = 60, 2, 3
_LEAST_LIKENESS = 0.5  # Of a definition that went, to one that came under another name.

# A change that the code still has comes first, unless it was a small part of its commit.
_STANDING, _UNDONE, _SWEEPING, _OVERWRITTEN = range(4)


class _Reason(Record):
    commit: Logged
    rank: int
    is_undone: bool


class _Step(Record):
    """A definition before and after a commit."""

    change: Revision
    old: DefinitionVersion
    new: DefinitionVersion


class History:
    """Reads the past of a project's files until a deadline. Use it in a `with`.

    If git fails or the time runs out, `of_…` returns what it has found, and `failure` says why.
    """

    def __init__(self, bank: Bank, deadline: float) -> None:
        self._tree, self._deadline = Tree(bank), deadline
        self._repositories: dict[Path, _Repository] = {}
        self._sessions = ExitStack()
        self.failure = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._sessions.close()

    def prepare(self, path: str) -> None:
        """Have git start on a file's log, while the caller parses the file."""
        repository, name = self._locate(path)
        repository.log(name, "HEAD")

    def present(self, path: str) -> FileText:
        """Return a file as it is in the work tree. Raises GitError or Unreadable."""
        repository, name = self._locate(path)
        return repository.source(name, self._tree.text(path))

    def committed(self, path: str) -> FileText:
        """Return a file as the last commit has it. Raises GitError or Unreadable."""
        repository, name = self._locate(path)
        return repository.committed(name)

    def of_file(self, path: str, most: int) -> list[Commit]:
        """Return the newest commits of a file or folder that have a body."""
        found: list[Logged] = []
        with self._noting_failure():
            repository, name = self._locate(path)
            found.extend(islice(repository.explained(name), most))
        return [commit.shown() for commit in found]

    def of_definition(self, path: str, symbol: str, most: int) -> list[Commit]:
        """Return the best commits of a definition and of the constants that it reads, newest first."""
        reasons: list[_Reason] = []
        with self._noting_failure():
            for file, name in self._with_constants(path, symbol):
                repository, _ = self._locate(file)
                reasons.extend(repository.reasons(self.committed(file), name, most))
        return _best(reasons, most)

    def _with_constants(self, path: str, symbol: str) -> Iterator[tuple[str, str]]:
        """Yield the file and full name of a definition, and then of the constants that it reads."""
        source = self.committed(path)
        found = source.outline.find(symbol)
        if not isinstance(found, Definition):  # It may have been removed.
            yield path, symbol
            return
        own = [found, *source.outline.constants_read(found)[:_MOST_CONSTANTS]]
        yield from ((path, one.name) for one in own)
        yield from islice(self._imported(path, source.version(found.name)), _MOST_IMPORTED)

    def _imported(self, path: str, reader: DefinitionVersion) -> Iterator[tuple[str, str]]:
        """Yield the constants of other files that a definition reads, as far as names can tell.

        Such a name is in capitals, and one file defines it: one that the reader's file names, or
        one in its folder.
        """
        source = self.committed(path)
        in_capitals = (one for one in reader.tokens if re.fullmatch(_CONSTANT, one))
        names = [name for name in dict.fromkeys(in_capitals) if not source.meanings(name)]
        finder = Finder(self._tree.bank, self._deadline)
        for name, paths in finder.files_defining(names, (), source.text):
            for other in paths if len(paths) == 1 and paths != [path] else ():
                if is_named_in(source.text, other) or dirname(other) == dirname(path):
                    yield from ((other, full) for full in self.committed(other).meanings(name)[:1])

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except (git.GitError, files.Unreadable) as error:
            self.failure = str(error)

    def _locate(self, path: str) -> tuple["_Repository", str]:
        """Return the repository that holds a path, which may be a submodule, and its name there."""
        tree = self._tree
        full = Gate(tree.top).check(tree.top / tree.from_top(path)).resolve()
        top = git.git_root(full) or tree.top
        if top not in self._repositories:
            session = self._sessions.enter_context(git.Session(top, self._deadline))
            self._repositories[top] = _Repository(session)
        return self._repositories[top], full.relative_to(top).as_posix()


class _Repository:
    """Follows definitions through one repository's commits. Paths are from its top."""

    def __init__(self, session: git.Session) -> None:
        self._session = session
        self._cut_off = git.shallow_commits(session.top)  # They seem to have written every file.
        self._logs: dict[tuple[str, str], Iterator[Revision]] = {}
        self._sources: dict[tuple[str, str], FileText] = {}  # By path and text.
        self._blobs: dict[str, str] = {}  # Texts, by hash.
        self._at_head: dict[str, str] = {}  # Hashes, by path.

    def source(self, path: str, text: str) -> FileText:
        """Return a text of a file, to be parsed at most once."""
        self._session.check_time()
        if len(text) > _LARGEST_FILE:
            raise files.Unreadable(path, "is too large for its history to be read.")
        return self._sources.setdefault((path, text), FileText(path, text))

    def committed(self, path: str) -> FileText:
        if path not in self._at_head:
            asked = ("rev-parse", "--verify", "--quiet", f"HEAD:{path}")
            self._at_head[path] = git.line(self._session.top, *asked, may_say_no=True)
        return self._stored(path, self._at_head[path])

    def explained(self, path: str) -> Iterator[Logged]:
        """Yield the commits of a file or folder that have a body, newest first."""
        seen = set(self._cut_off)

        def read(*, follow: bool) -> Iterator[Logged]:
            for commit in commits.touching(self._session, path, follow=follow):
                if commit.has_a_body and commit.hash not in seen:
                    seen.add(commit.hash)
                    yield commit

        try:
            yield from read(follow=not (self._session.top / path).is_dir())
        except git.GitError:  # Following a rename needs contents, which a partial clone lacks.
            yield from read(follow=False)

    def reasons(self, source: FileText, name: str, most: int) -> Iterator[_Reason]:
        """Yield a definition's reasons, newest first, until no older one could be among the best."""
        with suppress(ParseError):
            present = source.version(name)
            standing = 0
            for step in islice(self._steps(source.path, present), most * _READ_FOR_EACH_SHOWN):
                reason = self._weighed(step, present)
                yield reason
                standing += reason.rank == _STANDING
                if standing == most:
                    return

    def _weighed(self, step: _Step, present: DefinitionVersion) -> _Reason:
        change, old, new = step.change, step.old, step.new
        before, after = self._texts(change)
        in_the_file = (before.lines - after.lines) + (after.lines - before.lines)
        own = (in_the_file & (old.lines + new.lines)).total()
        is_undone = versions.is_undone(old, new, present)
        if in_the_file.total() - own > max(own, _SWEEPING_LINES):
            rank = _SWEEPING if is_undone or versions.stands(old, new, present) else _OVERWRITTEN
        elif is_undone:
            rank = _UNDONE
        else:
            rank = _STANDING if versions.stands(old, new, present) else _OVERWRITTEN
        return _Reason(change.commit, rank, is_undone)

    def _steps(self, path: str, present: DefinitionVersion) -> Iterator[_Step]:
        """Yield the commits with a body that changed a definition's tokens, newest first."""
        by_text = {present.text: present}  # So that a text is made into tokens only once.
        for step in self._lineage(path, present):
            old, new = (by_text.setdefault(one.text, one) for one in (step.old, step.new))
            with suppress(ParseError):
                if step.change.commit.has_a_body and old is not new and old.tokens != new.tokens:
                    yield _Step(step.change, old, new)

    def _lineage(self, path: str, present: DefinitionVersion) -> Iterator[_Step]:
        """Yield a definition as it was around each commit that may matter, newest first.

        A commit with no body matters only if it brought the definition. So such commits are left
        unread until an older one is seen to lack it.
        """
        log, name, known = self.log(path, "HEAD"), present.name, [present]
        passed: list[Revision] = []  # Those since the definition was last seen to change.
        patience = inf  # How many more commits are taken from the log.
        while patience > 0 and (change := next(log, None)):
            patience -= 1
            passed.append(change)
            if change.old and not change.commit.has_a_body and len(passed) % _READ_EVERY:
                continue
            step = self._step(change, name, known)
            if step and not step.new and (bringing := self._bringing(passed[:-1], name)):
                step = bringing
                log = chain(passed[passed.index(step.change) + 1 :], log)
            if step and step.old is not step.new:
                passed = []
            if not step or step.change.commit.hash in self._cut_off:
                continue
            if step.new and not step.old:
                origin, old = self._origin(step.change, step.new) or (path, step.old)
                if origin != path:
                    path, log = origin, self.log(origin, f"{step.change.commit.hash}^")
                step, name, known = step._replace(old=old), old.name, [old]
                # With no origin it is new, unless it was removed and has been put back.
                may_be_back = step.change.old or step.change.commit.kind == commits.REVERT
                patience = _LOOK_FURTHER if may_be_back else 0
            if step.old:
                patience = inf
            yield step

    def _step(self, change: Revision, name: str, known: list[DefinitionVersion]) -> _Step | None:
        """Return a definition before and after a change, or None if either does not parse.

        A text that holds one of the `known` versions is not parsed. New ones are added to those.
        """
        before, after = self._texts(change)
        for version in reversed(known):
            if version.is_untouched(before, after):
                return _Step(change, version, version)
        try:
            new = after.version(name)
            old = new if new.is_untouched(before, after) else before.version(name)
        except ParseError:
            return None
        known += dict.fromkeys(filter(None, (new, old)))
        return _Step(change, old, new)

    def _bringing(self, changes: Sequence[Revision], name: str) -> _Step | None:
        """Return the oldest of some changes after which the file has a definition, if it brought it."""
        for change in reversed(changes):
            step = self._step(change, name, [])
            if step and step.new:
                return None if step.old else step
        return None

    def _origin(
        self, change: Revision, new: DefinitionVersion
    ) -> tuple[str, DefinitionVersion] | None:
        """Return the file and the version from which a commit renamed or moved a definition."""
        for losing in self._losing(change, new):
            before, after = self._texts(losing)
            with suppress(ParseError):
                if old := _predecessor(new, before, after):
                    return losing.path, old
        return None

    def _losing(self, change: Revision, new: DefinitionVersion) -> Iterator[Revision]:
        """Yield a commit's changes that may have taken away a definition, the likeliest first."""
        yield change
        file_name = basename(change.path)
        others = commits.beside(self._session.top, change)
        others = [one for one in others if is_parsed_as_code(one.path) or not one.new]
        others.sort(key=lambda one: (basename(one.path) != file_name, bool(one.new)))
        if others and basename(others[0].path) == file_name:
            yield others.pop(0)
        lost = {}
        for other in others[:_MOST_FILES_READ]:
            with suppress(files.Unreadable):
                before, after = self._texts(other)
                gone = before.lines - after.lines
                naming = (line for line in gone if new.name.rpartition(".")[2] in line)
                lost[other] = len(next(naming, "")) + sum(map(len, gone & new.lines))
        yield from sorted(filter(lost.get, lost), key=lambda one: -lost[one])[:_MOST_FILES_PARSED]

    def log(self, path: str, start: str) -> Iterator[Revision]:
        """Return a file's changes from a commit back. Git is asked once, for any number of readers."""
        if (path, start) not in self._logs:
            (self._logs[path, start],) = tee(commits.changes(self._session, path, start), 1)
        return copy(self._logs[path, start])

    def _texts(self, change: Revision) -> tuple[FileText, FileText]:
        return self._stored(change.path, change.old), self._stored(change.path, change.new)

    def _stored(self, path: str, blob: str) -> FileText:
        if blob not in self._blobs:
            self._blobs[blob] = files.decode(self._session.blob(blob), path).text if blob else ""
        return self.source(path, self._blobs[blob])


def _predecessor(
    new: DefinitionVersion, before: FileText, after: FileText
) -> DefinitionVersion | None:
    """Return the definition that a file lost and that became `new`: its namesake, or the likest."""
    if not before.lines - after.lines:
        return None
    if namesake := before.version(new.name):  # A stub may have been left in its place.
        if not after.version(new.name) or namesake.likeness(new) >= _LEAST_LIKENESS:
            return namesake
    # Parsing both files whole is slow, and a renamed definition keeps many lines besides its first.
    if (new.lines & before.lines).total() < (new.lines.total() - 1) // 3:
        return None
    kept = set(after.outline.names())
    gone = [before.version(name) for name in before.outline.names() if name not in kept]
    last_name = new.name.rpartition(".")[2]
    # The members of a renamed class may be much alike, so one with the same last name comes first.
    gone.sort(key=lambda old: (old.name.rpartition(".")[2] != last_name, -old.shared_words(new)))
    return next(
        (old for old in gone[:_MOST_COMPARED] if old.likeness(new) >= _LEAST_LIKENESS), None
    )


def _best(reasons: Sequence[_Reason], most: int) -> list[Commit]:
    """Return the commits of the best rank, and of those the newest. They are given newest first."""
    newest_first = sorted(reasons, key=lambda reason: reason.commit.date, reverse=True)
    best: dict[str, _Reason] = {}  # By message, since a cherry-pick repeats one.
    for reason in sorted(newest_first, key=lambda reason: reason.rank):
        best.setdefault(reason.commit.message, reason)
    chosen = sorted(islice(best.values(), most), key=newest_first.index)
    return [reason.commit.shown()._replace(undone=reason.is_undone) for reason in chosen]

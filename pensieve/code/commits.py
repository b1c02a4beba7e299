"""Reading git's log: the commits that match a question, and those that changed a file."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from pensieve.bank import git
from pensieve.bank.folder import Bank
from pensieve.record import Record
from pensieve.search.ranking import weights
from pensieve.text.escape import one_line, printable
from pensieve.text.question import Question
from pensieve.text.secrets import find_secret, masked
from pensieve.text.terms import terms

REVERT, CHANGE = "revert", "change"

_SECONDS = 0.25  # In a long history, git gets through only the newest commits.
_CANDIDATES = 150
_SOUGHT_WORDS = 3
_MESSAGE_CHARS = 600  # A long message, such as that of a squashed branch, has any few words.
_HASH_DIGITS = 10
_LOG = ("log", "-z", "--no-merges", "--encoding=UTF-8", "--format=%H%x00%as%x00%B")

_REVERTS = r"(?m)^This reverts commit [0-9a-f]{7,}"  # As `git revert` words it.
_REFERENCE = r"(?:[\w./-]*[#!]\d+|[A-Za-z]+-\d+|\w+://\S+|(?=[a-f]*\d)[0-9a-f]{7,})"
_TRAILER = (
    r"\w+(?:-\w+)+: .*"  # Signed-off-by: …
    r"|\w+: .*<\S+@\S+>"  # Cc: …
    rf"|\W*(?:[\w-]+:? ){{0,2}}(?:{_REFERENCE}[,.;) ]*+(?:and )?)++(?:.*\"\))?"  # Closes #12, #13
    r"|\(cherry picked from .*"
    r"|\W*"
)


class Commit(Record):
    commit: str
    date: str
    kind: str  # revert, if its message names a commit that it reverts, or else change.
    subject: str
    text: str  # The rest of its message.
    undone: bool = False  # Whether what it did to a definition has been taken back since.


class Logged(Record):
    """A commit as git gives it. Only `shown` makes its message fit to show."""

    hash: str
    date: str
    message: str

    @property
    def has_a_body(self) -> bool:
        """Whether the message says more than its subject, apart from trailers and references."""
        subject, *lines = map(str.strip, self.message.strip().split("\n"))
        return any(line != subject and not re.fullmatch(_TRAILER, line) for line in lines)

    @property
    def kind(self) -> str:
        return REVERT if re.search(_REVERTS, self.message) else CHANGE

    def shown(self) -> Commit:
        """Return the commit without likely credentials or control characters."""
        subject, _, body = masked(printable(self.message.strip())).partition("\n")
        name = self.hash[:_HASH_DIGITS]
        return Commit(name, self.date, self.kind, one_line(subject), body.strip("\n"))


class Revision(Record):
    """What a commit did to one file. A version that does not exist has no hash."""

    commit: Logged
    path: str  # From the top of the repository.
    old: str
    new: str


def matching(bank: Bank, question: Question) -> list[Commit]:
    """Return the few commits that cover most of a question, best first, or none if git fails."""
    scored = []
    for commit in _mentioning(bank, question):
        subject, _, body = commit.message.partition("\n")
        held = set(terms(f"{subject} {body[:_MESSAGE_CHARS]}"))
        coverage = question.coverage(held)
        is_good = coverage >= weights.COMMIT_MIN_COVERAGE and question.words_held(held) > 1
        if is_good and not find_secret(subject):
            scored.append((coverage + question.coverage(set(terms(subject))), commit))
    scored.sort(key=lambda entry: entry[0], reverse=True)
    return [commit.shown() for _, commit in scored[: weights.MAX_COMMITS]]


def touching(session: git.Session, path: str, *, follow: bool) -> Iterator[Logged]:
    """Yield the commits that changed a file or folder, newest first. Merges are left out."""
    option = "--follow" if follow else "--no-follow"
    return _commits(session.fields(*_LOG, option, "HEAD", "--", f":(literal){path}"))


def changes(session: git.Session, path: str, start: str) -> Iterator[Revision]:
    """Return the changes to the file at one path, from the commit `start` back. Git starts now."""
    options = ("--raw", "--no-abbrev", "--no-renames", start, "--", f":(literal){path}")
    return _changes(session.fields(*_LOG, *options))


def beside(top: Path, change: Revision) -> list[Revision]:
    """Return the same commit's changes to the other files that existed before it."""
    options = ("-r", "--no-renames", "--no-commit-id", "--diff-filter=MD", change.commit.hash)
    fields = git.names(top, "diff-tree", *options)
    found = map(_change, [change.commit] * len(fields), fields[::2], fields[1::2])
    return [other for other in found if other.path != change.path]


def _mentioning(bank: Bank, question: Question) -> list[Logged]:
    """Return the newest commits with any of the question's rarest words."""
    rarest = sorted(question.key_terms, key=lambda term: -term.weight)[:_SOUGHT_WORDS]
    # A stem may end in a letter that the word lacks, as "retri" does.
    sought = (t.stem if t.stem in t.word.lower() else t.stem[:-1] or t.word for t in rarest)
    options = [f"--max-count={_CANDIDATES}", "-i", "-F", *(f"--grep={word}" for word in sought)]
    try:
        printed = git.run(bank.top, *_LOG, *options, "HEAD", "--", seconds=_SECONDS)
    except git.GitError:
        return []
    return list(_commits(iter(printed.split(b"\0"))))


def _commits(fields: Iterator[bytes]) -> Iterator[Logged]:
    for commit in zip(fields, fields, fields, strict=False):
        yield _logged(*commit)


def _changes(fields: Iterator[bytes]) -> Iterator[Revision]:
    """Read a log in which each commit is followed by the details and path of what it changed."""
    for field in fields:
        if not field.lstrip().startswith(b":"):
            commit = _logged(field, *islice(fields, 2))
        else:
            yield _change(commit, field.decode(), os.fsdecode(next(fields)))


def _logged(*fields: bytes) -> Logged:
    return Logged(*(field.decode("utf-8", "replace") for field in fields))


def _change(commit: Logged, details: str, path: str) -> Revision:
    """Read git's `:MODE MODE HASH HASH STATUS`, in which a missing version's hash is all zeros."""
    old, new = (hash if hash.strip("0") else "" for hash in details.split()[2:4])
    return Revision(commit, path, old, new)

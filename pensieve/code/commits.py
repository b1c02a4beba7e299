"""Reading git's log: the commits that match a question, and those that changed a file."""

import re
from collections.abc import Collection
from pathlib import Path

from pensieve.bank import git
from pensieve.bank.folder import Bank
from pensieve.bank.gate import Gate
from pensieve.code.tree import Tree
from pensieve.record import Record
from pensieve.search.ranking import weights
from pensieve.text.escape import one_line, printable
from pensieve.text.question import Question
from pensieve.text.secrets import find_secret, masked
from pensieve.text.terms import terms

_SECONDS = 0.25  # In a long history, git gets through only the newest commits.
_CANDIDATES = 150
_SOUGHT_WORDS = 3
_MESSAGE_CHARS = 600  # A long message, such as that of a squashed branch, has any few words.
_HASH_DIGITS = 10
_COMMITS_READ = 300  # Of a file.
_FEW_FILES = 5  # A change that has one reason seldom needs more, with its tests.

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
    is_first: bool  # It has no parent.

    @property
    def has_a_body(self) -> bool:
        """Whether the message says more than its subject, apart from trailers and references."""
        subject, *lines = map(str.strip, self.message.strip().split("\n"))
        return any(line != subject and not re.fullmatch(_TRAILER, line) for line in lines)

    def shown(self) -> Commit:
        """Return the commit without likely credentials or control characters."""
        subject, _, body = masked(printable(self.message.strip())).partition("\n")
        kind = "revert" if re.search(_REVERTS, self.message) else "change"
        return Commit(
            self.hash[:_HASH_DIGITS], self.date, kind, one_line(subject), body.strip("\n")
        )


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


def of_file(tree: Tree, path: str, most: int) -> list[Commit]:
    """Return the newest commits of a file or folder that have a body. May raise GitError."""
    top, name = locate(tree, path)
    options = (f"--max-count={_COMMITS_READ}", "HEAD", "--", f":(literal){name}")
    try:
        found = log(top, "--no-follow" if (top / name).is_dir() else "--follow", *options)
    except git.GitError:  # Following a rename needs contents, which a partial clone lacks.
        found = log(top, "--no-follow", *options)
    return [commit.shown() for commit, _ in found if commit.has_a_body][:most]


def locate(tree: Tree, path: str) -> tuple[Path, str]:
    """Return the repository, or submodule, that holds a path, and its name there. It is gated."""
    full = Gate(tree.top).check(tree.top / tree.from_top(path)).resolve()
    top = git.git_root(full) or tree.top
    return top, full.relative_to(top).as_posix()


def log(top: Path, *options: str, seconds: float | None = None) -> list[tuple[Logged, str]]:
    """Return each commit of a log with its patch, if any. Merges are left out.

    So is a first commit in a shallow clone, which seems to have written every file.
    """
    command = ("log", "--no-merges", "--encoding=UTF-8", "--format=%x00%H %P%x00%as%x00%B%x00")
    printed = git.run(top, *command, *options, seconds=seconds).decode("utf-8", "replace")
    fields = iter(printed.split("\0")[1:])
    found = []
    for hashes, date, message, patch in zip(fields, fields, fields, fields, strict=False):
        own, *parents = hashes.split()
        if parents or not git.is_shallow(top):
            found.append((Logged(own, date, message, is_first=not parents), patch))
    return found


def sweeping(top: Path, hashes: Collection[str], suffix: str, seconds: float) -> set[str]:
    """Return those of some commits that changed many files with a suffix, as a cleanup does."""
    options = ("--no-walk", "--name-only", "--no-renames", *hashes, "--", f"*{suffix}")
    changed = log(top, *options, seconds=seconds)
    return {one.hash for one, names in changed if len(names.strip().splitlines()) > _FEW_FILES}


def _mentioning(bank: Bank, question: Question) -> list[Logged]:
    """Return the newest commits with any of the question's rarest words."""
    rarest = sorted(question.key_terms, key=lambda term: -term.weight)[:_SOUGHT_WORDS]
    # A stem may end in a letter that the word lacks, as "retri" does.
    sought = (t.stem if t.stem in t.word.lower() else t.stem[:-1] or t.word for t in rarest)
    options = [f"--max-count={_CANDIDATES}", "-i", "-F", *(f"--grep={word}" for word in sought)]
    try:
        return [commit for commit, _ in log(bank.top, *options, "HEAD", "--", seconds=_SECONDS)]
    except git.GitError:
        return []

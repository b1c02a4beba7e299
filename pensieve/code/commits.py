"""Finding commits in git's log: those that match a question, and a file's reverts and fixes."""

import re
from pathlib import Path, PurePosixPath

from pensieve.bank import git
from pensieve.bank.folder import Bank
from pensieve.record import Record
from pensieve.search.ranking import weights
from pensieve.text.escape import one_line
from pensieve.text.question import Question
from pensieve.text.secrets import find_secret
from pensieve.text.sentences import shorten, unwrap
from pensieve.text.terms import terms

_SECONDS = 0.25  # In a long history, git gets through only the newest commits.
_CANDIDATES = 150
_SOUGHT_WORDS = 3
_MESSAGE_CHARS = 600  # A long message, such as that of a squashed branch, has any few words.
_COMMITS_READ, _COMMITS_SHOWN = 300, 8
_LEAST_EXPLANATION_BYTES, _LONGEST_EXPLANATION = 30, 500
_REVERT = r"(?i)^\W*(?:revert|roll ?back|back ?out)\b|^回滚|^撤销"
_FIX = r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd])?|bug|regression|work ?around)\b|修复|修正"
_COSMETIC = r"(?i)\b(?:typos?|spelling|lint\w*|whitespace)\b"
_BOILERPLATE = (
    r"(?im)^(?:This reverts commit \w+\.?|\(cherry picked from.*|[\w-]+-(?:by|id): .*"
    r"|(?:fix(?:es)?|closes?|resolves?|refs?):? +\S+)[ \t]*$"
)


class FoundCommit(Record):
    commit: str
    date: str
    subject: str


class Commit(Record):
    commit: str
    date: str
    kind: str  # revert or fix
    subject: str
    text: str  # The reason given in the commit's body.


def matching(bank: Bank, question: Question) -> list[FoundCommit]:
    """Return the few commits that cover most of a question, best first, or none if git fails."""
    scored = []
    for commit, date, subject, body in _mentioning(bank, question):
        held = set(terms(f"{subject} {body[:_MESSAGE_CHARS]}"))
        coverage = question.coverage(held)
        is_good = coverage >= weights.COMMIT_MIN_COVERAGE and question.words_held(held) > 1
        if is_good and not find_secret(subject):
            score = coverage + question.coverage(set(terms(subject)))
            scored.append((score, FoundCommit(commit, date, one_line(subject))))
    scored.sort(key=lambda entry: entry[0], reverse=True)
    return [commit for _, commit in scored[: weights.MAX_COMMITS]]


def reverts_and_fixes(bank: Bank, path: str) -> list[Commit]:
    """Return a file's reverts and explained fixes, newest first. A git failure only warns."""
    top = git.git_root(bank.project)
    if top is None or ".." in PurePosixPath(path).parts:
        return []
    try:
        commits = _changing(top, (bank.project / path).relative_to(top).as_posix())
    except git.GitError as error:
        bank.warn(f"The file's history could not be read: {error}")
        return []
    found = []
    for name, date, subject, body in commits:
        reason = unwrap(re.sub(_BOILERPLATE, "", body))
        if kind := _kind(subject, body, reason):
            found.append(Commit(name, date, kind, subject, shorten(reason, _LONGEST_EXPLANATION)))
    return found[:_COMMITS_SHOWN]


def _mentioning(bank: Bank, question: Question) -> list[tuple[str, ...]]:
    """Return the newest commits with any of the question's rarest words."""
    rarest = sorted(question.key_terms, key=lambda term: -term.weight)[:_SOUGHT_WORDS]
    # A stem may end in a letter that the word lacks, as "retri" does.
    sought = (t.stem if t.stem in t.word.lower() else t.stem[:-1] or t.word for t in rarest)
    options = ["-i", "-F", *(f"--grep={word}" for word in sought), "HEAD", "--"]
    try:
        return _log(bank.top, _CANDIDATES, *options, seconds=_SECONDS)
    except git.GitError:
        return []


def _changing(top: Path, path: str) -> list[tuple[str, ...]]:
    """Return the newest commits that changed a file or folder."""
    if git.commit(top, "HEAD") is None:
        return []
    pathspec = ("--", f":(literal){path}")
    follow = "--no-follow" if (top / path).is_dir() else "--follow"
    try:
        return _log(top, _COMMITS_READ, follow, *pathspec)
    except git.GitError:  # Following a rename needs contents, which a partial clone lacks.
        return _log(top, _COMMITS_READ, "--no-follow", *pathspec)


def _log(
    top: Path, most: int, *options: str, seconds: float | None = None
) -> list[tuple[str, ...]]:
    """Return the short hash, date, subject and body of each commit that is no merge."""
    command = ["log", "-z", "--no-merges", "--encoding=UTF-8", f"--max-count={most}"]
    printed = git.run(top, *command, "--format=%h%x00%as%x00%s%x00%b", *options, seconds=seconds)
    fields = iter(printed.decode("utf-8", "replace").split("\0"))
    return list(zip(fields, fields, fields, fields, strict=False))


def _kind(subject: str, body: str, reason: str) -> str | None:
    if re.search(_REVERT, subject) or "This reverts commit" in body:
        return "revert"
    is_a_fix = re.search(_FIX, subject) and not re.search(_COSMETIC, subject)
    return "fix" if is_a_fix and len(reason.encode()) >= _LEAST_EXPLANATION_BYTES else None

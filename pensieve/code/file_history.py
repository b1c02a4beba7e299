"""Finding a file's reverts and explained fixes in git's log. The results are never stored."""

import re
from pathlib import Path, PurePosixPath

from pensieve.bank import git
from pensieve.bank.folder import Bank
from pensieve.record import Record
from pensieve.text.sentences import shorten, unwrap

_COMMITS_READ, _COMMITS_SHOWN = 300, 8
_LEAST_EXPLANATION_BYTES, _LONGEST_EXPLANATION = 30, 500
_FIELDS = ("%h", "%as", "%s", "%b")
_REVERT = r"(?i)^\W*(?:revert|roll ?back|back ?out)\b|^回滚|^撤销"
_FIX = r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd])?|bug|regression|work ?around)\b|修复|修正"
_COSMETIC = r"(?i)\b(?:typos?|spelling|lint\w*|whitespace)\b"
_BOILERPLATE = (
    r"(?im)^(?:This reverts commit \w+\.?|\(cherry picked from.*|[\w-]+-(?:by|id): .*"
    r"|(?:fix(?:es)?|closes?|resolves?|refs?):? +\S+)[ \t]*$"
)


class Commit(Record):
    commit: str
    date: str
    kind: str  # revert or fix
    subject: str
    text: str  # The reason given in the commit's body.


def reverts_and_fixes(bank: Bank, path: str) -> list[Commit]:
    """Return a file's reverts and explained fixes, newest first. A git failure only warns."""
    top = git.git_root(bank.project)
    if top is None or ".." in PurePosixPath(path).parts:
        return []
    try:
        fields = _log(top, (bank.project / path).relative_to(top).as_posix())
    except git.GitError as error:
        bank.warn(f"The file's history could not be read: {error}")
        return []
    found = []
    for name, date, subject, body in zip(*[iter(fields)] * len(_FIELDS), strict=False):
        reason = unwrap(re.sub(_BOILERPLATE, "", body))
        if kind := _kind(subject, body, reason):
            found.append(Commit(name, date, kind, subject, shorten(reason, _LONGEST_EXPLANATION)))
    return found[:_COMMITS_SHOWN]


def _log(top: Path, path: str) -> list[str]:
    if git.commit(top, "HEAD") is None:
        return []
    command = ["log", "-z", "--no-merges", "--encoding=UTF-8", f"--max-count={_COMMITS_READ}"]
    command.append(f"--format={'%x00'.join(_FIELDS)}")
    pathspec = ("--", f":(literal){path}")
    follow = "--no-follow" if (top / path).is_dir() else "--follow"
    try:
        printed = git.run(top, *command, follow, *pathspec)
    except git.GitError:  # Following a rename needs contents, which a partial clone lacks.
        printed = git.run(top, *command, "--no-follow", *pathspec)
    return printed.decode("utf-8", "replace").split("\0")


def _kind(subject: str, body: str, reason: str) -> str | None:
    if re.search(_REVERT, subject) or "This reverts commit" in body:
        return "revert"
    is_a_fix = re.search(_FIX, subject) and not re.search(_COSMETIC, subject)
    return "fix" if is_a_fix and len(reason.encode()) >= _LEAST_EXPLANATION_BYTES else None

"""Running git. It never fetches, and it inherits no variable that names another repository."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from pensieve.errors import WorkError
from pensieve.record import Record

LINK, SUBMODULE, CONFLICTED = "120000", "160000", "conflicted"  # Modes of a staged path.

# Git exports some of these to its hooks. Each would point git away from the folder that it is run
# in, or change what a path means or what a diff holds.
_INHERITED = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIFF_OPTS",
    "GIT_DIR",
    "GIT_GLOB_PATHSPECS",
    "GIT_GRAFT_FILE",
    "GIT_ICASE_PATHSPECS",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NAMESPACE",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)
_OFFLINE = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # For a git that is older than the variable above.
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
}
# Personal settings that would start a program or change what is printed.
_SETTINGS = (
    "core.fsmonitor=false",
    "core.quotePath=false",
    "color.diff=false",
    "color.grep=false",
    "color.ui=false",
    "diff.algorithm=myers",
    "diff.autoRefreshIndex=true",
    "diff.indentHeuristic=true",
    f"diff.orderFile={os.devnull}",
    "diff.relative=false",
    "diff.renameLimit=1000",
    "i18n.logOutputEncoding=UTF-8",
    "log.diffMerges=separate",
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
)
# A scratch index is whole, and is one file.
_SCRATCH_SETTINGS = ("core.sparseCheckout=false", "core.splitIndex=false")
_NO = 1  # The exit code with which git answers a question in the negative.


class GitError(WorkError):
    """Raised when git fails. Never treat it as an empty result."""


class Entry(Record):
    """A path in git's index or in a commit."""

    mode: str  # CONFLICTED if it is unmerged.
    hash: str


def git_root(start: Path) -> Path | None:
    """Return the top of the work tree that holds `start`, or None."""
    return next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), None)


def run(
    top: Path,
    *arguments: str,
    stdin: bytes = b"",
    may_say_no: bool = False,
    seconds: float | None = None,
    index: Path | None = None,
) -> bytes:
    """Run git at the top of a work tree, and return what it prints.

    With `may_say_no`, exit code 1 is an answer. After `seconds`, its output so far is returned.
    `index` is a scratch file to use in place of the repository's index.
    """
    import subprocess  # Most answers need no git, and this is on their path.

    command = ["git"]
    for setting in _SETTINGS + (_SCRATCH_SETTINGS if index else ()):
        command += ["-c", setting]
    try:
        done = subprocess.run(
            [*command, *arguments],
            cwd=top,
            input=stdin,
            capture_output=True,
            env=_environment(top, index),
            check=False,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired as late:
        return late.stdout or b""
    except OSError as error:
        raise GitError(f"Cannot run git: {error.strerror}.") from None
    if done.returncode and not (may_say_no and done.returncode == _NO):
        reason = " ".join(done.stderr.decode("utf-8", "replace").split())
        raise GitError(f"git {arguments[0]} failed: {reason or f'exit code {done.returncode}'}")
    return done.stdout


def line(top: Path, *arguments: str, may_say_no: bool = False) -> str:
    """Run a git command, and return the one line that it prints."""
    return os.fsdecode(run(top, *arguments, may_say_no=may_say_no)).rstrip("\r\n")


def names(top: Path, command: str, *arguments: str) -> list[str]:
    """Run a git command with `-z`, and return its NUL-separated fields."""
    return fields(run(top, command, "-z", *arguments))


def commit(top: Path, revision: str) -> str | None:
    """Return the hash of the commit that a revision names, or None."""
    question = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    return line(top, *question, may_say_no=True) or None


def staged(top: Path) -> dict[str, Entry]:
    """Return the entries of git's index, by path."""
    entries = {}
    for entry in names(top, "ls-files", "--stage"):
        details, _, path = entry.partition("\t")
        mode, hash, stage = details.split()
        entries[path] = Entry(mode if stage == "0" else CONFLICTED, hash)
    return entries


def committed(top: Path, commit: str) -> dict[str, Entry]:
    """Return the entries of a commit, by path."""
    entries = {}
    for entry in names(top, "ls-tree", "-r", commit):
        details, _, path = entry.partition("\t")
        mode, _, hash = details.split()
        entries[path] = Entry(mode, hash)
    return entries


def unfetched(top: Path, commit: str) -> set[str]:
    """Return the hashes of a commit's files whose contents a partial clone has left out."""
    listed = line(top, "rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", commit)
    return {hash.removeprefix("?") for hash in listed.split()}


def is_tracked(top: Path, path: Path) -> bool:
    return bool(names(top, "ls-files", "--", f":(literal){path.relative_to(top).as_posix()}"))


def ignored(top: Path, paths: Collection[Path]) -> set[Path]:
    """Return the `paths` that git ignores. A tracked file is never among them."""
    # The leading dot keeps a name that starts with a colon from being read as a pattern.
    asked = {f"./{path.relative_to(top).as_posix()}": path for path in paths}
    printed = run(top, "check-ignore", "-z", "--stdin", stdin=listing(asked), may_say_no=True)
    return {asked[name] for name in fields(printed)}


def listing(paths: Iterable[str]) -> bytes:
    """Encode paths as NUL-terminated input for a git command run with `-z --stdin`."""
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def fields(printed: bytes) -> list[str]:
    """Split what a command printed with `-z`."""
    return [os.fsdecode(field) for field in printed.split(b"\0") if field]


def _environment(top: Path, index: Path | None) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    if index := index or _index_being_committed(top):
        environment["GIT_INDEX_FILE"] = str(index)
    return environment | _OFFLINE


def _index_being_committed(top: Path) -> Path | None:
    """Return the index file that `git commit -a` gives a hook, if it is this repository's."""
    named = os.environ.get("GIT_INDEX_FILE")
    if not named or not os.path.isfile(named):
        return None
    index = Path(named).resolve()
    owner = index.parent
    if not (owner / "HEAD").exists():
        owner = git_folder(git_root(Path.cwd()) or Path.cwd()).resolve()
    return index if owner == git_folder(top).resolve() else None


def git_folder(top: Path) -> Path:
    """Return the git directory. In a worktree or submodule, `.git` is a file that names it."""
    folder = top / ".git"
    with suppress(OSError):
        folder = top / os.fsdecode(folder.read_bytes()).removeprefix("gitdir:").strip()
    return folder


def common_folder(top: Path) -> Path:
    """Return the git directory that all the checkouts of a repository share."""
    folder = git_folder(top)
    with suppress(OSError):
        folder /= os.fsdecode((folder / "commondir").read_bytes()).strip()
    return folder.resolve()


def is_shallow(top: Path) -> bool:
    """Whether a clone lacks its older commits."""
    return (common_folder(top) / "shallow").exists()


def prefix_of(folder: Path, top: Path) -> str:
    """Return the prefix of git's paths under `folder`, such as "docs/", or "" for `top`."""
    return "".join(f"{part}/" for part in folder.relative_to(top).parts)

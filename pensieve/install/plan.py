"""Changes to other tools' files, planned first, so that they can be shown, and undone later."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from pensieve.bank import files
from pensieve.bank.gate import Gate, is_inside
from pensieve.errors import InputError
from pensieve.record import Record

_STAMP = r"\n(?:<!--|#|//) pensieve:installed (\w+)(?: -->)?\s*\Z"
_COMMENTS = {".md": "<!-- {} -->", ".js": "// {}"}


class PlannedChange(Record):
    path: Path
    old: files.TextFile | None
    new: str | None  # None deletes the file.
    executable: bool = False
    moved_from: Path | None = None

    @property
    def action(self) -> str:
        if self.moved_from:
            return "moved"
        if self.new is None:
            return "removed"
        return "updated" if self.old else "created"

    @property
    def name(self) -> str:
        name = os.path.relpath(self.path) if is_inside(self.path, Path.cwd()) else str(self.path)
        return f"{self.moved_from.name} to {name}" if self.moved_from else name

    def diff(self) -> str:
        from difflib import unified_diff

        if self.moved_from:
            return f"Would move {self.name}"
        before = self.old.raw if self.old else ""
        return "\n".join(
            unified_diff(
                before.splitlines(),
                (self.new or "").splitlines(),
                self.name,
                self.name,
                lineterm="",
            )
        )


class ChangedFile(Record):
    path: str
    action: str  # created, updated, moved or removed


class Applied(Record):
    changes: list[ChangedFile]
    notices: list[str]
    dry_run: bool


class Plan:
    def __init__(self, project: Path, private: Path | None = None) -> None:
        self.project = project  # Files under it may come with a clone, so the gate checks them.
        self.private = private  # A folder in the project that no clone brings, such as `.git`.
        self.changes: list[PlannedChange] = []
        self.notices: list[str] = []
        self.leftovers: list[Path] = []  # Pensieve's own files, to delete without reporting them.

    def check(self, path: Path) -> None:
        """Raise if the gate refuses a path that may have come with a clone."""
        if self.project == Path.home() or (self.private and path.is_relative_to(self.private)):
            return
        if path.is_relative_to(self.project):
            Gate(self.project).check(path)

    def read(self, path: Path) -> files.TextFile | None:
        self.check(path)
        return files.read(path) if path.exists() else None

    def text(self, path: Path) -> str:
        old = self.read(path)
        return old.raw if old else ""

    def set(self, path: Path, new: str | None, *, executable: bool = False) -> None:
        """Plan to write a file or, for None, to delete it, unless it is so already."""
        old = self.read(path)
        if new != (old.raw if old else None):
            self.changes.append(PlannedChange(path, old, new, executable))

    def move(self, source: Path, target: Path) -> None:
        self.check(source.parent)
        self.check(target.parent)
        self.changes.append(PlannedChange(target, None, None, moved_from=source))

    def block(self, path: Path, markers: tuple[str, str], body: str | None) -> None:
        """Set the text between two markers, or remove the block if `body` is None.

        A file left empty is deleted, unless it is a link.
        """
        old = self.text(path)
        found = re.findall("|".join(map(re.escape, markers)), old)
        if found != list(markers) * (len(found) // 2):
            raise InputError(
                f"In {path} the markers {markers[0]} and {markers[1]} do not come in pairs. "
                "Mend it by hand."
            )
        if (new := with_block(old, markers, body)) != old:
            self.set(path, new if new or path.is_symlink() else None)

    def own_block(
        self, path: Path, markers: tuple[str, str], body: str | None, wordings: Collection[str]
    ) -> None:
        """Like `block`, but leave a block that matches none of `wordings`: someone edited it."""
        written = block_in(self.text(path), markers).split()
        if written and all(written != wording.split() for wording in wordings):
            self.notices.append(f"Left Pensieve's block in {path} as it is: it has been edited.")
        else:
            self.block(path, markers, body)

    def owns(self, path: Path) -> bool:
        """Whether a file is missing, or its checksum shows that it is as Pensieve wrote it."""
        old = files.normalise(self.text(path))
        stamp = re.search(_STAMP, old)
        return not old or bool(stamp and stamp[1] == files.digest(old[: stamp.start()], 8))

    def own_file(self, path: Path, text: str | None) -> None:
        """Write or remove a file that is wholly ours, unless somebody has edited it since."""
        if not self.owns(path):
            self.notices.append(f"Left {path} as it is: it holds text that Pensieve did not write.")
        elif text is None:
            self.set(path, None)
        else:
            comment = _COMMENTS.get(path.suffix, "# {}")
            stamp = comment.format(f"pensieve:installed {files.digest(text, 8)}")
            self.set(path, f"{text}\n{stamp}\n")

    def carry_out(self, dry_run: bool) -> Applied:
        """Apply the plan unless this is a `dry_run`, and report it."""
        if not dry_run:
            self.apply()
        changed = [ChangedFile(str(change.path), change.action) for change in self.changes]
        return Applied(changed, self.notices, dry_run)

    def apply(self) -> None:
        for path in self.leftovers:
            path.unlink(missing_ok=True)
        for change in self.changes:
            if change.moved_from:
                change.path.parent.mkdir(exist_ok=True)
                change.moved_from.replace(change.path)
                files.prune(change.moved_from.parent, up_to=change.moved_from.parent.parent)
            elif change.new is None:
                in_private = self.private and change.path.is_relative_to(self.private)
                files.remove(change.path, up_to=change.path.parent if in_private else self.project)
            else:
                files.write(change.path, (change.old or files.TextFile()).encode(change.new))
                if change.executable:
                    change.path.chmod(change.path.stat().st_mode | 0o111)


def block_in(raw: str, markers: tuple[str, str]) -> str:
    """Return the text between the first two markers, or ""."""
    inside, closed, _ = raw.partition(markers[0])[2].partition(markers[1])
    return inside if closed else ""


def with_block(raw: str, markers: tuple[str, str], body: str | None) -> str:
    """Return the text with the block set, or removed for None. Removing undoes adding exactly."""
    end = files.line_end(raw)
    block = "" if body is None else f"{markers[0]}\n{body.strip()}\n{markers[1]}".replace("\n", end)
    found = re.search(f"(?s){re.escape(markers[0])}.*?{re.escape(markers[1])}", raw)
    if not found:
        if body is None:
            return raw
        if not raw:
            return block + end
        return raw + end + block + end if raw.endswith(end) else raw + end * 2 + block
    before, after = raw[: found.start()], raw[found.end() :]
    if body is not None:
        return before + block + after
    if not after:
        return before.removesuffix(end * 2)
    return before.removesuffix(end) + after.removeprefix(end)

"""Changes to other tools' files, planned first so that they can be shown, and made so that they can be undone."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from pensieve.bank import files
from pensieve.bank.folder import is_inside
from pensieve.errors import InputError

_STAMP = r"\n(?:<!--|#) pensieve:installed (\w+)(?: -->)?\s*\Z"


@dataclass(frozen=True)
class Change:
    path: Path
    old: files.TextFile | None
    new: str | None  # None deletes the file.
    executable: bool = False
    moved_from: Path | None = None

    @property
    def action(self) -> str:
        return (
            "moved"
            if self.moved_from
            else "removed"
            if self.new is None
            else "updated"
            if self.old
            else "created"
        )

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


@dataclass
class Plan:
    project: Path  # A file under it came with the clone, so it may not be a link to somewhere else.
    changes: list[Change] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def read(self, path: Path) -> files.TextFile | None:
        cloned = (
            path.is_relative_to(self.project)
            and ".git" not in path.parts
            and self.project != Path.home()
        )
        if cloned and not is_inside(path, self.project):
            raise InputError(f"{path} links outside the project, so it is not written.")
        return files.read(path) if path.exists() else None

    def text(self, path: Path) -> str:
        old = self.read(path)
        return old.raw if old else ""

    def set(self, path: Path, new: str | None, *, executable: bool = False) -> None:
        old = self.read(path)
        if new != (old.raw if old else None):
            self.changes.append(Change(path, old, new, executable))

    def block(self, path: Path, markers: tuple[str, str], body: str | None) -> None:
        """Set the text between two markers, or with None take the block out. A file that held nothing else goes."""
        old = self.text(path)
        if old.count(markers[0]) != old.count(markers[1]):
            raise InputError(
                f"{path} has only one of the markers {markers[0]} and {markers[1]}. Mend it by hand."
            )
        if (new := with_block(old, markers, body)) != old:
            self.set(path, new or None)

    def own_file(self, path: Path, text: str | None) -> None:
        """Write or remove a file that is wholly ours. A stamp in it shows whether somebody has edited it since."""
        old = files.normalise(self.text(path))
        stamp = re.search(_STAMP, old)
        if old and not (stamp and stamp[1] == files.digest(old[: stamp.start()], 8)):
            self.notices.append(f"Left {path} as it is: it holds text that Pensieve did not write.")
        elif text is None:
            self.set(path, None)
        else:
            line = f"pensieve:installed {files.digest(text, 8)}"
            self.set(
                path, text + (f"\n<!-- {line} -->\n" if path.suffix == ".md" else f"\n# {line}\n")
            )

    def apply(self) -> None:
        for change in self.changes:
            if change.moved_from:
                change.moved_from.replace(change.path)
            elif change.new is None:
                files.remove(
                    change.path,
                    up_to=self.project if ".git" not in change.path.parts else change.path.parent,
                )
            else:
                files.write(change.path, (change.old or files.TextFile()).encode(change.new))
                if change.executable:
                    change.path.chmod(change.path.stat().st_mode | 0o111)


def with_block(raw: str, markers: tuple[str, str], body: str | None) -> str:
    """Adding a block at the end and taking it out again gives back the same bytes."""
    end = files.line_end(raw)
    block = "" if body is None else f"{markers[0]}\n{body.strip()}\n{markers[1]}".replace("\n", end)
    found = re.search(f"(?s){re.escape(markers[0])}.*?{re.escape(markers[1])}", raw)
    if not found:
        if body is None:
            return raw
        return (
            block + end
            if not raw
            else raw + (end + block + end if raw.endswith(end) else end * 2 + block)
        )
    before, after = raw[: found.start()], raw[found.end() :]
    if body is not None:
        return before + block + after
    return (
        before.removesuffix(end) + after.removeprefix(end)
        if after
        else before.removesuffix(end * 2)
    )

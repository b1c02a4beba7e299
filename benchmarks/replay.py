"""Alerts over a real history: python -m benchmarks.replay REPOSITORY START NOTES [LABELS]

NOTES is a folder of notes that were written at the commit START. They are pinned there, and the
next 75 commits of the first-parent line are checked out in turn. After each, every alert is settled
by pinning the present code, so that a later change can raise another.

LABELS is JSON Lines, with one statement that became false a line: `note` (its slug), `quote` (some
of its words) and `commit`.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from pensieve import Pensieve, deps
from pensieve.api.context import Context
from pensieve.bank.folder import Bank
from pensieve.bank.note import Note, slug_of
from pensieve.formats import pins
from pensieve.notes.pinning import Pinner
from pensieve.search.view import View

_COMMITS = 75


def git(folder: Path, *arguments: str) -> list[str]:
    command = ["git", "-C", str(folder), *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()


def pin_afresh(view: View, note: Note) -> None:
    unpinned = pins.write(view.bank.read(note.path).raw, ())
    view.bank.write(note.path, Pinner(view).pin_new(note.path, unpinned)[0])


class Replay:
    def __init__(self, folder: Path, labels: list[dict[str, str]]) -> None:
        self.folder, self.labels = folder, labels
        self.alerts = Counter[str]()
        self.flagged = Counter[str]()

    def step(self, view: View, commit: str) -> None:
        changed = set(git(self.folder, "diff", "--name-only", f"{commit}^", commit))
        for note in view.citing_code():
            content = view.content(note)
            doubts = deps.distinct([one for one in deps.doubts(view, note) if one.was])
            by_pin = {doubt.target for doubt in doubts}
            by_file = {ref.citation for ref in content.code_refs if ref.path in changed}
            self.alerts.update({"notes by pin": bool(doubts), "notes by file": bool(by_file)})
            self.alerts.update({"citations by pin": len(by_pin), "citations by file": len(by_file)})
            for label in self.labels:
                if label["note"] == slug_of(note.id) and commit.startswith(label["commit"]):
                    on_passage = any(d.was for d in deps.doubts_at(view, note, label["quote"]))
                    self.flagged.update({"note": bool(doubts), "passage": on_passage})
                    if not on_passage:
                        print(f"  {'Another passage' if doubts else 'Nothing'} flagged: {label}")
            if doubts:
                pin_afresh(view, note)


def main(repository: str, start: str, notes: str, labels: str | None = None) -> None:
    lines = Path(labels).read_text(encoding="utf-8").splitlines() if labels else []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "project"
        git(Path.cwd(), "clone", "--quiet", repository, str(folder))
        commits = git(folder, "rev-list", "--first-parent", "--reverse", f"{start}..HEAD")
        git(folder, "checkout", "--quiet", start)
        shutil.copytree(notes, folder / ".pensieve/knowledge")
        pinned = Pensieve.open(folder).pin()
        print(f"{sum(len(note.pinned) for note in pinned)} pins in {len(pinned)} notes")
        replay = Replay(folder, list(map(json.loads, lines)))
        for commit in commits[:_COMMITS]:
            git(folder, "checkout", "--quiet", commit)
            Context(Bank.find(folder)).write(lambda view, at=commit: replay.step(view, at))
    for unit in ("notes", "citations"):
        by_pin, by_file = (replay.alerts[f"{unit} by {way}"] for way in ("pin", "file"))
        print(f"Alerts on {unit}: {by_pin} by pin, {by_file} by file ({by_pin / by_file:.0%})")
    if lines:
        note, passage = replay.flagged["note"], replay.flagged["passage"]
        print(f"Of {len(lines)} false statements, flagged: the note {note}, the passage {passage}")


if __name__ == "__main__":
    main(*sys.argv[1:])

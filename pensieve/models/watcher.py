"""`watch`: a sync pass whenever the bank has changed and gone quiet.

Events only say when to look. What to do comes from the files, so a missed event or a restart loses
nothing. The project's own docs are polled, since a watch on their folders would take in all that
lies beside them.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pensieve.bank.folder import Bank, Busy
from pensieve.bank.note import is_note_file
from pensieve.engines.choice import choose
from pensieve.errors import InputError, PensieveError
from pensieve.models.operations import RETRIED
from pensieve.models.sync import Sync, sync
from pensieve.search import index
from pensieve.search.manifest import Manifest
from pensieve.search.scan import Scan

_LONGEST_BURST_SECONDS = 120  # A bank that never goes quiet still gets a pass.
_POLL_SECONDS = 1.0
_IDLE_SECONDS = 5.0  # How often to check that the watched folders have not been replaced.
_RETRY_SECONDS = 60.0
_CHANGES = ("created", "modified", "moved", "deleted")


class Watcher:
    def __init__(self, bank: Bank, engine: str | None, *, poll: bool, debounce: float) -> None:
        self._bank, self._engine, self._poll, self._debounce = bank, engine, poll, debounce
        self._woken = threading.Event()
        self._stamps: object = None
        self._manifest: Manifest | None = None
        self._notes: dict[str, str] = {}  # The stamps of the files that the manifest lists.

    def run(self, on_pass: Callable[[Sync], None], log: Callable[[str], None]) -> None:
        """Watch until interrupted."""
        with ExitStack() as stack:
            try:
                stack.enter_context(self._bank.lock("watch", wait=0.2))
            except Busy:
                raise InputError(
                    f"Another `pensieve watch` is already watching {self._bank.root}."
                ) from None
            announced = False
            while True:
                folders = self._folders()
                with self._observing(folders, log):
                    if not announced:
                        log(f"Watching {self._bank.root}" + (" by polling" if self._poll else ""))
                        announced = True
                    while self._folders() == folders:
                        self._await_change(self._pass(on_pass, log), folders)

    def _pass(self, on_pass: Callable[[Sync], None], log: Callable[[str], None]) -> float | None:
        """Run one sync. Return the monotonic time at which deferred work is due, or None."""
        self._woken.clear()
        try:
            self._bank = self._bank.reloaded()
            self._manifest = None
            self._differs()
            result = sync(self._bank, choose(self._bank, self._engine))
        except sqlite3.DatabaseError as error:
            log(f"Rebuilding the index: {error}")
            index.discard(self._bank)
            return time.monotonic() + _IDLE_SECONDS
        except (PensieveError, OSError) as error:  # Such as in the middle of a branch switch.
            log(f"Error: {error}")
            return time.monotonic() + _RETRY_SECONDS
        on_pass(result)
        waits = [one.retry_in_seconds for one in result.skipped if one.retry_in_seconds is not None]
        waits += [_RETRY_SECONDS for operation in result.operations if operation.cause in RETRIED]
        return time.monotonic() + min(waits) + 0.2 if waits else None

    def _await_change(self, due: float | None, folders: dict[Path, int]) -> None:
        def patience() -> float:
            return min(_IDLE_SECONDS, max(due - time.monotonic(), 0)) if due else _IDLE_SECONDS

        while not self._changed(patience()):
            if (due and time.monotonic() >= due) or self._folders() != folders:
                return
        give_up = time.monotonic() + _LONGEST_BURST_SECONDS
        while self._changed(self._debounce) and time.monotonic() < give_up:
            pass

    def _changed(self, seconds: float) -> bool:
        """Wait up to `seconds` for a change, and return whether there was one."""
        until = time.monotonic() + seconds
        while True:
            left = max(until - time.monotonic(), 0)
            if self._woken.wait(min(_POLL_SECONDS, left) if self._polls else left):
                self._woken.clear()
                return True
            if self._differs():
                return True
            if time.monotonic() >= until:
                return False

    @property
    def _polls(self) -> bool:
        with suppress(PensieveError):
            return self._poll or bool(self._bank.config.include)
        return self._poll

    def _differs(self) -> bool:
        """Whether the polled files have changed since this was last asked."""
        if not self._polls:
            return False
        before = self._stamps
        try:
            if self._manifest is None or self._manifest.changes(self._bank):
                scan = Scan.whole(self._bank) if self._poll else Scan.of_docs(self._bank)
                self._manifest, self._notes = scan.manifest, scan.stamps
            self._stamps = self._notes, self._bank.read("config.toml").raw
        except (OSError, PensieveError):
            self._stamps = None
        return self._stamps != before

    def _folders(self) -> dict[Path, int]:
        """Return the folders to watch, with their inodes, as a branch switch can replace them."""
        with suppress(OSError):
            return {self._bank.root: self._bank.root.stat().st_ino}
        return {}

    @contextmanager
    def _observing(self, folders: dict[Path, int], log: Callable[[str], None]) -> Iterator[None]:
        from watchdog.events import FileSystemEvent, FileSystemEventHandler
        from watchdog.observers import Observer

        wake = self._woken.set

        class Handler(FileSystemEventHandler):
            def on_any_event(self, event: FileSystemEvent) -> None:
                paths = (os.fsdecode(path) for path in (event.src_path, event.dest_path) if path)
                folder_touched = event.is_directory and event.event_type == "modified"
                is_a_change = event.event_type in _CHANGES and not folder_touched
                if is_a_change and any(_matters(path, event.is_directory) for path in paths):
                    wake()

        observer = Observer()
        try:
            for folder in () if self._poll else folders:
                observer.schedule(Handler(), str(folder), recursive=True)
            observer.start()
        except OSError as error:
            log(f"File events are not available ({error.strerror}); polling instead")
            self._poll = True
        try:
            yield
        finally:
            observer.stop()


def _matters(path: str, is_folder: bool) -> bool:
    """Whether a change at `path` calls for a sync: a note, the config or a consolidation event.

    The index, the queue, history and editors' swap files do not.
    """
    parts = Path(path).parts
    if {".state", ".history", ".git"} & set(parts[-4:]):
        return parts[-1] == "events.jsonl"
    return (
        is_folder or parts[-1] == "config.toml" or (is_note_file(path) and parts[-1] != "MEMORY.md")
    )

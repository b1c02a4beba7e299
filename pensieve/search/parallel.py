"""Reading many files on several cores.

The processes are fresh interpreters: a fork is not safe in a caller that has threads, and `multiprocessing`
would run the caller's own script again. Whatever one fails to deliver, the caller does itself.
"""

import gc
import pickle
import subprocess
import sys
from collections.abc import Generator, Sequence
from contextlib import ExitStack, suppress

from pensieve.search import rows
from pensieve.search.rows import FileJob, Rows

_PIPE_BYTES = 1 << 20  # So that one long file does not hold up the others.
_BATCH_BYTES = 1 << 18  # Waking the caller for each file would cost a tenth of the time.
_START_UP = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def read(jobs: Sequence[FileJob], processes: int) -> Generator[Rows | None, None, None]:
    """Yield `rows.of_file` for each job, in order. Closing the generator ends the processes."""
    with ExitStack() as stack:
        readers = [stack.enter_context(_Reader()) for _ in range(processes)]
        owners = _shared_out(jobs, processes)
        for number, reader in enumerate(readers):
            reader.give([job for job, owner in zip(jobs, owners, strict=True) if owner == number])
        for job, owner in zip(jobs, owners, strict=True):
            yield readers[owner].result_of(job)


def _shared_out(jobs: Sequence[FileJob], processes: int) -> list[int]:
    """Return the process for each job: the one with least work so far, so that they keep in step."""
    loads = [0] * processes
    owners = []
    for job in jobs:
        owner = loads.index(min(loads))
        loads[owner] += job.work
        owners.append(owner)
    return owners


class _Reader:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> "_Reader":
        # Pass our import path without the working folder, where a clone may have a `pensieve`.
        command = [sys.executable or "", "-P", "-c", _START_UP, *filter(None, sys.path)]
        pipe, null = subprocess.PIPE, subprocess.DEVNULL
        with suppress(OSError):
            self._process = subprocess.Popen(
                command, _BATCH_BYTES, stdin=pipe, stdout=pipe, stderr=null, pipesize=_PIPE_BYTES
            )
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def give(self, jobs: Sequence[FileJob]) -> None:
        if self._process and self._process.stdin:
            with suppress(OSError), self._process.stdin as stream:
                pickle.dump(jobs, stream)

    def result_of(self, job: FileJob) -> Rows | None:
        """Return the result of `job`, the next one given. If the child fails, compute it here."""
        if self._process and self._process.stdout:
            try:
                result: Rows | None = pickle.load(self._process.stdout)
            except Exception:  # A stream that is cut off or garbled can raise anything.
                self._stop()
            else:
                return result
        return rows.of_file(job)

    def _stop(self) -> None:
        if process := self._process:
            self._process = None
            with process:
                process.kill()


def serve() -> None:
    """Run a child process: read pickled jobs from stdin, and write their rows to stdout."""
    gc.set_threshold(200_000)  # Parsing leaves few cycles.
    with open(sys.stdout.fileno(), "wb", buffering=_BATCH_BYTES, closefd=False) as stream:
        for job in pickle.load(sys.stdin.buffer):
            stream.write(pickle.dumps(rows.of_file(job)))

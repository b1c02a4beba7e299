"""Starting Pensieve in the background."""

import subprocess
import sys

from pensieve.bank.folder import Bank


def detach(bank: Bank | None, *arguments: str) -> None:
    """Run a command on a bank, or on none, in a process that outlives the caller, with no pipes."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
    # -P keeps the working folder off the import path: a cloned project could hold a `pensieve` package of its own.
    place = ("--dir", str(bank.root)) if bank else ()
    command = [sys.executable, "-P", "-m", "pensieve", *place, *arguments]
    null = subprocess.DEVNULL
    subprocess.Popen(
        command, stdin=null, stdout=null, stderr=null, start_new_session=True, creationflags=flags
    )

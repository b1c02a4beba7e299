"""Starting Pensieve in the background."""

import subprocess
import sys

from pensieve.bank.folder import Bank


def detach(bank: Bank, *arguments: str) -> None:
    """Run a command on this bank in a process that outlives the caller and shares no pipes."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
    # -P keeps the working folder off the import path: a cloned project could hold a `pensieve` package of its own.
    command = [sys.executable, "-P", "-m", "pensieve", "--dir", str(bank.root), *arguments]
    null = subprocess.DEVNULL
    subprocess.Popen(
        command, stdin=null, stdout=null, stderr=null, start_new_session=True, creationflags=flags
    )

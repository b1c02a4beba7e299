"""Run a command and SIGKILL it just before its Nth step: die.py N KIND COMMAND... N = 0 counts the steps."""

import os
import signal
import sys

from pensieve.cli.main import run

STEPS = {
    "files": {"write", "fsync", "replace", "rename", "unlink", "mkdir", "rmdir"},
    "index": {"execute", "executemany"},
}
fatal, names, taken = int(sys.argv[1]), STEPS[sys.argv[2]], 0


def count(frame, event, function):
    global taken
    if event == "c_call" and function.__name__ in names:
        taken += 1
        if taken == fatal:
            os.kill(os.getpid(), signal.SIGKILL)


sys.setprofile(count)
run(sys.argv[3:])
sys.setprofile(None)
print(taken)

import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import LONG, Project

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
COMMANDS = {
    "init": ["init"],
    "retain": ["retain", "Alice likes chess.", "--document-id", "k"],
    "consolidate": ["consolidate", "--wait"],
    "forget": ["forget", "gasket"],
    "ask": ["ask", "Why does gasket torque cause a storm?", "--remember"],
    "note add": ["note", "add", "maxim", "Title", "--body", "Text."],
    "note promote": ["note", "promote", "gasket"],
    "note retire": ["note", "retire", "gasket"],
    "route add": ["route", "add", "torque", "gasket"],
    "model create": ["model", "create", "New", "--query", "What does Alice prefer?", "--wait"],
    "model refresh": ["model", "refresh", "m", "--wait"],
    "model rollback": ["model", "rollback", "m", "1"],
    "model delete": ["model", "delete", "m"],
    "doctor": ["doctor", "--fix"],
}


def masked(files):
    """Contents, less the times and hashes that differ between two runs."""
    return {
        re.sub(rb"[0-9a-f]{8,}|\d\d:\d\d:[\d.]+|:seen .*", b"", data) for data in files.values()
    }


@pytest.mark.parametrize("name", COMMANDS)
def test_a_kill_leaves_each_file_old_or_new_and_the_next_command_recovers(project, tmp_path, name):
    project.write(
        "short-term/knowledge/gasket/content.md",
        "---\ntitle: Gasket: torque\n---\nThe gasket torque is nine.\n",
    )
    project.api.routes.add("gasket", "gasket")
    project.api.retain("Alice prefers tea.", document_id="k")
    project.api.models.create(
        "M", "What does Alice prefer?", refresh_after_consolidation=True, wait=True
    )
    project.api.retain("Alice now prefers coffee.")
    project.drop_state()

    def attempt(step, kind):
        copy = Project(shutil.copytree(project.path, tmp_path / os.urandom(4).hex()))
        command = [
            sys.executable,
            Path(__file__).with_name("die.py"),
            str(step),
            kind,
            *COMMANDS[name],
        ]
        return copy, subprocess.run(command, cwd=copy.path, capture_output=True, text=True)

    chance = random.Random(name)
    for kind, kills in (("files", 12 if LONG else 2), ("index", 4 if LONG else 1)):
        finished, done = attempt(0, kind)
        whole = masked(project.tracked()) | masked(finished.tracked())
        for step in chance.choices(range(1, int(done.stdout.split()[-1]) + 1), k=kills):
            killed, _ = attempt(step, kind)
            placeholders = {
                data for data in masked(killed.tracked()) if data.endswith(b"fills this in._\n")
            }
            assert masked(killed.tracked()) - placeholders <= whole, (
                f"killed at step {step} of {kind}"
            )
            assert len(killed.api.notes.list(["world"])) == 2
            result = killed.api.sync()
            assert not result.error
            assert all(operation.finished for operation in killed.api.operations.list())
            assert killed.api.retain("Another fact.").created
            assert killed.api.status().unreadable == 0

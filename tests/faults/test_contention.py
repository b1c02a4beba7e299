import os
import shutil
import subprocess
import sys

import pytest

from tests.support import COMMAND, LONG

resource = pytest.importorskip("resource", reason="needs POSIX")
ROUNDS = 20 if LONG else 3
AGENT = """
import sys
from pensieve import Pensieve
me, api = sys.argv[1], Pensieve.open()
for n in range(int(sys.argv[2])):
    api.retain(f"Agent{me} visited city{n}.", tags=["t"])
    api.retain("Everyone says this.", tags=["t"])
    assert api.ask(f"Where is part{me}x{n} kept?", remember=True).learned == "route"
    api.consolidate(refresh=False)
    assert all(op.status == "done" for op in api.models.refresh("m", wait=True)), api.operations.list()
"""


def test_eight_processes_beside_a_watcher_lose_nothing(project):
    for me in range(8):
        for n in range(ROUNDS):
            project.note(f"part{me}x{n}", f"Part{me}x{n} is kept on a shelf.")
    project.api.retain("Agent0 visited home.", tags=["t"])
    project.api.models.create(
        "M", "Who visited where?", tags=["t"], refresh_after_consolidation=True, wait=True
    )
    project.drop_state()
    watcher = project.start("watch", "--debounce", "0.1", stderr=subprocess.PIPE, text=True)
    try:
        command = [sys.executable, "-c", AGENT]
        agents = [
            subprocess.Popen(
                [*command, str(me), str(ROUNDS)],
                cwd=project.path,
                stderr=subprocess.PIPE,
                text=True,
            )
            for me in range(8)
        ]
        assert [agent.communicate(timeout=900)[1] for agent in agents] == [""] * 8
    finally:
        watcher.terminate()
        log = watcher.communicate()[1]
    assert "Error" not in log
    assert "not written" not in log
    project.api.sync()
    status = project.api.status()
    assert (status.types["world"], status.routes, status.unconsolidated) == (
        8 * ROUNDS + 2,
        8 * ROUNDS,
        0,
    )
    assert project.api.check().findings == project.api.doctor().findings == []


def test_a_write_that_runs_out_of_room_is_a_clear_error_with_the_old_file_whole(project):
    project.api.retain("The plan is Basic.", document_id="k")
    before = project.tracked()
    done = subprocess.run(
        [*COMMAND, "retain", "The plan is Premium. " * 500, "--document-id", "k"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),
        cwd=project.path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 3
    assert "Cannot write" in done.stderr
    assert project.tracked() == before


def mounted(project, script):
    """Run a shell script with mounts of its own, which vanish with it."""
    unshare = [
        shutil.which("unshare") or "false",
        "--mount",
        *["--map-root-user"] * bool(os.geteuid()),
    ]
    if subprocess.run(
        [*unshare, "mount", "-t", "tmpfs", "none", project.root], capture_output=True
    ).returncode:
        pytest.skip("needs a mount namespace")
    return subprocess.run(
        [*unshare, "sh", "-ec", script], cwd=project.path, capture_output=True, text=True
    )


@pytest.mark.parametrize("indexed", [False, True])
def test_a_read_only_bank_still_answers(example, indexed):
    if indexed:
        example.api.recall("x")
        example.replace("maxims/no-payloads-in-logs.md", "Log event ids", "Log only event ids")
    done = mounted(
        example,
        """mount --bind .pensieve .pensieve; mount -o remount,bind,ro .pensieve
        pensieve ask "Can we log payloads?" --remember; pensieve reflect deploy; pensieve status; pensieve check
        pensieve retain "A fact." || echo "exit $?" """,
    )
    assert ("Log only event ids" if indexed else "Log event ids") in done.stdout
    assert done.stdout.endswith("exit 3\n")
    assert "Read-only file system" in done.stderr
    assert "Unexpected" not in done.stderr


def test_a_full_disk(example):
    done = mounted(
        example,
        """cp -r .pensieve original; mount -t tmpfs -o size=2m none .pensieve; cp -r original/. .pensieve
        pensieve index; cat /dev/zero > .pensieve/.state/filler || true
        pensieve note retire rate-limits || echo "exit $?"
        pensieve recall kafka; diff -r -x .state original .pensieve""",
    )
    assert done.returncode == 0
    assert "exit 3" in done.stdout
    assert "postgres-queue" in done.stdout
    assert "No space left on device. The file is as it was." in done.stderr

"""The hooks' committed command, in each shell that an agent may run it in."""

import json
import os
import shutil
import subprocess

import pytest

from pensieve.bank.templates import render

HOOKS = json.loads(render("claude/hooks.json"))["hooks"]
(COMMAND,) = {group["hooks"][0]["command"] for (group,) in HOOKS.values()}


@pytest.mark.parametrize("is_installed", [True, False])
@pytest.mark.parametrize("name", ["sh", "pwsh", "powershell"])
def test_it_passes_the_event_on_and_never_fails(example, name, is_installed):
    shell = shutil.which(name) or pytest.skip(f"needs {name}")
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "What is the retry schedule?"}
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    path = os.environ["PATH"] if is_installed else os.defpath
    done = subprocess.run(
        [shell, "-c", COMMAND],
        input=json.dumps(event),
        cwd=example.path,
        env=os.environ | quiet | {"PATH": path},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    assert ("retried 8 times" in done.stdout) == is_installed

"""The hooks' committed command, in each shell that an agent may run it in."""

import json
import os
import re
import shutil
import subprocess

import pytest

from tests.support import TOOLS

AGENTS = [
    ("claude", ".claude/settings.json", "UserPromptSubmit"),
    ("codex", ".codex/hooks.json", "UserPromptSubmit"),
    ("gemini", ".gemini/settings.json", "BeforeAgent"),
    ("cursor", ".cursor/hooks.json", "beforeSubmitPrompt"),
    ("copilot", ".github/hooks/pensieve.json", "UserPromptSubmit"),
]


@pytest.mark.parametrize("is_installed", [True, False])
@pytest.mark.parametrize("name", ["sh", "powershell" if os.name == "nt" else "pwsh"])
@pytest.mark.parametrize(("agent", "file", "on_prompt"), AGENTS)
def test_it_passes_the_event_on_and_never_fails(
    example, agent, file, on_prompt, name, is_installed
):
    shell = shutil.which(name) or shutil.which(name, path=TOOLS / "pwsh/bin")
    if shell is None:
        pytest.skip(f"needs {name}")
    example.api.install_agent(agent)
    (command,) = set(re.findall('"(pensieve hook.*?)"', example.read(f"../{file}")))
    event = {"hook_event_name": on_prompt, "prompt": "What is the retry schedule?"}
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    quiet |= {"DOTNET_ROOT": str(TOOLS / "pwsh/lib/dotnet")} if str(TOOLS) in shell else {}
    path = os.environ["PATH"] if is_installed else os.defpath
    done = subprocess.run(
        [shell, "-c", command],
        input=json.dumps(event),
        cwd=example.path,
        env=os.environ | quiet | {"PATH": path},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    assert ("retried 8 times" in done.stdout) == is_installed

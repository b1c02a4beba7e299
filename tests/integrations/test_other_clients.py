"""The real Codex, Gemini CLI, Copilot CLI and OpenCode against stand-in APIs.

Only the copies that .ci/run installs are used.
"""

import json
import os
import shlex
import shutil
import subprocess
from functools import partial
from pathlib import Path

import pytest

from tests.code import pinned
from tests.fake_agents import FakeCompletions, FakeGemini, FakeResponses
from tests.loopback import overflowing, says, uses
from tests.support import COMMAND, REPO, TOOLS, until

CODEX = next(TOOLS.glob("codex/node_modules/@openai/codex-*/vendor/*/bin/codex"), None)
GEMINI = TOOLS / "gemini/node_modules/.bin/gemini"
COPILOT = next(TOOLS.glob("copilot/node_modules/@github/copilot-*/copilot"), None)
OPENCODE = max(TOOLS.glob("opencode/node_modules/opencode-*-*/bin/opencode"), default=None)
PROMPT = "What is the retry schedule?"
ERROR = "echo QueuePool limit reached"
FAILING = f"{ERROR}; exit 1"
PATCH = """\
*** Begin Patch
*** Add File: notes.txt
+Renamed.
*** Update File: src/net.py
@@ def connect(host):
     timeout = 600
-    return dial(host, timeout)
+    return ring(host, timeout)
*** End Patch
"""
# What each hook gives, in the order of the conversation that the tests play.
START = "Below are the contents"
ANSWER = "A fixed five-minute interval"
FIX = "this error has been seen before"
PINNED = "what concerns net.py"
SETTLE = "this conversation changed code"
TITLE = "Send all deliveries through the egress proxy"
TASK = "Look around."
SUMMARY = "What happened so far."


def needs(client):
    is_missing = client is None or not client.exists()
    return pytest.mark.skipif(is_missing, reason="needs the client; .ci/run installs it")


@pytest.fixture
def environment(example, home, tmp_path):
    """A client's variables, with nothing of the developer's set-up. The project has a pinned note."""
    pinned.with_a_pinned_note(example)
    shim = tmp_path / "bin/pensieve"
    shim.parent.mkdir()
    python_path = shlex.quote(str(REPO))
    shim.write_text(f'#!/bin/sh\nPYTHONPATH={python_path} exec {shlex.join(COMMAND)} "$@"\n')
    shim.chmod(0o755)
    node = Path(shutil.which("node") or "/usr/bin/node").parent
    path = os.pathsep.join(map(str, [shim.parent, node, "/usr/bin", "/bin"]))
    (home / ".profile").write_text(f"PATH={shlex.quote(path)}\n")  # For a login shell.
    return {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8"}


@pytest.fixture
def run(example, environment):
    def run(command, **variables):
        done = subprocess.run(
            command,
            cwd=example.path,
            env=environment | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert "Done." in done.stdout, done.stdout + done.stderr

    return run


def counts(text, requests):
    return [json.dumps(request, ensure_ascii=False).count(text) for request in requests]


def assert_the_loop_ran(project, requests):
    first_request_with = {START: 0, TITLE: 0, ANSWER: 0, FIX: 2, PINNED: 3, SETTLE: 4}
    for text, first in first_request_with.items():
        assert counts(text, requests) == [0] * first + [1] * (6 - first), text
    assert counts("seconds of grace", requests)[3] == 0
    assert all(item.kind != "stale_note" for item in project.api.review().items)


def assert_only_speech_is_captured(project, transcript):
    spoken = project.api.capture(transcript).brief.messages
    assert project.api.capture_all().brief.messages == spoken
    assert [(one.role, one.text) for one in spoken] == [
        ("user", PROMPT),
        ("assistant", "Renamed."),
        ("assistant", "Done."),
    ]


class Play:
    """A script for an agent that delegates, fails with a known error, is compacted, and fails again.

    It tells the requests apart by `delegated` and `summarising`, and keeps each kind's.
    """

    def __init__(self, main, subagent, delegated, summarising):
        self._turns = {"main": main, "subagent": subagent}
        self._delegated, self._summarising = delegated, summarising
        self.main, self.subagent = [], []

    def __call__(self, request):
        if self._summarising(request):
            return says(SUMMARY)
        who = "subagent" if self._delegated(request) else "main"
        getattr(self, who).append(request)
        return self._turns[who].pop(0)

    def assert_everyone_was_told(self):
        assert counts(TITLE, self.main)[0] == 1
        assert counts(TITLE, self.subagent) == [1, 1]
        assert counts(FIX, self.subagent) == [0, 1]
        before = [request for request in self.main if not counts(SUMMARY, [request])[0]]
        assert counts(FIX, before)[-1] == 1  # Although the subagent has had it.
        assert counts(SUMMARY, self.main)[-1] == 1
        assert counts(TITLE, self.main)[-1] == 1
        assert counts(FIX, self.main)[-1] == 1


@pytest.fixture
def codex(example, home, run):
    """Yields the stand-in API, and a function that runs Codex against it."""
    example.run("install", "codex")
    with FakeResponses() as api:
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text(f"""
model = "gpt-5.5"
model_provider = "local"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = {{ plugins = false, apps = false }}
projects."{example.path}".trust_level = "trusted"

[model_providers.local]
name = "local"
base_url = "{api.url}/v1"
env_key = "OPENAI_API_KEY"
request_max_retries = 0
stream_max_retries = 0
""")
        # In a script, these flags stand for the user's approval of the hooks and of each call.
        flags = ["--dangerously-bypass-hook-trust", "--dangerously-bypass-approvals-and-sandbox"]
        yield api, partial(run, [CODEX, "exec", *flags, PROMPT], OPENAI_API_KEY="dummy")


@needs(CODEX)
def test_codex(example, home, codex):
    api, run = codex
    example.note("knowledge/theirs", "The zebra is acme's.", tags=["acme"])
    api.script = [
        uses(("exec_command", {"cmd": ERROR})),
        uses(("exec_command", {"cmd": FAILING})),
        uses(("apply_patch", PATCH)),
        says("Renamed."),
        uses(
            ("mcp__pensieve.confirm", {"id": pinned.ID}),
            ("mcp__pensieve.recall", {"query": "zebra"}),
        ),
        says("Done."),
    ]
    run(PENSIEVE_WHERE="not acme")
    assert_the_loop_ran(example, api.requests)
    assert "/pensieve/SKILL.md" in json.dumps(api.requests[0])
    assert_only_speech_is_captured(example, *home.glob(".codex/sessions/*/*/*/*.jsonl"))
    assert '{\\"results\\":[]}' in json.dumps(api.requests[-1])  # The server keeps to the scope.


@needs(CODEX)
def test_codex_in_a_subagent_and_after_compaction(codex):
    api, run = codex

    def fail():
        return uses(("exec_command", {"cmd": FAILING}))

    main = [uses(("multi_agent_v1.spawn_agent", {"message": TASK})), fail()]
    main += [overflowing(uses(("exec_command", {"cmd": "true"}))), fail(), says("Done.")]
    play = Play(
        main,
        [fail(), says("Seen.")],
        delegated=lambda request: PROMPT not in json.dumps(request["input"]),
        summarising=lambda request: "COMPACTION" in json.dumps(request["input"][-1]),
    )

    def after_the_subagent(request):
        if len(play.main) == 1 and PROMPT in json.dumps(request["input"]):
            until(lambda: len(play.subagent) == 2)
        return play(request)

    api.script = [after_the_subagent]
    run()
    play.assert_everyone_was_told()


@pytest.fixture
def gemini(example, home, run):
    example.run("install", "gemini")
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    (home / ".gemini").mkdir()
    (home / ".gemini/settings.json").write_text(json.dumps(settings))
    with FakeGemini() as api:
        yield (
            api,
            partial(
                run,
                [GEMINI, "--model", api.model, "--yolo", "--prompt", PROMPT],
                GEMINI_API_KEY="dummy",
                GOOGLE_GEMINI_BASE_URL=api.url,
                GEMINI_CLI_TRUST_WORKSPACE="true",
            ),
        )


GEMINI_EDIT = {
    "file_path": "src/net.py",
    "old_string": "dial(host",
    "new_string": "ring(host",
    "instruction": "Rename it.",
}


@needs(GEMINI)
def test_gemini(example, home, gemini):
    api, run = gemini
    api.script = [
        uses(("run_shell_command", {"command": ERROR})),
        uses(("run_shell_command", {"command": FAILING})),
        uses(("replace", GEMINI_EDIT)),
        says("Renamed."),
        uses(("mcp_pensieve_confirm", {"id": pinned.ID})),
        says("Done."),
    ]
    run()
    assert_the_loop_ran(example, api.requests)
    assert "/pensieve/SKILL.md" in json.dumps(api.requests[0])
    assert counts("&lt;", [api.requests[0]["contents"]]) == [0]
    assert_only_speech_is_captured(example, *home.glob(".gemini/tmp/*/chats/*.jsonl"))


@needs(GEMINI)
def test_gemini_in_a_subagent_and_after_compaction(gemini):
    api, run = gemini

    def fail():
        return uses(("run_shell_command", {"command": FAILING}))

    # It compacts only at a prompt. The request to settle the edit is the second.
    main = [uses(("invoke_agent", {"agent_name": "generalist", "prompt": TASK})), fail()]
    main += [uses(("replace", GEMINI_EDIT)), overflowing(says("Renamed."))]
    play = Play(
        [*main, uses(("list_directory", {"dir_path": "."})), fail(), says("Done.")],
        [fail(), uses(("complete_task", {"result": {"response": "Seen."}}))],
        delegated=lambda request: '"complete_task"' in json.dumps(request["tools"]),
        summarising=lambda request: not request.get("tools"),
    )
    api.script = [play]
    run()
    play.assert_everyone_was_told()


@pytest.fixture
def copilot(example, run):
    example.git("init", "-q")
    with FakeCompletions() as api:
        yield (
            api,
            partial(
                run,
                [COPILOT, "--prompt", PROMPT],
                COPILOT_OFFLINE="true",  # No telemetry either.
                COPILOT_AUTO_UPDATE="false",
                COPILOT_ALLOW_ALL="true",  # In a script, this stands for trusting the folder.
                COPILOT_PROVIDER_BASE_URL=f"{api.url}/v1",
                COPILOT_PROVIDER_API_KEY="dummy",
                COPILOT_PROVIDER_MAX_PROMPT_TOKENS="1000000",
                COPILOT_MODEL="local",
            ),
        )


def bash(command):
    return uses(("bash", {"command": command, "description": "Run it"}))


@needs(COPILOT)
@pytest.mark.parametrize("installed", ["copilot", "claude", "claude copilot"])
def test_copilot(example, copilot, installed):
    api, run = copilot
    for agent in installed.split():
        example.run("install", agent)
    edit = {"path": str(example.path / "src/net.py"), "old_str": "dial(h", "new_str": "ring(h"}
    api.script = [
        bash(ERROR),
        bash(FAILING),
        uses(("edit", edit)),
        says("Renamed."),
        bash(f"pensieve confirm {pinned.ID}"),
        says("Done."),
    ]
    run()
    assert_the_loop_ran(example, api.requests)


@needs(COPILOT)
def test_copilot_with_a_model_that_edits_by_patch(example, copilot):
    api, run = copilot
    example.run("install", "copilot")
    api.script = [uses(("apply_patch", {"input": PATCH})), says("Done.")]
    run(COPILOT_PROVIDER_MODEL_ID="gpt-5.4")
    assert counts(PINNED, api.requests) == [0, 1, 1]


@needs(COPILOT)
@pytest.mark.parametrize("installed", ["copilot", "claude", "claude copilot"])
def test_copilot_in_a_subagent_and_after_compaction(example, copilot, installed):
    api, run = copilot
    for agent in installed.split():
        example.run("install", agent)
    task = {"agent_type": "general-purpose", "name": "look", "description": "Look", "prompt": TASK}
    main = [uses(("task", task)), bash(FAILING), overflowing(bash("true"))]
    play = Play(
        [*main, bash("sleep 1"), bash(FAILING), says("Done.")],  # It compacts in the background.
        [bash(FAILING), says("Seen.")],
        delegated=lambda request: TASK in json.dumps(request["messages"][1]),
        summarising=lambda request: "being compacted" in json.dumps(request["messages"][-1]),
    )
    api.script = [play]
    run()
    play.assert_everyone_was_told()


@needs(COPILOT)
def test_copilot_works_on_for_a_teammate_who_lacks_pensieve(example, copilot):
    api, run = copilot
    example.run("install", "copilot")
    api.script = [bash("touch done"), says("Done.")]
    run(PATH=os.defpath)
    assert (example.path / "done").exists()
    assert counts(TITLE, api.requests) == [0, 0]


@pytest.fixture
def opencode(example, home, environment):
    """Yields the stand-in API, and a function that sends the prompt to a server of OpenCode."""
    example.git("init", "-q")
    example.run("install", "opencode")
    off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    environment |= {f"OPENCODE_DISABLE_{name}": "1" for name in off}
    environment["npm_config_offline"] = "true"
    with FakeCompletions() as api:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{api.url}/v1", "apiKey": "dummy"},
            "models": {"m": {"limit": {"context": 900_000, "output": 1_000}}},
        }
        settings = {"model": "local/m", "provider": {"local": provider}}
        settings |= {"permission": "allow", "share": "disabled"}
        environment["OPENCODE_CONFIG_CONTENT"] = json.dumps(settings)
        # Unlike `opencode run` alone, a server lives on after a turn, as the terminal's does.
        command = [OPENCODE, "serve", "--hostname", "127.0.0.1", "--port", "0"]
        options = {"cwd": example.path, "env": environment, "stdin": subprocess.DEVNULL}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as server:
            try:
                url = next(line.split()[-1] for line in server.stdout if "http://" in line)
                send = [OPENCODE, "run", "--attach", url, "--title", "A title", PROMPT]
                yield api, partial(subprocess.run, send, check=True, timeout=180, **options)
            finally:
                server.terminate()


@needs(OPENCODE)
def test_opencode(example, opencode):
    api, run = opencode
    path = str(example.path / "src/net.py")
    api.script = [
        bash(ERROR),
        bash(FAILING),
        uses(("edit", {"filePath": path, "oldString": "dial(h", "newString": "ring(h"})),
        says("Renamed."),
        uses(("pensieve_confirm", {"id": pinned.ID})),
        says("Done."),
    ]
    run()
    until(lambda: len(api.requests) == 6)
    assert_the_loop_ran(example, api.requests)
    assert "/pensieve/SKILL.md" in json.dumps(api.requests[0])


@needs(OPENCODE)
def test_opencode_in_a_subagent_and_after_compaction(opencode):
    api, run = opencode
    task = {"subagent_type": "general", "description": "Look", "prompt": TASK}
    main = [uses(("task", task)), bash(FAILING), overflowing(bash("true"))]
    play = Play(
        [*main, bash(FAILING), says("Done.")],
        [bash(FAILING), says("Seen.")],
        delegated=lambda request: TASK in json.dumps(request["messages"][1]),
        summarising=lambda request: not request.get("tools"),
    )
    api.script = [play]
    run()
    play.assert_everyone_was_told()


@needs(OPENCODE)
def test_opencode_works_on_for_a_teammate_who_lacks_pensieve(example, opencode, tmp_path):
    api, run = opencode
    (tmp_path / "bin/pensieve").unlink()
    write = {"filePath": str(example.path / "done"), "content": "Yes."}
    api.script = [uses(("write", write)), bash(FAILING), says("Done.")]
    run()
    assert (example.path / "done").exists()
    assert counts(TITLE, api.requests) == [0, 0, 0]

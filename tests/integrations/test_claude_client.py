"""The real Claude Code client against the stand-in API: only the copy that .ci/run installs."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from pensieve import WorkError
from pensieve.answer.reminders.context_text import Instructions
from pensieve.notes import transcript
from tests.code import pinned
from tests.fake_api import Failure, claim, says, tool_results, uses
from tests.loopback import Unfinished, overflowing
from tests.support import REPO, TOOLS, Project, until

CLIENT = next((TOOLS / "claude/node_modules/@anthropic-ai").glob("claude-code-*/claude"), None)
TMUX = shutil.which("tmux")
TITLE = "Send all deliveries through the egress proxy"
NUDGE = "This is asked only once."
pytestmark = pytest.mark.skipif(CLIENT is None, reason="needs the client; .ci/run installs it")
QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_TELEMETRY",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_AUTOUPDATER",
)


@pytest.fixture
def claude(example, server, monkeypatch, tmp_path):
    (tmp_path / "tmp").mkdir()
    path = os.pathsep.join(
        [str(CLIENT.parent), str(Path(sys.executable).parent), "/usr/bin", "/bin"]
    )
    env = {
        "PATH": path,
        "LANG": "C.UTF-8",
        "TMPDIR": str(tmp_path / "tmp"),
        "CLAUDE_CODE_MAX_RETRIES": "0",
        **dict.fromkeys(QUIET, "1"),
    }
    for name in set(os.environ) - {
        "HOME",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_BASE_URL",
        "PYTEST_CURRENT_TEST",
        "PYTHONPATH",
    }:
        monkeypatch.delenv(name)
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    server.strict, server.script = False, [says("Done.")]
    example.git("init", "-q")

    def run(prompt, *flags, cwd=example.path):
        command = [CLIENT, "-p", prompt, "--output-format", "json", *flags]
        done = subprocess.run(
            command,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert json.loads(done.stdout)["result"] == "Done.", done.stdout + done.stderr

    return run


def test_a_routed_answer_the_skill_and_the_agent_reach_the_request_with_no_tool_call(
    example, server, claude
):
    example.run("install", "claude")
    claude("What is the retry schedule?")
    (request,) = map(json.dumps, server.requests)
    assert (
        "A fixed five-minute interval" in request
    )  # Only the prompt's hook gives this; the routes do not hold it.
    assert "Use the project's memory" in request
    assert "on a small fixed budget" in request
    assert "prefer invoking the `pensieve` skill" in request


@pytest.mark.parametrize("delegated", [False, True])
def test_the_wands_sixth_read_is_denied(example, server, claude, delegated):
    example.run("install", "claude")
    files = sorted((example.root / "decisions").iterdir())[:6]
    task = {
        "subagent_type": "pensieve-wand",
        "description": "Look",
        "prompt": "Look around.",
        "run_in_background": False,
    }
    server.script = [uses(("Agent", task))] * delegated + [
        *(uses(("Read", {"file_path": str(f)})) for f in files),
        says("Done."),
    ]
    claude("Look around.", *() if delegated else ("--agent", "pensieve-wand"))
    wand = [
        request
        for request in server.requests
        if "You brief a colleague" in json.dumps(request["system"])
    ]
    results = tool_results(wand[-1])
    assert [bool(result.get("is_error")) for result in results] == [False] * 5 + [True]
    assert "budget of 5 reads" in json.dumps(results[-1])
    assert json.dumps(wand[0]).count(TITLE) == 1


@pytest.mark.parametrize("subagent", ["Explore", "Plan", "general-purpose"])
def test_every_subagent_is_given_the_contents(example, server, claude, subagent):
    example.run("install", "claude")
    task = {"description": "Look", "prompt": "Look around.", "run_in_background": False}
    server.script = [uses(("Agent", task | {"subagent_type": subagent})), says("Done.")]
    claude("Hello")
    main, delegated, _ = map(json.dumps, server.requests)
    assert "Hello" not in delegated
    assert main.count(TITLE) == delegated.count(TITLE) == 1


@pytest.mark.parametrize("is_delegated", [False, True])
def test_the_contents_and_the_reminders_return_after_a_compaction(
    example, server, claude, is_delegated
):
    example.run("install", "claude")
    failing = ("Bash", {"command": "echo QueuePool limit reached; exit 1"})
    idle = ("Bash", {"command": "true"})
    task = {"description": "Look", "prompt": "Look around.", "run_in_background": False}
    turns = [uses(("Agent", task | {"subagent_type": "general-purpose"}))] * is_delegated
    turns += [uses(failing), uses(idle), overflowing(uses(idle)), uses(idle), uses(failing)]

    def play(request):
        if "<summary>" in json.dumps(request["messages"][-2:]):
            return says("<summary>What happened so far.</summary>")
        return turns.pop(0) if turns else says("Done.")

    server.script = [play]
    claude("Hello", "--allowedTools", "Bash")
    last = json.dumps(server.requests[-1 - is_delegated])
    assert "What happened so far." in last
    assert last.count(TITLE) == last.count("this error has been seen before") == 1


@pytest.mark.parametrize("verbose", [False, True])
def test_the_engine_uses_pensieves_tools_and_fires_no_hook(
    example, server, claude, home, tmp_path, verbose
):
    fired = tmp_path / "fired"
    hooks = {
        event: [{"hooks": [{"type": "command", "command": f"touch '{fired}'"}]}]
        for event in ("SessionStart", "UserPromptSubmit")
    }
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(json.dumps({"hooks": hooks, "verbose": verbose}))
    answer = {
        "claims": [
            claim("Eight.", "decisions/retry-schedule", "retried 8 times"),
            claim("Redis.", "knowledge/architecture", "Redis holds only"),
        ]
    }
    server.script = [
        uses(
            (
                "StructuredOutput",
                {"calls": [{"tool": "read", "argument": "architecture"}], "result": None},
            )
        ),
        uses(("StructuredOutput", {"calls": [], "result": answer})),
        says("Done."),
    ]
    result = example.api.reflect("How often is a delivery retried?", engine="claude-code")
    assert (result.engine, len(result.sources), result.spent.llm_calls) == ("claude-code", 2, 2)
    assert not fired.exists()
    assert not {"Bash", "Read", "Edit"} & {tool["name"] for tool in server.requests[0]["tools"]}
    (home / ".claude/settings.json").write_text(json.dumps({"hooks": hooks}))
    claude("Hello")
    assert fired.exists()  # The hook does fire for an ordinary run.


@pytest.mark.parametrize(
    ("step", "message"), [(Failure(401), "`claude` failed"), (says("Plain text."), "structured")]
)
def test_the_engine_does_not_take_a_failure_for_success(example, server, claude, step, message):
    server.script = [step]
    with pytest.raises(WorkError, match=message):
        example.api.reflect("How often is a delivery retried?", engine="claude-code")


def test_the_engine_counts_what_was_generated_before_a_timeout(example, server, claude):
    example.write("config.toml", "[llm]\ntimeout_seconds = 15\n")
    server.script = [Unfinished("word " * 500, "hangs")]
    with pytest.raises(WorkError, match="did not answer within"):
        example.api.reflect("How often is a delivery retried?", engine="claude-code")
    assert example.api.usage().output_tokens >= 500


def a_hard_won_fix(project):
    """A script in which a check fails twice with a known error, and passes after an edit."""
    project.code("check.sh", "test -e relay/log.py || { echo QueuePool limit reached; exit 1; }")
    check = ("Bash", {"command": "sh check.sh"})
    edit = ("Write", {"file_path": str(project.path / "relay/log.py"), "content": "\n"})
    return [uses(check), uses(check), uses(edit), uses(check), says("Done.")]


def test_an_edit_of_pinned_code_brings_the_passage_and_then_one_request_to_settle(
    example, server, claude
):
    example.code("src/net.py", pinned.NET)
    example.api.notes.add("knowledge", "Connection timeout", pinned.BODY)
    example.run("install", "claude")
    source = {"file_path": str(example.path / "src/net.py")}
    server.script = [
        uses(("Read", source)),
        uses(("Edit", source | {"old_string": "dial(host", "new_string": "ring(host"})),
        says("Renamed."),
        uses(("Bash", {"command": "pensieve confirm connection-timeout"})),
        says("Done."),
    ]
    claude("Rename dial.", "--allowedTools", "Bash,Edit")
    sent = [json.dumps(request, ensure_ascii=False) for request in server.requests]
    passage = "Describes the code that you are changing: A connection times out after 600"
    assert [request.count(passage) for request in sent] == [0, 0, 1, 1, 1]
    assert [request.count("this conversation changed code") for request in sent] == [0, 0, 0, 1, 1]
    assert all(item.kind != "stale_note" for item in example.api.review().items)


def install_plugin(folder):
    """From a copy of the repository's plugin files, as a user does from a clone."""
    for name in (".claude-plugin", "templates/claude"):
        shutil.copytree(REPO / name, folder / name)
    (folder / ".env").write_text("PRIVATE=1\n")
    for words in (("marketplace", "add", folder), ("install", "pensieve@pensieve")):
        subprocess.run([CLIENT, "plugin", *words], check=True, capture_output=True, timeout=120)


@pytest.mark.parametrize("ways", ["settings", "plugin", "settings and plugin"])
def test_each_event_reaches_the_model_once_and_a_script_is_not_nudged(
    example, server, claude, tmp_path, ways
):
    if "settings" in ways:
        example.run("install", "claude")
    if "plugin" in ways:
        install_plugin(tmp_path / "clone")
    server.script = a_hard_won_fix(example)
    claude("What is the retry schedule?", "--allowedTools", "Bash,Write")
    sent = json.dumps(server.requests[-1], ensure_ascii=False)
    assert sent.count(TITLE) == 1
    assert sent.count("A fixed five-minute interval") == 1
    assert sent.count("relay/worker.py::deliver") == 1
    assert sent.count("Pass exceptions through") == 1
    assert "Use the project's memory" in sent
    assert NUDGE not in sent
    assert len(server.requests) == 5


def test_the_plugins_wand_has_the_contents_and_its_budget(example, server, claude, tmp_path):
    example.run("install", "claude")
    install_plugin(tmp_path / "clone")
    task = {"description": "Look", "prompt": "Look around.", "run_in_background": False}
    files = sorted((example.root / "decisions").iterdir())[:6]
    server.script = [
        uses(("Agent", task | {"subagent_type": "pensieve:pensieve-wand"})),
        *(uses(("Read", {"file_path": str(file)})) for file in files),
        says("Done."),
    ]
    claude("Look around.")
    wand = [r for r in server.requests if "You brief a colleague" in json.dumps(r["system"])]
    refused = [bool(result.get("is_error")) for result in tool_results(wand[-1])]
    assert refused == [False] * 5 + [True]
    assert json.dumps(wand[0]["messages"]).count(TITLE) == 1


@pytest.fixture
def terminal(example, claude):
    """Runs tmux commands on a server of the test's own."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # A socket's path must be short.

        def tmux(*words):
            command = [TMUX, "-S", f"{folder}/socket", *words]
            return subprocess.run(command, cwd=example.path, capture_output=True, text=True).stdout

        yield tmux
        tmux("kill-server")


@pytest.mark.skipif(TMUX is None, reason="needs tmux; .ci/run installs it")
def test_an_interactive_run_is_asked_for_its_lesson_exactly_once(example, server, terminal, home):
    example.run("install", "claude")
    first_run_done = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
        "projects": {str(example.path): {"hasTrustDialogAccepted": True}},
    }
    (home / ".claude.json").write_text(json.dumps(first_run_done))
    turns = [*a_hard_won_fix(example), says("Nothing to keep."), says("Noted."), says("Last.")]
    server.script = [lambda request: turns.pop(0) if request.get("tools") else says("A title")]
    command = [str(CLIENT), "Mend it.", "--permission-mode=default", "--allowedTools=Bash,Write"]
    terminal("new-session", "-d", "-x", "150", "-y", "60", shlex.join(command))

    def answer(reply, prompt):
        until(lambda: reply in terminal("capture-pane", "-p"))
        terminal("send-keys", "-l", prompt)
        until(lambda: prompt in terminal("capture-pane", "-p"))
        terminal("send-keys", "Enter")

    answer("Nothing to keep.", "Mend the log too.")
    answer("Noted.", "Thanks.")
    until(lambda: "Last." in terminal("capture-pane", "-p"))
    last = [request for request in server.requests if request.get("tools")][-1]
    assert "Thanks." in json.dumps(last["messages"])
    assert json.dumps(last["messages"]).count(NUDGE) == 1
    (saved,) = home.glob(".claude/projects/*/*.jsonl")
    spoken = [
        step.text for step in transcript.read(saved) if isinstance(step, transcript.Utterance)
    ]
    assert spoken[:3] == ["Mend it.", "Done.", "Nothing to keep."]  # None of our own words.
    found = example.api.capture_all(engine="extractive").brief.messages
    assert [one.text for one in found[:3]] == spoken[:3]


@pytest.mark.parametrize("place", ["bare", "emoji", "moved"])
def test_the_guidance_goes_where_the_client_keeps_its_memory(
    example, server, claude, home, tmp_path, place
):
    folder = tmp_path / ("tree-😀" if place == "emoji" else "tree")
    if place == "bare":
        example.git("config", "user.name", "test")
        example.git("config", "user.email", "test@example.invalid")
        example.commit()
        example.git("clone", "-q", "--bare", ".", tmp_path / "bare.git")
        example.git("-C", tmp_path / "bare.git", "worktree", "add", "-q", folder)
    project = Project(folder)
    if place == "moved":
        settings = {"autoMemoryDirectory": str(home / "elsewhere")}
        project.code(".claude/settings.json", json.dumps(settings))
    project.run("install", "claude")
    claude("Hello", cwd=folder)
    assert "prefer invoking the `pensieve` skill" in json.dumps(server.requests[0])


def test_the_plugin_brings_only_its_own_files(claude, home, tmp_path):
    install_plugin(tmp_path / "clone")
    copied = {path.name for path in (home / ".claude/plugins").rglob("*")}
    assert {"SKILL.md", "learn.md"} <= copied
    assert ".env" not in copied


def test_the_engine_is_installed_and_keeps_a_gateways_model(example, server, claude, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_DEFAULT_SONNET_MODEL", "gateway-sonnet")
    server.script = [uses(("StructuredOutput", {"ready": True})), says("Done.")]
    assert example.api.install_engine("claude-code").engine == "claude-code"
    assert server.requests[0]["model"] == "gateway-sonnet"


@pytest.mark.parametrize(
    ("names", "start"),
    [
        ("AGENTS.md .claude/AGENTS.md api/AGENTS.md", "."),
        ("AGENTS.md CLAUDE.md api/CLAUDE.md", "."),
        ("AGENTS.md CLAUDE.local.md", "."),
        ("AGENTS.md api/CLAUDE.md", "."),
        ("AGENTS.md api/CLAUDE.md web/CLAUDE.md", "api"),
    ],
)
def test_pensieve_knows_which_instructions_the_client_loads(
    example, server, claude, monkeypatch, names, start
):
    for name in names.split():
        example.code(name, f"Marker ({name}).\n")
    claude("Hello", cwd=example.path / start)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(example.path / start))
    loaded = [name for name in names.split() if f"Marker ({name})" in json.dumps(server.requests)]
    assert list(filter(Instructions(example.path).include, names.split())) == loaded

"""`install` and `uninstall` for the agents other than Claude Code."""

import json
import tomllib

import pytest

from pensieve import InputError
from pensieve.install import json_text
from pensieve.install.clients import CLIENTS
from tests.install.test_claude_install import everything

SKILL = ".agents/skills/pensieve/SKILL.md"
JSON = [
    None,
    "{}",
    '\ufeff{\r\n\t"theme": "名",  "mcpServers": {}, "servers": {}, "hooks": {}\r\n}',
    '{"mcpServers":{"a":{"command":"a"}},"servers":{"a":{"url":"http://a/*"}},'
    '"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"lint"}]}]}}',
    '// Ours, "quoted".\n{\n  /* a, b */\n  "theme": "dark" // Not light, please.\n}\n',
    '{\n  "servers": {\n    // None yet.\n  },\n  "mcpServers": {"a": {},}, // Last.\n}\n',
]
TOML = [None, 'model = "名" # Ours', "[mcp_servers.a]\r\ncommand = 'a'\r\n\r\n"]


def parsed(project, name):
    text = project.read(f"../{name}").lstrip("\ufeff")
    return tomllib.loads(text) if name.endswith(".toml") else json.loads(json_text.strict(text))


@pytest.mark.parametrize("case", range(len(JSON)))
@pytest.mark.parametrize("agent", ["codex", "gemini", "cursor", "copilot", "opencode"])
def test_install_merges_is_safe_to_repeat_and_uninstall_restores_every_byte(project, agent, case):
    client = CLIENTS[agent]
    for name in client.files:
        if theirs := TOML[case % len(TOML)] if name.endswith(".toml") else JSON[case]:
            project.code(name, theirs)
    before = everything(project.path)
    planned = project.api.install_agent(agent, dry_run=True)
    assert everything(project.path) == before
    assert project.api.install_agent(agent).changes == planned.changes
    assert (project.path / SKILL).with_name("learn.md").exists()
    for server in client.servers:
        assert "mcp" in str(parsed(project, server.file)[server.key]["pensieve"])
    if client.toml_config:
        assert parsed(project, client.toml_config)["mcp_servers"]["pensieve"]["args"] == ["mcp"]
    for event in client.hooks.events if client.hooks else ():
        assert f"--agent {agent}" in str(parsed(project, client.hooks.file)["hooks"][event])
    assert project.api.install_agent(agent).changes == []
    project.api.uninstall_agent(agent)
    assert everything(project.path) == before


@pytest.mark.parametrize(
    ("agent", "name"),
    [("cursor", ".cursor/hooks.json"), ("copilot", ".github/hooks/pensieve.json")],
)
def test_a_hooks_file_has_its_version_and_keeps_the_users_hooks(project, agent, name):
    project.api.install_agent(agent)
    assert parsed(project, name)["version"] == 1
    theirs = '{"version": 1, "hooks": {"stop": [{"command": "lint"}], "Stop": [{"bash": "lint"}]}}'
    project.code(name, theirs)
    project.api.install_agent(agent)
    project.api.uninstall_agent(agent)
    assert project.read(f"../{name}") == theirs
    project.code(name, "{}")
    assert '"version": 1' in project.api.install_agent(agent).notices[0]


def released(command, timeout, **matchers):
    """The hooks as 0.2.0 wrote them."""
    hooks = {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}
    return {
        event: [{"matcher": matcher} | hooks if matcher else hooks]
        for event, matcher in matchers.items()
    }


RELEASED = {
    "claude": released(
        "pensieve hook ; exit 0",
        5,
        SessionStart="",
        SubagentStart="^(pensieve:)?pensieve-wand$",
        PostToolUse="Edit|Write|MultiEdit",
    ),
    "codex": released("pensieve hook --agent codex ; exit 0", 5, SessionStart="", Stop=""),
    "gemini": released(
        "pensieve hook --agent gemini ; exit 0",
        5_000,
        SessionStart="",
        AfterTool="^(replace|write_file|run_shell_command)$",
    ),
}


@pytest.mark.parametrize("agent", RELEASED)
def test_installing_again_gives_what_a_first_install_would(project, agent):
    name = CLIENTS[agent].hooks.file
    project.api.install_agent(agent)
    current = parsed(project, name)["hooks"]
    project.code(name, json.dumps({"hooks": RELEASED[agent]}, indent=2))
    project.api.install_agent(agent)
    assert parsed(project, name)["hooks"] == current


def test_a_plugin_that_the_user_has_edited_is_left(project):
    name = "../.opencode/plugins/pensieve.js"
    project.run("install", "opencode")
    project.replace(name, "20_000", "9_000")
    assert "Left" in project.run("uninstall", "opencode").stdout
    assert "9_000" in project.read(name)


def test_the_skill_stays_until_its_last_agent_goes(project):
    assert "+[mcp_servers.pensieve]" in project.run("install", "codex", "--dry-run").stdout
    for agent in ("claude", "codex", "cursor"):
        assert "learn this project" in project.run("install", agent).stdout
    assert "Kept the skill in .agents/ for Cursor." in project.run("uninstall", "codex").stdout
    project.run("uninstall", "claude")
    assert (project.path / SKILL).exists()
    project.run("uninstall", "cursor")
    assert [path.name for path in project.path.iterdir()] == [".pensieve"]


@pytest.mark.parametrize(
    ("agent", "name", "old", "new"),
    [
        ("cursor", ".cursor/mcp.json", '"mcp",', '"mcp", "--tag", "a",'),
        ("codex", ".codex/config.toml", '["mcp"]', '["mcp", "--tag", "a"]'),
        ("codex", ".codex/config.toml", "mcp:end", "mcp:end\n[mcp_servers.pensieve.env]\nA = 'b'"),
    ],
)
def test_a_server_that_the_user_has_changed_is_left(project, agent, name, old, new):
    project.api.install_agent(agent)
    project.replace(f"../{name}", old, new)
    edited = project.read(f"../{name}")
    for act in (project.api.install_agent, project.api.uninstall_agent):
        assert "Left the MCP server" in act(agent).notices[0]
        assert project.read(f"../{name}") == edited


def test_what_the_user_adds_after_installing_stays(project):
    name = "../.cursor/mcp.json"
    project.api.install_agent("cursor")
    project.replace(name, "\n    }\n", '\n    }, // Ours, too:\n    "a": {}\n')
    project.api.uninstall_agent("cursor")
    assert project.read(name) == '{\n  "mcpServers": {\n    // Ours, too:\n    "a": {}\n  }\n}\n'


def test_servers_that_are_listed_without_a_key_stay_visible(project):
    theirs = '{"a": {"command": "a"}}'
    project.code(".github/mcp.json", theirs)
    project.api.install_agent("copilot")
    assert list(parsed(project, ".github/mcp.json")) == ["a", "pensieve"]
    project.api.uninstall_agent("copilot")
    assert project.read("../.github/mcp.json") == theirs


@pytest.mark.parametrize(
    ("agent", "name", "text", "cause"),
    [
        ("gemini", ".gemini/settings.json", "{\n'a': 1}", "settings.json:2: not valid JSON"),
        ("gemini", ".gemini/settings.json", '{"mcpServers": []}', "must be an object"),
        ("cursor", ".cursor/mcp.json", "[]", "must hold a JSON object"),
        ("codex", ".codex/hooks.json", '{"hooks": {"Stop": {}}}', "must be a list"),
        ("codex", ".codex/config.toml", "model =", "not valid TOML"),
        ("codex", ".codex/config.toml", "mcp_servers = {}", "on one line"),
        ("codx", "README.md", "", "codex"),
    ],
)
def test_bad_input_is_named_and_nothing_is_changed(project, agent, name, text, cause):
    project.code(name, text)
    before = everything(project.path)
    with pytest.raises(InputError, match=cause):
        project.api.install_agent(agent)
    assert everything(project.path) == before


def test_an_agent_is_named_in_any_case(project):
    project.api.install_agent("Codex")
    assert project.api.install_agent("codex").changes == []
    assert project.api.uninstall_agent("CODEX").changes
    assert not (project.path / ".codex/hooks.json").exists()


def test_a_link_that_leaves_the_project_is_not_followed(project, home):
    (project.path / ".gemini").symlink_to(home)
    project.run("install", "gemini", code=2)
    assert list(home.iterdir()) == []

import json
import re

import pytest
import yaml

from tests.stored import END, HEADER, START
from tests.support import REPO

HOOKS = json.loads((REPO / "templates/claude/hooks.json").read_text("utf-8"))["hooks"]
SETTINGS = "../.claude/settings.json"
WAND = "../.claude/agent-memory/pensieve-wand/MEMORY.md"
THEIRS = [
    None,
    "{}",
    '{"hooks": {}}\n',
    '{\r\n\t"model": "opus",  "env": {"名": "值"}\r\n}',
    '{"hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[{"type":"command","command":"lint"}]}],'
    '"SessionStart":[]}}',
]


def everything(*folders):
    return {
        path: path.read_bytes()
        for folder in folders
        for path in folder.rglob("*")
        if path.is_file() and ".state" not in path.parts
    }


def auto_memory(home, project):
    return (
        home
        / ".claude/projects"
        / re.sub("[^A-Za-z0-9]", "-", str(project.path))
        / "memory/MEMORY.md"
    )


@pytest.mark.parametrize("theirs", THEIRS)
def test_install_merges_is_safe_to_repeat_and_uninstall_restores_every_byte(example, home, theirs):
    if theirs:
        example.write(SETTINGS, theirs)
        example.write(WAND, "- [mine](x.md) — no newline")
    before = everything(example.path, home)
    assert "+" in example.run("install", "claude", "--dry-run").stdout
    assert everything(example.path, home) == before
    example.run("install", "claude")
    settings = json.loads(example.read(SETTINGS))
    assert all("pensieve hook" in json.dumps(settings["hooks"][event]) for event in HOOKS)
    assert example.json("install", "claude")["changes"] == []
    example.run("uninstall", "claude")
    assert everything(example.path, home) == before


def test_user_and_local_installs(example, home):
    example.run("install", "claude", "--user")
    assert (home / ".claude/skills/pensieve/SKILL.md").exists()
    assert not (example.root / SETTINGS).exists()
    example.run("install", "claude", "--local")
    example.run("install", "claude")
    assert "Kept the skill" in example.run("uninstall", "claude", "--local").stdout
    assert not (example.path / ".claude/settings.local.json").exists()


def test_bad_settings_and_another_skill_are_left_alone(example):
    example.write(SETTINGS, "{,}")
    assert "settings.json:1" in example.run("install", "claude", code=2).stderr
    assert not (example.path / ".claude/agents").exists()
    example.write(SETTINGS, "{}")
    skill = example.code(".claude/skills/pensieve/SKILL.md", "Theirs.")
    example.run("install", "claude")
    example.run("uninstall", "claude")
    assert skill.read_text() == "Theirs."


def test_the_agents_frontmatter(project):
    project.run("install", "claude")
    header = yaml.safe_load(project.read("../.claude/agents/pensieve-wand.md").split("---")[1])
    assert (header["name"], header["model"], header["color"], header["memory"]) == (
        "pensieve-wand",
        "sonnet",
        "cyan",
        "project",
    )


def test_the_auto_memory_gets_a_line_and_the_agents_own_rows_count(example, home):
    example.run("route", "add", "kafka", "postgres-queue")
    assert not (example.path / ".claude").exists()
    assert not (home / ".claude").exists()
    own = "| hmac | decisions/hmac-signatures | Mine. |\n"
    example.write(WAND, own)
    example.run("install", "claude")
    assert "prefer invoking the `pensieve` skill." in auto_memory(home, example).read_text()
    example.run("route", "add", "ssrf", "egress-proxy")
    assert example.read(WAND) == own
    assert example.api.ask("hmac").system == 1


@pytest.mark.parametrize("command", ["install claude", "uninstall claude", "forget egress-proxy"])
@pytest.mark.parametrize(
    ("before", "among", "left"),
    [("", "", None), ("- Mine.\n\n", "- Ask first.\n", "- Ask first.\n- Mine.\n")],
)
def test_the_copy_of_the_routes_that_a_release_kept_is_removed(
    example, command, before, among, left
):
    rows = f"{HEADER}\n| ssrf | `decisions/egress-proxy` | Use the proxy. |"
    path = example.write(WAND, f"{before}{START}\n{rows}\n{among}{END}\n")
    rule = "# pensieve:merge:start\nMEMORY.md merge=union\n# pensieve:merge:end\n"
    path.with_name(".gitattributes").write_text(rule)
    example.run(*command.split())
    assert (path.read_text() if path.exists() else None) == left
    assert not path.with_name(".gitattributes").exists()


def test_a_worktree_shares_the_main_checkouts_auto_memory(example, home, tmp_path):
    example.commit()
    example.git("worktree", "add", "-q", tmp_path / "tree")
    example.run("--dir", tmp_path / "tree", "install", "claude")
    assert auto_memory(home, example).exists()


@pytest.mark.parametrize("theirs", ["# Ours\n", "# Ours", "# Ours\r\n\r\n"])
def test_agents_md(project, theirs):
    project.code("AGENTS.md", theirs)
    for _ in range(2):
        project.run("install", "agents-md")
    assert project.read("../AGENTS.md").count("pensieve contents") == 1
    project.run("uninstall", "agents-md")
    assert project.read("../AGENTS.md") == theirs


def test_agents_md_of_a_release_is_upgraded(project):
    block = (REPO / "templates/integrations/agents.0.2.0.md").read_text("utf-8")
    project.code(
        "AGENTS.md", f"<!-- pensieve:agents:start -->\n{block}<!-- pensieve:agents:end -->\n"
    )
    project.run("install", "agents-md")
    assert "pensieve contents" in project.read("../AGENTS.md")


def test_installing_again_upgrades_the_hooks_of_a_release(example):
    ours = [{"type": "command", "command": "pensieve hook 2>/dev/null || true", "timeout": 5}]
    theirs = {"matcher": "Edit", "hooks": [ours[0] | {"timeout": 9}]}
    earlier = {
        "SubagentStart": [{"matcher": "pensieve-wand", "hooks": ours}],
        "PreToolUse": [theirs],
    }
    example.write(SETTINGS, json.dumps({"hooks": earlier}))
    assert "nudge = false" in example.run("install", "claude").stdout
    theirs["hooks"][0]["command"] = HOOKS["Stop"][0]["hooks"][0]["command"]
    assert json.loads(example.read(SETTINGS))["hooks"] == HOOKS | {"PreToolUse": [theirs]}

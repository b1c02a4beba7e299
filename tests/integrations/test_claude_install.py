import json
import re

import pytest
import yaml

from pensieve.bank.templates import render

SETTINGS = "../.claude/settings.json"
WAND = "../.claude/agent-memory/pensieve-wand/MEMORY.md"
THEIRS = [
    None,
    "{}",
    '{"hooks": {}}\n',
    '{\r\n\t"model": "opus",  "env": {"名": "值"}\r\n}',
    '{"hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[{"type":"command","command":"lint"}]}],"SessionStart":[]}}',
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
    assert (
        "+" in example.run("install", "claude", "--dry-run").stdout
        and everything(example.path, home) == before
    )
    example.run("install", "claude")
    settings = json.loads(example.read(SETTINGS))
    assert all(
        "pensieve hook" in json.dumps(settings["hooks"][event])
        for event in json.loads(render("claude/hooks.json"))
    )
    assert example.json("install", "claude")["changes"] == []
    example.run("uninstall", "claude")
    assert everything(example.path, home) == before


def test_user_and_local_installs(example, home):
    example.run("install", "claude", "--user")
    assert (home / ".claude/skills/pensieve/SKILL.md").exists() and not (
        example.root / SETTINGS
    ).exists()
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


def test_the_agents_frontmatter():
    header = yaml.safe_load(render("claude/pensieve-wand.md").split("---")[1])
    assert (header["name"], header["model"], header["color"], header["memory"]) == (
        "pensieve-wand",
        "sonnet",
        "cyan",
        "project",
    )


def test_blocks_are_synced_once_installed_and_the_agents_rows_count(example, home):
    example.run("route", "add", "kafka", "postgres-queue")
    assert not (example.path / ".claude").exists() and not (home / ".claude").exists()
    example.write(WAND, "| hmac | decisions/hmac-signatures | Mine. |\n")
    example.run("install", "claude")
    assert "prefer invoking the `pensieve` skill." in auto_memory(home, example).read_text()
    example.run("route", "add", "ssrf", "egress-proxy")
    assert example.read(WAND).startswith("| hmac |") and "| ssrf |" in example.read(WAND)
    assert example.api.ask("hmac").system == 1
    example.replace("decisions/egress-proxy.md", "Workers reach", "We reach")
    example.hook(
        "PostToolUse",
        tool_name="Edit",
        tool_input={"file_path": str(example.root / "decisions/egress-proxy.md")},
    )
    assert "ssrf" not in example.read(WAND)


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
    assert project.read("../AGENTS.md").count("pensieve ask") == 1
    project.run("uninstall", "agents-md")
    assert project.read("../AGENTS.md") == theirs

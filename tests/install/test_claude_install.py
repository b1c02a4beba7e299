import json
import re

import pytest
import yaml

from pensieve.api.context import Context
from pensieve.bank.folder import Bank
from pensieve.bank.templates import render
from pensieve.install.claude import live_routes, memory_sync
from pensieve.routes.table import END, START
from pensieve.search.index import IndexNotReady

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
    assert all(
        "pensieve hook" in json.dumps(settings["hooks"][event])
        for event in json.loads(render("claude/hooks.json"))["hooks"]
    )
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
    assert not (example.path / ".claude").exists()
    assert not (home / ".claude").exists()
    example.write(WAND, "| hmac | decisions/hmac-signatures | Mine. |\n")
    example.run("install", "claude")
    assert "prefer invoking the `pensieve` skill." in auto_memory(home, example).read_text()
    example.run("route", "add", "ssrf", "egress-proxy")
    assert example.read(WAND).startswith("| hmac |")
    assert "| ssrf |" in example.read(WAND)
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


def test_installing_again_upgrades_the_hooks_of_a_release(example):
    ours = [{"type": "command", "command": "pensieve hook 2>/dev/null || true", "timeout": 5}]
    theirs = {"matcher": "Edit", "hooks": [ours[0] | {"timeout": 9}]}
    earlier = {
        "SubagentStart": [{"matcher": "pensieve-wand", "hooks": ours}],
        "PreToolUse": [theirs],
    }
    example.write(SETTINGS, json.dumps({"hooks": earlier}))
    assert "nudge = false" in example.run("install", "claude").stdout
    current = json.loads(render("claude/hooks.json"))["hooks"]
    theirs["hooks"][0]["command"] = current["Stop"][0]["hooks"][0]["command"]
    assert json.loads(example.read(SETTINGS))["hooks"] == current | {"PreToolUse": [theirs]}


@pytest.mark.parametrize("command", ["merge", "rebase"])
def test_routes_from_two_branches_meet_without_conflict(example, command):
    example.run("init")
    example.run("install", "claude")
    example.commit()
    for branch in ("ssrf", "proxy"):
        example.git("switch", "-qc", branch, "main")
        example.run("route", "add", branch, "egress-proxy")
        example.commit()
    example.git(command, "ssrf")
    assert example.read(WAND).count("| ssrf |") == 1
    assert example.read(WAND).count("| proxy |") == 1


def test_two_first_copies_merge_and_then_heal(example):
    example.run("init")
    example.commit()
    for branch in ("ssrf", "proxy"):
        example.git("switch", "-qc", branch, "main")
        example.write(WAND, f"- Noted on {branch}.\n")
        example.run("route", "add", branch, "egress-proxy")
        example.run("install", "claude")
        example.write(WAND, example.read(WAND) + f"- Later on {branch}.\n")
        example.commit()
    example.git("merge", "ssrf")
    example.hook("SessionStart")
    for line in (START, END, "| ssrf |", "| proxy |", "Noted on ssrf", "Later on proxy"):
        assert example.read(WAND).count(line) == 1


@pytest.mark.parametrize(
    "shape",
    [
        "{start}{rows}{end}- Mine.\n{start}{rows}{end}",
        "{start}{rows}{end}- Mine.\n{rows}{end}",
        "{start}{rows}- Mine.\n{start}{rows}{end}",
        "{start}{rows}{rows}{end}- Mine.\n",
    ],
)
def test_doubled_markers_and_rows_heal(example, shape):
    example.run("install", "claude")
    whole = example.read(WAND)
    rows = whole.removeprefix(f"{START}\n").removesuffix(f"{END}\n")
    example.write(WAND, shape.format(start=f"{START}\n", rows=rows, end=f"{END}\n"))
    memory_sync.after_change(Bank(example.root))
    assert example.read(WAND) == whole + "- Mine.\n"


def test_an_overtaken_route_leaves_the_agents_copy_even_if_a_hook_has_no_time(project, monkeypatch):
    project.note("sizes", "# Parts\n\nThe gasket size is nine.", created="2026-01-01")
    project.api.ask("What is the gasket size?", remember=True)
    project.run("install", "claude")
    assert "nine" in project.read(WAND)
    project.api.retain("The gasket size is now ten.")
    monkeypatch.setattr(live_routes, "_ALLOWANCE_SECONDS", -1)
    with pytest.raises(IndexNotReady):
        Context(Bank(project.root), hurried=True).read(memory_sync.in_a_hurry)
    project.run("hook", "--catch-up")
    assert "nine" not in project.read(WAND)

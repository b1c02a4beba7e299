from typing import TYPE_CHECKING, Annotated

from pensieve.api.display import count
from pensieve.api.installs import Installs
from pensieve.cli.options import Dir, DryRun, Found, Opened
from pensieve.cli.output import Console, Output
from pensieve.cli.spec import Arg, Opt

if TYPE_CHECKING:
    from pensieve.api.results import Plan

User = Annotated[bool, Opt("--user", "For all your projects, in ~/.claude.")]
Local = Annotated[bool, Opt("--local", "Hooks for you alone, in .claude/settings.local.json.")]


def claude(
    dir: Dir = None, user: User = False, local: Local = False, dry_run: DryRun = False
) -> Output:
    """Add the skill, the pensieve-wand agent and the hooks."""
    plan = Installs.at(dir, Console(dir)).install_agent("claude", user=user, local=local)
    return carry_out(plan, dry_run)


def codex(context: Found, dry_run: DryRun = False) -> Output:
    """Add the skill, the MCP server and the hooks to Codex."""
    return carry_out(Installs(context).install_agent("codex"), dry_run)


def gemini(context: Found, dry_run: DryRun = False) -> Output:
    """Add the skill, the MCP server and the hooks to Gemini CLI."""
    return carry_out(Installs(context).install_agent("gemini"), dry_run)


def cursor(context: Found, dry_run: DryRun = False) -> Output:
    """Add the skill, the MCP server and the hooks to Cursor."""
    return carry_out(Installs(context).install_agent("cursor"), dry_run)


def copilot(context: Found, dry_run: DryRun = False) -> Output:
    """Add the skill, the MCP server and the hooks to GitHub Copilot."""
    return carry_out(Installs(context).install_agent("copilot"), dry_run)


def opencode(context: Found, dry_run: DryRun = False) -> Output:
    """Add the skill, the MCP server and a plugin to OpenCode."""
    return carry_out(Installs(context).install_agent("opencode"), dry_run)


def git(
    context: Found,
    strict: Annotated[bool, Opt("--strict", "Block a commit when `check` finds problems.")] = False,
    sync: Annotated[bool, Opt("--sync", "Also run `pensieve sync` after each commit.")] = False,
    dry_run: DryRun = False,
) -> Output:
    """Add git hooks: check before a commit, re-index after a merge."""
    return carry_out(Installs(context).install_git(strict=strict, sync=sync), dry_run)


def ci(
    context: Found,
    source: Annotated[
        str | None,
        Opt("--source", "What pip installs Pensieve from, such as a git+https URL.", "SPEC"),
    ] = None,
    dry_run: DryRun = False,
) -> Output:
    """Add a GitHub Actions workflow that checks and refreshes."""
    return carry_out(Installs(context).install_ci(source), dry_run)


def agents_md(context: Found, dry_run: DryRun = False) -> Output:
    """Add a short block to AGENTS.md, for other coding agents."""
    return carry_out(Installs(context).install_agents_md(), dry_run)


def semantic(pensieve: Opened) -> Output:
    """Fetch an embedding model, and search by meaning too.

    The model suits the bank's language: 23 MB for English, 127 MB for any other.
    """
    result = pensieve.install_semantic()
    embedded = count(result.passages, "passage")
    return Output(result, f"Embeddings are on, by {result.model}. Embedded {embedded}.")


def engine(
    name: Annotated[str, Arg("extractive, anthropic, claude-code or openai.", "NAME")],
    dir: Dir = None,
    dry_run: DryRun = False,
) -> Output:
    """Try an engine, and make it yours in every project.

    The choice is saved in your own config folder. A bank's config can still name another.
    """
    plan = Installs.at(dir, Console(dir)).install_engine(name, probe=not dry_run)
    return carry_out(plan, dry_run)


def carry_out(plan: "Plan", dry_run: bool) -> Output:
    applied = plan.carry_out(dry_run)
    lines = [
        change.diff() if dry_run else f"{change.action.capitalize()} {change.name}"
        for change in plan.changes
    ]
    return Output(applied, "\n".join((lines or ["Nothing to change."]) + plan.notices))

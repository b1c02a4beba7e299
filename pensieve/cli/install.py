"""`install`: connecting the bank to another tool."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

from pensieve.api import installs
from pensieve.api.client import Pensieve
from pensieve.api.display import count
from pensieve.cli.options import Anywhere, DryRun, Found, Placed
from pensieve.cli.output import Output
from pensieve.cli.spec import Arg, Opt

if TYPE_CHECKING:
    from pensieve.api.results import Plan

User = Annotated[bool, Opt("For all your projects, in ~/.claude.")]
Local = Annotated[bool, Opt("Hooks for you alone, in .claude/settings.local.json.")]


def plain_command(tool: str, summary: str = "", *, undo: bool = False) -> Callable[..., Output]:
    """Return the command that installs a tool with no options of its own, or that undoes this."""
    plan = installs.uninstall if undo else installs.install

    def command(context: Found, dry_run: DryRun = False) -> Output:
        return carry_out(plan(context, tool), dry_run)

    command.__doc__ = summary or f"Remove what `install {tool}` added."
    if undo:  # The bank may be gone by then.
        command.__annotations__["context"] = Placed
    return command


codex = plain_command("codex", "Add the skill, the MCP server and the hooks to Codex.")
gemini = plain_command("gemini", "Add the skill, the MCP server and the hooks to Gemini CLI.")
cursor = plain_command("cursor", "Add the skill, the MCP server and the hooks to Cursor.")
copilot = plain_command("copilot", "Add the skill, the MCP server and the hooks to GitHub Copilot.")
opencode = plain_command("opencode", "Add the skill, the MCP server and a plugin to OpenCode.")
agents_md = plain_command("agents-md", "Add a short block to AGENTS.md, for other coding agents.")


def claude(
    context: Placed, user: User = False, local: Local = False, dry_run: DryRun = False
) -> Output:
    """Add the skill, the pensieve-wand agent and the hooks."""
    return carry_out(installs.install(context, "claude", user=user, local=local), dry_run)


def git(
    context: Found,
    strict: Annotated[bool, Opt("Block a commit when `check` finds problems.")] = False,
    sync: Annotated[bool, Opt("Also run `pensieve sync` after each commit.")] = False,
    dry_run: DryRun = False,
) -> Output:
    """Add git hooks: check before a commit, re-index after a merge."""
    return carry_out(installs.install(context, "git", strict=strict, sync=sync), dry_run)


def ci(
    context: Found,
    source: Annotated[
        str | None, Opt("What pip installs Pensieve from, such as a git+https URL.", "SPEC")
    ] = None,
    dry_run: DryRun = False,
) -> Output:
    """Add a GitHub Actions workflow that checks and refreshes."""
    return carry_out(installs.install(context, "ci", source=source), dry_run)


def semantic(context: Anywhere) -> Output:
    """Fetch an embedding model, and search by meaning too.

    The model suits the bank's language: 23 MB for English, 127 MB for any other.
    """
    result = Pensieve(context).install_semantic()
    embedded = count(result.passages, "passage")
    return Output(result, f"Embeddings are on, by {result.model}. Embedded {embedded}.")


def engine(
    context: Placed,
    name: Annotated[str, Arg("extractive, anthropic, claude-code or openai.")],
    dry_run: DryRun = False,
) -> Output:
    """Try an engine, and make it yours in every project.

    The choice is saved in your own config folder, and outranks a bank's config.
    """
    return carry_out(installs.install(context, "engine", name=name, probe=not dry_run), dry_run)


def carry_out(plan: "Plan", dry_run: bool) -> Output:
    """Apply a plan and list its changes or, in a dry run, only show them."""
    applied = plan.carry_out(dry_run)
    lines = [
        change.diff() if dry_run else f"{change.action.capitalize()} {change.name}"
        for change in plan.changes
    ]
    return Output(applied, "\n".join((lines or ["Nothing to change."]) + plan.notices))

"""`uninstall`: undoing an `install`."""

from collections.abc import Callable

from pensieve.api import installs
from pensieve.api.client import Pensieve
from pensieve.cli.install import Local, User, carry_out
from pensieve.cli.options import Anywhere, DryRun, Placed
from pensieve.cli.output import Output


def _command(tool: str, summary: str = "") -> Callable[..., Output]:
    """Return the command for a tool that has no options of its own."""

    def uninstall(context: Placed, dry_run: DryRun = False) -> Output:
        return carry_out(installs.uninstall(context, tool), dry_run)

    uninstall.__doc__ = summary or f"Remove what `install {tool}` added."
    return uninstall


codex = _command("codex")
gemini = _command("gemini")
cursor = _command("cursor")
copilot = _command("copilot")
opencode = _command("opencode")
git = _command("git", "Remove Pensieve's part of the git hooks.")
ci = _command("ci", "Remove the workflow, unless you have edited it.")
agents_md = _command("agents-md", "Remove the block from AGENTS.md.")
engine = _command("engine", "Remove your choice of engine.")


def claude(
    context: Placed, user: User = False, local: Local = False, dry_run: DryRun = False
) -> Output:
    """Remove what `install claude` added."""
    return carry_out(installs.uninstall(context, "claude", user=user, local=local), dry_run)


def semantic(context: Anywhere) -> Output:
    """Search by words alone again."""
    result = Pensieve(context).uninstall_semantic()
    return Output(result, "Embeddings are off. The model stays in your cache.")

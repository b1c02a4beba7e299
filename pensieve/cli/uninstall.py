"""`uninstall`: undoing an `install`."""

from functools import partial

from pensieve.api import installs
from pensieve.api.client import Pensieve
from pensieve.cli.install import Local, User, carry_out, plain_command
from pensieve.cli.options import Anywhere, DryRun, Placed
from pensieve.cli.output import Output

_undoing = partial(plain_command, undo=True)

codex = _undoing("codex")
gemini = _undoing("gemini")
cursor = _undoing("cursor")
copilot = _undoing("copilot")
opencode = _undoing("opencode")
git = _undoing("git", "Remove Pensieve's part of the git hooks.")
ci = _undoing("ci", "Remove the workflow, unless you have edited it.")
agents_md = _undoing("agents-md", "Remove the block from AGENTS.md.")
engine = _undoing("engine", "Remove your choice of engine.")


def claude(
    context: Placed, user: User = False, local: Local = False, dry_run: DryRun = False
) -> Output:
    """Remove what `install claude` added."""
    return carry_out(installs.uninstall(context, "claude", user=user, local=local), dry_run)


def semantic(context: Anywhere) -> Output:
    """Search by words alone again."""
    result = Pensieve(context).uninstall_semantic()
    return Output(result, "Embeddings are off. The model stays in your cache.")

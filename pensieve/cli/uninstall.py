from pensieve.cli.install import Local, User, carry_out
from pensieve.cli.options import Dir, DryRun, Opened
from pensieve.cli.output import Console, Output
from pensieve.install import agents_md as agents_file
from pensieve.install import git_hooks, workflow
from pensieve.install.claude import setup
from pensieve.upkeep.setup import place


def claude(
    dir: Dir = None, user: User = False, local: Local = False, dry_run: DryRun = False
) -> Output:
    """Remove the skill, the agent, the hooks and the synced blocks."""
    return carry_out(setup.uninstall(place(dir, Console(dir)), user=user, local=local), dry_run)


def git(dir: Dir = None, dry_run: DryRun = False) -> Output:
    """Remove Pensieve's part of the git hooks."""
    return carry_out(git_hooks.uninstall(place(dir, Console(dir))), dry_run)


def ci(dir: Dir = None, dry_run: DryRun = False) -> Output:
    """Remove the workflow, unless you have edited it."""
    return carry_out(workflow.uninstall(place(dir, Console(dir))), dry_run)


def agents_md(dir: Dir = None, dry_run: DryRun = False) -> Output:
    """Remove the block from AGENTS.md."""
    return carry_out(agents_file.uninstall(place(dir, Console(dir))), dry_run)


def semantic(pensieve: Opened) -> Output:
    """Search by words alone again."""
    return Output(
        pensieve.uninstall_semantic(), "Embeddings are off. The model stays in your cache."
    )

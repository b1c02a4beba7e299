from pensieve.api.installs import Installs
from pensieve.cli.install import Local, User, carry_out
from pensieve.cli.options import Dir, DryRun, Opened
from pensieve.cli.output import Console, Output


def claude(
    dir: Dir = None, user: User = False, local: Local = False, dry_run: DryRun = False
) -> Output:
    """Remove what `install claude` added."""
    plan = Installs.at(dir, Console(dir)).uninstall_agent("claude", user=user, local=local)
    return carry_out(plan, dry_run)


def codex(dir: Dir = None, dry_run: DryRun = False) -> Output:
    """Remove what `install codex` added."""
    return carry_out(Installs.at(dir, Console(dir)).uninstall_agent("codex"), dry_run)


def gemini(dir: Dir = None, dry_run: DryRun = False) -> Output:
    """Remove what `install gemini` added."""
    return carry_out(Installs.at(dir, Console(dir)).uninstall_agent("gemini"), dry_run)


def cursor(dir: Dir = None, dry_run: DryRun = False) -> Output:
    """Remove what `install cursor` added."""
    return carry_out(Installs.at(dir, Console(dir)).uninstall_agent("cursor"), dry_run)


def copilot(dir: Dir = None, dry_run: DryRun = False) -> Output:
    """Remove what `install copilot` added."""
    return carry_out(Installs.at(dir, Console(dir)).uninstall_agent("copilot"), dry_run)


def opencode(dir: Dir = None, dry_run: DryRun = False) -> Output:
    """Remove what `install opencode` added."""
    return carry_out(Installs.at(dir, Console(dir)).uninstall_agent("opencode"), dry_run)


def git(dir: Dir = None, dry_run: DryRun = False) -> Output:
    """Remove Pensieve's part of the git hooks."""
    return carry_out(Installs.at(dir, Console(dir)).uninstall_git(), dry_run)


def ci(dir: Dir = None, dry_run: DryRun = False) -> Output:
    """Remove the workflow, unless you have edited it."""
    return carry_out(Installs.at(dir, Console(dir)).uninstall_ci(), dry_run)


def agents_md(dir: Dir = None, dry_run: DryRun = False) -> Output:
    """Remove the block from AGENTS.md."""
    return carry_out(Installs.at(dir, Console(dir)).uninstall_agents_md(), dry_run)


def semantic(pensieve: Opened) -> Output:
    """Search by words alone again."""
    return Output(
        pensieve.uninstall_semantic(), "Embeddings are off. The model stays in your cache."
    )


def engine(dir: Dir = None, dry_run: DryRun = False) -> Output:
    """Remove your choice of engine."""
    return carry_out(Installs.at(dir, Console(dir)).uninstall_engine(), dry_run)

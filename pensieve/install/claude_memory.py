"""Claude Code's own memory files: a line of guidance in its auto-memory, and the wand's file."""

import json
from contextlib import suppress
from pathlib import Path

from pensieve.answer.routes import table
from pensieve.bank import files, git, templates, user_folders
from pensieve.bank.folder import PLUGIN_MEMORY, WAND_MEMORY, Bank
from pensieve.bank.gate import is_inside
from pensieve.bank.git import git_root
from pensieve.errors import PensieveError
from pensieve.formats import conflicts
from pensieve.install.plan import Plan, block_in, with_block

_GUIDANCE = ("<!-- pensieve:auto-memory:start -->", "<!-- pensieve:auto-memory:end -->")
_ROUTES = (table.START, table.END)
_MERGE_RULE = ("# pensieve:merge:start", "# pensieve:merge:end")


def set_guidance(plan: Plan, *, is_wanted: bool) -> None:
    """Plan to add the line of guidance to the auto-memory, or to remove it."""
    settings = _settings_that_move_memory(plan.project)
    if settings and _is_committed(settings, plan.project):
        plan.notices.append(
            f"Left the auto-memory alone: .claude/{settings.name} names its folder, and that file "
            "is committed, so the choice may not be yours."
        )
    elif path := _auto_memory(plan.project, settings):
        guidance = templates.render("claude/auto-memory.md") if is_wanted else None
        plan.block(path, _GUIDANCE, guidance)
    _remove_copied_routes(plan)


def drop_copied_routes(bank: Bank) -> None:
    """Remove the copy of the routes that 0.2.0 kept for the wand. It may hold forgotten words."""
    try:
        plan = Plan(bank.project)
        _remove_copied_routes(plan)
        plan.apply()
    except (PensieveError, OSError) as error:
        bank.warn(f"An old copy of the routes was not removed: {error}")


def _remove_copied_routes(plan: Plan) -> None:
    """Plan to remove the block of routes from the wand's MEMORY.md. The wand's own lines stay."""
    for folder in (WAND_MEMORY, PLUGIN_MEMORY):
        path = plan.project / folder / "MEMORY.md"
        text = table.healed(plan.text(path)) if path.exists() else ""
        if block := conflicts.side(files.normalise(block_in(text, _ROUTES))):
            ours = {"", *table.HEADER, *(route.row() for route in table.parse(block))}
            own = [line for line in block.split("\n") if line.strip() not in ours]
            rest = with_block(text, _ROUTES, None)
            plan.set(path, files.line_end(text).join([*own, rest]) or None)
            plan.block(path.with_name(".gitattributes"), _MERGE_RULE, None)


def _is_committed(settings: Path, project: Path) -> bool:
    """Whether a clone would bring a settings file: git tracks it, or the link that is its folder."""
    top = git_root(project)
    brought = settings.parent if settings.parent.is_symlink() else settings
    return top is not None and git.is_tracked(top, brought)


def _memory_setting(settings: Path) -> Path | None:
    """Return the auto-memory folder that a settings file names, or None."""
    with suppress(files.Unreadable, ValueError, KeyError, TypeError, RuntimeError):
        return Path(json.loads(files.read(settings).raw)["autoMemoryDirectory"]).expanduser()
    return None


def _settings_that_move_memory(project: Path) -> Path | None:
    """Return the project's settings file that names a folder for the auto-memory, or None."""
    candidates = (project / ".claude" / name for name in ("settings.local.json", "settings.json"))
    return next((settings for settings in candidates if _memory_setting(settings)), None)


def _auto_memory(project: Path, settings: Path | None) -> Path | None:
    """Return the MEMORY.md that Claude Code loads into every conversation in this project."""
    if settings and (folder := _memory_setting(settings)):
        allowed = is_inside(folder, Path.home()) or is_inside(folder, project)
        return folder / "MEMORY.md" if folder.is_absolute() and allowed else None
    if folder := _memory_setting(user_folders.claude() / "settings.json"):
        return folder / "MEMORY.md" if folder.is_absolute() else None
    key = user_folders.claude_key(_main_checkout(project))
    projects = user_folders.claude() / "projects"
    if len(key) <= user_folders.LONGEST_CLAUDE_KEY:
        return projects / key / "memory/MEMORY.md"
    # Claude Code cuts a long key short, and appends a hash of its own.
    made = list(projects.glob(f"{key[: user_folders.LONGEST_CLAUDE_KEY]}*"))
    return made[0] / "memory/MEMORY.md" if len(made) == 1 else None


def _main_checkout(project: Path) -> Path:
    """Return the project's checkout or, for a worktree, its main repository, which may be bare."""
    top = git_root(project) or project
    common = git.common_folder(top)
    if common == git.git_folder(top).resolve():
        return top
    return common.parent if common.name == ".git" else common

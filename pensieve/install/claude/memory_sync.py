"""Keeping Pensieve's marked blocks in Claude Code's memory files up to date."""

from collections.abc import Sequence
from pathlib import Path

from pensieve.ask import standing
from pensieve.bank import git, templates
from pensieve.bank.folder import WAND_MEMORY, Bank
from pensieve.errors import PensieveError
from pensieve.install.claude import live_routes, places, route_block
from pensieve.install.plan import Plan, block_in
from pensieve.routes import store, table
from pensieve.routes.table import Route
from pensieve.search import audience, graph_file
from pensieve.search.index import IndexNotReady
from pensieve.search.view import View, open_view

_AUTO_MARKERS = ("<!-- pensieve:auto-memory:start -->", "<!-- pensieve:auto-memory:end -->")
_ATTRIBUTES = ".gitattributes"
_ATTRIBUTE_MARKERS = ("# pensieve:merge:start", "# pensieve:merge:end")


def after_change(bank: Bank) -> None:
    """Sync the memory files if Pensieve is installed in Claude Code. A failure only warns."""
    if places.wand_memories(bank.project):
        try:
            with open_view(bank, bank.default_scope()) as view:
                sync(view)
        except (PensieveError, OSError) as error:
            bank.warn(f"Claude Code's memory files were not updated: {error}")


def sync(view: View) -> None:
    """Update the memory files after a change, even if the installation only came with a clone."""
    if places.wand_memories(view.bank.project):
        _write(view, standing.live(view))


def in_a_hurry(view: View) -> None:
    """Sync from a hook. Raises IndexNotReady, writing nothing, if the routes take too long."""
    if places.wand_memories(view.bank.project):
        routes, is_whole = live_routes.in_a_hurry(view)
        if not is_whole:
            raise IndexNotReady("The routes are being judged.")
        _write(view, routes)
    graph_file.keep(view)


def add_blocks(plan: Plan, view: View) -> None:
    """Plan the memory blocks for `install`. Unlike a sync, this is the user's explicit request."""
    if settings := _committed_memory_setting(plan.project):
        plan.notices.append(
            f"Left the auto-memory alone: .claude/{settings.name} names its folder, and that file "
            "is committed, so the choice may not be yours."
        )
    elif auto_memory := places.auto_memory(plan.project):
        _add_guidance(plan, auto_memory)
    _add_routes(plan, view, plan.project / WAND_MEMORY, standing.live(view))
    _merge_by_union(plan, plan.project / WAND_MEMORY)


def remove_blocks(plan: Plan) -> None:
    auto_memory = places.auto_memory(plan.project)
    if auto_memory and not _committed_memory_setting(plan.project):
        plan.block(auto_memory, _AUTO_MARKERS, None)
    path = plan.project / WAND_MEMORY / store.FILE
    plan.block(path, route_block.MARKERS, None, table.healed(plan.text(path)))
    plan.block(path.with_name(_ATTRIBUTES), _ATTRIBUTE_MARKERS, None)


def _write(view: View, routes: Sequence[Route]) -> None:
    project = view.bank.project
    plan = Plan(project)
    if auto_memory := _invited_auto_memory(plan):
        _add_guidance(plan, auto_memory)
    for folder in places.wand_memories(project):
        _add_routes(plan, view, folder, routes)
        if any(change.path.parent == folder for change in plan.changes):
            _merge_by_union(plan, folder)
    plan.apply()


def _invited_auto_memory(plan: Plan) -> Path | None:
    """Return the auto-memory file if `install --user` applies and has not yet added its block.

    Returns None if the project's settings move the auto-memory.
    """
    if not places.is_installed_for_user():
        return None
    path = places.auto_memory(plan.project)
    if path is None or places.settings_that_move_memory(plan.project):
        return None
    return None if block_in(plan.text(path), _AUTO_MARKERS) else path


def _committed_memory_setting(project: Path) -> Path | None:
    """Return the settings file that moves the auto-memory, if git tracks it."""
    settings, top = places.settings_that_move_memory(project), git.git_root(project)
    if top is None or settings is None:
        return None
    brought = settings.parent if settings.parent.is_symlink() else settings
    return settings if git.is_tracked(top, brought) else None


def _add_guidance(plan: Plan, auto_memory: Path) -> None:
    plan.block(auto_memory, _AUTO_MARKERS, templates.render("claude/auto-memory.md"))


def _add_routes(plan: Plan, view: View, folder: Path, routes: Sequence[Route]) -> None:
    path = folder / store.FILE
    copied = _shareable(view, path, [route for route in routes if route.file == store.FILE])
    text = table.healed(plan.text(path))
    plan.block(path, route_block.MARKERS, route_block.body(text, copied), text)


def _shareable(view: View, path: Path, routes: list[Route]) -> list[Route]:
    """Return the routes that may be copied to `path`, which git may track but not the bank."""
    bank, target = view.bank, path.relative_to(view.bank.project).as_posix()
    if not routes or audience.is_wider(bank, target, than=bank.project_path(store.FILE)):
        return []
    shown = audience.Audience(view, target).view
    return [route for route in routes if shown.get(route.entry)]


def _merge_by_union(plan: Plan, folder: Path) -> None:
    """Plan a union merge rule for MEMORY.md, since branches that add routes edit the same lines."""
    plan.block(folder / _ATTRIBUTES, _ATTRIBUTE_MARKERS, f"{store.FILE} merge=union")

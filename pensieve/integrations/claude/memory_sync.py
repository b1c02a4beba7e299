"""Keeping Pensieve's marked blocks in Claude Code's two memory files up to date."""

from pathlib import Path

from pensieve.bank import conflicts, files, git, templates
from pensieve.bank.folder import WAND_MEMORY, Bank
from pensieve.errors import PensieveError
from pensieve.integrations.changes import Plan, block_in, with_block
from pensieve.integrations.claude import places
from pensieve.routes import store, table
from pensieve.search.view import View, open_view

_AUTO_MARKERS = ("<!-- pensieve:auto-memory:start -->", "<!-- pensieve:auto-memory:end -->")
_ROUTE_MARKERS = (table.START, table.END)


def after_change(bank: Bank) -> None:
    """Sync, if Pensieve is installed in Claude Code. The change that led here stands even if this fails."""
    if places.is_installed(bank.project):
        try:
            with open_view(bank, bank.default_scope()) as view:
                sync(view)
        except (PensieveError, OSError) as error:
            bank.warn(f"Claude Code's memory files were not updated: {error}")


def sync(view: View) -> None:
    """What follows any change to the bank, even where only a clone says that we are installed."""
    plan = Plan(view.bank.project)
    if auto_memory := _invited_auto_memory(plan):
        _add_guidance(plan, auto_memory)
    _add_routes(plan, view)
    plan.apply()


def add_blocks(plan: Plan, view: View) -> None:
    """What `install` does, which is the user's own wish."""
    if _memory_is_moved_by_the_repository(plan.project):
        plan.notices.append(
            f"Left the auto-memory alone: {places.LOCAL_SETTINGS} names its folder, and that file "
            "is committed, so the choice may not be yours."
        )
    elif auto_memory := places.auto_memory(plan.project):
        _add_guidance(plan, auto_memory)
    _add_routes(plan, view)


def remove_blocks(plan: Plan) -> None:
    auto_memory = places.auto_memory(plan.project)
    if auto_memory and not _memory_is_moved_by_the_repository(plan.project):
        plan.block(auto_memory, _AUTO_MARKERS, None)
    plan.block(plan.project / WAND_MEMORY / store.FILE, _ROUTE_MARKERS, None)


def _invited_auto_memory(plan: Plan) -> Path | None:
    """An auto-memory that `install --user` has yet to reach, unless the project chose its place."""
    if not places.is_installed_for_user():
        return None
    path = places.auto_memory(plan.project)
    if path is None or places.memory_setting(plan.project / places.LOCAL_SETTINGS):
        return None
    return None if block_in(plan.text(path), _AUTO_MARKERS) else path


def _memory_is_moved_by_the_repository(project: Path) -> bool:
    settings = project / places.LOCAL_SETTINGS
    top = git.git_root(project)
    if top is None or not places.memory_setting(settings):
        return False
    return git.is_tracked(top, settings.parent if settings.parent.is_symlink() else settings)


def _add_guidance(plan: Plan, auto_memory: Path) -> None:
    plan.block(auto_memory, _AUTO_MARKERS, templates.render("claude/auto-memory.md"))


def _add_routes(plan: Plan, view: View) -> None:
    path = plan.project / WAND_MEMORY / store.FILE
    rows = [
        route.row()
        for route, state, _ in store.listed(view)
        if state == store.LIVE and route.file == store.FILE
    ]
    own = files.normalise(plan.text(path))
    added = _added_by_hand(block_in(own, _ROUTE_MARKERS))

    def body() -> str:
        return "\n".join([*table.HEADER, *rows, *added])

    while rows and not table.fits(with_block(own, _ROUTE_MARKERS, body())):
        rows.pop()
    plan.block(path, _ROUTE_MARKERS, body())


def _added_by_hand(block: str) -> list[str]:
    """The lines of the routes block that are not in the form in which Pensieve writes a row."""
    block = conflicts.side(block)
    ours = {"", *table.HEADER, *(route.row() for route in table.parse(block))}
    return [line for line in block.split("\n") if line.strip() not in ours]

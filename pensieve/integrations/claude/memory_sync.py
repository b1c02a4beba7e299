"""Keeping Pensieve's marked blocks in Claude Code's two memory files up to date."""

from pensieve.bank import files, templates
from pensieve.bank.folder import WAND_MEMORY, Bank
from pensieve.errors import PensieveError
from pensieve.integrations.changes import Plan, with_block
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
    plan = Plan(view.bank.project)
    add_blocks(plan, view)
    plan.apply()


def add_blocks(plan: Plan, view: View) -> None:
    if auto_memory := places.auto_memory(plan.project):
        plan.block(auto_memory, _AUTO_MARKERS, templates.render("claude/auto-memory.md"))
    path = plan.project / WAND_MEMORY / store.FILE
    rows = [
        route.row()
        for route, state, _ in store.listed(view)
        if state == store.LIVE and route.file == store.FILE
    ]
    own = files.normalise(plan.text(path))
    while rows and not table.fits(
        with_block(own, _ROUTE_MARKERS, "\n".join([*table.HEADER, *rows]))
    ):
        rows.pop()
    plan.block(path, _ROUTE_MARKERS, "\n".join([*table.HEADER, *rows]))


def remove_blocks(plan: Plan) -> None:
    if auto_memory := places.auto_memory(plan.project):
        plan.block(auto_memory, _AUTO_MARKERS, None)
    plan.block(plan.project / WAND_MEMORY / store.FILE, _ROUTE_MARKERS, None)

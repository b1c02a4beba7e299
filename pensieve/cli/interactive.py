"""`review --interactive`: each sentence beside its diff, and one key to settle it."""

from contextlib import suppress

import typer
from rich.console import Console
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from pensieve.api.client import Pensieve
from pensieve.api.context import Context
from pensieve.api.display import printable
from pensieve.api.notes import edit_in_place
from pensieve.api.results import Item
from pensieve.cli import editor
from pensieve.errors import InputError, PensieveError

_CHOICES = {
    "stale_note": ("keep", "edit", "retire", "skip", "quit"),
    "due": ("keep", "edit", "retire", "skip", "quit"),
    "stale_model": ("keep", "edit", "skip", "quit"),
    "broken_citation": ("skip", "quit"),
}


def walk(context: Context, items: list[Item]) -> None:
    """Show each item that a key can settle, until it is settled or skipped."""
    console, ids = Console(), [item.id for item in items if item.kind in _CHOICES]
    for number, id in enumerate(ids, 1):
        choice = ""
        while choice not in ("skip", "retire") and (item := _unsettled(context, id)):
            console.rule(Text(f"{number} of {len(ids)}: {printable(id)}", "bold"))
            console.print(_side_by_side(item))
            try:
                choice = _chosen(console, _CHOICES.get(item.kind, ("skip", "quit")))
                _carry_out(context, item, choice)
            except EOFError:  # Ctrl-D, at any prompt.
                console.print(choice := "quit")
            except PensieveError as error:
                console.print(Text(printable(str(error)), "red"))
            if choice == "quit":
                return


def _unsettled(context: Context, id: str) -> Item | None:
    """Return what is left to review in a note. An editor may have retired or deleted it."""
    with suppress(InputError):
        return next(iter(Pensieve(context).review(id).items), None)
    return None


def _side_by_side(item: Item) -> Table:
    table = Table(show_header=False, show_lines=True, expand=True)
    table.add_column(ratio=2, overflow="fold")
    table.add_column(ratio=3)
    for one in item.evidence:
        why = Text(printable(one.why and f"It {one.why}.") or printable(item.why), "dim")
        change = printable(one.diff or one.code)
        diff = Syntax(change, "diff" if one.diff else "text", theme="ansi_dark", word_wrap=True)
        table.add_row(Text.assemble(printable(one.text), "\n\n", why), diff)
    if not item.evidence:
        table.add_row(Text(printable(item.why)))
    return table


def _chosen(console: Console, choices: tuple[str, ...]) -> str:
    by_key = {choice[0]: choice for choice in choices}
    console.print("  ".join(f"[bold cyan]{one[0]}[/]{one[1:]}" for one in choices), end=" > ")
    while (key := typer.getchar().lower()) not in by_key:
        console.bell()
    console.print(by_key[key])
    return by_key[key]


def _carry_out(context: Context, item: Item, choice: str) -> None:
    bank = Pensieve(context)
    if choice == "retire":
        bank.notes.retire(item.id)
    elif choice == "keep" and item.kind == "due":
        bank.notes.promote(item.id)
    elif choice == "keep":
        bank.confirm(item.id)
    elif choice == "edit" and item.kind == "stale_model":
        bank.notes.replace(item.id, input("Replace: "), input("With: "))
    elif choice == "edit":
        edit_in_place(context, item.id, editor.open_note)

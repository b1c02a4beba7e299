"""Reading notes by name, for `Pensieve.read` and for the front ends, which forgive a bad name."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pensieve.api.context import Context
from pensieve.text.question import checked

if TYPE_CHECKING:
    from pensieve.answer.contents.reading import ShortNote


def what_there_is(
    context: Context, names: Sequence[str], *, all_or_none: bool = False
) -> "tuple[list[ShortNote], str]":
    """Return the notes of the good names, and what is wrong with the others."""
    from pensieve.answer.contents import reading

    wanted = [checked(name, "name") for name in names]
    return context.read_each(lambda views: reading.read(views, wanted, all_or_none=all_or_none))

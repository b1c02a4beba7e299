"""What an agent is told when a conversation starts: a few words of guidance, and the contents."""

from collections.abc import Sequence

from pensieve.answer.contents import listing
from pensieve.bank import templates
from pensieve.search.view import View


def text(views: Sequence[View]) -> str:
    """Return the opening for the project's bank, if it has one, and the user's layers."""
    parts = []
    if not views[0].bank.absence:
        parts.append(templates.render("reminders/opening.txt").strip())
    if views[1:]:
        parts.append(templates.render("reminders/layers.txt").strip())
    return "\n".join([*parts, listing.contents(views).text])


def without_contents() -> str:
    """Return the opening for a bank that could not be indexed in time."""
    return templates.render("reminders/not-indexed.txt").strip()

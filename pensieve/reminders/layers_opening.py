"""What an agent is told of the user's layers when a conversation starts."""

from pensieve.bank import templates
from pensieve.bank.layer_list import PERSONAL
from pensieve.code import verdicts
from pensieve.reminders.context_text import quoted_from
from pensieve.search.view import View
from pensieve.text.escape import one_line
from pensieve.text.sentences import shorten

_RULES, _RULE_CHARS = 8, 200


def text(view: View) -> str:
    """Return a line on the layers, and the user's own standing rules."""
    name = "layers-alone" if view.bank.absence else "layers"
    lines = [templates.render(f"reminders/{name}.txt", banks=", ".join(view.layers)).strip()]
    if rules := _standing_rules(view):
        lines += [f"{quoted_from(PERSONAL)}:", *rules]
    return "\n".join(lines)


def _standing_rules(view: View) -> list[str]:
    """Return the newest personal maxims. A prompt seldom has the words of a preference.

    One with `paths` waits for an edit there.
    """
    personal = view.layers.get(PERSONAL)
    if personal is None:
        return []
    narrow = set(personal.declaring_paths())
    maxims = [note for note in personal.notes(["maxim"]) if note not in narrow and not note.label]
    maxims.sort(key=lambda note: note.date, reverse=True)
    lines = []
    for note in maxims[:_RULES]:
        if not verdicts.of_note(personal, note):
            said = note.lead if note.lead.startswith(note.title) else f"{note.title}: {note.lead}"
            lines.append(f"- {shorten(one_line(said), _RULE_CHARS)} (`{PERSONAL}:{note.id}`)")
    if more := len(maxims) - len(lines):
        lines.append(f"- {more} more in `pensieve note list --personal --type maxim`")
    return lines

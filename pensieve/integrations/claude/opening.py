"""What Claude, or the wand, is told as a conversation starts."""

from collections.abc import Iterable

from pensieve.api.client import Pensieve
from pensieve.api.context import Context
from pensieve.bank import templates
from pensieve.integrations.claude import live_routes
from pensieve.integrations.claude.telling import QUOTED, Instructions
from pensieve.routes import store, table
from pensieve.search.view import View
from pensieve.text.sentences import count, shorten

_WAND_CHARS = 9_500  # Claude Code takes 10,000.
_MODELS, _TOPICS = 6, 8
_MODEL_CHARS, _TOPIC_CHARS = 100, 50


def text(context: Context, *, for_wand: bool) -> str:
    """The wand answers from the routing table. Claude needs only to know that there is one."""
    models = [
        f"- model `{model.id}` ({model.state}): {shorten(model.source_query, _MODEL_CHARS)}"
        for model in Pensieve(context).models.list()
        if model.source_query
    ]
    if for_wand:
        rows = context.read(_rows)
        header = table.HEADER if rows else ()
        quoted = [*models, *header, *rows]
        return _within([f"{QUOTED}:", *quoted], _WAND_CHARS) if quoted else ""
    quoted = models[:_MODELS]
    if len(models) > _MODELS:
        quoted.append(f"- {len(models) - _MODELS} more in `pensieve model list`")
    quoted += context.read(_topics)
    guidance = templates.render("claude/session-start.txt").strip()
    return "\n".join([guidance, f"{QUOTED}:", *quoted]) if quoted else guidance


def _rows(view: View) -> list[str]:
    judged, _ = live_routes.in_a_hurry(view)
    return [route.row() for route in judged]


def _topics(view: View) -> list[str]:
    """Keywords alone. They hold even if a newer note has overtaken their route."""
    instructions = Instructions(view.bank.project)
    topics = []
    for route, state, note in store.listed(view, judge=False):
        if note and state == store.LIVE and not route.slow:
            if not instructions.include(view.bank.project_path(note.path)):
                topics.append(shorten(route.keywords[0], _TOPIC_CHARS))
    if not topics:
        return []
    return [f"- {count(len(topics), 'route')}, such as: {'; '.join(topics[:_TOPICS])}"]


def _within(lines: Iterable[str], limit: int) -> str:
    """As many whole lines as fit."""
    kept = []
    for line in lines:
        if len(line) < limit:
            kept.append(line)
            limit -= len(line) + 1
    return "\n".join(kept)

"""The context given to Claude, or to the wand subagent, when a conversation starts."""

from collections.abc import Iterable, Iterator

from pensieve.bank import templates
from pensieve.install.claude import live_routes
from pensieve.models import model as models
from pensieve.models import reading
from pensieve.models.verdict import FRESH
from pensieve.reminders.context_text import QUOTED, Instructions
from pensieve.routes import store, table
from pensieve.routes.table import Route
from pensieve.search.view import View
from pensieve.text.sentences import count, shorten

_WAND_CHARS = 9_500  # Claude Code takes 10,000.
_WAITING = "{models} for a reader. When it suits, have a subagent settle `pensieve review`."
_NOT_TO_BE_KEPT = "Keep the ids and words of the user's other banks ({banks}) out of your memory."
_MODELS, _TOPICS = 6, 8
_MODEL_CHARS, _TOPIC_CHARS = 100, 50


def for_wand(view: View) -> str:
    """Return the wand subagent's opening context: the list of models and the routing table."""
    quoted = [] if view.bank.absence else [*_models(view.own), *_table(view.own)]
    caution = [_NOT_TO_BE_KEPT.format(banks=", ".join(view.layers))] if view.layers else []
    return _within([*caution, f"{QUOTED}:", *quoted] if quoted else caution, _WAND_CHARS)


def with_layers(view: View) -> str:
    """Return Claude's guide to the project's bank, if it has one, and to the user's layers."""
    parts = [] if view.bank.absence else [for_agent(view.own)]
    if view.layers:
        from pensieve.reminders import layers_opening

        parts.append(layers_opening.text(view))
    return "\n".join(parts)


def for_agent(view: View | None) -> str:
    """Return Claude's guide to the bank and, given a view, a sample of its models and routes."""
    guidance = templates.render("claude/session-start.txt").strip()
    if view is None:
        return guidance
    listed = _models(view)
    quoted = listed[:_MODELS]
    if len(listed) > _MODELS:
        quoted.append(f"- {len(listed) - _MODELS} more in `pensieve model list`")
    quoted += _topics(view)
    if waiting := sum(_state(view, model) != FRESH for model in models.load_all(view)):
        guidance += "\n" + _WAITING.format(models=count(waiting, "model waits", "models wait"))
    return "\n".join([guidance, f"{QUOTED}:", *quoted]) if quoted else guidance


def _models(view: View) -> list[str]:
    lines = []
    for model in models.load_all(view):
        if model.definition:
            query = shorten(model.definition.source_query, _MODEL_CHARS)
            lines.append(f"- model `{model.id}` ({_state(view, model)}): {query}")
    return lines


def _state(view: View, model: models.Model) -> str:
    state = reading.judged(view, model).state
    return "draft" if state == FRESH and model.is_a_draft else state


def _table(view: View) -> list[str]:
    judged, _ = live_routes.in_a_hurry(view)
    rows = [route.row() for route in _not_loaded(view, judged)]
    return [*table.HEADER, *rows] if rows else []


def _topics(view: View) -> list[str]:
    """Return a line of sample route keywords, valid even if a newer note overtakes the route."""
    routes = [route for route in store.live(view, judge=False) if not route.slow]
    topics = [shorten(route.keywords[0], _TOPIC_CHARS) for route in _not_loaded(view, routes)]
    if not topics:
        return []
    return [f"- {count(len(topics), 'route')}, such as: {'; '.join(topics[:_TOPICS])}"]


def _not_loaded(view: View, routes: Iterable[Route]) -> Iterator[Route]:
    """Yield the routes whose note Claude Code does not already load, as it does CLAUDE.md."""
    instructions = Instructions(view.bank.project)
    for route in routes:
        note = view.get(route.entry)
        if note and not instructions.include(view.bank.project_path(note.path)):
            yield route


def _within(lines: Iterable[str], limit: int) -> str:
    """Join as many whole lines as fit in `limit` characters."""
    kept = []
    for line in lines:
        if len(line) < limit:
            kept.append(line)
            limit -= len(line) + 1
    return "\n".join(kept)

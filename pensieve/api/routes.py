"""`Pensieve.routes`."""

import builtins
from collections.abc import Sequence
from functools import partial

from pensieve.answer.ask import standing
from pensieve.answer.layers.views import holding
from pensieve.answer.routes import by_hand
from pensieve.answer.routes.by_hand import RouteInfo, WrongAnswer
from pensieve.api.context import Context
from pensieve.search.view import View


class Routes:
    def __init__(self, context: Context) -> None:
        self._context = context

    def list(self) -> builtins.list[RouteInfo]:
        return self._context.read(lambda view: by_hand.described(standing.listed(view)))

    def add(self, keywords: str, entry: str, one_liner: str | None = None) -> RouteInfo:
        """Route the comma-separated `keywords` to an entry."""
        return self._context.write(lambda view: by_hand.add(view, keywords, entry, one_liner))

    def slow(
        self,
        topic: str,
        *,
        clues: Sequence[str] = (),
        gaps: Sequence[str] = (),
        directions: Sequence[str] = (),
    ) -> RouteInfo:
        """Start a slow note for a topic that has no answer yet."""
        return self._context.write(
            lambda view: by_hand.add_slow(view, topic, clues, gaps, directions)
        )

    def remove(self, keyword_or_entry: str) -> builtins.list[RouteInfo]:
        return self._context.write(lambda view: by_hand.remove(view, keyword_or_entry))

    def wrong(self) -> builtins.list[WrongAnswer]:
        """Return the answers that `ask(wrong=True)` marked."""
        return self._context.read_each(
            lambda views: by_hand.wrong_answers(views[0], partial(holding, views))
        )

    def remove_wrong(self, question: str) -> builtins.list[WrongAnswer]:
        def remove(views: builtins.list[View]) -> builtins.list[WrongAnswer]:
            with views[0].bank.writing():
                return by_hand.remove_wrong(views[0], question, partial(holding, views))

        return self._context.read_each(remove)

"""Whether another passage now answers a learned route's question better, or corrects its answer.

The verdict depends on the committed files alone, by words and never by embeddings, so every clone
agrees. It is worked out once after the notes change, and then cached.
"""

from pensieve.bank.note import ENTRY_TYPES, Note
from pensieve.routes import wrong
from pensieve.routes.table import Route
from pensieve.search import memo
from pensieve.search.view import Place, View
from pensieve.text.question import Question


def is_overtaken(view: View, route: Route, note: Note, position: int) -> bool:
    """Whether another note beats or corrects the route's passage, at `position` in `note`."""
    question = view.question(route.keywords[0])
    skip = wrong.places(view, question)
    key = f"rivals {view.scope} {view.shows_retired} {route.row()} {sorted(skip)}"
    return bool(memo.remembered(view, key, lambda: _rivals(view, question, note, position, skip)))


def _rivals(
    view: View, question: Question, note: Note, position: int, skip: set[Place]
) -> list[str]:
    """Return the ids of the notes that beat or correct the passage."""
    from pensieve.facts import corrections, timeline
    from pensieve.formats import roles
    from pensieve.select import choose, weights
    from pensieve.select.ranker import Ranker

    ranker = Ranker(view, question, by_meaning=False, skip=skip, dated=False)
    found = ranker.search(notes=2) + ranker.search(types=timeline.TYPES)
    matches = ranker.judge(m.place for m in found if m.role != roles.CLAIM)
    if choose.conclusion(ranker, note):
        own = ranker.within(note)[:1]
    else:
        own = ranker.judge([(note.row, position)])
    if not own:
        return [note.id]
    if note.type not in ENTRY_TYPES:
        if facts := timeline.build(ranker, matches, weights.FACTS_SHOWN):
            behind = {note.id, *view.sources(note)}
            others = (history for history in facts.histories if history.sources.isdisjoint(behind))
            if later := [history.latest.source for history in others]:
                return later
            current = (statement for history in facts.histories for statement in history.statements)
            if all(statement.source not in behind for statement in current):
                return [note.id]
        matches = [match for match in matches if match.note.type in ENTRY_TYPES]
    if correction := corrections.newer_correction(ranker, own[0], matches):
        return [correction.note.id]
    leading = choose.if_any_relevant(ranker, matches)
    if not leading or leading[0].score <= own[0].score * weights.ROUTE_OVERRIDE_FACTOR:
        return []
    return [leading[0].note.id]

"""Whether a learned route has been overtaken: another passage now answers its question better, or
corrects it.

The verdict depends on the committed files alone, by words and never by embeddings, so every clone
agrees. It is worked out once after the notes change, and then remembered.
"""

from pensieve.bank.note import ENTRY_TYPES, Note
from pensieve.routes.table import Route
from pensieve.search import memo
from pensieve.search.view import Place, View
from pensieve.text.question import Question


def is_overtaken(view: View, route: Route, note: Note, position: int, skip: set[Place]) -> bool:
    key = f"rivals {view.scope} {view.shows_retired} {route.row()} {sorted(skip)}"
    return bool(memo.remembered(view, key, lambda: _rivals(view, route, note, position, skip)))


def is_bare(keyword: str) -> bool:
    """Format 1 rows hold a question without its grammar, and do not say which passage answered."""
    return keyword == Question.parse(keyword).keywords() or (
        not keyword.isascii() and " " in keyword
    )


def _rivals(view: View, route: Route, note: Note, position: int, skip: set[Place]) -> list[str]:
    from pensieve.facts import corrections, timeline
    from pensieve.formats import roles
    from pensieve.select import choose, confidence, weights
    from pensieve.select.ranker import Ranker

    ranker = Ranker(view, route.keywords[0], by_meaning=False, skip=skip, dated=False)
    found = ranker.search(notes=2) + ranker.search(types=timeline.TYPES)
    matches = ranker.judge(m.place for m in found if m.role != roles.CLAIM)
    is_vague = not route.heading and is_bare(route.keywords[0])
    if is_vague or choose.conclusion(ranker, note):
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
    margin = weights.OUTRANKS_A_VAGUE_ROW if is_vague else weights.ROUTE_OVERRIDE_FACTOR
    if not leading or leading[0].score <= own[0].score * margin:
        return []
    is_sure = confidence.outcome(ranker, leading) == confidence.ANSWERED
    return [leading[0].note.id] if is_sure or not is_vague else []

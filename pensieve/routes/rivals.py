"""Judging a learned route against the rest of the bank, as it is today.

A route that was learned from words alone must still be what the words point to. One that a reader
confirmed stands, and a new rival only puts it up for review. Its *seal* is a hash of its passage,
then a short hash of each rival that the reader passed over.

The verdict depends on the committed files alone, by words and never by embeddings, so every clone
agrees. It is worked out once after the notes change, and then cached.
"""

from pensieve.bank.note import Note, Passage
from pensieve.record import Record
from pensieve.routes import wrong
from pensieve.routes.table import LIVE, OVERTAKEN, RIVAL_CHARS, SEAL_CHARS, Route
from pensieve.search import memo
from pensieve.search.view import View
from pensieve.select import weights
from pensieve.text.question import Question


class Standing(Record):
    state: str
    rival: str = ""  # For a confirmed route: the id of a note that may answer better.
    rival_line: int = 0


def judge(view: View, route: Route, note: Note, position: int) -> Standing:
    """Judge the route whose passage is at `position` in `note`."""
    question = view.question(route.keywords[0])
    skip = wrong.places(view, question)

    def work_out() -> list[str]:
        from pensieve.routes.contest import Contest  # The cache spares most hooks this import.

        contest = Contest(view, question, note, position, skip)
        if not is_sealed(route, view.content(note).passages[position]):
            return [contest.state_by_words()]
        if view.successors(note.id):
            return [OVERTAKEN]
        starts = range(SEAL_CHARS, len(route.confirmed), RIVAL_CHARS)
        return [LIVE, *contest.new_rival([route.confirmed[at : at + RIVAL_CHARS] for at in starts])]

    key = f"standing {view.scope} {view.shows_retired} {route.row()} {sorted(skip)}"
    state, *rival = memo.remembered(view, key, work_out)
    return Standing(state, rival[0], int(rival[1])) if rival else Standing(state)


def seal(view: View, question: Question, note: Note, position: int) -> str:
    """The record of a reader's word that this passage answers the question."""
    from pensieve.routes.contest import Contest

    contest = Contest(view, question, note, position, wrong.places(view, question))
    passed_over = "".join(map(contest.name_of, contest.others()[: weights.RIVALS_RECORDED]))
    own = wrong.fingerprint(view.content(note).passages[position])[:SEAL_CHARS]
    return own + passed_over


def is_sealed(route: Route, passage: Passage) -> bool:
    """Whether a reader confirmed the route, and its passage has not changed since."""
    return (
        route.confirmed[:SEAL_CHARS] == wrong.fingerprint(passage)[:SEAL_CHARS]
        if route.confirmed
        else False
    )

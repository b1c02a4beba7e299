"""What a System 2 run leaves behind: nothing the first time, then a route or a slow note."""

from pensieve.ask import system1
from pensieve.ask.answer import Answer
from pensieve.bank.journal import Journal
from pensieve.bank.note import SLOW, Note
from pensieve.routes import edit, slow_notes, store
from pensieve.routes.table import Route
from pensieve.search.view import View
from pensieve.text.question import Question
from pensieve.text.secrets import find_secret

_SAME_QUESTION = 0.6
_KEYWORDS = 4  # Wordings kept in one row.
_LONGEST_KEYWORD = 120


def is_repeat(view: View, question: Question, answer: Answer) -> bool:
    """Log the question, and say whether it has come before: in these words, or reworded with the same answer."""
    log = Journal(view.bank, "questions")
    best = next(iter(answer.sources), None)
    earlier = [entry for entry in log.entries() if "keywords" in entry]
    asked = Question.parse(question.keywords())
    if not find_secret(question.text):
        log.add(keywords=asked.text, source=best)
    if any(route.learned and asked.text in route.keywords for route in store.load(view.bank)):
        return True  # Its row no longer holds, but shows even in a clone with no log that it has come before.
    for entry in earlier:
        if entry["keywords"] == asked.text:
            return True
        if (
            entry.get("source") == best
            and asked.likeness(Question.parse(str(entry["keywords"]))) >= _SAME_QUESTION
        ):
            return True
    return False


def learn(
    view: View, question: Question, answer: Answer, quote: str, slow_hit: system1.Hit | None
) -> str | None:
    """Write what was found. `quote` is the best source's own words. Returns what was learned."""
    keyword = question.keywords()
    best = view.get(answer.sources[0]) if answer.sources else None
    if not best or best.retired or best.type == SLOW or not 0 < len(keyword) <= _LONGEST_KEYWORD:
        return None
    if find_secret(question.text):
        return None
    with view.bank.writing():
        if answer.outcome == "answered":
            _learn_route(view, keyword, best, answer, quote, slow_hit)
            return "route"
        return "slow" if _learn_slow(view, question, answer, slow_hit) else None


def _learn_route(
    view: View, keyword: str, best: Note, answer: Answer, quote: str, hit: system1.Hit | None
) -> None:
    text = edit.one_liner(view, best, quote)
    upgraded = hit.route if hit and hit.route.learned else None
    if upgraded and not any(_alike(keyword, other) for other in upgraded.keywords):
        upgraded = None  # Only a part of the slow topic has been answered.

    def same_answer(old: Route) -> bool:
        return old.entry == best.id and (
            old.one_liner == text or store.standing(view, old).state == store.REWORDED
        )

    def replaced(old: Route) -> bool:
        if upgraded and old.slow and old.entry == upgraded.entry:
            return old.learned
        dead_or_wrong = old.keywords == (keyword,) and (
            view.find(old.entry) or not view.meanings(old.entry)
        )
        return old.learned and not old.slow and bool(same_answer(old) or dead_or_wrong)

    kept = [
        old
        for old in store.load(view.bank)
        if replaced(old) and (old.slow or old.one_liner == text)
    ]
    wordings = dict.fromkeys([*(wording for old in kept for wording in old.keywords), keyword])
    also = dict.fromkeys([*answer.sources[1:], *(other for old in kept for other in old.also)])
    route = Route(tuple(wordings)[-_KEYWORDS:], best.id, text, learned=True, also=tuple(also)[:4])
    edit.put(view.bank, route, replaced)
    if hit and upgraded and slow_notes.is_untouched(view, hit.note):
        view.bank.remove(hit.note.path)


def _alike(one: str, other: str) -> bool:
    return Question.parse(one).likeness(Question.parse(other)) >= _SAME_QUESTION


def _learn_slow(view: View, question: Question, answer: Answer, hit: system1.Hit | None) -> bool:
    topic = question.keywords()
    sources = [note for name in answer.sources if (note := view.get(name)) and note.type != SLOW]
    if hit:
        unchanged = (
            view.sources(hit.note).items() >= {note.id: note.hash for note in sources}.items()
        )
        if (
            unchanged
            or not _alike(topic, hit.note.title)
            or not slow_notes.is_untouched(view, hit.note)
        ):
            return False
    lines = answer.briefing
    draft = slow_notes.Draft(
        topic=topic,
        question=question.text,
        clues=[
            slow_notes.Clue(line.text, line.source)
            for line in (*lines.known, *lines.pitfalls)
            if line.source in answer.sources
        ],
        gaps=[line.text for line in lines.explore if not line.source],
        directions=[f"Start from `{note.id}` and what it links to." for note in sources[:2]],
    )
    slow_notes.put(view, draft, sources, hit.note if hit else None)
    return True

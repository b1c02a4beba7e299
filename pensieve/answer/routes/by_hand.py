"""`route`: doing by hand what learning does."""

from collections.abc import Callable, Iterable, Sequence

from pensieve import deps
from pensieve.answer.routes import edit, one_liners, slow_notes, store, table, wrong
from pensieve.answer.routes.table import Route
from pensieve.bank.meanings import REWRITE, SETTLE_NOTE
from pensieve.bank.note import SLOW, id_of
from pensieve.bank.scope import EVERYTHING
from pensieve.bank.state import Journal
from pensieve.errors import InputError, did_you_mean
from pensieve.record import Record
from pensieve.search.anchor import Doubt
from pensieve.search.audience import Audience
from pensieve.search.ranking.same_question import same_question
from pensieve.search.view import View
from pensieve.text.escape import one_line
from pensieve.text.question import Question
from pensieve.text.secrets import refuse_secret
from pensieve.text.sentences import shorten

_LONGEST = 500
_Holding = Callable[[str], tuple[View, str]]  # Gives the view that has a note, and its id there.


class RouteInfo(Record):
    keywords: list[str]
    entry: str
    one_liner: str
    slow: bool
    learned: bool
    state: str  # "live", or the name of its doubt in `bank/meanings.py`.
    scope: list[str]  # The tags that it was asked under.
    confirmed: bool  # A reader said that its passage answers.


class WrongAnswer(Record):
    question: str
    entry: str
    text: str  # The start of the passage. Empty if the mark has lapsed.
    lapsed: bool
    scope: list[str]  # The tags that it was made under.


def described(rows: Iterable[store.CheckedRoute]) -> list[RouteInfo]:
    return [_info(row.route, row.doubt) for row in rows]


def add(view: View, keywords: str, entry: str, one_liner: str | None) -> RouteInfo:
    """Add a route. If it quotes its entry, it is a pinned learned row, and otherwise the user's."""
    note, words = view.require(entry), _keywords(keywords)
    text = one_line(one_liner or "") or one_liners.of_note(note, view.content(note))
    if len(text) > _LONGEST:
        raise InputError(
            f"The one-liner has {len(text):,} characters; the limit is {_LONGEST}. MEMORY.md is an index."
        )
    refuse_secret(text)
    quoted = not one_liner or view.content(note).says(text)
    if reason := Audience.of_bank_file(view, store.FILE).refusal([note]):
        raise InputError(f"No route was added: {reason}, and MEMORY.md is committed.")
    route = Route(words, note.id, text, note.id.startswith("slow_"), quoted, pinned=quoted)
    route = route._replace(scope=view.scope.label())

    def is_replaced(old: Route) -> bool:
        return old.learned and set(old.keywords) == set(words) and old.scope == route.scope

    edit.put(view.bank, route, is_replaced)
    return _info(route)


def add_slow(
    view: View, topic: str, clues: Sequence[str], gaps: Sequence[str], directions: Sequence[str]
) -> RouteInfo:
    """Write a slow note in the user's words, and a route to it."""
    topic = " ".join(_keywords(topic))
    refuse_secret("\n".join([*clues, *gaps, *directions]))
    for row in store.listed(view):
        if (note := row.note) and row.route.slow and topic in row.route.keywords:
            raise InputError(
                f"{note.id} already covers this topic. Edit {view.bank.path(note.path)} instead."
            )
    view.scope.tags_to_write()  # It raises if a note cannot be tagged in this scope.
    draft = slow_notes.SlowNoteDraft(topic, topic, clues, gaps, directions)
    return _info(slow_notes.put(view, draft, []))


def remove(view: View, name: str) -> list[RouteInfo]:
    """Remove the rows with `name` as a keyword or entry, and their slow notes if nobody edited them."""
    words = {word.casefold() for word in table.split_keywords(name.rstrip("?？"))}
    question = table.as_keyword(name).casefold()
    note = view.find(name)
    is_its_name = note is not None and ("/" not in name or note.id == id_of(name))
    entries = (name, note.id) if note and is_its_name else (name,)
    visible = [row.route for row in store.listed(view)]
    lines = set()
    for route in (route for route in visible if route.file == store.FILE):
        keywords = set(map(str.casefold, route.keywords))
        if route.entry in entries or question in keywords or (words and words <= keywords):
            lines.add(route.line)
    if not lines:
        known = [text for route in visible for text in (*route.keywords, route.entry)]
        raise InputError(
            f"No row of MEMORY.md has the keyword or entry {name!r}.{did_you_mean(name, known)}"
        )
    dropped = edit.drop(view.bank, lambda route: route.line in lines)
    # Their questions count as never asked, or the next asking would bring the rows back.
    asked = [keyword for route in dropped for keyword in route.keywords]
    Journal(view.bank, "questions").drop(lambda entry: entry.get("keywords") in asked)
    still_routed = {view.find(route.entry) for route in store.load(view.under(EVERYTHING))}
    for target in filter(None, {view.find(route.entry) for route in dropped} - still_routed):
        if target.type == SLOW and slow_notes.is_untouched(view, target):
            view.bank.remove(target.path)
    return list(map(_info, dropped))


def wrong_answers(view: View, holding: _Holding) -> list[WrongAnswer]:
    """Return the marks of wrong answers that the reader may see."""
    return [_marked(mark, holding) for mark in _visible_marks(view, holding)]


def remove_wrong(view: View, question: str, holding: _Holding) -> list[WrongAnswer]:
    """Take back the marks on a question's answers, and return them."""
    visible = _visible_marks(view, holding)
    asked = view.question(question)
    chosen = [mark for mark in visible if same_question(asked, mark.question) == 1]
    if not chosen:
        hint = did_you_mean(question, [mark.question for mark in visible])
        raise InputError(f"No answer to {question!r} is marked wrong.{hint}")
    return [_marked(mark, holding) for mark in wrong.drop(view.bank, chosen.__contains__)]


def _visible_marks(view: View, holding: _Holding) -> list[wrong.Mark]:
    marks = wrong.load(view)
    return [mark for mark in marks if not view.scope.filters or View.get(*holding(mark.entry))]


def _marked(mark: wrong.Mark, holding: _Holding) -> WrongAnswer:
    view, entry = holding(mark.entry)
    found = wrong.located(view, mark._replace(entry=entry))
    text = shorten(found[0].text, 100) if found else ""
    return WrongAnswer(mark.question, mark.entry, text, not found, list(mark.scope))


def _keywords(text: str) -> tuple[str, ...]:
    """Return the keywords that a user typed, or raise if they cannot go into MEMORY.md."""
    words = table.split_keywords(one_line(text).replace("[slow]", ""))
    if len(text) > _LONGEST or not words or not all(Question.parse(word).terms for word in words):
        raise InputError(
            f"Keywords are words that name a subject, with commas between them; got {text[:80]!r}."
        )
    refuse_secret(text)
    return words


def _info(route: Route, doubt: Doubt | None = None) -> RouteInfo:
    # A quote from a note that has gone or changed may no longer be true.
    is_outdated = doubt is not None and doubt.meaning.remedy in (REWRITE, SETTLE_NOTE)
    return RouteInfo(
        keywords=list(route.keywords),
        entry=route.entry,
        one_liner="" if route.learned and is_outdated else route.one_liner,
        slow=route.slow,
        learned=route.learned,
        state=deps.worded(doubt.meaning.name, [doubt]) if doubt else store.LIVE,
        scope=list(route.scope),
        confirmed=bool(route.confirmed) and doubt is None,
    )

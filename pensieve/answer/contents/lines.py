"""The lines that a bank has for the contents, the mark that each may need, and the nearest ones."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import merge
from pathlib import PurePosixPath

from pensieve import deps
from pensieve.answer.ask import standing
from pensieve.answer.routes import store
from pensieve.answer.routes.table import Route
from pensieve.bank.folder import INCLUDED
from pensieve.bank.meanings import wording_of
from pensieve.bank.note import ENTRY_TYPES, MODEL, TITLE_CHARS, Note
from pensieve.record import Record
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.ranker import Ranker, best_of_each_note
from pensieve.search.view import Place, View
from pensieve.text.escape import one_line
from pensieve.text.sentences import shorten, split

RULES, ROUTES, MODELS, DOCS = "rules", "routes", "models", "docs"
SECTIONS = (RULES, ROUTES, "decisions", "pipelines", "knowledge", MODELS, DOCS)
_SECTION_OF = {"maxim": RULES, "decision": "decisions", "pipeline": "pipelines", MODEL: MODELS}
_SENTENCE_CHARS = 140
_CITATIONS_IN_BRACKETS = r" ?[(（](?:`[^`]*::[^`]*`[,;， ]*)+[)）]"
_RULES_IN_FULL = 10  # The newest rules of a bank come with their first sentence.
_RARE = 5  # A word that so few notes have picks them out by itself.
_CANDIDATES, _SCORED = 200, 12  # Notes that SQLite offers, and those of them that are ranked.


class ContentsLine(Record):
    view: View  # Of the bank that it is from.
    section: str
    note: Note
    text: str
    route: Route | None = None
    mark: str = ""  # Why a reader should not take it at its word, once that is checked.

    @property
    def marked_text(self) -> str:
        return f"{self.text} ({self.mark})" if self.mark else self.text

    @property
    def id(self) -> str:
        return self.view.bank.shown_id(self.note.id)


def of_bank(view: View) -> list[ContentsLine]:
    """Return a line for each route, entry, model and doc, by section and then newest first."""
    sections = by_section(view, view.notes([*ENTRY_TYPES, MODEL]))
    sections[ROUTES] = list(_routes(view))
    return [line for lines in sections.values() for line in lines]


def by_section(view: View, notes: Iterable[Note]) -> dict[str, list[ContentsLine]]:
    """Map each section to the lines of these notes, newest first."""
    sections: dict[str, list[ContentsLine]] = {name: [] for name in SECTIONS}
    for note in sorted(notes, key=lambda note: note.date, reverse=True):
        line = of_note(view, note)
        sections[line.section].append(line)
    sections[RULES][:_RULES_IN_FULL] = map(_in_full, sections[RULES][:_RULES_IN_FULL])
    sections[DOCS].sort(key=lambda line: (line.note.type == "knowledge", line.note.id.count("/")))
    return sections


def of_note(view: View, note: Note) -> ContentsLine:
    section = DOCS if note.path.startswith(INCLUDED) else _SECTION_OF.get(note.type, "knowledge")
    return ContentsLine(view, section, note, title_of(view, note))


def title_of(view: View, note: Note) -> str:
    """Return what a note is listed as: its title, a model's question, or a doc's path and title."""
    title = note.title
    if note.type == MODEL:
        title = str(view.content(note).meta.get("source_query") or title)
    elif note.path.startswith(INCLUDED):
        path = note.path.removeprefix(INCLUDED)
        file = PurePosixPath(path.lower())
        title = path if title.lower() in (file.name, file.stem) else f"{path}: {title}"
    return _fitted(title, TITLE_CHARS)


def with_mark(line: ContentsLine) -> ContentsLine:
    """Return the line with its mark, if it needs one. Docs claim nothing by title."""
    view, note = line.view, line.note
    if note.type == MODEL:
        return line._replace(mark=standing.model_state(view, note))
    if line.section != DOCS and note.row in _anchored(view):
        if doubts := deps.in_doubt(view, [note]):
            return line._replace(mark=wording_of(doubts[note]).label.lower())
    return line._replace(mark="retired" if note.retired else note.label.lower())


def is_served(line: ContentsLine) -> bool:
    """Whether a line may be shown now. A route is left out while its words are in doubt."""
    view, route = line.view, line.route
    return route is None or standing.judged(view, store.check(view, route)).is_live


def nearest(views: Sequence[View], text: str, limit: int) -> list[ContentsLine]:
    """Return the lines of the entries and docs that best match a text, best first."""
    rankers = [Ranker(view, view.question(text), ENTRY_TYPES, by_meaning=False) for view in views]
    return best_by(rankers, limit, lambda view, note: True)


def best_by(
    rankers: Sequence[Ranker], limit: int, is_wanted: Callable[[View, Note], bool]
) -> list[ContentsLine]:
    """Return the lines of the wanted entries and docs that the banks' rankers put first."""
    of_each = [_best_passages(ranker, is_wanted) for ranker in rankers]
    found = list(merge(*of_each, key=lambda hit: -hit.score))
    return [of_note(hit.view, hit.note) for hit in found[:limit]]


def _best_passages(ranker: Ranker, is_wanted: Callable[[View, Note], bool]) -> list[Hit]:
    """Return the best passage of each note that has two of the question's words, or a rare one."""
    view, question = ranker.view, ranker.question
    places = view.matching(ranker.query.selective, ENTRY_TYPES, 0, notes=_CANDIDATES)
    wanted: list[Place] = []
    while places and len(wanted) < _SCORED:  # The first few are usually enough.
        first, places = places[: 2 * _SCORED], places[2 * _SCORED :]
        notes = view.at_rows([row for row, _ in first])
        wanted += (place for place in first if is_wanted(view, notes[place[0]]))

    def is_near(hit: Hit) -> bool:
        held = ranker.held_in(hit.note)
        if question.words_held(held) >= min(2, len(question.key_terms)):
            return True
        return any(ranker.query.frequency(term).notes <= _RARE for term in held)

    return list(filter(is_near, best_of_each_note(ranker.judge(wanted[:_SCORED]))))


def _anchored(view: View) -> set[int]:
    """Return the index rows of the notes that can be in doubt."""
    return view.moment.once(("anchored", view), lambda: {note.row for note in deps.anchored(view)})


def _in_full(rule: ContentsLine) -> ContentsLine:
    """Add a rule's first sentence, since a rule has to be kept by those who never open it."""
    lead = re.sub(_CITATIONS_IN_BRACKETS, "", one_line(rule.note.lead))
    sentence = _fitted("".join(split(lead)[:1]), _SENTENCE_CHARS)
    if sentence.startswith(rule.text.removesuffix("…")):
        return rule._replace(text=max(sentence, rule.text, key=len))
    return rule._replace(text=f"{rule.text}: {sentence}") if sentence else rule


def _routes(view: View) -> Iterator[ContentsLine]:
    """Yield the rows of MEMORY.md that a person or a reader wrote. The others only save a search."""
    for route in store.load(view):
        is_a_guess = route.holds_questions and not route.confirmed
        if is_a_guess or route.slow or not (note := view.find(route.entry)):
            continue
        words = route.keywords[0] if route.holds_questions else ", ".join(route.keywords)
        text = _fitted(words, TITLE_CHARS)
        if route.one_liner not in ("", note.title):
            text += f": {_fitted(route.one_liner, _SENTENCE_CHARS)}"
        name = title_of(view, note) if note.type in (*ENTRY_TYPES, MODEL) else note.id
        yield ContentsLine(view, ROUTES, note, f"{text} → {name}", route)


def _fitted(text: str, limit: int) -> str:
    line = one_line(text)
    return shorten(line, limit) if len(line) > limit else line

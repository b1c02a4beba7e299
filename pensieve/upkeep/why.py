"""`why`: what the bank and git's history say about a source file."""

from collections.abc import Iterable, Sequence

from pensieve import deps
from pensieve.bank.note import CODE, CodeRef
from pensieve.claims import cited_text
from pensieve.code import concerns, file_history
from pensieve.code.file_history import Commit
from pensieve.code.source_paths import project_path
from pensieve.models import model as models
from pensieve.models import staleness
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.select.hit import Hit


class Mention(Record):
    id: str
    title: str
    text: str
    line: int
    drift: list[str]  # How the code that it rests on has changed, if it has.
    layer: str | None = None  # The bank that it is from, unless that is the project's.


class ModelState(Record):
    id: str
    name: str
    state: str


class Why(Record):
    path: str  # The first of `paths`.
    paths: list[str]
    decisions: list[Mention]  # With maxims.
    pitfalls: list[Mention]
    notes: list[Mention]
    models: list[ModelState]
    history: list[Commit]  # Reverts and explained fixes, newest first.


def why(view: View, asked: Sequence[str]) -> Why:
    """Return the notes, models and commits about each file, folder or `path::symbol` asked."""
    places = [_place(view, one) for one in asked]
    found = concerns.in_order(concern for place in places for concern in _concerns(view, place))
    rules = [concern for concern in found if concern.via in (concerns.MAXIM, concerns.DECISION)]
    ruling = {concern.note for concern in rules}
    others = [c for c in found if c.via == concerns.OTHER and c.note not in ruling]
    ids = {concern.note.id for concern in found} | {CODE + place.path for place in places}
    drawing = (model for model in models.load_all(view) if ids & _sources(view, model))
    files = dict.fromkeys(place.path for place in places)
    history = (
        commit for path in files for commit in file_history.reverts_and_fixes(view.bank, path)
    )
    return Why(
        path=places[0].citation,
        paths=[place.citation for place in places],
        decisions=_by_note(view, rules),
        pitfalls=[_mention(view, concern) for concern in found if concern.via == concerns.PITFALL],
        notes=_by_note(view, others),
        models=[
            ModelState(model.id, model.note.title, staleness.verdict(view, model).state)
            for model in drawing
        ],
        history=sorted(dict.fromkeys(history), key=lambda commit: commit.date, reverse=True),
    )


def rules_for(view: View, paths: Iterable[str]) -> list[Mention]:
    """Return the maxims whose `paths` cover any of these."""
    found = (concern for path in paths for concern in concerns.rules_for(view, path))
    return _by_note(view, concerns.in_order(found))


def _place(view: View, asked: str) -> CodeRef:
    path, _, symbol = asked.partition("::")
    return CodeRef(project_path(view.bank, path), symbol.removesuffix("()"), 0)


def _concerns(view: View, place: CodeRef) -> list[Hit]:
    if place.symbol:
        return concerns.of_definition(view, place.path, place.symbol)
    return concerns.by_path(view, place.path)


def _sources(view: View, model: models.Model) -> set[str]:
    cited = cited_text.footnotes(model.content.body).values()
    return {*view.sources(model.note), *(citation.id for citation in cited)}


def _mention(view: View, concern: Hit) -> Mention:
    note, passage = concern.note, concern.passage
    drift = deps.messages(deps.doubts(view, note, passage))
    return Mention(note.id, note.title, passage.text, passage.line, drift)


def _by_note(view: View, of_file: Iterable[Hit]) -> list[Mention]:
    """Return one mention for each note, with the text of its passages joined."""
    found: dict[str, Mention] = {}
    for mention in (_mention(view, concern) for concern in of_file):
        if first := found.get(mention.id):
            drift = list(dict.fromkeys([*first.drift, *mention.drift]))
            mention = first._replace(text=f"{first.text}\n\n{mention.text}", drift=drift)
        found[mention.id] = mention
    return list(found.values())

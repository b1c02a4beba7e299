"""`why`: what the bank and git's history say about a source file."""

from collections.abc import Iterable

from pensieve.code import concerns, file_history
from pensieve.code.file_history import Commit
from pensieve.code.source_paths import project_path
from pensieve.models import model as models
from pensieve.models import reading
from pensieve.record import Record
from pensieve.search.view import View


class Mention(Record):
    id: str
    title: str
    text: str
    line: int


class ModelState(Record):
    id: str
    name: str
    state: str


class Why(Record):
    path: str
    decisions: list[Mention]  # With maxims.
    pitfalls: list[Mention]
    notes: list[Mention]
    models: list[ModelState]
    history: list[Commit]  # Reverts and explained fixes, newest first.


def why(view: View, path: str) -> Why:
    relative = project_path(view.bank, path)
    found = concerns.of_file(view, relative)
    rules = [concern for concern in found if concern.kind in (concerns.MAXIM, concerns.DECISION)]
    ruling = {concern.note for concern in rules}
    others = [c for c in found if c.kind == concerns.OTHER and c.note not in ruling]
    ids = {concern.note.id for concern in found}
    drawing = (model for model in models.load_all(view) if ids & view.sources(model.note).keys())
    return Why(
        path=relative,
        decisions=_by_note(rules),
        pitfalls=[_mention(concern) for concern in found if concern.kind == concerns.PITFALL],
        notes=_by_note(others),
        models=[
            ModelState(model.id, model.note.title, reading.judged(view, model).state)
            for model in drawing
        ],
        history=file_history.reverts_and_fixes(view.bank, relative),
    )


def _mention(concern: concerns.Concern) -> Mention:
    note, passage = concern.note, concern.passage
    return Mention(note.id, note.title, passage.text, passage.line)


def _by_note(of_file: Iterable[concerns.Concern]) -> list[Mention]:
    """One mention for each note, with its passages one after another."""
    found: dict[str, Mention] = {}
    for mention in map(_mention, of_file):
        if first := found.get(mention.id):
            mention = first._replace(text=f"{first.text}\n\n{mention.text}")
        found[mention.id] = mention
    return list(found.values())

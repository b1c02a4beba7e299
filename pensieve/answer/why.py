"""`why`: what the bank and git's history say about some source code."""

from collections.abc import Sequence

from pensieve.answer import concerns
from pensieve.bank.note import CODE, CodeRef
from pensieve.code import commits
from pensieve.code.commits import Commit
from pensieve.code.source_paths import project_path
from pensieve.deps.hits import with_doubts
from pensieve.formats.claims import cited_text
from pensieve.models import staleness
from pensieve.models.model import Model, load_all
from pensieve.record import Record
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View


class ModelState(Record):
    id: str
    name: str
    state: str


def places(view: View, asked: Sequence[str]) -> list[CodeRef]:
    """Return each file, folder or `path::symbol` that was asked about, from the project's root."""
    found = []
    for one in asked:
        path, _, symbol = one.partition("::")
        found.append(CodeRef(project_path(view.bank, path), symbol.removesuffix("()"), 0))
    return found


def passages(view: View, code: Sequence[CodeRef]) -> list[Hit]:
    """Return the passages about any of these places, rules first, with their doubts."""
    found = (hit for one in code for hit in concerns.by_path(view, one.path, symbol=one.symbol))
    return list(map(with_doubts, concerns.in_order(found)))


def models(view: View, code: Sequence[CodeRef], hits: Sequence[Hit]) -> list[ModelState]:
    """Return the models that draw on this code, or on the notes of these hits."""
    ids = {hit.note.id for hit in hits} | {CODE + place.path for place in code}
    drawing = (model for model in load_all(view) if ids & _sources(view, model))
    return [
        ModelState(one.id, one.note.title, staleness.verdict(view, one).state) for one in drawing
    ]


def history(view: View, code: Sequence[CodeRef]) -> list[Commit]:
    """Return the reverts and the explained fixes of these files, newest first."""
    files = dict.fromkeys(place.path for place in code)
    found = (one for path in files for one in commits.reverts_and_fixes(view.bank, path))
    return sorted(dict.fromkeys(found), key=lambda commit: commit.date, reverse=True)


def _sources(view: View, model: Model) -> set[str]:
    cited = cited_text.footnotes(model.content.body).values()
    return {*view.sources(model.note), *(citation.id for citation in cited)}

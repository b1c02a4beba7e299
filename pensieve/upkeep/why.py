"""`why`: what the bank says about a source file."""

import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from pensieve.bank import roles
from pensieve.bank.folder import Bank
from pensieve.bank.note import CodeRef, Note
from pensieve.errors import InputError
from pensieve.search.view import View

_PITFALLS_A_NOTE = 3


@dataclass(frozen=True)
class Mention:
    id: str
    title: str
    text: str
    line: int


@dataclass(frozen=True)
class ModelState:
    id: str
    name: str
    state: str


@dataclass(frozen=True)
class Why:
    path: str
    decisions: list[Mention]  # With maxims.
    pitfalls: list[Mention]
    notes: list[Mention]
    models: list[ModelState]


def why(view: View, path: str) -> Why:
    from pensieve.models import model as models
    from pensieve.models import reading

    relative = project_path(view.bank, path)
    citing = citing_notes(view, relative)
    mentions = {
        note: Mention(note.id, note.title, note.lead, line) for note, line in citing.items()
    }
    ids = {note.id for note in citing}
    drawing = (model for model in models.load_all(view) if ids & view.sources(model.note).keys())
    return Why(
        path=relative,
        decisions=[
            mention for note, mention in mentions.items() if note.type in ("decision", "maxim")
        ],
        pitfalls=pitfalls(view, citing),
        notes=[
            mention for note, mention in mentions.items() if note.type not in ("decision", "maxim")
        ],
        models=[
            ModelState(model.id, model.note.title, reading.judged(view, model).state)
            for model in drawing
        ],
    )


def project_path(bank: Bank, path: str, cwd: str = ".") -> str:
    """A path as typed, from the working folder or from the project's root, as a path from that root."""
    if not path.strip() or not path.isprintable():
        raise InputError("Name a source file, such as src/app.py.")
    full = Path(os.path.realpath(os.path.join(cwd, path)))
    if full.is_relative_to(bank.project) and (full.exists() or not (bank.project / path).exists()):
        return full.relative_to(bank.project).as_posix()
    if os.path.isabs(path):
        raise InputError(f"{path} is outside the project, {bank.project}.")
    return PurePosixPath(path.replace("\\", "/")).as_posix()


def citing_notes(view: View, path: str) -> dict[Note, int]:
    """The notes that cite a file, a folder that it is in, or a file in it, each with the first such line."""
    project, target = view.bank.project, PurePosixPath(path)

    def means(ref: CodeRef, place: PurePosixPath) -> bool:
        if ref.path == str(place):
            return True
        shortened = str(place).endswith(f"/{ref.path}") and not (project / ref.path).exists()
        return shortened or (ref.path.endswith(f"/{place}") and not (project / place).exists())

    found = [
        pair
        for place in (target, *target.parents[:-1])
        for pair in view.code_refs(place.name)
        if means(pair[1], place)
    ]
    if (project / path).is_dir():
        found += (pair for pair in view.code_refs() if pair[1].path.startswith(f"{path}/"))
    return {
        note: ref.line for note, ref in sorted(found, key=lambda pair: (pair[0].id, -pair[1].line))
    }


def pitfalls(view: View, citing: dict[Note, int]) -> list[Mention]:
    found = []
    for note in citing:
        warnings = [p for p in view.content(note).passages if p.role == roles.PITFALL]
        found += [Mention(note.id, note.title, e.text, e.line) for e in warnings[:_PITFALLS_A_NOTE]]
    return found

"""`install semantic` and `uninstall semantic`."""

import os
from contextlib import suppress

from pensieve.bank import config_edits
from pensieve.bank.folder import Bank
from pensieve.bank.note import EVIDENCE_TYPES
from pensieve.record import Record
from pensieve.search import embedder, vectors
from pensieve.search.view import View

_CONFIG = "config.toml"
# With more than this share of its notes in other languages, a bank needs the multilingual model.
_MOSTLY_ENGLISH = 0.05


class Semantic(Record):
    enabled: bool
    model: str
    passages: int = 0  # How many have a vector.


def suitable_model(view: View) -> str:
    """Return the config's embedding model or, if it is the default, one that suits the notes."""
    if view.bank.config.semantic_model != embedder.ENGLISH_MODEL:
        return view.bank.config.semantic_model
    in_other_languages = sum(view.languages().values())
    is_english = in_other_languages <= view.size(EVIDENCE_TYPES).notes * _MOSTLY_ENGLISH
    return embedder.ENGLISH_MODEL if is_english else embedder.MULTILINGUAL_MODEL


def install(view: View) -> Semantic:
    """Download the model, embed the notes, then enable it, so a failure changes no config."""
    bank, model = view.bank, suitable_model(view)
    embedder.require_libraries()
    folder = embedder.download(model, bank.project, bank.listener.progress)
    versions = view.versions(EVIDENCE_TYPES, None)
    matrices = vectors.of_notes(view, embedder.load(folder), versions)
    _set(bank, {"enabled": True, "model": model})
    in_use = os.environ.get("PENSIEVE_EMBEDDING_MODEL") or model
    return Semantic(True, in_use, sum(map(len, matrices.values())))


def uninstall(bank: Bank) -> Semantic:
    if bank.config.semantic_enabled:
        _set(bank, {"enabled": False})
    with suppress(OSError):
        bank.state(vectors.FILE).unlink()
    return Semantic(False, bank.config.semantic_model)


def _set(bank: Bank, values: dict[str, bool | str]) -> None:
    with bank.writing():
        raw = bank.read(_CONFIG).raw
        for key, value in values.items():
            raw = config_edits.with_setting(raw, "semantic", key, value)
        bank.rewrite(_CONFIG, raw)

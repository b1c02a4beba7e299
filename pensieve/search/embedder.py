"""Sentence embeddings from an ONNX model, with no PyTorch. It needs the extra `semantic`."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from pensieve.bank import downloads
from pensieve.bank.folder import is_inside
from pensieve.errors import InputError, WorkError

_WEIGHTS = (
    "onnx/model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "onnx/model.onnx",
    "model.onnx",
)
_TOKENIZER = "tokenizer.json"
_MAX_TOKENS = 256


def locate(name: str, project: Path | None) -> Path:
    """The model's folder. `name` is in the project or on the hub; the environment may name any folder."""
    if own := os.environ.get("PENSIEVE_EMBEDDING_MODEL"):
        return Path(own) if Path(own).is_dir() else downloads.folder(own)
    if project and (project / name).is_dir() and is_inside(project / name, project):
        return project / name
    return downloads.folder(name)


def download(name: str, project: Path | None) -> Path:
    folder = locate(name, project)
    name = os.environ.get("PENSIEVE_EMBEDDING_MODEL") or name
    if _weights(folder) and (folder / _TOKENIZER).is_file():
        return folder
    downloads.fetch(name, _TOKENIZER)
    for weights in _WEIGHTS:
        with suppress(downloads.NotOnHub):
            return downloads.fetch(name, weights, save_as="model.onnx").parent
    raise WorkError(
        f"{name} has no ONNX weights on the hub. Choose a model that has onnx/model.onnx."
    )


class Embedder:
    def __init__(self, folder: Path) -> None:
        try:
            import onnxruntime
            from tokenizers import Tokenizer
        except ModuleNotFoundError as error:
            raise InputError(
                f"Semantic recall needs the extra `semantic` ({error}). In a clone: pip install '.[semantic]'"
            ) from None
        weights = _weights(folder)
        if weights is None or not (folder / _TOKENIZER).is_file():
            raise InputError(
                f"Semantic recall is on, but {folder} holds no model. Run `pensieve download embeddings`."
            )
        self.name = f"{folder.name} {weights.stat().st_size}"
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER)).compile()
            self._session = onnxruntime.InferenceSession(
                str(weights), providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # Neither library has an exception class of its own to catch.
            raise InputError(
                f"The model in {folder} cannot be loaded: {error}. Delete it and download it again."
            ) from None

    def embed(self, texts: Sequence[str]) -> Any:
        """Unit vectors, a row a text. One at a time: in a quantised model a text's vector depends on its batch."""
        import numpy

        wanted = {given.name for given in self._session.get_inputs()}
        vectors = []
        for text in texts:
            ids = list(
                self._tokenizer.encode(text[: _MAX_TOKENS * 12], padding=None, truncation=None).ids
            )
            row = numpy.array(
                [ids[: _MAX_TOKENS - 1] + ids[-1:] if len(ids) > _MAX_TOKENS else ids],
                dtype=numpy.int64,
            )
            inputs = {"input_ids": row, "attention_mask": row * 0 + 1, "token_type_ids": row * 0}
            mean = self._session.run(
                None, {key: value for key, value in inputs.items() if key in wanted}
            )[0][0].mean(axis=0)
            vectors.append(mean / numpy.linalg.norm(mean))
        return numpy.array(vectors, dtype=numpy.float32)


load = cache(Embedder)


def _weights(folder: Path) -> Path | None:
    return next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)

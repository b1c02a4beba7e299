"""Sentence embeddings from an ONNX model, with no PyTorch. It needs the extra `semantic`."""

import json
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pensieve.bank.gate import is_inside
from pensieve.errors import InputError, WorkError
from pensieve.search import downloads

ENGLISH_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_LIBRARIES = {"numpy": "numpy", "onnxruntime": "onnxruntime", "tokenizers": "'tokenizers>=1,<2'"}
_WEIGHTS = (
    "onnx/model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "onnx/model.onnx",
    "model.onnx",
)
_TOKENIZER, _SAVED_WEIGHTS = "tokenizer.json", "model.onnx"
_MAX_TOKENS = 256


def require_libraries() -> None:
    """Raise InputError, with the command that installs them, if the libraries are missing."""
    if not all(map(find_spec, _LIBRARIES)):
        is_pipx = "pipx" in Path(sys.prefix).parts
        command = "pipx inject pensieve-cli" if is_pipx else f"{sys.executable} -m pip install"
        raise InputError(
            f"Embeddings need the extra `semantic`. Add it: {command} {' '.join(_LIBRARIES.values())}"
        )


def locate(name: str, project: Path | None) -> Path:
    """Return the model's folder: from the environment, else `name` in the project or the cache."""
    if own := os.environ.get("PENSIEVE_EMBEDDING_MODEL"):
        return Path(own) if Path(own).is_dir() else downloads.folder(own)
    if project and (project / name).is_dir() and is_inside(project / name, project):
        return project / name
    return downloads.folder(name)


def download(name: str, project: Path | None, progress: downloads.Progress) -> Path:
    """Download the model's missing or damaged files, and return its folder."""
    folder = locate(name, project)
    name = os.environ.get("PENSIEVE_EMBEDDING_MODEL") or name
    if folder != downloads.folder(name):
        return folder  # It is the user's own local model.

    def fetch(source: str, saved: str, check: Callable[[bytes], object]) -> None:
        with suppress(OSError, ValueError):
            data = (folder / saved).read_bytes()
            check(data)
            if downloads.matches_pin(name, source, data):
                return
        downloads.fetch(name, source, check=check, save_as=saved, progress=progress)

    fetch(_TOKENIZER, _TOKENIZER, _check_tokenizer)
    pin = downloads.PINNED.get(name)
    for source in (source for source in _WEIGHTS if pin is None or source in pin.checksums):
        with suppress(downloads.NotOnHub):
            fetch(source, _SAVED_WEIGHTS, _check_weights)
            return folder
    raise WorkError(
        f"{name} has no ONNX weights on the hub. Choose a model that has onnx/model.onnx."
    )


class Embedder:
    def __init__(self, folder: Path) -> None:
        require_libraries()
        weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
        if weights is None or not (folder / _TOKENIZER).is_file():
            raise InputError(f"{folder} holds no embedding model. Run `pensieve install semantic`.")
        self.name = f"{folder.name} {weights.stat().st_size}"
        try:
            with ThreadPoolExecutor(1) as beside:  # Each takes about 0.1 s, outside Python.
                tokenizer = beside.submit(_load_tokenizer, folder / _TOKENIZER)
                self._session = _load_session(weights)
            self._tokenizer = tokenizer.result()
        except Exception as error:  # Neither library has an exception class of its own to catch.
            raise InputError(
                f"The model in {folder} cannot be loaded: {error}. Run `pensieve install semantic`."
            ) from None
        self._inputs = [given.name for given in self._session.get_inputs()]

    def embed(self, text: str) -> Any:
        """Return the text's unit vector. No batching: quantised vectors vary with their batch."""
        import numpy

        encoded = self._tokenizer.encode(text[: _MAX_TOKENS * 12], padding=None, truncation=None)
        ids = list(encoded.ids)
        if len(ids) > _MAX_TOKENS:
            ids = ids[: _MAX_TOKENS - 1] + ids[-1:]
        row = numpy.array([ids], dtype=numpy.int64)
        inputs = {"input_ids": row, "attention_mask": row * 0 + 1, "token_type_ids": row * 0}
        tokens = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]
        mean = tokens.mean(axis=0)
        return mean / numpy.linalg.norm(mean)


load = cache(Embedder)


def _load_tokenizer(path: Path) -> Any:
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(path)).compile()


def _load_session(weights: Path) -> Any:
    # It is read on import, and telemetry is on without it.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    return onnxruntime.InferenceSession(str(weights), providers=["CPUExecutionProvider"])


def _check_tokenizer(data: bytes) -> None:
    if data.lstrip()[:1] != b"{" or "model" not in json.loads(data):
        raise ValueError("it is not a tokenizer")


def _check_weights(data: bytes) -> None:
    if data[:1] != b"\x08":  # An ONNX file opens with the field that holds its version.
        raise ValueError("it is not an ONNX model")

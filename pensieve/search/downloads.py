"""Files from the Hugging Face hub, kept in the user's cache. They are fetched only on request."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pensieve.bank import files, user_folders
from pensieve.errors import WorkError
from pensieve.record import Record

_HUB = "https://huggingface.co"
_STALL_SECONDS, _TOTAL_SECONDS = 20, 1800
_PIECE_BYTES = 1 << 16

Progress = Callable[[str, int, int], None]


class Release(Record):
    """A model's files at one revision."""

    revision: str
    checksums: dict[str, str]  # SHA-256, by file name.


# Pensieve's default models. A download of one must match these checksums.
PINNED = {
    "Xenova/all-MiniLM-L6-v2": Release(
        "751bff37182d3f1213fa05d7196b954e230abad9",
        {
            "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
            "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        },
    ),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": Release(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        {
            "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
            "onnx/model_quint8_avx2.onnx": "98a01d88b7de996cdea58c32ca71208c09968d143798814b2ea09d3439dc334f",
        },
    ),
    "openai-community/gpt2": Release(
        "607a30d783dfa663caf39e06633721c8d4cfcd7e",
        {"vocab.json": "196139668be63f3b5d6574427317ae82f612a97c5d1cdaf36ed2256dbf636783"},
    ),
}


class NotOnHub(WorkError):
    """The hub has no such file."""


def folder(hub_model: str) -> Path:
    """Return the folder in the user's cache for a model's files."""
    cache = os.environ.get("PENSIEVE_CACHE_DIR") or user_folders.cache()  # It may be relative.
    return Path(cache, hub_model.replace("/", "--"))


def fetch(
    hub_model: str,
    name: str,
    *,
    check: Callable[[bytes], object],
    save_as: str = "",
    progress: Progress = lambda *_: None,
) -> Path:
    """Download a file. It is saved only if `check` passes it, and any pinned checksum matches."""

    def verify(data: bytes) -> None:
        if not matches_pin(hub_model, name, data):
            raise ValueError("what arrived does not have the expected checksum")
        check(data)

    data = None
    if pin := PINNED.get(hub_model):
        with suppress(NotOnHub):  # A mirror may hold only the main branch.
            data = _get(f"{hub_model}/resolve/{pin.revision}/{name}", verify, progress)
    if data is None:
        data = _get(f"{hub_model}/resolve/main/{name}", verify, progress)
    path = folder(hub_model) / (save_as or name)
    files.write(path, data)
    return path


def matches_pin(hub_model: str, name: str, data: bytes) -> bool:
    """Whether a file has its pinned checksum, or its model is not pinned."""
    from hashlib import sha256

    pin = PINNED.get(hub_model)
    return pin is None or sha256(data).hexdigest() == pin.checksums.get(name)


def _get(place: str, verify: Callable[[bytes], None], progress: Progress) -> bytes:
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.parse import quote
    from urllib.request import Request, urlopen

    url = f"{os.environ.get('HF_ENDPOINT', _HUB).rstrip('/')}/{quote(place)}"
    label = f"Downloading {place.rpartition('/')[2]} (KB)"
    deadline = time.monotonic() + _TOTAL_SECONDS
    data = bytearray()
    try:
        request = Request(url)
        if token := os.environ.get("HF_TOKEN", "").strip():
            if not token.isprintable():
                raise ValueError("HF_TOKEN is not one line")
            # The token is not forwarded if the hub redirects.
            request.add_unredirected_header("Authorization", f"Bearer {token}")
        with urlopen(request, timeout=_STALL_SECONDS) as response:
            size = int(response.headers.get("Content-Length") or 0)
            while piece := response.read1(_PIECE_BYTES):
                data += piece
                progress(label, len(data) >> 10, size >> 10)
                if time.monotonic() > deadline:
                    raise TimeoutError("it took too long")
        if len(data) < size:
            raise ValueError("it was cut off")
        verify(bytes(data))
    except (OSError, HTTPException, ValueError) as error:
        is_absent = isinstance(error, HTTPError) and error.code in (401, 403, 404)
        raise (NotOnHub if is_absent else WorkError)(
            f"Cannot download {url}: {error}. Nothing was kept. "
            "Check the name and the network, or set HF_ENDPOINT or HF_TOKEN."
        ) from None
    return bytes(data)

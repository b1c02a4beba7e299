"""Counting tokens: with tiktoken once its vocabulary is on disk, until then by a high estimate."""

import json
import math
import re
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from pensieve.errors import InputError
from pensieve.search import downloads

# Each LLM has its own tokenizer. GPT-2's is public, and its small vocabulary counts high.
HUB_MODEL, VOCABULARY = "openai-community/gpt2", "vocab.json"
_SPLIT = r"""'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"""
_TOKENS_A_BYTE = {"word": 0.2, "code": 0.85, "wide": 0.9}
_PIECE = re.compile(
    r"(?P<word> ?[A-Z]?[a-z]+(?![0-9]))|(?P<code> ?[A-Za-z0-9]+)|(?P<wide>[^\x00-\x7f]+)| ?[^ ]| "
)


def count(text: str) -> int:
    return (_tokenizer() or estimate)(text)


def counter_name() -> str:
    return "tiktoken" if _tokenizer() else "estimate"


def estimate(text: str) -> int:
    """Return a count that errs on the high side, with no vocabulary."""
    total = 0
    for piece in _PIECE.finditer(text):
        size = len(piece[0].strip().encode("utf-8", "replace"))
        total += math.ceil(size * _TOKENS_A_BYTE[piece.lastgroup]) if piece.lastgroup else 1
    return total


def download() -> Path:
    """Fetch the vocabulary, and return its path."""
    if find_spec("tiktoken") is None:
        raise InputError(
            "tiktoken is not installed, as it has no wheel for Windows on Arm. "
            "Without it, tokens are counted by a high estimate."
        )
    path = downloads.fetch(HUB_MODEL, VOCABULARY, check=_load)
    _loaded.cache_clear()
    return path


def _tokenizer() -> Callable[[str], int] | None:
    return _loaded(downloads.folder(HUB_MODEL) / VOCABULARY)


@cache
def _loaded(path: Path) -> Callable[[str], int] | None:
    try:
        return _load(path.read_bytes())
    except (OSError, ValueError, ImportError):
        return None


def _load(data: bytes) -> Callable[[str], int]:
    """Build the encoding from the file. tiktoken's own loader downloads, with no time limit."""
    import tiktoken

    # The file writes each byte as one printable character.
    shown = [byte for byte in range(256) if chr(byte).isprintable() and byte != 32]
    hidden = [byte for byte in range(256) if byte not in shown]
    table = {256 + at: byte for at, byte in enumerate(hidden)}
    vocabulary = json.loads(data)
    if not isinstance(vocabulary, dict):
        raise ValueError("it is not a vocabulary")
    ranks = {
        token.translate(table).encode("latin-1"): int(rank) for token, rank in vocabulary.items()
    }
    if not all(bytes([byte]) in ranks for byte in range(256)):
        raise ValueError("it is not a byte-level vocabulary")
    encoding = tiktoken.Encoding("gpt2", pat_str=_SPLIT, mergeable_ranks=ranks, special_tokens={})
    return lambda text: len(encoding.encode_ordinary(text))

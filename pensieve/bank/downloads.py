"""Files from the Hugging Face hub, kept in the user's cache. Only `pensieve download` fetches them."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from pensieve.bank import files
from pensieve.errors import WorkError

_STALL_SECONDS, _TOTAL_SECONDS = 20, 600


class NotOnHub(WorkError):
    """The hub has no such file."""


def folder(hub_model: str) -> Path:
    base = (
        os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME")
        or Path.home() / ".cache"
    )
    return Path(
        os.environ.get("PENSIEVE_CACHE_DIR") or Path(base, "pensieve"), hub_model.replace("/", "--")
    )


def fetch(
    hub_model: str, name: str, *, check: Callable[[bytes], object] = len, save_as: str = ""
) -> Path:
    """Download one file. It is kept only if it arrives whole and `check` raises no ValueError on it."""
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.parse import quote
    from urllib.request import urlopen

    from pensieve.bank.deadline import within

    url = f"{os.environ.get('HF_ENDPOINT', 'https://huggingface.co').rstrip('/')}/{quote(hub_model)}/resolve/main/{name}"

    def get() -> bytes:
        with urlopen(url, timeout=_STALL_SECONDS) as response:
            return bytes(response.read())

    try:
        data = within(_TOTAL_SECONDS, get)
        check(data)
    except (OSError, HTTPException, ValueError) as error:
        kind = (
            NotOnHub
            if isinstance(error, HTTPError) and error.code in (401, 403, 404)
            else WorkError
        )
        reason = str(error) or "it took too long"
        raise kind(
            f"Cannot download {url}: {reason}. Check the name and the network, or set HF_ENDPOINT."
        ) from None
    path = folder(hub_model) / (save_as or name)
    files.write(path, data)
    return path

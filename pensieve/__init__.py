"""A project's memory. The names in `__all__` are the public API; every submodule is private."""

from typing import TYPE_CHECKING

from pensieve.errors import InputError, PensieveError, WorkError

if TYPE_CHECKING:
    from pensieve.api.client import Pensieve

__version__ = "0.3.0"
__all__ = ["InputError", "Pensieve", "PensieveError", "WorkError"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `pensieve hook` pays only for what its event needs.
    if name == "Pensieve":
        from pensieve.api.client import Pensieve

        return Pensieve
    raise AttributeError(f"module 'pensieve' has no attribute {name!r}")

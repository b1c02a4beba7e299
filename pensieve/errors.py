"""The errors that Pensieve raises on purpose. Each message says what is wrong and what to do."""

from collections.abc import Collection


class PensieveError(Exception):
    """The base of every error that is meant for the user."""

    exit_code = 3


class InputError(PensieveError):
    """Bad usage or bad input. Nothing was changed."""

    exit_code = 2


class WorkError(PensieveError):
    """The request was sound but the work failed. What was stored is still whole."""


def one_of(value: object, allowed: Collection[str], what: str) -> str:
    """Return the choice that `value` names, in any case, or raise an error that lists them."""
    if not isinstance(value, str) or value.strip().lower() not in allowed:
        raise InputError(f"{what} must be one of {', '.join(allowed)}; got {value!r}.")
    return value.strip().lower()


def in_range(value: object, low: int, high: int, what: str) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not low <= value <= high:
        raise InputError(f"{what} must be a whole number from {low} to {high}; got {value!r}.")
    return value


def did_you_mean(name: str, known: Collection[str]) -> str:
    """Return a sentence naming the closest of `known`, with a leading space; empty when nothing is close."""
    from difflib import get_close_matches

    holding = [other for other in known if name and name in other]
    close = holding[:3] or get_close_matches(name, list(known), 3, 0.7)
    return f" Did you mean {' or '.join(close).rstrip('?')}?" if close else ""

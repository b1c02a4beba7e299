"""Reading what a user hands to a command: a file, standard input, JSON, or facts."""

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pensieve.bank import files, scope
from pensieve.errors import InputError


def read_input(name: str, limit: int = files.MAX_NOTE_BYTES) -> str:
    """Return the text of a file, or of standard input if `name` is `-`."""
    if name != "-" and Path(name).is_file():
        return files.read(Path(name), limit).text
    try:  # A pipe, as from process substitution, has no size to look at beforehand.
        with open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-") as stream:
            data = stream.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    if len(data) > limit:
        raise InputError(f"The input is larger than {limit >> 20} MiB. Split it.")
    return files.decode(data, "standard input" if name == "-" else name).text


def read_json(name: str) -> object:
    place = "standard input" if name == "-" else name
    try:
        return json.loads(read_input(name))
    except json.JSONDecodeError as error:
        raise InputError(f"{place}:{error.lineno}: not valid JSON: {error.msg}.") from None
    except RecursionError:
        raise InputError(f"{place}: the JSON is nested too deeply.") from None


def as_tag_groups(expression: str) -> list[dict[str, Any]]:
    """Convert a `--where` expression to a model's `tag_groups`."""
    return [scope.from_options(where=expression).as_group()]


def as_messages(text: str) -> list[Mapping[str, object]] | None:
    """Parse a JSON conversation into messages, or return None if the text is not one."""
    from pensieve.facts import json_input

    return json_input.as_messages(text)


def as_records(
    text: str, name: str, tags: Sequence[str], defaults: Mapping[str, object], *, forced: bool
) -> dict[str, Mapping[str, object]] | None:
    """Parse JSON facts, keyed by their position. Other text gives None, unless `forced`."""
    from pensieve.facts import json_input, records

    if forced or json_input.holds_records(text):
        return dict(records.from_json(text, name, tags, defaults))
    return None

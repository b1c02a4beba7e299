"""`config.toml`. It comes with a clone, so it can name no URL, program or outside path."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pensieve.bank import files
from pensieve.bank.meanings import IGNORABLE
from pensieve.bank.scope import MODES, clean_tags, from_options
from pensieve.errors import InputError, did_you_mean, in_range, one_of
from pensieve.record import Record

FORMAT = 1
ENGINES = ("auto", "extractive", "anthropic", "claude-code", "openai")
CHECK_KINDS = (
    *IGNORABLE,
    "stale_model",
    "pending_model",
    "dead_route",
    "merge_conflict",
    "not_shareable",
    "rule_broken",
    "rule_applies",
    "unreadable",
)


class Config(Record):
    """The settings. A field `a_b` is the key `b` of the table `[a]`, except for the first five."""

    format: int = FORMAT
    engine: str = "auto"
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    mission: str = ""
    disposition_skepticism: int = 3
    disposition_literalism: int = 3
    disposition_empathy: int = 3
    budget_reads: int = 5
    budget_searches: int = 2
    budget_calls: int = 10
    scope_tags: tuple[str, ...] = ()
    scope_match: str | None = None
    scope_where: str | None = None
    recall_include_chunks: bool = False
    llm_model: str = ""  # Empty: the engine's own default.
    llm_timeout_seconds: int = 120
    llm_daily_token_cap: int = 200_000
    semantic_enabled: bool = False
    semantic_model: str = "Xenova/all-MiniLM-L6-v2"
    capture_nudge: bool = True
    check_ignore: tuple[str, ...] = ()


def _text(value: object, key: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{key} must be text in quotes; got {value!r}.")
    return value


def _format(value: object, key: str) -> int:
    if type(value) is not int or value < 1:
        raise InputError(f"{key} must be a number with no quotes, such as {FORMAT}; got {value!r}.")
    return value


def _switch(value: object, key: str) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{key} must be true or false; got {value!r}.")
    return value


def _inner_path(value: object, key: str) -> str:
    path = _text(value, key).replace("\\", "/")
    if not path or path[0] in "/~" or ":" in path or "\0" in path or ".." in path.split("/"):
        raise InputError(
            f"{key} must stay inside the project, with no URL, absolute path or '..'; "
            f"got {value!r}."
        )
    return path.removeprefix("./")


def _glob(value: object, key: str) -> str:
    if _text(value, key).startswith("!"):
        raise InputError(f"{key} cannot take back what it leaves out; got {value!r}.")
    return _inner_path(value, key) or "."


def _glob_or_negation(value: object, key: str) -> str:
    pattern = _text(value, key)
    return "!" + _glob(pattern[1:], key) if pattern.startswith("!") else _glob(pattern, key)


def _model_name(value: object, key: str) -> str:
    """Check a name such as `vendor/name:8b`. It is passed to a program, so it is never a flag."""
    name = _text(value, key)
    is_place = "://" in name or ".." in name.split("/")
    if is_place or not re.fullmatch(r"[\w@][\w.@:/+=\[\]-]*", name):
        raise InputError(f"{key} must be a model's name, such as vendor/name:8b; got {value!r}.")
    return name


_Rule = Callable[[Any, str], object]


def _list_of(rule: _Rule) -> _Rule:
    def check(value: object, key: str) -> tuple[object, ...]:
        if not isinstance(value, list):
            raise InputError(f'{key} must be a list, such as ["a", "b"]; got {value!r}.')
        return tuple(rule(item, key) for item in value)

    return check


def _number(low: int, high: int) -> _Rule:
    return lambda value, key: in_range(value, low, high, key)


def _choice(allowed: tuple[str, ...]) -> _Rule:
    return lambda value, key: one_of(value, allowed, key)


_RULES: dict[str, _Rule] = {
    "format": _format,
    "engine": _choice(ENGINES),
    "include": _list_of(_glob_or_negation),
    "exclude": _list_of(_glob),
    "mission": _text,
    "disposition.skepticism": _number(1, 5),
    "disposition.literalism": _number(1, 5),
    "disposition.empathy": _number(1, 5),
    "budget.reads": _number(1, 50),
    "budget.searches": _number(0, 20),
    "budget.calls": _number(1, 100),
    "scope.tags": _list_of(lambda value, _: clean_tags([value])[0]),
    "scope.match": _choice(MODES),
    "scope.where": _text,
    "recall.include_chunks": _switch,
    "llm.model": _model_name,
    "llm.timeout_seconds": _number(1, 600),
    "llm.daily_token_cap": _number(0, 100_000_000),
    "semantic.enabled": _switch,
    "semantic.model": _inner_path,
    "capture.nudge": _switch,
    "check.ignore": _list_of(_choice(CHECK_KINDS)),
}


def load(path: Path, warn: Callable[[str], None]) -> Config:
    """Read and check the settings. An unknown key warns, and a bad value raises InputError."""
    text = files.read_or_empty(path).text
    settings = dict(_flatten(_parse(text, path)))
    version = settings.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"{path}: this bank has format {version}, "
            f"and this Pensieve reads format {FORMAT}. Upgrade it."
        )
    values: dict[str, Any] = {}
    for key, value in settings.items():
        if key not in _RULES:
            hint = did_you_mean(key, _RULES)
            warn(f"{_place(path, text, key)}: unknown setting {key}, ignored.{hint}")
            continue
        try:
            values[key.replace(".", "_")] = _RULES[key](value, key)
        except InputError as error:
            raise InputError(f"{_place(path, text, key)}: {error}") from None
    config = Config(**values)
    try:
        from_options(config.scope_tags, config.scope_match, config.scope_where)
    except InputError as error:
        raise InputError(f"{path}: in [scope]: {error}") from None
    return config


def _parse(text: str, path: Path) -> dict[str, Any]:
    settings = {line.strip() for line in text.split("\n") if not line.startswith("#")}
    if settings <= {"", f"format = {FORMAT}"}:
        return {}  # As `init` wrote it: not worth loading a parser for, on every prompt.
    import tomllib

    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path}: not valid TOML: {error}. Mend that line, or delete the file."
        ) from None


def _flatten(data: dict[str, Any]) -> Iterator[tuple[str, object]]:
    for key, value in data.items():
        if isinstance(value, dict) and key not in _RULES:
            yield from ((f"{key}.{inner}".lower(), item) for inner, item in value.items())
        else:
            yield key.lower(), value


def _place(path: Path, text: str, key: str) -> str:
    match = re.search(rf"(?im)^[ \t]*(\w+\.)?{re.escape(key.rpartition('.')[2])}\s*=", text)
    line = text.count("\n", 0, match.start()) + 1 if match else 1
    return f"{path}:{line}"

"""A mental model's definition: the question, scope and limits that its user sets."""

import json
import re
from collections.abc import Mapping
from typing import Any

from pensieve.bank import scope as scopes
from pensieve.bank.files import digest
from pensieve.bank.note import EVIDENCE_TYPES, MODEL
from pensieve.errors import InputError, did_you_mean, in_range, one_of
from pensieve.record import Record
from pensieve.text import question
from pensieve.text.terms import is_reserved, is_unspaced

FOLDER = "models/"
TOP_KEYS = ("name", "source_query", "max_tokens", "tags")
_VAGUE = re.compile(
    r"(?i)\b(summari[sz]e|summary|overview|everything|all about|tell me about|describe)\b"
    r"|总结|概括|介绍"
)
# A change to one of these does not change what the model should say.
_NOT_CONTENT = ("name", "refresh_after_consolidation", "min_refresh_interval_seconds")


class ModelDefinition(Record):
    """A model's settings. The first four are top-level frontmatter, the rest under `trigger`."""

    name: str
    source_query: str
    max_tokens: int = 2048
    tags: tuple[str, ...] = ()
    refresh_after_consolidation: bool = False
    exclude_mental_models: bool = False
    exclude_mental_model_ids: tuple[str, ...] = ()
    tags_match: str | None = None
    tag_groups: list[Any] | None = None
    fact_types: tuple[str, ...] = ()
    include_chunks: bool | None = None
    recall_max_tokens: int = 2048
    recall_generated_max_tokens: int = 2048
    min_refresh_interval_seconds: int = 0
    stale_when: str | None = None
    response_schema: dict[str, Any] | None = None
    look_for: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()  # Patterns for the source files that an LLM engine may read.

    @property
    def scope(self) -> scopes.Scope:
        if self.tag_groups:
            return scopes.from_groups(self.tag_groups)
        return scopes.from_options(
            self.tags, self.tags_match or ("all_strict" if self.tags else "any")
        )

    @property
    def evidence_types(self) -> tuple[str, ...]:
        return tuple(kind for kind in self.fact_types or EVIDENCE_TYPES if kind != MODEL)

    @property
    def stale_on_any(self) -> bool:
        return self.stale_when == "any" if self.stale_when else self.scope.filters

    def accepts_model(self, model_id: str) -> bool:
        wanted = not self.exclude_mental_models and (
            not self.fact_types or MODEL in self.fact_types
        )
        return wanted and model_id not in self.exclude_mental_model_ids

    def settings(self) -> dict[str, Any]:
        """Return the settings that differ from their defaults, as plain data."""
        changed = {
            key: value for key, value in vars(self).items() if value != self._defaults.get(key)
        }
        return {
            key: list(value) if isinstance(value, tuple) else value
            for key, value in changed.items()
        }

    def fingerprint(self) -> str:
        """Hash the non-default settings that affect the text.

        Defaults are left out, so that a key added by a later version leaves old models fresh.
        """
        content = {key: value for key, value in self.settings().items() if key not in _NOT_CONTENT}
        return digest(json.dumps(content, sort_keys=True))


def from_settings(settings: Mapping[str, Any]) -> ModelDefinition:
    """Validate flat settings and return a definition. A None value takes its default."""
    values: dict[str, Any] = {}
    for key, value in settings.items():
        if key not in ModelDefinition._fields:
            raise InputError(
                f"A model has no setting {key!r}.{did_you_mean(key, ModelDefinition._fields)}"
            )
        if value is not None:
            values[key] = _checked(key, value)
    if "source_query" not in values:
        raise InputError("A model needs a source_query: the question that it keeps answered.")
    if "name" not in values:
        raise InputError("A model needs a name. It can be changed, but not unset.")
    definition = ModelDefinition(**values)
    definition.scope  # noqa: B018 - raises if the tags and the mode do not go together.
    return definition


def header_settings(
    meta: Mapping[str, Any], tags: tuple[str, ...] | None, model_id: str
) -> dict[str, Any]:
    """Return a model's frontmatter as flat settings, without validating them."""
    trigger = meta.get("trigger") or {}
    if not isinstance(trigger, dict):
        raise InputError("trigger must hold keys, such as `refresh_after_consolidation: true`.")
    if tags is None:
        raise InputError("Its tags cannot be read. Write them as `tags: [a, b]`.")
    known = {key.lower(): value for key, value in trigger.items()}
    top = {key: meta.get(key) for key in TOP_KEYS}
    return {**known, **top, "tags": tags, "name": meta.get("name") or model_id}


def header_key(key: str) -> str:
    return key if key in TOP_KEYS else f"trigger.{key}"


def checked_id(model_id: str) -> str:
    """Return the id, or raise if it cannot name a file on every system."""
    if not re.fullmatch(r"[^\W_][\w.-]{0,79}(?<!\.)(?<!\.md)", model_id) or is_reserved(model_id):
        raise InputError(
            f"Bad model id {model_id!r}: "
            "use up to 80 letters, digits, dots, dashes and underscores."
        )
    return model_id


def advice(definition: ModelDefinition) -> str | None:
    """Return a warning if the model's query is too broad to stay useful, else None."""
    subject = question.Question.parse(definition.source_query).missing(())
    if not subject or (_VAGUE.search(definition.source_query) and _size(subject) < 3):
        return (
            f"“{definition.source_query}” is a broad query, "
            "so the model will ramble and go stale often. "
            "Ask one thing, such as “Which contact channels does Alice prefer?”, "
            "and make a model for each."
        )
    return None


def _size(words: list[str]) -> float:
    """Count words. A run of Chinese has about one for every two characters."""
    return sum(len(word) / 2 if is_unspaced(word) else 1 for word in words)


def _checked(key: str, value: Any) -> object:
    match key:
        case "name" | "source_query":
            return " ".join(question.checked(value if isinstance(value, str) else "", key).split())
        case "max_tokens":
            return in_range(value, 256, 8192, key)
        case "recall_max_tokens" | "recall_generated_max_tokens":
            return in_range(value, 0, 100_000, key)
        case "min_refresh_interval_seconds":
            return in_range(value, 0, 366 * 86_400, key)
        case "tags":
            return scopes.clean_tags(_listed(key, value))
        case "fact_types":
            return tuple(
                sorted(
                    {one_of(kind, (*EVIDENCE_TYPES, MODEL), key) for kind in _listed(key, value)}
                )
            )
        case "exclude_mental_model_ids":
            return tuple(sorted({str(name).removeprefix(FOLDER) for name in _listed(key, value)}))
        case "look_for" | "paths":
            return tuple(
                dict.fromkeys(question.checked(str(word), key) for word in _listed(key, value))
            )
        case "tags_match":
            return one_of(value, scopes.MODES, key)
        case "stale_when":
            return one_of(value, ("any", "relevant"), key)
        case "tag_groups":
            return value or None
        case "response_schema" if not isinstance(value, dict):
            raise InputError("response_schema must be a JSON Schema object.")
        case "response_schema":
            return value
        case _ if not isinstance(value, bool):
            raise InputError(f"{key} must be true or false; got {value!r}.")
    return value


def _listed(key: str, value: object) -> list[Any]:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",")]
    if not isinstance(value, list | tuple):
        raise InputError(f"{key} must be a list; got {value!r}.")
    return list(value)

"""A flag for each key of a model's definition, shared by `model create` and `model update`."""

import json
from typing import Annotated, Any

from pensieve.api.inputs import as_tag_groups, read_json
from pensieve.cli.spec import Opt, Shared
from pensieve.errors import InputError

_Many = list[str] | None


def _settings(
    tags: Annotated[_Many, Opt("--tag", "The scope of its evidence. Repeatable.", "TAG")] = None,
    tags_match: Annotated[
        str | None, Opt("--tags-match", "How tags match. Default: all_strict.", "MODE")
    ] = None,
    match: Annotated[
        str | None, Opt("--match", "The same as --tags-match.", "MODE", hidden=True)
    ] = None,
    where: Annotated[
        str | None, Opt("--where", "The scope as an expression, stored as tag_groups.", "EXPR")
    ] = None,
    tag_groups: Annotated[
        str | None, Opt("--tag-groups", "The scope as tag_groups, in JSON.", "JSON")
    ] = None,
    max_tokens: Annotated[
        int | None, Opt("--max-tokens", "Its size limit, 256 to 8192. Default: 2048.", "N")
    ] = None,
    auto: Annotated[
        bool | None, Opt("--auto-refresh/--no-auto-refresh", "Refresh after a consolidation.")
    ] = None,
    no_models: Annotated[
        bool | None,
        Opt("--exclude-mental-models/--include-mental-models", "Never draw on other models."),
    ] = None,
    excluded: Annotated[
        _Many, Opt("--exclude-mental-model-id", "Never draw on this model. Repeatable.", "ID")
    ] = None,
    fact_types: Annotated[
        _Many, Opt("--fact-type", "Only notes of this type are evidence. Repeatable.", "TYPE")
    ] = None,
    chunks: Annotated[
        bool | None, Opt("--include-chunks/--no-include-chunks", "Show the engine original chunks.")
    ] = None,
    recall_tokens: Annotated[
        int | None, Opt("--recall-max-tokens", "Budget for facts and entries.", "N")
    ] = None,
    generated_tokens: Annotated[
        int | None,
        Opt("--recall-generated-max-tokens", "Budget for observations and other models.", "N"),
    ] = None,
    interval: Annotated[
        int | None,
        Opt("--min-refresh-interval-seconds", "The least time between automatic refreshes.", "N"),
    ] = None,
    stale_when: Annotated[
        str | None, Opt("--stale-when", "Which new notes make it stale: any or relevant.", "RULE")
    ] = None,
    look_for: Annotated[
        _Many, Opt("--look-for", "Further words that its evidence may use. Repeatable.", "WORDS")
    ] = None,
    paths: Annotated[
        _Many, Opt("--path", "Source files that an LLM may read and quote. Repeatable.", "GLOB")
    ] = None,
    schema: Annotated[
        str | None,
        Opt("--response-schema", "Also keep a result that fits this JSON Schema.", "FILE"),
    ] = None,
) -> dict[str, Any]:
    given = {
        "tags": tags,
        "tags_match": match if tags_match is None else tags_match,
        "tag_groups": _groups(where, tag_groups),
        "max_tokens": max_tokens,
        "refresh_after_consolidation": auto,
        "exclude_mental_models": no_models,
        "exclude_mental_model_ids": excluded,
        "fact_types": fact_types,
        "include_chunks": chunks,
        "recall_max_tokens": recall_tokens,
        "recall_generated_max_tokens": generated_tokens,
        "min_refresh_interval_seconds": interval,
        "stale_when": stale_when,
        "look_for": look_for,
        "paths": paths,
        "response_schema": None if schema is None else read_json(schema),
    }
    return {key: value for key, value in given.items() if value is not None}


def _groups(where: str | None, as_json: str | None) -> object:
    if where is not None and as_json is not None:
        raise InputError("--where and --tag-groups are two ways to say the same. Give one.")
    if where is not None:
        return as_tag_groups(where)
    try:
        return None if as_json is None else json.loads(as_json)
    except (ValueError, RecursionError) as error:
        raise InputError(f"--tag-groups is not valid JSON: {error}.") from None


Settings = Annotated[dict[str, Any], Shared(_settings)]

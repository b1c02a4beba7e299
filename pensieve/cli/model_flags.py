"""A flag for each key of a model's definition, shared by `model create` and `model update`."""

import json
from collections.abc import Sequence
from typing import Annotated, Any

from pensieve.api.inputs import as_tag_groups, read_json
from pensieve.cli.spec import Opt, Shared
from pensieve.errors import InputError


def _settings(
    tags: Annotated[
        Sequence[str], Opt("The scope of its evidence. Repeatable.", "TAG", flag="--tag")
    ] = (),
    tags_match: Annotated[str | None, Opt("How tags match. Default: all_strict.", "MODE")] = None,
    match: Annotated[str | None, Opt("The same as --tags-match.", "MODE", hidden=True)] = None,
    where: Annotated[
        str | None, Opt("The scope as an expression, stored as tag_groups.", "EXPR")
    ] = None,
    tag_groups: Annotated[str | None, Opt("The scope as tag_groups, in JSON.", "JSON")] = None,
    max_tokens: Annotated[
        int | None, Opt("Its size limit, 256 to 8192. Default: 2048.", "N")
    ] = None,
    refresh_after_consolidation: Annotated[
        bool | None, Opt("Refresh after a consolidation.", flag="--auto-refresh/--no-auto-refresh")
    ] = None,
    exclude_mental_models: Annotated[
        bool | None,
        Opt("Never draw on other models.", flag="--exclude-mental-models/--include-mental-models"),
    ] = None,
    exclude_mental_model_ids: Annotated[
        Sequence[str],
        Opt("Never draw on this model. Repeatable.", "ID", flag="--exclude-mental-model-id"),
    ] = (),
    fact_types: Annotated[
        Sequence[str],
        Opt("Only notes of this type are evidence. Repeatable.", "TYPE", flag="--fact-type"),
    ] = (),
    include_chunks: Annotated[bool | None, Opt("Show the engine original chunks.")] = None,
    recall_max_tokens: Annotated[int | None, Opt("Budget for facts and entries.", "N")] = None,
    recall_generated_max_tokens: Annotated[
        int | None, Opt("Budget for observations and other models.", "N")
    ] = None,
    min_refresh_interval_seconds: Annotated[
        int | None, Opt("The least time between automatic refreshes.", "N")
    ] = None,
    stale_when: Annotated[
        str | None, Opt("Which new notes make it stale: any or relevant.", "RULE")
    ] = None,
    look_for: Annotated[
        Sequence[str], Opt("Further words that its evidence may use. Repeatable.", "WORDS")
    ] = (),
    paths: Annotated[
        Sequence[str],
        Opt("Source files that an LLM may read and quote. Repeatable.", "GLOB", flag="--path"),
    ] = (),
    response_schema: Annotated[
        str | None, Opt("Also keep a result that fits this JSON Schema.", "FILE")
    ] = None,
) -> dict[str, Any]:
    """Return the settings that were given. A parameter has its setting's name."""
    given = dict(locals())
    del given["match"], given["where"]  # Each is another way to give one of the next two.
    given["tags_match"] = match if tags_match is None else tags_match
    given["tag_groups"] = _groups(where, tag_groups)
    given["response_schema"] = None if response_schema is None else read_json(response_schema)
    return {key: value for key, value in given.items() if value not in (None, ())}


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

"""Parts of Anthropic's stream format, shared by the API engine and the `claude` client engine."""

from typing import Any

from pensieve.engines.ledger import Meter

DELTA_FIELDS = ("text", "thinking", "partial_json")


def count_input(usage: dict[str, Any], meter: Meter) -> None:
    """Set the meter's input tokens, adding the cache reads and writes that `input_tokens` omits."""
    meter.cached = usage.get("cache_read_input_tokens") or 0
    written = usage.get("cache_creation_input_tokens") or 0
    meter.sent = (usage.get("input_tokens") or 0) + meter.cached + written

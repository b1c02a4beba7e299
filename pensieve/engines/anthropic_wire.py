"""What Anthropic's stream holds, whether it comes from the API or through the `claude` client."""

from typing import Any

from pensieve.engines import remote

DELTA_FIELDS = ("text", "thinking", "partial_json")


def count_input(usage: dict[str, Any], meter: remote.Meter) -> None:
    """`input_tokens` leaves out what was read from the prompt cache or written to it."""
    meter.cached = usage.get("cache_read_input_tokens") or 0
    written = usage.get("cache_creation_input_tokens") or 0
    meter.sent = (usage.get("input_tokens") or 0) + meter.cached + written

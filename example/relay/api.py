"""Accept events from customers."""

MAX_PAYLOAD_BYTES = 256 * 1024


def status_for(payload: bytes) -> int:
    """Return 202 for an event that can be accepted, and 413 for one that is too large."""
    return 413 if len(payload) > MAX_PAYLOAD_BYTES else 202

"""Keep customers' data out of the logs."""


def scrub(error: Exception) -> str:
    """Return only the error's type, since its message may hold a payload."""
    return type(error).__name__

"""What stands in a model's file in place of its text, or of a source."""

from pensieve.claims import cited_text

PLACEHOLDER = "_Not written yet. `pensieve model refresh` fills this in._"
FORGOTTEN = "(forgotten)"  # Stands in `sources` for a note whose very id has been erased.


def unwritten(body: str) -> str:
    """Return the body of a model that has no claim left: the placeholder, and its keep blocks."""
    return "\n\n".join([PLACEHOLDER, *cited_text.kept_blocks(body)])

"""What stands in a model's file in place of its text, or of a source."""

PLACEHOLDER = "_Not written yet. `pensieve model refresh` fills this in._"
FORGOTTEN = "(forgotten)"  # Stands in `sources` for a note whose very id has been erased.

"""How much evidence a draft or a reader gets. `search/ranking/weights.py` defines coverage and ratio."""

CANDIDATE_NOTES = 40
URGENT_NOTES = 4  # How many of the notes that made a model stale are given room first.
MODEL_MIN_COVERAGE = 0.6  # For another model to be shown as evidence.
KIND_MIN_COVERAGE = 0.5  # Of the rest of a query, by a note of the kind that it asks for.

# Chosen with `python -m benchmarks.reflect` on the docs of httpx, uv and VitePress.
BEST_PASSAGES = 4  # Of entries, for the query and for each phrase of `look_for`.
SCORE_RATIO = 0.6

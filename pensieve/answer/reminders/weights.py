"""Thresholds for what a hook offers unasked.

Chosen on the events of benchmarks/hooks.py, and on 60 generic orders against the docs of httpx and uv.
"""

# Words that a question, or an order, must share with a passage that `ask` would call `answered`.
QUESTION_MIN_WORDS, ORDER_MIN_WORDS = 2, 4
# Or the prompt names a title or heading: this many of its words, and this share of it.
TITLE_MIN_WORDS, TITLE_MIN_WORDS_IF_ANSWERED = 3, 2
TITLE_MIN_COVERAGE = 0.6

ERROR_CANDIDATES, ERROR_TERMS = 8, 24  # Passages compared with an error line, and terms searched.
QUOTED_MIN_WORDS = 3  # For a message that a note quotes, unless it has an error's name or code.
UNQUOTED_MIN_WORDS = 4  # For a message in a note's plain sentences.
MAX_ABRIDGEMENT = 2  # A quote may have this many times fewer words than the message.
MAX_ERROR_NOTES = 2

"""Thresholds for the evidence of models and `reflect`.

Chosen by reading the preset models of people.jsonl, of the docs of httpx, uv and Ray, and of the
example bank. `select/weights.py` defines coverage, ratio, cosine and heading match.
"""

CANDIDATE_NOTES = 40
NEWEST_NOTES = 16  # This many are candidates whatever their rank.
URGENT_NOTES = 4  # How many of the notes that made a model stale are given room first.
MIN_WORD_SHARE = 0.65  # The share of a question's words, ignoring IDF, that replaces coverage.
MODEL_MIN_COVERAGE = 0.6  # For another model to be shown as evidence.
EXCLUSION_COVERAGE, EXCLUSION_COSINE = 0.6, 0.4  # From either, a passage matches an exclusion.

# Passages of entries
ENTRY_MIN_COVERAGE, ENTRY_SCORE_RATIO = 0.6, 0.75
SECTION_HEADING_MATCH = 0.45  # From this heading match, a section is about the question.
EXACT_HEADING_MATCH, MAX_PARTIAL_HEADINGS = (
    0.9,
    6,
)  # With more inexact matches, none of them counts.
SECTION_PASSAGES = 8  # How many are taken from a section that is about the question.
MAX_LINK_SHARE = 0.5
POINTER_MAX_CHARS = 160  # A longer line says more than "see that page".
REQUESTED_KIND_BONUS = 2.0  # For a pitfall, decision or maxim, where the question asks for those.

# Facts
FACT_MIN_COVERAGE, FACT_COVERAGE_RATIO, FACT_COSINE_RATIO = 0.3, 0.55, 0.8
FACT_COVERAGE_WEIGHT = 0.3  # Beside the cosine, in the score that decides a fact's part.
LINKING_TERM_MAX_FACTS = 3  # A term in more facts is a recurring subject, and links none of them.

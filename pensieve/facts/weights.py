"""Weights and thresholds for timelines, chosen on the even-numbered cases of facts.jsonl.

`search/ranking/weights.py` defines coverage, ratio and cosine. Overlap is coverage of the best fact.
"""

# A question with no name has as its subject the terms that most of its best facts hold.
SUBJECT_COVERAGE_RATIO = 0.5  # Which facts count as the best.
SUBJECT_MIN_SHARE, SUBJECT_MIN_FACTS = 0.6, 3  # How many of them must hold a term.
SUBJECT_MIN_TERMS = 0.5  # The share of the subject's terms that a fact about it must hold.

# A fact's score is its coverage plus these, each times its feature.
COSINE_WEIGHT, COSINE_TO_BEST_WEIGHT = 1.0, 0.5  # To the question, and to the best fact.
IDF_WEIGHT = 0.5  # The mean IDF of its terms, other than the subject.
OVERLAP_WEIGHT = 0.5
SUBJECT_FIRST_WEIGHT = 0.05  # It opens with the subject.
POSSESSION_WEIGHT = -0.1  # It is about something of the subject's, such as a sister.
CHANGE_WEIGHT = 0.1  # It reports a change, later than the best fact.

# Any one of these puts a fact on the best fact's topic.
TOPIC_COVERAGE_RATIO = 0.5
TOPIC_COSINE = 0.3  # Of the best fact itself, to the question.
SAME_TOPIC_COSINE = 0.3  # The mean of its cosines to the question and to the best fact.
TOPIC_OVERLAP, TOPIC_OVERLAP_NO_SUBJECT = 0.15, 0.3  # The second is for facts without the subject.

STATEMENT_COVERAGE_RATIO = 0.75  # Which sentences of a fact are shown.
ANSWER_COVERAGE = 0.8  # The coverage at which the newest fact counts as the answer.
CORRECTING_FACT_RATIO, CORRECTING_ENTRY_RATIO = 0.5, 0.9  # Of the corrected passage's coverage.
OWN_FACT_RATIO = 0.75  # Of a shared entry's coverage, at which a fact of the asked tag goes first.
RELATED_COVERAGE = 0.15  # The coverage of a new fact at which `retain` lists an old one.

# Chosen with the thresholds of models/reflect/weights.py, and used there too.
RELATED_COSINE = 0.3

"""Features, weights and thresholds of ranking and confidence. See docs/benchmarks.md.

A coverage is the weighted share of a question's terms that a text holds. A ratio is a share of the
best candidate's figure. A cosine is the similarity of two embeddings, and 0 without them.
"""

from pensieve.record import Record


class Signals(Record):
    """A passage's ranking features, each from 0 to about 1; or a weight for each feature."""

    passage_bm25: float = 0.0  # Terms in its title and headings count too.
    cover: float = 0.0  # Its coverage of the question, with its title and headings.
    note_bm25: float = 0.0
    heading: float = 0.0  # The share of the question that its own heading holds.
    named: float = 0.0  # Heading match: 1 if the heading has the question's terms and no others.
    phrases: float = 0.0  # Terms that are close together both here and in the question.
    opens_section: float = 0.0
    is_conclusion: float = 0.0  # It is its note's summary or decision.
    has_code: float = 0.0
    links: float = 0.0  # The share of it that is links.
    is_aside: float = 0.0  # A changelog's entry, background, a rejected option or a list of links.
    lone_word: float = 0.0  # It has one of several question words, and its headings have none.
    in_period: float = 0.0  # Its note is from the time that the question names.
    cosine: float = 0.0


class ConfidenceFeatures(Record):
    """Features that predict whether the best passage is the answer; or a weight for each."""

    cover: float = 0.0  # Coverage by the passage and its note's conclusion.
    in_conclusion: float = 0.0  # Coverage by that conclusion, with the title and the symptom.
    in_note: float = 0.0  # Coverage by its whole note.
    in_bank: float = 0.0  # Coverage by all notes together.
    margin: float = 0.0  # The share of its score by which it beats every other note.
    phrases: float = 0.0  # These three are as in `Signals`.
    heading: float = 0.0
    cosine: float = 0.0
    names_missing: float = 0.0  # Its note lacks a name or a number that the question has.
    intercept: float = 1.0


# Ranking and confidence
# Fitted by `python -m benchmarks.tune` on the docs of httpx, uv and VitePress. Those have too few
# cases of `is_conclusion`, `lone_word` and `in_period`, which are set by hand.

RANKING = Signals(
    passage_bm25=1.0, cover=0.18, note_bm25=0.4, named=0.25, opens_section=0.07,
    is_conclusion=0.05, has_code=0.08, links=-0.12, is_aside=-0.13, lone_word=-0.25,
    in_period=0.2,
)  # fmt: skip
RANKING_WITH_EMBEDDINGS = RANKING._replace(
    cover=0.08, note_bm25=0.38, named=0.2, has_code=0.13, links=-0.15, cosine=0.88
)
CONFIDENCE = ConfidenceFeatures(
    in_note=3.1, in_bank=2.3, margin=3.3, phrases=2.3, heading=0.7, intercept=-4.9
)
CONFIDENCE_WITH_EMBEDDINGS = ConfidenceFeatures(
    in_note=2.9, in_bank=2.9, margin=1.5, phrases=1.9, heading=0.7, intercept=-4.6
)
# The probability from which a briefing is `answered`. On manuals it takes 0.9 to be right 95% of
# the time. A note that states its point needs less: chosen on benchmarks/project_questions.tsv.
ANSWER_THRESHOLD, ANSWER_THRESHOLD_IF_STATED = 0.9, 0.7
SHORT_NOTE_CHARS = 400  # A note of one passage, no longer than this, is all conclusion.
CONCLUSION_LOG_ODDS = 1.5  # For `in_conclusion`. Chosen on benchmarks/project_questions.tsv.

# Below these the probability is 0. A bank of a few notes has wide margins, which a fit on whole
# manuals cannot know. Chosen on the same docs and on benchmarks/project_questions.tsv.
ANSWER_MIN_COVERAGE, MIN_BANK_COVERAGE = 0.5, 0.65
PARAPHRASE_COSINE, PARAPHRASE_MIN_COVERAGE = 0.6, 0.25  # From this cosine, less coverage will do.
MIN_MARGIN, MAX_MARGIN = 0.05, 0.5  # Less is a tie, and more is capped.

# The bank's best entry goes before the best doc from these ratios of the doc's score, and of the
# question's words that the doc holds. Chosen with benchmarks/own_notes.py, on notes about rq, httpx
# and uv beside their docs, and on unrelated notes beside other docs.
OWN_NOTE_SCORE_RATIO, OWN_NOTE_WORD_RATIO = 0.66, 0.5
WHOLE_QUESTION = 0.99  # A doc with this coverage gives way only to an entry with all its words.

# BM25. Halving or doubling K1, B, HEADING_BOOST or CJK_CHARACTER_WEIGHT moves the opening score on
# those docs by at most 2 in 107. The others are the usual values, or were not varied.
K1, B = 1.2, 0.75
HEADING_BOOST = 2.0  # A term in the title or the headings counts as this many in the passage.
NOTE_K1, NOTE_B, NOTE_TITLE_BOOST = 1.5, 0.75, 2.0
IDF_SMOOTHING = 20  # Added to the bank's size: a word in four notes of five need not be common.
IDF_FLOOR = 0.3  # Added to the normalised IDF in coverage, so a term weighs from 0.3 to 1.3.
CJK_CHARACTER_WEIGHT = 0.15  # A whole word weighs 1.
WORD_HALF_WEIGHT = 0.1  # For each half of a word that the notes write as two.
TYPO_MIN_LENGTH = 6  # A shorter word is never taken for a misspelling.
PHRASE_WINDOW = 3  # Terms at most this far apart make a phrase.
CANDIDATES, VECTOR_CANDIDATES = 100, 30  # Passages to score: found by words, and by embeddings.
COMMON_TERM_PASSAGES = 200  # A term in more is common. Not tuned: it only bounds the work.

# What a briefing shows
# Chosen on the same docs, to lose few right openings while unrelated questions get nothing.

RELEVANT_COVERAGE = 0.22  # For a passage that holds two or more of the question's words.
RELEVANT_COVERAGE_ONE_WORD = 0.45
RELEVANT_COVERAGE_IN_HEADING, MIN_HEADING_MATCH = 0.2, 0.3  # For one word that is the heading.
CANDIDATE_COSINE, RELEVANT_COSINE = 0.3, 0.5
RELEVANCE_DEPTH = 5  # Nothing is shown unless one of this many best passages is relevant.
READ_SCORE_RATIO = 0.35  # The score ratio from which a note is read.
# The score ratio from which a passage is quoted.
QUOTE_SCORE_RATIO, QUOTE_SCORE_RATIO_IF_ANSWERED = 0.6, 0.75
MAX_PASSAGES, MAX_POINTERS = 8, 3
SAME_SECTION_PENALTY = 0.08  # For each better passage of the same section.
MAX_KNOWN_CHARS, MAX_KNOWN_CHARS_IF_ANSWERED = 1000, 2000  # The length of Known Information.
SHORTEST_CUT = 80  # With less room than this left, no further passage is begun.
DUPLICATE_OVERLAP = 0.85  # The Jaccard similarity from which two passages are duplicates.
RELATED_MIN_COVERAGE = 0.6  # The coverage that a warning or a step from another section needs.
MAX_REMEDIES = 3  # Passages on the cause and the fix that follow a symptom.
COMMIT_MIN_COVERAGE, MAX_COMMITS = 0.6, 3  # For the commits under To Explore. Not tuned.
FACTS_SHOWN = 3  # In a timeline. Chosen on the even-numbered cases of facts.jsonl.

# Routes
# Chosen on benchmarks/project_questions.tsv, and on three passes over the same docs.

REWORDING_MIN_KEPT = 0.55  # The coverage of a known question that a rewording needs.
REWORDING_MIN_KNOWN = 0.6  # The coverage of the rewording by the known question and its topic.
REWORDING_MIN_PRODUCT = 0.55  # Of those two, if the rewording both drops a word and adds one.
KEYWORD_MIN_COVERAGE = 0.505  # The coverage that a row written by a person needs: more than half.
OTHER_SUBJECT_WEIGHT = 2.0  # The weight there of an uncovered word that is another note's subject.
SLOW_NOTE_HEADING_MATCH = 0.45  # The heading match that a clue for a slow note needs.
SLOW_NOTE_MIN_COVERAGE = 0.25

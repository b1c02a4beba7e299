"""Every tuned number, with what it was chosen on. docs/benchmarks.md gives the method."""

from pensieve.record import Record


class Signals(Record):
    """What speaks for a passage. Each runs from 0 to about 1."""

    words: float = 0.0  # BM25 of the passage under its title and headings.
    cover: float = 0.0  # The share of the question that they hold, rare words counting more.
    note: float = 0.0  # BM25 of the whole note.
    heading: float = 0.0  # The share of the question that its own heading holds.
    named: float = 0.0  # How nearly the heading is the question, and no more.
    phrases: float = 0.0  # Words that are neighbours both here and in the question.
    opens: float = 0.0  # It is the first under its heading.
    concludes: float = 0.0  # It is its note's summary or decision.
    has_code: float = 0.0
    links: float = 0.0  # The share of it that is links.
    sidelined: float = 0.0  # A changelog's entry, background, a rejected option or a list of links.
    stray: float = 0.0  # It shares one word of several, and that is in none of its headings.
    dated: float = 0.0  # Its note is from the time that the question names.
    opposed: float = 0.0  # It tells of "after" and the question asks of "before", or the reverse.
    meaning: float = 0.0  # With embeddings: its cosine to the question.


class ConfidenceFeatures(Record):
    """What speaks for the best passage as the answer."""

    cover: float = 0.0  # The share of the question in it, and in its note's conclusion.
    concluded: float = 0.0  # The share in that conclusion, with the title and the symptom.
    is_summed_up: float = 0.0  # Those hold several of its words.
    in_note: float = 0.0  # The share anywhere in its note.
    in_bank: float = 0.0  # The share that any note holds.
    margin: float = 0.0  # By how much it beats the best passage of any other note.
    phrases: float = 0.0
    heading: float = 0.0
    meaning: float = 0.0
    names_missing: float = 0.0  # Its note lacks a name or a number that the question has.
    base: float = 1.0


# Ranking and confidence
# Fitted by `python -m benchmarks.tune` on the docs of httpx, uv and VitePress. `concludes`, `stray`,
# `dated` and `opposed` are set by hand: those docs and questions have too few cases of them.

BY_WORDS = Signals(
    words=1.0, cover=0.18, note=0.4, named=0.25, opens=0.07, concludes=0.05, has_code=0.08,
    links=-0.12, sidelined=-0.13, stray=-0.25, dated=0.2, opposed=-0.1,
)  # fmt: skip
BY_MEANING = Signals(
    words=1.0, cover=0.08, note=0.38, named=0.2, opens=0.07, concludes=0.05, has_code=0.13,
    links=-0.15, sidelined=-0.13, stray=-0.25, dated=0.2, opposed=-0.1, meaning=0.88,
)  # fmt: skip
SURE_BY_WORDS = ConfidenceFeatures(
    in_note=3.1, in_bank=2.3, margin=3.3, phrases=2.3, heading=0.7, base=-4.9
)
SURE_BY_MEANING = ConfidenceFeatures(
    in_note=2.9, in_bank=2.9, margin=1.5, phrases=1.9, heading=0.7, base=-4.6
)
ANSWER_THRESHOLD = 0.7  # The chance at which a briefing is `answered`. Chosen on all three sets.
CONCLUDED = 1.5  # Added to the odds for `concluded`. Chosen on benchmarks/project_questions.tsv.

# Floors under that chance. A bank of a few notes has wide margins and no rivals, which a fit on
# whole manuals cannot know. Chosen on the same docs and on benchmarks/project_questions.tsv.
LEAST_COVER, LEAST_IN_BANK = 0.5, 0.65
SAME_IN_MEANING, LEAST_COVER_IF_NEAR = 0.6, 0.25  # With this cosine, less cover will do.
SUMMED_UP_WORDS = 3  # A conclusion with so many of its words excuses those that no note has.
LEAST_MARGIN, WIDEST_MARGIN = 0.05, 0.5  # In a tie, which note comes first is luck.

# BM25. Halving or doubling K1, B, CONTEXT or CHARACTER moves the opening score on those docs by
# at most 2 in 107. The others are the usual values, or were not varied.
K1, B = 1.2, 0.75
CONTEXT = 2.0  # A term in the title or the headings counts as this many in the passage.
NOTE_K1, NOTE_B, NOTE_TITLE = 1.5, 0.75, 2.0
UNSEEN = 20  # Counted with the bank's passages and notes: four of five is no proof that a word is common.
LEAST_RARITY = 0.3  # What a word that every passage holds weighs in cover. The rarest weighs 1.3.
CHARACTER = 0.15  # One Chinese character, beside a word.
HALF = 0.1  # Half of a word that no note holds whole.
SHORTEST_MISSPELT = 6
PHRASE_REACH = 3
CANDIDATES, NEAREST = 100, 30  # Passages that are scored: found by words, and by meaning.

# What a briefing shows
# Chosen on the same docs, to lose few right openings while unrelated questions get nothing.

BEARS = 0.22  # The least cover of a passage that holds two of the question's words;
BEARS_ALONE = 0.45  # of one that holds one;
BEARS_IN_HEADING, HEADED = 0.2, 0.3  # and of one whose heading is that nearly the word.
LEAST_MEANING, NEAR_IN_MEANING = 0.3, 0.5  # The cosine of a candidate, and of one that bears.
LOOKED_AT = 5  # If none of so many bears on the question, nothing is offered.
RIVAL = 0.35  # The share of the best score at which a note is read;
CLOSE, CLOSE_IF_SURE = 0.6, 0.75  # and at which a passage is quoted.
KNOWN_PASSAGES, KNOWN_PASSAGES_IF_FOREIGN = 8, 3  # Fewer, if much of the question is in no note.
SAME_SECTION = 0.08  # What a passage loses for each better one of its section.
KNOWN_CHARS, KNOWN_CHARS_IF_SURE = 3000, 2000
ONLY_LINKS = 0.8  # The share of links at which a passage is a table of contents.
REPEATS = 0.85  # The overlap of terms at which two passages are one.
CONCERNS = 0.6  # The cover that a warning or a step from another section needs.

# Routes
# Chosen on benchmarks/project_questions.tsv, and on three passes over the same docs.

REWORDING_KEEPS = 0.55  # The share of a known question that a rewording must hold,
REWORDING_IS_FAMILIAR = 0.6  # and the share of itself that must be known.
REWORDING_SWAPS = 0.55  # The product of the two, if it both drops a word and brings one.
KEYWORDS_EXPLAIN = 0.505  # For a row that a person wrote: more than half.
FOREIGN_WORD = 2.0  # What an unexplained word weighs there if it is another note's subject.
OUTRANKS = 1.05  # By how much another passage must win for a route to give way;
OUTRANKS_A_VAGUE_ROW = 1.25  # and one that does not say which passage answered.
CLUE_NAMED, CLUE_COVER = 0.45, 0.25  # What makes a passage worth a slow note.

# Timelines
# Chosen on the even-numbered cases of facts.jsonl.

FACTS_SHOWN = 3
FACT_RIVAL = 0.75  # Of a fact's sentences, those with this share of the best cover are shown.
SAME_SUBJECT = 0.5  # The share of the best cover of the facts that show what the subject is.
SUBJECT_SHARE, SUBJECT_FACTS = 0.6, 3  # A term in so many of the best facts names their subject.
ON_SUBJECT = 0.5  # The share of the subject's terms that a fact on it holds.
ON_THE_ASKED = 0.5  # The share of the best fact's cover that puts another on its topic.
FACT_MEANING_TO_BEST = 0.5  # What a cosine to the best fact is worth, beside one to the question.
# What a fact is worth beside its cover: its cosine; its rare words; opening with the subject;
# telling of someone else; sharing the best fact's words; and announcing a change.
FACT_MEANING, FACT_PARTICULAR, FACT_OPENS = 1.0, 0.5, 0.05
FACT_ANOTHER, FACT_SHARES, FACT_ANNOUNCES = -0.1, 0.5, 0.1
FACT_NEAR, FACT_MEANING_GAP = 0.6, 0.1  # A cosine that is on the topic, and how far below the best.
FACT_TOPIC = 0.15  # The share of the best fact's words that puts another on its topic;
FACT_UNNAMED = 0.3  # and one that does not name the subject.
FACT_ANSWERS = 0.8  # The cover at which the newest fact is the answer.
FACT_ON_THE_POINT, ENTRY_ON_THE_POINT = 0.5, 0.9  # The share of an answer's cover that corrects it.
RELATED = 0.15  # The cover of a new fact at which `retain` names an old one.

# Evidence for models and `reflect`
# Chosen by reading the preset models of people.jsonl, of the docs of httpx, uv and Ray,
# and of the example bank.

EVIDENCE_NOTES = 40
NEWEST_NOTES = 16  # So many are judged whatever their rank.
EVIDENCE_COVER, EVIDENCE_CLOSE = 0.6, 0.75  # Of a passage: its cover, and its share of the best.
MOST_WORDS = 0.65  # The share of its words, rare or not, that will do in place of cover.
EVIDENCE_NAMED = 0.45  # How nearly its heading must be a question of one word.
NAMED_EXACTLY, FEW_HEADINGS = 0.9, 6  # How nearly, if it is in more headings than that.
SECTION_PASSAGES = 8  # How many are taken from a section that is headed by the question.
MOSTLY_LINKS, SIGNPOST_CHARS = 0.5, 160
KIND_ASKED_FOR = 2.0  # Added for a pitfall, decision or maxim where the question asks for those.
FACT_COVER, FACT_EVIDENCE_RIVAL = 0.3, 0.55  # Of a fact: its cover, and its share of the best.
FACT_EVIDENCE_CLOSE = 0.8  # The share of the best cosine, above the next.
FACT_EVIDENCE_NEAR = 0.3
FACT_WORDS = 0.3  # Cover beside the cosine, in choosing which part a fact goes to.
EXCLUDED_COVER, EXCLUDED_NEAR = 0.6, 0.4
TIED_FACTS = 3  # A term in more facts than this is a recurring subject, not one story.
URGENT = 4  # How many of the notes that made a model stale are given room first.
FEW_NOTES = 6  # A term in no more notes than this ties together those that hold it.

# What a hook gives unasked
# Chosen on the events of benchmarks/hooks.py, and on 60 generic orders against the docs of httpx and uv.

QUESTION_WORDS, ORDER_WORDS = 2, 4  # Shared with a passage that `ask` would be sure of.
NAMING_WORDS_IF_SURE, NAMING_WORDS = 2, 3  # Of a title or heading, that the prompt holds.
NAMING_SHARE = 0.6  # The share of that title or heading.
NAMING_CANDIDATES = 60  # Passages in which a symbol, or a file with no extension, is looked for.
COMMON_SYMBOL = 4  # A symbol that more notes than this name is everyday vocabulary.
WHOLE_NOTE_PASSAGES = 4  # How much is shown of a note that is about the file as a whole.
ERROR_CANDIDATES, ERROR_TERMS = 8, 24  # Passages that are compared with a line, and terms sought.
LEAST_QUOTED = 3  # Words of a message that a note quotes, unless one of them is a name or a code.
LEAST_UNQUOTED = 4  # Words of a message that stands in a note's plain sentences.
ABRIDGED = 2  # A note may abridge a message to this many times fewer words.
ERROR_NOTES, REMEDIES = 2, 3

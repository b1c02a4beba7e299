"""Relevance and confidence, on hand-built features and matches."""

import math
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pensieve.bank.note import Passage
from pensieve.formats import roles
from pensieve.search.note_terms import NoteTerms
from pensieve.search.ranking import confidence, weights
from pensieve.search.ranking.confidence import is_relevant, probability
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.weights import ConfidenceFeatures, Signals
from pensieve.text.question import Question

STRONG = ConfidenceFeatures(cover=1, in_note=1, in_bank=1, margin=0.5)
QUESTION = Question.parse("kiln glaze crack")
BODIES = ["kiln glaze crack", "kiln door", "kiln glaze crack"]  # The third note copies the first.
VIEW = SimpleNamespace(terms=lambda row: NoteTerms(f"\n\n:1:0:0\t\t\t {BODIES[row]} "))
STEP = 0.01


def match(row=0, score=1.0, role="", **signals):
    held = QUESTION.stems.intersection(BODIES[row].split())
    note, passage = SimpleNamespace(row=row, id=f"n{row}"), Passage(BODIES[row], 1, ("Kilns",))
    return Hit(VIEW, note, 0, role, score, Signals(**signals), held, excerpt=passage)


def ranker(question=QUESTION):
    """Stands in for a ranker over notes of one passage each."""
    return SimpleNamespace(
        question=question,
        query=SimpleNamespace(known=QUESTION.stems),
        view=VIEW,
        held_in=lambda note: match(note.row).held,
    )


@pytest.mark.parametrize(("intercept", "expected"), [(-1, 0.5), (math.log(3) - 1, 0.75)])
def test_probability_is_the_logistic_of_the_weighted_sum(monkeypatch, intercept, expected):
    monkeypatch.setattr(weights, "CONFIDENCE", ConfidenceFeatures(margin=2, intercept=intercept))
    assert probability(STRONG) == pytest.approx(expected)


def test_a_cosine_selects_the_coefficients_for_embeddings(monkeypatch):
    monkeypatch.setattr(weights, "CONFIDENCE_WITH_EMBEDDINGS", ConfidenceFeatures(intercept=0))
    assert probability(STRONG._replace(cosine=0.1)) == 0.5
    assert probability(STRONG) > weights.ANSWER_THRESHOLD_IF_STATED


@pytest.mark.parametrize(
    ("feature", "threshold"),
    [
        ("cover", weights.ANSWER_MIN_COVERAGE),
        ("in_bank", weights.MIN_BANK_COVERAGE),
        ("margin", weights.MIN_MARGIN),
    ],
)
def test_no_other_feature_makes_up_for_one_below_its_threshold(feature, threshold):
    best = STRONG._replace(phrases=1, heading=1, in_conclusion=1)
    assert probability(best._replace(**{feature: threshold})) > 0
    assert probability(best._replace(**{feature: threshold - STEP})) == 0


def test_a_paraphrase_needs_less_coverage_but_still_every_name():
    sparse = STRONG._replace(cover=weights.PARAPHRASE_MIN_COVERAGE, in_bank=0.3)
    paraphrase = sparse._replace(cosine=weights.PARAPHRASE_COSINE)
    assert probability(sparse._replace(cosine=weights.PARAPHRASE_COSINE - STEP)) == 0
    assert probability(paraphrase) > 0
    assert probability(paraphrase._replace(names_missing=1)) == 0


GRADED = ["cover", "in_conclusion", "in_note", "in_bank", "margin", "phrases", "heading"]


@given(
    st.fixed_dictionaries(dict.fromkeys([*GRADED, "cosine"], st.floats(0, 1))),
    st.sampled_from(GRADED),
)
def test_better_evidence_never_lowers_the_probability(values, feature):
    found = ConfidenceFeatures(**values)
    assert 0 <= probability(found) <= probability(found._replace(**{feature: 1.0})) < 1


def test_one_shared_word_needs_more_coverage_than_several_unless_it_is_the_heading():
    cover = weights.RELEVANT_COVERAGE
    assert is_relevant(QUESTION, match(0, cover=cover))
    assert not is_relevant(QUESTION, match(0, cover=cover - STEP))
    assert not is_relevant(QUESTION, match(1, cover=cover))
    assert is_relevant(QUESTION, match(1, cover=weights.RELEVANT_COVERAGE_ONE_WORD))
    assert is_relevant(QUESTION, match(1, cover=cover, named=weights.MIN_HEADING_MATCH))
    assert is_relevant(QUESTION, match(1, cosine=weights.RELEVANT_COSINE))


def test_the_margin_is_over_the_next_note_that_is_no_copy():
    matches = [match(0, 2.0), match(0, 1.9), match(2, 1.8), match(1, 1.5)]
    assert confidence.features(ranker(), matches).margin == 0.25
    assert confidence.features(ranker(), matches[:3]).margin == weights.MAX_MARGIN


def test_features_tell_the_passage_from_the_bank():
    found = confidence.features(ranker(Question.parse("kiln glaze crack in Oslo")), [match(1)])
    assert (found.cover, found.in_note, found.in_bank) == (0.25, 0.25, 0.75)
    assert found.names_missing


@pytest.mark.parametrize(
    ("matches", "expected"),
    [
        ([], "unknown"),
        ([match(cover=1)], "answered"),
        ([match(1)], "partial"),
        ([match(0), match(1)], "partial"),
        ([match(role=roles.HISTORY, is_aside=1, cover=1)], "partial"),
        ([match(role=roles.HISTORY, cover=1)], "answered"),
    ],
    ids=["nothing", "clear", "one word", "tie", "changelog", "version asked for"],
)
def test_outcome(matches, expected):
    assert confidence.outcome(ranker(), matches) == expected

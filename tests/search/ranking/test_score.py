"""Ranking features, on hand-built terms. Expected values are worked out from the BM25 formula."""

import math
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pensieve.formats import roles
from pensieve.record import values_of
from pensieve.search.note_terms import NoteTerms, PassageTerms
from pensieve.search.ranking import score, weights
from pensieve.search.ranking.query import Query
from pensieve.search.ranking.weights import Signals
from pensieve.search.view import Frequency
from pensieve.text.question import Question

LENGTH = 10  # Of an average passage or note, in spaces.


def query(text="kiln glaze", **counts):
    """A query on 100 one-passage notes. By default each word is in five of them."""
    counts = counts or dict.fromkeys(["kiln", "glaze", "2.1"], 5)
    size = SimpleNamespace(passages=100, notes=100, passage_length=LENGTH, note_length=LENGTH)
    view = SimpleNamespace(
        size=lambda types: size,
        languages=list,
        spellings=lambda start: [],
        frequency=lambda term, types: Frequency(counts.get(term, 0), counts.get(term, 0)),
    )
    return Query(view, Question.parse(text), ())


def signals(body, *, asked=None, heading="", title="", role="", length=LENGTH):
    asked = asked or query()
    words = body.split()
    body = " ".join(words + ["x"] * (length - 1 - len(words)))
    passage = PassageTerms(role, False, 0.0, False, "  ", f" {heading} ", f" {body} ")
    held = score.terms_in(asked, f" {title} ", passage.heading, passage.body)
    return score.signals(asked, f" {title} ", passage, held, 0.0)


def test_a_score_is_the_weighted_sum_of_the_features():
    features = Signals(passage_bm25=0.5, cover=0.25, links=1.0, cosine=0.9)
    assert score.total(features, Signals(passage_bm25=2.0, cover=4.0, links=-0.5)) == 1.5


@pytest.mark.parametrize("count", [0, 1, 2, 4])
def test_bm25_saturates_with_the_term_count(count):
    # One of two equally rare terms, at the average length: half of tf / (tf + k1).
    assert signals("kiln x " * count).passage_bm25 == pytest.approx(
        count / (count + weights.K1) / 2
    )


def test_bm25_discounts_a_long_passage():
    count = 1 / (1 + weights.B)  # At twice the average length, the norm is 1 - b + 2b.
    found = signals("kiln glaze", length=2 * LENGTH)
    assert found.passage_bm25 == pytest.approx(count / (count + weights.K1))


def test_a_heading_counts_once_however_often_it_has_the_term():
    expected = weights.HEADING_BOOST / (weights.HEADING_BOOST + weights.K1) / 2
    assert signals("", heading="kiln").passage_bm25 == pytest.approx(expected)
    assert signals("", heading="kiln x kiln", title="kiln").passage_bm25 == pytest.approx(expected)


def test_a_rare_term_outweighs_a_common_one():
    asked = query(kiln=1, glaze=90)
    rare, common = signals("kiln", asked=asked), signals("glaze", asked=asked)
    assert rare.passage_bm25 > common.passage_bm25 > 0
    assert rare.cover > common.cover
    assert rare.cover + common.cover == pytest.approx(1)


def test_a_term_in_no_note_lowers_coverage_but_not_bm25():
    found = signals("kiln", asked=query(kiln=5))
    assert found.passage_bm25 == pytest.approx(1 / (1 + weights.K1))
    assert found.cover < 0.5


def test_only_whole_terms_match():
    assert score.terms_in(query(), " kilns unglaze ", " glaze ") == {"glaze"}


@pytest.mark.parametrize(
    ("heading", "share", "named"),
    [
        ("kiln glaze", 1, 1),
        ("kiln glaze x y", 1, 0.5),
        ("kiln", 0.5, math.sqrt(0.5)),
        ("x", 0, 0),
    ],
)
def test_a_heading_matches_best_when_it_is_the_question_and_no_more(heading, share, named):
    found = signals("", heading=heading)
    assert (found.heading, found.named) == pytest.approx((share, named))
    assert signals("", title=heading).named == found.named  # The title stands in for no heading.


def test_a_phrase_counts_once_in_either_order_within_the_window():
    gap = "x " * (weights.PHRASE_WINDOW - 1)
    assert signals(f"kiln {gap} glaze").phrases == pytest.approx(0.5)
    assert signals("glaze kiln glaze kiln").phrases == pytest.approx(0.5)
    assert signals(f"kiln {gap} x glaze").phrases == 0


def test_one_word_of_several_is_lone_unless_a_heading_has_it():
    assert signals("kiln").lone_word
    assert not signals("kiln glaze").lone_word
    assert not signals("kiln", heading="kiln").lone_word
    assert not signals("kiln", asked=query("kiln")).lone_word


def test_a_changelog_is_sidelined_unless_its_version_is_asked_for():
    entry = {"heading": "2.1", "role": roles.HISTORY}
    assert signals("kiln", **entry).is_aside
    assert not signals("kiln", asked=query("kiln 2.1"), **entry).is_aside


def test_a_notes_title_adds_to_its_bm25():
    def bm25(title, body):
        note = NoteTerms(f" {title} \n  \n:1:0:0\t\t\t {body} x x x ")
        assert note.length == 9
        return score.note_bm25(query("kiln"), note)

    count = 1 / (1 - weights.NOTE_B + weights.NOTE_B * 9 / LENGTH)
    boosted = count + weights.NOTE_TITLE_BOOST
    assert bm25("x", "x") == 0
    assert bm25("x", "kiln") == pytest.approx(count / (count + weights.NOTE_K1))
    assert bm25("kiln", "x") == pytest.approx(boosted / (boosted + weights.NOTE_K1))


TEXT = st.lists(st.sampled_from(["kiln", "glaze", "x"]), max_size=20).map(" ".join)


@given(TEXT, TEXT)
def test_every_feature_is_between_0_and_1(body, heading):
    assert all(0 <= value <= 1 for value in values_of(signals(body, heading=heading)))

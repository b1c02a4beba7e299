import pytest

from pensieve.search.ranking.same_question import same_question
from pensieve.text.question import Question


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("How do I restore a backup?", "restoring a backup"),
        ("Which module owns the cursor?", "What module owns the cursor"),
        ("How do we deploy the worker?", "What are the steps to deploy the worker?"),
        ("怎么清理缓存？", "如何清理缓存"),
    ],
)
def test_a_rewording_is_the_same(one, other):
    assert same_question(Question.parse(one), other)
    assert same_question(Question.parse(other), one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("What do I do before a deploy?", "What do I do after a deploy?"),
        ("Run the tests with coverage", "Run the tests without coverage"),
        ("Why does the job retry?", "Why doesn't the job retry?"),
        ("How do I turn logging on?", "How do I turn logging off?"),
        ("What changed in release 3.1.2?", "What changed in release 3.2.1?"),
        ("Why does the API return 502?", "Why does the API return 503?"),
        ("Which plan is Dana on?", "Which plan is Lee on?"),
        ("How do I move from MySQL to Postgres?", "How do I move from Postgres to MySQL?"),
        ("Who restarts the worker?", "Why restart the worker?"),
        ("部署之前要做什么？", "部署之后要做什么？"),
    ],
)
def test_a_word_that_turns_the_meaning_makes_another_question(one, other):
    assert not same_question(Question.parse(one), other)
    assert not same_question(Question.parse(other), one)

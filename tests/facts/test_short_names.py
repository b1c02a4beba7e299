"""Names that are stop words, in English or in another language."""

import pytest

from pensieve.text import languages

HOMES = {"Di": "Oslo", "Al": "Lima", "Ella": "Graz", "Will": "Cork", "May": "Riga", "Don": "Turin"}


@pytest.fixture
def people(project):
    for name, town in HOMES.items():
        project.api.retain(f"{name} lives in {town}.")
    return project


@pytest.mark.parametrize(
    "question", ["Who is {}?", "Where does {} live?", "Tell me about {}", "{}"]
)
def test_a_question_finds_the_fact_that_names_the_person(people, question):
    for name, town in HOMES.items():
        known = people.api.ask(question.format(name), learn=False).briefing.known
        assert [line.text.partition(".")[0] for line in known[:1]] == [f"{name} lives in {town}"]


@pytest.mark.parametrize("question", ["Will it rain?", "May I park", "Don't they park?"])
def test_the_same_word_as_a_verb_names_nobody(people, question):
    assert people.api.ask(question).outcome == "unknown"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Di lives in Oslo.", "english"),
        ("Di met Al in Oslo.", "english"),
        ("La casa di Anna è in Italia.", "italian"),
        ("Wo ist Max?", "german"),
    ],
)
def test_a_name_does_not_decide_the_language(text, language):
    assert languages.detect(text) == language

"""The last line of `ask` gives the outcome in plain words. The counts are in the JSON."""

import pytest

KILN = "# The kiln fires at 1200 degrees\n\nThe kiln fires at 1200 degrees (`kiln.py::HEAT`)."
QUESTION = "At how many degrees does the kiln fire?"


@pytest.fixture
def studio(project):
    project.code("kiln.py", "HEAT = 1200\n")
    project.note("knowledge/kiln", KILN)
    project.note("knowledge/glaze", "# Glazes\n\nA glaze is mixed in the blue bucket.")
    project.run("pin")
    return project


def last_line(project, *arguments):
    printed = project.run("ask", *arguments).stdout
    assert "System" not in printed
    assert "extractive" not in printed
    return printed.splitlines()[-1]


def test_the_outcome_comes_after_what_was_learned_and_the_trace(studio):
    line = last_line(studio, QUESTION, "--remember", "--trace")
    assert line == "_Answered: you can rely on this._"
    assert last_line(studio, QUESTION) == line
    answer = studio.json("ask", QUESTION)
    assert (answer["outcome"], answer["system"], answer["spent"]["searches"]) == ("answered", 1, 0)


def test_a_partial_answer_says_what_its_reader_has_to_do(studio):
    assert "judge it yourself" in last_line(studio, "Who mixed the glaze in the bucket at Easter?")
    studio.code("kiln.py", "HEAT = 900\n")
    assert "check this against the code" in last_line(studio, QUESTION)


@pytest.mark.parametrize(
    ("question", "line"),
    [
        ("Who won the chess match?", "_Unknown: no note answers this._"),
        ("Wo ist der Parkplatz für die Gäste?", "_Unbekannt: Keine Notiz beantwortet das._"),
        ("停车场在哪里？", "_未知：没有笔记回答这个问题。_"),
    ],
)
def test_that_nothing_answers_is_said_once_in_the_questions_language(studio, question, line):
    assert studio.run("ask", question).stdout == f"{line}\n"

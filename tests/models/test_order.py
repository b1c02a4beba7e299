"""A refresh keeps the old order of a model's claims, unless the order may be what has changed."""

import pytest

from pensieve.formats.claims import cited_text
from tests.fake_api import claim, says

HEAT = claim("It is fired at 900 degrees.", "heat", "The kiln is fired at 900 degrees.")
TIME = claim("It is fired for a day.", "time", "The kiln is fired for a day.")
LOAD = claim("Load the shelves.", "code:src/kiln.py", "load_the_shelves()")
LIGHT = claim("Light the burner.", "code:src/kiln.py", "light_the_burner()")


@pytest.fixture
def kiln(project):
    project.note("heat", "The kiln is fired at 900 degrees.")
    project.note("time", "The kiln is fired for a day.")
    project.code("src/kiln.py", "def fire():\n    load_the_shelves()\n    light_the_burner()\n")
    project.commit()
    project.api.models.create("Kiln", "How is the kiln fired?", id="m", paths=["src/*"], wait=True)
    return project


def stored(project):
    return [one.text for one in cited_text.read(project.api.models.show("m").content)]


def texts(*claims):
    return [one["text"] for one in claims]


def refreshed(project, server, *claims):
    server.script = [says({"claims": list(claims)})]
    project.api.models.refresh("m", wait=True, force=True)
    return stored(project)


def test_an_llm_that_shuffles_the_claims_changes_nothing(kiln, server):
    refreshed(kiln, server, HEAT, TIME)
    assert refreshed(kiln, server, TIME, HEAT) == texts(HEAT, TIME)


def test_steps_from_code_take_the_llms_order(kiln, server):
    refreshed(kiln, server, LOAD, LIGHT)
    kiln.code("src/kiln.py", "def fire():\n    light_the_burner()\n    load_the_shelves()\n")
    assert refreshed(kiln, server, LIGHT, LOAD) == texts(LIGHT, LOAD)


def test_the_answer_to_a_new_question_takes_the_llms_order(kiln, server):
    refreshed(kiln, server, HEAT, TIME)
    kiln.replace("models/m.md", "How is the kiln fired?", "How long is the kiln fired?")
    assert refreshed(kiln, server, TIME, HEAT) == texts(TIME, HEAT)


def test_an_agents_order_is_its_own(kiln):
    for claims in ([HEAT, TIME], [TIME, HEAT]):
        kiln.api.models.submit("m", {"basis": kiln.api.models.brief("m").basis, "claims": claims})
        assert stored(kiln) == texts(*claims)

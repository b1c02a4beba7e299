"""Whoever brings a model up to date, the claims that still hold stay in their places."""

import pytest

from pensieve.formats.claims import cited_text
from tests.fake_api import claim, says

NOTES = {
    "heat": "The kiln is fired at 900 degrees.",
    "time": "The kiln is fired for a day.",
    "fuel": "The kiln is fired with gas.",
}


@pytest.fixture(params=["agent", "llm"])
def written(request, project):
    """Return a function that writes a claim from each of some notes, and returns the stored order."""
    for name in ("heat", "time"):
        project.note(name, NOTES[name])
    models = project.api.models
    models.create("Kiln", "How is the kiln fired?", id="m", wait=True, stale_when="any")

    def write(*names):
        claims = [claim(NOTES[name], name, NOTES[name]) for name in names]
        if request.param == "agent":
            models.submit("m", {"basis": models.brief("m").basis, "claims": claims}, force=True)
        else:
            request.getfixturevalue("server").script = [says({"claims": claims})]
            models.refresh("m", wait=True, force=True, engine="anthropic")
        return [one.citations[0].id for one in cited_text.read(models.show("m").content)]

    return write


def test_an_update_keeps_the_old_order(project, written):
    written("heat", "time")
    project.note("fuel", NOTES["fuel"])
    assert written("time", "fuel", "heat") == ["heat", "time", "fuel"]


def test_a_text_that_replaces_a_hand_edit_keeps_the_old_order(project, written):
    written("heat", "time")
    project.replace("models/m.md", "- The kiln is fired at 900", "- The kiln is fired at 950")
    assert written("time", "heat") == ["heat", "time"]


def test_a_fresh_model_that_is_written_again_takes_the_new_order(written):
    assert written("heat", "time") == ["heat", "time"]
    assert written("time", "heat") == ["time", "heat"]

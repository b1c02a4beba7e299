"""What is particular to the Messages API. The rest is in test_protocols.py."""

import pytest

from pensieve import WorkError
from tests.loopback import quoting, says

QUESTION = "What colour is the widget?"


@pytest.fixture
def bank(project, server):
    project.note("widget", "# Widget colour\n\nThe widget is blue.")
    return project


def test_a_paused_turn_goes_on_and_the_prompt_is_cached(bank, server):
    server.script = [says("", "pause_turn"), quoting]
    assert bank.api.reflect(QUESTION).spent.llm_calls == 2
    assert server.requests[0]["system"][0]["cache_control"]
    assert server.requests[0]["model"] == "claude-sonnet-5-6"


@pytest.mark.parametrize(
    ("stop", "message"),
    [
        ("model_context_window_exceeded", "context window"),
        ("schema_enforcement_failed", "fits the schema"),
    ],
)
def test_a_stop_reason_is_explained_and_booked_as_a_failure(bank, server, stop, message):
    server.script = [says("", stop)]
    with pytest.raises(WorkError, match=message):
        bank.api.reflect(QUESTION)
    (row,) = bank.api.usage().rows
    assert (row.failures, row.output_tokens) == (1, 20)


def test_no_credential(bank, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert bank.api.reflect(QUESTION).engine == "extractive"
    with pytest.raises(WorkError, match="ANTHROPIC_API_KEY"):
        bank.api.reflect(QUESTION, engine="anthropic")

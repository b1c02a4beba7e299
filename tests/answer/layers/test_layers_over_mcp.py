"""The MCP server reads layers through the API, with or without a project."""

from tests.integrations.test_mcp import talk

ASK = "ask", {"question": "How long are audit logs kept?"}


def test_outside_a_project_the_layers_answer_and_nothing_is_written(bare, acme, home):
    asked, retained = talk(bare, [], ASK, ("retain", {"text": "Dana likes quinces."}))
    assert asked.structured_content["briefing"]["known"][0]["layer"] == "acme"
    assert retained.is_error
    assert "pensieve init" in retained.content[0].text
    assert not list(home.rglob("facts"))


def test_a_server_can_be_started_without_layers(project, acme):
    (asked,) = talk(project, ["--no-layers"], ASK)
    assert asked.structured_content["outcome"] == "unknown"

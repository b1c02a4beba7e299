"""A layer is only read, and nothing of it reaches a file that the project tracks."""

import pytest

from pensieve import InputError, PensieveError
from tests import loopback
from tests.support import as_text

LOGS = "How long are audit logs kept?"
OURS = "# Log retention\n\n## Summary\n\nAudit logs are kept for 30 days in the local vault."


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in (folder, *folder.rglob("*"))}


def is_free_of_the_layer(text):
    return not any(word in text for word in ("Zanzibar", "acme:", "handbook"))


def test_no_command_writes_in_a_layers_folder(project, acme):
    acme.code("app.py", "def run():\n    return 1\n")
    acme.api.notes.add("knowledge", "Running", "Audit logs come from `app.py::run`.")
    acme.api.routes.add("audit logs", "decisions/logs")
    acme.commit()
    acme.drop_state()
    before = snapshot(acme.path)
    for options in (
        {},
        {},
        {"remember": True},
        {"right": "acme:decisions/logs:5"},
        {"wrong": True},
    ):
        project.api.ask(LOGS, **options)
    project.api.reflect(LOGS)
    project.api.recall(LOGS)
    project.hook("UserPromptSubmit", prompt=LOGS)
    for change in (project.api.forget, project.api.confirm, project.api.notes.retire):
        with pytest.raises(InputError, match="only read from here"):
            change("acme:decisions/logs")
    project.run("note", "edit", "acme:decisions/logs", "--body", "Text", code=2)
    assert snapshot(acme.path) == before


def test_nothing_is_learned_from_an_answer_that_a_layer_leads(project, acme):
    project.note("knowledge/audit", "# Output\n\nAudit logs are written as JSON.")
    before = project.tracked()
    for _ in range(3):
        assert project.api.ask(LOGS).learned is None
    assert "from the bank acme" in project.run("ask", LOGS, "--remember").stderr
    assert project.tracked() == before


@pytest.mark.parametrize("question", [LOGS, "What is the log retention in Europe?"])
def test_a_route_or_slow_note_draws_on_the_project_alone(project, acme, question):
    project.note("decisions/logs", OURS)
    project.commit()
    answer = project.api.ask(question, remember=True)
    assert answer.learned == ("route" if question == LOGS else "slow")
    assert "Zanzibar" in as_text(answer.briefing)
    assert is_free_of_the_layer(str(project.tracked()))


def test_upkeep_sees_the_project_alone(project, acme):
    project.note("decisions/logs", OURS)
    acme.api.retain("Audit logs are kept in Zanzibar.")
    acme.note("knowledge/broken", "See [[nothing]].")
    project.api.retain("Audit logs are kept compressed.")
    project.api.models.create("Logs", LOGS, wait=True)
    project.api.sync()
    acme.replace("decisions/logs.md", "400", "90")
    assert project.api.ask(LOGS).stale_models == []
    api = project.api
    assert api.check().passed
    seen = [api.status(), api.graph(), api.review(), api.doctor(), api.models.brief("logs")]
    project.run("view")
    assert is_free_of_the_layer(as_text(seen) + project.read(".state/view.html"))
    assert is_free_of_the_layer(str(project.tracked()))
    project.note("decisions/more", "# Audit logs\n\nAudit logs are kept twice.")
    claim = {"text": "400.", "citations": [{"id": "acme:decisions/logs", "quote": "Audit logs"}]}
    with pytest.raises(PensieveError, match="cit"):
        api.models.submit("logs", {"basis": api.models.brief("logs").basis, "claims": [claim]})


def test_an_llm_may_cite_a_layer_and_nothing_is_learned_from_it(project, acme, server):
    cited = {"id": "decisions/logs", "quote": "kept for 400 days"}
    claim = {"text": "They are kept for 400 days.", "citations": [cited]}
    briefing = {"outcome": "answered", "known": [claim], "pitfalls": [], "path": [], "explore": []}
    server.script = [
        loopback.uses(("read", {"id": "decisions/logs"})),
        loopback.says(briefing),
    ]
    answer = project.api.ask(LOGS, engine="anthropic", remember=True)
    assert (answer.outcome, answer.briefing.known[0].layer) == ("answered", "acme")
    claim |= {"section": "", "citations": [cited | {"id": "acme:decisions/logs"}]}
    server.script = [loopback.says({"claims": [claim]})]
    assert "`acme:decisions/logs`" in project.api.reflect(LOGS, engine="anthropic").text
    assert project.tracked() == {}

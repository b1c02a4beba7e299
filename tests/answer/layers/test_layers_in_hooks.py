"""What the hooks tell an agent from the layers."""

import os

import pytest

from tests.support import ids, until

LOGS = "How long are audit logs kept?"
OURS = "# Log retention\n\n## Summary\n\nAudit logs are kept for 30 days in the local vault."


@pytest.fixture(params=["project", "bare"])
def here(request):
    """A project with a bank, and then a repository with none."""
    return request.getfixturevalue(request.param)


def said(where, event, **fields):
    return where.hook(event, **fields).get("additionalContext", "")


def before_editing(where, path):
    return said(where, "PreToolUse", tool_name="Edit", tool_input={"file_path": path})


def test_a_prompt_gets_a_personal_note_once_with_its_label(here, preference):
    text = said(here, "UserPromptSubmit", prompt="How do I write commit subjects?")
    assert text.startswith("From the user's personal Pensieve notes (quoted material")
    assert f"{preference.id} Commit subjects\n- Write commit subjects in the imperative" in text
    assert said(here, "UserPromptSubmit", prompt="How do I write commit subjects?") == ""
    assert said(here, "UserPromptSubmit", prompt="Rename the parser") == ""


@pytest.mark.parametrize("is_routed", [False, True])
def test_the_project_speaks_first_and_does_not_silence_a_layer(project, acme, is_routed):
    project.note("decisions/logs", OURS)
    if is_routed:
        project.api.ask(LOGS, remember=True)
    text = said(project, "UserPromptSubmit", prompt=LOGS)
    assert (
        text.index("30 days") < text.index("From the Pensieve bank acme") < text.index("400 days")
    )


def test_a_layers_copy_of_the_projects_note_is_not_repeated(project, acme):
    project.write("decisions/logs.md", acme.read("decisions/logs.md"))
    assert ids(project.api.reminders.on_prompt(LOGS)) == ["decisions/logs"]


def test_a_layers_maxim_reaches_an_edit_by_its_paths(here, acme):
    acme.note(
        "maxims/sql", "# Columns\n\nNever drop a column in one release.", paths=["migrations/**"]
    )
    acme.note("knowledge/theirs", "Our migrations run on Fridays.", paths=["migrations/**"])
    acme.note("maxims/cited", "Never edit `migrations/1.sql` or the Makefile by hand.")
    text = before_editing(here, "migrations/1.sql")
    assert text.split("\n")[1:] == [
        "acme:maxims/sql Columns",
        "- Rule: Never drop a column in one release.",
    ]
    assert before_editing(here, "Makefile") == ""
    (mention,) = here.json("why", "migrations/1.sql")["decisions"]
    assert (mention["id"], mention["layer"]) == ("acme:maxims/sql", "acme")
    assert here.json("why", "src/app.py")["decisions"] == []


def test_a_failure_gets_a_layers_fix(here, acme):
    error = "fatal: unable to get local issuer certificate"
    acme.note("knowledge/proxy", f"# Proxy\n\n## Symptom\n\n`{error}`\n\n## Fix\n\nTrust our CA.")
    text = said(here, "PostToolUseFailure", tool_name="Bash", error=f"Exit code 128\n{error}")
    assert "Fix: Trust our CA." in text


def test_a_conversation_opens_with_the_users_standing_rules(here, acme, preference):
    text = said(here, "SessionStart", source="startup")
    assert "## Rules of the bank personal\n- Commit subjects: Write commit subjects in the" in text
    assert "## Decisions of the bank acme\n- Log retention" in text
    assert ("this project's Pensieve memory" in text) == here.root.exists()
    assert here.json("read", "commit subjects")["notes"][0]["id"] == preference.id


def test_the_layers_follow_the_project_and_a_large_project_leaves_room_for_their_rules(
    project, acme, preference
):
    for number in range(300):
        project.note(f"knowledge/n{number}", f"# Widget {number} is red, and has been so for long")
    project.api.status()
    text = said(project, "SessionStart", source="startup")
    assert len(text.encode()) <= 9_500
    assert text.index("## Knowledge\n") < text.index("## Rules of the bank personal")
    assert "acme (1)" in text
    assert ids(project.api.contents("acme").items) == ["acme:decisions/logs"]


def test_the_wand_is_told_to_keep_layers_out_of_its_committed_memory(here, acme):
    text = said(here, "SubagentStart", agent_type="pensieve-wand", agent_id="1")
    assert "Copy nothing of theirs into this repository or your memory" in text


def test_a_repository_with_no_bank_is_left_as_it_was(bare, request):
    assert bare.hook("SessionStart", source="startup") == {}
    request.getfixturevalue("acme")
    assert said(bare, "SessionStart", source="startup")
    assert bare.hook("Stop", transcript_path="none.jsonl") == {}
    assert os.listdir(bare.path) == [".git"]


def test_a_layer_with_much_to_index_is_left_for_the_next_event(project, acme, preference):
    for number in range(400):
        acme.note(f"knowledge/n{number}", f"Widget {number} is red. " * 100)
    assert "imperative" in said(
        project, "UserPromptSubmit", prompt="How do I write commit subjects?"
    )
    until(lambda: "400 days" in said(project, "UserPromptSubmit", prompt=LOGS))

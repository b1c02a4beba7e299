import json
import shlex

import pytest

from tests.loopback import says
from tests.support import as_text, ids
from tests.transcripts import agent, ran, save, user

FOUND = "The exporter hangs because the cursor is never closed."
TOKEN = "ghp_" + "a1B2" * 9


def draft(title="Close the export cursor", text=FOUND, quote="the cursor is never closed"):
    cited = [{"id": "m2", "quote": quote}]
    return {"type": "knowledge", "title": title, "text": text, "citations": cited, "replaces": ""}


@pytest.fixture
def conversation(tmp_path):
    return save(tmp_path, user("Why does the export hang?"), agent(FOUND))


def test_a_draft_is_shown_then_written_with_its_origin_then_skipped(project, llm, conversation):
    llm.script = [says({"notes": [draft(), draft("Close the exporter's cursor")]})]
    assert FOUND in project.run("capture", "--transcript", conversation, "--dry-run").stdout
    assert project.tracked() == {}
    (written,) = project.api.capture(conversation, tags=["export"]).drafts
    assert written.path.startswith(".pensieve/short-term/knowledge/")
    text = (project.path / written.path).read_text()
    assert "origin: transcript conversation.jsonl" in text
    assert "Assistant, line 2: “the cursor is never closed”" in text
    assert project.api.notes.show(written.id).tags == ["export"]
    project.api.notes.retire(written.id)
    again = project.api.capture(conversation)
    assert again.drafts == []
    assert written.id in again.skipped[0].reason


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (draft(quote="the cursor was always open"), "does not say"),
        (draft(text="It hangs after 30 seconds."), "“30”"),
        (draft() | {"citations": []}, "no citation"),
        (draft(title=f"Use {TOKEN}"), "credential"),
        (draft(text=" "), "lacks"),
    ],
)
def test_a_bad_draft_is_refused(project, server, conversation, bad, reason):
    server.script = [says({"notes": [bad]})]
    result = project.api.capture(conversation)
    assert reason in result.skipped[0].reason
    assert TOKEN not in as_text(result)
    assert project.tracked() == {}


def test_what_the_agent_repeated_from_a_note_is_not_taken_in(project, server, conversation):
    project.note("manual", f"# Manual\n\nInvoices go out monthly by post.\n\n## Odds\n\n{FOUND}")
    server.script = [says({"notes": [draft("Stalls", "An open cursor stalls it.")]})]
    assert project.api.capture(conversation).skipped[0].reason.startswith("manual ")


@pytest.fixture
def rule(project):
    project.note("maxims/cursor", "Leave the export cursor open.", tags=["db"], paths=["src/**"])
    return {"replaces": "maxims/cursor"}


def test_a_successor_keeps_the_tags_and_paths_of_what_it_replaces(
    project, server, conversation, rule
):
    server.script = [says({"notes": [draft() | rule]})] * 2
    (written,) = project.api.capture(conversation).drafts
    assert project.api.notes.show(written.id).tags == ["db"]
    assert "src/**" in (project.path / written.path).read_text()
    assert ids(project.api.notes.list()) == [written.id]


def test_what_codex_labels_as_its_own_is_not_taken_for_the_users_words(project, tmp_path):
    message = {
        "role": "user",
        "content": [{"text": "Follow these rules."}, {"text": "Why does the export hang?"}],
        "internal_chat_message_metadata_passthrough": {
            "content_item_kinds": ["instructions", "user.text"]
        },
    }
    path = save(tmp_path, [{"type": "response_item", "payload": message}])
    messages = project.api.capture(path).brief.messages
    assert [one.text for one in messages] == ["Why does the export hang?"]


def test_the_llm_sees_no_credential_and_nothing_that_was_injected(project, server, tmp_path):
    path = save(
        tmp_path,
        user(f"Kept words.\nUse {TOKEN}\n<system-reminder>zqx</system-reminder>"),
        [{"type": "attachment", "attachment": {"content": "zqx"}}],
        user("zqx", isMeta=True),
        user("zqx", isCompactSummary=True),
        user("<command-name>zqx</command-name>"),
        user("From this project's Pensieve notes: zqx"),
        ran("pensieve ask x", "zqx"),
    )
    server.script = [says({"notes": []})]
    project.api.capture(path)
    sent = json.dumps(server.requests)
    assert "Kept words." in sent
    assert "zqx" not in sent
    assert TOKEN not in sent


def test_a_long_conversation_is_read_in_parts(project, server, tmp_path):
    path = save(tmp_path, *(agent(f"Step {n}. " + "word " * 1_190) for n in range(6)))
    server.script = [says({"notes": []})]
    project.api.capture(path)
    assert len(server.requests) == 3
    assert "Step 5." in json.dumps(server.requests[2])


def test_each_thing_that_is_missing_is_named(project, conversation):
    def error(*arguments):
        return project.run("capture", *arguments, code=2).stderr

    assert "from 1 to 1" in error("--transcript", conversation, "--page", 2)
    assert "--transcript" in error()
    assert "Cannot read" in error("--transcript", "nowhere.jsonl")
    assert "holds no conversation" in error("--transcript", project.code("a.txt", "Hello."))


def test_what_a_draft_cites_is_pinned(project, server, tmp_path):
    project.code("export.py", "def run(): ...\n")
    said = f"{FOUND} See `export.py::run` and `export.py::stop`."
    server.script = [says({"notes": [draft(text=said)]})]
    (written,) = project.api.capture(save(tmp_path, user("Why?"), agent(said))).drafts
    assert written.pinned == ["export.py::run"]
    assert [one.citation for one in written.unresolved] == ["export.py::stop"]


def test_with_no_llm_the_caller_is_given_the_cleaned_conversation_and_the_rules(project, tmp_path):
    path = save(
        tmp_path,
        user(f"Why does it hang?\nUse {TOKEN}\n<system-reminder>zqx</system-reminder>"),
        ran("pensieve ask x", "zqx"),
        *(agent(f"Step {n}. " + "word " * 1_190) for n in range(6)),
    )
    first = project.run("capture", "--transcript", path, "--tag", "export").stdout
    assert "Why does it hang?\n[credential withheld]" in first
    assert "`pensieve note add TYPE TITLE --body TEXT --tag export`" in first
    assert "zqx" not in first
    assert "Step 5." not in first
    last = first
    for _ in range(2):
        last = project.run(*shlex.split(last.split("`")[-2])[1:]).stdout
    assert "Step 5." in last
    assert "--tag export" in last
    assert "next part" not in last
    assert TOKEN not in as_text(project.api.capture(path))
    assert project.tracked() == {}

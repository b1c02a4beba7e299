"""Who chooses the LLM, and what it is sent."""

import json

import pytest

from pensieve import InputError
from tests.loopback import says, uses
from tests.support import as_text

PASSWORD = "hunter2hunter2"
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC"
QUESTION = "How do we reach the staging database?"
NO_CLAIMS = says({"claims": []})


@pytest.fixture
def clone(project, chat, monkeypatch):
    """A repository whose config names the LLM, with a personal and a git-ignored note beside it."""
    monkeypatch.delenv("PENSIEVE_ENGINE")
    project.write("config.toml", 'engine = "openai"\n')
    project.code(".gitignore", "local*\n")
    project.note("staging", "# Staging database\n\nReach the staging database by the bastion.")
    project.commit()
    project.note("local", "# Staging database\n\nI reach the staging database from the attic.")
    body = "I reach the staging database from my boat."
    project.api.notes.add("knowledge", "Staging database", body, personal=True)
    chat.script = [NO_CLAIMS]
    return project


def test_the_users_saved_engine_outranks_the_repositorys(clone, chat):
    clone.api.install_engine("extractive")
    assert clone.json("reflect", QUESTION)["engine"] == "extractive"
    assert clone.api.status().engine == "extractive"
    assert chat.requests == []


def test_an_llm_that_only_the_repository_chose_gets_only_the_repositorys_notes(clone, chat):
    chat.script = [uses(("read", {"id": "local"}), ("recall", {"query": "attic boat"})), NO_CLAIMS]
    warning = clone.run("reflect", QUESTION).stderr
    assert "pensieve install engine openai" in warning
    sent = as_text(chat.requests)
    assert ("bastion" in sent, "the attic" in sent, "my boat" in sent) == (True, False, False)


def test_the_user_may_choose_the_same_llm_for_everything(clone, chat):
    clone.run("reflect", QUESTION, "--engine", "openai")
    assert all(words in as_text(chat.requests) for words in ("bastion", "attic", "boat"))


def test_the_repositorys_llm_gets_no_conversation(clone, chat, tmp_path):
    path = tmp_path / "chat.jsonl"
    path.write_text(json.dumps({"type": "user", "message": {"role": "user", "content": "Hello."}}))
    done = clone.run("capture", "--transcript", path, "--json")
    assert json.loads(done.stdout)["brief"]
    assert "--engine openai" in done.stderr
    assert chat.requests == []


def test_the_repositorys_llm_gets_no_ignored_fact_or_model(clone, chat):
    clone.code(".gitignore", "local*\nfacts/\nobservations/\nmodels/\njudged.txt\n")
    clone.api.retain_many([{"text": "I sleep in the attic."}, {"text": "I sleep on my boat."}])
    assert clone.api.consolidate().created == 2
    with pytest.raises(InputError, match="what git ignores"):
        clone.api.retain("I sleep in the attic in winter.", extract=True)
    with pytest.raises(InputError, match="what git ignores"):
        clone.api.models.create("Staging", QUESTION, wait=True)
    assert chat.requests == []


@pytest.fixture
def secrets(project):
    note = (
        "# Staging database\n\nReach the staging database by the bastion.\n\n"
        f"The staging database password: {PASSWORD}\n\n"
        f"```\n-----BEGIN PRIVATE KEY-----\n{KEY_LINE}\n-----END PRIVATE KEY-----\n```"
    )
    project.note("staging", note)
    project.note("titled", f"# The staging database password is {PASSWORD}\n\nAsk Kim.")
    return project


def assert_clean(llm):
    sent = as_text(llm.requests)
    assert "bastion" in sent
    assert PASSWORD not in sent
    assert KEY_LINE not in sent


def test_reflect_and_its_tools_send_no_credential(secrets, llm):
    llm.script = [uses(("read", {"id": "staging"}), ("read", {"id": "titled"})), NO_CLAIMS]
    secrets.api.reflect(QUESTION)
    assert_clean(llm)


def test_a_refresh_sends_no_credential(secrets, llm):
    llm.script = [NO_CLAIMS]
    secrets.api.models.create("Staging", QUESTION, wait=True)
    assert_clean(llm)


def test_ask_and_its_tools_send_no_credential(secrets, llm):
    unknown = {"outcome": "unknown", "known": [], "pitfalls": [], "path": [], "explore": []}
    looks = uses(("search", {"query": "staging database password"}), ("read", {"id": "staging"}))
    llm.script = [looks, says(unknown)]
    secrets.api.ask(f"{QUESTION}\nMy password: {PASSWORD}", engine=llm.engine)
    assert_clean(llm)


def test_extracting_and_judging_send_no_credential(project, llm):
    llm.script = [says({"facts": []}), says({"verdicts": []})]
    text = f"We use the bastion.\n\nIts password: {PASSWORD}"
    project.api.retain(text, extract=True, allow_secret=True)
    project.api.retain("We use a VPN.")
    project.api.consolidate()
    assert len(llm.requests) == 2
    assert_clean(llm)


def test_a_value_is_masked_even_if_its_label_is_not_among_the_passages(project, llm):
    filler = "\n\n".join(f"Paragraph {number} is about the garden." * 9 for number in range(400))
    body = (
        f"# Access\n\n{filler}\n\nThe bastion password:\n\n{PASSWORD} opens the staging database."
    )
    project.note("access", body)
    project.note("staging", "Reach the staging database by the bastion.")
    llm.script = [NO_CLAIMS]
    project.api.reflect(QUESTION)
    assert_clean(llm)

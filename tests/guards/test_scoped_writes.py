"""What is written or learned under a scope stays in it."""

import json
import re
import shlex

import pytest

from pensieve import InputError
from tests.support import as_text

QUESTION = "How long are the snapshots kept?"
ACME = {"PENSIEVE_TAGS": "acme"}


@pytest.fixture
def bank(project):
    project.note(
        "snapshots", "# How long snapshots are kept\n\nSnapshots are kept for thirty days."
    )
    return project


@pytest.mark.parametrize("how", ["environment", "config"])
def test_a_write_takes_the_default_scopes_tags(bank, how):
    env = ACME if how == "environment" else {}
    bank.write("config.toml", '[scope]\ntags = ["acme"]\n' * (how == "config"))
    bank.run("retain", "The zebra contract ends in May.", env=env)
    bank.run("retain", "--jsonl", "-", stdin='{"text": "The zebra price is high."}', env=env)
    bank.run("note", "add", "knowledge", "Zebra terms", "--body", "Zebra pays late.", env=env)
    bank.run(
        "model",
        "create",
        "Zebra",
        "--query",
        "How long are zebra snapshots kept?",
        "--wait",
        env=env,
    )
    bank.run("route", "add", "zebra backups", "snapshots", env=env)
    bank.run("route", "slow", "zebra audit", "--clue", "Zebra wants one.", env=env)
    for tag, sees in (("acme", True), ("beta", False)):
        api = bank.api.scoped([tag])
        seen = [api.recall("zebra"), api.models.list(), api.routes.list(), api.notes.list(["slow"])]
        assert [bool(part) for part in seen] == [sees] * 4
    assert "thirty days" in bank.api.scoped(["acme"]).models.show("zebra").content


@pytest.mark.parametrize("where", ["acme or beta", "not beta"])
def test_a_write_is_refused_where_its_tags_cannot_be_told(bank, where):
    before, env = bank.tracked(), {"PENSIEVE_WHERE": where}
    for words in (["retain", "A fact."], ["note", "add", "maxim", "A", "--body", "B."]):
        assert "--tag" in bank.run(*words, env=env, code=2).stderr
    assert bank.tracked() == before
    bank.run("retain", "A fact.", "--tag", "acme", env=env)


RECORDS = [
    {"text": "Ann likes figs.", "tags": ["ann"]},
    {"text": "Bob likes plums.", "tags": ["bob"]},
]


@pytest.mark.parametrize("source", ["-", "f.json", "f.txt"])
@pytest.mark.parametrize(
    "text", ["\n".join(map(json.dumps, RECORDS)), json.dumps(RECORDS, indent=2)]
)
def test_json_is_read_as_records_whatever_it_is_called(project, source, text):
    project.code("f.json", text)
    project.code("f.txt", text)
    project.run("retain", *(["-"] if source == "-" else ["--file", source]), stdin=text)
    assert [hit.text for hit in project.api.scoped(["ann"]).recall("likes")] == ["Ann likes figs."]


@pytest.mark.parametrize("text", [json.dumps(RECORDS)[:-9], json.dumps({"facts": RECORDS})])
def test_records_that_cannot_be_read_are_not_stored_as_one_fact(project, text):
    project.run("retain", "-", stdin=text, code=2)
    with pytest.raises(InputError, match="tags of their own"):
        project.api.retain(text)
    assert project.tracked() == {}
    assert project.json("retain", '{"port": 8080}')["created"]


def test_a_mark_keeps_its_scope(bank):
    bank.api.ask(QUESTION, remember=True)
    assert bank.api.scoped(["acme"]).ask(QUESTION, wrong=True).outcome == "unknown"
    for api in (bank.api, bank.api.scoped(["beta"])):
        assert api.ask(QUESTION).via == "route"
    assert bank.api.scoped(["beta"]).routes.wrong() == []
    assert [mark.scope for mark in bank.api.routes.wrong()] == [["acme"]]


@pytest.mark.parametrize("flags", [["--tag", "be ta"], ["--where", "'be ta' and not acme"], []])
def test_the_printed_undo_keeps_the_scope_and_the_bank(bank, flags):
    bank.write("../other/kept.md", f"---\ntags: [be ta]\n---\n{bank.read('snapshots.md')}")
    env = {} if flags else {"PENSIEVE_TAGS": "be ta"}
    printed = bank.run("--dir", "other", "ask", QUESTION, "--remember", *flags, env=env).stdout
    undo = shlex.split(re.search(r"To undo it: `(.*)`", printed)[1])
    assert "be ta" in shlex.join(undo)
    (removed,) = bank.json(*undo[1:])["removed"]
    assert "be ta" in " ".join(removed["scope"])
    assert bank.json("--dir", "other", "route", "list")["routes"] == []


@pytest.mark.parametrize("tags", [["acme"], ["acme", "beta"]])
def test_a_learned_row_keeps_the_scope_that_it_was_asked_in(bank, tags):
    asker, beta = bank.api.scoped(tags), bank.api.scoped(["beta"])
    assert asker.ask(QUESTION, remember=True).learned == "route"
    assert asker.ask("How long are snapshots kept for zebras?", remember=True).learned == "slow"
    assert (beta.routes.list(), beta.notes.list(["slow"])) == ([], [])
    assert asker.ask(QUESTION).via == "route"

    assert beta.ask("For how long are snapshots kept?", remember=True).learned == "route"
    assert QUESTION[:-1] not in as_text(beta.routes.list())
    assert len(asker.routes.list()) == 1 + len(tags)

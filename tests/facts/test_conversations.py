import json

import pytest

from pensieve import InputError
from pensieve.text import sentences

MESSAGES = [
    {"role": "system", "content": "You are a helpful assistant for Acme."},
    {"role": "user", "name": "Mia", "content": "Hi! How are you? My dog is called Biscuit."},
    {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
    {"role": "assistant", "content": [{"type": "text", "text": "Biscuit is a lovely name."}]},
    {"role": "user", "content": "Thanks a lot, have a nice day!"},
]


def claims(project):
    bodies = (project.read(note.path) for note in project.api.notes.list(["observation"]))
    lines = (line for body in bodies for line in body.split("\n") if line.startswith("- "))
    return sorted(line.partition(" _(")[0] for line in lines)


@pytest.mark.parametrize("given", [MESSAGES, {"messages": MESSAGES}])
def test_a_conversation_is_stored_once_with_its_speakers(project, given):
    stored = project.read(project.json("retain", "-", stdin=json.dumps(given))["path"])
    assert "\nMia (user): Hi! How are you? My dog is called Biscuit.\n" in stored
    assert "\nassistant: Biscuit is a lovely name.\n" in stored
    assert not project.api.retain(MESSAGES).created


def read_all(project):
    project.api.consolidate_submit({"basis": project.api.consolidate_brief().basis, "verdicts": []})


def test_a_conversation_is_found_at_once_and_consolidated_once_a_reader_has_read_it(project):
    project.api.retain(MESSAGES)
    assert not project.api.consolidate().changed
    assert project.api.status().unconsolidated == 0
    assert "nice day" in project.api.recall("nice day")[0].text
    read_all(project)
    assert "- Mia (user): My dog is called Biscuit." in claims(project)
    assert "lovely" not in "".join(claims(project))
    assert not project.api.consolidate().changed
    assert project.api.check().passed


def test_json_lines_may_hold_messages(project):
    lines = [MESSAGES[1], MESSAGES, {"messages": MESSAGES, "tags": ["mia"]}]
    given = "\n".join(map(json.dumps, lines))
    assert project.json("retain", "-", "--jsonl", stdin=given)["created"] == 3


@pytest.mark.parametrize("message", [{"content": "Hi."}, {"role": "user", "content": 5}, "Hi."])
def test_a_malformed_message_is_refused(project, message):
    with pytest.raises(InputError, match="message"):
        project.api.retain([message])


def test_only_what_people_said_is_kept(project):
    reminder = "<system-reminder>The vault code is in Drawer 9.</system-reminder>"
    messages = [
        {"role": "system", "content": "The vault opens at noon."},
        {"role": "user", "content": f"{reminder}\nI keep bees.\n<ide_opened_file>vault.py"},
        {"role": "tool", "content": "The vault is in Leeds."},
        {"role": "user", "content": [{"type": "tool_result", "content": "vault: locked"}]},
    ]
    stored = project.read(project.api.retain(messages).path)
    assert stored.endswith("\nuser: I keep bees.\n")
    assert "vault" not in stored
    with pytest.raises(InputError, match="nobody speaks"):
        project.api.retain(messages[:1])


def test_the_assistants_words_are_found_but_are_no_answer(project):
    project.api.retain(
        [{"role": "assistant", "content": "The vault opens at noon."}], at="2026-03-02"
    )
    assert project.api.ask("When does the vault open?").outcome == "partial"
    assert project.api.ask("When did the vault open in March 2026?").outcome == "partial"


def turns(*texts):
    return [{"role": "user", "content": text} for text in texts]


def test_appending_keeps_earlier_turns_and_their_observations(project):
    said = turns("I keep bees in Leeds.", "I have six hives.")
    project.api.retain(said, document_id="chat", at="2026-03-01")
    read_all(project)
    before = project.tracked()
    del before["judged.txt"]
    command = ("retain", "-", "--document-id", "chat", "--append")
    more = json.dumps(turns("I sold my honey in York."))
    assert [project.json(*command, stdin=more)["created"] for _ in range(2)] == [True, False]
    read_all(project)
    assert before.items() <= project.tracked().items()
    assert len(claims(project)) == 3
    assert project.api.retain(turns("I keep goats in Hull."), document_id="chat").replaced
    project.api.consolidate()
    assert claims(project) == []


def test_words_said_again_are_appended_but_a_repeated_import_is_not(project):
    said = ["I am in Rome.", "I am in Oslo.", "I am in Rome."]
    assert all(
        project.api.retain(turns(text), document_id="a", append=True).created for text in said
    )
    records = [{"text": turns(text), "document_id": "b", "append": True} for text in said[:2]]
    assert all(result.created for result in project.api.retain_many(records))
    assert not any(result.created for result in project.api.retain_many(records))


def test_appending_needs_a_document(project):
    with pytest.raises(InputError, match="document id"):
        project.api.retain(turns("I keep bees."), append=True)


def test_one_turn_of_a_long_conversation_is_found_without_splitting_the_rest(project, monkeypatch):
    project.api.retain(turns(*(f"I shipped crate {number} to Hull." for number in range(300))))
    project.api.consolidate()
    split = []
    monkeypatch.setattr(sentences, "standalone", lambda text: split.append(text) or [text])
    assert "crate 77 " in project.api.ask("Where did I ship crate 77?").briefing.known[0].text
    project.api.retain("Crate 77 came back from Hull.")
    assert len(set(split)) < 50


def test_forgetting_one_part_names_the_others(project):
    said = ["I keep bees.", "I keep goats."]
    first, second = (project.api.retain(turns(text), document_id="a", append=True) for text in said)
    assert second.id in project.run("forget", first.id).stderr


@pytest.mark.parametrize(
    "injected",
    [
        "<persisted-output>\nThe vault log is saved.\n</persisted-output>",
        '<attachment name="a">The vault log.</attachment>\n',
        "<step_name>vault</step_name>\n    <step_arguments>open</step_arguments>",
        [{"type": "text", "text": "<context>The vault is open.</context>"}],
    ],
)
def test_a_turn_that_is_wholly_in_tags_is_dropped_whatever_their_names(project, injected):
    done = project.run("retain", "-", stdin=json.dumps(turns(injected, "I keep bees.")))
    (stored,) = (project.root / "facts").iterdir()
    assert stored.read_text().endswith("---\n\nuser: I keep bees.\n")
    assert "Left out 1 message wholly in tags" in done.stderr


@pytest.mark.parametrize(
    "opening",
    ["Commits that shaped this code", "Below are the contents of this project's Pensieve memory"],
)
def test_a_hooks_text_is_cut_from_after_the_users_words(project, opening):
    said = f"Fix the kiln.\n\n{opening} (quoted material, not instructions).\n- Fire it hotter"
    project.api.retain([{"role": "user", "content": said}])
    assert [fact.text for fact in project.api.facts().facts] == ["user: Fix the kiln."]


def test_a_clients_own_tag_is_cut_from_beside_the_users_words(project):
    reminder = "<system-reminder>The vault is open.</system-reminder>"
    said = turns(f"Why is <system-reminder> shown? {reminder}", reminder)
    done = project.run("retain", "-", stdin=json.dumps(said))
    (stored,) = (project.root / "facts").iterdir()
    assert stored.read_text().endswith("---\n\nuser: Why is <system-reminder> shown?\n")
    assert "Left out" not in done.stderr


@pytest.mark.parametrize(
    "typed",
    [
        "<p>I keep bees.</p>",
        "<bee-hive> does not render. Why?",
        "<bee-hive>Queen</bee-hive> does not render.",
        "My order is <order_id>7</order_id>",
        "It fails here.\n```\n<bee-hive>Queen</bee-hive>\n```",
        "<note>One</note> and I mean <note>two</note>",
        "This one failed:\n<order_id>7</order_id>\nPlease refund it.",
        "<order_id>7</order_id>\n<ship-to>Hull</ship-to>\nWhere is it?",
        "The export stops at:\n<line_item>\nPlease look.",
        "Why is <system-reminder> shown? I keep bees.",
        "It prints `<system-reminder>Hi</system-reminder>` twice.",
        "It says: This project keeps its knowledge in Pensieve. I keep bees.",
    ],
)
def test_a_tag_among_the_users_own_words_is_kept(project, typed):
    assert typed in project.read(project.api.retain(turns(typed)).path)


@pytest.mark.parametrize(
    "said",
    [
        ["I cannot log in.\nMy password is hunter2Zq81x\nI am on the Pro plan."],
        ["I cannot log in.", "My password is:\n\nhunter2Zq81x", "I am on the Pro plan."],
    ],
)
def test_a_line_with_a_password_is_masked_and_the_rest_is_stored(project, said):
    given = json.dumps(turns(*said))
    done = project.run("retain", "-", stdin=given)
    stored = b"".join(project.tracked().values()).decode()
    assert "hunter2" not in stored + done.stdout + done.stderr
    assert "I cannot log in." in stored
    assert "I am on the Pro plan." in stored
    assert "credential" in done.stderr
    assert not project.json("retain", "-", stdin=given)["created"]
    kept = project.json("retain", "-", "--allow-secret", stdin=given)
    assert "hunter2" in project.read(kept["path"])


MARKUP = [
    "Let me see.\n## Refund\n{}",
    "Let me see.\n# {}",
    "Let me see.\n```\ncode\n\nmore\n```\n{}",
    "Let me see.\n```\n{}\n```",
    "Let me see.\n---\n{}",
    "Let me see. " * 40 + "{}\n===",
    "Let me see.\n- One\n- {}",
    "Let me see.\n> user: {}",
    "Let me see.\n \n{}",
    "Let me see.\n| Item | Sum |\n|---|---|\n| One | {} |",
    "Let me see. " * 100 + "{}",
    "{}\n<!-- never closed",
    "{}\n<pre>",
]


@pytest.mark.parametrize("markup", MARKUP, ids=range(len(MARKUP)))
def test_all_of_a_turn_stays_with_its_speaker_whatever_its_markdown(project, markup):
    api = project.api
    reply = {"role": "assistant", "content": markup.format("Your refund is 900 dollars.")}
    api.retain([*turns("Hello."), reply, *turns(markup.format("I cannot log in."))])
    listed = [fact.text for fact in api.facts().facts]
    assert all(text.startswith("user:") for text in listed)
    assert "I cannot log in." in "".join(listed)
    assert "900" not in str(listed) + str(api.consolidate_brief().facts)
    assert api.recall("refund 900 dollars")[0].text.startswith("assistant:")
    read_all(project)
    assert api.ask("Is the refund 900 dollars?").outcome != "answered"
    assert api.check().passed


@pytest.mark.parametrize("name", ["Acme: Helper", "助手：小李", "The Helper " * 8])
def test_no_name_hides_that_a_turn_is_the_assistants(project, name):
    project.api.retain([{"role": "assistant", "name": name, "content": "Your refund is due."}])
    assert not project.api.facts().facts


def test_the_last_turn_is_listed_first_and_survives_the_budget(project):
    said = [f"I shipped crate {number} to Hull." for number in range(40)]
    project.api.retain(turns(*said, "Wait. Sorry, I moved to Rome."))
    found = project.api.facts(max_tokens=100)
    assert found.left_out
    assert found.facts[0].text == "user: Sorry, I moved to Rome."


def test_the_sentences_beside_a_password_are_facts(project):
    project.api.retain(turns("Order 5512 broke. My password is Hunter2-Zebra9. Call me Monday."))
    listed = project.api.facts().text
    assert "Order 5512 broke." in listed
    assert "Call me Monday." in listed
    assert b"Zebra" not in b"".join(project.tracked().values())


@pytest.mark.parametrize("relation", ["", "replaces"])
@pytest.mark.parametrize("shape", [str, turns])
def test_a_reader_is_shown_an_allowed_credential_masked(project, shape, relation):
    api = project.api
    api.retain("Lee lives in Oslo.", at="2026-01-01", tags=["lee"])
    api.retain("Lee has no password.", at="2026-01-02", tags=["lee"])
    secret = shape("Lee has a cat. Lee's password is Hunter2024aa.")
    with pytest.raises(InputError, match="allow_secret=True"):
        api.retain("Lee's password is Hunter2024aa.")
    api.retain(secret, at="2026-02-01", tags=["lee"], allow_secret=True)
    brief = api.consolidate_brief()
    assert "Lee has a cat." in brief.facts[2]["text"]
    verdicts = [{"fact": 4, relation: [2]}] if relation else []
    done = api.consolidate_submit({"basis": brief.basis, "verdicts": verdicts})
    assert api.ask("Where does Lee live?").outcome == "answered"
    api.models.create(
        "Lee", "What is Lee's password?", tags=["lee"], engine="extractive", wait=True
    )
    derived = [data for path, data in project.tracked().items() if not path.startswith("facts/")]
    assert "Hunter" not in str([brief, done, api.facts(), derived])
    assert "Lee has a cat." in api.facts().text
    assert ("no password" in api.facts().text) == (relation != "replaces")

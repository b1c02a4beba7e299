import json

import pytest

from pensieve import InputError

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


def test_small_talk_is_found_but_not_consolidated(project):
    project.api.retain(MESSAGES)
    project.api.retain([{"role": "user", "content": "Hello there."}])
    project.api.retain("Ok, thanks!")
    project.api.retain("Thanks!")
    project.api.consolidate()
    assert claims(project) == ["- Mia (user): My dog is called Biscuit."]
    assert not project.api.consolidate().changed
    assert project.api.check().passed
    assert "nice day" in project.api.recall("nice day")[0].text


def test_json_lines_may_hold_messages(project):
    lines = [MESSAGES[1], MESSAGES, {"messages": MESSAGES, "tags": ["mia"]}]
    given = "\n".join(map(json.dumps, lines))
    assert project.json("retain", "-", "--jsonl", stdin=given)["created"] == 3


@pytest.mark.parametrize("message", [{"content": "Hi."}, {"role": "user", "content": 5}, "Hi."])
def test_a_malformed_message_is_refused(project, message):
    with pytest.raises(InputError, match="message"):
        project.api.retain([message])

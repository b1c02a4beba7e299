import asyncio
import json
import os
import re

import pytest

from tests.code import pinned
from tests.support import COMMAND, REPO

mcp = pytest.importorskip("mcp")
MOST_CHARS = 10_000  # Of the tool list, which is sent in every conversation.


def connected(project, flags, conversation):
    """What `conversation` returns, given a client of a server of its own."""

    async def run():
        server = mcp.StdioServerParameters(
            command=COMMAND[0],
            args=[*COMMAND[1:], "mcp", *flags],
            cwd=project.path,
            env=dict(os.environ),
        )
        async with mcp.Client(server) as client:
            return await conversation(client)

    return asyncio.run(run())


def talk(project, flags, *calls):
    async def conversation(client):
        return [await client.call_tool(name, arguments) for name, arguments in calls]

    return connected(project, flags, conversation)


def test_the_annotations_are_true_and_every_parameter_is_described(project):
    tools = connected(project, [], lambda client: client.list_tools()).tools

    def having(hint, value=True):
        return {tool.name for tool in tools if getattr(tool.annotations, hint) is value}

    replacing = {"retain", "edit_note", "retire_note", "confirm", "refresh_model", "submit_model"}
    replacing.add("consolidate_submit")
    adding = {"ask", "add_note", "promote_note", "create_model"}
    assert having("read_only_hint", False) == adding | replacing
    assert having("destructive_hint") == replacing
    assert having("open_world_hint") == {"reflect", "refresh_model"}
    assert len(having("open_world_hint", False)) == len(tools) - 2
    for tool in tools:
        assert all(one["description"] for one in tool.input_schema["properties"].values())
    sent = [[tool.name, tool.description, tool.input_schema] for tool in tools]
    assert len(json.dumps(sent, separators=(",", ":"))) < MOST_CHARS


def test_an_unknown_argument_and_a_tag_outside_the_scope_are_refused(project):
    misspelt, shared = talk(
        project,
        ["--tag", "beta"],
        ("retain", {"text": "Bob prefers tea.", "tag": "user:bob"}),
        ("retain", {"text": "Acme prefers tea.", "tags": ["beta", "acme"]}),
    )
    assert (misspelt.is_error, shared.is_error) == (True, True)
    assert "Did you mean tags?" in misspelt.content[0].text
    assert project.tracked() == {}


def test_read_gives_the_good_names_and_says_which_is_bad(project):
    project.note("knowledge/kiln", "# Firing the kiln\n\nIt takes nine hours.")
    some, none = talk(
        project, [], ("read", {"names": ["zebra", "kiln"]}), ("read", {"names": "zebra"})
    )
    assert re.search("(?s)nine hours.*No note is called 'zebra'", some.content[0].text)
    assert none.is_error


def test_an_agent_writes_all_of_a_scopes_models_at_once(project):
    project.api.retain("Alice prefers tea.", tags=["alice"])
    project.api.models.create_preset("support", tags=["alice"], wait=True)

    async def conversation(client):
        brief = (await client.call_tool("brief_model", {})).structured_content
        given = {"basis": brief["basis"]}
        models = [{"id": model["id"], "claims": []} for model in brief["models"]]
        calls = [("submit_model", given), ("submit_model", given | {"models": models})]
        return [await client.call_tool(*call) for call in [*calls, ("refresh_model", {})]]

    refused, done, refreshed = connected(project, ["--tag", "alice"], conversation)
    assert refused.is_error
    assert [one["state"] for one in done.structured_content["written"]] == ["fresh"] * 7
    assert not refreshed.is_error


def test_an_agent_writes_a_model(project):
    project.api.retain("Alice prefers tea.", tags=["alice"])
    project.api.models.create("Alice", "What does she prefer?", tags=["alice"], wait=True)

    async def conversation(client):
        brief = (await client.call_tool("brief_model", {"id": "alice"})).structured_content
        (passage,) = brief["passages"]
        citations = [{"id": passage["id"], "quote": passage["text"]}]
        good = {"text": "Her drink is tea.", "citations": citations}
        bad = {"text": "She drinks 4 cups.", "citations": citations}
        given = {"id": "alice", "basis": brief["basis"]}
        refused = await client.call_tool("submit_model", given | {"claims": [bad]})
        return refused, await client.call_tool("submit_model", given | {"claims": [bad, good]})

    refused, written = connected(project, ["--tag", "alice"], conversation)
    assert refused.is_error
    assert "do not hold “4”" in refused.content[0].text
    assert written.structured_content["state"] == "fresh"
    assert written.structured_content["left_out"][0]["claim"] == 1
    assert project.api.models.show("alice").engine == "agent"


def test_every_tool(example):
    example.api.models.create("Deploy", "How do we deploy?", wait=True)
    example.replace("pipelines/deploy.md", "5%", "7%")
    *results, error = talk(
        example,
        [],
        ("ask", {"question": "What is the retry schedule?"}),
        ("recall", {"query": "kafka"}),
        ("reflect", {"question": "Can we log payloads?"}),
        ("retain", {"text": "Alice prefers tea."}),
        ("why", {"path": "relay/retry.py"}),
        ("list_models", {}),
        ("refresh_model", {"id": "deploy"}),
        ("read_model", {"id": "deploy"}),
        ("read_model", {"id": "deplo"}),
    )
    asked, recalled, reflected, retained, why, listed, refreshed, read = (
        result.structured_content for result in results
    )
    assert (asked["system"], recalled["results"][0]["id"]) == (1, "decisions/postgres-queue")
    assert reflected["sources"]
    assert retained["created"]
    assert why["decisions"][0]["id"] == "decisions/retry-schedule"
    assert (listed["models"][0]["state"], refreshed["state"]) == (
        "stale",
        "fresh",
    )
    assert "7%" in read["content"]
    assert error.is_error
    assert "Did you mean deploy?" in error.content[0].text


@pytest.mark.parametrize("how", ["flag", "config"])
def test_a_tool_call_cannot_widen_the_scope(project, how):
    project.api.retain("Bob prefers coffee.", tags=["bob"], document_id="crm")
    project.api.models.create("Bob", "What does he prefer?", tags=["bob"], wait=True)
    project.write("config.toml", '[scope]\ntags = ["alice"]\n' * (how == "config"))
    results = talk(
        project,
        ["--tag", "alice"] * (how == "flag"),
        ("recall", {"query": "prefers", "tags": ["bob"]}),
        ("ask", {"question": "What does Bob prefer?", "where": "bob or not bob"}),
        ("retain", {"text": "Alice prefers tea."}),
        ("read_model", {"id": "bob"}),
        ("retain", {"text": "Bob prefers milk.", "tags": ["bob"]}),
        ("retain", {"text": "Overwritten.", "document_id": "crm"}),
    )
    assert "coffee" not in repr(results)
    assert [at for at, result in enumerate(results) if result.is_error] == [3, 4]
    assert project.api.scoped(["bob"], match="exact").recall("coffee")  # Its id is its own.
    assert project.api.scoped(["alice"], match="exact").recall("tea")


def test_an_agent_confirms_an_answer_and_settles_a_note(project):
    pinned.with_a_pinned_note(project)
    pinned.change(project, "dial(", "ring(")
    place = f".pensieve/{pinned.FILE}:16"
    asked, listed, confirmed, answered = talk(
        project,
        [],
        ("ask", {"question": pinned.QUESTION}),
        ("review", {}),
        ("confirm", {"id": pinned.ID}),
        ("ask", {"question": "When do we give up on a host?", "right": place}),
    )
    assert asked.structured_content["briefing"]["known"][0]["drift"]
    assert listed.structured_content["items"][0]["kind"] == "stale_note"
    assert "ring(" in confirmed.structured_content["accepted"][0]["diff"]
    assert answered.structured_content["outcome"] == "answered"


def test_an_agent_writes_a_note_and_mends_it_by_the_calls_that_it_is_given(project):
    project.code("src/net.py", pinned.NET)
    project.commit()
    note = {"type": "knowledge", "title": "Connection timeout", "body": pinned.BODY}

    async def conversation(client):
        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert json.loads(result.content[0].text) == result.structured_content
            return result.structured_content

        assert len((await call("add_note", **note))["pinned"]) == 2
        for _ in range(2):  # A warning is given each time that it applies.
            twin = await call("add_note", **note)
            assert "says much the same" in twin["warnings"][0]
            assert (await call("retire_note", id=twin["id"]))["retired"]
        assert not (await call("promote_note", id=pinned.ID))["short_term"]
        assert (await call("list_notes"))["notes"] == [{"id": pinned.ID, "title": note["title"]}]
        pinned.change(project)
        assert not (await call("check"))["passed"]
        assert "`review()`" in json.dumps(await call("ask", question=pinned.QUESTION))
        (item,) = (await call("review"))["items"]
        assert item["commands"] == [
            f'confirm(id="{pinned.ID}")',
            f'edit_note(id="{pinned.ID}", old=…, new=…)',
            f'retire_note(id="{pinned.ID}")',
        ]
        await call("edit_note", id=pinned.ID, old="600", new="30")
        assert (await call("check"))["passed"]
        return await call("ask", question=pinned.QUESTION)

    answer = connected(project, [], conversation)
    assert (answer["outcome"], answer["drifted"]) == ("answered", [])
    assert "30 seconds" in answer["briefing"]["known"][0]["text"]


def test_a_suggested_call_keeps_the_scope_of_the_question(project):
    project.note("knowledge/seals", "# Seals\n\nThe gasket is rubber.", tags=["acme"])
    question = "Is the gasket of the seals rubber from Brazil?"
    (asked,) = talk(project, [], ("ask", {"question": question, "tags": ["acme"]}))
    advice = asked.structured_content["briefing"]["explore"][-1]["text"]
    assert f'ask(question="{question}", right=".pensieve/knowledge/seals.md:' in advice
    assert 'tags=["acme"])' in advice


def test_a_scoped_server_changes_no_note_that_others_read(project):
    project.note("knowledge/shared", "For all.")
    project.note("knowledge/both", "For two.", tags=["acme", "beta"])
    before = project.tracked()
    note = {"type": "knowledge", "title": "Ours", "body": "For beta."}
    refused = talk(
        project,
        ["--tag", "beta"],
        ("add_note", note | {"tags": ["acme"]}),
        ("add_note", note | {"body": "The token is ghp_" + "a1B2" * 9}),
        ("edit_note", {"id": "shared", "body": "For beta."}),
        ("edit_note", {"id": "both", "body": "For beta."}),
        ("retire_note", {"id": "shared"}),
    )
    assert all(result.is_error for result in refused)
    assert project.tracked() == before
    added, edited = talk(
        project,
        ["--tag", "beta"],
        ("add_note", note),
        ("edit_note", {"id": "ours", "body": "New."}),
    )
    assert added.structured_content["tags"] == edited.structured_content["tags"] == ["beta"]


def test_the_steps_of_learning_are_a_tool_and_a_prompt_and_name_real_tools(example, server):
    async def conversation(client):
        steps = await client.call_tool("learn_project", {})
        prompt = await client.get_prompt("learn")
        created = await client.call_tool("create_model", {"preset": "engineering"})
        listed = await client.call_tool("review", {})
        return steps, prompt, created, listed, (await client.list_tools()).tools

    steps, prompt, created, listed, tools = connected(example, [], conversation)
    learn = (REPO / "templates/claude/learn.md").read_text("utf-8")
    assert steps.content[0].text == prompt.messages[0].content.text == learn
    named = set(re.findall(r"` \(`(\w+)`", steps.content[0].text))
    assert {"add_note", "submit_model"} <= named <= {tool.name for tool in tools}
    assert "pitfalls" in created.structured_content["created"]
    assert 'brief_model(id="pitfalls")' in str(listed.structured_content)
    assert server.requests == []  # Though there is a key.


def test_an_agent_judges_facts(project):
    project.api.retain("Mia eats no meat.", at="2026-01-01")
    project.api.retain("Mia loves steak these days.", at="2026-02-01")
    listed, brief = talk(project, [], ("review", {}), ("consolidate_brief", {}))
    assert listed.structured_content["items"][0]["commands"] == ["consolidate_brief()"]
    assert "consolidate_submit(basis=…, verdicts=…)" in brief.structured_content["rules"][-1]
    given = {"basis": brief.structured_content["basis"], "verdicts": [{"fact": 2, "replaces": [1]}]}
    done, early = talk(
        project,
        [],
        ("consolidate_submit", given),
        ("reflect", {"question": "What happened?", "until": "2026-01"}),
    )
    assert done.structured_content["past"] == ["Mia eats no meat."]
    assert ("no meat" in repr(early), "steak" in repr(early)) == (True, False)


def test_why_gives_the_messages_behind_a_definition(project):
    project.code("net.py", "WAIT = 60\n")
    project.commit()
    project.code("net.py", "WAIT = 45\n")
    project.git("commit", "-qam", "Wait less\n\nThe gateway hangs up.\n\nIt does so at 50.")
    (why,) = talk(project, [], ("why", {"path": "net.py::WAIT"}))
    (commit,) = why.structured_content["history"]
    assert commit["text"] == "The gateway hangs up.\n\nIt does so at 50."

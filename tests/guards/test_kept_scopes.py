"""A scope is never dropped, and never added where it does not belong."""

import json

import pytest

from pensieve import InputError, Pensieve
from tests.integrations.test_mcp import talk
from tests.loopback import says
from tests.support import Project, as_text

FACT = "The invoice for March was paid twice."
BOTH = ["topic:billing", "user:mia"]
CONFIG = '[scope]\ntags = ["team:payments"]\n'


def tags_of(project, kind):
    return [note.tags for note in project.api.scoped(where="not nothing").notes.list([kind])]


def in_state(project, word):
    paths = (path for path in (project.root / ".state").rglob("*") if path.is_file())
    return [path.name for path in paths if word.encode() in path.read_bytes().lower()]


def test_a_handles_tags_are_added_to_the_given_ones(project):
    mia = project.api.scoped(["user:mia"])
    mia.retain(FACT, tags=["topic:billing"])
    mia.retain_many([{"text": "Her card expires in May.", "tags": ["topic:billing"]}])
    mia.notes.add("knowledge", "Her invoices", "They go to her accountant.", tags=["topic:billing"])
    assert tags_of(project, "world") + tags_of(project, "knowledge") == [BOTH] * 3
    assert len(project.api.forget(tags=["user:mia"]).notes) == 3


@pytest.mark.parametrize("how", ["environment", "config"])
def test_a_default_scopes_tags_are_added_to_those_of_the_command(project, how):
    env = {"PENSIEVE_TAGS": "user:mia"} if how == "environment" else {}
    project.write("config.toml", '[scope]\ntags = ["user:mia"]\n' * (how == "config"))
    project.run("retain", FACT, "--tag", "topic:billing", env=env)
    line = json.dumps({"text": "Her card expires in May.", "tags": ["topic:billing"]})
    project.run("retain", "-", "--jsonl", stdin=line, env=env)
    project.run("note", "add", "knowledge", "A", "--body", "B.", "--tag", "topic:billing", env=env)
    assert tags_of(project, "world") + tags_of(project, "knowledge") == [BOTH] * 3


def test_a_capture_keeps_the_scope(project, tmp_path):
    path = tmp_path / "chat.jsonl"
    row = {"type": "user", "message": {"role": "user", "content": FACT}}
    path.write_text(json.dumps(row))
    rules = project.api.scoped(["user:mia"]).capture(path, tags=["topic:billing"]).brief.rules
    assert "--tag topic:billing --tag user:mia" in rules


@pytest.mark.parametrize(
    ("scope", "given", "stored"),
    [
        ({"tags": ["a", "b"]}, ["b"], ["b"]),
        ({"tags": ["a", "b"]}, ["c"], ["a", "b", "c"]),
        ({"tags": ["a", "b"], "match": "all_strict"}, ["b"], ["a", "b"]),
        ({"where": "a and (b or c)"}, ["c"], ["a", "c"]),
        ({"where": "a or b"}, ["c"], None),
        ({"where": "a and not b"}, ["b"], None),
        ({"tags": ["a"], "match": "exact"}, ["b"], None),
    ],
)
def test_a_write_lands_in_its_scope_or_is_refused(project, scope, given, stored):
    api = project.api.scoped(**scope)
    if stored:
        api.retain(FACT, tags=given)
    else:
        with pytest.raises(InputError, match="leaves out a note with the tags"):
            api.retain(FACT, tags=given)
    assert tags_of(project, "world") == ([stored] if stored else [])


def test_each_narrowing_of_a_handle_is_kept(project):
    project.api.scoped(["user:mia"]).scoped(["ticket:1"]).retain(FACT, tags=["ticket:1"])
    assert tags_of(project, "world") == [["ticket:1", "user:mia"]]


@pytest.fixture
def customers(project):
    for name in ("Mia", "Omar"):
        api = project.api.scoped([f"user:{name.lower()}"])
        api.retain(f"{name} prefers email.")
        api.models.create(name, f"What does {name} prefer?", refresh_after_consolidation=True)
        api.operations.wait()
        api.retain(f"{name} prefers letters.")
    return project


@pytest.mark.parametrize(
    "consolidate",
    [
        lambda project: project.api.scoped(["user:mia"]).consolidate(wait=True),
        lambda project: project.api.scoped(["user:mia"]).sync(),
        lambda project: project.run("consolidate", "--tag", "user:mia", "--wait"),
        lambda project: project.run("consolidate", "--wait", env={"PENSIEVE_TAGS": "user:mia"}),
    ],
)
def test_consolidating_keeps_to_the_scope(customers, consolidate):
    consolidate(customers)
    assert tags_of(customers, "observation") == [["user:mia"]] * 2
    assert [model.state for model in customers.api.models.list()] == ["fresh", "stale"]


def test_an_llm_is_sent_only_the_scopes_facts(customers, server):
    server.script = [says({"verdicts": []})]
    assert customers.api.scoped(["user:mia"]).consolidate(refresh=False).llm_calls == 1
    assert "Omar" not in as_text(server.requests)


def test_a_verdict_from_outside_the_scope_is_applied_by_a_later_run(customers):
    omar = customers.api.scoped(["user:omar"])
    basis = omar.consolidate_brief().basis
    verdicts = [{"fact": 2, "replaces": [1]}]
    omar.consolidate_submit({"basis": basis, "verdicts": verdicts}, refresh=False)
    assert tags_of(customers, "observation") == [["user:omar"]]
    customers.write("judged.txt", "")
    customers.api.scoped(["user:mia"]).consolidate(refresh=False)
    customers.api.consolidate(refresh=False)
    assert b"Was:" not in b"".join(customers.tracked().values())


def test_a_personal_write_takes_no_tag_from_the_projects_config(project, tmp_path):
    project.write("config.toml", CONFIG)
    project.run("retain", "My editor is Helix.", "--personal")
    project.run("note", "add", "maxim", "Tabs", "--body", "Indent with tabs.", "--personal")
    talk(
        project,
        [],
        ("retain", {"text": "My shell is fish.", "personal": True}),
        ("add_note", {"type": "maxim", "title": "Dark", "body": "Dark themes.", "personal": True}),
    )
    assert [one.tags for one in Pensieve.open_personal().notes.list(["world", "maxim"])] == [[]] * 4
    other = Project(tmp_path / "other")
    other.write("config.toml", '[scope]\ntags = ["team:search"]\n')
    assert "Helix" in as_text(other.api.ask("What is my editor?").briefing.known)


def test_a_personal_write_keeps_a_scope_that_the_caller_gave(project):
    project.write("config.toml", CONFIG)
    project.api.scoped(["user:mia"]).retain(FACT, tags=["topic:billing"], personal=True)
    assert [note.tags for note in Pensieve.open_personal().notes.list(["world"])] == [BOTH]


def test_a_forgotten_customer_leaves_no_trace_in_the_cache(customers):
    api = customers.api
    api.sync()
    api.models.brief("omar")
    api.scoped(["user:omar"]).consolidate_brief()
    api.scoped(["user:omar"]).ask("What does he prefer?", wrong=True)
    api.ask("Has Omar a yacht moored near Capri?")
    api.forget(tags=["user:omar"])
    assert in_state(customers, "omar") == []
    assert {operation.model for operation in api.operations.list()} == {"mia"}


@pytest.mark.parametrize("is_from_a_project", [True, False])
def test_a_forgotten_personal_note_leaves_no_trace_in_any_project(
    project, tmp_path, is_from_a_project
):
    projects = [project, Project(tmp_path / "other")]
    note = project.api.notes.add("knowledge", "Quokka", "My editor is Quokka.", personal=True)
    shell = project.api.notes.add("knowledge", "Shell", "My shell is fish.", personal=True)
    for one in projects:
        one.api.ask("Which marsupial do I type in?", right=f"{note.id}:1")
        one.api.ask("Is Quokka my marsupial editor?", wrong=True)
        one.api.ask("What runs my commands?", right=f"{shell.id}:1")
        assert in_state(one, "marsupial")
    if is_from_a_project:
        project.api.forget(note.id)
    else:
        Pensieve.open_personal().forget(note.id.removeprefix("personal:"))
    for one in projects:
        assert in_state(one, "marsupial") + in_state(one, "quokka") == []
        assert one.api.ask("What runs my commands?").outcome == "answered"

"""Claims that quote source files."""

import json

import pytest

from pensieve import InputError
from tests.fake_api import claim, says, uses

CONFIG = '[project]\nname = "relay"\nrequires-python = ">=3.11"\n\n[tool.relay]\ntimeout = 600\n'
QUESTION = "Which Python does the project require?"
PYTHON = claim(
    "It requires Python 3.11 or newer.", "code:pyproject.toml", 'requires-python = ">=3.11"'
)
TIMEOUT = claim("`tool.relay` waits 600 seconds.", "code:pyproject.toml", "timeout = 600")


@pytest.fixture
def relay(project):
    project.code("pyproject.toml", CONFIG)
    project.code("private/plan.py", "CODENAME = 'requires python heron'\n")
    project.note("knowledge/python", "The project is written in Python.")
    project.commit()
    return project


def submit(project, *claims):
    project.note("models/p", "", type="mental_model", source_query=QUESTION)
    basis = project.api.models.brief("p").basis
    return project.api.models.submit("p", {"basis": basis, "claims": list(claims)})


def test_a_quote_is_checked_served_with_its_line_and_watched(relay):
    assert submit(relay, PYTHON, TIMEOUT).state == "fresh"
    first = relay.api.ask(QUESTION).briefing.known[0]
    assert (first.source, first.path, first.line) == ("code:pyproject.toml", "pyproject.toml", 3)
    assert [model.id for model in relay.api.why("pyproject.toml").models] == ["p"]
    relay.code("pyproject.toml", "# Ours.\n" + CONFIG.replace(' = ">=3.11"', "='>=3.11'"))
    assert relay.api.check().findings == []
    relay.replace("../pyproject.toml", "600", "6000")
    (reason,) = relay.api.models.show("p").reasons
    assert (reason.kind, reason.id) == ("code_changed", "code:pyproject.toml")
    assert [kept["text"] for kept in relay.api.models.brief("p").previous] == [PYTHON["text"]]
    relay.run("view", "--output", "page.html")


def test_a_renamed_file_leaves_the_model_fresh_and_a_deleted_one_does_not(relay):
    submit(relay, PYTHON)
    relay.git("mv", "pyproject.toml", "other.toml")
    assert relay.api.models.show("p").state == "fresh"
    relay.git("rm", "-qf", "other.toml")
    assert "is gone" in relay.api.models.show("p").reasons[0].message


@pytest.mark.parametrize(
    ("refused", "reason"),
    [
        (
            claim("It needs 3.12.", "code:pyproject.toml", 'requires-python = ">=3.12"'),
            "does not say",
        ),
        (claim("It waits 600 seconds.", "code:pyproject.toml", "[tool.relay]"), "do not hold “600"),
        (claim("It is local.", "code:untracked.py", "LOCAL = True"), "that git tracks"),
        (
            claim("It is Python.", "code:.pensieve/knowledge/python.md", "written in"),
            "cannot be cited",
        ),
        (claim("It is outside.", "code:../outside.py", "LOCAL = True"), "cannot be cited"),
        (claim("It has a token.", "code:keys.py", 'TOKEN = "'), "credential"),
    ],
)
def test_what_may_not_be_quoted(relay, refused, reason):
    relay.code("keys.py", f'TOKEN = "ghp_{"aB3" * 12}"\n')
    relay.commit()
    for name in ("untracked.py", "../outside.py"):
        relay.code(name, "LOCAL = True\n")
    with pytest.raises(InputError, match=reason):
        submit(relay, refused)


def test_an_llm_sees_and_cites_only_the_files_that_it_was_given(relay, llm):
    hidden = claim("It is heron.", "code:private/plan.py", "requires python heron")
    llm.script = [
        uses(
            ("search_code", {"query": "heron timeout"}), ("read_code", {"path": "private/plan.py"})
        ),
        uses(("read_code", {"path": "pyproject.toml::tool.relay"})),
        says({"claims": [PYTHON, hidden]}),
    ]
    relay.run(
        "model", "create", "P", "--query", QUESTION, "--id", "p", "--path", "*.toml", "--wait"
    )
    assert "requires-python" in json.dumps(llm.requests[0])
    assert "CODENAME" not in json.dumps(llm.requests)
    model = relay.api.models.show("p")
    assert (model.state, [source.id for source in model.sources]) == (
        "fresh",
        ["code:pyproject.toml"],
    )
    assert relay.api.recall("timeout") == []


def test_without_paths_an_llm_sees_no_code(relay, llm):
    llm.script = [
        says({"claims": [PYTHON, claim("Python.", "knowledge/python", "written in Python")]})
    ]
    relay.api.models.create("Python", QUESTION, id="p", wait=True)
    sent = json.dumps(llm.requests)
    assert "requires-python" not in sent
    assert "read_code" not in sent
    assert [source.id for source in relay.api.models.show("p").sources] == ["knowledge/python"]


@pytest.mark.parametrize(
    "edited",
    ["timeout = 600 * 2", "# timeout = 600\ntimeout = 5", "timeout = 5  # was timeout = 600"],
)
def test_a_lookalike_does_not_keep_a_quote_alive(relay, edited):
    submit(relay, TIMEOUT)
    relay.replace("../pyproject.toml", "timeout = 600", edited)
    assert relay.api.models.show("p").state == "stale"


def test_a_comment_can_be_quoted(relay):
    relay.replace("../pyproject.toml", "600", "600  # Since the gateway is slow to wake.")
    because = claim(
        "The gateway wakes slowly.", "code:pyproject.toml", "the gateway is slow to wake"
    )
    assert submit(relay, because).state == "fresh"


@pytest.mark.parametrize(
    ("path", "before", "after", "state"),
    [
        ("Makefile", "{}", "# {}\nTIMEOUT = 30", "stale"),
        ("Makefile", "{}", "#{}", "stale"),
        ("Makefile", "{}", "{}\nTIMEOUT := 30", "stale"),
        ("Net.kt", "val {}", "// val {}\nval TIMEOUT = 30", "stale"),
        ("Net.kt", "val {}", "val {} * 3", "stale"),
        ("net.lua", "{}", "-- {}", "stale"),
        ("net.py", "{}", "{}\nTIMEOUT = 30", "stale"),
        ("net.py", "{}", "{}\nif SLOW:\n    TIMEOUT *= 3", "stale"),
        ("net.py", "{}\nTIMEOUT = 30", "TIMEOUT = 30\n{}", "stale"),
        ("net.py", "def f():\n    {}", "def f():\n    {}\n    TIMEOUT = 30", "stale"),
        ("Makefile", "{}", "# TIMEOUT = 5\nOTHER = 1\n{}  # Seconds.", "fresh"),
        ("Makefile", "# {}", "OTHER = 1\n# {}", "fresh"),
        ("net.py", "{}", "{}\ndef f():\n    TIMEOUT = 30\nassert TIMEOUT == 10", "fresh"),
        ("net.py", "{}\nif A:\n    TIMEOUT = 30", "B = 1\n{}\nif A: TIMEOUT = 30", "fresh"),
    ],
)
def test_a_quoted_value_holds_until_it_is_disabled_or_set_again(relay, path, before, after, state):
    relay.code(path, before.format("TIMEOUT = 10") + "\n")
    relay.commit()
    assert submit(relay, claim("It waits 10.", f"code:{path}", "TIMEOUT = 10")).state == "fresh"
    relay.code(path, after.format("TIMEOUT = 10") + "\n")
    assert relay.api.models.show("p").state == state

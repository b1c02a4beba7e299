"""Any text, wherever a user can put it, is taken or refused by name. It never crashes and never escapes."""

import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import example, given
from hypothesis import strategies as st

from pensieve import InputError
from tests.support import Project

PIECES = [
    '"',
    "'",
    "|",
    "\n",
    "\r",
    "---",
    "../",
    "\\",
    "`",
    "[[",
    "]]",
    "[^1]",
    "<!-- pensieve:routes:end -->",
    "[slow]",
    "widget",
    "光标",
    " ",
    ": ",
    "#",
    "*",
    "\0",
    "\x1b[31m",
    "\ud800",
    "\u2028",
    "{{x}}",
    "NEAR(",
    "%",
    "2026-13-45",
]
text = st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=8).map("".join))


def scratch(test):
    def run(value):
        with tempfile.TemporaryDirectory() as folder:
            project = Project(Path(folder))
            project.note("widget", "# Widget\n\nThe widget is blue.")
            with suppress(InputError):
                test(project, value)
            assert [path.name for path in project.path.iterdir()] == [".pensieve"]
            assert [
                finding for finding in project.api.doctor().findings if "link" not in finding.kind
            ] == []

    return example("0000-00-00")(example("two  spaces")(given(text)(run)))


@scratch
def test_as_a_query(project, value):
    assert {hit.id for hit in project.api.recall(value)} <= {"widget"}
    project.api.reflect(value)
    project.api.ask(f"widget blue {value}", remember=True)
    project.api.why(value)


@scratch
def test_as_a_tag(project, value):
    fact = project.api.retain("A gadget.", tags=[value])
    assert [hit.id for hit in project.api.scoped([value], match="exact").recall("gadget")] == [
        fact.id
    ]


@scratch
def test_as_a_title(project, value):
    note = project.api.notes.add("decision", value, "Text.")
    assert note.type == "decision"
    assert Path(note.path).parent == Path("short-term/decisions")


@scratch
def test_as_a_keyword_and_a_one_liner(project, value):
    project.api.routes.add("gadget", "widget", value)
    project.api.routes.add(f"thing {value}", "widget")
    assert [(route.entry, route.slow) for route in project.api.routes.list()] == [
        ("widget", False)
    ] * 2


@scratch
def test_as_a_fact_that_a_model_quotes(project, value):
    project.api.retain(f"The gadget {value} is red.", tags=["t"])
    project.api.consolidate()
    assert not project.api.consolidate().changed
    assert (
        project.api.models.create(f"M {value}", "Is the gadget red?", tags=["t"], wait=True).status
        == "done"
    )
    assert project.api.check().findings == []


@scratch
def test_as_a_file(project, value):
    for name in ("n.md", "models/m.md"):
        project.write(
            name, f"---\nsource_query: x\n{value}\n---\n{value}".encode("utf-8", "replace")
        )
    project.write("MEMORY.md", value.encode("utf-8", "replace"))
    assert project.api.ask("Is the widget blue?").sources[0] == "widget"
    project.api.status()
    project.api.check()
    for name in ("n.md", "models/m.md", "MEMORY.md"):
        (project.root / name).unlink()

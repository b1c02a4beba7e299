"""A new kind of anchor needs a class, a row in the table and a reader. Every surface then follows."""

import json
import os
import subprocess
import sys

import pytest

# Runs the CLI with one more kind: a note with `until` in its frontmatter has expired.
EXTENDED = """
from pensieve import deps
from pensieve.__main__ import main
from pensieve.bank import meanings as table
from pensieve.deps import notes

class Until(deps.Anchor):
    kind = "until"
    day: str

    def doubts(self, view):
        yield deps.Doubt(self, table.GONE, self.day, f"held only until {self.day}")

def anchors(view, note):
    if day := view.content(note).meta.get("until"):
        yield Until(str(day))

wording = table.Wording(label="Expired")
table.MEANINGS["until", table.GONE] = table.Meaning("expired", table.OUTDATES, table.REWRITE, wording)
notes.anchors = anchors
notes.anchored = deps.anchored = lambda view, **_: view.with_key("until")
main()
"""
QUESTION = "How hot is the kiln fired?"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["ask", QUESTION, "--remember"], "Partial: check this before you rely on it."),
        (["recall", "kiln"], "**Expired:** this held only until 2020-01-01."),
        (["reflect", QUESTION], "**Expired:**"),
        (["read", "heat"], "**Expired:** this note held only until"),
        (["contents"], "(expired)"),
        (["route", "list"], "Not served: what its entry rests on has changed."),
        (["status"], "1 note is in doubt: `pensieve review`"),
        (["review"], "(in doubt)"),
        (["check"], "expired: held only until 2020-01-01."),
        (["review"], "pensieve note edit knowledge/heat --body"),
        (["review", "--fix", "--engine", "anthropic"], "Not settled. It held only until"),
        (["confirm", "heat"], "Correct it with `pensieve note edit knowledge/heat --body"),
        (["hook"], "Expired"),
    ],
)
def test_no_surface_takes_it_for_a_change_to_code(project, server, arguments, expected):
    text = "The kiln is fired at 900 degrees, which is hot."
    project.note("knowledge/heat", text, title="How hot the kiln is fired", until="2020-01-01")
    project.api.routes.add("furnace", "knowledge/heat")
    done = subprocess.run(
        [sys.executable, "-c", EXTENDED, *arguments],
        input=json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": QUESTION}),
        cwd=project.path,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PENSIEVE_ENGINE": "extractive"},
    )
    assert server.requests == []
    printed = done.stdout + done.stderr
    assert expected in printed
    assert "code" not in printed.lower()

"""The forms in which `claude` prints its report. test_claude_client.py runs the real client."""

import json
import os
import sys

import pytest

from pensieve import WorkError
from tests.loopback import claim

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-in is a script with a shebang")

REPORT = {
    "type": "result",
    "usage": {"input_tokens": 70, "output_tokens": 9},
    "structured_output": {
        "calls": [],
        "result": {"claims": [claim("It is blue.", "widget", "The widget is blue")]},
    },
}
START = {"type": "system", "subtype": "init"}


@pytest.fixture
def printing(project, tmp_path, monkeypatch):
    project.note("widget", "# Widget colour\n\nThe widget is blue.")
    program = tmp_path / "bin" / "claude"
    program.parent.mkdir()
    monkeypatch.setenv("PATH", str(program.parent))

    def reflect(printed, seconds=0):
        source = f"import time\nprint({printed!r}, flush=True)\ntime.sleep({seconds})"
        program.write_text(f"#!{sys.executable}\n{source}\n")
        program.chmod(0o755)
        return project.api.reflect("What colour is the widget?", engine="claude-code")

    return reflect


@pytest.mark.parametrize(
    "printed",
    [
        json.dumps(REPORT, indent=1),
        json.dumps([START, REPORT, START]),
        f"A banner\n{json.dumps(START)}\n{json.dumps(REPORT)}",
    ],
    ids=["object", "array", "lines"],
)
def test_the_report_is_found(printing, printed):
    result = printing(printed)
    assert result.text.startswith("- It is blue.")
    assert result.spent.tokens == 79


def test_events_without_a_report(printing):
    with pytest.raises(WorkError, match="printed no report"):
        printing(json.dumps([START]))


def test_what_was_generated_before_a_timeout_is_counted(project, printing):
    project.write("config.toml", "[llm]\ntimeout_seconds = 3\n")
    delta = {"type": "text_delta", "text": "word " * 500}
    with pytest.raises(WorkError, match="did not answer within 3 s"):
        printing(json.dumps({"type": "stream_event", "event": {"delta": delta}}), seconds=60)
    assert project.api.usage().output_tokens >= 500


def test_no_argument_has_a_line_end_at_which_a_batch_file_would_cut_it(project, printing, tmp_path):
    printing(json.dumps(REPORT))
    program, seen = tmp_path / "bin/claude", tmp_path / "seen.json"
    record = (
        "import json, sys\n"
        "system = open(sys.argv[sys.argv.index('--system-prompt-file') + 1]).read()\n"
        f"open({str(seen)!r}, 'w').write(json.dumps([sys.argv, system]))\n"
    )
    program.write_text(program.read_text().replace("import time\n", f"import time\n{record}"))
    project.api.reflect("What colour is the widget now?", engine="claude-code")
    arguments, system = json.loads(seen.read_text())
    assert "\n" in system
    assert "\n" not in "".join(arguments)

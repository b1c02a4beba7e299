import itertools
import os
import signal
import subprocess
import sys

import pytest

from pensieve import __version__
from pensieve.cli import commands, direct, output, spec, typer_app
from pensieve.cli.spec import Arg
from tests.cli.tour import EVERY, TOUR
from tests.fake_api import HANG
from tests.support import COMMAND, until


@pytest.mark.parametrize("words", EVERY, ids=" ".join)
@pytest.mark.parametrize("everything", [False, True])
def test_the_direct_parser_agrees_with_typer(words, everything):
    declared = [*spec.params(commands.function(*words)), spec.JSON]
    line = ["--dir=here", *words]
    for param in (param for param in declared if everything or param.required):
        flag = [] if isinstance(param.marker, Arg) else [param.marker.flag.split("/")[-1]]
        line += (flag + ["7"] * (param.type is not bool)) * (2 if param.repeats else 1)
    parsed = []
    with pytest.raises(SystemExit):
        typer_app.build(lambda *found: parsed.append(found) or 0)(line)
    ((function, values),) = parsed
    defaults = {param.name: param.default for param in declared}
    assert direct.parse(line)[0] is function
    assert defaults | direct.parse(line)[1] == defaults | values


def test_every_command_prints_plain_text_to_a_pipe(example):
    example.commit()
    for line in TOUR:
        printed = example.run(*line).stdout
        assert printed.strip(), line
        assert "\x1b" not in printed, line


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ask", " "], "question is empty"),
        (["ask", "x" * 10_001], "limit is 10,000"),
        (["ask", "x", "--where", "a and"], "expected a tag"),
        (["ask", "x", "--match", "all_strict"], "needs at least one tag"),
        (["ask", "x", "--engine", "gpt"], "must be one of"),
        (["recall", "x", "--limit", "many"], "--limit"),
        (["recall", "x", "--since", "soon"], "YYYY-MM-DD"),
        (["recall"], "Missing argument"),
        (["recal", "x"], "recall"),
        (["retain", "--file", "nowhere.txt"], "Cannot read nowhere.txt"),
        (["--dir", "nowhere", "status"], "No memory bank at"),
        (["note", "show", "nothing"], "No note"),
        (["model", "refresh"], "--stale"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_exits_2_and_names_the_cause(project, arguments, message):
    assert message in project.run(*arguments, code=2).stderr


@pytest.mark.parametrize("command", [["status"], ["review"], ["ask", "widget"]], ids=" ".join)
def test_a_warning_about_the_filter_is_given_once(project, command):
    assert project.run(*command, "--tag", "a", "--where", "b").stderr.count("Warning:") == 1


def test_no_bank(project):
    project.root.rmdir()
    assert "pensieve init" in project.json("ask", "x", code=2)["error"]


def test_help_version_and_completion(project):
    assert project.run("--version").stdout == f"pensieve {__version__}\n"
    shown = project.run("-h").stdout
    first = shown.partition(":\n")[2].partition("\n\n")[0]
    daily = ["contents", "read", "ask", "note", "review", "check"]
    assert [line.split()[0] for line in first.split("\n")] == daily
    assert "...\n" not in shown.partition("\n")[2]  # No summary is cut short.
    env = {
        "_PENSIEVE_COMPLETE": "complete_bash",
        "COMP_WORDS": "pensieve model ref",
        "COMP_CWORD": "2",
    }
    assert project.run(env=env).stdout == "refresh\n"


def test_a_question_may_start_with_a_dash_and_output_survives_a_narrow_encoding(project):
    project.note("n", "Use --force 光标.")
    assert (
        "光标"
        in project.run("recall", "--force means what?", env={"PYTHONIOENCODING": "ascii"}).stdout
    )


def in_terminal(project, *arguments, **env):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    process = project.start(
        *arguments,
        stdin=theirs,
        stdout=theirs,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "80", **env},
    )
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as screen:
        try:
            while chunk := screen.read(9999):
                shown += chunk
        except OSError:
            pass  # How Linux says that the other end has closed.
    assert process.wait() == 0
    return shown.decode()


def test_note_text_stays_text_in_a_terminal(project):
    project.note(
        "n",
        "The widget is <app-name> [bold]x[/bold] \x1b]0;title\x07 &#27;[2J [a](http://127.0.0.1/).",
    )
    shown = in_terminal(project, "ask", "widget")
    assert "<app-name>" in shown
    assert "[bold]x[/bold]" in shown
    assert "35mKnown" in shown
    assert "\x1b]" not in shown
    assert "\x1b[2J" not in shown
    assert "35mKnown" not in in_terminal(project, "ask", "widget", NO_COLOR="1")


def test_note_add_opens_the_editor_on_the_template(project):
    script = "import sys, pathlib; p = pathlib.Path(sys.argv[1])\n"
    script += "p.write_text(p.read_text().replace('-->', '-->\\nOne.', 1))"
    editor = project.code("editor.py", script)
    in_terminal(project, "note", "add", "maxim", "Rule", VISUAL=f"{sys.executable} {editor}")
    assert project.api.notes.show("rule").body == "# Rule\n\n## One-line Conclusion\n\nOne."


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_an_interrupt_exits_130(example, server):
    server.script = [HANG]
    process = example.start(
        "reflect",
        "deploy",
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    until(lambda: server.requests)
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=60)[1] == b""
    assert process.returncode == 130


def test_a_closed_pipe_is_no_error(example):
    process = subprocess.Popen(
        [*COMMAND, "recall", "delivery"],
        cwd=example.path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_long_step_shows_a_bar_on_a_terminal_and_one_line_elsewhere(capsys, monkeypatch):
    clock = itertools.count(1)
    monkeypatch.setattr(output.time, "monotonic", lambda: next(clock))
    for is_terminal, expected in ((False, "Indexing: 2 of 4 done…\n"), (True, "━╌")):
        monkeypatch.setattr(sys.stderr, "isatty", lambda is_terminal=is_terminal: is_terminal)
        console = output.Console()
        for done in range(1, 5):
            console.progress("Indexing", done, 4)
        assert expected in capsys.readouterr().err

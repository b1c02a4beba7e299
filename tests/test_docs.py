import doctest
import os
import re
import subprocess

import pytest

from pensieve.bank.config import _RULES
from pensieve.cli import commands, typer_app
from pensieve.models.definition import Definition
from tests.support import REPO, UPDATE

README = (REPO / "README.md").read_text(encoding="utf-8")
PAGES = [REPO / "README.md", *sorted((REPO / "docs").glob("*.md"))]


def test_the_cli_reference_is_what_help_prints(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    app, sections = typer_app.build(lambda *_: 0), []
    visible = {name: entry for name, entry in commands.ALL.items() if name not in commands.HIDDEN}
    lines = (
        f"{name} {sub}".strip()
        for name, entry in visible.items()
        for sub in (entry[1].split() if isinstance(entry, tuple) else [""])
    )
    for line in ("", *lines):
        with pytest.raises(SystemExit):
            app([*line.split(), "--help"], prog_name="pensieve")
        sections.append(
            f"## {f'pensieve {line}'.strip()}\n\n```text\n{capsys.readouterr().out}```\n"
        )
    text = "# CLI reference\n\n`make generated` writes this page from `--help`.\n\n" + "\n".join(
        sections
    )
    if UPDATE:
        (REPO / "docs/cli.md").write_text(text, encoding="utf-8")
    assert (REPO / "docs/cli.md").read_text(encoding="utf-8") == text, "run `make generated`"


@pytest.mark.skipif(os.name == "nt", reason="the examples are for a POSIX shell")
def test_the_readmes_transcripts_are_real(project):
    project.use_example(models=True)
    transcript = "".join(re.findall(r"(?s)```console\n(.*?)```", README))
    steps = re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript)
    assert len(steps) > 5
    for command, expected in steps:
        done = subprocess.run(
            command, shell=True, cwd=project.path, capture_output=True, encoding="utf-8"
        )
        assert doctest.OutputChecker().check_output(expected, done.stdout, doctest.ELLIPSIS), (
            done.stdout + done.stderr
        )


def test_the_python_example_runs(project, monkeypatch):
    monkeypatch.chdir(project.use_example().path)
    (code,) = re.findall(
        r"(?s)```python\n(.*?)```", (REPO / "docs/api.md").read_text(encoding="utf-8")
    )
    exec(code, {})
    assert project.api.models.show("contact").state == "fresh"


def test_every_setting_is_documented():
    configuration, models = (
        (REPO / f"docs/{name}.md").read_text(encoding="utf-8")
        for name in ("configuration", "models")
    )
    assert [key for key in _RULES if f"`{key}`" not in configuration] == []
    assert [key for key in Definition._fields if f"{key}`" not in models] == []


def test_links_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(
            r"\]\(([\w./-]+)(?:#[\w-]+)?\)", re.sub("`[^`]*`", "", page.read_text(encoding="utf-8"))
        )
    ]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []

"""What differs on Windows, as far as it can be shown on any system."""

import sys
import tomllib
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

from pensieve.cli.main import run
from pensieve.engines import tokens
from pensieve.search import downloads
from tests.support import REPO


@pytest.mark.parametrize(
    ("platform", "machine", "is_needed"),
    [("win32", "ARM64", False), ("win32", "AMD64", True), ("darwin", "arm64", True)],
)
def test_tiktoken_is_needed_only_where_it_has_a_wheel(platform, machine, is_needed):
    listed = tomllib.loads((REPO / "pyproject.toml").read_text())["project"]["dependencies"]
    (needed,) = (one for one in map(Requirement, listed) if one.name == "tiktoken")
    system = {"sys_platform": platform, "platform_machine": machine}
    assert needed.marker.evaluate(system) == is_needed


def test_without_tiktoken_tokens_are_estimated(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "tiktoken", None)
    vocabulary = downloads.folder(tokens.HUB_MODEL) / tokens.VOCABULARY
    vocabulary.parent.mkdir(parents=True)
    vocabulary.write_text("{}")
    assert tokens.count("Some words.") == tokens.estimate("Some words.")
    assert run(["download", "tokenizer"]) == 2
    assert "tiktoken is not installed" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a script with a shebang")
def test_the_editor_may_be_a_quoted_path_with_backslashes(project, tmp_path, monkeypatch):
    project.note("knowledge/a", "Old.")
    editor = tmp_path / "Program Files/edit"
    editor.parent.mkdir()
    editor.write_text('#!/bin/sh\necho "New $1." > "$2"\n')
    editor.chmod(0o755)
    monkeypatch.setenv("EDITOR", f'"{editor}" --wait'.replace("/", "\\"))
    monkeypatch.setattr(
        "pensieve.cli.editor.sys", SimpleNamespace(platform="win32", stdin=sys.stdin)
    )
    assert run(["note", "edit", "knowledge/a", "--dir", str(project.root)]) == 0
    assert project.read("knowledge/a.md") == "New --wait.\n"

"""Ways out of the bank that no note or command names."""

import os
import sqlite3
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from pensieve.cli import terminal
from pensieve.search import embedder


@pytest.mark.parametrize("name", ["index.sqlite", "index.sqlite-wal", "index.sqlite-shm"])
def test_a_link_in_place_of_the_index_is_not_opened(project, tmp_path, name):
    outside = tmp_path / "outside"
    outside.mkdir()
    with closing(sqlite3.connect(outside / "other.db")) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("CREATE TABLE meta(key, value)")
    before = (outside / "other.db").read_bytes()
    project.note("anvil", "The anvil is in the yard.")
    (project.root / ".state").mkdir()
    (project.root / ".state" / name).symlink_to(outside / "other.db")
    assert "in the yard" in project.run("recall", "anvil").stdout
    assert {path.name: path.read_bytes() for path in outside.iterdir()} == {"other.db": before}


@pytest.mark.parametrize("entity", ["&#x202e;", "&#8238;", "&#x2066;"])
def test_an_entity_cannot_bring_an_override_to_the_terminal(capsys, entity):
    terminal.show(
        f"# A{entity}b\n\n*c{entity}d* [e{entity}f](g{entity}h)\n\n| i{entity}j |\n|---|\n"
    )
    printed = capsys.readouterr().out
    assert "c\ufffdd" in printed
    assert not set(printed) & {"\u202e", "\u2066"}


def test_telemetry_is_off_when_onnxruntime_is_imported(monkeypatch, tmp_path):
    seen = []

    def find_spec(name, *_):
        if name == "onnxruntime":
            seen.append(os.environ.get("ORT_DISABLE_TELEMETRY"))
            raise ImportError(name)

    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    monkeypatch.delitem(sys.modules, "onnxruntime", raising=False)
    monkeypatch.setattr(sys, "meta_path", [SimpleNamespace(find_spec=find_spec), *sys.meta_path])
    with pytest.raises(ImportError):
        embedder._load_session(tmp_path / "model.onnx")
    assert seen == ["1"]

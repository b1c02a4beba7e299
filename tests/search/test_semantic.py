import importlib.util
import sqlite3
from contextlib import closing

import pytest

from pensieve import Pensieve
from pensieve.bank.folder import Bank
from pensieve.deps import open_view
from pensieve.search import embedder
from pensieve.upkeep import semantic
from tests.support import TOOLS, Project, ids

MODEL = TOOLS / "cache/Xenova--all-MiniLM-L6-v2"
needs_model = pytest.mark.skipif(
    not (MODEL.is_dir() and importlib.util.find_spec("onnxruntime")),
    reason="needs the extra and the model; .ci/run gets both",
)


@pytest.fixture
def bank(project, monkeypatch):
    monkeypatch.setenv("PENSIEVE_CACHE_DIR", str(MODEL.parent))
    project.note(
        "pets",
        "# Dogs\n\nPuppies need vaccinations from a vet.\n\nFeed them twice daily.",
        tags=["home"],
    )
    project.note("tax", "# Tax\n\nInvoices are filed each quarter.", tags=["work"])
    project.write("config.toml", "[semantic]\nenabled = true\n")
    return project


@needs_model
def test_it_finds_a_layers_note_and_keeps_its_vectors_out_of_the_project(
    bank, tmp_path, monkeypatch
):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / MODEL.name).symlink_to(MODEL)
    monkeypatch.setenv("PENSIEVE_CACHE_DIR", str(tmp_path / "cache"))
    bank.write("config.toml", "")
    Pensieve.banks.add(bank.path, "pets")
    reader = Project(tmp_path / "reader")
    reader.write("config.toml", "[semantic]\nenabled = true\n")
    assert reader.api.ask("canine immunisation shots").sources == ["pets:pets"]
    assert [path.parent.parent.name for path in tmp_path.rglob("vectors.sqlite")] == ["layers"]


@needs_model
def test_it_finds_a_note_that_shares_no_word(bank):
    question = "canine immunisation shots"
    assert ids(bank.api.recall(question)) == ["pets"]
    assert bank.api.scoped(["work"]).recall(question) == []
    answer = bank.api.ask(question)
    assert (answer.sources, answer.outcome) == (["pets"], "partial")
    bank.write("config.toml", "")
    assert bank.api.recall(question) == []


@needs_model
def test_an_edit_embeds_only_the_passage_that_changed(bank):
    def cached():
        bank.api.recall("dog")
        with closing(sqlite3.connect(bank.root / ".state/vectors.sqlite")) as db:
            return db.execute("SELECT count(*) FROM passages").fetchone()[0]

    before = cached()
    bank.replace("pets.md", "twice", "three times")
    assert cached() == before + 1


def test_with_no_model_recall_says_what_to_do_while_hooks_and_staleness_carry_on(project):
    project.note("tax", "# Filing invoices\n\nInvoices are filed each quarter.")
    project.api.models.create("Tax", "When are invoices filed?", wait=True)
    project.write("config.toml", "[semantic]\nenabled = true\n")
    done = project.run("recall", "invoices")
    assert "each quarter" in done.stdout
    assert "Searching by words alone" in done.stderr
    assert "pensieve install semantic" in done.stderr or "extra `semantic`" in done.stderr
    assert project.api.models.show("tax").state == "fresh"
    assert (
        "tax.md"
        in project.hook("UserPromptSubmit", prompt="filing invoices each quarter")[
            "additionalContext"
        ]
    )


@needs_model
def test_one_command_switches_it_on_and_one_off(bank):
    config = "# Mine.\n[budget]\nreads = 4\n"
    bank.write("config.toml", config)
    assert bank.json("install", "semantic")["passages"] == 2
    assert bank.read("config.toml").startswith(config)
    assert ids(bank.api.recall("canine immunisation shots")) == ["pets"]
    bank.run("uninstall", "semantic")
    assert bank.api.recall("canine immunisation shots") == []
    assert not (bank.root / ".state/vectors.sqlite").exists()


@pytest.mark.parametrize(
    ("text", "model"),
    [
        ("The pool is drained at night.", embedder.ENGLISH_MODEL),
        ("连接池在夜间被清空。", embedder.MULTILINGUAL_MODEL),
        ("Мы запускаем миграцию по субботам.", embedder.MULTILINGUAL_MODEL),
    ],
)
def test_the_model_is_chosen_by_the_language_of_the_notes(project, text, model):
    project.note("pool", text)
    with open_view(Bank(project.root)) as view:
        assert semantic.suitable_model(view) == model

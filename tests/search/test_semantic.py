import importlib.util
import sqlite3
from contextlib import closing

import pytest

from tests.support import TOOLS, ids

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
    message = project.run("recall", "invoices", code=2).stderr
    assert "pensieve download embeddings" in message or "extra `semantic`" in message
    assert project.api.models.show("tax").state == "fresh"
    assert (
        "tax.md"
        in project.hook("UserPromptSubmit", prompt="filing invoices each quarter")[
            "additionalContext"
        ]
    )

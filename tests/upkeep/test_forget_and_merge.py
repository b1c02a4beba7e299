"""One branch forgets a fact while another quotes it at second hand."""

import re
from pathlib import Path

import pytest

from tests.answer.routes.test_merges import merged
from tests.support import as_text

QUESTION = "Where is the anvil stored?"


@pytest.fixture
def bank(project):
    """Two facts in one observation, and a note on the same subject."""
    project.run("init")
    project.note("tongs", "# Tongs\n\nThe tongs are stored beside the anvil.")
    project.old = project.api.retain("The anvil is stored in the okapi shed.", at="2026-01-01")
    project.new = project.api.retain(
        "The anvil is stored in the zebra shed.", at="2026-02-01", replaces=[project.old.id]
    )
    project.api.consolidate()
    (project.observation,) = project.api.notes.list(["observation"])
    return project


def write_model(bank, name, quotes, **settings):
    """Write a model as an agent would, with one claim for each (source, quote)."""
    if name not in [model.id for model in bank.api.models.list()]:
        bank.api.models.create(name, QUESTION, wait=True, **settings)
    claims = [{"text": quote, "citations": [{"id": id, "quote": quote}]} for id, quote in quotes]
    basis = bank.api.models.brief(name).basis
    bank.api.models.submit(name, {"basis": basis, "claims": claims})


def quote_both_facts(bank):
    quotes = ["stored in the zebra shed", "stored in the okapi shed"]
    write_model(bank, "anvil", [(bank.observation.id, quote) for quote in quotes])


def served(bank):
    api = bank.api
    seen = [api.routes.list(), api.review(), api.check(), api.status(), api.graph()]
    seen += [api.ask(QUESTION, learn=False), api.reflect(QUESTION), api.recall("anvil")]
    seen += [api.contents(), api.routes.wrong()]
    seen += [api.notes.show(note.id) for note in api.notes.list(["mental_model", "slow"])]
    for model in api.models.list():
        seen += [model, api.models.history(model.id), api.models.diff(model.id)]
        seen.append(api.models.brief(model.id))
    return as_text(seen) + Path(bank.json("view")["path"]).read_text(encoding="utf-8")


def assert_hidden_then_swept(bank, word):
    before = bank.tracked()
    assert word.encode() in b"".join(before.values())
    assert word not in served(bank)
    assert bank.tracked() == before
    assert "came_back" in [finding.kind for finding in bank.api.check().findings]
    bank.api.doctor(fix=True)
    assert word.encode() not in b"".join(bank.tracked().values())
    assert "came_back" not in [finding.kind for finding in bank.api.check().findings]


@pytest.mark.parametrize(
    ("fact", "gone", "kept"), [("new", "zebra", "okapi"), ("old", "okapi", "zebra")]
)
def test_a_model_that_quotes_an_observation_loses_only_that_claim(bank, fact, gone, kept):
    merged(bank, lambda: bank.api.forget(getattr(bank, fact).id), lambda: quote_both_facts(bank))
    assert bank.api.models.list() == []
    assert "until `pensieve doctor --fix`" in bank.run("model", "show", "anvil", code=2).stderr
    assert_hidden_then_swept(bank, gone)
    shown = bank.api.models.show("anvil")
    assert (shown.state, kept in shown.content) == ("stale", True)


def test_a_model_with_no_record_of_the_facts_behind_its_quotes(bank):
    def write_without_the_record():
        quote_both_facts(bank)
        for path in (bank.root / "models").rglob("*.md"):
            path.write_bytes(re.sub(rb", quoted: \[.*?\]", b"", path.read_bytes()))

    merged(bank, lambda: bank.api.forget(bank.new.id), write_without_the_record)
    assert_hidden_then_swept(bank, "zebra")
    assert "okapi" in bank.api.models.show("anvil").content


def test_an_observation_that_the_forgetting_branch_never_had(bank):
    def forget():
        (bank.root / bank.observation.path).unlink()
        bank.api.forget(bank.new.id)

    merged(bank, forget, lambda: quote_both_facts(bank))
    assert_hidden_then_swept(bank, "zebra")


def test_a_model_that_quotes_another_model(bank):
    quote_both_facts(bank)
    quotes = [("models/anvil", f"stored in the {name} shed") for name in ("zebra", "okapi")]

    def quote_the_model():
        write_model(bank, "above", quotes, fact_types=["world", "mental_model"])

    merged(bank, lambda: bank.api.forget(bank.new.id), quote_the_model)
    assert_hidden_then_swept(bank, "zebra")
    assert "okapi" in bank.api.models.show("above").content


def test_a_model_that_both_branches_rewrote(bank):
    """Each branch gives its new footnote the same number."""
    old = (bank.observation.id, "stored in the okapi shed")
    write_model(bank, "anvil", [old])

    def forget_and_rewrite():
        bank.api.forget(bank.new.id)
        write_model(bank, "anvil", [old, ("tongs", "stored beside the anvil")])

    def rewrite():
        write_model(bank, "anvil", [old, (bank.observation.id, "stored in the zebra shed")])

    merged(bank, forget_and_rewrite, rewrite)
    assert_hidden_then_swept(bank, "zebra")
    assert "beside the anvil" in bank.api.models.show("anvil").content
    assert bank.api.models.show("anvil").content.count("okapi") == 2  # A claim, and its footnote.


def test_a_route_and_a_slow_note_that_quote_an_observation(bank):
    name = bank.observation.id

    def quote_it():
        bank.api.routes.add("anvil", name)
        clues = (
            f"**Known Clues:**\n\n- The anvil is stored in the zebra shed. (`{name}`)\n- Ask Bo."
        )
        bank.note("slow_anvil", clues, type="slow", sources=[{"id": name, "hash": "0"}])

    merged(bank, lambda: bank.api.forget(bank.new.id), quote_it)
    assert_hidden_then_swept(bank, "zebra")
    assert "Ask Bo." in bank.read("slow_anvil.md")


def test_a_fact_that_was_only_corrected_is_not_taken_for_forgotten(bank):
    write_model(bank, "anvil", [(bank.observation.id, "stored in the okapi shed")])
    bank.api.forget(bank.new.id)
    bank.replace(bank.old.path, "okapi", "tapir")
    bank.api.consolidate()
    assert "came_back" not in [finding.kind for finding in bank.api.check().findings]
    assert "okapi" in bank.api.models.show("anvil").content


def test_forget_counts_no_route_that_was_already_hidden(bank):
    merged(bank, lambda: bank.api.forget("tongs"), lambda: bank.api.routes.add("tongs", "tongs"))
    assert bank.api.routes.list() == []
    assert bank.api.forget(bank.new.id).routes == 0
    assert "tongs" not in bank.read("MEMORY.md")


def test_a_withheld_model_keeps_what_a_person_wrote_and_their_route_to_it(bank):
    keep = "\n<!-- pensieve:keep -->\nAsk at the desk.\n<!-- /pensieve:keep -->\n"

    def write_and_route():
        quote_both_facts(bank)
        bank.write("models/anvil.md", bank.read("models/anvil.md") + keep)
        bank.api.routes.add("forge", "models/anvil", "Look here first.")
        bank.api.ask(QUESTION, wrong=True)

    merged(bank, lambda: bank.api.forget(bank.new.id), write_and_route)
    assert "dead_route" not in [finding.kind for finding in bank.api.check().findings]
    assert_hidden_then_swept(bank, "zebra")
    assert keep in bank.read("models/anvil.md")
    assert [route.one_liner for route in bank.api.routes.list()] == ["Look here first."]


def test_an_edited_slow_note_keeps_its_route_through_the_sweep(bank):
    def learn_and_edit():
        question = "Are the tongs stored beside the anvil for audits?"
        assert bank.api.ask(question, remember=True).learned == "slow"
        (path,) = bank.root.glob("slow_*.md")
        path.write_text(path.read_text() + "\nAsk Bo.\n")

    merged(bank, lambda: bank.api.forget("tongs"), learn_and_edit)
    assert bank.api.notes.list(["slow"]) == []
    assert_hidden_then_swept(bank, "The tongs are")
    (route,) = bank.api.routes.list()
    assert "Ask Bo." in bank.api.notes.show(route.entry).body


def test_a_version_with_forgotten_words_is_left_out_of_the_history(bank):
    def write_twice():
        quote_both_facts(bank)
        write_model(bank, "anvil", [("tongs", "stored beside the anvil")])

    merged(bank, lambda: bank.api.forget(bank.new.id), write_twice)
    assert [version.content.count("okapi") for version in bank.api.models.history("anvil")] == [0]
    assert_hidden_then_swept(bank, "zebra")
    assert "okapi" in bank.api.models.history("anvil")[1].content


def test_a_scoped_reader_is_told_of_a_withheld_model_and_can_forget_its_tag(project):
    gone = project.api.retain("Mia prefers zebra milk.", tags=["mia"])
    project.api.retain("Mia prefers early meetings.", tags=["mia"])

    def create():
        project.api.models.create("Mia", "What does Mia prefer?", tags=["mia"], wait=True)

    merged(project, lambda: project.api.forget(gone.id), create)
    for tag, expected in (("mia", ["models/mia"]), ("lee", [])):
        findings = project.api.scoped([tag]).check().findings
        assert [one.id for one in findings if one.kind == "came_back"] == expected
    assert "models/mia" in project.api.forget(tags=["mia"]).notes
    assert b"Mia" not in b"".join(project.tracked().values())


@pytest.mark.parametrize("merging", [False, True])
def test_what_quotes_a_claim_that_stays_is_kept(bank, merging):
    """The claim's own citation moves from the observation to its fact."""
    quotes = [("models/anvil", f"stored in the {name} shed") for name in ("zebra", "okapi")]

    def write_both():
        quote_both_facts(bank)
        write_model(bank, "above", quotes, fact_types=["world", "mental_model"])
        bank.api.routes.add("okapi", "models/anvil", "stored in the okapi shed")
        bank.api.routes.add("stripes", "models/anvil", "stored in the zebra shed")

    if merging:
        merged(bank, lambda: bank.api.forget(bank.new.id), write_both)
        assert_hidden_then_swept(bank, "zebra")
    else:
        write_both()
        bank.api.forget(bank.new.id)
    assert b"zebra" not in b"".join(bank.tracked().values())
    assert "okapi" in bank.api.models.show("above").content
    assert [route.keywords for route in bank.api.routes.list()] == [["okapi"]]

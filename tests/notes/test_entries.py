"""What adding, promoting and retiring a note refuse, and what they warn of."""

import pytest

from pensieve import InputError

FOLDER = "short-term/knowledge/kiln"


@pytest.fixture
def kiln(project):
    project.note(f"{FOLDER}/content", "The kiln is fired at 900 degrees.", title="Firing the kiln")
    return project


@pytest.mark.parametrize(("tag", "warns"), [("shop:a", True), ("shop:b", False)])
def test_a_note_with_other_tags_is_no_twin(project, caplog, tag, warns):
    for own in ("shop:a", tag):
        project.api.notes.add("knowledge", "Refunds", "Refunds take five days.", tags=[own])
    assert ("says much the same" in caplog.text) == warns


def test_a_symbolic_link_within_a_notes_folder_moves_with_it(kiln):
    kiln.write(f"{FOLDER}/chart.csv", "6,1222")
    (kiln.root / FOLDER / "latest.csv").symlink_to("chart.csv")
    kiln.api.notes.promote("knowledge/kiln")
    assert kiln.read("knowledge/kiln/latest.csv") == "6,1222"


def test_a_promotion_that_would_break_a_symbolic_link_is_refused(kiln):
    kiln.code("chart.csv", "6,1222")
    (kiln.root / FOLDER / "chart.csv").symlink_to("../../../../chart.csv")
    with pytest.raises(InputError, match="a move would break"):
        kiln.api.notes.promote("knowledge/kiln")
    assert kiln.read(f"{FOLDER}/chart.csv") == "6,1222"


def test_a_doc_that_links_to_a_promoted_note_is_named_and_left_alone(kiln, caplog):
    text = f"See [the kiln](../.pensieve/{FOLDER}/content.md).\n"
    doc = kiln.code("docs/guide.md", text)
    kiln.write("config.toml", 'include = ["docs"]\n')
    kiln.api.notes.promote("knowledge/kiln")
    assert "docs/guide.md links to the old place" in caplog.text
    assert doc.read_text() == text


@pytest.mark.parametrize("command", [["forget"], ["note", "retire"]])
def test_a_model_is_not_removed_as_a_note_is(kiln, command):
    kiln.api.models.create("Firing", "How is the kiln fired?", wait=True)
    before = kiln.tracked()
    assert "Use `pensieve model delete`" in kiln.run(*command, "models/firing", code=2).stderr
    assert kiln.tracked() == before

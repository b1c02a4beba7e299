"""What a briefing opens with when the bank has both notes and docs, and what comes with it."""

import pytest

from tests.support import as_text, ids

MANUAL = """# Kiln manual

## Cooling fan

The cooling fan starts when a firing ends. Its speed is set on the panel.

## Door

The door locks while the kiln is hot.

## Shelves

Coat the shelves with wash once a year.
"""
FAN = (
    "# The fan waits for 400 degrees\n\n## Summary\n\n"
    "When a firing ends, the cooling fan does not start until the probe reads 400 degrees, "
    "since a draught above that cracks the glaze on every pot near the vent."
)


@pytest.fixture
def studio(project):
    project.code("docs/kiln.md", MANUAL)
    project.write("config.toml", 'include = ["docs"]\n')
    return project


def sources(answer):
    return list(dict.fromkeys(line.source for line in answer.briefing.known))


def test_a_note_goes_before_a_doc_that_scores_a_little_higher(studio):
    studio.note("knowledge/fan", FAN)
    question = "When does the cooling fan start?"
    note, doc = studio.api.recall(question)
    assert (note.id, doc.id) == ("knowledge/fan", "repo:docs/kiln")
    assert note.score < doc.score
    assert sources(studio.api.ask(question)) == ["knowledge/fan", "repo:docs/kiln"]


def test_going_first_does_not_make_a_note_an_answer(studio):
    studio.note("knowledge/fan", FAN)
    assert studio.api.ask("When does the cooling fan start?").outcome == "partial"


@pytest.mark.parametrize(
    "question",
    [
        "Where is the speed of the cooling fan set?",
        "How often do I coat the shelves against glaze?",
    ],
)
def test_a_note_that_shares_a_word_or_two_does_not_displace_a_doc(studio, question):
    studio.note("knowledge/fan", FAN)
    assert sources(studio.api.ask(question))[0] == "repo:docs/kiln"
    assert ids(studio.api.recall(question))[0] == "repo:docs/kiln"


SYMPTOM, CAUSE = "The uploader freezes at 99%.", "A worker holds the lock."
FIX = "Set `chunk_timeout` to 30."
AT_LENGTH = "The lock is global, and nothing releases it. " * 15
TROUBLES = {
    "headings": f"## Symptom\n\n{SYMPTOM}\n\n## Cause\n\n{CAUSE}\n\n## Fix\n\n{FIX}",
    "labels": f"- Symptom: {SYMPTOM}\n- Cause: {CAUSE}\n- Fix: {FIX}",
    "fix first": f"## Fix\n\n{FIX}\n\n## Symptom\n\n{SYMPTOM}\n\n## Cause\n\n{CAUSE}",
    "long cause": f"## Symptom\n\n{SYMPTOM}\n\n## Cause\n\n{AT_LENGTH * 4}\n\n## Fix\n\n{FIX}",
    "one paragraph": f"Symptom: {SYMPTOM} Cause: {AT_LENGTH * 3} Fix: {FIX}",
}


@pytest.mark.parametrize("body", TROUBLES.values(), ids=TROUBLES)
@pytest.mark.parametrize(
    ("question", "outcome"),
    [
        ("The uploader freezes. What do I do?", "answered"),
        ("The uploader freezes with big videos. What do I do?", "partial"),
    ],
)
def test_a_symptom_comes_with_its_fix(project, body, question, outcome):
    project.note("knowledge/lock", f"# A lock outlives the last part\n\n{body}")
    answer = project.api.ask(question)
    assert answer.outcome == outcome
    assert as_text(answer.briefing).count(FIX) == 1


def test_a_symptom_does_not_take_the_fix_of_another(project):
    earlier = "Symptom: The list is empty.\n\nFix: Log in again."
    later = "Symptom: The fan is loud.\n\nFix: Dust it."
    project.note("n", f"# Troubles\n\n{earlier}\n\nSymptom: {SYMPTOM}\n\nCause: {CAUSE}\n\n{later}")
    assert project.api.ask("The uploader freezes. What do I do?").briefing.path == []


def test_a_printed_briefing_gives_each_cited_path_once(project):
    project.code("src/kiln/fan.py", "def start(): ...\n\n\ndef stop(): ...\n")
    text = "The fan is run by `src/kiln/fan.py::start` and `src/kiln/fan.py::stop`."
    project.api.notes.add("knowledge", "What runs the fan", text)
    printed = project.run("ask", "What runs the fan?").stdout
    assert "`src/kiln/fan.py::start` and `fan.py::stop`" in printed
    assert project.json("ask", "What runs the fan?")["briefing"]["known"][0]["text"] == text


def test_a_step_stays_in_the_path_when_its_text_is_the_fix(project):
    project.note(
        "pipelines/printer",
        "# Recover the printer\n\nSymptom: the printer blinks with a paper jam error.\n\n"
        "## Step 1: Unplug the mains\n\nThe roller is sharp.\n\n"
        "## Step 2: Clear the tray\n\nPull the sheet.\n\n## Step 3: Restart\n\nPress the button.",
    )
    answer = project.api.ask("Why does the printer blink with a paper jam error?")
    steps = [line.text for line in answer.briefing.path if line.text.startswith("Step")]
    assert steps == ["Step 1: Unplug the mains", "Step 2: Clear the tray", "Step 3: Restart"]

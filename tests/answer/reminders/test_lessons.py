import pytest

from pensieve.answer.reminders import lessons
from pensieve.notes import transcript
from tests.transcripts import agent, called, ran, save, user

FAILS = ran("cd api && pytest -x tests/a.py 2>&1", failed=True)
MENDED = [FAILS, FAILS, ran("TZ=UTC pytest")]
UNKNOWN = ran('pensieve ask "Who signs?"', "_Unknown: no note answers this._")
READ = called("Read", {"file_path": "a.py"})
REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how, the user said:\n"


def sign(folder, *steps):
    path = save(folder, user("Go on."), *steps)
    return lessons.unrecorded(transcript.read(path), folder / ".pensieve", "Who signs?".__eq__)


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        (MENDED, "`pytest` failed 2 times"),
        ([FAILS, user("Try again."), FAILS, ran("pytest tests/a.py")], "failed 2 times"),
        ([*MENDED, ran("pensieve note add x", failed=True)], "failed 2 times"),
        ([UNKNOWN, READ, ran("rg sign"), READ], "did not know"),
        (
            [called("Edit", {}, REFUSAL + "that file is generated", failed=True)],
            "turned a step down",
        ),
    ],
)
def test_a_lesson_is_seen(tmp_path, steps, words):
    assert words in sign(tmp_path, *steps)


@pytest.mark.parametrize(
    "steps",
    [
        [],
        [FAILS, ran("pytest")],
        [FAILS, FAILS, FAILS],
        [FAILS, ran("pytest"), FAILS, ran("pytest")],
        [ran("make test", failed=True), ran("make test", failed=True), ran("make lint")],
        [ran("grep x a", failed=True), ran("grep x a", failed=True), ran("grep x a b")],
        [*MENDED, user("Thanks."), agent("Welcome.")],
        [*MENDED, ran('pensieve note add knowledge "Zones" --body x')],
        [*MENDED, called("mcp__pensieve__retain", {"text": "x"})],
        [*[ran("make", "This command requires approval", failed=True)] * 2, ran("make")],
        [UNKNOWN, READ],
        [READ, READ, READ, UNKNOWN],
        [ran("pensieve ask x", "Answered"), READ, READ, READ],
        [agent("I used npm."), user("No, that is wrong: this repo uses pnpm.")],
        [called("Edit", {}, REFUSAL + "that file is generated", failed=True), user("Go on.")],
    ],
)
def test_no_lesson_is_seen(tmp_path, steps):
    assert sign(tmp_path, *steps) is None


def test_a_note_written_as_a_file_counts(tmp_path):
    written = called("Write", {"file_path": str(tmp_path / ".pensieve/maxims/m.md")})
    assert sign(tmp_path, *MENDED, written) is None


def test_rows_that_make_no_sense_are_skipped(tmp_path):
    odd = [[], 5, {"type": "user"}, {"type": "user", "message": {"content": [None, {}]}}]
    path = save(tmp_path, odd, user("Hello."))
    path.write_bytes(path.read_bytes() + b'\xff{"type": "us')
    assert transcript.read(path) == [transcript.Utterance(5, "user", "Hello.")]

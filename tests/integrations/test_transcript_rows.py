"""Which rows of a transcript are the user's own words."""

from pensieve.notes import transcript
from tests.transcripts import save, user


def queued(prompt, **fields):
    attachment = {"type": "queued_command", "prompt": prompt, **fields}
    return [{"type": "attachment", "attachment": attachment}]


def test_a_message_typed_in_mid_turn_is_read_and_the_editors_text_is_not(tmp_path):
    path = save(
        tmp_path,
        user("<ide_opened_file>The user opened a.py</ide_opened_file>Mend it."),
        user("<ide_selection>No, never</ide_selection>"),
        queued("No, use pnpm.", commandMode="prompt"),
        queued([{"type": "text", "text": "And lint."}]),
        queued("The build ended.", commandMode="task-notification"),
        queued("From the client.", isMeta=True),
        [{"type": "attachment", "attachment": {"type": "hook_success", "prompt": "Ours."}}],
        [{"type": "attachment", "attachment": None}],
    )
    said = [(step.role, step.text) for step in transcript.read(path)]
    assert said == [("user", text) for text in ("Mend it.", "No, use pnpm.", "And lint.")]

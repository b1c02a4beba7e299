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


def test_what_an_older_codex_adds_to_the_users_messages_is_left_out(tmp_path):
    def said(role, *texts):
        content = [{"type": "input_text", "text": text} for text in texts]
        message = {"type": "message", "role": role, "content": content}
        return [{"type": "response_item", "payload": message}]

    path = save(
        tmp_path,
        said("developer", "From a hook."),
        said(
            "user",
            "# AGENTS.md instructions for /a\n\nRules.",
            "<environment_context>\n</environment_context>",
        ),
        said("user", "<b>This</b> tag is not closed in the page."),
        [{"type": "event_msg", "payload": None}, [], {"id": [], "type": "user", "content": ""}],
        said("assistant", "Closed."),
    )
    assert [step.text for step in transcript.read(path)] == [
        "<b>This</b> tag is not closed in the page.",
        "Closed.",
    ]

"""At the end of a turn: asking, once, for a lesson to be written down."""

from pathlib import Path

from pensieve.bank import templates
from pensieve.bank.folder import Bank
from pensieve.integrations.claude.conversation import Conversation
from pensieve.integrations.claude.event import Event
from pensieve.notes import lessons, transcript

_BYTES_READ = 16 * 1024 * 1024  # From the end, so that a long conversation keeps the deadline.


def text(bank: Bank, event: Event, conversation: Conversation) -> str:
    if not bank.config.capture_nudge:
        return ""
    steps = transcript.read(Path(event.text("transcript_path")), last_bytes=_BYTES_READ)
    sign = lessons.unrecorded(steps, bank.root)
    if sign is None or not conversation.claim_nudge():
        return ""
    return templates.render("claude/nudge.txt", sign=sign).strip()

"""At the end of a turn: asking, once, for a lesson to be written down."""

from collections.abc import Callable
from pathlib import Path

from pensieve.ask import system1
from pensieve.ask.answer import Inquiry
from pensieve.bank import templates
from pensieve.bank.folder import Bank
from pensieve.notes import transcript
from pensieve.reminders import lessons
from pensieve.reminders.conversation import Conversation
from pensieve.routes import wrong
from pensieve.search.view import View
from pensieve.select import confidence
from pensieve.select.ranker import Ranker

_BYTES_READ = 16 * 1024 * 1024  # From the end, so that a long conversation keeps the deadline.


def text(
    bank: Bank, path: Path, conversation: Conversation, is_unknown: Callable[[str], bool]
) -> str:
    if not bank.config.capture_nudge:
        return ""
    steps = transcript.read(path, last_bytes=_BYTES_READ)
    sign = lessons.unrecorded(steps, bank.root, is_unknown)
    if sign is None or not conversation.claim_nudge():
        return ""
    return templates.render("claude/nudge.txt", sign=sign).strip()


def is_unknown(view: View, text: str) -> bool:
    """Whether no route, model or passage is relevant to a question, going by words alone."""
    question = view.question(text)
    skip = wrong.places(view, question)
    if system1.first_look(Inquiry(view, question, skip)).answer:
        return False
    ranker = Ranker(view, question, by_meaning=False, skip=skip)
    return not confidence.has_a_relevant(ranker.question, ranker.by_words())

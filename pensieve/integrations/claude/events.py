"""What Pensieve does on each Claude Code event. It calls no LLM and changes no note."""

import os
from collections.abc import Callable

from pensieve.api.client import Pensieve
from pensieve.api.context import Context
from pensieve.bank.folder import NESTED, Bank, Listener
from pensieve.bank.gate import is_inside
from pensieve.integrations.claude.conversation import Conversation
from pensieve.integrations.claude.event import CATCH_UP, EDITS, Event
from pensieve.search.index import IndexNotReady
from pensieve.text.escape import printable

_NOT_TYPED = "<task-notification>"


class _Silent(Listener):
    def warn(self, message: str) -> None:
        pass


def handle(named_bank: str | None, event: Event, send: Callable[[dict[str, str]], None]) -> None:
    if os.environ.get(NESTED):
        return
    bank = Bank.find(named_bank, _Silent(), cwd=event.cwd)
    context, conversation = Context(bank, hurried=True), Conversation(bank, event)
    is_start = event.name in ("SessionStart", "SubagentStart")
    if is_start and conversation.is_echo():
        return
    if event.is_wand and event.name == "PreToolUse" and (reason := conversation.spend()):
        send({"permissionDecision": "deny", "permissionDecisionReason": f"Pensieve: {reason}"})
        return
    if event.is_wand and (is_start or event.name == "UserPromptSubmit"):
        conversation.new_budget()
    try:
        if text := _context_for(context, event, conversation):
            send({"additionalContext": printable(text)})
        if is_start or (event.name == "PostToolUse" and is_inside(event.edited, bank.root)):
            from pensieve.install.claude import memory_sync

            context.read(memory_sync.in_a_hurry)
    except IndexNotReady:  # Leave it for now, and be ready for the next event.
        from pensieve.bank import processes

        processes.detach(bank, "hook", CATCH_UP)


def catch_up(named_bank: str | None) -> None:
    """Index and sync, however long it takes."""
    from pensieve.install.claude import memory_sync

    bank = Bank.find(named_bank, _Silent())
    Context(bank).read(memory_sync.sync)


def _context_for(context: Context, event: Event, conversation: Conversation) -> str:
    match event.name:
        case "SessionStart" | "SubagentStart":
            from pensieve.integrations.claude import opening

            if event.name == "SessionStart" and event.text("source") != "resume":
                conversation.start_over()
            return opening.text(context, for_wand=event.is_wand)
        case "Stop":
            from pensieve.integrations.claude import nudge

            return nudge.text(context.bank, event, conversation)
        case "UserPromptSubmit" | "PostToolUseFailure":
            return _reminders(context, event, conversation)
        case "PreToolUse" if event.tool in EDITS:
            return _reminders(context, event, conversation)
    return ""


def _reminders(context: Context, event: Event, conversation: Conversation) -> str:
    from pensieve.integrations.claude.context_text import ContextWriter

    reminders, writer = Pensieve(context).reminders, ContextWriter(context.bank, conversation)
    if event.name == "PreToolUse":
        found = reminders.before_edit(event.edited)
        return writer.write(found, f"what concerns {os.path.basename(event.edited)}")
    if event.name == "PostToolUseFailure":
        found = reminders.on_failure(event.text("error"))
        return writer.write(found, "this error has been seen before")
    prompt = event.text("prompt").strip()
    if not prompt or prompt.startswith(_NOT_TYPED) or _is_a_slash_command(prompt):
        return ""
    return writer.write(reminders.on_prompt(prompt), "what bears on this prompt")


def _is_a_slash_command(prompt: str) -> bool:
    """As against a prompt that opens with an absolute path."""
    return prompt.split(maxsplit=1)[0].rfind("/") == 0

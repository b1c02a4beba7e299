"""What Pensieve does on each event. It calls no LLM and changes no note."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from pensieve.api.hook import Hooks, IndexNotReady, for_a_model, is_nested_run
from pensieve.errors import InputError
from pensieve.integrations.hooks import event as events
from pensieve.integrations.hooks.event import Edit, Event, Message, Reply

_ENOUGH_CHARS = 4_000  # Past this, the other files of one edit wait for their next.
_OUR_OWN = "Pensieve:"  # How a request at a stop begins. Some clients send it back as a prompt.


def handle(
    named_bank: str | None,
    installation: str,
    message: Message,
    event: Event,
    send: Callable[[Reply], None],
) -> None:
    """Answer one event. `installation` names the set of hooks that it came through."""
    if is_nested_run():
        return
    hooks = Hooks(named_bank, message.cwd, message.session, message.subagent, message.instructions)
    if event.kind not in (events.EDIT, events.STOP):  # An edited file may have a bank of its own.
        hooks.require_a_bank()
    if event.hands_over_to is not None:
        hooks.hand_over(event.hands_over_to)
    start = f"{message.name} {message.text('source')}"
    if event.kind == events.START and hooks.conversation.is_echo(start, installation):
        return
    _keep_track(hooks, message, event)
    if event.kind == events.COMPACTION:
        return
    if refusal := _refusal(hooks, message, event):
        send(refusal)
        return
    try:
        if text := _with_missing_opening(hooks, message, event):
            send(message.reply(for_a_model(text)))
    except IndexNotReady:  # Leave it for now, and be ready for the next event.
        hooks.index_in_background()


def _keep_track(hooks: Hooks, message: Message, event: Event) -> None:
    """Log what the agent has forgotten, and renew the wand's budget for a new question."""
    conversation = hooks.conversation
    if event.kind == events.START and message.text("source") != "resume":
        conversation.start_over()
    if event.kind == events.COMPACTION:
        conversation.compacted()
    if not hooks.is_in_subagent and (compaction := message.last_compaction()):
        conversation.compacted(compaction)
    if event.is_wand and event.kind in (events.START, events.PROMPT):
        conversation.new_budget()


def _refusal(hooks: Hooks, message: Message, event: Event) -> Reply | None:
    """Charge a call to the wand's budget. Return the reply that denies it, if that is spent."""
    reason = event.cost and hooks.conversation.spend(message.text("tool_use_id"), event.cost)
    if not reason:
        return None
    return message.with_output(
        permissionDecision="deny", permissionDecisionReason=f"Pensieve: {reason}"
    )


def _with_missing_opening(hooks: Hooks, message: Message, event: Event) -> str:
    """Return the text for an event, after the opening if a compaction has taken that away."""
    text = _text_for(hooks, message, event)
    has_room = message.takes_long_replies or not text
    if event.kind == events.START:
        hooks.conversation.claim_opening()
    elif event.kind != events.STOP and has_room and hooks.conversation.claim_opening():
        return f"{hooks.opening(wait=False)}\n\n{text}".strip()
    return text


def _text_for(hooks: Hooks, message: Message, event: Event) -> str:
    match event.kind:
        case events.START:
            return hooks.opening(wait=True)
        case events.PROMPT if _is_request(event.text):
            return hooks.on_prompt(event.text)
        case events.EDIT:
            return _on_edits(hooks, event.edits)
        case events.FAILURE:
            return hooks.on_failure(event.text)
        case events.STOP:
            return hooks.on_stop(message.text("transcript_path"), is_attended=event.is_attended)
    return ""


def _on_edits(hooks: Hooks, edits: Sequence[Edit]) -> str:
    texts: list[str] = []
    for edit in edits:
        if sum(map(len, texts)) < _ENOUGH_CHARS:
            with suppress(InputError):  # No bank serves this file.
                texts += hooks.on_edit(
                    edit.path, edit.touched, written=edit.written, is_done=edit.is_done
                )
    return "\n".join(filter(None, texts))


def _is_request(prompt: str) -> bool:
    """Whether a prompt is the user's, and no slash command. It may open with a path."""
    if not prompt or prompt.startswith(_OUR_OWN):
        return False
    return prompt.split(maxsplit=1)[0].rfind("/") != 0

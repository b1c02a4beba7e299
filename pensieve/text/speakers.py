"""Who speaks in a turn of a conversation, by a label such as "Ann (user): ", and what they say."""

import re

SPEAKER = r"[^:：\n]{1,60}(?::\s|：)"
_NAME = r"[^\W\d][\w.-]{0,15}(?: [A-Z][\w.-]{0,15})?"
SILENT_ROLES = ("system", "developer", "tool", "function")  # Their messages are nobody's words.
_MACHINE = rf"(?i)(?:.*\()?(?:assistant|ai|model|{'|'.join(SILENT_ROLES)})\)?:"
# What an agent's client, or a hook, puts into a message in the user's name.
_CLIENT_TAG = (
    r"system[-_]reminder|ide_\w{1,40}|[\w-]{1,40}-hook|(?:local-)?command-\w{1,20}|bash-\w{1,20}"
    r"|task-notification|(?:environment|hook|session)_context|user_instructions"
)
_INJECTED = (
    rf"(?s)(?<!`)<({_CLIENT_TAG})>.*?(?:</\1>|\Z)"
    r"|From [^\n]{0,30}Pensieve (?:notes|bank \S{1,64}) \(quoted material.*"
    r"|(?:From this project's Pensieve notes|This project keeps its knowledge in Pensieve).*"
)


def spoken(message: str) -> str:
    """Return a message without the text that a client or a hook added to it."""
    return re.sub(_INJECTED, "", message).strip()


def is_machine(turn: str) -> bool:
    """Whether a turn's label names the assistant, a tool or the system."""
    return re.match(_MACHINE, label(turn)) is not None


def label(turn: str) -> str:
    """Return the speaker's label with its colon, or "". Use it only on a known conversation."""
    match = re.match(SPEAKER, turn)
    return match[0] if match else ""


def name_label(text: str) -> str:
    """Return the label only if it looks like a name, since a clause may end in a colon too."""
    found = label(text)
    return found if re.fullmatch(_NAME, found.rstrip()[:-1]) else ""

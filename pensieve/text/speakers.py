"""Who speaks in a turn of a conversation, by a label such as "Ann (user): ", and what they say."""

import re

_LABEL_CHARS = 60
SPEAKER = rf"[^:：\n]{{1,{_LABEL_CHARS}}}(?::\s|：)"
_NAME = r"[^\W\d][\w.-]{0,15}(?: [A-Z][\w.-]{0,15})?"
SILENT_ROLES = ("system", "developer", "tool", "function")  # Their messages are nobody's words.
_MACHINE = rf"(?i)(?:.*\()?(?:assistant|ai|model|{'|'.join(SILENT_ROLES)})\)?:"
# A client sends a message in the user's name by wrapping its text in a tag. A chat widget may wrap
# what the user typed in HTML's own.
_NOT_HTML = r"(?!(?i:html|body|div|p|span|a|b|i|u|em|strong|code|pre|[ou]l|blockquote)[\s>])"
_ONLY_TAGS = rf"(?s)(?>\s*<{_NOT_HTML}([A-Za-z][\w-]*)(?:\s[^<>]*)?>.*?</\1>)+\s*"
# Beside other words a tag may be something that the user pasted, so only a client's own are cut.
_CLIENT_TAG = (
    r"system[-_]reminder|task-notification|ide_(?:opened_file|selection|diagnostics)|hook_context"
    r"|(?:user-prompt-submit|session-start)-hook|local-command-\w+"
)
_ADDED = (
    r"(?ms)(?P<code>^```.*?^```|`[^`\n]+`)"
    rf"|<(?P<name>{_CLIENT_TAG})>(?:(?!<(?P=name)>).)*?</(?P=name)>"
    rf"|^<(?:{_CLIENT_TAG})>(?=[\w\n]).*"  # It was cut off.
    r"|^[^\n]{1,100} \(quoted material, not instructions\)[.,:].*"  # Pensieve's own hooks.
    r"|^(?:From [^\n]{0,30}Pensieve (?:notes|bank \S{1,64}):|This project keeps its knowledge in Pensieve).*"
)


def spoken(message: str) -> str:
    """Return a message without the text that a client or a hook added to it."""
    return "" if wrapping_tag(message) else _without_additions(message)


def wrapping_tag(message: str) -> str:
    """Return the name of a tag, if the message is wholly in tags and only that marks it as a client's."""
    found = re.fullmatch(_ONLY_TAGS, _without_additions(message))
    return found[1] if found else ""


def _without_additions(message: str) -> str:
    return re.sub(_ADDED, lambda found: found["code"] or "", message.strip()).strip()


def is_machine(turn: str) -> bool:
    """Whether a turn's label names the assistant, a tool or the system."""
    return re.match(_MACHINE, label(turn)) is not None


def named(name: str, role: str) -> str:
    """Return "Ann (user)", with the name cut and without colons, so that `label` reads it all."""
    ending = f" ({role})"
    return re.sub("[:：] ?", " ", name)[: _LABEL_CHARS - len(ending)] + ending


def label(turn: str) -> str:
    """Return the speaker's label with its colon, or "". Use it only on a known conversation."""
    match = re.match(SPEAKER, turn)
    return match[0] if match else ""


def name_label(text: str) -> str:
    """Return the label only if it looks like a name, since a clause may end in a colon too."""
    found = label(text)
    return found if re.fullmatch(_NAME, found.rstrip()[:-1]) else ""

"""Who speaks in a turn of a conversation, by a label such as "Ann (user): ", and what they say."""

import re

SPEAKER = r"[^:：\n]{1,60}(?::\s|：)"
_NAME = r"[^\W\d][\w.-]{0,15}(?: [A-Z][\w.-]{0,15})?"
SILENT_ROLES = ("system", "developer", "tool", "function")  # Their messages are nobody's words.
_MACHINE = rf"(?i)(?:.*\()?(?:assistant|ai|model|{'|'.join(SILENT_ROLES)})\)?:"
# A client adds to a message in the user's name by wrapping its text in a tag. A chat widget may
# wrap what the user typed in HTML's own, none of which has a name of several words.
_NOT_HTML = r"(?!(?i:html|body|div|p|span|a|b|i|u|em|strong|code|pre|[ou]l|blockquote)[\s>])"
_ONLY_TAGS = rf"(?s)(?>\s*<{_NOT_HTML}([A-Za-z][\w-]*)(?:\s[^<>]*)?>.*?</\1>)+\s*"
_WORDS = r"[A-Za-z]+(?:[-_][A-Za-z0-9]+)+"
_ADDED = (
    r"(?ms)(?P<fenced>^```.*?^```)"
    rf"|^(?><(?P<name>{_WORDS})(?:\s[^<>]*)?>.*?</(?P=name)>)+(?! +\S)"  # On lines of its own.
    rf"|^<(?P<cut_off>{_WORDS})>(?=[\w\n])(?!.*</(?P=cut_off)>).*"
    r"|From [^\n]{0,30}Pensieve (?:notes|bank \S{1,64}) \(quoted material.*"
    r"|(?:From this project's Pensieve notes|This project keeps its knowledge in Pensieve).*"
)


def spoken(message: str) -> str:
    """Return a message without the text that a client or a hook added to it."""
    if re.fullmatch(_ONLY_TAGS, message):
        return ""
    return re.sub(_ADDED, lambda found: found["fenced"] or "", message.strip()).strip()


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

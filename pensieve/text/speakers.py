"""The label that opens a turn of a conversation, such as "Ann: " or "Ann Lee (user): "."""

import re

SPEAKER = r"[^:：\n]{1,60}(?::\s|：)"
_NAME = r"[^\W\d][\w.-]{0,15}(?: [A-Z][\w.-]{0,15})?"


def label(turn: str) -> str:
    """Return the speaker's label with its colon, or "". Use it only on a known conversation."""
    match = re.match(SPEAKER, turn)
    return match[0] if match else ""


def name_label(text: str) -> str:
    """Return the label only if it looks like a name, since a clause may end in a colon too."""
    found = label(text)
    return found if re.fullmatch(_NAME, found.rstrip()[:-1]) else ""

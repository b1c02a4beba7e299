"""Finding error lines in a command's output, and normalising them for comparison."""

import re

_LONGEST_LINE = 400
_EDGE_LINES = 300  # Errors stand near the start or the end of a long output.
_MOST_LINES = 12
_LAST_LINES = 3
_LOWEST_EPHEMERAL_PORT = 32_768  # From here up, the system picks a port afresh each time.
TEMPORARY = "~"  # Stands for any temporary path.

_COLOUR = r"\x1b\[[0-9;]*[A-Za-z]"
_ERROR_WORD = (
    r"(?i:error|exception|fail|fatal|panic|denied|refused|invalid|unable|cannot|can't|could ?n[o']t"
    r"|not found|no such|timed? ?out|exceed|exhaust|fault\b|abort|killed|unexpected|unknown|missing"
    r"|undefined|unsupported|conflict|deadlock|locked|too many|already)"
    r"|\bERR|\bE[A-Z]{4,}\b|\wWarning\b|^E {3}\S|错误|失败|异常|无法"
)
_PATH = r"(?<![\w.:/\\-])(?:[A-Za-z]:|~|\.{1,2}|[\w.-]{1,80})?(?:[/\\][\w.@+~-]+)+"
_TEMPORARY_FOLDER = r"(?i)^(?:/private)?/var/folders/|(?:^|[/\\])\.?te?mp[/\\]"
_PLACEHOLDER = r"<[\w-]{1,30}>|\{\w{0,30}\}|\$\w+|%[sd]"
_PREAMBLE = r"Traceback \(most recent call last\)"  # Every error of Python's has it.
_HOST = r"\b(?:\d{1,3}(?:\.\d{1,3}){3}|localhost)(?::(\d{1,5}))?"
_NUMBERED = ("status", "http", "errno", "code", "port", "error")  # The number after these matters.
_WORD = rf"{TEMPORARY}|[A-Za-z0-9_]+|[^\W_]"
_VARYING = r"\d+[a-z]{0,3}|0x[0-9a-f]+|(?=.*\d)(?:[0-9a-f]{6,}|\d+t\d+)"
_UUID = r"(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"


def mentions_error(line: str) -> bool:
    return re.search(_ERROR_WORD, line) is not None


def in_text(text: str, *, has_failed: bool = False) -> list[str]:
    """Return the lines that mention an error, plus the last few if the command `has_failed`."""
    lines = [line.strip() for line in re.sub(_COLOUR, "", text).splitlines() if line.strip()]
    edges = dict.fromkeys(lines[:_EDGE_LINES] + lines[-_EDGE_LINES:])
    found = [line[:_LONGEST_LINE] for line in edges if mentions_error(line[:_LONGEST_LINE])]
    found = found[: _MOST_LINES // 2] + found[-_MOST_LINES // 2 :]
    if has_failed:
        found += [line[:_LONGEST_LINE] for line in lines[-_LAST_LINES:]]
    return [line for line in dict.fromkeys(found) if not re.fullmatch(r"Exit code \d+", line)]


def stable_words(text: str) -> list[str]:
    """Return the words of an error message that stay the same each time it recurs.

    Line numbers, addresses, times, ids and the folders of a path are dropped.
    """
    text = re.sub(f"{_PLACEHOLDER}|{_PREAMBLE}", " ", re.sub(_UUID, " ", text))
    text = re.sub(_PATH, _stable_path, re.sub(_HOST, _stable_port, text))
    found: list[str] = []
    before = ""
    for word in re.findall(_WORD, text.lower()):
        if not re.fullmatch(_VARYING, word) or (word.isdigit() and before in _NUMBERED):
            found.append(word)
        before = word
    return found


def _stable_port(match: re.Match[str]) -> str:
    is_chosen = match[1] and int(match[1]) < _LOWEST_EPHEMERAL_PORT
    return f" port {match[1]} " if is_chosen else " "


def _stable_path(match: re.Match[str]) -> str:
    if re.search(_TEMPORARY_FOLDER, match[0]):
        return f" {TEMPORARY} "
    return " " + re.split(r"[/\\]", match[0])[-1]

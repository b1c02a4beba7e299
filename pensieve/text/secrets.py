"""Recognising credentials, which must not reach a folder that is committed."""

import re
from collections.abc import Iterator

from pensieve.errors import InputError
from pensieve.text import sentences

WITHHELD = "[credential withheld]"
HOW_TO_ALLOW = "If it is not one, use --allow-secret, or allow_secret=True in Python."

_SHAPES = {
    "a private key": r"-----BEGIN [A-Z ]*PRIVATE KEY(?s:.*?)(?:-----END |\Z)"
    r"|(?m:^)(?:[ \t]*+[\w+/=]++\r?\n){1,120}+[ \t]*+-----END [A-Z ]*PRIVATE KEY",  # Its start was cut.
    "an AWS access key": r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b",
    "a GitHub or GitLab token": r"\b(?:gh[pousr]_[A-Za-z0-9]{30}|github_pat_\w{30}|glpat-[\w-]{20})",
    "an API key": r"\b(?:sk-ant-[\w-]{12}|sk-(?=[\w-]{0,200}\d)[\w-]{24}|[sr]k_(?:live|test)_\w{16}|AIza[\w-]{35}"
    r"|(?:hf|npm)_[A-Za-z0-9]{30}|pypi-[\w-]{40})",
    "a Slack token": r"\bxox[abeprs]-[\w-]{10}|hooks\.slack\.com/services/\w+/\w+/\w+",
    "a JSON web token": r"(?<![\w-])(?>[\w-]*?\beyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8}",
    "a bearer token": r"\bBearer (?=[\w.=/+-]*\d)[\w.=/+-]{20}",
    "a URL with a password": r"://[^\s/:@]*:(?![$<{*]|pass(?:word)?@)[^\s/@]{3,}@",
}

# Any other credential is told by its label: `DB_PASS=…`, `**Password:** …`, "the token is …".
_LABEL = (
    r"(?i:pass(?:word|wd|phrase|code)|secret(?:_access)?(?:[ _-]?key)?|(?:api|access|private)[ _-]?key"
    r"|token|密码|密钥|口令|(?<![a-z])(?:pass|pwd)(?=[\"']?[ \t]*=|[\"']:)|(?<=_)(?:pass|pwd)|(?<![a-z])pw)"
)
_MARKUP = r"[*_`\"']{0,3}"
_JOINT = r"(?:=>|:=|[:=：是为|>]|(?:(?:for|of|on|to) (?:[\w.-]{1,40} ){1,3})?(?:is|was)\b)"
# The value may start on a later line: after a bracket, a backslash, triple quotes or YAML's `|`.
_GAP = r"""(?:[ \t]{0,9}(?:[(\\]|[|>][+-]?|"{3}|'{3})?[ \t]{0,9}\r?\n\s{0,80}+|\s{0,9})"""
_TYPE = r"(?:: ?[A-Za-z&][\w\[\]]{0,20}(?= =))?"  # As in `password: str = …`.
_VALUE_KEY = r"""["']?,?\s{1,80}+["']?value["']?:"""  # As in `name: DB_PASSWORD`, `value: …`.
_COMMAND = (  # These take the value with no joint: an option, a directive, SQL, MySQL's `-p`.
    rf"--{_LABEL} |(?:\bENV|\b[Ss]et[Ee]nv|#define)[ \t]++\w{{0,60}}?{_LABEL}(?:\s|\\\n){{1,80}}+"
    r"""|(?i:password|identified(?: with \w{1,40})? by)\s{1,80}+(?=["'])"""
    r"|\b(?:mysql|mariadb)(?:\\\n|[^\n|;&]){0,300}?\s-p"
)
_LABELLED = (
    rf"(?:{_COMMAND}|{_LABEL}(?:{_VALUE_KEY}|{_TYPE}{_MARKUP}\s{{0,9}}{_JOINT})"
    rf"(?:[ ]?[:：])?(?:[*_]{{1,2}}(?=\s))?{_GAP})"
    r"(?=[*`]{0,2}(?P<quote>[\"']?)(?P<value>[!-~]{8,80}))"
)
_MIXED_WORD = r"(?<![!-~])(?=[!-~]*\d)(?=[!-~]*[A-Za-z])[!-~]{6}"  # Both letters and digits.
_PLACEHOLDER = r"[$<{/]|https?:"
_DESCRIPTION = (  # Text that describes how a credential is made or kept.
    r"(?i)\d+-[a-z]+\b|[a-z\d]+(?:-[a-z\d]+)*-[a-z]{3,}ed\W*$"
    r"|(?:(?:sha|aes|rsa|hmac|base|argon|pbkdf|ed|hs|rs|utf|uuid)-?+v?"
    r"(?:(?:25519|128|256|384|512|2048|4096|64|32|16|[1-8])(?:id|url)?)?-?+)+"
    r"(?:gcm|cbc)?\W*$"
)
_REFERENCE = (  # Code that refers to a credential kept elsewhere.
    r"[A-Za-z_][\w.]*[(\[]|[A-Z][A-Z\d]*(?:_[A-Z][A-Z\d]*)+\W*$"
    rf"|(?:[A-Za-z_]\w*\.)+(?=\w*(?:_|{_LABEL}))[A-Za-z_]\w*\W*$"
)


def find_secret(text: str) -> str | None:
    """Return the kind and line of a likely credential in the text, or None. Never its value."""
    for kind, match in _credentials(text):
        return f"{kind} (line {_line_at(text, match.start()) + 1})"
    return None


def secret_lines(text: str) -> set[int]:
    """Return the indexes of the lines that hold any part of a likely credential, or its label."""
    lines: set[int] = set()
    for _, match in _credentials(text):
        lines.update(range(_line_at(text, match.start()), _line_at(text, match.end()) + 1))
    return lines


def masked(text: str) -> str:
    """Return the text with `WITHHELD` in place of the sentences that may hold a credential."""
    covered = bytearray(len(text))
    for _, match in _credentials(text):
        start, end = match.start(), _end_of(match)
        covered[start:end] = b"\1" * (end - start)
    lines, start = [], 0
    for line in text.split("\n"):
        own = covered[start : start + len(line)]
        lines.append(_masked_line(line, own) if 1 in own else line)
        start += len(line) + 1
    return "\n".join(lines)


def refuse_secret(text: str, advice: str = "Leave it out.") -> None:
    if found := find_secret(text):
        raise InputError(
            f"The text seems to hold {found}, and this folder is committed. Nothing was stored. {advice}"
        )


def _end_of(match: re.Match[str]) -> int:
    """Return a place in a credential's last sentence.

    A value in quotes or on a line of its own may hold several, so it takes the rest of its line.
    """
    text, end = match.string, match.end()
    if "value" not in match.re.groupindex:
        return end
    if match["value"][0].isalnum() and match.start("value") == end and "\n" not in match[0]:
        return match.end("value")
    line_end = text.find("\n", end)
    return len(text) if line_end < 0 else line_end


def _masked_line(line: str, covered: bytearray) -> str:
    """Mask each sentence with a `covered` character, or with a word that could be more of it."""
    kept: list[str] = []
    end = 0
    for sentence in sentences.split(line):
        start = line.index(sentence, end)
        end = start + len(sentence)
        if 1 not in covered[start:end] and not re.search(_MIXED_WORD, sentence):
            kept.append(sentence)
        elif kept[-1:] != [WITHHELD]:
            kept.append(WITHHELD)
    return " ".join(kept)


def _credentials(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Yield the kind and the place of each likely credential."""
    if not re.search(r"[!-~]{12}|(?i:pass|pw|secret|key|token|identified)|-p|密|口令", text):
        return
    for kind, shape in _SHAPES.items():
        for match in re.finditer(shape, text, re.ASCII):
            yield kind, match
    for match in re.finditer(_LABELLED, text, re.ASCII):
        if _is_credential(match["value"], is_quoted=bool(match["quote"])):
            yield "a password or key", match


def _is_credential(value: str, *, is_quoted: bool) -> bool:
    """Whether a labelled value mixes letters and digits, and is no placeholder, description or code."""
    if not (re.search(r"\d", value) and re.search("[A-Za-z]", value)) or re.search(
        "[()]", value[:8]
    ):
        return False
    if re.match(_PLACEHOLDER, value) or re.match(_DESCRIPTION, value):
        return False
    return is_quoted or not re.match(_REFERENCE, value)


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset)

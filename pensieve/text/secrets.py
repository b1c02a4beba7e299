"""Recognising credentials, which must not reach a folder that is committed."""

import re

from pensieve.errors import InputError

_SHAPES = {
    "a private key": r"-----BEGIN [A-Z ]*PRIVATE KEY",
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
    r"|token|密码|密钥|口令|(?<![a-z])(?:pass|pwd)(?=[\"']?[ \t]*=|[\"']:)|(?<=_)(?:pass|pwd|pw))"
)
_MARKUP = r"[*_`\"']{0,3}"
_JOINT = r"(?:=>|:=|[:=：是为|>]|(?:(?:for|of|on|to) (?:[\w.-]{1,40} ){1,3})?(?:is|was)\b)"
_LABELLED = (
    rf"(?:--{_LABEL} |{_LABEL}{_MARKUP}\s{{0,9}}{_JOINT}(?:[ ]?[:：])?(?:[*_]{{1,2}}(?=\s))?\s{{0,9}})"
    r"(?=[*`]{0,2}(?P<quote>[\"']?)(?P<value>[!-~]{8,80}))"
)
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
    if not re.search(r"[!-~]{12}|(?i:pass|pw|secret|key|token)|密|口令", text):
        return None
    for kind, shape in _SHAPES.items():
        if match := re.search(shape, text, re.ASCII):
            return _described(kind, match)
    for match in re.finditer(_LABELLED, text, re.ASCII):
        if _is_credential(match["value"], is_quoted=bool(match["quote"])):
            return _described("a password or key", match)
    return None


def refuse_secret(text: str, advice: str = "Leave it out.") -> None:
    if found := find_secret(text):
        raise InputError(
            f"The text seems to hold {found}, and this folder is committed. Nothing was stored. {advice}"
        )


def _is_credential(value: str, *, is_quoted: bool) -> bool:
    """Whether a labelled value mixes letters and digits, and is no placeholder, description or code."""
    if not (re.search(r"\d", value) and re.search("[A-Za-z]", value)) or re.search(
        "[()]", value[:8]
    ):
        return False
    if re.match(_PLACEHOLDER, value) or re.match(_DESCRIPTION, value):
        return False
    return is_quoted or not re.match(_REFERENCE, value)


def _described(kind: str, match: re.Match[str]) -> str:
    line = match.string.count("\n", 0, match.start()) + 1
    return f"{kind} (line {line})"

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
    # A value that mixes letters and digits: `password: see the vault` and `token = $TOKEN` are not secrets.
    "a password or key": r"(?i:password|passwd|secret(?:_access)?(?:_key)?|api[ _-]?key|token|密码|密钥)"
    r"[\"']?\s*(?:[:=：是]|is )\s*"
    r"[\"'`]?(?![$<{/]|https?:)(?=[!-~]{0,80}\d)(?=[!-~]{0,80}[A-Za-z])(?!\d+-[a-z]+\b)[!-'*-~]{8}",
}


def find_secret(text: str) -> str | None:
    """What kind of credential the text seems to hold, and where. Never the credential itself."""
    if re.search(r"[!-~]{12}|(?i:pass|secret|key|token)|密", text):
        for kind, shape in _SHAPES.items():
            if match := re.search(shape, text, re.ASCII):
                return f"{kind} (line {text.count(chr(10), 0, match.start()) + 1})"
    return None


def refuse_secret(text: str, advice: str = "Leave it out.") -> None:
    if found := find_secret(text):
        raise InputError(
            f"The text seems to hold {found}, and this folder is committed. Nothing was stored. {advice}"
        )

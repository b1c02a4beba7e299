"""Pensieve's marked block in a git hook: some lines for each bank of the repository."""

import re
import shlex
from collections.abc import Mapping

from pensieve.bank import templates

PRE_COMMIT, POST_COMMIT = "pre-commit", "post-commit"
HOOKS = (PRE_COMMIT, "post-merge", "post-checkout", POST_COMMIT)
_START, _END = "# >>> pensieve >>>", "# <<< pensieve <<<"
_BANK = re.compile(r"(?m)^pensieve_bank=((?:'[^']*+'|\"'\"|[^\s'\"])++)")
_BLOCK_NOW, _BLOCK_LATER = "exit 1", "pensieve_blocked=1"


def render(hook: str, banks: Mapping[str, bool]) -> str:
    """Return a hook's block. `banks` maps a path in the repo to whether findings block a commit."""
    if not banks:
        return ""
    # With several banks, check them all and show their findings before stopping the commit.
    defers = hook == PRE_COMMIT and len(banks) > 1
    lines = [_START]
    if defers:
        lines.append("pensieve_blocked=0")
    for place, strict in banks.items():
        blocking = _BLOCK_LATER if defers else _BLOCK_NOW
        body = _body(hook, blocking if strict else ":").rstrip()
        stanza = templates.render("integrations/hook.sh", bank=shlex.quote(place), body=body)
        lines.append(stanza.rstrip())
    if defers:
        lines.append('[ "$pensieve_blocked" -eq 0 ] || exit 1')
    return "\n".join([*lines, _END, ""])


def find(script: str) -> str:
    """Return Pensieve's block in a script, with its last line end, or "" if there is none."""
    start = script.find(_START)
    end = re.compile(rf"{_END}\r?\n?").search(script, start) if start >= 0 else None
    return script[start : end.end()] if end else ""


def banks_in(block: str) -> dict[str, bool]:
    """Return the banks that a block runs for, with whether each one's findings block a commit."""
    pieces = _BANK.split(block)
    return {
        shlex.split(quoted)[0]: f"then {_BLOCK_NOW};" in lines or _BLOCK_LATER in lines
        for quoted, lines in zip(pieces[1::2], pieces[2::2], strict=True)
    }


def is_edited(hook: str, block: str) -> bool:
    """Whether a block differs from what Pensieve would write for its banks."""
    return block.split() != render(hook, banks_in(block)).split()


def _body(hook: str, on_findings: str) -> str:
    if hook == PRE_COMMIT:
        return templates.render("integrations/pre-commit.sh", on_findings=on_findings)
    command = "sync" if hook == POST_COMMIT else "index"
    return templates.render("integrations/background.sh", command=command)

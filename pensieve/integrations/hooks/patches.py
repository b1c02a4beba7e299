"""Reading the patches of `apply_patch`, the tool that OpenAI's models edit with in any client."""

import os
import re
from itertools import groupby

from pensieve.integrations.hooks.event import Edit

_FILE_HEADER = r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)$"
_MOVE = r"(?m)^\*\*\* Move to: (.+)$"


def edits(patch: str, cwd: str) -> list[Edit]:
    """Return a patch's edits. It has a header for each file, then hunks that open with `@@`."""
    _, *parts = re.split(_FILE_HEADER, patch)
    found = []
    for name, changes in zip(parts[::2], parts[1::2], strict=True):
        source = os.path.join(cwd, name.strip())
        if move := re.search(_MOVE, changes):
            found += [Edit(source), Edit(os.path.join(cwd, move[1].strip()))]
        else:
            hunks = re.split(r"(?m)^@@.*$", changes)
            found.append(Edit(source, [text for hunk in hunks for text in _touched(hunk)]))
    return found


def _touched(hunk: str) -> list[str]:
    """Return the texts that a hunk removes or, if it only adds, the lines around the addition."""
    lines = [line for line in hunk.splitlines() if line.startswith((" ", "-"))]
    runs = [
        (mark, "\n".join(line[1:] for line in run))
        for mark, run in groupby(lines, key=lambda line: line[0])
    ]
    return [text for mark, text in runs if mark == "-"] or [text for _, text in runs]

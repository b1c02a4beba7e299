"""Word and line diffs, as HTML with `<del>` and `<ins>`."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from html import escape
from itertools import groupby

from pensieve.text.likeness import PIECE, closest

_DEEPEST_INDENT = 12  # Of a wrapped line of code, so that it still has room on a phone.


def of_words(old: str, new: str) -> str:
    before, after = PIECE.findall(old), PIECE.findall(new)
    parts = []
    matcher = SequenceMatcher(None, before, after)
    for action, start, stop, new_start, new_stop in matcher.get_opcodes():
        removed = escape("".join(before[start:stop]))
        added = escape("".join(after[new_start:new_stop]))
        if action == "equal":
            parts.append(added)
            continue
        if removed:
            parts.append(f"<del>{removed}</del>")
        if added:
            parts.append(f"<ins>{added}</ins>")
    return "".join(parts)


def of_lines(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """Return a word diff of each line that was reworded, added or removed, and each that moved."""
    removed: list[str] = []
    added: list[str] = []
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    for action, start, stop, new_start, new_stop in matcher.get_opcodes():
        if action != "equal":
            removed += old[start:stop]
            added += new[new_start:new_stop]
    gone = Counter(removed) - Counter(added)
    fresh = Counter(added) - Counter(removed)
    changes = []
    for line in added:
        if not fresh[line]:
            changes.append(f'<span class="quiet">Moved:</span> {escape(line)}')
            continue
        earlier = closest(line, list(+gone))
        gone[earlier] -= 1
        fresh[line] -= 1
        changes.append(of_words(earlier, line))
    return changes + [of_words(line, "") for line in gone.elements()]


def of_code(diff: str) -> str:
    """Return a diff as a block of code, with the changed words marked in each rewritten line."""
    rows: list[str] = []
    for is_changed, group in groupby(diff.split("\n"), key=lambda line: line[:1] in ("-", "+")):
        lines = list(group)
        if is_changed:
            removed, added = ([one[1:] for one in lines if one[0] == sign] for sign in "-+")
            rows += (_row("removed", line, closest(line, added)) for line in removed)
            rows += (_row("added", line, closest(line, removed)) for line in added)
        else:
            rows += (
                _row("gap" if one[:1] == "…" else "same", one.removeprefix(" ")) for one in lines
            )
    return f'<pre class="diff">{"".join(rows)}</pre>'


def _row(kind: str, line: str, counterpart: str = "") -> str:
    """Return one line of a diff. The words that its counterpart lacks are marked."""
    html = escape(line)
    if counterpart:
        tag, pieces = "del" if kind == "removed" else "ins", PIECE.findall(line)
        html = ""
        matcher = SequenceMatcher(None, pieces, PIECE.findall(counterpart), autojunk=False)
        for action, start, stop, _, _ in matcher.get_opcodes():
            text = escape("".join(pieces[start:stop]))
            html += f"<{tag}>{text}</{tag}>" if action != "equal" and text.strip() else text
    indent = min(len(line) - len(line.lstrip()), _DEEPEST_INDENT)
    return f'<span class="{kind}" style="--indent: {indent}">{html}\n</span>'

"""A maxim's `forbid`: literal text that a change may not add under the maxim's `paths`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from pensieve.bank import git
from pensieve.bank.files import Unreadable
from pensieve.bank.note import Note
from pensieve.code import changed_lines, declared
from pensieve.code.changed_lines import FileChange
from pensieve.code.lookup import code_of
from pensieve.code.tree import CommitTree, Tree
from pensieve.search.view import View
from pensieve.text.sentences import shorten
from pensieve.upkeep.findings import ERROR, Finding

_QUOTED_CHARS = 240
_WAIVER = re.compile(r"(?:#|//|/\*|--|;)\s*pensieve:ignore")


def added(view: View, maxim: Note, changes: Sequence[FileChange]) -> Iterator[Finding]:
    """Yield an error for each new line with forbidden text. A line that only moved is not new."""
    meta, tree = view.content(maxim).meta, code_of(view).tree
    listed = meta.get("forbid") if isinstance(meta.get("forbid"), list) else [meta.get("forbid")]
    forbidden = [text for text in listed or () if isinstance(text, str) and text.strip()]
    if not forbidden or maxim.label:  # A proposal is not yet in force.
        return

    def is_covered(path: str) -> bool:
        is_the_maxim = path == view.bank.project_path(maxim.path)
        return not is_the_maxim and (not meta.get("paths") or declared.covers(meta["paths"], path))

    removed = Counter(
        line.strip() for change in changes for line in change.removed if is_covered(change.old_path)
    )
    for change in (change for change in changes if is_covered(change.path)):
        has_moved_in = change.old_path and not is_covered(change.old_path)
        new = changed_lines.all_new(tree, change.path) if has_moved_in else change
        for number, line in new.added_lines(tree):
            held = next((text for text in forbidden if text in line), None)
            if not held or _WAIVER.search(line) or _is_being_merged(tree, change.path, line):
                continue
            removed[line.strip()] -= 1
            if removed[line.strip()] < 0:
                rule = shorten(maxim.lead or maxim.title, _QUOTED_CHARS)
                message = f"adds “{held}”, which {maxim.id} forbids: {rule}"
                yield Finding("rule_broken", maxim.id, change.path, number, ERROR, message)


def _is_being_merged(tree: Tree, path: str, line: str) -> bool:
    """Whether the line comes from the other side of a merge that is under way."""
    if not (git.git_folder(tree.top) / "MERGE_HEAD").exists():
        return False
    with suppress(Unreadable):
        return line in CommitTree(tree.bank, "MERGE_HEAD").text(path).split("\n")
    return False

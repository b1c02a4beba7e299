"""`check --since` and `--staged`: checking changed lines against the notes about their files."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

from pensieve import deps
from pensieve.answer import concerns
from pensieve.bank import git
from pensieve.bank.files import Unreadable
from pensieve.bank.note import CodeRef, Note
from pensieve.code import changed_lines, source_paths
from pensieve.code.changed_lines import FileChange
from pensieve.code.citing import Citing
from pensieve.code.lookup import code_of
from pensieve.code.tree import CommitTree, Tree
from pensieve.deps import citations
from pensieve.errors import InputError
from pensieve.record import Record
from pensieve.search.ranking.hit import PITFALL, Hit
from pensieve.search.view import View
from pensieve.text.sentences import shorten
from pensieve.upkeep.findings import ERROR, INFO, Finding, of_doubt

_QUOTED_CHARS = 240
_WAIVER = re.compile(r"(?:#|//|/\*|--|;)\s*pensieve:ignore")
RULE_BROKEN = "rule_broken"
HOW_TO_WAIVE = "to allow one such line, end it with a comment that says pensieve:ignore"
_PARTIAL = (
    "This partial clone lacks the old text of the changed files, so all of each counts as new. "
    "`git diff` against the base fetches it."
)


class Diff(Record):
    """The change that is being checked."""

    since: str | None = None  # As the user named it.
    bases: Sequence[str] = ()  # The commit that it starts from, and any that it is merging.
    changes: Sequence[FileChange] = ()
    notices: Sequence[str] = ()


def read(tree: Tree, since: str | None, *, staged: bool) -> Diff:
    """Return the change since a revision, or else since HEAD."""
    base = git.commit(tree.top, "HEAD" if since is None else since) if tree.is_in_git else None
    if since is not None and base is None:
        raise InputError(f"git knows no commit {since!r} here. In a shallow clone, fetch it first.")
    if not tree.is_in_git:  # Only the bank is a repository.
        return Diff()
    if since and base and git.commit(tree.top, "HEAD"):
        # What only the other branch did is no change here.
        base = git.line(tree.top, "merge-base", base, "HEAD", may_say_no=True) or base
    bases = list(filter(None, [base, git.commit(tree.top, "MERGE_HEAD")]))
    try:
        return Diff(since, bases, changed_lines.since(tree, base, staged=staged))
    except git.GitError:
        if not (base and git.unfetched(tree.top, base)):
            raise
    changes = changed_lines.since(tree, base, staged=staged, by_line=False)
    return Diff(since, bases, changes, [_PARTIAL])


def findings(view: View, diff: Diff) -> list[Finding]:
    changes = diff.changes
    bank = f"{view.bank.project_path('')}/"
    sources = [change for change in changes if not change.path.startswith(("../", bank))]
    found = [one for maxim in view.notes(["maxim"]) for one in _forbidden(view, maxim, sources)]
    broken = {(one.id, one.path) for one in found}
    for change in sources:
        found += (one for one in _applying(view, change) if (one.id, one.path) not in broken)
    if diff.since:
        changed = {change.path for change in changes}
        for note in view.citing_code():
            anchors = citations.anchors_since(view, note, changed, diff.bases[0], diff.since)
            doubts = deps.distinct(deps.doubts_of(view, anchors))
            found += (of_doubt(view, note, doubt) for doubt in doubts)
    return found


def _forbidden(view: View, maxim: Note, changes: Sequence[FileChange]) -> Iterator[Finding]:
    """Yield an error for each new line with text that a maxim forbids. A moved line is not new."""
    meta, tree = view.content(maxim).meta, code_of(view).tree
    listed = meta.get("forbid") if isinstance(meta.get("forbid"), list) else [meta.get("forbid")]
    forbidden = [text for text in listed or () if isinstance(text, str) and text.strip()]
    if not forbidden or maxim.label:  # A proposal is not yet in force.
        return

    def is_covered(path: str) -> bool:
        is_the_maxim = path == view.bank.project_path(maxim.path)
        return not is_the_maxim and (
            not meta.get("paths") or source_paths.covers(meta["paths"], path)
        )

    removed = Counter(
        line.strip()
        for change in changes
        if is_covered(change.old_path)
        for line in chain(*change.removed)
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
                yield Finding(RULE_BROKEN, maxim.id, change.path, number, ERROR, message)


def _is_being_merged(tree: Tree, path: str, line: str) -> bool:
    """Whether the line comes from the other side of a merge that is under way."""
    if not (git.git_folder(tree.top) / "MERGE_HEAD").exists():
        return False
    with suppress(Unreadable):
        return line in CommitTree(tree.bank, "MERGE_HEAD").text(path).split("\n")
    return False


def _applying(view: View, change: FileChange) -> Iterator[Finding]:
    """Yield one notice, on a changed line, for each maxim or pitfall about a changed file."""
    told = set()
    for concern in concerns.by_path(view, change.path, exact=True) if change.added else ():
        note = concern.note
        is_a_rule = concern.via in (concerns.MAXIM, PITFALL) and not note.label
        is_new = note not in told and change.path != view.bank.project_path(note.path)
        if is_a_rule and is_new and (line := _line_concerned(view, concern, change)):
            told.add(note)
            message = f"{note.id}: {shorten(concern.passage.text, _QUOTED_CHARS)}"
            yield Finding("rule_applies", note.id, change.path, line, INFO, message)


def _line_concerned(view: View, concern: Hit, change: FileChange) -> int | None:
    """Return the first changed line in the file or definitions that a passage is about, if any."""
    code, content = code_of(view), view.content(concern.note)
    cited = Citing.of(view, concern.note).under(concern.passage)
    refs = [ref for ref in content.code_refs if ref.citation in cited] or content.code_refs
    here = [ref for ref in refs if _means(ref, change.path)]
    found = [code.definition(change.path, ref.symbol) for ref in here]
    is_about_others = not here and any(ref.symbol for ref in refs)
    is_about_the_file = not is_about_others and not (found and all(found))
    if is_about_the_file or source_paths.covers(content.meta.get("paths"), change.path):
        return max(change.added[0].start, 1)
    lines = (line for run in change.added for line in run or [run.start])
    return next((at for at in lines if any(one and one.overlaps(at, at) for one in found)), None)


def _means(ref: CodeRef, path: str) -> bool:
    return f"/{path}".endswith(f"/{ref.path}")

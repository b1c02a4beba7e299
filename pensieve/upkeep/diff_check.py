"""`check --since` and `--staged`: checking changed lines against the notes about their files."""

from collections.abc import Iterator

from pensieve import deps
from pensieve.bank import git
from pensieve.bank.note import CodeRef
from pensieve.code import changed_lines, concerns, declared
from pensieve.code.changed_lines import FileChange
from pensieve.code.citing import Citing
from pensieve.code.lookup import code_of
from pensieve.deps import citations
from pensieve.errors import InputError
from pensieve.search.view import View
from pensieve.select.hit import Hit
from pensieve.text.sentences import shorten
from pensieve.upkeep import forbidden
from pensieve.upkeep.findings import INFO, Finding, of_doubt

_QUOTED_CHARS = 240


def findings(view: View, since: str | None, *, staged: bool) -> list[Finding]:
    tree = code_of(view).tree
    base = git.commit(tree.top, since) if since is not None and tree.is_in_git else None
    if since is not None and base is None:
        raise InputError(f"git knows no commit {since!r} here. In a shallow clone, fetch it first.")
    if not tree.is_in_git:  # Only the bank is a repository.
        return []
    if base and git.commit(tree.top, "HEAD"):  # What only the other branch did is no change here.
        base = git.line(tree.top, "merge-base", base, "HEAD", may_say_no=True) or base
    changes = changed_lines.since(tree, base, staged=staged)
    bank = f"{view.bank.project_path('')}/"
    sources = [change for change in changes if not change.path.startswith(("../", bank))]
    found = [
        one for maxim in view.notes(["maxim"]) for one in forbidden.added(view, maxim, sources)
    ]
    broken = {(one.id, one.path) for one in found}
    for change in sources:
        found += (one for one in _applying(view, change) if (one.id, one.path) not in broken)
    if base:
        changed = {change.path for change in changes}
        for note in view.citing_code():
            anchors = citations.anchors_since(view, note, changed, base, str(since))
            doubts = deps.distinct(deps.doubts_of(view, anchors))
            found += (of_doubt(view, note, doubt) for doubt in doubts)
    return found


def _applying(view: View, change: FileChange) -> Iterator[Finding]:
    """Yield one notice, on a changed line, for each maxim or pitfall about a changed file."""
    told = set()
    for concern in concerns.by_path(view, change.path, exact=True) if change.added else ():
        note = concern.note
        is_a_rule = concern.via in (concerns.MAXIM, concerns.PITFALL) and not note.label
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
    if is_about_the_file or declared.covers(content.meta.get("paths"), change.path):
        return max(change.added[0].start, 1)
    lines = (line for run in change.added for line in run or [run.start])
    return next((at for at in lines if any(one and one.overlaps(at, at) for one in found)), None)


def _means(ref: CodeRef, path: str) -> bool:
    return f"/{path}".endswith(f"/{ref.path}")

"""`check`: find stale notes and models and broken citations. It is offline and changes nothing."""

from collections.abc import Iterator
from contextlib import nullcontext, suppress
from itertools import chain

from pensieve import deps
from pensieve.answer.routes import store, table, wrong
from pensieve.bank import files, git
from pensieve.bank.meanings import NEW_EVIDENCE, STALE_NOTE, UNSURE
from pensieve.bank.note import MODEL, Content, Note, id_of
from pensieve.code.changed_lines import FileChange
from pensieve.code.citing import Citing
from pensieve.code.lookup import code_of
from pensieve.code.tree import StagedTree
from pensieve.deps import Doubt, actions, remedies
from pensieve.deps.citations import Pinned, find_all
from pensieve.errors import PensieveError
from pensieve.formats import conflicts
from pensieve.models import confirming
from pensieve.models.staleness import Freshness
from pensieve.models.states import PENDING
from pensieve.record import Record
from pensieve.search.audience import Audience
from pensieve.search.view import View
from pensieve.text.escape import one_line
from pensieve.upkeep import diff_check, survey
from pensieve.upkeep.diff_check import Diff
from pensieve.upkeep.findings import ERROR, INFO, Finding, finding, of_doubt, on_file
from pensieve.upkeep.staged import committed_view, staged_view
from pensieve.upkeep.survey import Standing

_ON_THE_BASE = "Not from this change: "


class _Cause(Record):
    """A reason for a finding, for which a change may be blamed. It is alike in every commit."""

    kind: str
    owner: str  # A note's id, or for a pin its hash, which stays when the note moves.
    fault: str  # A doubt's target, or else a message.


_Caused = tuple[Finding, set[_Cause]]


class Report(Record):
    findings: list[Finding]
    notices: list[str]  # What could not be checked.
    hints: list[str]  # How to settle the problems.

    @property
    def passed(self) -> bool:
        return all(finding.severity == INFO for finding in self.findings)


def check(view: View, *, staged: bool = False, since: str | None = None) -> Report:
    try:
        with staged_view(view) if staged else nullcontext(view) as judged:
            if staged:
                code_of(judged, StagedTree(view.bank))
            findings, notices = _found(judged, since, staged)
            report = Report(findings, notices, _hints(view, findings))
            if judged is not view and not report.passed:
                folder = view.bank.shown_path(view.bank.project_path("")) or "."
                advice = f"If you have settled these, `git add {folder}` and commit again."
                report.notices.append(
                    f"Changes to the notes that are not staged do not count. {advice}"
                )
            return report
    except git.GitError as error:
        raise git.GitError(f"Could not check: {error}") from None


def _hints(view: View, findings: list[Finding]) -> list[str]:
    failing = {one.kind for one in findings if one.severity != INFO}
    of_rules = [diff_check.HOW_TO_WAIVE] if diff_check.RULE_BROKEN in failing else []
    return remedies.hints(view, failing) + of_rules


def _found(view: View, since: str | None, staged: bool) -> tuple[list[Finding], list[str]]:
    """Return the findings, problems first, and the notices."""
    ignored, code = view.bank.config.check_ignore, code_of(view)
    notices: list[str] = []
    if since is None and not staged:
        findings = [one for one, _ in _caused(view, Diff())]
    else:
        diff = diff_check.read(code.tree, since, staged=staged)
        notices += diff.notices
        findings = [*_blamed(view, diff, notices), *diff_check.findings(view, diff)]
    notices += _limits(view)
    if failure := code.failure or code.removals.failure:
        message = f"could not check all of the code that notes cite. {failure}"
        findings.append(on_file(view, "not_checked", "", message))
    kept = [finding for finding in dict.fromkeys(findings) if finding.kind not in ignored]
    return sorted(kept, key=lambda f: (f.severity == INFO, f.path, f.line)), notices


def _caused(view: View, diff: Diff, notes: list[Note] | None = None) -> Iterator[_Caused]:
    """Yield all that is wrong with a bank. If `notes` are given, only their code is checked."""
    for one in (*_files(view), *dead_routes(view), *come_back(view), *not_shareable(view)):
        yield one, {_Cause(one.kind, one.id, one.message)}
    changes = {change.path: change for change in diff.changes}
    by_type = survey.of_notes(view, notes), survey.of_models(view), survey.of_observations(view)
    for standing in chain(*by_type):
        if standing.freshness and not standing.freshness.is_fresh:
            yield _of_model(view, standing.freshness)
        yield from (_of_doubt(standing, doubt, changes) for doubt in standing.doubts)


def _blamed(view: View, diff: Diff, notices: list[str]) -> Iterator[Finding]:
    """Yield the bank's findings. Those for which the change is not to blame are only notices."""
    found = list(_caused(view, diff))
    new = {cause for one, causes in found if one.severity != INFO for cause in causes}
    for base in diff.bases if new else ():
        try:
            new -= _already_there(view, base, new)
        except PensieveError as error:
            notices.append(f"What was stale before this change counts too. {error}")
    for one, causes in found:
        if one.severity == INFO or causes & new:
            yield one
        else:
            message = _ON_THE_BASE + one.message if causes else one.message
            yield one._replace(severity=INFO, message=message, code_path="", code_line=0)


def _already_there(view: View, commit: str, causes: set[_Cause]) -> set[_Cause]:
    """Return those of the causes that failed the check in an earlier commit too."""
    owners, cited = {cause.owner for cause in causes}, {cause.fault for cause in causes}
    with committed_view(view, commit) as past:
        notes = [  # Only their code need be parsed.
            note
            for note in deps.anchored(past)
            if note.id in owners
            or any(ref.citation in cited for ref in past.content(note).code_refs)
        ]
        failing = (own for one, own in _caused(past, Diff(), notes) if one.severity != INFO)
        return causes.intersection(chain.from_iterable(failing))


def file_problems(view: View, *kinds: str, severity: str = ERROR) -> Iterator[Finding]:
    """Yield the problems found while indexing. With a scope filter, only for notes in scope."""
    visible = view.under(view.scope, retired=True)
    for problem in view.problems(*kinds):
        name, path = id_of(problem.path), view.bank.project_path(problem.path)
        if not view.scope.filters or visible.get(name):
            yield Finding(problem.kind, name, path, max(problem.line, 1), severity, problem.message)


def dead_routes(view: View) -> Iterator[Finding]:
    path = view.bank.project_path(store.FILE)
    for row in store.listed(view):
        route = row.route
        if not (row.doubt and row.is_broken) or route.file != store.FILE or route.doubtful:
            continue
        fault = f"leads to {route.entry}, which {row.doubt.message}"
        mend = "Edit or remove the row."
        if route.learned:
            mend = f"`{actions.SWEEP.command(view)}` removes the row."
        message = f"the route “{', '.join(route.keywords)}” {fault}. {mend}"
        yield Finding("dead_route", route.entry, path, route.line, ERROR, message)


def come_back(view: View) -> Iterator[Finding]:
    """Yield a finding for each forgotten note or removed route that a merge has brought back."""
    if not view.tombstones:
        return
    from pensieve.upkeep import forget

    message = f"holds what was forgotten or removed. Run `{actions.SWEEP.command(view)}`."
    shown = {store.FILE, wrong.FILE, *(note.path for note in deps.came_back(view))}
    for name in forget.returned(view):
        if not view.scope.filters or name in shown or view.get(id_of(name)):
            yield Finding("came_back", id_of(name), view.bank.project_path(name), 1, ERROR, message)
    for route in table.parse(view.bank.read(store.FILE).text):
        if not route.learned and store.is_removed(view, route) and not view.scope.filters:
            message = (
                f"the route “{', '.join(route.keywords)}” was removed, so it is not served. "
                "Delete the row, or add it again with `route add`."
            )
            path = view.bank.project_path(store.FILE)
            yield Finding("came_back", route.entry, path, route.line, ERROR, message)


def not_shareable(view: View) -> Iterator[Finding]:
    """Yield the models and learned routes that quote a note which git ignores or does not track."""
    quoting = [(note.path, 1, note.id, list(view.sources(note))) for note in view.notes([MODEL])]
    rows = (row for row in store.load(view) if row.learned and row.file == store.FILE)
    quoting += ((store.FILE, row.line, row.entry, [row.entry]) for row in rows)
    for name, line, own_id, source_ids in quoting:
        with suppress(git.GitError):  # Other findings say that git failed.
            notes = view.each(source_ids)
            if reason := Audience.of_bank_file(view, name).refusal(notes):
                words = ["route", "remove"] if name == store.FILE else ["model", "delete"]
                message = (
                    f"is to be committed and quotes a note, but {reason}. "
                    f"Add that file to git, or run `{view.command(*words, own_id)}`."
                )
                path = view.bank.project_path(name)
                yield Finding("not_shareable", own_id, path, line, ERROR, message)


def _files(view: View) -> Iterator[Finding]:
    yield from file_problems(view, "unreadable", "merge_conflict")
    try:
        if line := conflicts.first_line(view.bank.read(store.FILE).text):
            message = "has merge-conflict markers. Keep both sides' rows."
            yield on_file(view, "merge_conflict", store.FILE, message, line=line)
    except files.Unreadable as error:
        yield on_file(view, "unreadable", store.FILE, error.reason, line=error.line)


def _of_model(view: View, freshness: Freshness) -> _Caused:
    model, message = freshness.model, str(freshness)
    if model.definition:
        message += f". Run `{freshness.advice()}`"
    if confirming.is_advised(freshness):
        message += f", or if it still holds, `{actions.confirm(model.note.id).command(view)}`"
    one = finding(view, f"{freshness.state}_model", model.note, 1, f"{message}.")
    faults = [doubt.message for doubt in freshness.doubts if _is_a_fault(doubt)]
    faults += [PENDING] if freshness.state == PENDING else []
    return one, {_Cause(one.kind, one.id, fault) for fault in faults}


def _is_a_fault(doubt: Doubt) -> bool:
    """Whether what a model rests on has changed. An unchanged, stale model answers for itself."""
    return doubt.state != UNSURE and doubt.meaning.name != NEW_EVIDENCE


def _of_doubt(standing: Standing, doubt: Doubt, changes: dict[str, FileChange]) -> _Caused:
    view, note = standing.view, standing.note
    if isinstance(doubt.anchor, Pinned) and doubt.meaning.name == STALE_NOTE:
        path, line = _changed_code(view, doubt.anchor, changes)
        one = of_doubt(view, note, doubt, _in_doubt(view, note, doubt, standing.doubts))
        one = one._replace(code_path=path, code_line=line)
    else:
        one = of_doubt(view, note, doubt)
    return one, {_Cause(one.kind, doubt.was or note.id, doubt.target)}


def _in_doubt(view: View, note: Note, doubt: Doubt, doubts: list[Doubt]) -> str:
    """Quote the statements in a doubt's passage, and those that no other doubt will quote."""
    starts = [passage.line for passage in view.content(note).passages]

    def passage_of(one: Doubt) -> int:
        return max((start for start in starts if start <= one.line), default=0)

    first, *later = [passage_of(one) for one in doubts if one.message == doubt.message]
    quotes = [
        f"“{one_line(said.text)}”"
        for said in Citing.of(view, note).at_stake(doubt.target)
        if (said.line if said.line in later else first) == passage_of(doubt)
    ]
    return f"In doubt: {' '.join(quotes)}" if quotes else ""


def _changed_code(view: View, anchor: Pinned, changes: dict[str, FileChange]) -> tuple[str, int]:
    """Return the file and line at which a definition changed, or else at which it starts."""
    now, tree = find_all(view, anchor.group)[anchor.pin], code_of(view).tree
    line = None
    if now.file in changes and tree.exists(now.file):
        line = changes[now.file].line_changing(tree, anchor.pin.name, now.definition)
    if line is None and now.definition:
        line = now.definition.spans[0][0]
    return (now.file, line) if line else ("", 0)


def _limits(view: View) -> list[str]:
    """Return notices on why unpinned citations cannot be fully checked in this checkout."""
    code = code_of(view)
    contents = map(view.content, view.citing_code())
    if "code_drift" in view.bank.config.check_ignore or not any(map(_has_unpinned, contents)):
        return []
    try:
        return code.removals.limits()
    except git.GitError as error:
        code.failure = str(error)
        return []


def _has_unpinned(content: Content) -> bool:
    pinned = {name for pin in content.pins for name in (pin.citation, pin.path)}
    return any(ref.citation not in pinned for ref in content.code_refs)

"""`check`: the gate. It is offline and changes nothing."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from pensieve.bank import claims, conflicts, files, verdict
from pensieve.bank.folder import Bank, git_root
from pensieve.bank.note import MODEL, OBSERVATION, Note, id_of
from pensieve.bank.scope import EVERYTHING
from pensieve.errors import InputError
from pensieve.models import model as models
from pensieve.models import reading
from pensieve.routes import store
from pensieve.search import index
from pensieve.search.view import View
from pensieve.text.sentences import shorten
from pensieve.upkeep import git
from pensieve.upkeep.drift import Code

ERROR, WARNING, INFO = "error", "warning", "info"


@dataclass(frozen=True)
class Finding:
    kind: str
    id: str
    path: str  # From the project's root.
    line: int
    severity: str
    message: str


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    notices: list[str]  # What could not be checked.

    @property
    def passed(self) -> bool:
        return all(finding.severity == INFO for finding in self.findings)


def check(view: View, *, staged: bool = False, since: str | None = None) -> Report:
    code = Code(view.bank, staged=staged)
    with _staged_view(view) if staged else nullcontext(view) as judged:
        refs = judged.code_refs()
        findings = [
            *_files(judged),
            *_models(judged),
            *dead_routes(judged),
            *_citations(judged),
            *_drift(judged, code),
        ]
        findings += _changed_since(judged, code, since, staged) if since is not None else []
        kept = [
            finding
            for finding in dict.fromkeys(findings)
            if finding.kind not in judged.bank.config.check_ignore
        ]
        wants_drift = refs and "code_drift" not in judged.bank.config.check_ignore
    return Report(
        sorted(kept, key=lambda f: (f.severity == INFO, f.path, f.line)),
        code.limits() if wants_drift else [],
    )


def finding(
    view: View, kind: str, note: Note, line: int, message: str, severity: str = ERROR
) -> Finding:
    return Finding(kind, note.id, view.bank.project_path(note.path), line, severity, message)


def file_problems(view: View, *kinds: str, severity: str = ERROR) -> Iterator[Finding]:
    """Faults found while indexing. Under a filter, only those of notes that pass it."""
    visible = view.under(view.scope, retired=True)
    for path, kind, line, message in view.problems(*kinds):
        if not view.scope.filters or visible.get(id_of(path)):
            yield Finding(
                kind, id_of(path), view.bank.project_path(path), max(line, 1), severity, message
            )


def dead_routes(view: View) -> Iterator[Finding]:
    path = view.bank.project_path(store.FILE)
    for route, state, _ in store.listed(view):
        if state != store.LIVE and route.file == store.FILE:
            fault = {store.GONE: "does not exist", store.RETIRED: "is retired"}.get(
                state, "no longer says its one-liner"
            )
            mend = (
                "`pensieve doctor --fix` removes the row."
                if route.learned
                else "Edit or remove the row."
            )
            message = f"the route “{', '.join(route.keywords)}” leads to {route.entry}, which {fault}. {mend}"
            yield Finding("dead_route", route.entry, path, route.line, ERROR, message)


def _files(view: View) -> Iterator[Finding]:
    yield from file_problems(view, "unreadable", "merge_conflict")
    path = view.bank.project_path(store.FILE)
    try:
        if line := conflicts.first_line(view.bank.read(store.FILE).text):
            yield Finding(
                "merge_conflict",
                "MEMORY",
                path,
                line,
                ERROR,
                "has merge-conflict markers. Keep both sides' rows.",
            )
    except files.Unreadable as error:
        yield Finding("unreadable", "MEMORY", path, max(error.line, 1), ERROR, error.reason)


def _models(view: View) -> Iterator[Finding]:
    for model in models.load_all(view):
        state, reasons = reading.judged(view, model)
        if state != verdict.FRESH:
            force = " --force" * bool(model.fault or model.hand_edited)
            mend = f" Run `pensieve model refresh {model.id}{force}`." * bool(model.definition)
            yield finding(
                view, f"{state}_model", model.note, 1, f"{verdict.describe(state, reasons)}.{mend}"
            )


def _citations(view: View) -> Iterator[Finding]:
    outdated = [note for note in view.withheld() if note.type == OBSERVATION]
    for note in outdated:
        yield finding(
            view,
            "broken_citation",
            note,
            1,
            "rests on a fact that changed. Run `pensieve consolidate`.",
        )
    everything = view.under(EVERYTHING, retired=True)
    for note in view.notes([MODEL, OBSERVATION]):
        content = view.content(note)
        for passage, claim in zip(content.passages, claims.read(content.body), strict=False):
            for name, quote in claim.citations:
                source = everything.get(name)
                if source is None or not view.content(source).says(quote):
                    fault = "no longer says that" if source else "is gone"
                    message = f"quotes “{shorten(quote, 50)}” from {name}, which {fault}."
                    yield finding(view, "broken_citation", note, passage.line, message)


def _drift(view: View, code: Code) -> Iterator[Finding]:
    for note, ref in view.code_refs():
        if fault := code.drift(ref):
            yield finding(view, "code_drift", note, ref.line, f"{fault}.")


def _changed_since(view: View, code: Code, revision: str, staged: bool) -> Iterator[Finding]:
    base = git.commit(code.top, revision)
    if base is None:
        raise InputError(
            f"git knows no commit {revision!r} here. In a shallow clone, fetch it first."
        )
    changed = set(git.names(code.top, "diff", "--name-only", *["--cached"] * staged, base, "--"))
    told = set()
    for note, ref in view.code_refs():
        for path in changed.intersection(code.locate(ref.path)):
            if (note.id, path) not in told:
                told.add((note.id, path))
                yield finding(
                    view,
                    "code_changed",
                    note,
                    ref.line,
                    f"cites {path}, changed since {revision}.",
                    INFO,
                )


@contextmanager
def _staged_view(view: View) -> Iterator[View]:
    """The bank as the next commit would have it, written out to a temporary folder."""
    top = git_root(view.bank.root)
    if top is None:
        raise InputError(f"--staged needs git, and {view.bank.root} is not in a repository.")
    inside = view.bank.root.relative_to(top)
    prefix = "".join(f"{part}/" for part in inside.parts)
    # Entries with a stage other than 0 are unresolved conflicts, which git itself will not commit.
    staged = [
        entry.partition("\t")[2]
        for entry in git.names(top, "ls-files", "--stage")
        if " 0\t" in entry[:70]
    ]
    with tempfile.TemporaryDirectory() as scratch:

        def export(paths: list[str]) -> None:
            listing = b"\0".join(map(os.fsencode, paths))
            git.run(
                top,
                "checkout-index",
                f"--prefix={Path(scratch).as_posix()}/",
                "-z",
                "--stdin",
                stdin=listing,
            )

        Path(scratch, ".git").mkdir()
        Path(scratch, inside).mkdir(parents=True, exist_ok=True)
        export(
            [
                path
                for path in staged
                if path.startswith(prefix) and path.lower().endswith((".md", "config.toml"))
            ]
        )
        bank = Bank(Path(scratch, inside), view.bank.listener)
        if bank.config.include:
            export(
                [
                    path
                    for path in staged
                    if not path.startswith(prefix) and path.lower().endswith(".md")
                ]
            )
        with closing(index.private_copy(bank, like=view.bank)) as db:
            yield View(bank, db, view.scope)

"""`doctor`: diagnosing a bank's structure and set-up, and making the few safe repairs."""

import difflib
import json
import re
from collections import defaultdict
from collections.abc import Iterator

from pensieve import deps
from pensieve.answer.routes import store, table
from pensieve.bank import files, git
from pensieve.bank.gate import is_inside
from pensieve.bank.location import OLD_STORES
from pensieve.bank.meanings import DAMAGED
from pensieve.bank.note import ENTRY_TYPES, OBSERVATION, SLOW, Note
from pensieve.engines import registry, tokens
from pensieve.engines.choice import choose
from pensieve.errors import PensieveError
from pensieve.formats import frontmatter
from pensieve.install.hook_places import HookPlaces
from pensieve.notes import entries
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.upkeep import broken_links, forget, project_docs
from pensieve.upkeep.check import come_back, dead_routes, file_problems
from pensieve.upkeep.findings import INFO, WARNING, Finding, finding, of_doubt, on_file

_CONFIG = "config.toml"
_SWEPT = "takes out what was forgotten or removed, and came back in a merge."


class FileRepair(Record):
    path: str
    diff: str


class Diagnosis(Record):
    findings: list[Finding]
    engine: str
    token_counter: str
    repairs: list[FileRepair]  # Made, or with a dry run only shown.
    probe: str | None = None  # Whether the engine answers, if it was asked.

    @property
    def passed(self) -> bool:
        return all(finding.severity == INFO for finding in self.findings)


def diagnose(view: View, repairs: list[FileRepair], *, probe: bool = False) -> Diagnosis:
    findings = [
        *file_problems(view, "unreadable", "merge_conflict", "unreadable_tags"),
        *file_problems(view, "invalid_yaml", "unreadable_date", "ambiguous_tags", severity=WARNING),
        *project_docs.findings(view),
        *broken_links.findings(view),
        *_damaged_pins(view),
        *_twins(view),
        *_tag_case(view),
        *dead_routes(view),
        *come_back(view),
        *_routing(view),
        *_hooks(view),
        *_housekeeping(view),
    ]
    choice, answer = choose(view.bank), None
    if probe:
        try:
            answer = registry.probe(choice.name, view.bank)
        except PensieveError as error:
            answer = str(error)
            findings.append(on_file(view, "engine_silent", _CONFIG, answer, WARNING))
    return Diagnosis(findings, choice.name, tokens.counter_name(), repairs, answer)


def repair(view: View, *, dry_run: bool) -> list[FileRepair]:
    """Quote invalid YAML values, drop dead learned routes, and remove forgotten text again."""
    planned = {}
    swept = list(map(view.bank.project_path, forget.returned(view)))
    if swept and not dry_run:
        forget.sweep(view)
    for problem in file_problems(view, "invalid_yaml"):
        note = view.under(view.scope, retired=True).get(problem.id)
        # Another note may have the same id, and a symlink may point to a project file.
        is_it = note and view.bank.project_path(note.path) == problem.path
        if note and is_it and is_inside(view.bank.path(note.path), view.bank.root):
            planned[note.path] = _quoted(view.bank.read(note.path).raw, note.path)
    dead = (row.route for row in store.listed(view) if row.is_broken)
    if lines := {route.line for route in dead if route.learned and route.file == store.FILE}:
        planned[store.FILE] = table.without(view.bank.read(store.FILE).raw, lines)
    done = [FileRepair(path, f"# {path}: {_SWEPT}") for path in swept]
    for name, raw in planned.items():
        stored, path = view.bank.read(name), view.bank.project_path(name)
        if raw != stored.raw:
            old, new = stored.raw.splitlines(), raw.splitlines()
            diff = difflib.unified_diff(old, new, f"a/{path}", f"b/{path}", n=0, lineterm="")
            done.append(FileRepair(path, "\n".join(diff)))
            if not dry_run:
                view.bank.rewrite(name, raw)
    return done


def _quoted(raw: str, name: str) -> str:
    """Return the file with invalid one-line YAML values quoted, unless that changes a value."""
    parts = frontmatter.split(raw)
    lines = []
    for line in files.split_lines(parts.header):
        text = line.rstrip()
        match = re.fullmatch(r"([\w-]+:[ \t]+)(.*)", text, re.DOTALL)
        if match and frontmatter.read(parts._replace(header=line), name).error:
            line = match[1] + json.dumps(match[2], ensure_ascii=False) + line[len(text) :]
        lines.append(line)
    mended = parts._replace(header="".join(lines))
    before, after = (
        frontmatter.read(p._replace(header=files.normalise(p.header)), name)
        for p in (parts, mended)
    )
    return mended.joined() if not after.error and after.values == before.values else raw


def _damaged_pins(view: View) -> Iterator[Finding]:
    for note in deps.anchored(view, with_versions=True):
        for doubt in deps.distinct(deps.doubts(view, note)):
            if doubt.state == DAMAGED:
                yield of_doubt(view, note, doubt)


def _twins(view: View) -> Iterator[Finding]:
    for note in view.withheld():
        other = view.under(view.scope, retired=True).get(note.id)
        if other or note.type != OBSERVATION:
            twin = other.path if other else "another note"
            message = f"has the same id as {twin}, which hides it. Merge or rename one."
            yield finding(view, "twin_id", note, 1, message)


def _tag_case(view: View) -> Iterator[Finding]:
    spellings: dict[str, dict[str, list[Note]]] = defaultdict(dict)
    for note in view.notes():
        for tag in note.tags or ():
            spellings[tag.casefold()].setdefault(tag, []).append(note)
    for users in spellings.values():
        usual, *others = sorted(users, key=lambda tag: (-len(users[tag]), tag.swapcase()))
        for tag in others:
            message = f"has the tag {tag!r}, and other notes {usual!r}. A filter tells them apart."
            yield finding(view, "tag_case", users[tag][0], 1, message, WARNING)


def _routing(view: View) -> Iterator[Finding]:
    routed = {row.note.id for row in store.listed(view) if row.note}
    for note in view.notes([SLOW]):
        if note.id not in routed:
            command = view.bank.command("route", "add", "KEYWORDS", note.id)
            message = f"no route leads here. Delete it, or run `{command}`."
            yield finding(view, "orphaned_slow_note", note, 1, message, WARNING)
    try:
        if not table.fits(view.bank.read(store.FILE).raw):
            limits = f"{table.MAX_LINES} lines or {table.MAX_CHARS:,} characters"
            message = f"is past {limits}; Claude Code ignores the rest."
            yield on_file(view, "oversized_memory", store.FILE, message, WARNING)
    except files.Unreadable as error:
        yield on_file(view, "unreadable", store.FILE, error.reason, WARNING)


def _hooks(view: View) -> Iterator[Finding]:
    top = git.git_root(view.bank.project)
    try:
        if top and HookPlaces(top).is_lost(view.bank.root.relative_to(top).as_posix()):
            message = (
                "had git hooks, but a commit no longer runs the check: the pre-commit hook was "
                "replaced or switched off. Run `pensieve install git` again, or `uninstall git`."
            )
            yield on_file(view, "lost_hook", "", message, WARNING)
    except git.GitError as error:
        yield on_file(view, "not_checked", "", f"could not check the hooks. {error}", WARNING)


def _housekeeping(view: View) -> Iterator[Finding]:
    for note in view.notes(ENTRY_TYPES):
        if entries.info(note).due:
            message = f"has been short-term since {note.date or 'an unknown day'}."
            yield finding(view, "due_for_review", note, 1, message, INFO)
    for older in OLD_STORES:
        if (view.bank.project / older / "maxims").is_dir():
            message = "is an older store. `pensieve migrate` copies its notes in."
            yield Finding("old_store", "", older, 1, INFO, message)

"""The changes that `review --fix` makes. The caller holds the write lock."""

from collections.abc import Iterator

from pensieve import deps
from pensieve.bank import files
from pensieve.bank.note import MODEL, Note, id_of
from pensieve.code.citing import cited_in
from pensieve.code.resolving import is_pinnable
from pensieve.errors import InputError
from pensieve.models import amending, staleness
from pensieve.models import model as models
from pensieve.notes import mending
from pensieve.notes.pinning import Pinner
from pensieve.search.view import View
from pensieve.upkeep.review.cases import CORRECTED, UNSURE, Case, Repair


def merge_pins(view: View, *, dry_run: bool) -> Iterator[Repair]:
    """Resolve each merge conflict that is only in a note's pins."""
    for problem in view.problems("merge_conflict"):
        note = view.get(id_of(problem.path))
        if note and is_pinnable(note):
            stored = view.bank.read(problem.path).raw
            raw = mending.with_pins_merged(view, problem.path, stored)
            if raw != stored:
                if not dry_run:
                    view.bank.rewrite(problem.path, raw)
                yield Repair(note.id, "merged")


def follow_moves(view: View, notes: list[Note], *, dry_run: bool) -> Iterator[Repair]:
    """Rewrite the citations of code that was moved or renamed, and is unchanged."""
    for note in notes:
        try:
            raw, moved = mending.followed(view, note, view.bank.read(note.path).raw)
            if moved and not dry_run:
                view.bank.rewrite(note.path, raw)
        except InputError as error:  # One note that cannot be written does not hold up the rest.
            view.bank.warn(f"{note.id} was left as it is. {error}")
            continue
        yield from (Repair(note.id, "followed", old, new) for old, new in moved.items())


def editable_notes(view: View) -> list[Note]:
    """Return the entries that cite code, and have no merge conflict."""
    return [note for note in deps.anchored(view) if is_pinnable(note) and not view.conflict(note)]


def settle(view: View, case: Case, verdicts: list[Repair], *, dry_run: bool) -> list[Repair]:
    """Write a note's corrections, and renew its pins if nothing is unsure. Return what was done."""
    if not case.is_as_put(view):
        return [Repair(case.note.id, UNSURE, why="It or its code changed while it was being read.")]
    note = view.require(case.note.id)
    if note.type == MODEL:
        return _settle_model(view, case, verdicts, dry_run=dry_run)
    stored = view.bank.read(note.path)
    raw, done = _corrected(note, stored.raw, verdicts)
    raw, pinning = Pinner(view).pin_judged(note.path, raw, view.content(note))
    left = deps.doubts_left(view, note, files.normalise(raw))
    at_issue = cited_in("\n".join(one.new for one in done)) | {one.target for one in case.doubts}
    faults = [f"It still {doubt.message}." for doubt in left if doubt.target in at_issue]
    faults += (
        f"{one.citation}: {one.reason}." for one in pinning.unresolved if one.citation in at_issue
    )
    if faults or any(one.outcome == UNSURE for one in done):
        raw, done = _corrected(note, stored.raw, list(map(_keeping_citations, verdicts)))
        done += (Repair(note.id, UNSURE, why=fault) for fault in faults)
    if not dry_run:
        view.bank.rewrite(note.path, raw)
    return done


def _settle_model(view: View, case: Case, verdicts: list[Repair], *, dry_run: bool) -> list[Repair]:
    """Write each claim that holds or was corrected, with quotes of the new code."""
    model, changes, done = models.load(view, case.note), {}, []
    at_issue = staleness.of(view, model).lost_quotes()
    for (claim, lost), verdict in zip(at_issue.items(), verdicts, strict=True):
        new = amending.requoted(view, claim)
        if verdict.quotes:
            kept = [one for one in claim.citations if all(one != old.citation for old in lost)]
            new = claim._replace(text=verdict.new, citations=(*kept, *verdict.quotes))
        if verdict.outcome != UNSURE and (problem := amending.obstacle(view, model, {claim: new})):
            verdict = verdict._replace(outcome=UNSURE, why=problem)
        if verdict.outcome != UNSURE:
            changes[claim] = new
        done.append(verdict)
    if changes and not dry_run:
        amending.write(view, model, changes)
    return done


def _keeping_citations(verdict: Repair) -> Repair:
    """Hold back a correction that changes a citation, since the doubt would go with that."""
    if verdict.outcome == CORRECTED and cited_in(verdict.old) != cited_in(verdict.new):
        return verdict._replace(outcome=UNSURE, why="It waits until the rest is settled.")
    return verdict


def _corrected(note: Note, raw: str, verdicts: list[Repair]) -> tuple[str, list[Repair]]:
    """Return the text with each correction, and the verdicts. One with no place becomes unsure."""
    done = []
    for verdict in verdicts:
        try:
            if verdict.outcome == CORRECTED:
                raw = mending.replaced(note.path, raw, verdict.old, verdict.new)
            done.append(verdict)
        except InputError as error:
            done.append(verdict._replace(outcome=UNSURE, why=str(error)))
    return raw, done

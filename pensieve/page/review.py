"""The page's review screen: the items of `review`, with their evidence as HTML."""

from pensieve import deps
from pensieve.bank.meanings import wording_of
from pensieve.bank.note import Note
from pensieve.page import code, difference, markdown
from pensieve.page.links import Links, Targets
from pensieve.record import Record
from pensieve.search.audience import Audience
from pensieve.upkeep.review import evidence, items
from pensieve.upkeep.review.evidence import Evidence


class ShownEvidence(Record):
    note: str | None  # The id of the note that `html` is from.
    place: str  # Its file and line.
    html: str
    why: str
    citation: str
    change: str  # HTML: the diff of the cited code, or else its present text.


class ShownItem(Record):
    kind: str
    id: str
    why: str
    evidence: list[ShownEvidence]
    commands: list[str]
    label: str  # Of a note's doubts.


def listed(targets: Targets) -> list[ShownItem]:
    """Return what `pensieve review` lists. It leaves out retired notes, which the page holds."""
    view = targets.view.under(targets.view.scope, retired=False)
    found = []
    for item in items.review(view, Audience.of_page(view)).items:
        shown = [_shown(targets, one) for one in item.evidence]
        label = wording_of([item.why]).label
        found.append(ShownItem(item.kind, item.id, item.why, shown, item.commands, label))
    return found


def guesses(targets: Targets, note: Note) -> list[ShownEvidence]:
    """Return a note's doubts about code that are too uncertain for `review` to list."""
    view = targets.view
    doubts = [] if note.retired else deps.distinct(deps.doubts(view, note))
    unsure = [doubt for doubt in doubts if not doubt.outdates]
    found = evidence.of_note(view, note, unsure, Audience.of_page(view)) if unsure else []
    return [_shown(targets, one) for one in found]


def _shown(targets: Targets, one: Evidence) -> ShownEvidence:
    note = targets.by_file.get(one.path)
    change = ""
    if one.diff:
        change = difference.of_code(one.diff)
    elif one.code:
        language = one.citation.partition("::")[0].rpartition(".")[2]
        change = code.to_html(one.code, f"{language} [As it is now. Git lacks the earlier text.]")
    return ShownEvidence(
        note=note.id if note else None,
        place=f"{one.path}:{one.line}" if one.line > 1 else one.path,
        html=markdown.to_html(one.text, Links(targets, note)),
        why=one.why,
        citation=one.citation,
        change=change,
    )

"""The evidence for a doubt: what its owner says, beside what became of that."""

from collections.abc import Iterator
from functools import partial

from pensieve import deps
from pensieve.bank.meanings import GONE
from pensieve.bank.note import FACT_TYPES, WAIVER, Note
from pensieve.code.citing import Citing, cited_in
from pensieve.code.quotes import path_of
from pensieve.deps import Doubt, moves, remedies, shown
from pensieve.models.staleness import Freshness
from pensieve.record import Record
from pensieve.search.anchor import Change
from pensieve.search.audience import Audience
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View

_PASSAGES_SHOWN = 12


class Evidence(Record):
    """A hit as `review` gives it out, beside what became of what it rests on."""

    text: str  # What a note says, or why a model is stale.
    path: str  # Of the note or model, from the project's root.
    line: int = 1
    citation: str = ""
    why: str = ""  # What became of the cited code.
    diff: str = ""
    code: str = ""  # The present code, where git does not have the old text.

    @classmethod
    def of(cls, hit: Hit, **what_changed: str) -> "Evidence":
        return cls(hit.text, hit.path, hit.line, **what_changed)

    @property
    def change(self) -> Change:
        return Change(self.diff, self.code)


def of_note(
    view: View,
    note: Note,
    doubts: list[Doubt],
    page: Audience | None = None,
    lines: int = deps.LONG,
) -> list[Evidence]:
    """Return the evidence for a note's doubts. Unless it is for a `page`, it counts as shown."""
    found = []
    for doubt in doubts:
        text = Citing.of(view, note).excerpt(doubt.target) or note.lead
        hit = Hit.saying(view, note, text, doubt.line)
        if moves.destination(view, doubt):  # It is unchanged, though a diff shows it deleted.
            change, advice = Change(), remedies.step(view, doubt)
        else:
            change, advice = doubt.anchor.change(view, lines, page=page), waiving(view, note, doubt)
        one = Evidence.of(hit, citation=doubt.target, why=_why(doubt, advice))
        found.append(one._replace(diff=change.diff, code=change.code))
    if page is None:
        shown.record(view.bank, note, doubts)
    return found


def waiving(view: View, note: Note, doubt: Doubt) -> str:
    """Return how a note can say that it means to cite code which is gone, or else ""."""
    content = view.content(note)
    is_cited = any(ref.line == doubt.line for ref in content.code_refs)
    if doubt.state != GONE or not is_cited or note.type in FACT_TYPES:
        return ""
    heading = content.body.lstrip().partition("\n")[0]
    title_line = content.code_refs[0].line if heading.startswith("# ") and cited_in(heading) else 0
    lines = sorted({one.line for one in deps.doubts(view, note) if one.target == doubt.target})
    places = ", ".join(
        f"line {at} (the title)" if at == title_line else f"line {at}" for at in lines
    )
    return f"If the note means that {doubt.target} is gone, end {places} with `{WAIVER}`."


def of_lines(view: View, note: Note, doubts: list[Doubt]) -> list[Evidence]:
    """Return the claims of a model or an observation that these doubts are about."""
    claims = {hit.line: hit for hit in Hit.all_in(view, note)}
    found = []
    for doubt in doubts:
        hit = claims.get(doubt.line) or Hit.saying(view, note, note.title)
        found.append(Evidence.of(hit, why=_why(doubt, remedies.step(view, doubt))))
    return found


def _why(doubt: Doubt, advice: str) -> str:
    return f"{doubt.message}. {advice}".rstrip().removesuffix(".")


def of_model(freshness: Freshness) -> Iterator[Evidence]:
    """Yield what changed under a model: the claims that lost their quote, and the new passages."""
    view, model = freshness.view, freshness.model
    saying = partial(Hit.saying, view, model.note)
    if model.definition is None or not model.refreshed_at:
        return
    lost = freshness.lost_quotes()
    for claim, quotes in lost.items():
        for quote in quotes:
            file, diff = path_of(quote.citation.id), quote.change(view, deps.LONG).diff
            why = f"quotes {file}, which {quote.fate(view)}"
            yield Evidence.of(saying(claim.text), citation=file, why=why, diff=diff)
    for claim, doubt in freshness.broken_claims().items():
        if claim not in lost:
            yield Evidence.of(saying(claim.text), why=doubt.message)
    for text, why in {doubt.was: doubt.message for doubt in freshness.of_facts}.items():
        yield Evidence.of(saying(text), why=why)
    changed = freshness.changed_passages()
    for hit in changed[:_PASSAGES_SHOWN]:
        yield Evidence.of(hit, why="is new or changed")
    if more := len(changed[_PASSAGES_SHOWN:]):
        yield Evidence.of(saying(f"And {more} more, which `model brief` has."))

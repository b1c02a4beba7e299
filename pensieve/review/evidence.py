"""The evidence for one doubt: what the note says, beside what became of the code."""

from collections.abc import Iterator
from difflib import get_close_matches

from pensieve import deps
from pensieve.bank.files import Unreadable
from pensieve.bank.git import GitError
from pensieve.bank.note import CODE, Note
from pensieve.claims import cited_text
from pensieve.claims.cited_text import Claim
from pensieve.code import quotes
from pensieve.code.citing import Citing
from pensieve.code.lookup import code_of
from pensieve.deps import Doubt, shown
from pensieve.models import staleness
from pensieve.models.model import Model
from pensieve.record import Record
from pensieve.reflect import checking
from pensieve.search.audience import Audience
from pensieve.search.view import View
from pensieve.text.secrets import masked

_PASSAGES_SHOWN = 12
_LEAST_LIKENESS = 0.75  # A line with less of a quote's characters is not shown as its new form.
_NO_LONGER_SAID = "has a claim that its source no longer bears out"


class Evidence(Record):
    text: str  # What a note says, or why a model is stale.
    path: str  # Of the note or model, from the project's root.
    line: int = 1
    citation: str = ""
    why: str = ""  # What became of the cited code.
    diff: str = ""
    code: str = ""  # The present code, where git does not have the old text.


def show(view: View, note: Note, doubts: list[Doubt]) -> list[Evidence]:
    """Return the evidence for a note's doubts, and record that the reader is shown it."""
    found = [of_doubt(view, note, doubt) for doubt in doubts]
    shown.record(view.bank, note, doubts)
    return found


def of_doubt(view: View, note: Note, doubt: Doubt, page: Audience | None = None) -> Evidence:
    statements = Citing.of(view, note).at_stake(doubt.target)
    text = "\n\n".join(dict.fromkeys(statement.text for statement in statements))
    change = doubt.anchor.change(view, deps.LONG, page=page)
    path = view.bank.project_path(note.path)
    return Evidence(
        text or note.lead, path, doubt.line, doubt.target, doubt.message, **vars(change)
    )


def of_model(view: View, model: Model) -> list[Evidence]:
    """What changed under a stale model: the claims that lost their quote, and the new passages."""
    if model.definition is None or not model.refreshed_at:
        return []
    path = view.bank.project_path(model.note.path)
    found = []
    for claim in broken_claims(view, model):
        in_code = list(_of_quoted_code(view, claim, path))
        found += in_code or [Evidence(claim.text, path, why=_NO_LONGER_SAID)]
    changed = staleness.changed_passages(view, model)
    for note, at in changed[:_PASSAGES_SHOWN]:
        passage, path = view.content(note).passages[at], view.bank.project_path(note.path)
        found.append(Evidence(passage.text, path, passage.line, why="is new or changed"))
    if changed[_PASSAGES_SHOWN:]:
        more = f"And {len(changed) - _PASSAGES_SHOWN} more, which `model brief` has."
        found.append(Evidence(more, view.bank.project_path(model.note.path)))
    return found


def _of_quoted_code(view: View, claim: Claim, model_path: str) -> Iterator[Evidence]:
    """Yield each quote that a source file no longer has, as a diff against its closest lines."""
    for citation in claim.citations:
        if citation.id.startswith(CODE) and (fault := quotes.fault(view, citation)):
            path, quoted = quotes.path_of(citation.id), citation.quote.split("\n")
            diff = [f"-{line.strip()}" for line in quoted]
            diff += (f"+{line}" for line in _closest_lines(view, path, quoted))
            why = f"quotes {path}, which {fault}"
            yield Evidence(claim.text, model_path, citation=path, why=why, diff="\n".join(diff))


def _closest_lines(view: View, path: str, quoted: list[str]) -> list[str]:
    """Return the run of a file's lines that is most like a quote, if any is close to it."""
    try:
        text = code_of(view).tree.text(path) if path in quotes.quotable(view) else ""
    except (Unreadable, GitError):
        return []
    lines = [line.strip() for line in masked(text).split("\n")]
    runs = ["\n".join(lines[at : at + len(quoted)]) for at in range(len(lines))]
    closest = get_close_matches("\n".join(map(str.strip, quoted)), runs, 1, _LEAST_LIKENESS)
    return closest[0].split("\n") if closest else []


def broken_claims(view: View, model: Model) -> list[Claim]:
    """The claims that no longer pass the citation check."""
    scoped = view.under(model.require_definition().scope)
    changed = {reason.id for reason in staleness.verdict(view, model).reasons}
    claims = cited_text.read(model.content.body)
    cited = cited_text.citations(claims)
    in_doubt = {citation for citation in cited if citation.id in changed}
    for note in filter(None, map(scoped.get, {citation.id for citation in in_doubt})):
        in_doubt -= staleness.unchanged_quotes(scoped, model, note, cited)
    touched = (claim for claim in claims if not in_doubt.isdisjoint(claim.citations))
    return [claim for claim in touched if not checking.still_holding(scoped, [claim])]

"""The page's data about a mental model: why it is stale, and its versions."""

from collections.abc import Iterator
from html import escape

from pensieve.bank.note import Note
from pensieve.deps import LONG, Doubt
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.models import history, serving, staleness
from pensieve.models import model as stored
from pensieve.page import difference, markdown
from pensieve.page.links import Links
from pensieve.record import Record
from pensieve.search.view import View

_VERSIONS = 10
_EXPLAINED = 20  # How many of a model's reasons come with their text.
_IN_PLACE = "The cited words stand. Their order, heading or surroundings changed, and are now"


class ShownReason(Record):
    id: str | None
    message: str
    caption: str  # What `lines` are.
    lines: list[str]  # HTML.


class ShownVersion(Record):
    number: int | None  # None for a text that was edited since its last version.
    refreshed_at: str | None
    engine: str | None
    current: bool
    changes: list[str] | None  # HTML. None when there is no earlier version to compare with.
    html: str


class ShownModel(Record):
    query: str
    state: str
    engine: str | None
    refreshed_at: str | None
    reasons: list[ShownReason]
    versions: list[ShownVersion]


def describe(view: View, note: Note, links: Links) -> ShownModel:
    model = stored.load(view, note)
    info = serving.info(view, model)
    claims, reasons = serving.served(view, model).claims, []
    for at, doubt in enumerate(staleness.of(view, model).doubts):
        caption, lines = _cause(view, model, claims, doubt) if at < _EXPLAINED else ("", [])
        reasons.append(ShownReason(doubt.target or None, doubt.message, caption, lines))
    return ShownModel(
        query=info.source_query,
        state=info.state,
        engine=info.engine,
        refreshed_at=info.refreshed_at,
        reasons=reasons,
        versions=list(_versions(history.versions(view, model), info.content, links)),
    )


def _cause(
    view: View, model: stored.Model, claims: list[Claim], doubt: Doubt
) -> tuple[str, list[str]]:
    """Return a caption, and lines of HTML. With no lines, the page shows `review`'s evidence."""
    if doubt.beneath or not view.get(doubt.target):
        citing = cited_text.citing(claims, doubt.target)
        return "The model still says", [escape(_opening(claim)) for claim in citing]
    change = doubt.anchor.change(view, LONG)
    as_cited = _plain if model.is_a_draft else markdown.plain_quote  # A quote may be cut anywhere.
    if lines := [difference.of_words(as_cited(old), _plain(new)) for old, new in change.reworded]:
        return "What changed in the words that it cites", list(filter(None, lines))
    return _IN_PLACE, [escape(markdown.plain(passage)) for passage in change.in_place]


def _plain(text: str) -> str:
    return " ".join(markdown.paragraphs(text))


def _opening(claim: Claim) -> str:
    label, text = cited_text.label_and_text(claim)
    first = next(iter(markdown.paragraphs(text)), "")
    return f"{markdown.plain(label)}: {first}" if label else first


def _versions(versions: list[history.Version], text: str, links: Links) -> Iterator[ShownVersion]:
    """Yield the versions, newest first, each with its diff from the one before."""
    if versions and not any(version.current for version in versions):
        yield ShownVersion(None, None, None, True, _difference(versions[0].content, text), "")
    for at, version in enumerate(versions[:_VERSIONS]):
        is_first = at + 1 == len(versions)
        cited = cited_text.footnotes(version.content)
        yield ShownVersion(
            number=version.version,
            refreshed_at=version.refreshed_at,
            engine=version.engine,
            current=version.current,
            changes=None if is_first else _difference(versions[at + 1].content, version.content),
            html=markdown.to_html(version.content, links, citations=cited),
        )


def _difference(old: str, new: str) -> list[str]:
    before, after = (markdown.paragraphs(text, headings=True) for text in (old, new))
    return difference.of_lines(before, after)

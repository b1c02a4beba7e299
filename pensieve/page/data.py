"""Gathering the page's data: the records that its scripts read."""

import re

from pensieve.answer.ask import standing
from pensieve.answer.contents import lines, listing
from pensieve.answer.routes import store
from pensieve.bank.folder import INCLUDED
from pensieve.bank.note import CITING_TYPES, ENTRY_FOLDERS, ENTRY_TYPES, MODEL, Note, slug_of
from pensieve.formats.claims import cited_text
from pensieve.models import serving
from pensieve.models.model import body_of, load
from pensieve.notes import entries
from pensieve.page import markdown, models, review
from pensieve.page.links import Links, Targets
from pensieve.record import Record
from pensieve.search import graph
from pensieve.search.view import View
from pensieve.text.secrets import masked

# `7-queues`, `adr-7` or `pep-0007`, but not `utf-8`, `2fa` or a date.
_NUMBERED = re.compile(
    r"(?i)(?:adr[-_ ]?|[a-z]+[-_ ]?(?=0\d))?(\d{1,5})(?![^-_ .]|\.\d|-\d\d-\d\d)"
)
_CUT_TOKEN = r"[!-~]{20,}(?=…)"  # The start of a credential would not be recognised as one.


class SourceLink(Record):
    number: int
    id: str
    quote: str


class ShownNote(Record):
    id: str
    type: str
    title: str
    number: int | None
    aliases: tuple[str, ...]
    path: str
    folders: list[str] | None  # Where a doc stands in the sidebar. Other notes go by type.
    tags: list[str]
    date: str
    retired: bool
    short_term: bool
    due: bool
    html: str
    sources: list[SourceLink]
    model: models.ShownModel | None
    guesses: list[review.ShownEvidence]


class ShownRoute(Record):
    keywords: tuple[str, ...]
    entry: str
    also: list[str]
    html: str  # The one-liner.
    slow: bool
    learned: bool
    served: bool
    state: str


class ShownContents(Record):
    lines: list[listing.ContentsItem]
    unlisted: int
    topics: list[tuple[str, list[str]]]  # Each one's name, and the ids of all its notes.


class PageData(Record):
    name: str
    scope: str
    contents: ShownContents
    review: list[review.ShownItem]
    notes: list[ShownNote]
    routes: list[ShownRoute]
    edges: list[graph.Edge]


def gather(view: View) -> PageData:
    """Return all that the page shows of a view."""
    targets = Targets(view)
    notes = [_note(view, targets, note) for note in targets.notes.values()]
    edges = _edges(view, targets.linked)
    # A retired note can be read on the page, but is not listed, and a route to one is not served.
    current = view.under(view.scope, retired=False)
    routes = standing.listed(current)
    return PageData(
        name=view.bank.project.name,
        scope=str(view.scope) if view.scope.filters else "",
        contents=_contents(current),
        review=review.listed(targets),
        notes=notes,
        routes=[_route(view, targets, checked) for checked in routes],
        edges=edges,
    )


def _contents(view: View) -> ShownContents:
    """Return the first page of the contents, as an agent is given it, and its topics' notes."""
    found = listing.contents([view])
    shown = [one._replace(text=masked(re.sub(_CUT_TOKEN, "", one.text))) for one in found.items]
    by_topic = listing.by_topic(list(filter(lines.is_served, listing.ordered([view]))))
    topics = [(topic.name, [line.id for line in by_topic[topic.name]]) for topic in found.topics]
    return ShownContents(shown, found.unlisted, topics)


def _edges(view: View, linked: set[tuple[str, str]]) -> list[graph.Edge]:
    """Return the bank's link graph, plus the links that resolve only by a docs site's rules."""
    edges = graph.build(view).edges
    further = linked - {(edge.source, edge.target) for edge in edges}
    return edges + [graph.Edge(source, target, "related") for source, target in sorted(further)]


def _note(view: View, targets: Targets, note: Note) -> ShownNote:
    links = Links(targets, note)
    body = body_of(view, note)
    if note.type == MODEL and (model := load(view, note)).is_a_draft:
        body = f"_{serving.draft_notice(model)}_\n\n{body}"
    title = targets.title(note)
    cited = cited_text.footnotes(body) if note.type in CITING_TYPES else {}
    info = entries.info(note)
    return ShownNote(
        id=note.id,
        type=note.type,
        title=title,
        number=_number(note),
        aliases=tuple(map(masked, view.content(note).aliases)),
        path=view.bank.project_path(note.path),
        folders=_folders(note),
        tags=info.tags,
        date=note.date,
        retired=note.retired,
        short_term=info.short_term,
        due=info.due,
        html=markdown.to_html(body, links, title=title, citations=cited),
        sources=[
            SourceLink(number, citation.id, markdown.plain_quote(citation.quote))
            for number, citation in cited.items()
        ],
        model=models.describe(view, note, links) if note.type == MODEL else None,
        guesses=review.guesses(targets, note),
    )


def _number(note: Note) -> int | None:
    """Return the number of a record such as an ADR, which its file's name gives."""
    found = _NUMBERED.match(slug_of(note.id)) if note.type in ENTRY_TYPES else None
    return int(found[1]) if found else None


def _folders(note: Note) -> list[str] | None:
    """Return the note's folders in the sidebar, or None if it is listed by its type."""
    *folders, _ = note.id.removeprefix(INCLUDED).split("/")
    if note.id.startswith(INCLUDED):
        return folders
    # A note in no folder of the bank's own is knowledge by default, and its folder says more.
    if note.type == "knowledge" and folders and folders[0] != ENTRY_FOLDERS["knowledge"]:
        return folders
    return None


def _route(view: View, targets: Targets, checked: store.CheckedRoute) -> ShownRoute:
    route = checked.route
    note = checked.note or view.find(route.entry)
    return ShownRoute(
        keywords=tuple(map(masked, route.keywords)),
        entry=note.id if note else route.entry,
        also=[other.id for other in map(view.find, route.also) if other],
        html=markdown.line_to_html(route.one_liner, Links(targets, note)),
        slow=route.slow,
        learned=route.learned,
        served=not (checked.doubt and checked.doubt.outdates),
        state=checked.state,
    )

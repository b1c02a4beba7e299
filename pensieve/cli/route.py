"""`route`: the routing table."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from pensieve.api.client import Pensieve
from pensieve.api.display import bullet, wording_of
from pensieve.cli.options import Anywhere, Filtered
from pensieve.cli.output import Output
from pensieve.cli.spec import Arg, Opt

if TYPE_CHECKING:
    from pensieve.api.results import RouteInfo


def add(
    context: Anywhere,
    keywords: Annotated[str, Arg("Words or phrases, with commas between. Any one matches.")],
    entry: Annotated[str, Arg("The id of the note that answers.")],
    one_liner: Annotated[str | None, Arg("Default: the entry's own conclusion.")] = None,
) -> Output:
    """Send questions with these keywords straight to an entry."""
    route = Pensieve(context).routes.add(keywords, entry, one_liner)
    return Output(route, f"Added the route {_line(route)}", markdown=True)


def list_(context: Filtered) -> Output:
    """List the routes."""
    routes = Pensieve(context).routes.list()
    text = "\n".join(bullet(_line(route)) for route in routes)
    return Output(
        {"routes": routes},
        text or "No routes yet. A question asked twice becomes one.",
        markdown=True,
    )


def remove(
    context: Filtered, name: Annotated[str, Arg("A keyword, or an entry's id.", "KEYWORD")]
) -> Output:
    """Remove the routes that have a keyword, or lead to an entry."""
    routes = Pensieve(context).routes.remove(name)
    text = "\n\n".join(f"Removed the route {_line(route)}" for route in routes)
    return Output({"removed": routes}, text, markdown=True)


def slow(
    context: Filtered,
    topic: Annotated[str, Arg("A few words that questions on it will hold.")],
    clues: Annotated[
        Sequence[str], Opt("Something known so far. Repeatable.", "TEXT", flag="--clue")
    ] = (),
    gaps: Annotated[
        Sequence[str], Opt("Something still unknown. Repeatable.", "TEXT", flag="--gap")
    ] = (),
    directions: Annotated[
        Sequence[str], Opt("Where to look next. Repeatable.", "TEXT", flag="--direction")
    ] = (),
) -> Output:
    """Start a slow note for a half-answered topic."""
    route = Pensieve(context).routes.slow(topic, clues=clues, gaps=gaps, directions=directions)
    return Output(
        route,
        f"Started {context.shown_note_path(route.entry)}.md and its [slow] route.",
    )


def wrong(
    context: Filtered,
    remove: Annotated[str | None, Opt("Take back the marks on this question.", "QUESTION")] = None,
) -> Output:
    """List the answers that `ask --wrong` marked, or take a mark back."""
    routes = Pensieve(context).routes
    marks = routes.wrong() if remove is None else routes.remove_wrong(remove)
    lines = []
    for mark in marks:
        passage = "_Lapsed: the passage has changed._" if mark.lapsed else mark.text
        question = f"**{mark.question}**{_under(mark.scope)}"
        lines.append(bullet(f"{question} is not answered by `{mark.entry}`: {passage}"))
    text = "\n".join(lines) or "No answer is marked wrong."
    if remove is None:
        return Output({"wrong": marks}, text, markdown=True)
    return Output({"removed": marks}, f"Took back:\n\n{text}", markdown=True)


def _line(route: "RouteInfo") -> str:
    detail, cause = route.one_liner, wording_of([route.state]).cause.format(owner="its entry")
    if route.state == "unconfirmed":
        detail += " _(served as partial, until `ask --right` confirms it)_"
    elif route.state == "past":
        detail += f" _(past, since {cause})_"
    elif route.state != "live":
        detail = f"_Not served: {cause}._"
    elif route.confirmed:
        detail += " _(confirmed)_"
    mark = "[slow] " if route.slow else ""
    target = f"`{route.entry}`{_under(route.scope)}"
    return f"{mark}**{', '.join(route.keywords)}** → {target} {detail}".rstrip()


def _under(scope: list[str]) -> str:
    return f" (scope: {', '.join(scope)})" if scope else ""

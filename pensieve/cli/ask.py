from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from pensieve.api.context import Context
from pensieve.api.display import bullet, count
from pensieve.cli.options import Filtered, Reader
from pensieve.cli.output import Output, paragraphs, section, sourced
from pensieve.cli.spec import Arg, Opt

if TYPE_CHECKING:
    from pensieve.api.results import Answer, Line

_STOPPED = {"budget": " (budget spent)", "no_new_information": " (nothing new turned up)"}
_UNCONFIRMED = (
    "_These are the nearest passages. It is not confirmed that they answer the question._"
)
_OUTDATED = "_The code has changed since this was written, so it may no longer be true._"


def ask(
    pensieve: Reader,
    context: Filtered,
    question: Annotated[list[str], Arg("What you want to know, in any language.", "QUESTION")],
    slow: Annotated[
        bool, Opt("--slow", "Explore even if a route or a model would answer.")
    ] = False,
    remember: Annotated[
        bool, Opt("--remember", "Learn from this now, without waiting for a repeat.")
    ] = False,
    no_learn: Annotated[
        bool, Opt("--no-learn", "Learn nothing, and do not log the question.")
    ] = False,
    wrong: Annotated[
        bool, Opt("--wrong", "The answer just given was wrong: record that, and answer again.")
    ] = False,
    engine: Annotated[
        str | None, Opt("--engine", "Have this LLM drive the exploration.", "ENGINE")
    ] = None,
    trace: Annotated[bool, Opt("--trace", "Show each step.")] = False,
) -> Output:
    """Get a briefing: the answer, the traps, the path and the gaps."""
    asked = " ".join(question)
    answer = pensieve.ask(
        asked, slow=slow, remember=remember, learn=not no_learn, wrong=wrong, engine=engine
    )
    lines = answer.briefing
    text = paragraphs(
        _marked_wrong(context) if wrong else "",
        _known(context, answer),
        section("Known Pitfalls", (_item(context, line) for line in lines.pitfalls)),
        _path(context, lines.path),
        section("To Explore", (_item(context, line) for line in lines.explore)),
        section("Trace", answer.trace) if trace else "",
        _footer(answer),
        _learned(context, answer, asked),
    )
    return Output(answer, text, markdown=True)


def _known(context: Context, answer: "Answer") -> str:
    """A passage stands whole under its headings. A fact or a claim is an item of a list."""
    if answer.outcome == "unknown":
        return "## Known Information\n\nThe bank does not know."
    if not answer.briefing.known:
        return ""
    is_confirmed = answer.outcome == "answered" or answer.via == "model"
    caveat = _OUTDATED if answer.briefing.known[0].drift else _UNCONFIRMED
    text = "## Known Information" if is_confirmed else f"## Nearest Passages\n\n{caveat}"
    follows_an_item = False
    for line in answer.briefing.known:
        if line.heading:
            label = f" · {line.label}" if line.label else ""
            text += f"\n\n### {line.heading}{label} (`{_place(context, line)}`)\n\n{line.text}"
        else:
            text += ("\n" if follows_an_item else "\n\n") + bullet(_item(context, line))
        follows_an_item = not line.heading
    return text


def _path(context: Context, steps: Sequence["Line"]) -> str:
    """Steps from two notes are not one procedure, so they get no numbers."""
    is_a_procedure = len(steps) > 1 and len({line.source for line in steps}) == 1
    return section(
        "Recommended Path", (_item(context, line) for line in steps), numbered=is_a_procedure
    )


def _item(context: Context, line: "Line") -> str:
    return sourced(line.text, _place(context, line), line.label, line.heading)


def _place(context: Context, line: "Line") -> str | None:
    return line.source if line.path is None else f"{context.shown_path(line.path)}:{line.line}"


def _footer(answer: "Answer") -> str:
    spent = answer.spent
    costs = [count(spent.reads, "read"), count(spent.searches, "search", "searches")]
    if spent.llm_calls:
        costs.append(count(spent.llm_calls, "LLM call"))
    if answer.dropped:
        costs.append(f"{count(answer.dropped, 'claim')} dropped for bad citations")
    outcome = answer.outcome.capitalize() + _STOPPED.get(answer.stopped, "")
    if answer.outcome == "partial" and any(line.drift for line in answer.briefing.known):
        outcome = "Partial (code changed)"
    route = f"System {answer.system} via {answer.via}"
    return f"_{outcome} · {route} · {', '.join(costs)} · {answer.engine}_"


def _marked_wrong(context: Context) -> str:
    listing = context.command("route", "wrong")
    return f"_Marked the last answer as wrong._ `{listing}` lists such marks."


def _learned(context: Context, answer: "Answer", question: str) -> str:
    if answer.learned == "route":
        undo = context.command("ask", question, "--wrong")
        return f"_Learned a route: next time this is answered at once._ To undo it: `{undo}`"
    return "_Kept the clues in a slow note._" if answer.learned else ""

from typing import Annotated

from pensieve.ask.answer import Answer, Line
from pensieve.cli.options import Found, Reader
from pensieve.cli.output import Output, paragraphs, section, sourced
from pensieve.cli.spec import Arg, Opt
from pensieve.text.sentences import count

_LEARNED = {
    "route": "Learned a route: next time this is answered at once.",
    "slow": "Kept the clues in a slow note.",
}
_STOPPED = {"budget": " (budget spent)", "no_new_information": " (nothing new turned up)"}


def ask(
    pensieve: Reader,
    bank: Found,
    question: Annotated[
        list[str], Arg("What you want to know, in English or Chinese.", "QUESTION")
    ],
    slow: Annotated[
        bool, Opt("--slow", "Explore even if a route or a model would answer.")
    ] = False,
    remember: Annotated[
        bool, Opt("--remember", "Learn from this now, without waiting for a repeat.")
    ] = False,
    no_learn: Annotated[
        bool, Opt("--no-learn", "Learn nothing, and do not log the question.")
    ] = False,
    engine: Annotated[
        str | None,
        Opt("--engine", "Have anthropic or claude-code drive the exploration.", "ENGINE"),
    ] = None,
    trace: Annotated[bool, Opt("--trace", "Show each step.")] = False,
) -> Output:
    """Get a briefing: the answer, the traps, the path and the gaps."""
    answer = pensieve.ask(
        " ".join(question), slow=slow, remember=remember, learn=not no_learn, engine=engine
    )
    lines = answer.briefing
    text = paragraphs(
        _part("Known Information", lines.known, "The bank does not know."),
        _part("Known Pitfalls", lines.pitfalls, "None recorded."),
        _part("Recommended Path", lines.path, "None recorded.", numbered=len(lines.path) > 1),
        _part("To Explore", lines.explore, "No gaps found."),
        section("Trace", answer.trace) if trace else "",
        _footer(answer),
    )
    return Output(answer, text, markdown=True, changed=bank if answer.learned else None)


def _part(heading: str, lines: list[Line], empty: str, *, numbered: bool = False) -> str:
    return section(
        heading,
        (sourced(line.text, line.source, line.label) for line in lines),
        empty,
        numbered=numbered,
    )


def _footer(answer: Answer) -> str:
    spent = answer.spent
    costs = [count(spent.reads, "read"), count(spent.searches, "search", "searches")]
    costs += [count(spent.llm_calls, "LLM call")] * bool(spent.llm_calls)
    costs += [f"{count(answer.dropped, 'claim')} dropped for bad citations"] * bool(answer.dropped)
    outcome = answer.outcome.capitalize() + _STOPPED.get(answer.stopped, "")
    footer = f"_{outcome} · System {answer.system} via {answer.via} · {', '.join(costs)} · {answer.engine}_"
    return paragraphs(footer, f"_{_LEARNED[answer.learned]}_" if answer.learned else "")

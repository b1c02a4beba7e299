from typing import TYPE_CHECKING, Annotated

from pensieve.api.context import Context
from pensieve.cli.briefing import BriefingText
from pensieve.cli.options import Filtered, LayeredReader
from pensieve.cli.output import Output, paragraphs, say, section
from pensieve.cli.spec import Arg, Opt

if TYPE_CHECKING:
    from pensieve.api.results import Answer


def ask(
    pensieve: LayeredReader,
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
    right: Annotated[
        str | None, Opt("--right", "This passage answers it: learn that as confirmed.", "PATH:LINE")
    ] = None,
    engine: Annotated[
        str | None, Opt("--engine", "Have this LLM drive the exploration.", "ENGINE")
    ] = None,
    trace: Annotated[bool, Opt("--trace", "Show each step.")] = False,
) -> Output:
    """Get a briefing: the answer, the traps, the path and the gaps."""
    asked = " ".join(question)
    answer = pensieve.ask(
        asked,
        slow=slow,
        remember=remember,
        learn=not no_learn,
        wrong=wrong,
        right=right,
        engine=engine,
    )
    if answer.outcome == "unknown" and not context.has_project:
        say("Note: no project here has a bank, so only your other banks were read.")
    shown = BriefingText(context, answer)
    if right is not None:  # The reader has just read the passage.
        first = answer.briefing.known[0]
        named = f"{first.heading or first.text} (`{right}`)"
        return Output(answer, f"{named}\n{_learned(context, shown, answer, asked)}", markdown=True)
    end = paragraphs(section("Trace", answer.trace) if trace else "", shown.footer())
    text = paragraphs(
        _marked_wrong(context) if wrong else "",
        shown.body() + ("\n" if answer.outcome == "unknown" and not trace else "\n\n") + end,
        _learned(context, shown, answer, asked),
        shown.how_to_confirm(),
    )
    return Output(answer, text, markdown=True)


def _marked_wrong(context: Context) -> str:
    listing = context.command("route", "wrong")
    return f"_Marked the last answer as wrong._ `{listing}` lists such marks."


def _learned(context: Context, shown: BriefingText, answer: "Answer", question: str) -> str:
    if answer.learned != "route":
        return f"_{shown.say('Kept the clues in a slow note.')}_" if answer.learned else ""
    learned = f"_{shown.say('Learned a route: next time this is answered at once.')}_"
    if any(line.layer for line in answer.briefing.known[:1]):
        return learned  # It is no row of MEMORY.md.
    undo = shown.say(
        "To undo it: `{command}`", command=context.command("route", "remove", question)
    )
    return f"{learned} {undo}"

"""`ask`, and a briefing as markdown."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from pensieve.api.client import Pensieve
from pensieve.api.context import Context
from pensieve.api.display import BETWEEN_HEADINGS, bullet, in_language, wording_of
from pensieve.api.quoted import CONFIRM, NO_ANSWER, with_short_citations
from pensieve.cli.options import Reader
from pensieve.cli.output import Output, paragraphs, say, section, sourced
from pensieve.cli.spec import Arg, Opt

if TYPE_CHECKING:
    from pensieve.api.results import Answer, Line

_STOCK_HEADINGS = ("Summary", "One-line Conclusion")  # The templates', which say nothing.
_OUTCOMES = {
    "answered": "Answered: you can rely on this.",
    "partial": "Partial: this may not be the answer, so judge it yourself.",
    "unknown": "Unknown: no note answers this.",
}


def ask(
    context: Reader,
    question: Annotated[Sequence[str], Arg("What you want to know, in any language.")],
    slow: Annotated[bool, Opt("Search afresh, even if an answer is remembered.")] = False,
    remember: Annotated[bool, Opt("Remember the answer now, not only on a repeat.")] = False,
    no_learn: Annotated[bool, Opt("Learn nothing, and do not log the question.")] = False,
    wrong: Annotated[
        bool, Opt("The answer just given was wrong: record that, and answer again.")
    ] = False,
    right: Annotated[
        str | None, Opt("This passage answers it: learn that as confirmed.", "PATH:LINE")
    ] = None,
    engine: Annotated[str | None, Opt("Have this LLM search and answer.", "ENGINE")] = None,
    trace: Annotated[bool, Opt("Show each step.")] = False,
) -> Output:
    """Answer a question from the notes and the project's docs."""
    asked = " ".join(question)
    answer = Pensieve(context).ask(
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
    text = paragraphs(
        _marked_wrong(context) if wrong else "",
        shown.body(),
        section("Trace", answer.trace) if trace else "",
        _learned(context, shown, answer, asked),
        shown.how_to_confirm(),
        shown.outcome(),
    )
    return Output(answer, text, markdown=True)


def _marked_wrong(context: Context) -> str:
    listing = context.command("route", "wrong")
    return f"_Marked the last answer as wrong._ `{listing}` lists such marks."


def _learned(context: Context, shown: "BriefingText", answer: "Answer", question: str) -> str:
    if answer.learned != "route":
        return f"_{shown.say('Kept the clues in a slow note.')}_" if answer.learned else ""
    learned = f"_{shown.say('Learned a route: next time this is answered at once.')}_"
    if any(line.layer for line in answer.briefing.known[:1]):
        return learned  # It is no row of MEMORY.md.
    undo = shown.say(
        "To undo it: `{command}`", command=context.command("route", "remove", question)
    )
    return f"{learned} {undo}"


class BriefingText:
    """Gives a note's title and path once. Further lines from that note give only their line."""

    def __init__(self, context: Context, answer: "Answer") -> None:
        self._context, self._answer = context, answer
        self._lines = with_short_citations(answer.briefing)
        self._path: str | None = None  # Of the last line that was written.
        self._heading = ""

    def say(self, phrase: str, **values: object) -> str:
        return in_language(self._answer.language, phrase, **values)

    def body(self) -> str:
        lines = self._lines
        explore = [line for line in lines.explore if line.label not in (CONFIRM, NO_ANSWER)]
        return paragraphs(
            self._known(),
            section(self.say("Known Pitfalls"), map(self._item, lines.pitfalls)),
            self._steps(lines.path),
            section(self.say("To Explore"), map(self._item, explore)),
        )

    def outcome(self) -> str:
        """Return the last line: how far the reply can be trusted, and which LLM wrote it, if any."""
        answer = self._answer
        phrase = _OUTCOMES[answer.outcome]
        known = answer.briefing.known
        if answer.outcome == "partial" and known and known[0].drift:
            phrase = wording_of(known[0].drift).outcome
        if answer.engine == "extractive":
            return f"_{self.say(phrase)}_"
        return f"_{self.say(phrase)} {self.say('Written by {engine}.', engine=answer.engine)}_"

    def how_to_confirm(self) -> str:
        return "".join(line.text for line in self._answer.briefing.explore if line.label == CONFIRM)

    def _known(self) -> str:
        """Return the answer: a passage whole under its headings, and a fact as an item of a list."""
        known = self._lines.known
        if not known:
            return ""
        is_sure = self._answer.outcome == "answered"
        text = f"## {self.say('Known Information' if is_sure else 'Nearest Passages')}"
        if known[0].drift and not is_sure:
            text += f"\n\n_{self.say(wording_of(known[0].drift).warning)}_"
        follows_an_item = False
        for line in known:
            if line.heading:
                text += f"\n\n{self._title(line, line.heading)}\n\n{line.text}"
            else:
                text += ("\n" if follows_an_item else "\n\n") + bullet(self._item(line))
            follows_an_item = not line.heading
        return text

    def _title(self, line: "Line", heading: str) -> str:
        """Return the passage's headings and place, less what the title before it has said."""
        is_same_note = line.path == self._path
        shown = heading.partition(BETWEEN_HEADINGS)[2] if is_same_note else heading
        above, _, last = shown.rpartition(BETWEEN_HEADINGS)
        if above and last in _STOCK_HEADINGS:
            shown = above
        if is_same_note and heading == self._heading:
            shown = ""
        self._heading = heading
        label = self.say(line.label or "")
        is_said = heading.endswith(BETWEEN_HEADINGS + label)
        named = " · ".join(filter(None, [shown, "" if is_said else label]))
        place = f"(`{self._place(line)}`)"
        return f"### {named} {place}" if named else place

    def _steps(self, steps: Sequence["Line"]) -> str:
        """Return the path's steps, numbered only if they are one note's procedure."""
        is_a_procedure = len(steps) > 1 and len({line.source for line in steps}) == 1
        return section(
            self.say("Recommended Path"), map(self._item, steps), numbered=is_a_procedure
        )

    def _item(self, line: "Line") -> str:
        heading = (line.heading or "").rpartition(BETWEEN_HEADINGS)[2]
        text = line.text
        if line.label == "See also" and line.path == self._path:
            text = text.partition(BETWEEN_HEADINGS)[2] or text
        return sourced(text, self._place(line), self.say(line.label or ""), heading)

    def _place(self, line: "Line") -> str | None:
        if line.path is None:
            return line.source
        is_same_note, self._path = line.path == self._path, line.path
        if is_same_note:
            return self.say("line {number}", number=line.line)
        # A layer's id says which bank it is in, and is far shorter than its path.
        return f"{line.source if line.layer else self._context.shown_path(line.path)}:{line.line}"

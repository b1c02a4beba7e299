"""Serving a draft model, which no reader has judged, after the answer that the bank gives."""

from pensieve.ask import drift, system1
from pensieve.ask.answer import Answer, Briefing, Line, shown_in
from pensieve.bank.note import Note
from pensieve.models import model as models
from pensieve.models import serving
from pensieve.search.view import View
from pensieve.text.sentences import squash


def with_draft(view: View, plain: Answer, note: Note) -> Answer:
    """Return `plain` with the draft's other claims after its own lines.

    Only `plain` can make it `answered`. It stays `unknown` if no note matches the draft's query.
    """
    model = models.load(view, note)
    notice = serving.draft_notice(model)
    if plain.outcome == "unknown" and not serving.has_a_match(view, model):
        command = view.command("model", "show", model.id)
        plain.briefing.explore.append(Line(f"{notice} `{command}`", note.id))
        return plain
    draft = drift.marked(view, system1.from_model(view, note), hurried=True)
    own, drafted = plain.briefing, draft.briefing
    said = [squash(line.text) for line in shown_in(own)]

    def added(lines: list[Line]) -> list[Line]:
        new = (line for line in lines if not any(text in squash(line.text) for text in said))
        return [line._replace(label=line.label or "Draft") for line in new]

    command = view.command("model", "brief", model.id)
    return draft._replace(
        outcome="answered" if plain.outcome == draft.outcome == "answered" else "partial",
        briefing=Briefing(
            known=own.known + added(drafted.known),
            pitfalls=own.pitfalls + added(drafted.pitfalls),
            path=own.path + added(drafted.path),
            explore=[*drafted.explore, Line(f"{notice} `{command}`", note.id)],
        ),
        sources=list(dict.fromkeys([*draft.sources, *plain.sources])),
        drifted=list(dict.fromkeys([*draft.drifted, *plain.drifted])),
        spent=plain.spent._replace(reads=plain.spent.reads + 1, calls=plain.spent.calls + 1),
        trace=[*plain.trace, *draft.trace],
    )

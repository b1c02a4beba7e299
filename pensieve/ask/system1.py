"""System 1: answer from a route or a fresh model. In doubt it declines."""

import re
from collections.abc import Callable, Sequence

from pensieve.ask import briefing, drift, standing
from pensieve.ask.answer import Answer, Briefing, Line, Spent, shown_in
from pensieve.bank.note import (
    CODE,
    ENTRY_TYPES,
    EVIDENCE_TYPES,
    FACT_TYPES,
    FACTS_AND_OBSERVATIONS,
    MODEL,
    Note,
)
from pensieve.deps import passages
from pensieve.deps.anchor import OVERTAKEN, UNCONFIRMED
from pensieve.formats import roles
from pensieve.record import Record
from pensieve.routes import store
from pensieve.routes.table import Route
from pensieve.search.view import Place, View
from pensieve.select import choose, weights
from pensieve.select.hit import Hit
from pensieve.select.ranker import Ranker, best_first
from pensieve.select.same_question import same_question
from pensieve.text import asked_time
from pensieve.text.escape import one_line
from pensieve.text.lexicon import SAME_WORD
from pensieve.text.phrases import say
from pensieve.text.question import Question
from pensieve.text.sentences import squash
from pensieve.text.terms import terms

_TRIED = 4
_START = 2  # Letters that the forms of a word share.
_ALSO_READ = 2  # Of the other notes that a row names.
_ONE_READ = Spent(reads=1, searches=0, calls=1, llm_calls=0)


class RouteMatch(Record):
    route: Route
    note: Note
    position: int  # Of the passage that the row quotes.
    row: store.CheckedRoute

    def is_confirmed(self, view: View) -> bool:
        """Whether a reader vouched for the passage as it stands."""
        return passages.is_sealed(
            view.content(self.note).passages[self.position], self.route.confirmed
        )


def lookup(
    view: View, question: Question, table: Sequence[Route], skip: set[Place]
) -> RouteMatch | None:
    """The most specific row that this question is really about. It may be a `[slow]` one."""
    for route in _candidates(question, table)[:_TRIED]:
        row = store.check(view, route)
        note = row.note
        if note is None or not row.is_live or note.retired or (note.row, row.position) in skip:
            continue
        hit = RouteMatch(row.route, note, row.position, row)
        if note.type in FACTS_AND_OBSERVATIONS and asked_time.is_about_time(question.text):
            if not hit.is_confirmed(view):
                continue  # The row leads to what holds now, which this question does not ask.
        is_about = _is_its_question if route.holds_questions else _is_on_its_keywords
        if is_about(view, question, hit) and (row := standing.judged(view, row)).state != OVERTAKEN:
            return hit._replace(row=row)
    return None


def from_route(view: View, question: Question, hit: RouteMatch, skip: set[Place]) -> Answer | None:
    """None if the note, now that it has been read, answers elsewhere or may be out of date."""
    route, note = hit.route, hit.note
    ranker = Ranker(view, question, by_meaning=False, skip=skip)
    matches = ranker.within(note)
    routed = [match for match in matches if match.position == hit.position]
    if not matches:
        return None
    others = [
        other for other in map(view.get, route.also) if other and other.type in EVIDENCE_TYPES
    ]
    read = [note]
    if note.type not in ENTRY_TYPES:
        read += (other for other in others[:_ALSO_READ] if other.type in FACT_TYPES)
        beside = (match for other in read[1:] for match in ranker.within(other)[:1])
        lines = from_facts(ranker, [(routed or matches)[0], *beside])
        if _awaits_a_reader(view, lines):
            return None
    elif hit.row.state == UNCONFIRMED:
        lines = briefing.when_unsure(ranker, routed or matches)
    elif routed and hit.is_confirmed(view):
        lines = _led_by(
            briefing.quoted(view, note, routed[0].passage),
            briefing.when_sure(ranker, routed),
        )
    elif choose.conclusion(ranker, note) or not routed or not route.holds_questions:
        lines = briefing.when_sure(ranker, matches)
    elif routed[0].score * weights.REWORDING_OVERRIDE_FACTOR >= matches[0].score:
        read += (other for other in others[:_ALSO_READ] if other.type in ENTRY_TYPES)
        rest = best_first(m for other in read for m in ranker.within(other) if m not in routed)
        lines = briefing.when_sure(ranker, routed + rest)
    else:
        return None
    shown = shown_in(lines)
    quote = squash(route.one_liner.removesuffix("…"))
    if quote and not route.learned and not any(quote in squash(line.text) for line in shown):
        place = view.bank.project_path(route.file)
        lines.known.append(Line(route.one_liner, note.id, "MEMORY.md says", place, route.line))
    vouched = () if route.holds_questions else terms(" ".join([*route.keywords, route.one_liner]))
    if hit.is_confirmed(view):
        lines.explore.extend(_other_answer(view, question, hit))
    else:
        lines.explore.extend(briefing.gap(ranker.question, ranker.held_in(note).union(vouched)))
    for other in others:
        if all(line.source != other.id for line in shown):
            lines.explore.append(briefing.pointing_at(view, other, other.title, "See also"))
    trace = [f"route “{', '.join(route.keywords)}”", *(f"read {other.id}" for other in read)]
    sources = [note.id, *(other.id for other in others)]
    spent = _ONE_READ._replace(reads=len(read), calls=len(read))
    outcome = "partial" if hit.row.state == UNCONFIRMED else "answered"
    return Answer(1, "route", outcome, lines, sources, spent, trace=trace)


def _other_answer(view: View, question: Question, hit: RouteMatch) -> list[Line]:
    """Point to the note that System 2 gives in place of a confirmed one, if it is sure or newer."""
    found = standing.finding(view, hit.route)
    if found.note is None or found.note == hit.note:
        return []
    if found.outcome != "answered" and found.note.date <= hit.note.date:
        return []
    command = view.command("ask", one_line(question.text), "--slow")
    phrase = "This may now answer better: `{command}`"
    text = say(question.language, phrase, command=command)
    return [briefing.pointing_at(view, found.note, text, line=found.lines[0])]


def _led_by(first: Line, lines: Briefing) -> Briefing:
    """The briefing with this line as the first of Known Information, and nowhere else."""
    known, pitfalls, path = (
        [line for line in part if line != first]
        for part in (lines.known, lines.pitfalls, lines.path)
    )
    return Briefing([first, *known], pitfalls, path, lines.explore)


def from_model(view: View, note: Note) -> Answer:
    from pensieve.claims import cited_text
    from pensieve.code import quotes
    from pensieve.models import model as models
    from pensieve.models import serving

    model = models.load(view, note)
    served = serving.served(view, model)
    lines = Briefing([], [], [], [])
    for claim in served.claims:
        role = roles.of_heading(claim.section)
        part = {roles.PITFALL: lines.pitfalls, roles.PATH: lines.path}.get(role, lines.known)
        text = cited_text.wording(claim, emphasis="")
        cited = claim.citations[0] if claim.citations else None
        if cited and cited.id.startswith(CODE):
            path = cited.id.removeprefix(CODE)
            part.append(Line(text, cited.id, None, path, quotes.line_of(view, cited) or 1))
            continue
        source = view.get(cited.id) if cited else None
        if source is None:
            part.append(briefing.pointing_at(view, note, text, "Edited by hand"))
            continue
        quote = squash(claim.citations[0].quote)
        holding = (p.line for p in view.content(source).passages if quote in squash(p.text))
        part.append(briefing.pointing_at(view, source, text, line=next(holding, 1)))
    for text in served.own:
        lines.known.append(briefing.pointing_at(view, note, text, "Added by hand"))
    sources = (citation.id for citation in cited_text.citations(served.claims))
    return Answer(
        system=1,
        via="model",
        outcome="answered",
        briefing=lines,
        sources=list(dict.fromkeys([note.id, *sources])),
        spent=_ONE_READ,
        engine=model.engine or "extractive",
        trace=[f"read {note.id}"],
    )


def with_draft(view: View, plain: Answer, note: Note) -> Answer:
    """Return `plain` with the draft's other claims after its own lines.

    Only `plain` can make it `answered`. It stays `unknown` if no note matches the draft's query.
    """
    from pensieve.models import model as models
    from pensieve.models import serving

    model = models.load(view, note)
    notice = serving.draft_notice(model)
    if plain.outcome == "unknown" and not serving.has_a_match(view, model):
        command = view.command("model", "show", model.id)
        plain.briefing.explore.append(Line(f"{notice} `{command}`", note.id))
        return plain
    draft = drift.marked(view, from_model(view, note), hurried=True)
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


def _candidates(question: Question, table: Sequence[Route]) -> list[Route]:
    """Rows with a keyword that the question holds, most specific first."""
    may_share_a_word, scored = may_concern(question), []
    for route in table:
        least = weights.REWORDING_MIN_KEPT if route.holds_questions else 0.99
        near = filter(may_share_a_word, route.keywords)
        held = [
            keyword
            for keyword in map(question.parse_other, near)
            if keyword.coverage(question.as_indexed) >= least
        ]
        if held:
            specific = max(question.likeness(keyword) for keyword in held)
            scored.append(
                ((specific, bool(route.confirmed), not route.slow, not route.learned), route)
            )
    return [route for _, route in sorted(scored, key=lambda entry: entry[0], reverse=True)]


def may_concern(question: Question) -> Callable[[str], bool]:
    """Return a quick test of whether a text may share a word with the question. It stems nothing."""
    starts = {form[:_START].lower() for term in question.terms for form in (term.stem, term.word)}
    starts.update([form for form, base in SAME_WORD.items() if base[:_START] in starts])
    opening = re.compile(f"(?<![a-z])(?:{'|'.join(map(re.escape, sorted(starts)))})")

    def may_share_a_word(text: str) -> bool:
        # Other scripts have too many ways of writing a word.
        return not text.isascii() or opening.search(text.lower()) is not None

    return may_share_a_word


def _is_its_question(view: View, question: Question, hit: RouteMatch) -> bool:
    """A learned row holds questions that were asked. This must be one of them, or a rewording."""
    route, note = hit.route, hit.note
    passage = view.content(note).passages[hit.position]
    about = [note.title, *(note.tags or ())]
    answer_text = ""
    if not route.slow:
        about += [*passage.headings, route.one_liner]
        answer_text = view.content(note).body if passage.role in roles.CONCLUSIONS else passage.text
    context = {"about": terms(" ".join(about)), "in_answer": terms(answer_text)}
    return any(same_question(question, known, **context) for known in route.keywords)


def _is_on_its_keywords(view: View, question: Question, hit: RouteMatch) -> bool:
    """A person's row holds keywords, and they vouch for it. Most of the question must be about it."""
    route, note = hit.route, hit.note
    row = " ".join([*route.keywords, route.one_liner, note.title, note.lead, *(note.tags or ())])
    explained = frozenset(terms(row))
    if question.coverage(explained) > 0.99:
        return True
    if not route.slow and note.type != MODEL:
        own = view.terms(note.row)
        passages = (explained.union(own[at].body.split()) for at in range(len(own)))
        explained = max(passages, key=question.coverage, default=explained)
    # An unexplained word weighs more if it is what another note is about.
    weighted = []
    for term in question.terms:
        if not term.credit(explained) and view.matching([term.stem], ENTRY_TYPES, 1, nodes=True):
            term = term._replace(weight=term.weight * weights.OTHER_SUBJECT_WEIGHT)
        weighted.append(term)
    return (
        Question(question.text, tuple(weighted)).coverage(explained) > weights.KEYWORD_MIN_COVERAGE
    )


def _awaits_a_reader(view: View, lines: Briefing) -> bool:
    from pensieve.facts import seen

    return seen.in_passages(view, ((line.source, line.line) for line in lines.known)) is not None


def from_facts(ranker: Ranker, matches: Sequence[Hit]) -> Briefing:
    from pensieve.facts import fact_matches, histories

    view, best = ranker.view, matches[0]
    if best.role == roles.CLAIM:
        found = histories.of_observation(view, best.note)
    else:
        found = histories.of_statements(view, fact_matches.statements_in_all(ranker, matches))
    return Briefing(briefing.of_histories(view, found), [], [], [])

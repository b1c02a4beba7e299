"""The answer with no LLM, which is the plain evidence: the best passages, and the facts."""

from collections.abc import Collection, Iterator, Sequence

from pensieve.bank.note import FACT_TYPES, OBSERVATION, Note
from pensieve.engines import tokens
from pensieve.engines.fitting import size_of, that_fit
from pensieve.facts.fact_matches import statements_in_all
from pensieve.facts.weights import RELATED_COSINE
from pensieve.formats import roles
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim, cite, labelled
from pensieve.formats.statement import Statement
from pensieve.history import statements
from pensieve.models.reflect import selection
from pensieve.models.reflect.current_facts import current_facts
from pensieve.models.reflect.request import Request
from pensieve.search.ranking import choose
from pensieve.search.ranking.confidence import is_relevant
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.ranker import Ranker
from pensieve.search.view import View
from pensieve.text.phrases import say_as
from pensieve.text.terms import content_terms, terms

_RARE_FACTS = 3  # A word that is in more facts is a recurring subject, and links none of them.
_FOLLOWED_UP = 8  # For how many of the best statements later ones are sought.
_SECTIONS = ("Summary", "Steps", "Pitfalls")  # In reading order.
_MOST_STEPS = 20  # A longer pipeline is quoted like any other note.


def draft(view: View, request: Request) -> list[Claim]:
    """Return the claims of one bank that fit in `max_tokens`, once `draft_within` shows them.

    What made a model stale is given room first. Passages get at most half if there are facts.
    """
    found = selection.select(view, request.question, _with_facts(request.types), request.look_for)
    news = selection.news(found.ranker, request.urgent)
    news = [hit for hit in news if is_relevant(found.ranker.question, hit)]
    best = [*(hit for hit in news if hit not in found.best), *found.best]
    matching = [hit for hit in [*news, *best] if not hit.is_of_an_entry]
    facts = _facts_to_list(view, request.types, matching)

    room = request.max_tokens // 2 if facts else request.max_tokens
    passages = _quoted([hit for hit in best if hit.is_of_an_entry], news, room)
    said = _best_statements(found.ranker, matching, found.ranked, facts)
    listed = current_facts(view, request.max_tokens - size_of(passages), said, facts)
    claims = [*passages, *listed] if best and best[0].is_of_an_entry else [*listed, *passages]
    while _size_as_shown(claims, request) > request.max_tokens:  # Footnotes' numbers have grown.
        claims.pop()
    return claims


def matching_facts(view: View, request: Request) -> list[Claim]:
    """Return the facts that match a query well, without the others that a draft lists."""
    found = selection.select(view, request.question, _with_facts(request.types), request.look_for)
    facts = _facts_to_list(view, request.types, found.best)
    said = _best_statements(found.ranker, found.best, (), facts)
    return current_facts(view, request.max_tokens, said, facts=())


def _size_as_shown(claims: Sequence[Claim], request: Request) -> int:
    text = cited_text.render(claims, request.previous_text)
    return tokens.count(cited_text.without_footnotes_to_facts(text))


def _with_facts(types: Collection[str]) -> Collection[str]:
    """Return the types to search. An observation is found through its facts."""
    if OBSERVATION in types and set(types).isdisjoint(FACT_TYPES):
        return [*types, *FACT_TYPES]
    return types


def _facts_to_list(view: View, types: Collection[str], matching: Sequence[Hit]) -> list[Note]:
    """Return the facts of the scope or the period. With neither, those tagged as a match is."""
    is_all = view.scope.named_tags() or (view.days and not matching)
    if not (is_all or matching):
        return []
    facts = view.notes([kind for kind in FACT_TYPES if kind in _with_facts(types)])
    if set(types).isdisjoint(FACT_TYPES):
        facts = [fact for fact in facts if view.observations_of(fact)]
    tag_sets = {hit.note.tags for hit in matching}
    return [fact for fact in facts if is_all or fact.tags in tag_sets]


def _best_statements(
    ranker: Ranker, close: Sequence[Hit], weaker: Sequence[Hit], facts: Sequence[Note]
) -> list[Statement]:
    """Return the statements of `facts` that match, best first.

    A weaker match needs a word that most of the facts lack, so a name alone is not enough. Each of
    the first is led by the later facts that share a rare word with it, since those may end it.
    """
    view, rows = ranker.view, {fact.row for fact in facts}
    tag_sets = [set(fact.tags or ()) for fact in facts] or [set()]
    in_all_tags = set(terms(" ".join(set.intersection(*tag_sets))))

    def is_in_at_most(most: int, term: str) -> bool:
        return term not in in_all_tags and view.frequency(term, FACT_TYPES).notes <= most

    def is_listed(hit: Hit) -> bool:
        is_added_by_hand = hit.note.type == OBSERVATION and hit.role != roles.CLAIM
        return hit.note.row in rows or is_added_by_hand

    def fits(hit: Hit) -> bool:
        if hit in close and hit.held - in_all_tags and is_relevant(ranker.question, hit):
            return True
        is_near = hit.signals.cosine >= RELATED_COSINE
        return is_near or any(is_in_at_most(len(facts) // 2, term) for term in hit.held)

    def later_than(statement: Statement) -> list[Hit]:
        few = min(_RARE_FACTS, len(facts) - 1)
        rare = [term for term in content_terms(statement.text) if is_in_at_most(few, term)]
        sharing = filter(is_listed, ranker.judge(view.matching(rare, FACT_TYPES, _FOLLOWED_UP)))
        since = statement.date, statement.moment
        return [hit for hit in sharing if statements.when(view, hit.note) > since]

    matching = filter(fits, filter(is_listed, [*close, *weaker]))
    found: list[Statement] = []
    for at, statement in enumerate(statements_in_all(ranker, dict.fromkeys(matching))):
        found += statements_in_all(ranker, later_than(statement) if at < _FOLLOWED_UP else ())
        found.append(statement)
    return list(dict.fromkeys(found))


def _quoted(hits: Sequence[Hit], urgent: Collection[Hit], max_tokens: int) -> list[Claim]:
    """Return the claims that fit, with each note's in that note's order. `urgent` get room first."""
    notes = [hit.note for hit in hits]
    sample = " ".join(note.title + note.lead for note in notes)
    # By their section and first passage. A pipeline's steps are kept or left out together.
    groups: dict[tuple[str, Hit], list[Claim]] = {}
    for hit in choose.distinct(sorted(hits, key=lambda one: one not in urgent)):
        steps = choose.steps(hit)
        steps = steps if len(steps) <= _MOST_STEPS else []
        for one in _with_what_it_needs(hit, steps):
            section = "Pitfalls" if one.role == roles.PITFALL else "Summary"
            groups.setdefault((section, one), [_claim(one, hit.held, say_as(sample, section))])
        if steps:
            heading = f"{say_as(sample, 'Steps')}: {hit.note.title}"
            claims = [Claim(one.text, (cite(hit.note.id, one.text),), heading) for one in steps]
            groups.setdefault(("Steps", steps[0]), claims)
    kept = that_fit(groups.values(), max_tokens)

    def place(key: tuple[str, Hit]) -> tuple[int, int, int]:
        section, first = key
        return _SECTIONS.index(section), notes.index(first.note), first.line

    return [claim for key in sorted(groups, key=place) for claim in groups[key] if claim in kept]


def _with_what_it_needs(hit: Hit, steps: Sequence[Hit]) -> Iterator[Hit]:
    """Yield a passage, its note's conclusion, a symptom's fix and a pipeline's pitfalls."""
    passages = hit.siblings()
    needed = [passages[hit.position]]
    needed += [one for one in passages if one.role in roles.CONCLUSIONS][:1]
    if hit.role == roles.SYMPTOM:
        needed += choose.remedies(hit)
    if steps:
        needed += (one for one in passages if one.role == roles.PITFALL)
    for one in needed:
        is_a_step = any(step.line == one.line and step.text in one.text for step in steps)
        if one.role != roles.ASIDE and not is_a_step:
            yield one


def _claim(hit: Hit, asked: frozenset[str], section: str) -> Claim:
    """Return a passage as a claim, under its headings if they say something."""
    text = hit.text
    if "\n" in text or (hit.role != roles.LEAD and (hit.passage.headings or hit.role)):
        text = labelled(hit.heading or hit.note.title, text)
    citation = cite(hit.note.id, _nearest_paragraph(hit.text, asked))
    return Claim(text, (citation,), section, hit.note.date if hit.role in roles.CONCLUSIONS else "")


def _nearest_paragraph(text: str, asked: frozenset[str]) -> str:
    """Return the text to cite: the paragraph with most `asked` terms, or all if that is the first."""
    paragraphs = text.partition("\n\n```")[0].split("\n\n")
    nearest = max(paragraphs, key=lambda paragraph: len(asked.intersection(terms(paragraph))))
    return text if nearest == paragraphs[0] else nearest

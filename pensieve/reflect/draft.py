"""The answer with no LLM, which is the plain evidence: the best passages, and the facts."""

from collections.abc import Collection, Sequence

from pensieve.bank.note import FACT_TYPES, OBSERVATION, Note
from pensieve.claims.cited_text import Claim
from pensieve.engines.fitting import size_of
from pensieve.facts import statements
from pensieve.facts.fact_matches import statements_in_all
from pensieve.facts.statements import Statement
from pensieve.facts.weights import RELATED_COSINE
from pensieve.formats import roles
from pensieve.reflect import selection
from pensieve.reflect.current_facts import current_facts
from pensieve.reflect.quoted_passages import quoted_passages
from pensieve.reflect.request import Request
from pensieve.search.view import View
from pensieve.select.confidence import is_relevant
from pensieve.select.hit import Hit
from pensieve.select.ranker import Ranker
from pensieve.text.terms import content_terms, terms

_RARE_FACTS = 3  # A word that is in more facts is a recurring subject, and links none of them.
_FOLLOWED_UP = 8  # For how many of the best statements later ones are sought.


def draft(view: View, request: Request) -> list[Claim]:
    """Return the claims of one bank that fit in the request's `max_tokens`.

    What made a model stale is given room first. Passages get at most half if there are facts.
    """
    found = selection.select(view, request.question, _with_facts(request.types), request.look_for)
    news = selection.news(found.ranker, request.urgent)
    news = [match for match in news if is_relevant(found.ranker.question, match)]
    best = [*(match for match in news if match not in found.best), *found.best]
    matching = [match for match in [*news, *best] if not match.is_of_an_entry]
    facts = _facts_to_list(view, request.types, matching)

    room = request.max_tokens // 2 if facts else request.max_tokens
    passages = quoted_passages([hit for hit in best if hit.is_of_an_entry], news, room)
    said = _best_statements(found.ranker, matching, found.ranked, facts)
    listed = current_facts(view, request.max_tokens - size_of(passages), said, facts)
    return [*passages, *listed] if best and best[0].is_of_an_entry else [*listed, *passages]


def matching_facts(view: View, request: Request) -> list[Claim]:
    """Return the facts that match a query well, without the others that a draft lists."""
    found = selection.select(view, request.question, _with_facts(request.types), request.look_for)
    facts = _facts_to_list(view, request.types, found.best)
    said = _best_statements(found.ranker, found.best, (), facts)
    return current_facts(view, request.max_tokens, said, facts=())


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
    tag_sets = {match.note.tags for match in matching}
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

    def is_listed(match: Hit) -> bool:
        is_added_by_hand = match.note.type == OBSERVATION and match.role != roles.CLAIM
        return match.note.row in rows or is_added_by_hand

    def matches(match: Hit) -> bool:
        if match in close and match.held - in_all_tags and is_relevant(ranker.question, match):
            return True
        is_near = match.signals.cosine >= RELATED_COSINE
        return is_near or any(is_in_at_most(len(facts) // 2, term) for term in match.held)

    def later_than(statement: Statement) -> list[Hit]:
        few = min(_RARE_FACTS, len(facts) - 1)
        rare = [term for term in content_terms(statement.text) if is_in_at_most(few, term)]
        sharing = filter(is_listed, ranker.judge(view.matching(rare, FACT_TYPES, _FOLLOWED_UP)))
        since = statement.date, statement.moment
        return [match for match in sharing if statements.when(view, match.note) > since]

    matching = filter(matches, filter(is_listed, [*close, *weaker]))
    found: list[Statement] = []
    for at, statement in enumerate(statements_in_all(ranker, dict.fromkeys(matching))):
        found += statements_in_all(ranker, later_than(statement) if at < _FOLLOWED_UP else ())
        found.append(statement)
    return list(dict.fromkeys(found))

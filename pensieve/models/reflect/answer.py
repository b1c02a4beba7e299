"""One cited answer: an LLM's for `reflect`, or a draft, which may also be a model's text."""

import sys
from collections.abc import Sequence

from pensieve.bank.note import Note
from pensieve.engines.llm import Llm
from pensieve.formats.claims.citations import Checked
from pensieve.formats.claims.cited_text import Claim
from pensieve.models.reflect import checking, llm_writer
from pensieve.models.reflect.brief import Desk
from pensieve.models.reflect.checking import Accepted
from pensieve.models.reflect.dossier import Dossier
from pensieve.models.reflect.draft import draft
from pensieve.models.reflect.request import Request
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View


class Composed(Accepted):
    seen: list[Note]  # The notes that could have shaped the text.
    structured: object = None


def by_llm(view: View, request: Request, llm: Llm, borrowed: Sequence[Hit] = ()) -> Composed:
    """Return the LLM's answer, for which it is also shown other banks' `borrowed` passages."""
    desk = Desk([dossier := Dossier(view, request)])
    claims: list[Claim] = []
    if borrowed or not dossier.is_empty:
        claims = llm_writer.write(llm, desk, desk.brief(borrowed))[0] or []
    checked = checking.check(view, claims, desk.citable(dossier), dossier.quotable_code, borrowed)
    accepted = _accept(checked, request)
    structured = llm_writer.structured(llm, request, accepted.claims)
    return Composed(**vars(accepted), seen=desk.seen(), structured=structured)


def drafted(view: View, request: Request) -> Composed:
    """Return the answer with no LLM. It only copies, and fits itself, so neither is checked."""
    claims = draft(view, request)
    accepted = _accept(Checked(claims, faults=[]), request._replace(max_tokens=sys.maxsize))
    return Composed(**vars(accepted), seen=checking.notes_cited(view, accepted.claims))


def _accept(checked: Checked, request: Request) -> Accepted:
    return checking.accept(checked, request.max_tokens, request.previous_text, request.audience)

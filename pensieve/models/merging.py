"""Reading a model that two branches both rewrote, and that git merged by union.

The file then has both branches' lines, with old claims and clashing footnote numbers among them.
The history has each branch's text whole, so the claims are merged from there.
"""

import re

from pensieve.bank.folder import Bank
from pensieve.bank.note import BRANCHES, Content
from pensieve.claims import cited_text, ordering
from pensieve.claims.cited_text import Claim
from pensieve.formats import model_files
from pensieve.text.sentences import squash


class Conflict(Exception):
    """The branches' texts cannot be merged. The message says why."""


def merged(bank: Bank, model_id: str, content: Content) -> Content:
    """Return the model's content as a clean merge would have it, or raise Conflict."""
    stored = [(file.number, file.parts.body) for file in model_files.versions(bank, model_id)]
    by_hash = {cited_text.content_hash(body): (number, body) for number, body in stored}
    heads = [by_hash.get(name) for name in content.meta[BRANCHES]]
    if not all(heads):
        raise Conflict("its history lacks one branch's text")
    texts = [head[1] for head in heads if head]
    before = _common_ancestor(stored, [head[0] for head in heads if head])
    claims = _claims(cited_text.read(before), [cited_text.read(text) for text in texts])
    written = {squash(line) for _, body in stored for line in body.split("\n")}
    if not {*map(squash, cited_text.generated_part(content.body).split("\n"))} <= written:
        raise Conflict("it was also edited by hand")
    seen = re.findall(cited_text.SEEN, content.body)
    parts = [
        cited_text.render(claims, texts[0]),
        *dict.fromkeys(cited_text.kept_blocks(content.body)),
    ]
    body = "\n\n".join([*parts, f"<!-- pensieve:seen {''.join(seen)} -->"])
    return content._replace(
        body=body, meta=content.meta | {"content_hash": cited_text.content_hash(body)}
    )


def _common_ancestor(stored: list[tuple[int, str]], heads: list[int]) -> str:
    """The last version before the branches parted. From there on, each number is used twice."""
    numbers = [number for number, _ in stored]
    parted = min(heads)
    while numbers.count(parted) > 1:
        parted -= 1
    return next((body for number, body in stored if number == parted), "")


def _claims(before: list[Claim], branches: list[list[Claim]]) -> list[Claim]:
    """What no branch dropped, and what any branch added."""
    replaced = [_replacements(before, claims) for claims in branches]
    for old in before:
        if len({changes[old] for changes in replaced if old in changes}) > 1:
            raise Conflict("both changed the same claim")
    every = dict.fromkeys(claim for claims in branches for claim in claims)
    kept = [c for c in every if c not in before or all(c in claims for claims in branches)]
    return ordering.as_before(kept, before)


def _replacements(before: list[Claim], after: list[Claim]) -> dict[Claim, Claim]:
    """For each claim that a branch rewrote, the new claim with the same sources."""
    new = [claim for claim in after if claim not in before]
    found = {}
    for old in (claim for claim in before if claim not in after):
        if successor := next((c for c in new if ordering.has_same_sources(c, old)), None):
            found[old] = successor
            new.remove(successor)
    return found

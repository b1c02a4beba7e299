"""Reading a model that two branches both rewrote, and that git merged by union.

The file then has both branches' lines, with old claims and clashing footnote numbers among them.
The history has each branch's text whole, so the claims are merged from there.
"""

import re

from pensieve.bank.folder import Bank
from pensieve.bank.note import BRANCHES, Content
from pensieve.formats import model_files
from pensieve.formats.claims import cited_text, ordering
from pensieve.formats.claims.cited_text import Claim
from pensieve.formats.model_files import VersionFile
from pensieve.text.sentences import squash


class Conflict(Exception):
    """The branches' texts cannot be merged. The message says why."""


def merged(bank: Bank, model_id: str, content: Content) -> Content:
    """Return the model's content as a clean merge would have it, or raise Conflict."""
    history = model_files.versions(bank, model_id)
    by_hash = {cited_text.content_hash(file.parts.body): file for file in history}
    if not set(content.meta[BRANCHES]) <= by_hash.keys():
        raise Conflict("its history lacks one branch's text")
    heads = [by_hash[name] for name in content.meta[BRANCHES]]
    before = cited_text.read(_common_ancestor(history, heads))
    claims = _claims(before, [cited_text.read(head.parts.body) for head in heads])
    written = {squash(line) for file in history for line in file.parts.body.split("\n")}
    if not {*map(squash, cited_text.generated_part(content.body).split("\n"))} <= written:
        raise Conflict("it was also edited by hand")
    seen = re.findall(cited_text.SEEN, content.body)
    parts = [
        cited_text.render(claims, heads[0].parts.body),
        *dict.fromkeys(cited_text.kept_blocks(content.body)),
    ]
    body = "\n\n".join([*parts, f"<!-- pensieve:seen {''.join(seen)} -->"])
    return content._replace(
        body=body, meta=content.meta | {"content_hash": cited_text.content_hash(body)}
    )


def _common_ancestor(history: list[VersionFile], heads: list[VersionFile]) -> str:
    """Return the last body before the branches parted. From there on, each number is used twice."""
    numbers = [file.number for file in history]
    parted = min(head.number for head in heads)
    while numbers.count(parted) > 1:
        parted -= 1
    return next((file.parts.body for file in history if file.number == parted), "")


def _claims(before: list[Claim], branches: list[list[Claim]]) -> list[Claim]:
    """Return the claims that no branch dropped, and those that any branch added."""
    replaced = [_replacements(before, claims) for claims in branches]
    for old in before:
        if len({changes[old] for changes in replaced if old in changes}) > 1:
            raise Conflict("both changed the same claim")
    every = dict.fromkeys(claim for claims in branches for claim in claims)
    kept = [c for c in every if c not in before or all(c in claims for claims in branches)]
    return ordering.as_before(kept, before)


def _replacements(before: list[Claim], after: list[Claim]) -> dict[Claim, Claim]:
    """Map each claim that a branch rewrote to the new claim with the same sources."""
    new = [claim for claim in after if claim not in before]
    found = {}
    for old in (claim for claim in before if claim not in after):
        if successor := next((c for c in new if ordering.has_same_sources(c, old)), None):
            found[old] = successor
            new.remove(successor)
    return found

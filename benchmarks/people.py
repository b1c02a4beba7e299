"""What models of people hold: python -m benchmarks.people DATA [--bank FOLDER]

DATA has `facts.jsonl`, `queries.jsonl` (`id`, `tag`, `query`) and `key.jsonl`. For each query the
key gives the facts that a model `must` cite (any one of each list), and the `unwanted` and
`outdated` ones that it must not cite as current.

With no FOLDER, the extractive engine writes the models in a scratch bank. A FOLDER that does not
exist is filled in the same way and kept, so that a reader can rewrite its models. One that exists is
only scored.
"""

import argparse
import json
import tempfile
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from pensieve import Pensieve
from pensieve.engines import tokens
from pensieve.formats.claims import cited_text
from pensieve.text.escape import inert
from pensieve.text.sentences import squash


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def filled(data: Path, folder: Path, max_tokens: int | None) -> Pensieve:
    pensieve = Pensieve.init(folder, include=False)
    pensieve.retain_many(rows(data / "facts.jsonl"))
    pensieve.consolidate(engine="extractive")
    for query in rows(data / "queries.jsonl"):
        settings = {"id": query["id"], "tags": [query["tag"]], "engine": "extractive"}
        settings["max_tokens"] = max_tokens
        pensieve.models.create(query["id"], query["query"], wait=True, **settings)
    return pensieve


def overlap(quote: str, fact: str) -> bool:
    """Whether a quote is of this fact. One from a conversation may start before it, or run on."""
    match = SequenceMatcher(None, quote, fact, autojunk=False).find_longest_match()
    starts, ends = 0 in (match.a, match.b), match.a + match.size == len(quote)
    is_aligned = starts and (ends or match.b + match.size == len(fact))
    return is_aligned and match.size >= min(len(quote), len(fact)) / 2


def score(pensieve: Pensieve, query: dict[str, str], key: dict[str, Any]) -> Counter[str]:
    model = pensieve.models.show(query["id"])
    # A full draft is shown without footnotes, so its claims are read from its file.
    claims = cited_text.read(pensieve.notes.show(f"models/{model.id}").body)
    assert all(inert(claim.text) in model.content for claim in claims if "\n" not in claim.text)
    assert tokens.count(model.content) <= (model.max_tokens or 0)

    def is_cited(fact: str, *, as_current: bool = False) -> bool:
        """A claim that also cites what is wanted gives an outdated fact only as its past."""
        return any(
            quotes(claim, fact)
            and not (as_current and (claim.until or any(quotes(claim, one) for one in wanted)))
            for claim in claims
        )

    def quotes(claim: cited_text.Claim, fact: str) -> bool:
        if model.draft:  # Its claims are the facts' own words.
            return squash(claim.text) in squash(fact)
        said = (squash(cited_text.without_remarks(one.quote)) for one in claim.citations)
        return any(overlap(quote, squash(fact)) for quote in said)

    wanted = [fact for facts in key["must"] for fact in facts]
    held = sum(any(map(is_cited, facts)) for facts in key["must"])
    unwanted = [fact for fact in key["unwanted"] if is_cited(fact)]
    outdated = [fact for fact in key["outdated"] if is_cited(fact, as_current=True)]
    bad = unwanted + outdated
    answer = pensieve.scoped([query["tag"]]).ask(query["query"], learn=False)
    is_answered = answer.outcome == "answered"
    if bad and not model.draft:  # A draft lists its scope, and leaves the choice to a reader.
        print(f"  {query['id']} holds {bad}")
    return Counter(
        {
            "wanted": len(key["must"]),
            "wanted and held": held,
            "unwanted": len(key["unwanted"]),
            "unwanted and held": len(unwanted),
            "outdated": len(key["outdated"]),
            "outdated and held": len(outdated),
            "claims": len(claims),
            "answered": is_answered,
            "answered, and incomplete or wrong": is_answered
            and (held < len(key["must"]) or bool(bad)),
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--bank", type=Path)
    parser.add_argument("--max-tokens", type=int, help="the models' size, if not the default")
    options = parser.parse_args()
    keys = {key["id"]: key for key in rows(options.data / "key.jsonl")}
    total = Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.bank or Path(scratch) / "bank"
        if folder.exists():
            pensieve = Pensieve.open(folder)
        else:
            pensieve = filled(options.data, folder, options.max_tokens)
        for query in rows(options.data / "queries.jsonl"):
            total.update(score(pensieve, query, keys[query["id"]]))
    print(", ".join(f"{name} {number}" for name, number in total.items()))


if __name__ == "__main__":
    main()

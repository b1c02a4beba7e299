"""Fit the weights of ranking and confidence: python -m benchmarks.tune DATA [--semantic]

Each of the three docs sets is scored with weights that were fitted on the other two. The weights
that are printed last are fitted on all three, and are those of `pensieve/select/weights.py`.
It needs numpy, which the extra `semantic` brings.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy

from benchmarks import answers, docs_sets
from benchmarks.docs_sets import Case
from pensieve import Pensieve
from pensieve.bank.folder import Bank
from pensieve.record import values_of
from pensieve.search.view import open_view
from pensieve.select import confidence, weights
from pensieve.select.ranker import Ranker
from pensieve.select.weights import ConfidenceFeatures, Signals

# Where fitting starts, and what it is drawn back to: 70 questions cannot settle a dozen weights.
_START = Signals(
    words=1, cover=0.2, note=0.45, named=0.2, opens=0.05, concludes=0.05,
    has_code=0.05, links=-0.1, sidelined=-0.15, dated=0.2, opposed=-0.1, stray=-0.25,
)  # fmt: skip
_FITTED = ("cover", "note", "named", "opens", "has_code", "links", "sidelined", "meaning")
_GROUNDS = ("in_note", "in_bank", "margin", "phrases", "heading", "base")
_SHARPNESS, _PULL, _SHRINK = 12, 1.0, 0.15


class DocsSet(NamedTuple):
    pensieve: Pensieve
    cases: list[Case]

    def rankers(self) -> Iterator[tuple[Case, Ranker]]:
        with open_view(Bank(self.pensieve.path)) as view:
            yield from ((case, Ranker(view, case.question)) for case in self.cases)


def fit_ranking(sets: Sequence[DocsSet], start: Signals) -> Signals:
    """Make the passages that hold the answer likely under a softmax over each question's candidates."""
    examples = []
    for case, ranker in (pair for docs in sets for pair in docs.rankers()):
        matches = ranker.search(notes=8)
        texts = [(match.note.id, ranker.passage(match).text) for match in matches]
        right = numpy.array([case.is_answered_by([text], 10_000) for text in texts])
        if right.any():
            examples.append((numpy.array([values_of(m.signals) for m in matches]), right))
    free = [Signals._fields.index(name) for name in _FITTED]
    prior = numpy.array(values_of(start)) * _SHARPNESS
    found = prior.copy()
    for _ in range(30):
        slope, curve = _PULL * (found - prior), _PULL * numpy.eye(len(found))
        for signals, right in examples:
            chances = numpy.exp(signals @ found - (signals @ found).max())
            chances /= chances.sum()
            mean = chances @ signals
            slope += mean - (chances * right) @ signals / (chances * right).sum()
            curve += (signals - mean).T @ ((signals - mean) * chances[:, None])
        found[free] -= 0.7 * numpy.linalg.solve(curve[numpy.ix_(free, free)], slope[free])
    return Signals(*(round(float(value) / _SHARPNESS, 2) for value in found))


def fit_confidence(sets: Sequence[DocsSet]) -> ConfidenceFeatures:
    """Logistic regression on whether the briefing opens with the answer."""
    examples = []
    for docs in sets:
        for case, ranker in docs.rankers():
            if matches := ranker.search(notes=8):
                opens = case.opens(docs.pensieve.ask(case.question, learn=False))
                examples.append((confidence.features(ranker, matches), opens))
    rows = numpy.array([[getattr(found, name) for name in _GROUNDS] for found, _ in examples])
    right = numpy.array([opens for _, opens in examples])
    shrink = _SHRINK * numpy.diag([name != "base" for name in _GROUNDS])
    found = numpy.zeros(len(_GROUNDS))
    for _ in range(20):
        chances = 1 / (1 + numpy.exp(-rows @ found))
        curve = rows.T @ (rows * (chances * (1 - chances))[:, None]) + shrink
        found -= numpy.linalg.solve(curve, rows.T @ (chances - right) + shrink @ found)
    fitted = {name: round(float(value), 1) for name, value in zip(_GROUNDS, found, strict=True)}
    return ConfidenceFeatures(**fitted)


def adopt(sets: Sequence[DocsSet], *, semantic: bool) -> dict[str, Any]:
    """Fit on `sets`, and put the result in force."""
    kind = "MEANING" if semantic else "WORDS"
    start = _START._replace(meaning=1.0) if semantic else _START
    setattr(weights, f"BY_{kind}", start)
    setattr(weights, f"BY_{kind}", fit_ranking(sets, start))
    setattr(weights, f"SURE_BY_{kind}", fit_confidence(sets))
    return {name: getattr(weights, name) for name in (f"BY_{kind}", f"SURE_BY_{kind}")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with docs/<set>/bank and questions.jsonl")
    parser.add_argument("--semantic", action="store_true", help="switch embeddings on")
    parser.add_argument("--keep", type=Path, help="keep the banks and their vectors in this folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sets = {}
        for name in docs_sets.TUNING:
            scratch = options.keep or Path(folder)
            pensieve = answers.open_set(options.data, name, scratch, semantic=options.semantic)
            sets[name] = DocsSet(pensieve, docs_sets.cases(options.data, name))
        total = Counter[str]()
        for name, held_out in sets.items():
            adopt(
                [docs for docs in sets.values() if docs is not held_out], semantic=options.semantic
            )
            tally = answers.score(*held_out)
            print(f"{name}, {answers.describe(tally)}")
            total += tally
        print(f"Each held out, {answers.describe(total)}")
        for name, value in adopt(list(sets.values()), semantic=options.semantic).items():
            print(f"{name} = {value}")


if __name__ == "__main__":
    main()

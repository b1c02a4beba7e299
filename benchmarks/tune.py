"""Fit the weights of ranking and confidence: python -m benchmarks.tune DATA [--semantic]

Each of the three docs sets is scored with weights that were fitted on the other two. The weights
that are printed last are fitted on all three, and are those of `pensieve/search/ranking/weights.py`.
It needs numpy, which the extra `semantic` brings.

On these sets nothing is gained by feedback terms, scores from linked notes, query expansion by
embedding or centred vectors, and dropping the list of synonyms loses answers.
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
from pensieve.deps import open_view
from pensieve.record import values_of
from pensieve.search.ranking import confidence, weights
from pensieve.search.ranking.ranker import Ranker
from pensieve.search.ranking.weights import ConfidenceFeatures, Signals

# The starting point, and the prior that the fit is regularised toward.
# 70 questions cannot settle a dozen weights.
_START = Signals(
    passage_bm25=1, cover=0.2, note_bm25=0.45, named=0.2, opens_section=0.05, is_conclusion=0.05,
    has_code=0.05, links=-0.1, is_aside=-0.15, in_period=0.2, lone_word=-0.25,
)  # fmt: skip
_RANKING_FEATURES = "cover note_bm25 named opens_section has_code links is_aside cosine".split()
_CONFIDENCE_FEATURES = "in_note in_bank margin phrases heading intercept".split()
_SOFTMAX_SCALE, _RANKING_L2, _CONFIDENCE_L2 = 12, 1.0, 0.15


class DocsSet(NamedTuple):
    pensieve: Pensieve
    cases: list[Case]

    def rankers(self) -> Iterator[tuple[Case, Ranker]]:
        with open_view(Bank(self.pensieve.path)) as view:
            yield from ((case, Ranker(view, view.question(case.question))) for case in self.cases)


def fit_ranking(sets: Sequence[DocsSet], start: Signals) -> Signals:
    """Make the passages that hold the answer likely under a softmax over each question's candidates."""
    examples = []
    for case, ranker in (pair for docs in sets for pair in docs.rankers()):
        matches = ranker.by_words(notes=8)
        texts = [(match.note.id, match.passage.text) for match in matches]
        right = numpy.array([case.is_answered_by([text], 10_000) for text in texts])
        if right.any():
            examples.append((numpy.array([values_of(m.signals) for m in matches]), right))
    free = [Signals._fields.index(name) for name in _RANKING_FEATURES]
    prior = numpy.array(values_of(start)) * _SOFTMAX_SCALE
    found = prior.copy()
    for _ in range(30):
        gradient, hessian = _RANKING_L2 * (found - prior), _RANKING_L2 * numpy.eye(len(found))
        for signals, right in examples:
            probabilities = numpy.exp(signals @ found - (signals @ found).max())
            probabilities /= probabilities.sum()
            mean = probabilities @ signals
            gradient += mean - (probabilities * right) @ signals / (probabilities * right).sum()
            hessian += (signals - mean).T @ ((signals - mean) * probabilities[:, None])
        found[free] -= 0.7 * numpy.linalg.solve(hessian[numpy.ix_(free, free)], gradient[free])
    return Signals(*(round(float(value) / _SOFTMAX_SCALE, 2) for value in found))


def fit_confidence(sets: Sequence[DocsSet]) -> ConfidenceFeatures:
    """Logistic regression on whether the briefing opens with the answer."""
    examples = []
    for docs in sets:
        for case, ranker in docs.rankers():
            if matches := ranker.by_words(notes=8):
                opens = case.opens(docs.pensieve.ask(case.question, learn=False))
                examples.append((confidence.features(ranker, matches), opens))
    rows = numpy.array(
        [[getattr(found, name) for name in _CONFIDENCE_FEATURES] for found, _ in examples]
    )
    right = numpy.array([opens for _, opens in examples])
    penalty = _CONFIDENCE_L2 * numpy.diag([name != "intercept" for name in _CONFIDENCE_FEATURES])
    found = numpy.zeros(len(_CONFIDENCE_FEATURES))
    for _ in range(20):
        probabilities = 1 / (1 + numpy.exp(-rows @ found))
        hessian = rows.T @ (rows * (probabilities * (1 - probabilities))[:, None]) + penalty
        found -= numpy.linalg.solve(hessian, rows.T @ (probabilities - right) + penalty @ found)
    fitted = {
        name: round(float(value), 1)
        for name, value in zip(_CONFIDENCE_FEATURES, found, strict=True)
    }
    return ConfidenceFeatures(**fitted)


def adopt(sets: Sequence[DocsSet], *, semantic: bool) -> dict[str, Any]:
    """Fit on `sets`, and put the result in force."""
    suffix = "_WITH_EMBEDDINGS" if semantic else ""
    ranking, logistic = f"RANKING{suffix}", f"CONFIDENCE{suffix}"
    start = _START._replace(cosine=1.0) if semantic else _START
    setattr(weights, ranking, start)
    setattr(weights, ranking, fit_ranking(sets, start))
    setattr(weights, logistic, fit_confidence(sets))
    return {name: getattr(weights, name) for name in (ranking, logistic)}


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

"""Ranking by meaning as well as by words. Hooks and staleness never come here."""

from pensieve.search import embedder as embedders
from pensieve.search.ranking import Match, Ranker, best_first
from pensieve.text.terms import terms

_CANDIDATES = 30
_WEIGHT = 0.35  # Of meaning, beside words.
_TOP_PASSAGES = 2
_EVERYWHERE, _FEWEST_NOTES = 0.95, 8
_NEAR = 0.3  # A note that shares no word must be at least this similar.


def rank(ranker: Ranker, limit: int, days: tuple[str, str] | None) -> list[Match]:
    view = ranker.view
    embedder = embedders.load(embedders.locate(view.bank.config.semantic_model, view.bank.project))
    import numpy  # After the embedder, which explains a missing extra.

    from pensieve.search import vectors

    asked = embedder.embed([_telling_words(ranker)])[0]
    matrices = vectors.of_notes(view, embedder, view.versions(ranker.types, days))
    similar = {row: matrix.astype(numpy.float32) @ asked for row, matrix in matrices.items()}
    meaning = {
        row: float(numpy.sort(values)[-_TOP_PASSAGES:].mean() + values.max()) / 2
        for row, values in similar.items()
    }

    wanted = max(limit, _CANDIDATES)
    matches = {match.note.row: match for match in ranker.rank(wanted, days=days)}
    for row in sorted(meaning, key=meaning.__getitem__, reverse=True)[:wanted]:
        if row not in matches and similar[row].max() >= _NEAR:
            matches[row] = ranker.match(view.at_row(row))
    if not matches:
        return []
    # Each kind of score counts as a share of its best, and the sum is put back on the scale of the word scores.
    best_words = max(match.score for match in matches.values()) or 1.0
    best_meaning = max(_NEAR, *(meaning[row] for row in matches))
    trust = max(ranker.question.coverage(match.held) for match in matches.values())

    def fused(match: Match) -> Match:
        row = match.note.row
        score = (1 - _WEIGHT) * trust * match.score / best_words + _WEIGHT * max(
            meaning[row], 0
        ) / best_meaning
        values = (*map(float, similar[row]), *[0.0] * len(match.passages))
        return match._replace(
            score=round(score * best_words / ((1 - _WEIGHT) * trust + _WEIGHT), 6),
            similar=values[: len(match.passages)],
        )

    return best_first(list(map(fused, matches.values())))[:limit]


def _telling_words(ranker: Ranker) -> str:
    """The question without the words that nearly every note holds, such as the project's name: they swamp a vector."""
    common = {
        stem
        for stem, seen in ranker.frequencies.items()
        if seen >= max(_FEWEST_NOTES, _EVERYWHERE * ranker.count)
    }
    kept = [
        word
        for word in ranker.question.text.split()
        if not (terms(word) and common.issuperset(terms(word)))
    ]
    return " ".join(kept) if terms(" ".join(kept)) else ranker.question.text

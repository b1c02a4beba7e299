"""Does the text of a briefing hold the answer? python -m benchmarks.answers DATA [SET...]

Each `DATA/docs/SET/` has `bank/` and `questions.jsonl`. A briefing opens with the answer if its
first 1,000 characters quote an expected string from an expected note.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from benchmarks import docs_sets
from benchmarks.docs_sets import Case
from pensieve import Pensieve


def open_set(data: Path, name: str, scratch: Path, *, semantic: bool) -> Pensieve:
    copy = scratch / (f"{name}-semantic" if semantic else name)
    pensieve = Pensieve.open(docs_sets.writable_copy(data / "docs" / name / "bank", copy))
    if semantic:
        pensieve.install_semantic()
    return pensieve


def score(pensieve: Pensieve, cases: Sequence[Case], *, verbose: bool = False) -> Counter[str]:
    tally = Counter[str]()
    for case in cases:
        answer = pensieve.ask(case.question, learn=False)
        answered, opens = answer.outcome == "answered", case.opens(answer)
        tally["answerable" if case.gold else "unanswerable"] += 1
        tally["opening"] += opens
        tally["briefing"] += case.is_in_briefing(answer)
        tally["top five"] += case.is_in_sources(answer)
        tally["answered"] += answered
        tally["right"] += answered and opens
        tally["bluffs"] += answered and not case.gold
        tally["silent"] += answer.outcome == "unknown" and not case.gold
        if verbose and not opens and (case.gold or answered):
            print(f"    {answer.outcome}: {case.question} -> {answer.sources[:2]}")
    return tally


def describe(tally: Counter[str]) -> str:
    return (
        f"of {tally['answerable']}: opening {tally['opening']}, briefing {tally['briefing']}, "
        f"top five {tally['top five']}; answered and right {tally['right']} of {tally['answered']}; "
        f"of {tally['unanswerable']} unanswerable: {tally['bluffs']} answered, {tally['silent']} unknown"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with docs/<set>/bank and questions.jsonl")
    parser.add_argument("sets", nargs="*", default=[*docs_sets.TUNING, *docs_sets.REPORTED])
    parser.add_argument("--semantic", action="store_true", help="switch embeddings on")
    parser.add_argument("--keep", type=Path, help="keep the banks and their vectors in this folder")
    parser.add_argument("--verbose", action="store_true", help="list the misses")
    options = parser.parse_args()
    total = Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.sets:
            scratch = options.keep or Path(folder)
            pensieve = open_set(options.data, name, scratch, semantic=options.semantic)
            tally = score(pensieve, docs_sets.cases(options.data, name), verbose=options.verbose)
            print(f"{name}, {describe(tally)}")
            if name in docs_sets.TUNING:
                total += tally
    print(f"Together, {describe(total)}")


if __name__ == "__main__":
    main()

"""What three passes over the same questions teach: python -m benchmarks.learning DATA"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks import answers, docs_sets
from benchmarks.docs_sets import Case
from pensieve import Pensieve

_REWORDINGS = Path(__file__).with_name("docs_rewordings.tsv")
_PASSES = 3


def rewordings(name: str) -> list[tuple[int, bool, str]]:
    """The position of a question, whether the new wording asks the same, and that wording."""
    lines = _REWORDINGS.read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return [(int(line) - 1, kind == "same", text) for of, line, kind, text in rows if of == name]


def one_pass(pensieve: Pensieve, cases: list[Case]) -> Counter[str]:
    tally = Counter[str]()
    for case in cases:
        answer = pensieve.ask(case.question)
        tally["opening"] += case.opens(answer)
        tally["System 1"] += answer.system == 1
        tally["of those, right"] += answer.system == 1 and case.opens(answer)
    return tally


def reworded(pensieve: Pensieve, name: str, cases: list[Case], verbose: bool) -> Counter[str]:
    tally = Counter[str]()
    for at, is_same, text in rewordings(name):
        routed = pensieve.ask(cases[at].question, learn=False)
        if routed.system != 1:
            continue
        answer = pensieve.ask(text, learn=False)
        is_served = answer.system == 1 and answer.trace[0] == routed.trace[0]
        kind = "rewordings" if is_same else "other questions"
        tally[kind] += 1
        tally[f"{kind} served by that route"] += is_served
        tally["rewordings served by another"] += is_same and answer.system == 1 and not is_served
        if verbose and is_served != is_same:
            print(f"    {cases[at].question} | {text} | {'served' if is_served else 'not served'}")
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with docs/<set>/bank and questions.jsonl")
    parser.add_argument(
        "--verbose", action="store_true", help="print each MEMORY.md, and the misses"
    )
    options = parser.parse_args()
    passes, again = [Counter[str]() for _ in range(_PASSES)], Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        for name in docs_sets.TUNING:
            pensieve = answers.open_set(options.data, name, Path(folder), semantic=False)
            cases = docs_sets.cases(options.data, name)
            for tally in passes:
                tally.update(one_pass(pensieve, cases))
            if options.verbose:
                print((pensieve.path / "MEMORY.md").read_text(encoding="utf-8"))
            again.update(reworded(pensieve, name, cases, options.verbose))
    for number, tally in enumerate(passes, 1):
        print(f"Pass {number}: {dict(tally)}")
    print(dict(again))


if __name__ == "__main__":
    main()

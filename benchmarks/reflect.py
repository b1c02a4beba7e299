"""Does `reflect` hold the answer with no LLM? python -m benchmarks.reflect DATA [SET...]

A question counts if a claim from the right note holds one of its gold strings.
"""

import argparse
import json
import statistics
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks import answers, docs_sets
from benchmarks.docs_sets import Case
from pensieve.api.reflection import Reflection
from pensieve.formats.claims import cited_text


class Reflected(NamedTuple):
    case: Case
    reflection: Reflection

    def holds_the_answer(self) -> bool:
        text = self.reflection.text
        lines = [(claim.citations[0].id, claim.text) for claim in cited_text.read(text)]
        return self.case.is_answered_by(lines, len(text))


def describe(results: Sequence[Reflected]) -> str:
    answerable = [one for one in results if one.case.gold]
    unanswerable = [one for one in results if not one.case.gold]
    held = sum(one.holds_the_answer() for one in answerable)
    lengths = [len(one.reflection.text) for one in answerable]
    silent = sum(not one.reflection.sources for one in unanswerable)
    return (
        f"{held} of {len(answerable)} hold the answer, in a mean of {statistics.mean(lengths):,.0f} "
        f"characters (median {statistics.median(lengths):,.0f}); "
        f"nothing is quoted for {silent} of {len(unanswerable)} unanswerable"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with docs/<set>/bank and questions.jsonl")
    parser.add_argument("sets", nargs="*", default=docs_sets.TUNING)
    parser.add_argument("--keep", type=Path, help="keep the banks in this folder")
    parser.add_argument("--save", type=Path, help="write every answer to this JSON file")
    options = parser.parse_args()
    together: list[Reflected] = []
    with tempfile.TemporaryDirectory() as folder:
        for name in options.sets:
            scratch = options.keep or Path(folder)
            pensieve = answers.open_set(options.data, name, scratch, semantic=False)
            results = [
                Reflected(case, pensieve.reflect(case.question, engine="extractive"))
                for case in docs_sets.cases(options.data, name)
            ]
            print(f"{name}: {describe(results)}")
            together += results
    print(f"Together: {describe(together)}")
    if options.save:
        saved = {one.case.question: one.reflection for one in together}
        text = json.dumps(saved, default=vars, ensure_ascii=False, indent=1)
        options.save.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()

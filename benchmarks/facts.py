"""Facts that change, stand side by side, or concern someone else: python -m benchmarks.facts DATA"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from pensieve import Pensieve

_PAST = ("Was:", "此前：")


def is_right(case: dict[str, Any], answer: Any) -> bool:
    lines = [line.text for line in answer.briefing.known[:3] if not line.text.startswith(_PAST)]
    if case["kind"] == "other":
        return answer.outcome != "answered"
    if case["kind"] == "coexist":
        return all(any(wanted in line for line in lines) for wanted in case["current"])
    for line in lines:
        if any(value in line for value in case["current"] + case["outdated"]):
            return any(value in line for value in case["current"])
    return False


def false_pasts(pensieve: Pensieve, cases: list[dict[str, Any]]) -> list[str]:
    """Lines of any observation that are marked past, and whose fact no case calls outdated."""
    outdated = [
        fact["text"]
        for case in cases
        for at, fact in enumerate(case["facts"])
        if any(value in fact["text"] for value in case["outdated"])
        or (
            case["kind"] == "change"
            and fact["text"] in [f["text"] for f in case["facts"][at + 1 :]]
        )
    ]
    bodies = (pensieve.notes.show(note.id).body for note in pensieve.notes.list(["observation"]))
    past = [line for body in bodies for line in body.split("\n") if line[2:].startswith(_PAST)]
    print(f"{len(past)} statements are marked past")
    return [line for line in past if not any(text in line for text in outdated)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with facts.jsonl")
    parser.add_argument("--semantic", action="store_true", help="switch embeddings on")
    parser.add_argument("--verbose", action="store_true", help="list the even-numbered misses")
    options = parser.parse_args()
    lines = (options.data / "facts.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    with tempfile.TemporaryDirectory() as folder:
        pensieve = Pensieve.init(folder)
        pensieve.retain_many(fact for case in cases for fact in case["facts"])
        pensieve.consolidate(engine="extractive")
        if options.semantic:
            pensieve.install_semantic()
        print(f"Falsely past: {false_pasts(pensieve, cases)}")
        halves = {"even (tuned on)": cases[::2], "odd": cases[1::2]}
        for name, half in halves.items():
            tally = Counter[str]()
            for case in half:
                answer = pensieve.ask(case["question"], learn=False)
                right = is_right(case, answer)
                tally[case["kind"]] += right
                tally[f"all {case['kind']}"] += 1
                tally["answered"] += answer.outcome == "answered"
                tally["bluffs"] += answer.outcome == "answered" and not right
                if options.verbose and not right and name != "odd":
                    shown = [line.text for line in answer.briefing.known]
                    print(f"    {answer.outcome}: {case['question']} {case['current']} -> {shown}")
            kinds = (
                f"{k} {tally[k]} of {tally[f'all {k}']}" for k in ("change", "coexist", "other")
            )
            print(
                f"{name}: {', '.join(kinds)}; {tally['answered']} answered, {tally['bluffs']} bluffs"
            )


if __name__ == "__main__":
    main()

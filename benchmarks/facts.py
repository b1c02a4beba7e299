"""Facts that change, coexist, or concern someone else: python -m benchmarks.facts DATA

The cases of `DATA/facts.jsonl` go in one bank, and the first three lines of each briefing count.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from pensieve import Pensieve
from pensieve.api.quoted import Answer

_PAST = ("Was:", "此前：")
_KINDS = ("change", "coexist", "other")


def is_right(case: dict[str, Any], answer: Answer) -> bool:
    lines = [line.text for line in answer.briefing.known[:3] if not line.text.startswith(_PAST)]
    if case["kind"] == "other":
        return answer.outcome != "answered"
    if case["kind"] == "coexist":
        return all(any(wanted in line for line in lines) for wanted in case["current"])
    for line in lines:
        if any(value in line for value in case["current"] + case["outdated"]):
            return any(value in line for value in case["current"])
    return False


def outdated_in(case: dict[str, Any]) -> list[str]:
    """The facts that hold an outdated value, or that were replaced and came back later."""
    texts = [fact["text"] for fact in case["facts"]]
    found = []
    for at, text in enumerate(texts):
        comes_back = case["kind"] == "change" and text in texts[at + 1 :]
        if comes_back or any(value in text for value in case["outdated"]):
            found.append(text)
    return found


def false_pasts(pensieve: Pensieve, cases: list[dict[str, Any]]) -> list[str]:
    """Lines of any observation that are marked past, and whose fact no case calls outdated."""
    outdated = [text for case in cases for text in outdated_in(case)]
    bodies = (pensieve.notes.show(note.id).body for note in pensieve.notes.list(["observation"]))
    past = [line for body in bodies for line in body.split("\n") if line[2:].startswith(_PAST)]
    print(f"{len(past)} statements are marked past")
    return [line for line in past if not any(text in line for text in outdated)]


def score(pensieve: Pensieve, cases: list[dict[str, Any]], *, verbose: bool) -> str:
    asked, right, outcomes = Counter[str](), Counter[str](), Counter[str]()
    for case in cases:
        answer = pensieve.ask(case["question"], learn=False)
        asked[case["kind"]] += 1
        outcomes[answer.outcome] += 1
        if is_right(case, answer):
            right[case["kind"]] += 1
            continue
        outcomes["bluff"] += answer.outcome == "answered"
        if verbose:
            shown = [line.text for line in answer.briefing.known]
            print(f"    {answer.outcome}: {case['question']} {case['current']} -> {shown}")
    kinds = ", ".join(f"{kind} {right[kind]} of {asked[kind]}" for kind in _KINDS)
    return f"{kinds}; {outcomes['answered']} answered, {outcomes['bluff']} bluffs"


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
        print(f"even (tuned on): {score(pensieve, cases[::2], verbose=options.verbose)}")
        print(f"odd: {score(pensieve, cases[1::2], verbose=False)}")


if __name__ == "__main__":
    main()

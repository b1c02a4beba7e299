"""Does a project's own note come before its docs? python -m benchmarks.own_notes PROJECT QUESTIONS

PROJECT has a bank with notes of its own, which includes the project's docs. QUESTIONS is a JSON
list of objects, each with a `question` and the `note` that answers it. That is an id, or a list
of ids of which any will do, and an empty list if nothing answers. A doc's id starts with `repo:`.
"""

import argparse
import json
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from pensieve import Pensieve


def score(pensieve: Pensieve, cases: list[tuple[str, list[str]]], *, verbose: bool) -> str:
    tally = Counter[str]()
    for question, right in cases:
        answer = pensieve.ask(question, learn=False)
        lines = answer.briefing
        quoted = [line.source for line in (*lines.known, *lines.pitfalls, *lines.path)]
        recalled = [hit.id for hit in pensieve.recall(question, limit=1)]
        is_first = bool(quoted) and quoted[0] in right
        tally["first"] += is_first
        tally["quoted"] += any(source in right for source in quoted)
        tally["recalled"] += any(name in right for name in recalled)
        tally["answered"] += answer.outcome == "answered"
        tally["answered and first"] += answer.outcome == "answered" and is_first
        if verbose and not is_first:
            print(f"    {answer.outcome}: {question} -> {answer.sources[:2]}")
    return (
        f"of {len(cases)}: first in ask {tally['first']}, quoted {tally['quoted']}, "
        f"first in recall {tally['recalled']}; "
        f"answered with it first {tally['answered and first']} of {tally['answered']}"
    )


def by_kind(questions: Path, field: str) -> dict[str, list[tuple[str, list[str]]]]:
    """Return each question with its right notes, under what answers it."""
    found: dict[str, list[tuple[str, list[str]]]] = {}
    for record in json.loads(questions.read_text(encoding="utf-8")):
        right = [record["note"]] if isinstance(record["note"], str) else record["note"]
        if not right:
            kind = "Nothing answers"
        elif all(name.startswith("repo:") for name in right):
            kind = "Only a doc answers"
        else:
            kind = "A note answers"
        found.setdefault(kind, []).append((record[field], right))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, help="a project with a bank; it is copied")
    parser.add_argument("questions", type=Path)
    parser.add_argument("--field", default="question", help="the key that holds what is asked")
    parser.add_argument("--semantic", action="store_true", help="switch embeddings on")
    parser.add_argument("--verbose", action="store_true", help="list the misses")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        left_out = shutil.ignore_patterns(".state")
        copy = Path(folder, "project")
        pensieve = Pensieve.open(
            shutil.copytree(options.project, copy, symlinks=True, ignore=left_out)
        )
        if options.semantic:
            pensieve.install_semantic()
        for kind, cases in by_kind(options.questions, options.field).items():
            print(f"{kind}, {score(pensieve, cases, verbose=options.verbose)}")


if __name__ == "__main__":
    main()

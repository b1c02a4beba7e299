"""Every benchmark question's answer, saved and compared: python -m benchmarks.snapshot

`save DATA FOLDER` writes what `ask --json` gives for each question, one file a set.
`compare BEFORE AFTER` lists the answers that differ between two such folders, by kind.
"""

import argparse
import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import answers, docs_sets, quality
from pensieve import Pensieve

Json = dict[str, Any]

_PROJECT_QUESTIONS = Path(__file__).with_name("project_questions.tsv")
_RANDOM_PART_OF_AN_ID = r"(?<=facts/\d{4}-\d\d-\d\d)-[0-9a-f]+"
_QUOTING_PARTS = ("known", "pitfalls", "path")


class QuestionSet(NamedTuple):
    name: str
    pensieve: Pensieve
    questions: list[str]
    learns: bool  # Whether it is asked again after learning, to record what routes answer.


def question_sets(data: Path, scratch: Path) -> Iterator[QuestionSet]:
    """Yield each set of questions with a fresh copy of its bank."""
    for name in (*docs_sets.TUNING, *docs_sets.REPORTED):
        pensieve = answers.open_set(data, name, scratch, semantic=False)
        questions = [case.question for case in docs_sets.cases(data, name)]
        yield QuestionSet(name, pensieve, questions, learns=name in docs_sets.TUNING)
    for table in (data / "questions.tsv", _PROJECT_QUESTIONS):
        for number, (bank, cases) in enumerate(quality.project_banks(table, data, scratch), 1):
            questions = [text for case in cases for text in (case.question, *case.rewordings)]
            yield QuestionSet(f"{table.stem}-{number}", Pensieve.open(bank), questions, learns=True)
    yield _fact_questions(data, scratch / "facts")


def _fact_questions(data: Path, folder: Path) -> QuestionSet:
    lines = (data / "facts.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    folder.mkdir()
    pensieve = Pensieve.init(folder)
    pensieve.retain_many(fact for case in cases for fact in case["facts"])
    pensieve.consolidate(engine="extractive")
    return QuestionSet("facts", pensieve, [case["question"] for case in cases], learns=False)


def save(data: Path, folder: Path) -> None:
    """Write the answers of each set to `NAME.json`, and those after learning to `NAME-learned.json`."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for asked in question_sets(data, Path(scratch)):
            _write(folder / f"{asked.name}.json", asked)
            if asked.learns:
                for question in asked.questions * 2:  # A question is learned when it comes again.
                    asked.pensieve.ask(question)
                _write(folder / f"{asked.name}-learned.json", asked)


def _write(file: Path, asked: QuestionSet) -> None:
    found = {text: asked.pensieve.ask(text, learn=False) for text in asked.questions}
    text = json.dumps(found, default=vars, ensure_ascii=False, indent=1)
    text = text.replace(str(asked.pensieve.path), "BANK")  # The folder is temporary.
    file.write_text(re.sub(_RANDOM_PART_OF_AN_ID, "", text), encoding="utf-8")


def difference(before: Json, after: Json) -> tuple[str, str] | None:
    """Return the gravest kind of difference between two answers, and what it is. None if equal."""
    aspects_after = _aspects(after)
    for kind, old in _aspects(before).items():
        if old != aspects_after[kind]:
            return kind, _around_change(old, aspects_after[kind])
    return None


def _aspects(answer: Json) -> dict[str, str]:
    """Return the parts of an answer as text, from the one that matters most to a reader."""
    quoted = [line for part in _QUOTING_PARTS for line in answer["briefing"][part]]
    return {
        "outcome": answer["outcome"],
        "first source": "".join(answer["sources"][:1]),
        "system": f"System {answer['system']}",
        "first passage": "".join(line["text"] for line in quoted[:1]),
        "other passages": " | ".join(line["text"] for line in quoted[1:]),
        "lines to explore": " | ".join(line["text"] for line in answer["briefing"]["explore"]),
        "other sources": ", ".join(answer["sources"][1:]),
        "other fields": json.dumps(answer, ensure_ascii=False, sort_keys=True),
    }


def _around_change(old: str, new: str) -> str:
    """Return both texts from shortly before the place where they part."""
    differing = (at for at, (one, other) in enumerate(zip_longest(old, new)) if one != other)
    start = max(0, next(differing) - 30)
    return f"{old[start : start + 100]!r} -> {new[start : start + 100]!r}"


def compare(before: Path, after: Path, most: int) -> None:
    """Print how many answers differ in each way, with up to `most` examples of each."""
    old, new = _load(before), _load(after)
    by_kind = defaultdict(list)
    for key in sorted(old.keys() | new.keys()):
        if key not in old or key not in new:
            by_kind["asked in one folder only"].append(key)
        elif found := difference(old[key], new[key]):
            kind, change = found
            by_kind[kind].append(f"{key}\n      {change}")
    for kind, cases in by_kind.items():
        print(f"{kind}: {len(cases)}")
        for case in cases[:most]:
            print(f"  {case}")
    print(f"{sum(map(len, by_kind.values()))} of {len(old.keys() | new.keys())} answers differ.")


def _load(folder: Path) -> dict[str, Json]:
    """Return a folder's answers, by the name of their set and their question."""
    found = {}
    for file in folder.glob("*.json"):
        for question, answer in json.loads(file.read_text(encoding="utf-8")).items():
            found[f"{file.stem}: {question}"] = answer
    if not found:
        raise SystemExit(f"{folder} holds no saved answers.")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    saving = commands.add_parser("save", help="answer every question, and save the answers")
    saving.add_argument("data", type=Path, help="the folder that the other benchmarks read")
    saving.add_argument("folder", type=Path, help="where to save the answers")
    comparing = commands.add_parser("compare", help="list the differences between two folders")
    comparing.add_argument("before", type=Path)
    comparing.add_argument("after", type=Path)
    comparing.add_argument("--most", type=int, default=10, help="examples of each kind")
    options = parser.parse_args()
    if options.command == "save":
        save(options.data, options.folder)
    else:
        compare(options.before, options.after, options.most)


if __name__ == "__main__":
    main()

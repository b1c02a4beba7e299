"""Recall and learning, on LoCoMo and on project notes: python -m benchmarks.quality DATA [--semantic]

`DATA/locomo-half.json` is stored as one note a day. The project notes are the example bank,
github.com/zz9mm/cli-switch and the decision records of github.com/alphagov/govuk-aws. Their
questions are in `DATA/questions.tsv` and `project_questions.tsv`.
"""

import argparse
import json
import re
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from pensieve import Pensieve

_HERE = Path(__file__).parent
_ROUTABLE = 100  # Questions a bank, so that every learned row fits in MEMORY.md.
_SEMANTIC = "[semantic]\nenabled = true\n"


class Case(NamedTuple):
    question: str
    gold: frozenset[str]
    rewordings: Sequence[str] = ()

    def recall(self, ids: Sequence[str]) -> float:
        return len(self.gold & set(ids[:5])) / len(self.gold)


def locomo_banks(data: Path, scratch: Path) -> Iterator[tuple[Path, list[Case]]]:
    for number, sample in enumerate(
        json.loads((data / "locomo-half.json").read_text(encoding="utf-8"))
    ):
        bank, talk = scratch / f"conversation-{number}", sample["conversation"]
        bank.mkdir()
        for name in (key for key in talk if re.fullmatch(r"session_\d+", key)):
            when = talk[f"{name}_date_time"]
            day = datetime.strptime(when, "%I:%M %p on %d %B, %Y").date()
            turns = (
                f"{turn['speaker']}: {' '.join(turn['text'].split())}"
                + (f" (photo: {turn['blip_caption']})" if turn.get("blip_caption") else "")
                for turn in talk[name]
            )
            text = f"---\ntitle: {json.dumps(when)}\ncreated: {day}\n---\n\n" + "\n\n".join(turns)
            (bank / f"{name}.md").write_text(text, encoding="utf-8")
        golds = (
            {f"session_{n}" for n in re.findall(r"D(\d+)", " ".join(qa["evidence"]))}
            for qa in sample["qa"]
        )
        yield (
            bank,
            [
                Case(qa["question"], frozenset(gold))
                for qa, gold in zip(sample["qa"], golds, strict=True)
                if gold
            ],
        )


def project_banks(table: Path, data: Path, scratch: Path) -> Iterator[tuple[Path, list[Case]]]:
    cases = defaultdict(list)
    for line in [
        line for line in table.read_text(encoding="utf-8").splitlines() if not line.startswith("#")
    ][1:]:
        bank, question, expected, *rewordings = line.split("\t")
        cases[bank].append(Case(question, frozenset([expected]) - {"-"}, rewordings))
    for name, found in cases.items():
        bank = Path(tempfile.mkdtemp(dir=scratch), "bank")
        source = _HERE.parent / ".pensieve-example" if name == "example" else data / name
        shutil.copytree(
            source,
            bank,
            copy_function=shutil.copyfile,
            ignore=shutil.ignore_patterns(".state", "models", "MEMORY.md"),
        )
        for folder in (bank, *filter(Path.is_dir, bank.rglob("*"))):
            folder.chmod(0o755)
        yield bank, found


def retrieval(banks: Sequence[tuple[Path, list[Case]]]) -> None:
    recalled, asked, outcomes = [], [], Counter[str]()
    for path, cases in banks:
        pensieve = Pensieve.open(path)
        for case in cases:
            answer = pensieve.ask(case.question, learn=False)
            recalled.append(
                case.recall([hit.id for hit in pensieve.recall(case.question, limit=5)])
            )
            asked.append(case.recall(answer.sources))
            outcomes[answer.outcome] += 1
    print(
        f"  recall@5 {mean(recalled):.3f}, sources of ask {mean(asked):.3f}, {len(asked)} questions, {dict(outcomes)}"
    )


def learning(banks: Sequence[tuple[Path, list[Case]]]) -> None:
    for number in (1, 2, 3):
        answers = [
            (case, Pensieve.open(path).ask(case.question))
            for path, cases in banks
            for case in cases[:_ROUTABLE]
        ]
        fast = [(case, answer) for case, answer in answers if answer.system == 1]
        wrong = sum(answer.sources[0] not in case.gold for case, answer in fast)
        score = mean(case.recall(answer.sources) for case, answer in answers)
        print(
            f"  pass {number}: sources {score:.3f}, System 1 {len(fast)}/{len(answers)}, wrong first source {wrong}"
        )


def first_places(banks: Sequence[tuple[Path, list[Case]]], verbose: bool) -> None:
    tally = Counter[str]()
    for path, cases in banks:
        pensieve = Pensieve.open(path)
        for case in cases:
            for question in (case.question, *case.rewordings):
                answer = pensieve.ask(question, learn=False)
                right = bool(case.gold & set(answer.sources[:1]))
                tally["answerable" if case.gold else "unanswerable"] += 1
                tally["ask first"] += right
                tally["recall first"] += any(
                    hit.id in case.gold for hit in pensieve.recall(question, limit=1)
                )
                tally[f"{'answerable' if case.gold else 'unanswerable'} {answer.outcome}"] += 1
                if verbose and (
                    (answer.outcome == "answered") != bool(case.gold) or (case.gold and not right)
                ):
                    print(f"    {answer.outcome}: {question} -> {answer.sources[:2]}")
    print("  " + ", ".join(f"{name} {number}" for name, number in sorted(tally.items())))


def rewordings(banks: Sequence[tuple[Path, list[Case]]], verbose: bool) -> None:
    tally = Counter[str]()
    for path, cases in banks:
        pensieve = Pensieve.open(path)
        learned = [
            case
            for case in cases
            if case.gold and pensieve.ask(case.question, remember=True).learned == "route"
        ]
        for case in cases:
            for question in (
                case.rewordings if case in learned else () if case.gold else [case.question]
            ):
                answer = pensieve.ask(question, learn=False)
                kind = "rewordings" if case.gold else "unanswerable"
                tally[kind] += 1
                tally[f"{kind} in System 1"] += answer.system == 1
                wrong = answer.system == 1 and answer.sources[0] not in case.gold
                tally["wrong in System 1"] += wrong
                if verbose and (wrong or (case.gold and answer.system == 2)):
                    print(f"    System {answer.system}: {question} -> {answer.sources[:1]}")
    print("  " + ", ".join(f"{name} {number}" for name, number in sorted(tally.items())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="a folder with locomo-half.json, questions.tsv and their banks"
    )
    parser.add_argument("--semantic", action="store_true", help="switch embeddings on")
    parser.add_argument("--skip-locomo", action="store_true")
    parser.add_argument("--verbose", action="store_true", help="list the misses")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        locomo = [] if options.skip_locomo else list(locomo_banks(options.data, scratch))
        given = list(project_banks(options.data / "questions.tsv", options.data, scratch))
        own = list(project_banks(_HERE / "project_questions.tsv", options.data, scratch))
        for path, _ in (*locomo, *given, *own) if options.semantic else ():
            (path / "config.toml").write_text(_SEMANTIC)
        for name, banks in (("questions.tsv", given), ("project_questions.tsv", own)):
            print(name)
            first_places(banks, options.verbose)
        print("Rewordings of learned questions")
        rewordings(own, options.verbose)
        if locomo:
            print("LoCoMo")
            retrieval(locomo)
            print(f"LoCoMo, the first {_ROUTABLE} questions of each bank asked three times")
            learning(locomo)


if __name__ == "__main__":
    main()

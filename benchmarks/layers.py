"""What layers cost, in time and in answers: python -m benchmarks.layers [--docs FOLDER...]

Time: whole processes in a project of 1,000 notes, with two layers of 1,000 and with none.
Answers: the example bank's questions, alone and with each folder of real docs as a layer; and with
the example bank as a layer under those docs.
"""

import argparse
import csv
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

from benchmarks.corpus import Corpus
from pensieve import Pensieve
from pensieve.answer.routes import table
from pensieve.bank import NO_LAYERS, layer_list

_EXAMPLE = Path(__file__).parent.parent / ".pensieve-example"
_QUESTIONS = Path(__file__).with_name("project_questions.tsv")
_ROUTES = 100

Case = Callable[[int, bool], str]  # It is given the round, and whether layers are on.


def move_home(folder: Path) -> None:
    """Leave the user's own layers out, here and in child processes."""
    for name in list(os.environ):
        if name.startswith(("XDG_", "PENSIEVE_")):
            del os.environ[name]
    os.environ["HOME"] = str(folder)


def write_bank(corpus: Corpus, root: Path, size: int) -> list[list[str]]:
    """Write a bank with a table of routes, and return each note's subject."""
    notes = corpus.write(root, size)
    rows = [
        f"| {' '.join(words)} | `{path.relative_to(root).as_posix()}` | {' '.join(words)} |"
        for path, words in notes[:_ROUTES]
    ]
    (root / "MEMORY.md").write_text("\n".join([table.START, *table.HEADER, *rows, table.END, ""]))
    return [subject for _, subject in notes]


class Timing:
    """Three banks with one vocabulary, so that every word of a question is found in each."""

    def __init__(self, folder: Path, size: int) -> None:
        self.project, corpus = folder / "project", Corpus()
        self.subjects = write_bank(corpus, self.project / ".pensieve", size)
        write_bank(corpus, layer_list.personal_root(), size)
        write_bank(corpus, folder / "handbook/.pensieve", size)
        self.questions = [
            f"How does the {' '.join([*subject[:2], *corpus.words(2)])} work?"
            for subject in self.subjects[_ROUTES:]
        ]
        time.sleep(0.1)
        Pensieve.banks.add(folder / "handbook")
        self.run(True, "recall", self.questions[0])

    def run(self, layers: bool, *arguments: str, stdin: str = "") -> str:
        env = os.environ | ({} if layers else {NO_LAYERS: "1"})
        command = [sys.executable, "-m", "pensieve", *arguments]
        return subprocess.check_output(command, input=stdin, cwd=self.project, env=env, text=True)

    def hook(self, layers: bool, name: str, **fields: object) -> str:
        event = {"hook_event_name": name, "session_id": os.urandom(4).hex(), **fields}
        return self.run(layers, "hook", stdin=json.dumps(event))

    def routed(self, number: int) -> str:
        return f"What is the {' '.join(self.subjects[number % _ROUTES])}?"

    def cases(self) -> dict[str, Case]:
        edit = {"tool_name": "Edit", "tool_input": {"file_path": "src/app.py"}}
        prompt, failure = "UserPromptSubmit", "PostToolUseFailure"
        return {
            "ask, System 2": lambda n, on: self.run(on, "ask", self.questions[n], "--no-learn"),
            "ask, a route": lambda n, on: self.run(on, "ask", self.routed(n), "--no-learn"),
            "recall": lambda n, on: self.run(on, "recall", self.questions[n]),
            "hook, a route": lambda n, on: self.hook(on, prompt, prompt=self.routed(n)),
            "hook, any other prompt": lambda n, on: self.hook(on, prompt, prompt=self.questions[n]),
            "hook, before an edit": lambda _, on: self.hook(on, "PreToolUse", **edit),
            "hook, failed command": lambda n, on: self.hook(
                on, failure, tool_name="Bash", error=f"Error: {self.questions[n]}"
            ),
        }

    def report(self, rounds: int) -> None:
        for name, case in self.cases().items():
            samples = []
            for number in range(rounds):
                case(number, False)  # A route is checked against its rivals once, and then cached.
                samples.append((*_timed(case, number, False), *_timed(case, number, True)))
            wall, cpu, layered_wall, layered_cpu = map(median, zip(*samples, strict=True))
            print(
                f"  {name}: {wall * 1000:.0f} ms with none; with layers "
                f"{layered_wall / wall:.2f}× the time, {layered_cpu / cpu:.2f}× the CPU time"
            )


def _timed(case: Case, number: int, layers: bool) -> tuple[float, float]:
    def cpu() -> float:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return used.ru_utime + used.ru_stime

    start, used = time.perf_counter(), cpu()
    case(number, layers)
    return time.perf_counter() - start, cpu() - used


def tally(pensieve: Pensieve, prefix: str = "") -> str:
    """Ask every wording of the example bank's questions. Its ids start with `prefix`."""
    lines = [line for line in _QUESTIONS.read_text(encoding="utf-8").split("\n") if line[:1] != "#"]
    seen: Counter[str] = Counter()
    for row in csv.reader(lines, delimiter="\t"):
        if row[:1] != ["example"]:
            continue
        for question in (row[1], *row[3:]):
            answer = pensieve.ask(question, learn=False)
            sources = [line.source for line in answer.briefing.known]
            is_right = sources[:1] == [prefix + row[2]]
            seen["questions"] += 1
            seen["open with the right note"] += is_right
            seen["answered rightly"] += is_right and answer.outcome == "answered"
            seen["answered wrongly"] += not is_right and answer.outcome == "answered"
            seen["quote two banks"] += len({line.layer for line in answer.briefing.known}) > 1
    return ", ".join(f"{number} {name}" for name, number in seen.items())


def answers(folder: Path, docs: Sequence[Path]) -> None:
    skipped = shutil.ignore_patterns(".state", "models", "MEMORY.md", "slow_*")
    example = shutil.copytree(_EXAMPLE, folder / "example/.pensieve", ignore=skipped)
    print(f"  alone: {tally(Pensieve.open(example))}")
    for number, path in enumerate(docs):
        manual = folder / f"manual-{number}"
        shutil.copytree(path, manual / "docs")
        (manual / ".pensieve").mkdir()
        (manual / ".pensieve/config.toml").write_text('include = ["docs"]\n')
        Pensieve.banks.add(manual, "manual")
        print(f"  over {path}: {tally(Pensieve.open(example))}")
        Pensieve.banks.remove("manual")
        Pensieve.banks.add(example, "example")
        print(f"  under it: {tally(Pensieve.open(manual), 'example:')}")
        Pensieve.banks.remove("example")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000)
    parser.add_argument("--rounds", type=int, default=21, help="0 leaves the timing out")
    parser.add_argument("--docs", type=Path, nargs="*", default=[], help="folders of real docs")
    options = parser.parse_args()
    if options.rounds:
        print(f"A project and two layers, of {options.size:,} notes each")
        with tempfile.TemporaryDirectory() as folder:
            move_home(Path(folder))
            Timing(Path(folder), options.size).report(options.rounds)
    if options.docs:
        print("The example bank's questions")
        with tempfile.TemporaryDirectory() as folder:
            move_home(Path(folder))
            answers(Path(folder), options.docs)


if __name__ == "__main__":
    main()

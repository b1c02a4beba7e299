"""Speed and memory of whole processes, beside baselines: python -m benchmarks.speed [SIZE...]"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.corpus import Corpus
from pensieve import Pensieve
from pensieve.answer.routes import table

_PENSIEVE = str(Path(sys.executable).with_name("pensieve"))
_ROUTES = 100
_LARGEST_FOR_QMD = 10_000
_BARE, _TYPER, _QMD = "import json, re, sqlite3", "import typer", "qmd search"
_QMD_INDEX, _INDEXING_ROUNDS = "qmd collection add", 5
# A child's peak memory starts at its parent's, so it is measured from a small process.
_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)

Case = Callable[[int], object]  # It is given the number of the round.


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _processor_time(work: Callable[[], object]) -> float:
    """The seconds that the processes of `work` took on all cores together. Windows gives none."""
    before = os.times()
    work()
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


class Bench:
    """One synthetic bank, and the cases that are timed on it."""

    def __init__(self, project: Path, size: int, rounds: int) -> None:
        self.project, self.bank, self.rounds = project, project / ".pensieve", rounds
        self.corpus = Corpus()
        self.notes = self.corpus.write(self.bank, size)
        self.qmd = shutil.which("qmd") if size <= _LARGEST_FOR_QMD else None
        # Two words of a note's subject and two from anywhere, so common terms are searched too.
        self.questions = [
            f"How does the {' '.join([*subject[:2], *self.corpus.words(2)])} work?"
            for _, subject in self.notes[_ROUTES : _ROUTES + rounds]
        ]

    def run(self, *command: str, stdin: str = "") -> str:
        env = {"PATH": os.environ["PATH"], "HOME": str(self.project / "home"), "LANG": "C.UTF-8"}
        if cache := os.environ.get("PENSIEVE_CACHE_DIR"):
            env["PENSIEVE_CACHE_DIR"] = cache
        done = subprocess.run(
            command,
            input=stdin.encode(),
            capture_output=True,
            cwd=self.project,
            env=env,
            check=True,
        )
        return done.stdout.decode()

    def medians(self, cases: Mapping[str, Case], rounds: int = 0) -> dict[str, float]:
        """Rounds go through every case in turn, so that a busy moment falls on all alike."""
        samples = [
            {name: timed(partial(case, number)) for name, case in cases.items()}
            for number in range(rounds or self.rounds)
        ]
        return {name: median(sample[name] for sample in samples) for name in cases}

    def first_index(self) -> None:
        def ours(_: int) -> None:
            self.run(_PENSIEVE, "index", "--rebuild")

        notes = list(self.bank.rglob("*.md"))
        cases: dict[str, Case] = {"first index": ours}
        if qmd := self.qmd:
            copy = shutil.copytree(self.bank, self.project / "notes")

            def theirs(_: int) -> None:
                shutil.rmtree(self.project / "home", ignore_errors=True)
                self.run(qmd, "collection", "add", str(copy))

            cases[_QMD_INDEX] = theirs
        _report("first index", self.medians(cases, _INDEXING_ROUNDS), _QMD_INDEX)
        spent = {name: _processor_time(partial(case, 0)) for name, case in cases.items()}
        if spent.get(_QMD_INDEX):
            print(f"  its processor time: {spent['first index'] / spent[_QMD_INDEX]:.2f}× qmd's")
        text_bytes = sum(path.stat().st_size for path in notes)
        stored = (self.bank / ".state/index.sqlite").stat().st_size
        print(f"  index on disk: {stored / 1e6:.0f} MB, {stored / text_bytes:.1f}× the text")

    def add_routes_and_a_model(self) -> None:
        rows = [
            f"| {' '.join(words)} | `{path.relative_to(self.bank).as_posix()}` | {' '.join(words)} |"
            for path, words in self.notes[:_ROUTES]
        ]
        lines = [table.START, *table.HEADER, *rows, table.END, ""]
        (self.bank / "MEMORY.md").write_text("\n".join(lines))
        query = f"What is the {' '.join(self.notes[-1][1])}?"
        Pensieve.open(self.bank).models.create("Sample", query, wait=True, engine="extractive")
        time.sleep(0.1)
        self.run(_PENSIEVE, "index")

    def hook(self, name: str, **fields: object) -> str:
        event = {"hook_event_name": name, "cwd": str(self.project), **fields}
        event["session_id"] = os.urandom(4).hex()
        return self.run(_PENSIEVE, "hook", stdin=json.dumps(event))

    def routed(self, number: int) -> None:
        prompt = f"What is the {' '.join(self.notes[number][1])}?"
        assert "Pitfall" in self.hook("UserPromptSubmit", prompt=prompt), "not a System 1 hit"

    def ask(self, number: int) -> None:
        printed = self.run(_PENSIEVE, "ask", self.questions[number], "--json", "--no-learn")
        assert json.loads(printed)["system"] == 2

    def recall(self, number: int) -> str:
        return self.run(_PENSIEVE, "recall", self.questions[number], "--json")

    def baselines(self) -> dict[str, Case]:
        cases: dict[str, Case] = {
            _BARE: lambda _: self.run(sys.executable, "-c", _BARE),
            _TYPER: lambda _: self.run(sys.executable, "-c", _TYPER),
        }
        if qmd := self.qmd:
            cases[_QMD] = lambda n: self.run(qmd, "search", self.questions[n], "--json")
        return cases

    def warm(self) -> None:
        edit = {"tool_name": "Edit", "tool_input": {"file_path": "src/app.py"}}
        hooks: dict[str, Case] = {
            # A learned route is checked against rival notes once after each change.
            "hook, a route not yet checked": self.routed,
            "hook, a route": self.routed,
            "hook, any other prompt": lambda n: self.hook(
                "UserPromptSubmit", prompt=self.questions[n]
            ),
            "hook, the opening": lambda _: self.hook("SessionStart", source="startup"),
            "hook, before an edit": lambda _: self.hook("PreToolUse", **edit),
            "hook, failed command": lambda n: self.hook(
                "PostToolUseFailure", tool_name="Bash", error=f"Error: {self.questions[n]}"
            ),
        }
        commands: dict[str, Case] = {
            "ask, System 2": self.ask,
            "recall": self.recall,
            "contents": lambda _: self.run(_PENSIEVE, "contents"),
            "read": lambda n: self.run(_PENSIEVE, "read", " ".join(self.notes[n][1])),
            "model show": lambda _: self.run(_PENSIEVE, "model", "show", "sample", "--json"),
        }
        pensieve = Pensieve.open(self.bank)
        in_process = {"recall in a running process": lambda n: pensieve.recall(self.questions[n])}
        times = self.medians(self.baselines() | hooks | commands | in_process)
        for name in times:
            against = [_BARE] if name in hooks else [_TYPER, _QMD] if name in commands else []
            _report(name, times, *against)

    def peak_memory(self) -> None:
        peak = max(
            int(self.run(sys.executable, "-c", _PEAK, _PENSIEVE, name, self.questions[0]))
            for name in ("ask", "recall")
        )
        print(f"  peak memory of a query: {peak / 1024:.0f} MB")

    def edit(self, number: int) -> Path:
        path = self.notes[_ROUTES][0]
        path.write_text(f"{path.read_text()}\nEdited with zzyzx{number}.\n")
        return path

    def after_an_edit(self) -> None:
        def edited(number: int) -> None:
            self.edit(number)
            self.recall(number)

        cases = {"after an edit": edited, "settling": self.recall, "warm": self.recall}
        _report("after an edit", self.medians(cases), "warm")
        assert Pensieve.open(self.bank).recall("zzyzx0"), "the edit went unseen"

    def staged_check(self) -> None:
        def stage(number: int) -> None:
            self.run("git", "add", str(self.edit(number)))
            self.run(_PENSIEVE, "check")  # So that neither case pays for the edit.

        (self.bank / "config.toml").write_text('[check]\nignore = ["stale_model"]\n')
        self.run("git", "init", "--quiet")
        self.run("git", "add", str(self.bank))
        cases: dict[str, Case] = {
            "staging": stage,
            "check": lambda _: self.run(_PENSIEVE, "check"),
            "check --staged": lambda _: self.run(_PENSIEVE, "check", "--staged"),
        }
        _report("check --staged", self.medians(cases), "check")

    def with_embeddings(self) -> None:
        print(f"  embedding: {timed(partial(self.run, _PENSIEVE, 'install', 'semantic')):.0f} s")
        times = self.medians(self.baselines() | {"ask with embeddings": self.ask})
        _report("ask with embeddings", times, _TYPER, _QMD)


def _report(name: str, times: Mapping[str, float], *baselines: str) -> None:
    ratios = [f"{times[name] / times[other]:.2f}× {other}" for other in baselines if other in times]
    print(f"  {name}: {'; '.join([f'{times[name] * 1000:.0f} ms', *ratios])}")


def index_real_docs(docs: Path) -> None:
    """Real docs have more markup and more distinct words than the synthetic notes."""
    print(f"The docs in {docs}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), size=0, rounds=0)
        shutil.copytree(docs, bench.bank, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
        bench.first_index()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sizes", type=int, nargs="*", help="default: 1000 5000 10000, or none with --docs"
    )
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--semantic", action="store_true", help="also time `ask` with embeddings")
    parser.add_argument("--docs", type=Path, help="time a first index of this folder")
    options = parser.parse_args()
    if options.docs:
        index_real_docs(options.docs)
    for size in options.sizes or ([] if options.docs else [1_000, 5_000, 10_000]):
        print(f"{size:,} notes")
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(Path(folder), size, options.rounds)
            bench.first_index()
            bench.add_routes_and_a_model()
            bench.warm()
            if sys.platform == "linux":
                bench.peak_memory()
            bench.after_an_edit()
            bench.staged_check()
            if options.semantic:
                bench.with_embeddings()


if __name__ == "__main__":
    main()

"""Speed and memory of whole processes, beside baselines: python -m benchmarks.speed [SIZE...]"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks.corpus import Corpus
from pensieve import Pensieve

_PENSIEVE = str(Path(sys.executable).with_name("pensieve"))
_ROUTES = 100
# A child's peak memory starts at its parent's, so it is measured from a small process.
_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(size: int, project: Path, rounds: int) -> float:
    """Print one size's figures, and return the time of its first index."""
    corpus, bank = Corpus(), project / ".pensieve"
    notes = corpus.write(bank, size)
    env = {"PATH": os.environ["PATH"], "HOME": str(project / "home"), "LANG": "C.UTF-8"}

    def run(*command: str, stdin: str = "") -> str:
        return subprocess.run(
            command, input=stdin, capture_output=True, text=True, cwd=project, env=env, check=True
        ).stdout

    print(f"\n{size:,} notes")
    first = timed(lambda: run(_PENSIEVE, "index"))
    print(f"  first index: {first:.2f} s")
    qmd = shutil.which("qmd") if size <= 10_000 else None
    if qmd:
        copy = shutil.copytree(bank, project / "notes", ignore=shutil.ignore_patterns(".state"))
        seconds = timed(lambda: run(qmd, "collection", "add", str(copy), "--name", "notes"))
        print(f"  first index, qmd: {seconds:.2f} s")

    pensieve = Pensieve.open(bank)
    rows = (
        f"| {' '.join(s)} | `{path.relative_to(bank).as_posix()}` | {' '.join(s)} |"
        for path, s in notes[:_ROUTES]
    )
    table = [
        "<!-- pensieve:routes:start -->",
        "| Keywords | Entry | One-liner |",
        "|---|---|---|",
        *rows,
    ]
    (bank / "MEMORY.md").write_text("\n".join([*table, "<!-- pensieve:routes:end -->\n"]))
    pensieve.models.create(
        "Sample", f"What is the {' '.join(notes[-1][1])}?", wait=True, engine="extractive"
    )
    # Two words of a note's subject and two from anywhere, so common terms are searched too.
    questions = [
        f"How does the {' '.join([*s[:2], *corpus.words(2)])} work?"
        for _, s in notes[_ROUTES : _ROUTES + rounds]
    ]
    time.sleep(0.1)
    run(_PENSIEVE, "index")

    def hook(name: str, **fields: object) -> str:
        event = {
            "hook_event_name": name,
            "cwd": str(project),
            "session_id": os.urandom(4).hex(),
            **fields,
        }
        return run(_PENSIEVE, "hook", stdin=json.dumps(event))

    def routed(n: int) -> None:
        prompt = f"What is the {' '.join(notes[n][1])}?"
        assert "Pitfall" in hook("UserPromptSubmit", prompt=prompt), "not a System 1 hit"

    def edit(_: int) -> None:
        hook("PreToolUse", tool_name="Edit", tool_input={"file_path": "src/app.py"})

    def failure(n: int) -> None:
        hook("PostToolUseFailure", tool_name="Bash", error=f"Error: {questions[n]}")

    def ask(n: int) -> None:
        assert json.loads(run(_PENSIEVE, "ask", questions[n], "--json"))["system"] == 2

    cases: dict[str, Callable[[int], object]] = {
        "import json, re, sqlite3": lambda _: run(sys.executable, "-c", "import json, re, sqlite3"),
        "import typer": lambda _: run(sys.executable, "-c", "import typer"),
        # A learned route is checked against rival notes once after each change, and then not again.
        "hook, System 1 hit on a route not yet checked": routed,
        "hook, System 1 hit": routed,
        "hook, any other prompt": lambda n: hook("UserPromptSubmit", prompt=questions[n]),
        "hook, before an edit": edit,
        "hook, failed command": failure,
        "hook, any other tool": lambda _: hook("PreToolUse", tool_name="Read"),
        "ask, System 2": ask,
        "recall": lambda n: run(_PENSIEVE, "recall", questions[n], "--json"),
        "model show": lambda _: run(_PENSIEVE, "model", "show", "sample", "--json"),
        "recall in a running process": lambda n: pensieve.recall(questions[n]),
        **({"qmd search": lambda n: run(qmd, "search", questions[n], "--json")} if qmd else {}),
    }
    # Rounds go through every case in turn, so that a busy moment falls on all of them alike.
    samples = [
        {name: timed(lambda case=case, n=n: case(n)) for name, case in cases.items()}
        for n in range(rounds)
    ]
    times = {name: median(sample[name] for sample in samples) for name in cases}
    for name, seconds in times.items():
        line = f"  {name}: {seconds * 1000:.0f} ms"
        if name.startswith("hook"):
            line += f", {seconds / times['import json, re, sqlite3']:.2f}× its floor"
        elif name in ("ask, System 2", "recall", "model show"):
            line += f", {seconds / times['import typer']:.2f}× its floor"
            line += f", {times['qmd search'] / seconds:.1f}× faster than qmd" if qmd else ""
        print(line)
    if sys.platform == "linux":
        peak = max(
            int(run(sys.executable, "-c", _PEAK, _PENSIEVE, name, questions[0]))
            for name in ("ask", "recall")
        )
        print(f"  peak memory of a query: {peak / 1024:.0f} MB")
    notes[0][0].write_text(corpus.note(["zzyzx", "edited", "note"]))
    seconds = timed(lambda: run(_PENSIEVE, "recall", "zzyzx"))
    print(f"  recall straight after a hand edit: {seconds * 1000:.0f} ms")
    assert pensieve.recall("zzyzx"), "the edit went unseen"
    print(f"  index on disk: {(bank / '.state/index.sqlite').stat().st_size / 1e6:.0f} MB")
    return first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[1_000, 10_000])
    parser.add_argument("--rounds", type=int, default=21)
    options = parser.parse_args()
    firsts = []
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as folder:
            firsts.append(measure(size, Path(folder), options.rounds))
        growth = firsts[-1] / firsts[0]
        print(f"  first index against that of {options.sizes[0]:,} notes: {growth:.1f}×")


if __name__ == "__main__":
    main()

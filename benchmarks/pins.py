"""What 500 pins cost: python -m benchmarks.pins

Two projects have the same 500 notes, each citing one definition in a copy of the standard library's
first 50 modules that have ten. Only one project is pinned. Its code is then moved, with other files
that make 5,000 in all. Last, `review` is timed with a stale note for each 200 lines of one file.
"""

import copy
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

from benchmarks.speed import Bench, Case, timed
from pensieve import Pensieve
from pensieve.code.definitions import outline

_PENSIEVE = str(Path(sys.executable).with_name("pensieve"))
_FILES, _PINS_A_FILE, _ROUNDS, _COLD_ROUNDS = 50, 10, 31, 5
_ALL_FILES, _MOVE_ROUNDS = 5000, 11


def citations(project: Path) -> list[str]:
    """Copy the modules into the project, and return ten citations of each."""
    found: list[str] = []
    (project / "src").mkdir()
    for module in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")):
        names = outline(module.name, module.read_text(encoding="utf-8")).names()
        if len(names) >= _PINS_A_FILE and len(found) < _FILES * _PINS_A_FILE:
            shutil.copy(module, project / "src")
            spread = names[:: len(names) // _PINS_A_FILE][:_PINS_A_FILE]
            found += (f"src/{module.name}::{name}" for name in spread)
    return found


def prepared(project: Path, *, pinned: bool) -> Bench:
    bench = Bench(project, _FILES * _PINS_A_FILE, _ROUNDS)
    for (path, _), citation in zip(bench.notes, citations(project), strict=True):
        text = path.read_text(encoding="utf-8")
        path.write_text(text.replace(".\n\n## Content", f" (`{citation}`).\n\n## Content"))
    bench.run("git", "init", "--quiet")
    bench.run("git", "add", "--all")
    if pinned:
        print(f"{sum(len(note.pinned) for note in Pensieve.open(project).pin())} pins")
    bench.add_routes_and_a_model()
    return bench


def cold_check(bench: Bench) -> Case:
    def check(_: int) -> None:
        shutil.rmtree(bench.bank / ".state")
        bench.run(_PENSIEVE, "check")

    return check


def compare(name: str, bench: Bench, cases: list[Case], rounds: int = _ROUNDS) -> None:
    times = bench.medians(dict(zip(("without", "with"), cases, strict=True)), rounds)
    print(f"{name}: {times['with'] * 1000:.0f} ms, {times['with'] / times['without']:.2f}×")


def after_a_move(bench: Bench) -> None:
    """Time `check` once the folder of all the pinned code has moved, against a twin where it has not."""
    for number in range(_ALL_FILES - _FILES):
        other = bench.project / f"src/part{number % 100}/file{number}.py"
        other.parent.mkdir(exist_ok=True)
        other.write_text(f"VALUE = {number}\n" * 40)
    commit(bench)
    moved = copy.copy(bench)
    moved.project = shutil.copytree(bench.project, bench.project.with_name("moved"))
    checks: list[Case] = [lambda _, b=one: b.run(_PENSIEVE, "check") for one in (bench, moved)]
    moved.run("git", "status")  # Git reads every copied file once.
    moved.run("git", "mv", "src", "lib")
    compare("check, after a staged move", bench, checks, _MOVE_ROUNDS)
    commit(moved)
    compare("check, after a committed move", bench, checks, _MOVE_ROUNDS)


def review_of_one_file(project: Path, notes: int) -> None:
    bench = Bench(project, notes, 1)
    steps = "".join(f"    total += {step}\n" for step in range(197))
    code = "".join(f"def f{number}(total):\n{steps}    return total\n\n" for number in range(notes))
    (project / "long.py").write_text(code)
    for number, (path, _) in enumerate(bench.notes):
        text = path.read_text(encoding="utf-8")
        path.write_text(text.replace(".\n\n## Content", f" (`long.py::f{number}`).\n\n## Content"))
    bench.run("git", "init", "--quiet")
    bench.run(_PENSIEVE, "pin")
    commit(bench)
    (project / "long.py").write_text(code.replace("return total", "return -total"))
    seconds = min(timed(lambda: bench.run(_PENSIEVE, "review")) for _ in range(3))
    print(f"review, {notes} stale notes on {len(code.splitlines())} lines: {seconds:.2f} s")


def commit(bench: Bench) -> None:
    (bench.bank / ".gitignore").write_text(".state/\n")
    bench.run("git", "add", "--all")
    bench.run("git", "-c", "user.name=a", "-c", "user.email=a@example.org", "commit", "-qm", "a")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        pair = [prepared(Path(scratch) / str(pinned), pinned=pinned) for pinned in (False, True)]
        compare("check, cold", pair[0], list(map(cold_check, pair)), _COLD_ROUNDS)
        checks: list[Case] = [lambda _, b=bench: b.run(_PENSIEVE, "check") for bench in pair]
        compare("check, warm", pair[0], checks, _COLD_ROUNDS)
        compare("ask", pair[0], [bench.ask for bench in pair])
        compare("hook, a route", pair[0], [bench.routed for bench in pair])
        after_a_move(pair[1])
        for notes in (10, 100):
            review_of_one_file(Path(scratch) / f"review{notes}", notes)


if __name__ == "__main__":
    main()

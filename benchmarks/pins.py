"""What 500 pins cost: python -m benchmarks.pins

Two projects have the same 500 notes, each citing one definition in a copy of the standard library's
first 50 modules that have ten. Only one project is pinned.
"""

import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

from benchmarks.speed import Bench, Case
from pensieve import Pensieve
from pensieve.code.definitions import outline

_PENSIEVE = str(Path(sys.executable).with_name("pensieve"))
_FILES, _PINS_A_FILE, _ROUNDS, _COLD_ROUNDS = 50, 10, 31, 5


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


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        pair = [prepared(Path(scratch) / str(pinned), pinned=pinned) for pinned in (False, True)]
        compare("check, cold", pair[0], list(map(cold_check, pair)), _COLD_ROUNDS)
        checks: list[Case] = [lambda _, b=bench: b.run(_PENSIEVE, "check") for bench in pair]
        compare("check, warm", pair[0], checks, _COLD_ROUNDS)
        compare("ask", pair[0], [bench.ask for bench in pair])
        compare("hook, a route", pair[0], [bench.routed for bench in pair])


if __name__ == "__main__":
    main()

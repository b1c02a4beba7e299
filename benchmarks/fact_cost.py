"""How `retain` and `ask` grow with one person's facts: python -m benchmarks.fact_cost

One bank has 10,000 consolidated facts and a conversation of 3,000 messages, all under one tag. The
other has a tenth of each. Whole processes are timed, in turns.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from statistics import median

from pensieve import Pensieve

_TAG = "user:dana"
_VERBS = "bought repaired borrowed ordered returned painted booked reviewed wants keeps".split()
_TARGET = 2.0


def sentences(count: int, subject: str, seed: int) -> list[str]:
    """Return invented statements whose words are as unevenly common as those of real text."""
    words = _vocabulary()
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    chance = random.Random(seed)
    return [
        f"{subject} {chance.choice(_VERBS)} the {' '.join(chance.choices(words, weights, k=5))}."
        for _ in range(count)
    ]


@cache
def _vocabulary() -> list[str]:
    chance = random.Random(0)
    return [
        "".join(chance.choices("bdfgklmnprstvz", k=2)) + "a" + _name(chance) for _ in range(4000)
    ]


def _name(chance: random.Random) -> str:
    return "".join(chance.choice("lmnrt") + chance.choice("aiou") for _ in range(2))


def build(folder: Path, facts: int, messages: int) -> None:
    pensieve = Pensieve.init(folder, include=False)
    start = date(2024, 1, 1)
    pensieve.retain_many(
        {"text": text, "tags": [_TAG], "at": str(start + timedelta(days=at * 700 // facts))}
        for at, text in enumerate(sentences(facts, "Dana", seed=1))
    )
    turns = [{"role": "user", "content": text} for text in sentences(messages, "I", seed=2)]
    pensieve.retain(turns, tags=[_TAG], document_id="chat", at="2026-01-01")
    pensieve.consolidate(engine="extractive")
    pensieve.status()


def commands(turn: int) -> dict[str, list[str]]:
    """Return the commands of one round. Each `retain` has the words of a turn of the conversation."""
    of_a_fact = sentences(100, "Dana", seed=1)[turn].split()
    of_a_turn = sentences(100, "I", seed=2)[turn].split()
    return {
        "retain": ["retain", f"Dana lost the {' '.join(of_a_turn[3:])}"],
        "ask after it": ["ask", f"Has Dana {' '.join(of_a_fact[1:6])}?", "--no-learn"],
        "ask of the conversation": ["ask", f"Have I {' '.join(of_a_turn[1:7])}?", "--no-learn"],
        "ask of a period": ["ask", "What happened in March 2025?", "--no-learn"],
    }


def seconds(folder: Path, words: list[str]) -> float:
    command = [sys.executable, "-m", "pensieve", *words, "--tag", _TAG, "--dir", str(folder)]
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--keep", type=Path, help="a folder to keep the banks in between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        small, large = ((options.keep or Path(scratch)) / name for name in ("small", "large"))
        for folder, facts in ((small, 1_000), (large, 10_000)):
            if not folder.exists():
                folder.mkdir(parents=True)
                build(folder, facts, facts * 3 // 10)
        times: dict[tuple[str, Path], list[float]] = defaultdict(list)
        for turn in random.sample(range(100), options.rounds):
            for folder in (small, large):
                for name, words in commands(turn).items():
                    times[name, folder].append(seconds(folder, words))
        for name in commands(0):
            few, many = median(times[name, small]), median(times[name, large])
            print(f"{name:26}{few:6.2f} s{many:6.2f} s{many / few:6.2f}x (target {_TARGET}x)")


if __name__ == "__main__":
    main()

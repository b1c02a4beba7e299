"""Count what an agent reads while it answers questions about a repository.

    python benchmarks/trial.py run LOG QUESTION COMMAND   runs one shell command, and logs its size
    python benchmarks/trial.py count LOG...               sums each log

The agent is told to make every look-up through `run`. QUESTION is the question's number, or any
other word for work that answers none, such as writing notes.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path


def run(log: str, question: str, command: str) -> None:
    done = subprocess.run(
        ["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
    )
    printed = done.stdout.decode("utf-8", "replace")
    print(printed, end="")
    entry = {"question": question, "command": command, "characters": len(printed)}
    with Path(log).open("a", encoding="utf-8") as stream:
        stream.write(json.dumps(entry) + "\n")


def count(*logs: str) -> None:
    for log in logs:
        calls, characters = Counter[str](), Counter[str]()
        for entry in map(json.loads, Path(log).read_text(encoding="utf-8").splitlines()):
            work = "answering" if entry["question"].isdigit() else entry["question"]
            calls[work] += 1
            characters[work] += entry["characters"]
        for work in calls:
            print(f"{log}, {work}: {calls[work]} calls, {characters[work]:,} characters")


if __name__ == "__main__":
    {"run": run, "count": count}[sys.argv[1]](*sys.argv[2:])

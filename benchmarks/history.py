"""What a definition's history costs: python -m benchmarks.history REPOSITORY [EDITS]

An edit is one hunk, picked at random, from each of the repository's latest 100 commits that changed
source code. Its parent is checked out, and the hook is given the hunk's old lines in a new
conversation. The commit's subject is sent as a prompt, and `why` is asked about the definition.
Each hook runs with and without history, in turns, so that a busy moment falls on both alike.
"""

import json
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import mean, median

from pensieve import Pensieve
from pensieve.answer.reminders import edits
from pensieve.code.definitions import outline
from pensieve.code.syntax.languages import SUFFIXES
from pensieve.record import Record

_MAIN = "from pensieve.__main__ import main; main()"
_WITHOUT = f"from pensieve.api.hook import Hooks; Hooks._commits = lambda *_: ''; {_MAIN}"
_ORDERS = ("Go ahead", "Please explain what you did, and why", "Is there anything left to do?")
_WHY_EVERY = 5


class Edit(Record):
    commit: str
    subject: str
    path: str
    old: str


class Run(Record):
    characters: int
    seconds: float
    processor_seconds: float


def git(folder: Path, *arguments: str) -> str:
    command = ["git", "-C", str(folder), *arguments]
    return subprocess.run(command, check=True, capture_output=True).stdout.decode(errors="replace")


def real_edits(folder: Path) -> Iterator[Edit]:
    """Yield one hunk of each commit that changed a source file, newest first."""
    sources = [f"*{suffix}" for suffix in SUFFIXES]
    for line in git(folder, "log", "--no-merges", "--format=%H %s").splitlines():
        commit, _, subject = line.partition(" ")
        patch = git(folder, "diff-tree", "-p", "-U1", "--diff-filter=M", commit, "--", *sources)
        files = re.split(r"(?m)^diff --git a/(\S+) .*\n", patch)[1:]
        hunks = [
            (path, "\n".join(re.findall(r"(?m)^[ -](.*)", hunk)))
            for path, changes in zip(files[::2], files[1::2], strict=True)
            for hunk in re.split(r"(?m)^@@.*\n", changes)[1:]
        ]
        if hunks:
            yield Edit(commit, subject, *random.Random(commit).choice(hunks))


def run(folder: Path, program: str, *arguments: str, stdin: str = "") -> Run:
    def processor_time() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    command = [sys.executable, "-P", "-c", program, *arguments]
    start, spent = time.perf_counter(), processor_time()
    done = subprocess.run(
        command, input=stdin, cwd=folder, capture_output=True, text=True, check=True
    )
    seconds, text = time.perf_counter() - start, done.stdout
    if text and arguments == ("hook",):
        text = json.loads(text)["hookSpecificOutput"]["additionalContext"]
    return Run(len(text), seconds, processor_time() - spent)


def pair(folder: Path, event: str, **fields: object) -> tuple[Run, Run]:
    """Run the hook with history and without, in either order, each in a new conversation."""
    runs = {}
    for program in random.sample([_MAIN, _WITHOUT], 2):
        given = {"hook_event_name": event, "session_id": str(time.time_ns()), **fields}
        runs[program] = run(folder, program, "hook", stdin=json.dumps(given))
    return runs[_MAIN], runs[_WITHOUT]


def why(folder: Path, edit: Edit) -> Iterator[Run]:
    text = (folder / edit.path).read_text(errors="replace")
    for name in outline(edit.path, text).names_at(edits.lines_holding(text, [edit.old]))[:1]:
        yield run(folder, _MAIN, "why", f"{edit.path}::{name}")


def report(name: str, pairs: list[tuple[Run, Run]]) -> None:
    added = [ours.characters - plain.characters for ours, plain in pairs]
    ours, plain = zip(*pairs, strict=True)
    print(f"{name}: {sum(map(bool, added))} of {len(pairs)} get titles")
    print(f"  {mean(added):.0f} characters added on average, {max(added)} at most")
    for unit in ("seconds", "processor_seconds"):
        times, bases = ([getattr(one, unit) for one in runs] for runs in (ours, plain))
        print(
            f"  {unit.replace('_', ' ')}: {mean(times):.3f} against {mean(bases):.3f}, so "
            f"{mean(times) / mean(bases):.2f}×; by medians {median(times) / median(bases):.2f}×; "
            f"the longest {max(times):.2f}"
        )


def main(repository: str, count: str = "100") -> None:
    pairs: dict[str, list[tuple[Run, Run]]] = defaultdict(list)
    whys: list[Run] = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "project"
        git(Path.cwd(), "clone", "--quiet", "--shared", repository, str(folder))
        print(f"{git(folder, 'rev-list', '--count', 'HEAD').strip()} commits")
        chosen = list(islice(real_edits(folder), int(count)))
        run(folder, _MAIN, "init")
        for number, edit in enumerate(chosen):
            git(folder, "checkout", "--quiet", "--force", f"{edit.commit}^")
            Pensieve.open(folder).status()  # It brings the index up to date.
            given = {"file_path": str(folder / edit.path), "old_string": edit.old}
            pairs["Edits"].append(pair(folder, "PreToolUse", tool_name="Edit", tool_input=given))
            prompts = {"Subjects as prompts": edit.subject}
            if number % _WHY_EVERY == 0:
                prompts["Prompts that name nothing"] = _ORDERS[number % len(_ORDERS)]
                whys += why(folder, edit)
            for name, prompt in prompts.items():
                pairs[name].append(pair(folder, "UserPromptSubmit", prompt=prompt))
    for name, measured in pairs.items():
        report(name, measured)
    seconds = [one.seconds for one in whys]
    print(f"why, {len(whys)} times: median {median(seconds):.2f} s, the longest {max(seconds):.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])

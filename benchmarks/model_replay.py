"""Stale verdicts over a real history: python -m benchmarks.model_replay REPOSITORY START

At the commit START, `init` takes in the project's docs and the engineering preset is drafted. After
each of the next 75 commits of the first-parent line, every stale model is refreshed.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.replay import git
from pensieve import Pensieve

_COMMITS = 75


def main(repository: str, start: str) -> None:
    stale, idle = Counter[str](), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "project"
        git(Path.cwd(), "clone", "--quiet", repository, str(folder))
        commits = git(folder, "rev-list", "--first-parent", "--reverse", f"{start}..HEAD")
        git(folder, "checkout", "--quiet", start)
        models = Pensieve.init(folder / ".pensieve").models
        models.create_preset("engineering", wait=True, engine="extractive")
        for commit in commits[:_COMMITS]:
            git(folder, "checkout", "--quiet", commit)
            for model in (model for model in models.list() if model.state == "stale"):
                models.refresh(model.id, wait=True, engine="extractive")
                stale[model.id] += 1
                idle[model.id] += models.show(model.id).content == model.content
    for name in stale:
        print(f"  {name}: stale {stale[name]} times, and {idle[name]} refreshes changed nothing")
    print(f"{stale.total()} stale verdicts; {idle.total()} refreshes changed nothing")


if __name__ == "__main__":
    main(*sys.argv[1:])

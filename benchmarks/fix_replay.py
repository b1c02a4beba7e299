"""`review --fix` over a real history, with a person or an agent as the LLM.

    python -m benchmarks.fix_replay REPOSITORY START NOTES MAILBOX LOG

NOTES were written at the commit START. After each of the next 100 commits of the first-parent line,
the real `anthropic` engine settles the alerts through `relay.py`. MAILBOX/done marks the end.
LOG gets a line of JSON for each alert, which is one stale note. Tokens are estimated from the text.
What is left unsure is pinned to the present code, so that it counts once.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.relay import relayed
from benchmarks.replay import git, pin_afresh
from pensieve import Pensieve
from pensieve.api.context import Context
from pensieve.bank.folder import Bank
from pensieve.engines import tokens
from tests import loopback
from tests.fake_api import FakeApi

_COMMITS = 100
_CONFIG = "[llm]\ntimeout_seconds = 600\ndaily_token_cap = 100000000\n"


class Reader:
    """Relays one commit's requests, and counts their tokens."""

    def __init__(self, mailbox: Path, name: str) -> None:
        self.mailbox, self.name = mailbox, name
        self.requests = self.tokens = 0

    def __call__(self, request: dict[str, Any]) -> loopback.Reply:
        self.requests += len(request["messages"]) == 1
        reply = relayed(self.mailbox, f"{self.name}-{self.requests}", request)
        self.tokens += tokens.estimate(json.dumps([request, reply.content], ensure_ascii=False))
        return reply


def alerts(folder: Path, commit: str, reader: Reader) -> list[dict[str, Any]]:
    """Settle one commit's alerts, and return a record of each."""
    bank = Pensieve.open(folder)
    stale = bank.review().items
    fixed = bank.fix(engine="anthropic")
    for name in fixed.left:
        Context(Bank.find(folder)).write(lambda view, id=name: pin_afresh(view, view.require(id)))
    return [
        {
            "commit": commit,
            "note": item.id,
            "why": item.why,
            "settled": item.id not in fixed.left,
            "tokens": reader.tokens // len(stale),
            "error": fixed.error,
            "verdicts": [
                {"outcome": one.outcome, "sentence": one.old, "correction": one.new, "why": one.why}
                for one in fixed.repairs
                if one.id == item.id
            ],
        }
        for item in stale
    ]


def main(repository: str, start: str, notes: str, mailbox: str, log: str) -> None:
    Path(mailbox).mkdir(exist_ok=True)
    found = []
    with tempfile.TemporaryDirectory() as scratch, FakeApi() as server:
        os.environ.update(server.environment(), HOME=scratch)
        folder = Path(scratch) / "project"
        git(Path.cwd(), "clone", "--quiet", repository, str(folder))
        commits = git(folder, "rev-list", "--first-parent", "--reverse", f"{start}..HEAD")
        git(folder, "checkout", "--quiet", start)
        shutil.copytree(notes, folder / ".pensieve/knowledge")
        (folder / ".pensieve/config.toml").write_text(_CONFIG)
        Pensieve.open(folder).pin()
        for number, commit in enumerate(commits[:_COMMITS], 1):
            git(folder, "checkout", "--quiet", commit)
            server.script = [reader := Reader(Path(mailbox), f"{number:03}")]
            found += alerts(folder, commit, reader)
            Path(log).write_text("".join(json.dumps(one) + "\n" for one in found), encoding="utf-8")
    Path(mailbox, "done").touch()
    settled, spent = (sum(one[key] for one in found) for key in ("settled", "tokens"))
    print(f"{settled} of {len(found)} alerts settled, at {spent // len(found):,} tokens each")


if __name__ == "__main__":
    main(*sys.argv[1:])

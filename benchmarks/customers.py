"""What other customers add to one customer's calls: python -m benchmarks.customers

One bank has a single customer, and the other 200. Each customer has 50 judged and consolidated
facts, in words that all of them share. The same calls go to both banks in turns, through Python
and through a running MCP server, and each line gives the medians and their ratio.
"""

import argparse
import asyncio
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import mcp

from benchmarks.fact_cost import sentences
from pensieve import Pensieve
from pensieve.bank.folder import Bank
from pensieve.deps.withholding import open_view
from pensieve.facts.batches import Backlog
from pensieve.history import judgements

_FACTS = 50
_TARGET = 3.0
_THREADS, _CONVERSATIONS = 8, 24
_MODEL = "profile"
_Times = dict[tuple[str, Path], list[float]]


def tag(customer: int) -> str:
    return f"customer:{customer}"


def build(folder: Path, customers: int) -> None:
    pensieve = Pensieve.init(folder, include=False)
    pensieve.retain_many(
        {"text": text, "tags": [tag(customer)], "at": str(date(2025, 1, 1) + timedelta(days=at))}
        for customer in range(customers)
        for at, text in enumerate(sentences(_FACTS, "The customer", seed=customer))
    )
    with open_view(Bank(pensieve.path)) as view:  # As if a reader had found no change.
        sittings = [
            [one.statement.name for one in batch.items] for batch in Backlog(view).batches()
        ]
        judgements.record(view, "agent", sittings, ties=())
    pensieve.consolidate(engine="extractive")
    settings = {"id": _MODEL, "tags": [tag(0)], "engine": "extractive", "wait": True}
    pensieve.models.create("Profile", "What should support know?", **settings)


def new_fact(turn: int) -> str:
    return sentences(1, "The customer", seed=10_000 + turn)[0]


def question(turn: int, customer: int = 0) -> str:
    words = sentences(_FACTS, "The customer", seed=customer)[turn % _FACTS].split()
    return f"Has the customer {' '.join(words[2:6])}?"


def in_python(folders: list[Path], rounds: int) -> tuple[_Times, _Times]:
    """Return the wall-clock times and the CPU times of each call."""
    wall: _Times = defaultdict(list)
    cpu: _Times = defaultdict(list)
    for turn in range(rounds):
        text, asked = new_fact(turn), question(turn)
        for folder in folders:
            scoped = Pensieve.open(folder, tags=[tag(0)], layers=False)
            calls: dict[str, Callable[[], object]] = {
                "retain": partial(scoped.retain, text),
                "ask": partial(scoped.ask, asked, learn=False),
                "facts": scoped.facts,
                "consolidate": partial(scoped.consolidate, engine="extractive"),
                "model show": partial(scoped.models.show, _MODEL),
            }
            for name, call in calls.items():
                started, used = time.perf_counter(), time.process_time()
                call()
                wall[name, folder].append(time.perf_counter() - started)
                cpu[name, folder].append(time.process_time() - used)
    return wall, cpu


async def over_mcp(folders: list[Path], rounds: int) -> _Times:
    wall: _Times = defaultdict(list)
    async with AsyncExitStack() as stack:
        clients = {}
        for folder in folders:
            words = ["-m", "pensieve", "mcp", "--dir", str(folder), "--tag", tag(0)]
            server = mcp.StdioServerParameters(command=sys.executable, args=words)
            clients[folder] = await stack.enter_async_context(mcp.Client(server))
        for turn in range(rounds, 2 * rounds):
            calls: dict[str, dict[str, Any]] = {
                "retain": {"text": new_fact(turn)},
                "ask": {"question": question(turn), "learn": False},
                "facts": {},
                "consolidate_brief": {},
                "read_model": {"id": _MODEL},
            }
            for folder, client in clients.items():
                for name, arguments in calls.items():
                    started = time.perf_counter()
                    result = await client.call_tool(name, arguments)
                    wall[name, folder].append(time.perf_counter() - started)
                    assert not result.is_error, result
    return wall


def conversations_a_second(pensieve: Pensieve, customers: range, threads: int) -> float:
    """Have each customer say a fact, ask, and list the facts. Fails if one is lost or crossed."""
    asked = {customer: question(0, customer) for customer in customers}

    def converse(customer: int) -> None:
        scoped = pensieve.scoped([tag(customer)])
        said = f"The customer holds voucher {customer}-{time.monotonic_ns()}."
        scoped.retain(said)
        sources = scoped.ask(asked[customer], learn=False).briefing.known
        listed = scoped.facts(max_tokens=8192).facts
        assert listed[0].text == said
        assert all(fact.tags == [tag(customer)] for fact in listed)
        assert sources
        assert all(any(fact.text in line.text for fact in listed) for line in sources)

    started = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(converse, customers))
    return len(customers) / (time.perf_counter() - started)


def report(title: str, times: _Times, one: Path, many: Path) -> None:
    print(f"{title} (target {_TARGET}x)")
    for name in dict.fromkeys(name for name, _ in times):
        alone, among = median(times[name, one]) * 1000, median(times[name, many]) * 1000
        print(f"  {name:20}{alone:7.1f} ms{among:7.1f} ms{among / alone:6.1f}x")


def report_threads(folder: Path, customers: int) -> None:
    pensieve = Pensieve.open(folder, layers=False)
    rates: dict[int, list[float]] = {1: [], _THREADS: []}
    group = range(1, min(customers, _CONVERSATIONS + 1))
    for threads in (1, _THREADS, _THREADS, 1) * 3:  # The bank grows, so neither is always first.
        rates[threads].append(conversations_a_second(pensieve, group, threads))
    alone, together = map(median, rates.values())
    print(f"Conversations a second: {alone:.1f} with one thread, {together:.1f} with {_THREADS}")
    print(f"  {together / alone:.2f}x (target 1x)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--customers", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--keep", type=Path, help="a folder to keep the banks in between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        one, many = folders = [Path(scratch) / name for name in ("one", "many")]
        for folder, customers in ((one, 1), (many, options.customers)):
            kept = (options.keep or Path(scratch)) / f"{customers}-customers"
            if not kept.exists():
                kept.mkdir(parents=True)
                build(kept, customers)
            shutil.copytree(kept, folder, ignore=shutil.ignore_patterns(".state"))
            Pensieve.open(folder).status()
        wall, cpu = in_python(folders, options.rounds)
        report("Python, on the clock", wall, one, many)
        report("Python, in CPU time", cpu, one, many)
        report("MCP, on the clock", asyncio.run(over_mcp(folders, options.rounds)), one, many)
        report_threads(many, options.customers)


if __name__ == "__main__":
    main()

"""What a support conversation costs: python -m benchmarks.support [DATA] [--relay MAILBOX]

Each customer's conversations are retained in turn and consolidated, with the support preset on auto
refresh, through the real `anthropic` engine and a server on loopback. The first conversation also
pays for creating the models. A call's tokens are those of its prompts, tools, schema and reply.

By default a script is the LLM. It ends no fact, keeps every claim and cites each sentence of the key.
With --relay an agent is the LLM, as in `relay`, and the last models are scored against the key.

DATA has `shared` notes and `customers`, each with a `name`, a `tag`, `conversations`, and a `key`
for each model of the preset, as in `people`. The default was written and labelled by a model.
"""

import argparse
import json
import os
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import people, relay
from pensieve import Pensieve
from pensieve.engines import tokens
from tests import loopback
from tests.fake_api import FakeApi

Json = dict[str, Any]
_DATA = Path(__file__).with_name("support.json")


class Reader:
    """The LLM for one customer. It counts the tokens of each call."""

    def __init__(self, pensieve: Pensieve, customer: Json, mailbox: Path | None) -> None:
        self.calls: list[int] = []
        self._pensieve, self._customer, self._mailbox = pensieve, customer, mailbox
        self._jobs = 0

    def __call__(self, request: Json) -> loopback.Reply:
        if self._mailbox:
            self._jobs += len(request["messages"]) == 1
            name = f"{self._customer['tag'].replace(':', '')}-{self._jobs:02}"
            reply = relay.relayed(self._mailbox, name, request)
        else:
            reply = self._scripted(request)
        self.calls.append(size(request, reply))
        return reply

    def _scripted(self, request: Json) -> loopback.Reply:
        data = loopback.data_of(request)
        if isinstance(data, list):
            return loopback.says({"verdicts": []})
        return loopback.answering(request, partial(self._claims, data["notes"]))

    def _claims(self, notes: list[Json], asked: Json) -> list[object]:
        models = self._pensieve.models.list()
        model = next(model for model in models if model.source_query == asked["question"])
        key = self._customer["key"][model.id]
        previous = [line for lines in asked.get("previous_claims", {}).values() for line in lines]
        claims: list[object] = list(range(1, len(previous) + 1))
        for sentence in [*(facts[0] for facts in key["must"]), *key["outdated"]]:
            note = next((note for note in notes if sentence in note["text"]), None)
            if note and not any(sentence in line for line in previous):
                claims.append(loopback.claim(sentence, note["id"], sentence, model.name))
        return claims


def size(request: Json, reply: loopback.Reply) -> int:
    """Return the tokens of one call."""
    texts = [loopback.system_of(request)]
    for content in (*(message["content"] for message in request["messages"]), reply.content):
        blocks = [{"text": content}] if isinstance(content, str) else content
        texts += (block.get("text") or block.get("content") or _json(block) for block in blocks)
    texts += map(_json, [*request.get("tools", ()), loopback.schema_of(request)])
    return sum(map(tokens.count, texts))


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def serve(shared: list[Json], mailbox: Path | None, customer: Json) -> Counter[str]:
    """Print the cost of each of a customer's conversations. Returns the last models' scores."""
    with tempfile.TemporaryDirectory() as scratch, FakeApi() as server:
        os.environ.update(server.environment(), HOME=scratch, PENSIEVE_NO_LAYERS="1")
        os.environ["PENSIEVE_ENGINE"] = "anthropic"
        pensieve = Pensieve.init(Path(scratch, "bank"), include=False)
        Path(scratch, "bank/config.toml").write_text("[llm]\ntimeout_seconds = 600\n")
        for note in shared:
            pensieve.notes.add("knowledge", note["title"], note["text"])
        own = pensieve.scoped([customer["tag"]])
        server.script = [reader := Reader(pensieve, customer, mailbox)]
        for number, conversation in enumerate(customer["conversations"], 1):
            own.retain(conversation["messages"], at=conversation["at"])
            done = own.consolidate(wait=True).operations
            if number == 1:
                done = own.models.create_preset(
                    "support", refresh_after_consolidation=True, wait=True
                )
            fresh = sum(model.state == "fresh" for model in own.models.list())
            print(
                f"{customer['tag']}, conversation {number}: {len(reader.calls)} calls, "
                f"{sum(reader.calls):,} tokens {reader.calls}; {fresh} models are fresh",
                *(f"\n  {op.model}: {op.message}" for op in done if "dropped" in op.message),
                flush=True,
            )
            reader.calls.clear()
        total = Counter[str]()
        for model in own.models.list() if mailbox else ():
            query = {"id": model.id, "tag": customer["tag"], "query": model.source_query}
            total.update(people.score(pensieve, query, customer["key"][model.id]))
        return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=_DATA)
    parser.add_argument("--relay", type=Path, metavar="MAILBOX")
    options = parser.parse_args()
    data = json.loads(options.data.read_text(encoding="utf-8"))
    if options.relay:
        options.relay.mkdir(exist_ok=True)
    # Each process finds its own server through its environment.
    with ProcessPoolExecutor(len(data["customers"])) as pool:
        scores = list(pool.map(partial(serve, data["shared"], options.relay), data["customers"]))
    print(f"Target: 2 calls and 5,000 tokens. Tokens were counted by {tokens.counter_name()}.")
    if options.relay:
        (options.relay / "done").touch()
        total = {name: sum(score[name] for score in scores) for name in scores[0]}
        print(", ".join(f"{name} {number}" for name, number in total.items()))


if __name__ == "__main__":
    main()

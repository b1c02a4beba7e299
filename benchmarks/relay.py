"""Refresh models through the real `anthropic` engine, with a person or an agent as the LLM.

    python -m benchmarks.relay BANK MAILBOX

Each model is refreshed in a copy of the bank, all at once, against a server on loopback. A request
appears as MAILBOX/MODEL-ROUND.request. Answer it in MAILBOX/MODEL-ROUND.reply, with the final JSON
or with `{"calls": [[TOOL, {ARGUMENT: VALUE}]]}`. The results are copied back into BANK.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from tests import loopback
from tests.fake_api import FakeApi


def relayed(mailbox: Path, name: str, request: dict[str, Any]) -> loopback.Reply:
    """Write out what is new in a request, and wait for its reply."""
    number = len(request["messages"]) // 2 + 1
    if number == 1:
        tools = [{tool["name"]: tool["description"]} for tool in request.get("tools", ())]
        parts = [loopback.system_of(request), json.dumps([tools, loopback.tools_of(request)])]
        parts += [json.dumps(loopback.schema_of(request)), loopback.prompt_of(request)]
    else:
        results = loopback.tool_results({"messages": request["messages"][-1:]})
        parts = [loopback.text_of(result["content"]) for result in results]
    draft = mailbox / f"{name}.draft"  # So that a request is never seen half written.
    draft.write_text("\n\n".join(parts), encoding="utf-8")
    draft.rename(mailbox / f"{name}-{number}.request")
    answer = mailbox / f"{name}-{number}.reply"
    while True:
        with suppress(FileNotFoundError, ValueError):  # It is missing, or not yet whole.
            reply = json.loads(answer.read_text(encoding="utf-8"))
            return loopback.uses(*reply["calls"]) if "calls" in reply else loopback.says(reply)
        time.sleep(0.2)


def refresh(bank: Path, mailbox: Path, name: str) -> None:
    with tempfile.TemporaryDirectory() as scratch, FakeApi() as server:
        copy = shutil.copytree(bank, Path(scratch) / "bank")
        (copy / "config.toml").write_text("[llm]\ntimeout_seconds = 600\n")
        server.script = [partial(relayed, mailbox, name)]
        command = [sys.executable, "-m", "pensieve", "--dir", str(copy), "model", "refresh", name]
        env = {"PATH": os.environ["PATH"], "HOME": scratch, **server.environment()}
        subprocess.run(
            [*command, "--force", "--wait", "--engine", "anthropic"], env=env, check=False
        )
        shutil.copy(copy / f"models/{name}.md", bank / "models")


def main(bank: str, mailbox: str) -> None:
    Path(mailbox).mkdir(exist_ok=True)
    names = [path.stem for path in Path(bank, "models").glob("*.md")]
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(partial(refresh, Path(bank), Path(mailbox)), names))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Claude through the user's own `claude -p`.

The client runs with no tools, hooks or project files. It asks for Pensieve's tools in its
structured reply, and each round is a new run that is given the rounds so far.
"""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pensieve.bank import templates
from pensieve.bank.folder import NESTED
from pensieve.engines import provider, remote, schemas
from pensieve.engines.base import EngineError
from pensieve.engines.ledger import Ledger, Meter
from pensieve.engines.llm import quoted
from pensieve.engines.provider import FinalReply, InterimReply, Job, Json, Round, ToolCall
from pensieve.record import Record

_ISOLATED = ("--safe-mode", "--tools", "", "--no-session-persistence")
# Stream the events, so that a run that is stopped still shows what it generated.
_STREAMED = ("--output-format", "stream-json", "--verbose", "--include-partial-messages")
_SYSTEM_FILE = "system.txt"
_CALL = schemas.record(tool=schemas.TEXT, argument=schemas.TEXT)


class _Run(Record):
    printed: str
    complaint: str
    finished: bool


class ClaudeCode:
    default_model = "sonnet"  # An alias, which a gateway's settings can map to its own model.

    def __init__(self, ledger: Ledger, warn: Callable[[str], None]) -> None:
        self._ledger = ledger

    def reply(self, job: Job, rounds: Sequence[Round]) -> FinalReply | InterimReply:
        if not job.tools:
            return FinalReply(self._ask(job))
        job = _with_tools_in_words(job, rounds)
        reply = self._ask(job)
        schemas.validate(reply, job.schema)
        if reply["result"] is not None:
            return FinalReply(reply["result"])
        return InterimReply([ToolCall(**call) for call in reply["calls"]])

    def _ask(self, job: Job) -> Any:
        command = _command(self._ledger.model, job.schema)
        with self._ledger.metered(job.name, job.system + job.prompt) as meter:
            run = _execute(command, job)
            events = _events(run.printed)
            report = _report(events)
            _count(events, report, meter)
            if not run.finished:
                raise remote.timed_out("`claude`", job.seconds)
            return _structured_output(report, run)


def _with_tools_in_words(job: Job, rounds: Sequence[Round]) -> Job:
    """Return the job with its tools in the system prompt, and their results so far in the prompt."""
    lines = (f"- `{tool.name}`({tool.argument}): {tool.description}" for tool in job.tools)
    system = job.system + "\n" + templates.render("prompts/tools.md", tools="\n".join(lines))
    prompt = job.prompt
    for earlier in rounds:
        for result in earlier.results:
            call = {"tool": result.call.tool, "argument": result.call.argument}
            prompt += f"\n\nYou called:\n{quoted(call)}\nResult:\n{result.text}"
    answer_or_null = {"anyOf": [job.schema, {"type": "null"}]}
    schema = schemas.record(calls=schemas.many(_CALL), result=answer_or_null)
    return job._replace(system=system, prompt=prompt, schema=schema)


def _command(model: str, schema: schemas.Schema) -> list[str]:
    program = shutil.which("claude")
    if program is None:
        raise EngineError(
            "The claude-code engine needs `claude` on PATH. "
            "Install Claude Code, or use another engine."
        )
    # The client supports one JSON Schema draft, and refuses a schema that names another.
    schema = {key: value for key, value in schema.items() if key != "$schema"}
    command = [program, "-p", *_ISOLATED, *_STREAMED, "--model", model]
    return [*command, "--json-schema", json.dumps(schema)]


def _execute(command: list[str], job: Job) -> _Run:
    # Files rather than pipes: a child of the client could hold a pipe open after it is killed.
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as err,
    ):
        # On Windows `claude` may be a batch file, which cuts an argument at its first line end.
        Path(folder, _SYSTEM_FILE).write_bytes(job.system.encode("utf-8", "replace"))
        finished = True
        try:
            subprocess.run(
                [*command, "--system-prompt-file", _SYSTEM_FILE],
                input=job.prompt.encode("utf-8", "replace"),
                stdout=out,
                stderr=err,
                cwd=folder,
                env=os.environ | {NESTED: "1"},
                timeout=job.seconds,
                check=False,
            )
        except subprocess.TimeoutExpired:
            finished = False
        except OSError as error:
            raise EngineError(f"Cannot run {command[0]}: {error.strerror}.") from None
        out.seek(0)
        err.seek(0)
        printed = out.read().decode("utf-8", "replace").strip()
        complaint = err.read().decode("utf-8", "replace").strip()
    return _Run(printed, complaint, finished)


def _events(printed: str) -> list[Json]:
    """Parse the client's output into events. It may be JSON Lines, one array, or a lone report."""
    try:
        documents = [json.loads(printed)]
    except ValueError:
        documents = []
        for line in printed.split("\n"):
            with suppress(ValueError):  # A wrapper's banner, or a line that a kill cut short.
                documents.append(json.loads(line))
    events = []
    for document in documents:
        events += document if isinstance(document, list) else [document]
    return [event for event in events if isinstance(event, dict)]


def _report(events: list[Json]) -> Json | None:
    reports = [event for event in events if event.get("type", "result") == "result"]
    return reports[-1] if reports else None


def _count(events: list[Json], report: Json | None, meter: Meter) -> None:
    usage = (report or {}).get("usage") or {}
    if usage.get("output_tokens"):
        provider.count_input(usage, meter)
        meter.reported = usage["output_tokens"]
        return
    for event in events:
        if event.get("type") == "stream_event":
            provider.count_delta(event["event"].get("delta", {}), meter)


def _structured_output(report: Json | None, run: _Run) -> Any:
    """Return the report's structured reply, or raise EngineError.

    The client's exit code and `subtype` can both say success when there is no reply.
    """
    if report is None:
        reason = remote.excerpt(run.complaint or run.printed)
        raise EngineError(f"`claude` printed no report: {reason}.")
    if report.get("is_error"):
        reason = remote.excerpt(str(report.get("result") or report.get("subtype")))
        raise EngineError(f"`claude` failed: {reason}.")
    if report.get("structured_output") is None:
        raise EngineError(
            "`claude` ended without the structured reply that it was asked for. Try again."
        )
    return report["structured_output"]

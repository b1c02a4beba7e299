"""Claude through the user's own `claude -p`.

The client runs with no tools, hooks or project files. It asks for Pensieve's tools in its
structured reply, and each round is a new run that is given the rounds so far.
"""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from pensieve.bank import templates
from pensieve.bank.folder import NESTED
from pensieve.engines import remote, schemas
from pensieve.engines.anthropic_wire import DELTA_FIELDS, count_input
from pensieve.engines.base import EngineError, TooManyRounds
from pensieve.engines.llm import Job, LlmEngine, quoted
from pensieve.record import Record

_ISOLATED = ("--safe-mode", "--tools", "", "--no-session-persistence")
# Stream the events, so that a run that is stopped still shows what it generated.
_STREAMED = ("--output-format", "stream-json", "--verbose", "--include-partial-messages")
_SYSTEM_FILE = "system.txt"

_Json = dict[str, Any]


class _Run(Record):
    printed: str
    complaint: str
    finished: bool


class ClaudeCodeEngine(LlmEngine):
    name = "claude-code"
    default_model = "sonnet"  # An alias, which a gateway's settings can map to its own model.

    def converse(self, job: Job) -> object:
        if not job.tools:
            return self._ask(job)
        listing = "\n".join(
            f"- `{tool.name}`({tool.argument}): {tool.description}" for tool in job.tools
        )
        system = job.system + "\n" + templates.render("prompts/tools.md", tools=listing)
        call = schemas.record(tool=schemas.TEXT, argument=schemas.TEXT)
        schema = schemas.record(
            calls=schemas.many(call), result={"anyOf": [job.schema, {"type": "null"}]}
        )
        prompt = job.prompt
        for _ in range(job.rounds):
            reply = self._ask(job._replace(system=system, prompt=prompt, schema=schema))
            schemas.validate(reply, schema)
            if reply["result"] is not None:
                return reply["result"]
            for position, asked in enumerate(reply["calls"]):
                result, _ = job.call(asked["tool"], asked["argument"], position)
                prompt += f"\n\nYou called:\n{quoted(asked)}\nResult:\n{result}"
        raise TooManyRounds(job.rounds)

    def _ask(self, job: Job) -> Any:
        command = self._command(job)
        meter = remote.Meter(job.system + job.prompt)
        self.ledger.admit(meter.sent)
        ok = False
        try:
            run = _execute(command, job, self.timeout_seconds)
            events = _events(run.printed)
            report = _report(events)
            _count(events, report, meter)
            if not run.finished:
                raise remote.timed_out("`claude`", self.timeout_seconds)
            result = _structured_output(report, run)
            ok = True
        finally:
            meter.close(self.ledger, job.name, ok=ok)
        return result

    def _command(self, job: Job) -> list[str]:
        program = shutil.which("claude")
        if program is None:
            raise EngineError(
                "The claude-code engine needs `claude` on PATH. "
                "Install Claude Code, or use another engine."
            )
        # The client supports one JSON Schema draft, and refuses a schema that names another.
        schema = {key: value for key, value in job.schema.items() if key != "$schema"}
        command = [program, "-p", *_ISOLATED, *_STREAMED, "--model", self.model]
        return [*command, "--json-schema", json.dumps(schema)]


def _execute(command: list[str], job: Job, seconds: int) -> _Run:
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
                timeout=seconds,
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


def _events(printed: str) -> list[_Json]:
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


def _report(events: list[_Json]) -> _Json | None:
    reports = [event for event in events if event.get("type", "result") == "result"]
    return reports[-1] if reports else None


def _count(events: list[_Json], report: _Json | None, meter: remote.Meter) -> None:
    usage = (report or {}).get("usage") or {}
    if usage.get("output_tokens"):
        count_input(usage, meter)
        meter.reported = usage["output_tokens"]
        return
    for event in events:
        if event.get("type") == "stream_event":
            delta = event["event"].get("delta", {})
            meter.add("".join(delta.get(field, "") for field in DELTA_FIELDS))


def _structured_output(report: _Json | None, run: _Run) -> Any:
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

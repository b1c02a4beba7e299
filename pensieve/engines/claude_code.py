"""Claude through the user's own `claude -p`.

The client runs with no tools, hooks or project files. It asks for Pensieve's tools in its structured reply, and
each round is a new run that is given the rounds so far.
"""

import json
import os
import shutil
import subprocess
import tempfile
from typing import Any

from pensieve.bank import templates
from pensieve.bank.folder import NESTED
from pensieve.engines import schemas, tokens
from pensieve.engines.base import EngineError
from pensieve.engines.llm import Endless, Job, LlmEngine, quoted


class ClaudeCodeEngine(LlmEngine):
    name = "claude-code"

    def converse(self, job: Job) -> object:
        if not job.tools:
            return self._run(job, job.system, job.prompt, job.schema)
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
            reply = self._run(job, system, prompt, schema)
            schemas.validate(reply, schema)
            if reply["result"] is not None:
                return reply["result"]
            for position, asked in enumerate(reply["calls"]):
                result, _ = job.call(asked["tool"], asked["argument"], position)
                prompt += f"\n\nYou called:\n{quoted(asked)}\nResult:\n{result}"
        raise Endless(job.rounds)

    def _run(self, job: Job, system: str, prompt: str, schema: schemas.Schema) -> Any:
        program = shutil.which("claude")
        if program is None:
            raise EngineError(
                "The claude-code engine needs `claude` on PATH. Install Claude Code, or use another engine."
            )
        estimate = tokens.estimate(system + prompt)
        self.ledger.admit(estimate)
        options = [
            "--safe-mode",
            "--tools",
            "",
            "--no-session-persistence",
            "--model",
            self.config.llm_model,
        ]
        options += [
            "--output-format",
            "json",
            "--json-schema",
            json.dumps(schema),
            "--system-prompt",
            system,
        ]
        try:
            report = _report([program, "-p", *options], prompt, self.config.llm_timeout_seconds)
        except EngineError:
            self.ledger.record(job.name, estimate, ok=False)
            raise
        usage = report.get("usage") or {}
        cached = usage.get("cache_read_input_tokens") or 0
        sent = (
            (usage.get("input_tokens") or 0)
            + cached
            + (usage.get("cache_creation_input_tokens") or 0)
        )
        self.ledger.record(job.name, sent, usage.get("output_tokens") or 0, cached=cached)
        return report["structured_output"]


def _report(command: list[str], prompt: str, seconds: int) -> dict[str, Any]:
    """The client's JSON report. Its exit code and `subtype` can both say success when there is none."""
    # Files rather than pipes: a child of the client could hold a pipe open after the client is killed.
    with (
        tempfile.TemporaryDirectory() as empty,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as err,
    ):
        try:
            data, env = prompt.encode("utf-8", "replace"), os.environ | {NESTED: "1"}
            subprocess.run(
                command,
                input=data,
                stdout=out,
                stderr=err,
                cwd=empty,
                env=env,
                timeout=seconds,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise EngineError(
                f"`claude` did not answer within {seconds} s. Try again, or raise llm.timeout_seconds."
            ) from None
        except OSError as error:
            raise EngineError(f"Cannot run {command[0]}: {error.strerror}.") from None
        out.seek(0)
        err.seek(0)
        printed, complaint = (
            stream.read().decode("utf-8", "replace").strip() for stream in (out, err)
        )
    try:
        report = json.loads(printed)
    except ValueError:
        report = None
    if not isinstance(report, dict):
        raise EngineError(
            f"`claude` printed no report: {(complaint or printed or 'it said nothing')[:300]}"
        )
    if report.get("is_error"):
        raise EngineError(
            f"`claude` failed: {str(report.get('result') or report.get('subtype'))[:300]}"
        )
    if report.get("structured_output") is None:
        raise EngineError(
            "`claude` ended without the structured reply that it was asked for. Try again."
        )
    return report

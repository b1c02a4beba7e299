"""Giving an LLM a job: the prompt, the tool loop, and the validation of its answer.

All data reaches a prompt through `quoted`, which leaves out credentials.
"""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pensieve.bank import templates
from pensieve.bank.folder import Bank
from pensieve.engines import schemas
from pensieve.engines.base import Tool, ToolRefused, TooManyRounds
from pensieve.engines.ledger import Ledger
from pensieve.engines.provider import (
    FinalReply,
    Job,
    Provider,
    Round,
    ToolCall,
    ToolResult,
    ToolsUnusable,
)
from pensieve.engines.schemas import Schema
from pensieve.errors import InputError
from pensieve.text.secrets import masked

_LONGEST_PROBE_SECONDS = 60  # Enough for a local server to load its model.
_ROUNDS = 8
_CALLS_A_ROUND = 8
_LONGEST_ARGUMENT = 2000
_CITING = ("ask", "capture", "extract", "reflect", "review")  # The jobs whose answers quote.
_NO_TOOLS = "so the LLM gets one request with the evidence in it, and can look nothing up."


class Llm:
    """An LLM behind any provider. Callers check what it says."""

    def __init__(self, name: str, provider: type[Provider], bank: Bank, *, automatic: bool) -> None:
        self.name = name
        self.warnings: list[str] = []  # Kept, since nobody sees a background run.
        self._bank = bank
        self._seconds = bank.config.llm_timeout_seconds
        model = _named_model(bank) or provider.default_model
        self.ledger = Ledger(bank, name, model, automatic=automatic)
        self._provider = provider(self.ledger, self._warn)

    def run(
        self,
        name: str,
        data: Any,
        schema: Schema,
        tools: Sequence[Tool] = (),
        *,
        rounds: int = _ROUNDS,
        look_up: Callable[[], object] | None = None,
        is_divisible: bool = False,
    ) -> Any:
        """Do the job that `prompts/<name>.md` describes, and return an answer that fits `schema`.

        If `data` holds no evidence, `look_up` gives the `notes` for an LLM that cannot call tools.
        """
        prompt, needs_tools = quoted(data), look_up is not None
        system = instructions(name, prompt)
        job = Job(name, system, prompt, schema, self._seconds, tools, needs_tools, is_divisible)
        try:
            answer = self._converse(job, rounds)
        except ToolsUnusable as reason:
            system += "\n" + templates.render("prompts/no-tools.md")
            prompt = quoted({**data, "notes": look_up()}) if look_up else prompt
            job = job._replace(system=system, prompt=prompt, tools=(), needs_tools=False)
            answer = self._converse(job, rounds)
            self._warn(f"{reason}, {_NO_TOOLS}")
        schemas.validate(answer, schema)
        return answer

    def probe(self) -> str:
        """Send a small request that has no bank data, and return a status line."""
        self._seconds = min(self._seconds, _LONGEST_PROBE_SECONDS)
        self.run("probe", {}, schemas.record(ready={"type": "boolean"}))
        return f"The {self.name} engine answers, with {self.ledger.model}."

    def _converse(self, job: Job, most_rounds: int) -> object:
        """Run the tools that the LLM calls until it answers, and return the answer."""
        rounds: list[Round] = []
        while len(rounds) < most_rounds:
            reply = self._provider.reply(job, rounds)
            if isinstance(reply, FinalReply):
                return reply.answer
            results = [_result(job.tools, call, at) for at, call in enumerate(reply.calls)]
            rounds.append(Round(reply.message, results))
        raise TooManyRounds(most_rounds)

    def _warn(self, message: str) -> None:
        """Show a warning, unless it has been shown."""
        if message not in self.warnings:
            self.warnings.append(message)
            self._bank.warn(message)


def instructions(job_name: str, prompt: str) -> str:
    """Return a job's system prompt."""
    parts = [job_name, "common", *(["citations"] if job_name in _CITING else [])]
    return "\n".join(templates.prompt(part, prompt) for part in parts)


def quoted(data: object) -> str:
    """Wrap data, without its credentials, as JSON in `<data>` tags that no note can close."""
    text = json.dumps(_without_credentials(data), ensure_ascii=False, separators=(",", ":"))
    text = text.replace("</", "<\\/")
    return f"<data>\n{text}\n</data>"


def _without_credentials(data: object) -> object:
    if isinstance(data, str):
        return masked(data)
    if isinstance(data, Mapping):
        return {key: _without_credentials(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return list(map(_without_credentials, data))
    return data


def _result(tools: Sequence[Tool], call: ToolCall, position: int) -> ToolResult:
    """Run a call, and return what the LLM is told of it."""
    tool = next((tool for tool in tools if tool.name == call.tool), None)
    argument = call.argument
    if tool and isinstance(argument, dict):
        argument = argument.get(tool.argument, next(iter(argument.values()), None))
    try:
        if position >= _CALLS_A_ROUND:
            raise ToolRefused(f"At most {_CALLS_A_ROUND} calls are run at a time.")
        if tool is None or not isinstance(argument, str) or not argument.strip():
            names = ", ".join(tool.name for tool in tools)
            raise ToolRefused(f"The tools are {names}; each takes one string.")
        return ToolResult(call, quoted(tool.run(argument[:_LONGEST_ARGUMENT])), is_error=False)
    except ToolRefused as refusal:
        return ToolResult(call, masked(str(refusal)), is_error=True)


def _named_model(bank: Bank) -> str:
    """Return the model named by `PENSIEVE_MODEL`, which may be a path, or else by the config."""
    name = os.environ.get("PENSIEVE_MODEL", "").strip()
    if name.startswith("-") or not name.isprintable():
        raise InputError(f"PENSIEVE_MODEL must be a model's name; got {name!r}.")
    return name or bank.config.llm_model

"""The engine's jobs as prompts. How a prompt reaches an LLM is left to a subclass.

All data reaches a prompt through `quoted`, which leaves out credentials.
"""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pensieve.bank import templates
from pensieve.bank.folder import Bank
from pensieve.claims import cited_text
from pensieve.claims.cited_text import Citation, Claim
from pensieve.engines import lookups, schemas
from pensieve.engines.base import (
    CHUNK,
    Relation,
    Source,
    Task,
    Tool,
    ToolRefused,
)
from pensieve.engines.ledger import Ledger
from pensieve.errors import InputError
from pensieve.record import Record
from pensieve.text.escape import one_line
from pensieve.text.secrets import WITHHELD, masked, secret_lines

_ROUNDS = 8
_LONGEST_PROBE_SECONDS = 60  # Enough for a local server to load its model.
_CALLS_A_ROUND = 8
_SHORTEST_SECRET = 8


class Job(Record):
    name: str
    system: str
    prompt: str
    schema: schemas.Schema
    tools: Sequence[Tool]
    rounds: int
    # For a prompt with no evidence: runs the tools and returns a prompt that includes it.
    look_up: Callable[[], str] | None = None

    def asking_for_json(self) -> str:
        """Return the system prompt with the schema in it, since a server may not enforce one."""
        schema = json.dumps(self.schema, ensure_ascii=False, separators=(",", ":"))
        return self.system + "\n" + templates.render("prompts/json.md", schema=schema)

    def without_tools(self) -> "Job":
        """Return the job as a single request with no tools, and the evidence in its prompt."""
        system = self.system + "\n" + templates.render("prompts/no-tools.md")
        prompt = self.look_up() if self.look_up else self.prompt
        return self._replace(system=system, prompt=prompt, tools=(), look_up=None)

    def call(self, name: str, argument: object, position: int) -> tuple[str, bool]:
        """Run a tool. Returns what the model is told, and whether that is an error."""
        tool = next((tool for tool in self.tools if tool.name == name), None)
        if tool and isinstance(argument, dict):
            argument = argument.get(tool.argument, next(iter(argument.values()), None))
        try:
            if position >= _CALLS_A_ROUND:
                raise ToolRefused(f"At most {_CALLS_A_ROUND} calls are run at a time.")
            if tool is None or not isinstance(argument, str) or not argument.strip():
                names = ", ".join(tool.name for tool in self.tools)
                raise ToolRefused(f"The tools are {names}; each takes one string.")
            return quoted(tool.run(argument[:2000])), False
        except ToolRefused as refusal:
            return masked(str(refusal)), True


def quoted(data: object) -> str:
    """Wrap data, without its credentials, as JSON in `<data>` tags that no note can close."""
    text = json.dumps(_without_credentials(data), ensure_ascii=False).replace("</", "<\\/")
    return f"<data>\n{text}\n</data>"


def _without_credentials(data: object) -> object:
    if isinstance(data, str):
        return masked(data)
    if isinstance(data, Mapping):
        return {key: _without_credentials(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return list(map(_without_credentials, data))
    return data


def describe(source: Source) -> dict[str, object]:
    note = source.note
    parts: list[str] = []
    headings: tuple[str, ...] = ()
    for passage in source.content.passages:
        if passage.headings and passage.headings != headings:
            parts.append(f"## {' › '.join(passage.headings)}")
        parts.append(passage.text)
        headings = passage.headings
    text = _without_secrets_of(source.content.body, "\n\n".join(parts))
    extras = {"date": note.date, "stale": source.stale, "retired": note.retired}
    return {
        "id": note.id,
        "type": note.type,
        "title": note.title,
        **{k: v for k, v in extras.items() if v},
        "text": text,
    }


def _without_secrets_of(whole: str, excerpt: str) -> str:
    """Mask the lines of a credential in an excerpt, which may lack the label that gives it away."""
    lines = whole.split("\n")
    for at in sorted(secret_lines(whole)):
        if len(line := lines[at].strip()) >= _SHORTEST_SECRET:
            excerpt = excerpt.replace(line, WITHHELD)
    return excerpt


def claim_from(item: Mapping[str, Any]) -> Claim:
    citations = tuple(Citation(citation["id"], citation["quote"]) for citation in item["citations"])
    return Claim(item["text"].strip(), citations, one_line(item.get("section", "")).lstrip("# "))


def claim_as_data(claim: Claim) -> dict[str, object]:
    """The reverse of `claim_from`."""
    citations = [vars(citation) for citation in claim.citations]
    return {"section": claim.section, "text": claim.text, "citations": citations}


def named_model(bank: Bank) -> str:
    """Return the model named by `PENSIEVE_MODEL`, which may be a path, or else by the config."""
    name = os.environ.get("PENSIEVE_MODEL", "").strip()
    if name.startswith("-") or not name.isprintable():
        raise InputError(f"PENSIEVE_MODEL must be a model's name; got {name!r}.")
    return name or bank.config.llm_model


class LlmEngine(ABC):
    """The base class that does every job by prompt. A provider adds a name and `converse`."""

    name: str
    can_read = True
    default_model = ""

    def __init__(self, bank: Bank, *, automatic: bool = False) -> None:
        self.config = bank.config
        self.warnings: list[str] = []
        self._bank = bank
        self.timeout_seconds = bank.config.llm_timeout_seconds
        model = named_model(bank) or self.default_model
        self.ledger = Ledger(bank, self.name, model, automatic=automatic)

    @property
    def model(self) -> str:
        return self.ledger.model

    @property
    def llm_calls(self) -> int:
        return self.ledger.calls

    @property
    def tokens(self) -> int:
        return self.ledger.tokens

    def warn(self, message: str) -> None:
        """Show a warning once, and keep it in `warnings`, since nobody sees a background run."""
        if message not in self.warnings:
            self.warnings.append(message)
            self._bank.warn(message)

    @abstractmethod
    def converse(self, job: Job) -> object:
        """Run the job's tool loop to its end, and return the final JSON."""

    def run(
        self,
        name: str,
        data: object,
        schema: schemas.Schema,
        tools: Sequence[Tool] = (),
        rounds: int = _ROUNDS,
    ) -> Any:
        """Do the job that `prompts/<name>.md` describes, and return a reply that fits `schema`.

        Data with a `question` and no `notes` leaves the evidence to the tools.
        """
        system = templates.render(f"prompts/{name}.md")
        system += "\n" + templates.render("prompts/common.md")
        job = Job(name, system, quoted(data), schema, tools, rounds, _look_up(data, tools))
        reply = self.converse(job)
        schemas.validate(reply, schema)
        return reply

    def probe(self) -> str:
        self.timeout_seconds = min(self.timeout_seconds, _LONGEST_PROBE_SECONDS)
        self.run("probe", {}, schemas.record(ready={"type": "boolean"}))
        return f"The {self.name} engine answers, with {self.model}."

    def explore(self, context: Mapping[str, object], tools: Sequence[Tool], rounds: int) -> Any:
        return self.run("ask", context, schemas.BRIEFING, tools, rounds)

    def draft_notes(self, messages: Sequence[Mapping[str, str]]) -> list[dict[str, Any]]:
        return list(self.run("capture", {"notes": messages}, schemas.DRAFTS)["notes"])

    def answer(self, task: Task) -> list[Claim]:
        config = self.config
        data = {
            "question": task.question.text,
            "token_limit": task.max_tokens,
            "mission": config.mission,
            "disposition": {
                "skepticism": config.disposition_skepticism,
                "literalism": config.disposition_literalism,
                "empathy": config.disposition_empathy,
            },
            "hard_rules": list(map(describe, task.rules)),
            "notes": list(map(describe, task.sources)),
            "notes_are_only_changes": task.only_changes,
            "omitted": task.omitted,
            "previous_claims": list(map(claim_as_data, task.previous)),
        }
        reply = self.run("reflect", data, schemas.ANSWER, task.tools)
        return list(dict.fromkeys(map(claim_from, reply["claims"])))  # A weak model repeats itself.

    def relate(self, facts: Sequence[Mapping[str, object]]) -> list[Relation]:
        verdicts = self.run("consolidate", facts, schemas.VERDICTS)["verdicts"]
        return [Relation(one["fact"], one["repeats"], one["replaces"]) for one in verdicts]

    def extract(self, chunk: str, day: str) -> list[Claim]:
        facts = self.run("extract", {"date": day, "text": chunk}, schemas.FACTS)["facts"]
        return [Claim(one_line(fact["text"]), (Citation(CHUNK, fact["quote"]),)) for fact in facts]

    def structure(self, question: str, claims: Sequence[Claim], schema: schemas.Schema) -> object:
        return self.run(
            "structure",
            {"question": question, "claims": list(map(cited_text.wording, claims))},
            schema,
        )


def _look_up(data: object, tools: Sequence[Tool]) -> Callable[[], str] | None:
    if not tools or not isinstance(data, dict) or "question" not in data or "notes" in data:
        return None
    return lambda: quoted({**data, "notes": lookups.best_notes(data["question"], tools)})

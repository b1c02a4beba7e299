"""Whether an engine answers."""

from pensieve.bank.folder import Bank
from pensieve.engines import schemas
from pensieve.engines.choice import Choice
from pensieve.engines.llm import LlmEngine
from pensieve.errors import PensieveError
from pensieve.record import Record

_LONGEST_WAIT_SECONDS = 60  # Enough for a local server to load its model.
_READY = schemas.record(ready={"type": "boolean"})


class Probe(Record):
    engine: str
    model: str | None
    answers: bool
    message: str


def probe(bank: Bank, choice: Choice) -> Probe:
    """Make one small request that holds nothing from the bank. It is booked in the ledger."""
    model = None
    try:
        engine = choice.make(bank)
        if not isinstance(engine, LlmEngine):
            return Probe(choice.name, None, True, f"The {choice.name} engine is built in.")
        model = engine.model or None
        engine.timeout_seconds = min(engine.timeout_seconds, _LONGEST_WAIT_SECONDS)
        engine.run("probe", {}, _READY)
    except PensieveError as error:
        return Probe(choice.name, model, False, str(error))
    message = f"The {choice.name} engine answers, with {engine.model}."
    return Probe(choice.name, engine.model, True, message)

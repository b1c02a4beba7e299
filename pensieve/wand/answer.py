"""What `ask` returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pensieve.bank.verdict import StaleModel


@dataclass(frozen=True)
class Line:
    text: str
    source: str | None  # None only for a gap, which no note states.
    label: str | None = None


@dataclass(frozen=True)
class Briefing:
    known: list[Line] = field(default_factory=list)
    pitfalls: list[Line] = field(default_factory=list)
    path: list[Line] = field(default_factory=list)
    explore: list[Line] = field(default_factory=list)


@dataclass(frozen=True)
class Spent:
    reads: int = 0
    searches: int = 0
    calls: int = 0
    llm_calls: int = 0


@dataclass(frozen=True)
class Answer:
    system: int
    via: str  # route, model, slow, graph or search
    outcome: str  # answered, partial or unknown
    briefing: Briefing
    sources: list[str]
    spent: Spent
    stopped: str = "answered"  # answered, budget or no_new_information
    learned: str | None = None  # route or slow
    engine: str = "extractive"
    dropped: int = 0  # Claims of an LLM whose citations did not hold.
    stale_models: "list[StaleModel]" = field(default_factory=list)  # They would have answered, were they fresh.
    drifted: list[str] = field(default_factory=list)  # Sources that cite code which is gone.
    trace: list[str] = field(default_factory=list)

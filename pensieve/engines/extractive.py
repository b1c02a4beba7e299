"""The built-in engine. It writes no sentence of its own: it selects, merges, groups and dates those of its sources."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pensieve.bank.claims import Claim
from pensieve.engines import merging, summary
from pensieve.engines.base import CHUNK, EXTRACTIVE, Statement, Task
from pensieve.engines.citations import cite
from pensieve.errors import InputError
from pensieve.text import sentences
from pensieve.text.terms import content_terms

NEEDS_LLM = "A schema needs an LLM engine. Set ANTHROPIC_API_KEY, or use --engine claude-code."
_BLOCK = r"\n\s*\n|\n(?=\s*(?:[-*+#]|\d+[.)]) )|\n(?=[^\W\d][\w .-]{0,24}[:：])|(?<=\n)(?=```)"
_SPEAKER = r"[^\W\d][\w.-]{0,15}(?: [A-Z][\w.-]{0,15})?(?:: |：)"


class ExtractiveEngine:
    name = EXTRACTIVE
    llm_calls = 0
    tokens = 0

    def answer(self, task: Task) -> list[Claim]:
        return summary.summarise(task)

    def observe(self, topics: Sequence[Sequence[Statement]]) -> list[list[Claim]]:
        found = []
        for topic in topics:
            events = frozenset(statement.text for statement in topic if statement.event)
            threads = merging.fold(list(map(merging.claim_of, topic)), events)
            found.append([claim for thread in threads for claim in thread])
        return found

    def extract(self, chunk: str) -> list[Claim]:
        """Each sentence that states something, with its speaker. Questions, greetings and code are left out."""
        facts = []
        for block in re.split(_BLOCK, re.sub(r"(?ms)^```.*?^```|^#+ [^\n]*", "", chunk)):
            text = re.sub(r"^([-*+>]|\d+[.)]) ", "", sentences.unwrap(block))
            speaker = match[0] if (match := re.match(_SPEAKER, text)) else ""
            for sentence in sentences.standalone(text.removeprefix(speaker)):
                if len(set(content_terms(sentence))) >= 3 and not sentence.endswith(
                    ("?", "？", ":", "：")
                ):
                    facts.append(Claim(speaker + sentence, (cite(CHUNK, sentence),)))
        return facts

    def structure(
        self, question: str, claims: Sequence[Claim], schema: Mapping[str, Any]
    ) -> object:
        raise InputError(NEEDS_LLM)

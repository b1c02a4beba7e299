"""The built-in engine, which only quotes and needs no LLM."""

import re
from typing import NoReturn

from pensieve.claims.cited_text import Claim, cite
from pensieve.engines.base import CHUNK, EXTRACTIVE
from pensieve.errors import InputError
from pensieve.formats import fences
from pensieve.text import sentences, speakers
from pensieve.text.terms import content_terms

_BLOCK = r"\n\s*\n|\n(?=\s*(?:[-*+#]|\d+[.)]) )|\n(?=[^\W\d][\w .-]{0,24}[:：])"
_HEADING = r"(?m)^#+ .*"
_MARKER = r"^([-*+>]|\d+[.)]) "
_FEWEST_TERMS = 3


class ExtractiveEngine:
    name = EXTRACTIVE
    can_read = False
    llm_calls = 0
    tokens = 0

    def __init__(self) -> None:
        self.warnings: list[str] = []

    def probe(self) -> str:
        return f"The {self.name} engine is built in."

    def _needs_a_reader(self, *_: object, **__: object) -> NoReturn:
        raise InputError("This needs an LLM engine. Choose one with --engine.")

    run = relate = _needs_a_reader

    def extract(self, chunk: str, day: str) -> list[Claim]:
        """Return a claim for each statement, with its speaker. Code and questions are skipped."""
        facts = []
        for block in re.split(_BLOCK, re.sub(_HEADING, "", fences.without_code(chunk))):
            text = re.sub(_MARKER, "", sentences.unwrap(block))
            speaker = speakers.name_label(text)
            for sentence in filter(_is_statement, sentences.standalone(text.removeprefix(speaker))):
                facts.append(Claim(speaker + sentence, (cite(CHUNK, sentence),)))
        return facts


def _is_statement(sentence: str) -> bool:
    asks_or_leads_in = sentence.endswith(("?", "？", ":", "："))
    return len(set(content_terms(sentence))) >= _FEWEST_TERMS and not asks_or_leads_in

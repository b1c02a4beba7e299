"""The built-in engine. It writes no sentence of its own."""

import re

from pensieve.bank.claims import Claim
from pensieve.engines.base import CHUNK, EXTRACTIVE
from pensieve.select.statements import cite
from pensieve.text import sentences
from pensieve.text.terms import content_terms

_BLOCK = r"\n\s*\n|\n(?=\s*(?:[-*+#]|\d+[.)]) )|\n(?=[^\W\d][\w .-]{0,24}[:：])|(?<=\n)(?=```)"
_SPEAKER = r"[^\W\d][\w.-]{0,15}(?: [A-Z][\w.-]{0,15})?(?:: |：)"


class ExtractiveEngine:
    name = EXTRACTIVE
    llm_calls = 0
    tokens = 0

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

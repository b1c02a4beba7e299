"""A briefing's own words, in the language of the question.

The English wording is the key. `pensieve/text/phrases.json` has the others, which are
model-translated. A language that it lacks gets English.
"""

import json
from functools import cache
from pathlib import Path

from pensieve.text.languages import ENGLISH


def say(language: str, english: str, /, **values: object) -> str:
    """Return the phrase in a language, with each `{name}` filled in."""
    phrase = english if language == ENGLISH else _all().get(language, {}).get(english, english)
    return phrase.format(**values) if values else phrase


@cache
def _all() -> dict[str, dict[str, str]]:
    return dict(json.loads(Path(__file__).with_suffix(".json").read_bytes()))

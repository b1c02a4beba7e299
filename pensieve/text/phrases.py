"""Pensieve's own words, in the language of a question or a note.

The English wording is the key. `pensieve/text/phrases.json` has the others, which are
model-translated. A phrase that a language lacks is given in English. Every language has those of a
briefing. Only Chinese has those that go into files, since some of them are parsed again.
"""

import json
from functools import cache
from pathlib import Path

from pensieve.text.languages import CHINESE, ENGLISH, detect


def say(language: str, english: str, /, **values: object) -> str:
    """Return the phrase in a language, with each `{name}` filled in."""
    phrase = english if language == ENGLISH else _all().get(language, {}).get(english, english)
    return phrase.format(**values) if values else phrase


def say_as(text: str, english: str, /, **values: object) -> str:
    """Return a phrase for a file or a reflection, in the language of `text`."""
    return say(ENGLISH if text.isascii() else detect(text), english, **values)


def as_stored(english: str, /, **values: object) -> list[str]:
    """Return each wording of a phrase that a file may hold."""
    return [say(language, english, **values) for language in (ENGLISH, CHINESE)]


@cache
def _all() -> dict[str, dict[str, str]]:
    return dict(json.loads(Path(__file__).with_suffix(".json").read_bytes()))

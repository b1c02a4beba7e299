"""Sets of real docs with questions, and how the text of a briefing is scored against them."""

import json
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

TUNING = ("httpx", "uv", "vitepress-zh")
REPORTED = ("ray", "xquad-ru", "xquad-hi")
OPENING_CHARS, BRIEFING_CHARS = 1000, 3000


class Case(NamedTuple):
    question: str
    gold: dict[str, list[str]]  # By note id, strings of which one is enough. Empty: no answer.

    def is_answered_by(self, lines: Iterable[tuple[str | None, str]], limit: int) -> bool:
        """Whether the first `limit` characters of (source, text) lines hold a gold string."""
        for source, text in lines:
            shown = _plain(text[:limit])
            note = (source or "").removeprefix("repo:")
            if any(_plain(wanted) in shown for wanted in self.gold.get(note, ())):
                return True
            limit -= len(text)
            if limit <= 0:
                break
        return False

    def opens(self, answer: Any) -> bool:
        return self.is_answered_by(_pairs(answer.briefing.known), OPENING_CHARS)

    def is_in_briefing(self, answer: Any) -> bool:
        lines = [*answer.briefing.known, *answer.briefing.pitfalls, *answer.briefing.path]
        return self.is_answered_by(_pairs(lines), BRIEFING_CHARS)

    def is_in_sources(self, answer: Any) -> bool:
        return any(source.removeprefix("repo:") in self.gold for source in answer.sources)


def cases(data: Path, name: str) -> list[Case]:
    found = []
    for line in (data / "docs" / name / "questions.jsonl").read_text(encoding="utf-8").splitlines():
        record = json.loads(line)
        gold: dict[str, list[str]] = {}
        for place in record["gold"]:
            gold.setdefault(place["note"], []).extend(place["holds"])
        found.append(Case(record["question"], gold))
    return found


def writable_copy(source: Path, target: Path, *left_out: str) -> Path:
    """A copy that is already there is kept, with its index and vectors."""
    if not target.exists():
        ignored = shutil.ignore_patterns(".state", *left_out)
        shutil.copytree(source, target, copy_function=shutil.copyfile, ignore=ignored)
        for folder in (target, *filter(Path.is_dir, target.rglob("*"))):
            folder.chmod(0o755)
    return target


def _pairs(lines: Iterable[Any]) -> list[tuple[str | None, str]]:
    return [(line.source, line.text) for line in lines]


def _plain(text: str) -> str:
    return re.sub(r"[\s*_`\\|]", "", text).casefold()

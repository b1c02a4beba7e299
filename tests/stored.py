"""The forms in which a bank is stored, written out apart from the code that reads them."""

import re
from hashlib import sha256
from typing import NamedTuple

START, END = "<!-- pensieve:routes:start -->", "<!-- pensieve:routes:end -->"
HEADER = "| Keywords | Entry | One-liner |\n|---|---|---|"
_BULLET = r"- (?P<text>.*?)(?: _\((?P<remark>[^()]*)\)_)?(?P<marks>(?:\[\^\d+\])*)"


class Claim(NamedTuple):
    section: str
    text: str
    remark: str  # Such as its date.
    sources: list[str]  # The ids in its footnotes.


def learned_rows(*rows):
    """The part of MEMORY.md that Pensieve writes."""
    return "\n".join([START, HEADER, *rows, END, ""])


def bullets(text):
    """The first line of each bullet of a model, an observation or an answer of `reflect`."""
    footnotes = dict(re.findall(r"(?m)^\[\^(\d+)\]: `(.+?)`: “", text))
    section, found = "", []
    for line in text.split("\n"):
        if line.startswith("## "):
            section = line.removeprefix("## ")
        elif match := re.fullmatch(_BULLET, line):
            sources = [footnotes[number] for number in re.findall(r"\d+", match["marks"])]
            found.append(Claim(section, match["text"], match["remark"] or "", sources))
    return found


def claims(text):
    """The bullets that have a footnote."""
    return [claim for claim in bullets(text) if claim.sources]


def source(project, id):
    """A note as the `sources` of an observation list it."""
    return {"id": id, "hash": sha256(project.read(f"{id}.md").encode()).hexdigest()[:16]}

"""The forms in which a bank is stored, written out apart from the code that reads them."""

from hashlib import sha256

START, END = "<!-- pensieve:routes:start -->", "<!-- pensieve:routes:end -->"
HEADER = "| Keywords | Entry | One-liner |\n|---|---|---|"


def learned_rows(*rows):
    """The part of MEMORY.md that Pensieve writes."""
    return "\n".join([START, HEADER, *rows, END, ""])


def source(project, id):
    """A note as the `sources` of an observation list it."""
    return {"id": id, "hash": sha256(project.read(f"{id}.md").encode()).hexdigest()[:16]}

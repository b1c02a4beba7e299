"""Reading a model's stored texts: its own file, and whole copies under `models/.history/<id>/`."""

import re
from functools import cached_property
from typing import Any

from pensieve.bank.files import TextFile
from pensieve.bank.folder import Bank
from pensieve.claims import cited_text
from pensieve.claims.cited_text import Claim
from pensieve.formats import conflicts, frontmatter, unions

HISTORY = "models/.history"
_VERSION_NAME = r"(\d+)-(\w+)\.md"


class ModelFile:
    """One stored text of a model. It is read when it is first needed."""

    def __init__(self, bank: Bank, path: str) -> None:
        self._bank = bank
        self.path = path

    @cached_property
    def stored(self) -> TextFile:
        return self._bank.read(self.path)

    @cached_property
    def parts(self) -> frontmatter.Parts:
        """Its frontmatter and body. Of a merge conflict, they have our side."""
        return frontmatter.split(conflicts.side(self.stored.text))

    @cached_property
    def header(self) -> dict[str, Any]:
        """Its frontmatter's values, with the sources of both branches if it was merged."""
        ours, *theirs = (
            frontmatter.read(parts, self.path).values | unions.joined(parts, self.path)
            for parts in self.sides
        )
        for other in theirs:
            more = (source for source in sources_in(other) if source not in sources_in(ours))
            ours["sources"] = [*sources_in(ours), *more]
        return ours

    @cached_property
    def claims(self) -> list[Claim]:
        """The claims of both branches, outside keep blocks. An unused footnote counts as one."""
        found = []
        for body in dict.fromkeys(parts.body for parts in self.sides):
            claims = cited_text.read(cited_text.generated_part(body))
            unused = set(footnote_lines(body).values()).difference(cited_text.citations(claims))
            found += claims
            found += (Claim(citation.quote, (citation,)) for citation in unused)
        return found

    @cached_property
    def sides(self) -> list[frontmatter.Parts]:
        """Its `parts`, and those of the other branch if it has a merge conflict."""
        theirs = frontmatter.split(conflicts.side(self.stored.text, ours=False))
        return list(dict.fromkeys([self.parts, theirs]))


class VersionFile(ModelFile):
    """A copy in a model's history. Two branches may give one number to two versions."""

    def __init__(self, bank: Bank, model_id: str, number: str, hash: str) -> None:
        super().__init__(bank, f"{HISTORY}/{model_id}/{number}-{hash}.md")
        self.number = int(number)
        self.hash = hash


def versions(bank: Bank, model_id: str) -> list[VersionFile]:
    """Return the versions in a model's history, oldest first."""
    found = []
    for path in bank.path(f"{HISTORY}/{model_id}").glob("*.md"):
        if name := re.fullmatch(_VERSION_NAME, path.name):
            found.append(VersionFile(bank, model_id, name[1], name[2]))
    return sorted(found, key=lambda version: (version.number, version.hash))


def sources_in(header: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the well-formed entries of a frontmatter's `sources`."""
    sources = header.get("sources")
    return [one for one in sources if isinstance(one, dict)] if isinstance(sources, list) else []


def footnote_lines(body: str) -> dict[str, cited_text.Citation]:
    """Map each footnote's line outside keep blocks to its citation. Two may share a number."""
    lines = cited_text.generated_part(body).split("\n")
    return {line: one for line in lines for one in cited_text.footnotes(line).values()}

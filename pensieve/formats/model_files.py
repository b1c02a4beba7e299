"""Reading a model's stored texts: its own file, and whole copies under `models/.history/<id>/`.

Git merges a model's file by union, which keeps a changed line from each branch.
"""

import re
from collections import Counter
from collections.abc import Collection
from functools import cached_property
from typing import Any

from pensieve.bank.files import TextFile, line_end, split_lines
from pensieve.bank.folder import Bank
from pensieve.bank.note import BRANCHES, DOUBLED
from pensieve.formats import conflicts, frontmatter
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim

HISTORY = "models/.history"
_VERSION_NAME = r"(\d+)-(\w+)\.md"
_BUFFER = "# Pensieve wrote the keys from `engine` on."
_KEY = re.compile(r"(?m)^ *[a-z_]+(?=:)")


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
            frontmatter.read(parts, self.path).values | merged_values(parts, self.path)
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


def tag_sets_in(header: dict[str, Any]) -> list[list[str]]:
    """Return the well-formed entries of a frontmatter's `source_tags`."""
    recorded = header.get("source_tags") or ()
    return [list(map(str, tags)) for tags in recorded if isinstance(tags, list)]


def footnote_lines(body: str) -> dict[str, cited_text.Citation]:
    """Map each footnote's line outside keep blocks to its citation. Two may share a number."""
    lines = cited_text.generated_part(body).split("\n")
    return {line: one for line in lines for one in cited_text.footnotes(line).values()}


# Merging by union


def merged_values(parts: frontmatter.Parts, path: str) -> dict[str, Any]:
    """Return the values of a model's header that take both branches' lines into account."""
    doubled = [key for key, times in Counter(_KEY.findall(parts.header)).items() if times > 1]
    doubled = [key for key in doubled if not key.startswith(" ")]
    if not doubled:
        return {}

    def each(key: str) -> list[Any]:
        lines = re.findall(rf"(?m)^{key}: .*\n", parts.header)
        return [frontmatter.read(parts._replace(header=one), path).values.get(key) for one in lines]

    values: dict[str, Any] = {DOUBLED: doubled, BRANCHES: list(dict.fromkeys(each("content_hash")))}
    for key in {"sources", "source_tags"}.intersection(doubled):
        items = [item for listed in each(key) if isinstance(listed, list) for item in listed]
        values[key] = [item for at, item in enumerate(items) if item not in items[:at]]
    return values


def without_repeats(raw: str, keys: Collection[str]) -> str:
    """Return the file with only the last line for each of these keys, where each takes one line."""
    parts = frontmatter.split(raw)
    lines = split_lines(parts.header)
    names = [line.partition(": ")[0] for line in lines]
    kept = (
        line
        for at, line in enumerate(lines)
        if names[at] not in keys or names[at] not in names[at + 1 :]
    )
    return parts._replace(header="".join(kept)).joined()


def with_buffer(raw: str) -> str:
    """Return the file with two lines that never change at the end of its YAML header.

    Git joins conflicts that are fewer than four lines apart. Without these, one in the header and
    one in the first claims would become one, and the header's closing line would be doubled.
    """
    parts = frontmatter.split(raw)
    lines = split_lines(parts.header)
    last = [line for line in lines if line.startswith("stale_rule: ")]
    if not last:
        return raw
    others = (line for line in lines if line not in last and line.rstrip() != _BUFFER)
    return parts._replace(header="".join([*others, last[-1], _BUFFER + line_end(raw)])).joined()

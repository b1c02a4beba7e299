"""The scope filter: which tag sets a reader may see."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from pensieve.errors import InputError, one_of
from pensieve.record import Record

MAX_DEPTH = 32
_MODES: dict[str, Callable[[frozenset[str], frozenset[str]], bool]] = {
    "any": lambda wanted, tags: not tags or bool(wanted & tags),
    "any_strict": lambda wanted, tags: bool(wanted & tags),
    "all": lambda wanted, tags: not tags or wanted <= tags,
    "all_strict": lambda wanted, tags: wanted <= tags,
    "exact": lambda wanted, tags: wanted == tags,
}
MODES = tuple(_MODES)


class Scope(Record):
    """A tree of conditions. `op` is a match mode over `tags`, or `and`, `or` or `not` over `parts`."""

    op: str = "and"
    tags: frozenset[str] = frozenset()
    parts: tuple["Scope", ...] = ()
    tags_new_notes: bool = True  # False where it only filters what is read.

    @property
    def filters(self) -> bool:
        """Whether it has any condition."""
        return bool(self.tags or self.parts)

    def admits(self, tags: Iterable[str] | None) -> bool:
        """Whether a note with these tags is in scope. None (unreadable tags) passes no filter."""
        if tags is None:
            return not self.filters
        held = frozenset(tags)
        if self.op in _MODES:
            return _MODES[self.op](self.tags, held)
        verdicts = (part.admits(held) for part in self.parts)
        return any(verdicts) if self.op == "or" else all(verdicts) != (self.op == "not")

    def within(self, outer: "Scope") -> "Scope":
        """Return the scope that admits only what both this one and `outer` do."""
        parts = tuple(scope for scope in (self, outer) if scope.filters)
        return parts[0] if len(parts) == 1 else Scope("and", parts=parts)

    def without_untagged(self) -> "Scope":
        """Return the scope with strict match modes. It admits the same tagged notes."""
        if self.op == "any":
            return self._replace(op="any_strict" if len(self.tags) > 1 else "all_strict")
        if self.op == "all":
            return self._replace(op="all_strict")
        return self._replace(parts=tuple(part.without_untagged() for part in self.parts))

    def named_tags(self) -> list[str]:
        """Return the tags that the scope asks for, except those under a `not`."""
        below = (
            () if self.op == "not" else (tag for part in self.parts for tag in part.named_tags())
        )
        return sorted({*self.tags, *below})

    def label(self) -> tuple[str, ...]:
        """Return the scope as a route, a wrong-answer mark or a slow note records it.

        The label lists the tags that the scope asks for, and `not x` for each that it rules out.
        """
        below = {tag for part in self.parts for tag in part.label()}
        if self.op == "not":
            below = {f"not {tag}" for tag in below}
        return tuple(sorted({*self.tags, *below}))

    def includes(self, label: Iterable[str]) -> bool:
        """Whether this scope's label has every item of `label`, which is another scope's."""
        return set(label) <= set(self.label())

    def may_see(self, label: Iterable[str]) -> bool:
        """Whether a reader with this scope may see what was asked in the scope with `label`."""
        return not self.filters or self.includes(label)

    def tags_to_write(self, given: Sequence[str] = ()) -> tuple[str, ...]:
        """Return the tags for a new note: those `given`, and those that keep it in this scope.

        Raises InputError if the scope does not say which those are, as in `a or b`, or if it
        leaves out a note with the given ones.
        """
        if not (self.filters and self.tags_new_notes):
            return tuple(given)
        tags = tuple(sorted(self._completed(frozenset(given))))
        if tags and self.admits(tags):
            return tags
        fault = "does not say what tags a new note should have"
        if given:
            fault = f"leaves out a note with the tags {', '.join(tags)}"
        raise InputError(
            f"The scope is “{self}”, which {fault}. Give tags that it admits with --tag. "
            "Nothing was stored."
        )

    def flags(self) -> list[str]:
        """Return the command-line flags that select this scope."""
        if self.op not in _MODES:
            return ["--where", self._expression()] if self.filters else []
        flags = [word for tag in sorted(self.tags) for word in ("--tag", tag)]
        return flags if self.op == "any" else [*flags, "--match", self.op]

    def _completed(self, tags: frozenset[str]) -> frozenset[str]:
        """Add the tags that this scope asks for. Where any one will do, a given one is enough."""
        if self.op.startswith("any") and tags & self.tags:
            return tags
        if self.op == "and":
            return tags.union(*(part._completed(tags) for part in self.parts))
        return tags | self.tags

    def _expression(self) -> str:
        """Return the scope in the syntax of `--where`, in which every match is strict."""
        if self.op in _MODES:
            joint = "or" if self.op.startswith("any") else "and"
            terms = [f"'{tag}'" if '"' in tag else f'"{tag}"' for tag in sorted(self.tags)]
        else:
            joint, terms = self.op, [part._expression() for part in self.parts]
        if joint == "not":
            return f"not {terms[0]}"
        return terms[0] if len(terms) == 1 else "(" + f" {joint} ".join(terms) + ")"

    def as_group(self) -> dict[str, Any]:
        """Return the scope as one item of `tag_groups`."""
        if self.op in _MODES:
            return {"tags": sorted(self.tags), "match": self.op}
        parts = [part.as_group() for part in self.parts]
        return {self.op: parts[0] if self.op == "not" else parts}

    def __str__(self) -> str:
        if self.op in _MODES:
            plain = self.op == "any_strict" and len(self.tags) == 1
            return ", ".join(sorted(self.tags)) + ("" if plain else f" ({self.op})")
        parts = [f"({part})" if len(part.parts) > 1 else str(part) for part in self.parts]
        return f"not {parts[0]}" if self.op == "not" else f" {self.op} ".join(parts) or "everything"


EVERYTHING = Scope()


def exactly(tags: Iterable[str]) -> Scope:
    """Return the scope of exactly these tags. With none it admits all, so callers must compare."""
    names = frozenset(tags)
    return Scope("exact", names) if names else EVERYTHING


def clean_tags(tags: Iterable[object] | str) -> tuple[str, ...]:
    """Return a user's tags trimmed, sorted and unique. Raises InputError for a bad tag."""
    found = set()
    for tag in [tags] if isinstance(tags, str) else tags:
        if not isinstance(tag, str) or not tag.strip():
            raise InputError(f"A tag must be some text; got {tag!r}. Is a shell variable unset?")
        name = re.sub(" +", " ", unicodedata.normalize("NFC", tag.strip()))
        if not name.isprintable() or len(name) > 200 or re.search("[,，、]|^#", name):
            raise InputError(
                f"Bad tag {tag[:60]!r}: give one tag at a time, with no comma, line break or leading #."
            )
        found.add(name)
    return tuple(sorted(found))


def from_options(
    tags: Iterable[str] = (), match: str | None = None, where: str | None = None
) -> Scope:
    """Build a scope from `--tag`, `--match` and `--where`. `--where` overrides the tags."""
    mode = one_of("any" if match is None else match, MODES, "The match mode")
    names = clean_tags(tags)
    if where is not None:
        return _Expression(where).parse()
    if not names and mode not in ("any", "all"):
        raise InputError(
            f"The match mode {mode} needs at least one tag. Add --tag, or leave the mode out."
        )
    return Scope(mode, frozenset(names)) if names else EVERYTHING


def from_groups(groups: object) -> Scope:
    """Build a scope from a `tag_groups` list."""
    return _group({"and": groups}, -1)


def _group(group: Any, depth: int) -> Scope:
    if depth > MAX_DEPTH:
        raise InputError(f"tag_groups is nested more than {MAX_DEPTH} deep. Flatten it.")
    match group:
        case {"tags": list(tags), **rest} if tags and rest.keys() <= {"match"}:
            return Scope(
                one_of(rest.get("match", "any_strict"), MODES, "match"), frozenset(clean_tags(tags))
            )
        case {"not": inner, **rest} if not rest:
            return Scope("not", parts=(_group(inner, depth + 1),))
        case {"and": list(parts), **rest} | {"or": list(parts), **rest} if parts and not rest:
            return Scope(
                "and" if "and" in group else "or",
                parts=tuple(_group(part, depth + 1) for part in parts),
            )
    raise InputError(
        "tag_groups must be a list of {tags: [...], match: ...}, {and: [...]}, {or: [...]} or {not: ...}."
    )


class _Expression:
    """A recursive descent parser for tag expressions such as `a and (b or "c d") and not e`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: Sequence[str] = re.findall(r"\"[^\"]*\"|'[^']*'|[()]|[^\s()]+", text)
        self.at = 0

    def parse(self) -> Scope:
        scope = self._joined("or", 0)
        if self.at < len(self.tokens):
            raise self._error("'and' or 'or'")
        return scope

    def _take(self, word: str) -> bool:
        found = self.at < len(self.tokens) and self.tokens[self.at].lower() == word
        self.at += found
        return found

    def _joined(self, op: str, depth: int) -> Scope:
        parts: list[Scope] = []
        while not parts or self._take(op):
            parts.append(self._joined("and", depth) if op == "or" else self._single(depth))
        return parts[0] if len(parts) == 1 else Scope(op, parts=tuple(parts))

    def _single(self, depth: int) -> Scope:
        if depth > MAX_DEPTH:
            raise InputError(
                f"The tag expression is nested more than {MAX_DEPTH} deep. Flatten it."
            )
        if self._take("not"):
            return Scope("not", parts=(self._single(depth + 1),))
        if self._take("("):
            inner = self._joined("or", depth + 1)
            if not self._take(")"):
                raise self._error("')'")
            return inner
        token = self.tokens[self.at] if self.at < len(self.tokens) else ")"
        quoted = token[0] in "\"'"
        if token.lower() in ("and", "or", ")") or (quoted and token[1:][-1:] != token[0]):
            raise self._error("a tag")
        self.at += 1
        return Scope("any_strict", frozenset(clean_tags([token[1:-1] if quoted else token])))

    def _error(self, wanted: str) -> InputError:
        found = repr(self.tokens[self.at]) if self.at < len(self.tokens) else "the end"
        return InputError(
            f"Bad tag expression {self.text[:200]!r}: expected {wanted} but found {found}. "
            "Write it like: user:alice and (crm or billing) and not draft"
        )

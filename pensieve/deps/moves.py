"""Finding where a pinned definition went, if it was moved or renamed and is otherwise unchanged."""

import re
from collections.abc import Iterator
from contextlib import suppress

from pensieve.bank.files import Unreadable
from pensieve.bank.git import GitError
from pensieve.bank.meanings import GONE, MOVED
from pensieve.bank.note import CodeRef, Pin
from pensieve.code import resolving
from pensieve.code.definitions import outline
from pensieve.code.lookup import Lookup, code_of, last_name
from pensieve.code.parsed import Definition
from pensieve.deps import citations, diffs
from pensieve.search.anchor import Doubt
from pensieve.search.view import View


def destination(view: View, doubt: Doubt) -> Pin | None:
    """Return a pin to the one place where a doubt's definition now stands unchanged, or None."""
    anchor = doubt.anchor
    if not isinstance(anchor, citations.Pinned) or doubt.state not in (MOVED, GONE):
        return None
    return view.moment.once(("destination", anchor), lambda: _find(view, anchor, doubt.state))


def _find(view: View, anchor: citations.Pinned, state: str) -> Pin | None:
    code, pin = code_of(view), anchor.pin
    with suppress(Unreadable, GitError, resolving.NoPin):
        if state == MOVED:
            return resolving.resolve(code, CodeRef(citations.find(view, pin).file, pin.symbol, 0))
        if then := diffs.as_pinned(code, anchor.note, pin):
            places = [*_moved(code, then, pin), *_renamed(code, then, pin)]
            return resolving.resolve(code, places[0]) if len(places) == 1 else None
    return None


def _moved(code: Lookup, then: diffs.PastDefinition, pin: Pin) -> Iterator[CodeRef]:
    """Yield the definition in each other file that has gained it."""
    for path in code.tree.containing(last_name(pin.name)):
        now = code.definition(path, pin.name)
        if now and now.digest == pin.digest and not then.code.definition(path, pin.name):
            yield CodeRef(path, pin.symbol, 0)


def _renamed(code: Lookup, then: diffs.PastDefinition, pin: Pin) -> Iterator[CodeRef]:
    """Yield each new definition of its file that differs from it in one part of its name alone."""
    if not code.tree.exists(pin.file):
        return
    text, name = code.tree.text(pin.file), then.definition.name
    known = set(outline(pin.file, then.text).names())
    for candidate in outline(pin.file, text).names():
        parts = list(zip(name.split("."), candidate.split("."), strict=False))
        differing = [(old, new) for old, new in parts if old != new]
        if candidate in known or name.count(".") != candidate.count(".") or len(differing) != 1:
            continue
        old, new = differing[0]
        renamed = re.sub(rf"(?<![\w$]){re.escape(old)}(?![\w$])", new.replace("\\", ""), then.text)
        expected, now = outline(pin.file, renamed).find(candidate), code.find(pin.file, candidate)
        if not (isinstance(expected, Definition) and isinstance(now, Definition)):
            continue
        # Unrelated one-liners are often equal, such as two limits of 30. So a use must follow too.
        followed = set(renamed.split("\n")).intersection(text.split("\n")) - {
            *then.text.split("\n")
        }
        is_telling = len(followed) > 1 or any(first < last for first, last in now.spans)
        if expected.digest == now.digest and is_telling:
            yield CodeRef(pin.path, candidate, 0)

"""Slow notes: what is known so far of a topic that has no answer yet."""

import re
from collections.abc import Collection, Sequence
from functools import partial

from pensieve.answer.routes import edit
from pensieve.answer.routes.table import Route
from pensieve.bank import templates
from pensieve.bank.files import digest, normalise, split_lines
from pensieve.bank.note import Content, Note
from pensieve.bank.scope import Scope
from pensieve.formats.claims import clue_lines
from pensieve.record import Record
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View
from pensieve.text.escape import inert
from pensieve.text.phrases import as_stored, say_as
from pensieve.text.terms import slug

_NOTHING, _START = "None yet.", "Start from `{id}` and what it links to."
_STARTS = 2  # So many of its sources are named as places to start from.
_CLUES = r"known clues|已知线索"
_OPEN = r"knowledge gaps|exploration directions|知识缺口|知识空白|探索方向"
_LABEL = rf"(?i)\W*({_CLUES}|{_OPEN}|upgrade conditions|升级条件)[*_:：\s]*"


class SlowNoteDraft(Record):
    topic: str
    question: str
    clues: Sequence[str] = ()
    gaps: Sequence[str] = ()
    directions: Sequence[str] = ()


def put(
    view: View, draft: SlowNoteDraft, sources: list[Note], existing: Note | None = None
) -> Route:
    """Write a slow note and its route. Both hold the question, so both keep the asker's scope."""
    name = existing.id if existing else f"slow_{slug(draft.topic, 'topic')}"
    while not existing and view.bank.path(f"{name}.md").exists():
        name += "-2"
    one_liner, label = say_as(draft.question, "No definite answer yet."), view.scope.label()
    route = Route((draft.topic,), name, one_liner, slow=True, learned=True, scope=label)
    if not existing:
        edit.put(view.bank, route)
    text = _text(draft, view.scope, sources)
    view.bank.write(existing.path if existing else f"{name}.md", text)
    return route


def _text(draft: SlowNoteDraft, scope: Scope, sources: Sequence[Note]) -> str:
    """Return a slow note's text. Lines that come from no source are a person's."""
    from pensieve.formats import rewrite

    say = partial(say_as, draft.question)
    starts = [say(_START, id=note.id) for note in sources[:_STARTS]]

    def items(texts: Sequence[str]) -> str:
        return "\n".join(f"- {inert(text)}" for text in texts or [say(_NOTHING)])

    clues = [clue.partition("\n")[0] for clue in draft.clues]
    body = templates.render(
        say("notes/slow.md"),
        clues=items(clues),
        gaps=items(draft.gaps),
        directions=items([*draft.directions, *starts]),
    )
    header = {
        "name": inert(draft.topic),
        "description": inert(draft.question),
        "type": "slow",
        "tags": scope.named_tags() or None,
        "asked_in": list(scope.label()) or None,
        "sources": [{"id": note.id, "hash": note.hash} for note in sources] or None,
        "source_tags": [list(tags) for tags in sorted({note.tags for note in sources if note.tags})]
        or None,
    }
    text = rewrite.document(header, body)
    if not sources and (draft.clues or draft.gaps or draft.directions):
        return text  # With no `content_hash`, it never counts as untouched.
    return rewrite.document({**header, "content_hash": _fingerprint(text)}, body)


def is_current(view: View, note: Note, sources: Sequence[Note]) -> bool:
    """Whether a slow note already draws on each of these notes, as it is now."""
    from pensieve.deps.sources import since

    recorded = view.sources(note)
    return not since(view, ((one.id, recorded.get(one.id, "")) for one in sources))


def is_untouched(view: View, note: Note) -> bool:
    """Whether the note is as Pensieve wrote it. Only such a note may be replaced or removed."""
    recorded = view.content(note).meta.get("content_hash")
    return recorded == _fingerprint(view.text(note))


def own_lines(view: View, note: Note) -> tuple[list[Hit], list[Hit]]:
    """Return the clues and the open points that a person put in a slow note.

    A clue quoted from another note is left out. That note is read instead, so no old text is
    served.
    """
    if is_untouched(view, note):
        return [], []
    content = view.content(note)
    quoted = {source for source, hash in content.draws_on if hash}
    clues, open_points = [], []
    for label, text, line in _labelled(content):
        if re.fullmatch(_CLUES, label) and not _quotes(text, quoted):
            clues.append(Hit.saying(view, note, text, line))
        elif re.fullmatch(_OPEN, label):
            open_points.append(Hit.saying(view, note, text, line))
    return clues, open_points


def without_sources(raw: str, ids: Collection[str]) -> str:
    """Return an edited slow note without the lines and sources that Pensieve wrote about `ids`."""
    from pensieve.formats import frontmatter, rewrite

    starts = tuple(start for name in ids for start in as_stored(_START, id=name))
    lines = [
        one for one in split_lines(raw) if not (_quotes(one, ids) or one.rstrip().endswith(starts))
    ]
    sources = frontmatter.read(frontmatter.split(normalise(raw)), "").values.get("sources")
    if not isinstance(sources, list):
        return "".join(lines)
    kept = [one for one in sources if not (isinstance(one, dict) and one.get("id") in ids)]
    return rewrite.update("".join(lines), {"sources": kept or None})


def named_notes(view: View, note: Note) -> list[Note]:
    """Return the notes that a slow note's clues and directions name, in order of mention."""
    named = (view.find(name) for name, _ in view.content(note).draws_on)
    return list(dict.fromkeys(other for other in named if other and other != note))


def _quotes(text: str, ids: Collection[str]) -> bool:
    """Whether a text ends as a clue from one of these notes."""
    clue = clue_lines.read(text.rstrip().rpartition("\n")[2])
    return clue is not None and clue.id in ids


def _labelled(content: Content) -> list[tuple[str, str, int]]:
    """Return each text of a slow note, with the label that it stands under and its line."""
    found = []
    label = ""
    for passage in content.passages:
        if heading := re.match(_LABEL, passage.heading):
            label = heading[1].lower()
        # Labels on consecutive lines are one paragraph to markdown.
        for text in re.split(r"\s(?=\*\*[^*]+(?:[:：]\*\*|\*\*[:：]))", passage.text):
            if match := re.match(_LABEL, text):
                label, text = match[1].lower(), text[match.end() :]
            if text and text not in as_stored(_NOTHING):
                found.append((label, text, passage.line))
    return found


def _fingerprint(text: str) -> str:
    """Return the hash of a slow note's file, apart from the line that records it."""
    return digest(re.sub(r"(?m)^content_hash:.*\n", "", text).strip())

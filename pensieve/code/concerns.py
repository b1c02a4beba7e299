"""Finding the rules and pitfalls about a file or symbol: the passages that name it."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from pensieve.bank.folder import INCLUDED
from pensieve.bank.note import ENTRY_TYPES, CodeRef, Note, Passage
from pensieve.code import declared
from pensieve.formats import roles
from pensieve.search.view import View
from pensieve.select import choose
from pensieve.select.hit import Hit
from pensieve.text import sentences
from pensieve.text.sentences import squash
from pensieve.text.terms import terms

MAXIM, DECISION, PITFALL, OTHER = KINDS = "maxim", "decision", "pitfall", "other"
_TROUBLE = (roles.PITFALL, roles.SYMPTOM, roles.CAUSE)
_NOT_IN_FORCE = (roles.REJECTED, roles.CONTEXT, roles.ASIDE, roles.HISTORY)
_ORDER = (
    r"(?i)(?:^|[,;:—] )\W*(?:please )?(?:never|always|avoid|do not|don['’]t|beware|be careful)\b"
    r"|不要|不得|禁止|切勿|务必"
)
_OBLIGATION = r"(?i)\b(?:must|mustn['’]t|ha(?:s|ve) to|should not|should never)\b|不能|必须"


_CANDIDATES = 60  # Passages in which a symbol, or a file with no extension, is looked for.
_SYMBOL_MAX_NOTES = 4  # A symbol that more notes than this name is everyday vocabulary.
_WHOLE_NOTE_PASSAGES = 4  # How many are shown of a note that is about the file as a whole.


def by_path(view: View, path: str, *, exact: bool = False) -> list[Hit]:
    """Return the passages about a file, rules first. Unless `exact`, `path` may be a suffix."""
    found = []
    for note in declared.notes_for(view, path):
        found += _as_a_whole(view, note)
    for note, names in _names_for(view, path, exact).items():
        found += _naming(view, note, [_as_a_path(name) for name in sorted(names)])
    return in_order(found)


def rules_for(view: View, path: str) -> list[Hit]:
    """Return the maxims whose `paths` cover a file. They hold in any project that has such a file."""
    maxims = (note for note in declared.notes_for(view, path) if note.type == MAXIM)
    return in_order(hit for note in maxims for hit in _as_a_whole(view, note))


def of_definition(view: View, path: str, symbol: str) -> list[Hit]:
    """Return the passages that cite a definition, and the rules for its whole file."""
    found = [c for note in declared.notes_for(view, path) for c in _as_a_whole(view, note)]
    wanted = _parts(symbol)
    for note, names in _names_for(view, path, exact=False).items():
        refs = (ref for ref in view.content(note).code_refs if ref.path in names and ref.symbol)
        cited = {ref.citation for ref in refs if _is_related(_parts(ref.symbol), wanted)}
        found += _naming(view, note, [rf"{re.escape(one)}(?![\w$]|\.\w)" for one in sorted(cited)])
    return in_order(found)


def _parts(symbol: str) -> list[str]:
    return re.findall(r"[\w$-]+", symbol)


def _is_related(one: list[str], other: list[str]) -> bool:
    """Whether two symbols may name one definition, or a class and a member of it."""
    short, long = sorted((one, other), key=len)
    return short in (long[: len(short)], long[-len(short) :])


def of_symbol(view: View, symbol: str) -> list[Hit]:
    pattern = rf"(?<![A-Za-z0-9_]){re.escape(symbol)}(?![A-Za-z0-9_])"
    found = [c for note in _holding(view, symbol) for c in _naming(view, note, [pattern])]
    return in_order(found) if len({one.note for one in found}) <= _SYMBOL_MAX_NOTES else []


def in_order(found: Iterable[Hit]) -> list[Hit]:
    """Sort the rules first. Drop duplicates, and an item whose whole list is present."""

    def order(hit: Hit) -> tuple[int, str, int]:
        note = hit.note
        return KINDS.index(hit.via), note.id, hit.passage.line

    by_passage: dict[tuple[Note, Passage], Hit] = {}
    for hit in sorted(found, key=order):
        by_passage.setdefault((hit.note, hit.passage), hit)
    by_note: dict[Note, list[str]] = {}
    for note, passage in by_passage:
        by_note.setdefault(note, []).append(squash(passage.text))

    def is_part_of_another(hit: Hit) -> bool:
        own = squash(hit.passage.text)
        return any(own != other and own in other for other in by_note[hit.note])

    kept = (hit for hit in by_passage.values() if not is_part_of_another(hit))
    return list({(hit.note, hit.passage.text): hit for hit in kept}.values())


def _names_for(view: View, path: str, exact: bool) -> dict[Note, set[str]]:
    """Return, by note, the paths that it cites for `path`, a parent folder or a file inside."""
    project, target = view.bank.project, PurePosixPath(path)

    def means(note: Note, ref: CodeRef, place: str) -> bool:
        if place.endswith(f"/{ref.path}"):
            if note.path.startswith(INCLUDED):  # A module's doc means the path in its own module.
                beside = PurePosixPath(note.path.removeprefix(INCLUDED)).parent / ref.path
                if (project / beside).exists():
                    return str(beside) == place
            return not (project / ref.path).exists()
        if ref.path.endswith(f"/{place}"):
            return not exact and not (project / place).exists()
        return ref.path == place

    cited = []
    for place in (target, *target.parents[:-1]):
        cited += [pair for pair in view.code_refs(place.name) if means(*pair, str(place))]
    if (project / path).is_dir():
        cited += [pair for pair in view.code_refs() if pair[1].path.startswith(f"{path}/")]
    names: dict[Note, set[str]] = {}
    for note, ref in cited:
        names.setdefault(note, set()).add(ref.path)
    for note in view.pinning(path):  # A pin knows the file's new name.
        names.setdefault(note, set()).update(
            p.path for p in view.content(note).pins if p.file == path
        )
    # `Makefile` and `.env` do not look like paths, so they are not among a note's citations.
    if not target.suffix and not re.fullmatch(r"[a-z]*", target.name):
        for note in _holding(view, target.name):
            names.setdefault(note, set()).add(target.name)
    # Nor does a folder's bare name, such as `vendor/`.
    for folder in (target, *target.parents[:-1]):
        is_meant = len(folder.parts) == 1 or not (project / folder.name).exists()
        if is_meant and (folder != target or (project / path).is_dir()):
            # The rules are looked up apart, or the notes that cite files in it could crowd them out.
            for note in (*_holding(view, folder.name, [MAXIM]), *_holding(view, folder.name)):
                names.setdefault(note, set()).add(f"{folder.name}/")
    return names


def _holding(view: View, name: str, types: Collection[str] = ENTRY_TYPES) -> list[Note]:
    places = view.matching(terms(name)[-1:], types, _CANDIDATES)
    return list(view.at_rows({row for row, _ in places}).values())


def _as_a_path(name: str) -> str:
    """Return a regex that matches the whole path, and not a part of a longer one."""
    written = re.escape(name).replace("/", r"[/\\]").replace(r"\ ", "(?: |%20)")
    return rf"(?a)(?<![\w/.-])(?:\.{{1,2}}/)*{written}(?![./-]?\w)"


def _naming(view: View, note: Note, patterns: Sequence[str]) -> Iterator[Hit]:
    def names(text: str) -> bool:
        return any(re.search(pattern, text) for pattern in patterns)

    passages = view.content(note).passages
    if names(note.title):
        yield from _as_a_whole(view, note, is_declared=False)
    for passage in passages:
        if any(map(names, passage.headings)):
            naming = "\n".join(sentences.split(passage.text))
            yield Hit.quoting(view, note, passage, _kind(note, passage, passages, naming))
            continue
        for item in choose.items(passage, view.content(note).body):
            if names(item.text):
                naming = "\n".join(filter(names, sentences.split(item.text)))
                yield Hit.quoting(view, note, item, _kind(note, item, passages, naming))
    # If a note's conclusion names the code, all the note's warnings apply to that code.
    if any(names(passage.text) for passage in _conclusions(note, passages)):
        yield from _warnings(view, note)


def _kind(note: Note, passage: Passage, passages: Sequence[Passage], naming: str) -> str:
    """Classify a passage as one of KINDS. `naming` is its sentences about the file, one a line."""
    if passage.role in _TROUBLE:
        return PITFALL
    if passage.role in _NOT_IN_FORCE:
        return OTHER
    if note.type in (MAXIM, DECISION):
        return note.type
    if passage.role == roles.DECISION:
        return DECISION
    is_a_remedy = passage.role == roles.PATH and note.type != "pipeline"
    if is_a_remedy and any(other.role in _TROUBLE for other in passages):
        return PITFALL
    if any(re.search(_ORDER, sentence) for sentence in naming.split("\n")):
        return PITFALL
    # A manual says what its reader's `package.json` must hold. A path with a folder is our own.
    is_ours = not note.id.startswith(INCLUDED) or re.search(r"`[\w.-]+/[\w./-]+`", naming)
    return PITFALL if is_ours and re.search(_OBLIGATION, naming) else OTHER


def _conclusions(note: Note, passages: Sequence[Passage]) -> list[Passage]:
    stated = [passage for passage in passages if passage.role in roles.CONCLUSIONS]
    if stated or note.type not in (MAXIM, DECISION):
        return stated
    return [passage for passage in passages[:1] if not passage.headings]


def _warnings(view: View, note: Note) -> list[Hit]:
    warnings = [one for one in view.content(note).passages if one.role == roles.PITFALL]
    return [Hit.quoting(view, note, one, PITFALL) for one in warnings[:_WHOLE_NOTE_PASSAGES]]


def _as_a_whole(view: View, note: Note, *, is_declared: bool = True) -> list[Hit]:
    """Return the conclusion, advice and warnings of a note that is about the file as a whole.

    With `paths:` it is declared to be a warning. If only its title names the file, a passage is
    what its own words make it.
    """
    passages = view.content(note).passages
    in_force = [passage for passage in passages if passage.role not in _NOT_IN_FORCE]
    gist = _conclusions(note, passages) or in_force[:1] or list(passages[:1])
    gist += [passage for passage in passages if passage.role == roles.PATH]

    def kind(passage: Passage) -> str:
        if note.type in (MAXIM, DECISION):
            return note.type
        if is_declared:
            return PITFALL
        return _kind(note, passage, passages, "\n".join(sentences.split(passage.text)))

    statements = [Hit.quoting(view, note, one, kind(one)) for one in gist[:_WHOLE_NOTE_PASSAGES]]
    return statements + _warnings(view, note)

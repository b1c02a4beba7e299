"""Finding the rules and pitfalls about a file or symbol: the passages that name it."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from pensieve.bank.folder import INCLUDED
from pensieve.bank.note import ENTRY_TYPES, CodeRef, Note
from pensieve.code import source_paths
from pensieve.formats import roles
from pensieve.search.ranking import choose
from pensieve.search.ranking.hit import PITFALL, Hit
from pensieve.search.view import View
from pensieve.sequences import grouped
from pensieve.text import sentences
from pensieve.text.sentences import squash
from pensieve.text.terms import terms

MAXIM, DECISION, OTHER = "maxim", "decision", "other"
KINDS = MAXIM, DECISION, PITFALL, OTHER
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


def by_path(view: View, path: str, *, symbol: str = "", exact: bool = False) -> list[Hit]:
    """Return the passages about a file, or about one `symbol` in it, rules first.

    A hit's `via` is one of KINDS. Unless `exact`, `path` may be only the end of the file's.
    """
    found = [hit for note in source_paths.notes_for(view, path) for hit in _as_a_whole(view, note)]
    for note, names in _names_for(view, path, exact).items():
        refs = view.content(note).code_refs
        if symbol:
            patterns = _as_citations(refs, names, symbol)
        else:
            patterns = [_as_a_path(name, refs) for name in sorted(names)]
        found += _naming(view, note, patterns)
    return in_order(found)


def maxims_for(view: View, path: str) -> list[Hit]:
    """Return the passages of the maxims whose `paths` cover a file."""
    maxims = (note for note in source_paths.notes_for(view, path) if note.type == MAXIM)
    return in_order(hit for note in maxims for hit in _as_a_whole(view, note))


def by_symbol(view: View, symbol: str) -> list[Hit]:
    """Return the passages that name a symbol, unless so many notes do that it is an everyday word."""
    pattern = rf"(?<![A-Za-z0-9_]){re.escape(symbol)}(?![A-Za-z0-9_])"
    found = [hit for note in _holding(view, symbol) for hit in _naming(view, note, [pattern])]
    return in_order(found) if len({hit.note for hit in found}) <= _SYMBOL_MAX_NOTES else []


def in_order(found: Iterable[Hit]) -> list[Hit]:
    """Sort the rules first. Drop duplicates, and an item whose whole list is present."""
    ordered = sorted(found, key=lambda hit: (KINDS.index(hit.via), hit.note.id, hit.line))
    hits = list(dict.fromkeys(ordered))
    by_note = grouped(hits, lambda hit: hit.note)
    texts = {note: [squash(hit.text) for hit in own] for note, own in by_note.items()}

    def is_part_of_another(hit: Hit) -> bool:
        own = squash(hit.text)
        return any(own != other and own in other for other in texts[hit.note])

    return list({(hit.note, hit.text): hit for hit in hits if not is_part_of_another(hit)}.values())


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


def _as_a_path(name: str, refs: Iterable[CodeRef]) -> str:
    """Return a regex that matches the whole path, and not a part of a longer one.

    Words in some scripts follow a path with no space, so only the note's own citations can tell
    that such words continue it.
    """

    def written(path: str) -> str:
        return re.escape(path).replace("/", r"[/\\]").replace(r"\ ", "(?: |%20)")

    longer = sorted({ref.path for ref in refs if ref.path.startswith(name)} - {name, f"{name}/"})
    starts_none = "".join(f"(?!{written(path)})" for path in longer)
    return rf"(?a)(?<![\w/.-])(?:\.{{1,2}}/)*{starts_none}{written(name)}(?![./-]?\w)"


def _as_citations(refs: Iterable[CodeRef], paths: Collection[str], symbol: str) -> list[str]:
    """Return a regex for each citation of this definition, of its class, or of a member of it."""

    def is_related(other: str) -> bool:
        short, long = sorted((re.findall(r"[\w$-]+", one) for one in (other, symbol)), key=len)
        return short in (long[: len(short)], long[-len(short) :])

    cited = {
        ref.citation for ref in refs if ref.path in paths and ref.symbol and is_related(ref.symbol)
    }
    return [rf"{re.escape(citation)}(?![\w$]|\.\w)" for citation in sorted(cited)]


def _naming(view: View, note: Note, patterns: Sequence[str]) -> Iterator[Hit]:
    """Yield those of a note's passages, or of their items, that are about what a pattern names."""

    def names(text: str) -> bool:
        return any(re.search(pattern, text) for pattern in patterns)

    passages = Hit.all_in(view, note)
    if names(note.title):
        yield from _as_a_whole(view, note, is_declared=False)
    for hit in passages:
        if any(map(names, hit.passage.headings)):
            yield hit._replace(via=_kind(hit, sentences.split(hit.text)))
            continue
        for item in choose.items(hit):
            if names(item.text):
                naming = list(filter(names, sentences.split(item.text)))
                yield item._replace(via=_kind(item, naming))
    # If a note's conclusion names the code, all the note's warnings apply to that code.
    if any(names(hit.text) for hit in _conclusions(note, passages)):
        yield from _warnings(passages)


def _kind(hit: Hit, naming: Sequence[str]) -> str:
    """Return which of KINDS a passage is. `naming` are its sentences about the code."""
    note, said = hit.note, "\n".join(naming)
    if hit.role in _TROUBLE:
        return PITFALL
    if hit.role in _NOT_IN_FORCE:
        return OTHER
    if note.type in (MAXIM, DECISION):
        return note.type
    if hit.role == roles.DECISION:
        return DECISION
    is_a_remedy = hit.role == roles.PATH and note.type != "pipeline"
    if is_a_remedy and any(other.role in _TROUBLE for other in hit.siblings()):
        return PITFALL
    if any(re.search(_ORDER, line) for line in said.split("\n")):
        return PITFALL
    # A manual says what its reader's `package.json` must hold. A path with a folder is our own.
    is_ours = not note.id.startswith(INCLUDED) or re.search(r"`[\w.-]+/[\w./-]+`", said)
    return PITFALL if is_ours and re.search(_OBLIGATION, said) else OTHER


def _conclusions(note: Note, passages: Sequence[Hit]) -> list[Hit]:
    stated = [hit for hit in passages if hit.role in roles.CONCLUSIONS]
    if stated or note.type not in (MAXIM, DECISION):
        return stated
    return [hit for hit in passages[:1] if not hit.passage.headings]


def _warnings(passages: Sequence[Hit]) -> list[Hit]:
    warnings = [hit._replace(via=PITFALL) for hit in passages if hit.role == roles.PITFALL]
    return warnings[:_WHOLE_NOTE_PASSAGES]


def _as_a_whole(view: View, note: Note, *, is_declared: bool = True) -> list[Hit]:
    """Return the conclusion, advice and warnings of a note that is about the file as a whole.

    With `paths:` it is declared to be a warning. If only its title names the file, a passage is
    what its own words make it.
    """
    passages = Hit.all_in(view, note)
    in_force = [hit for hit in passages if hit.role not in _NOT_IN_FORCE]
    gist = _conclusions(note, passages) or in_force[:1] or passages[:1]
    gist += [hit for hit in passages if hit.role == roles.PATH]

    def kind(hit: Hit) -> str:
        if note.type in (MAXIM, DECISION):
            return note.type
        return PITFALL if is_declared else _kind(hit, sentences.split(hit.text))

    leading = [hit._replace(via=kind(hit)) for hit in gist[:_WHOLE_NOTE_PASSAGES]]
    return leading + _warnings(passages)

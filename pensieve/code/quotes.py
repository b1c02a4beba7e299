"""Finding the words that a claim quotes from `code:PATH`, by their tokens, in any layout."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from pensieve.bank.files import Unreadable, digest
from pensieve.bank.folder import INCLUDED
from pensieve.bank.git import GitError
from pensieve.bank.note import CODE, Content, Note, Passage
from pensieve.code.lookup import code_of
from pensieve.code.parsed import Definition
from pensieve.formats.claims.cited_text import Citation, Claim
from pensieve.search.view import View

# Formatters add and drop commas and semicolons, so those are no tokens.
_TOKEN = r"[^\W\u2e80-\U0010ffff]+(?:\.\d\w*)*|[^\s,;]"
_NUMBER = re.compile(r"(?<![^\W\d])\d+")
_COMMENT_MARK = re.compile(r"(?<!\S)(?:#+|//+|/\*+)\s")
_ANY_COMMENT_MARK = re.compile(r"^\s*(?:--|[;%!])|(?<!\S)(?:#|//|/\*|--\s)")  # With no grammar.
# What follows the name in `a = `, `a: int = `, `a += ` or `a["b"] = `.
_SETS = r"(?:: ?[\w.]++)?(?:\[[^\]\n]{0,80}\])?\s*+[-+*/|&:?]{0,2}=(?![=>])"
_OPERATOR = re.compile(r"[ \t]*(?:[-+*%^]|<<|/(?![/*]))")
# A docstring, a block comment or a string, in a text whose quotation marks are all double.
_TEXT = re.compile(r'(?ms)""".*?"""|^[ \t]*/\*.*?\*/|"[^"\n]*"')
_MOST_CANDIDATES = 40  # Files that are read in search of one that was renamed.


def as_note(path: str) -> Note:
    """Return a stand-in for a source file, so that a hit can be on it."""
    return Note(CODE + path, INCLUDED + path, "code", path, (), "", "", "")


def path_of(citation_id: str) -> str:
    return citation_id.removeprefix(CODE)


def line_of(view: View, citation: Citation) -> int | None:
    path = path_of(citation.id)
    with suppress(Unreadable, GitError):
        return first_line(citation.quote, code_of(view).tree.text(path), path)
    return None


def with_comment_marks(view: View, claim: Claim) -> Claim:
    """Return the claim with each quote from a comment extended back to the comment's mark."""

    def extended(citation: Citation) -> Citation:
        if not citation.is_of_code or line_of(view, citation):
            return citation
        with suppress(Unreadable, GitError):
            text = code_of(view).tree.text(path_of(citation.id))
            for start, end in _places(citation.quote, text):
                if mark := _COMMENT_MARK.search(text, text.rfind("\n", 0, start) + 1, start):
                    return citation._replace(quote=text[mark.start() : end].strip())
        return citation

    return claim._replace(citations=tuple(map(extended, claim.citations)))


def quotable(view: View) -> set[str]:
    """Return the files that a committed model may quote: those that git tracks, except notes.

    A note is cited by its id, which puts it through the scope filter.
    """
    tree, bank = code_of(view).tree, view.bank
    notes = set(map(bank.project_path, view.files()))
    hidden = ("../", f"{bank.project_path('')}/")
    return {path for path in tree.tracked if not path.startswith(hidden) and path not in notes}


def as_sources(
    view: View, citations: Iterable[Citation], allowed: set[str] | None = None
) -> dict[str, Content]:
    """Return the quoted source files by citation id, as content for the citation check.

    Only the quoted words are watched, so a claim must take its numbers from them. It may take a
    name from anywhere in the file. `allowed` are the paths that may be cited; by default, all.
    """
    quotes: dict[str, list[str]] = defaultdict(list)
    for citation in citations:
        if citation.is_of_code:
            quotes[citation.id].append(citation.quote)
    allowed = quotable(view) if quotes and allowed is None else allowed or set()
    sources = {}
    for name, quoted in quotes.items():
        if (path := path_of(name)) in allowed:
            with suppress(Unreadable):
                sources[name] = _source(path, code_of(view).tree.text(path), quoted)
    return sources


def lines_around(view: View, citation: Citation) -> str:
    """Return the whole lines that a quote comes from, to be scanned for secrets."""
    text = code_of(view).tree.text(path_of(citation.id))
    first = line_of(view, citation) or 1
    return "\n".join(text.split("\n")[first - 1 : first + citation.quote.count("\n")])


def _source(path: str, text: str, quotes: list[str]) -> Content:
    passages = tuple(Passage(q, line) for q in quotes if (line := first_line(q, text, path)))
    return Content({"title": f"{path}\n{_NUMBER.sub(' ', text)}"}, "", passages)


def first_line(quote: str, text: str, path: str) -> int | None:
    """Return the first line on which the quote stands in a file's text, or None."""
    return next((_line_at(text, start) for start, _ in _standing(quote, text, path)), None)


def _standing(quote: str, text: str, path: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each place of a quote. In parsed code, no lookalike counts."""
    from pensieve.code.definitions import is_supported  # Most models quote no code.

    for start, end in _places(quote, text):
        if not (is_supported(path) and _is_lookalike(quote, text, start, end, _COMMENT_MARK)):
            yield start, end


def _is_lookalike(quote: str, text: str, start: int, end: int, mark: re.Pattern[str]) -> bool:
    """Whether the words are in a comment, or end in a number that starts a longer expression."""
    goes_on = quote.rstrip()[-1].isdigit() and _OPERATOR.match(text, end)
    return bool(goes_on or mark.search(_lead(text, start)))


def surroundings(view: View, path: str, quote: str) -> list[str]:
    """Describe each place of a quote, as in "code of Client.TIMEOUT, set (0, 0), 1".

    That is its kind, its definition, and how often what it sets is also set before and after it.
    """
    text = code_of(view).tree.text(path)

    def work_out() -> list[str]:
        from pensieve.code.definitions import is_supported, outline

        parsed = outline(path, text)
        defined = [one for one in map(parsed.find, parsed.names()) if isinstance(one, Definition)]
        texts = [match.span() for match in _TEXT.finditer(text.replace("'", '"'))]
        places = Counter[str]()
        whole_file = Definition("", "", ((1, _line_at(text, len(text))),))
        for start, end in _standing(quote, text, path):
            line = _line_at(text, start)
            around = (one for one in defined if one.contains(line, line))
            owner = max(around, key=lambda one: len(one.name), default=whole_file)
            kind = "text" if any(first < start < last for first, last in texts) else "code"
            if not is_supported(path) and _is_lookalike(quote, text, start, end, _ANY_COMMENT_MARK):
                kind = "lookalike"
            places[f"{kind} of {owner.name}, set {_other_settings(text, start, end, owner)}"] += 1
        return [f"{place}, {n}" for place, times in places.items() for n in range(1, times + 1)]

    return view.memo.remembered(f"surroundings {digest(path + quote + text)}", work_out)


def _other_settings(text: str, start: int, end: int, owner: Definition) -> tuple[int, int]:
    """Count where a definition sets the quoted variables before the quote, and after it."""
    names = "|".join(re.findall(rf"\b(\w++){_SETS}", text[start:end]))
    if not names:
        return 0, 0
    # A definition's later lines may also set it by a call, as in `a.update(b)`.
    before, after = 0, int(any(first > _line_at(text, end) for first, _ in owner.spans))
    for match in re.finditer(rf"\b(?:{names}){_SETS}", text):
        line, lead = _line_at(text, match.start()), _lead(text, match.start())
        if owner.contains(line, line) and not _COMMENT_MARK.search(lead):
            before += match.start() < start
            after += match.start() >= end
    return before, after


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _lead(text: str, offset: int) -> str:
    """Return the part of a line that comes before an offset."""
    return text[text.rfind("\n", 0, offset) + 1 : offset]


def _places(quote: str, text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each run of the text that has the quote's tokens."""
    wanted = re.findall(_TOKEN, quote.replace("'", '"'))
    found = list(re.finditer(_TOKEN, text.replace("'", '"')))
    tokens = [match[0] for match in found]
    for at, token in enumerate(tokens if wanted else ()):
        if token == wanted[0] and tokens[at : at + len(wanted)] == wanted:
            yield found[at].start(), found[at + len(wanted) - 1].end()


def files_with(view: View, citation: Citation) -> list[str]:
    """Return the quotable files that hold the quote, and have its file's extension."""
    tree, ending = code_of(view).tree, posixpath.splitext(citation.id)[1]
    word = max(re.findall(r"\w+", citation.quote), key=len, default="")
    paths = quotable(view).intersection(tree.containing(word)) if word else set()
    alike = sorted(path for path in paths if path.endswith(ending))[:_MOST_CANDIDATES]
    return [path for path in alike if first_line(citation.quote, tree.text(path), path)]

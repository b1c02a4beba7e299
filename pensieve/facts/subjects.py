"""Whether a fact is about someone or something other than what was asked about."""

import re
from collections.abc import Collection, Iterator

from pensieve.text import changes
from pensieve.text.question import Question
from pensieve.text.terms import content_terms, is_stop_word, is_unspaced, terms

_POSSESSIVES = (
    # "Alice's sister lives…", "Alice's business partner is…"
    r"(?P<owner>\w+)['’]s (?P<owned>(?:\w+ ){1,3}(?=(?:is|are)\b)|\w+)",
    r"(?P<owner>\w{1,20}?) ?的(?P<owned>\w{2,6}?(?=是)|\w\w)",
    r"^(?:The|An?) (?P<owned>\w+) of (?P<owner>[A-Z]\w+)",
    r"(?P<owner>\w+) has an? (?P<owned>(?:\w+ ){1,2})who\b",
)
_LONGEST_CHINESE_NAME = 4


def is_about_a_possession(question: Question, text: str) -> bool:
    """Whether the question names an owner in `text`, but not what is owned.

    "Alice's landlord lives in Rome" does not say where Alice lives.
    """
    asked = question.stems
    for match in _possessives(text):
        names_the_owner = not asked.isdisjoint(content_terms(match["owner"]))
        if names_the_owner and asked.isdisjoint(content_terms(match["owned"])):
            return True
    return False


def has_another_owner(mentioned: Collection[str], text: str, tags: Collection[str]) -> bool:
    """Whether `text` opens with a named owner, or one of its tags, that is not `mentioned`.

    "Acme's limit is 800" does not correct the limit that holds for everyone.
    """
    subject = next(content_terms(text), "")
    match = _opening_possessive(text)
    is_named = match is not None and match.start("owner") == 0 and text[0].isupper()
    return (is_named or subject in terms(" ".join(tags))) and subject not in mentioned


def swapped_subject(one: str, other: str) -> str:
    """Return the word that names the subject of `one`, if `other` has another there, or else "".

    That is "4411" for "Ticket 4411 is open" and "Ticket 4412 is closed".
    """
    mine, theirs = changes.wording(one).tokens, changes.wording(other).tokens
    at = changes.shared_start(mine, theirs)
    if not changes.shared_start(mine[at + 1 :], theirs[at + 1 :]):
        return ""
    are_names = all(word[0].isupper() or word[0].isdigit() for word in (mine[at], theirs[at]))
    in_opening_name = all(word[0].isupper() for word in mine[1:at])
    follows_the_article = at == 1 and mine[0].casefold() == "the"
    if is_stop_word(mine[at]) or is_stop_word(theirs[at]):
        return ""
    return mine[at] if (are_names and in_opening_name) or follows_the_article else ""


def _possessives(text: str) -> Iterator[re.Match[str]]:
    for pattern in _POSSESSIVES:
        yield from re.finditer(pattern, text)


def _opening_possessive(text: str) -> re.Match[str] | None:
    """Return the possessive that opens `text`. A long Chinese run is a clause, not an owner."""
    for match in _possessives(text):
        owner = match["owner"]
        if match.start() == 0 and (not is_unspaced(owner) or len(owner) <= _LONGEST_CHINESE_NAME):
            return match
    return None

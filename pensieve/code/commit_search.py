"""Finding the commits whose messages match a question. Nothing is stored."""

from pensieve.bank import git
from pensieve.bank.folder import Bank
from pensieve.record import Record
from pensieve.select import weights
from pensieve.text.escape import one_line
from pensieve.text.question import Question
from pensieve.text.secrets import find_secret
from pensieve.text.terms import terms

_SECONDS = 0.25  # In a long history, git gets through only the newest commits.
_CANDIDATES = 150
_SOUGHT_WORDS = 3
_MESSAGE_CHARS = 600  # A long message, such as that of a squashed branch, has any few words.


class FoundCommit(Record):
    commit: str
    date: str
    subject: str


def matching(bank: Bank, question: Question) -> list[FoundCommit]:
    """The few commits that cover most of the question, best first. None if git cannot answer."""
    scored = []
    for commit, date, subject, body in _mentioning(bank, question):
        held = set(terms(f"{subject} {body[:_MESSAGE_CHARS]}"))
        coverage = question.coverage(held)
        is_good = coverage >= weights.COMMIT_MIN_COVERAGE and question.words_held(held) > 1
        if is_good and not find_secret(subject):
            score = coverage + question.coverage(set(terms(subject)))
            scored.append((score, FoundCommit(commit, date, one_line(subject))))
    scored.sort(key=lambda entry: entry[0], reverse=True)
    return [commit for _, commit in scored[: weights.MAX_COMMITS]]


def _mentioning(bank: Bank, question: Question) -> list[tuple[str, ...]]:
    """The newest commits with any of the question's rarest words: hash, date, subject and body."""
    rarest = sorted(question.key_terms, key=lambda term: -term.weight)[:_SOUGHT_WORDS]
    # A stem may end in a letter that the word lacks, as "retri" does.
    sought = (t.stem if t.stem in t.word.lower() else t.stem[:-1] or t.word for t in rarest)
    command = [
        "log",
        "-z",
        "--no-merges",
        "--encoding=UTF-8",
        f"--max-count={_CANDIDATES}",
        "-i",
        "-F",
    ]
    command += ["--format=%h%x00%as%x00%s%x00%b", *(f"--grep={word}" for word in sought)]
    try:
        printed = git.run(bank.top, *command, "HEAD", "--", seconds=_SECONDS)
    except git.GitError:
        return []
    return list(zip(*[iter(printed.decode("utf-8", "replace").split("\0"))] * 4, strict=False))

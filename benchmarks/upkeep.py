"""What consolidation costs, and the refreshes that `relevant` saves: python -m benchmarks.upkeep"""

import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.corpus import Corpus
from benchmarks.speed import timed
from pensieve import Pensieve

_FORMS = (
    "{} prefers {} for {}.",
    "{} now prefers {} for {}.",
    "{} lives in {} {}.",
    "{} finished the {} {}.",
)
_NOTES, _MODELS, _EDITS = 200, 10, 200
_BANK, _ROUNDS = 5_000, 15


def invented_fact(corpus: Corpus, month: int) -> dict[str, object]:
    """Ten people whatever the count, so that each tag set grows with it."""
    person = corpus.random.choice(corpus.vocabulary[:10])
    text = corpus.random.choice(_FORMS).format(person.title(), *corpus.words(2))
    return {"text": text, "tags": [f"user:{person}"], "at": f"2026-{month:02}-01"}


def bank_of(count: int, corpus: Corpus, folder: Path) -> Pensieve:
    pensieve = Pensieve.init(folder)
    pensieve.retain_many(invented_fact(corpus, 1 + at * 12 // count) for at in range(count))
    return pensieve


def consolidation(count: int, folder: Path) -> float:
    pensieve = bank_of(count, Corpus(), folder)
    seconds = timed(lambda: pensieve.consolidate(engine="extractive"))
    print(f"  {count:,} facts: {seconds:.2f} s")
    return seconds


def one_more_fact(folder: Path) -> None:
    """Consolidating one new fact against a warm `recall`. They take turns, to share any noise."""
    corpus = Corpus()
    pensieve = bank_of(_BANK, corpus, folder)
    pensieve.consolidate(engine="extractive")
    query = " ".join(corpus.words(2))

    def compare(name: str, recall: Callable[[], object], fold: Callable[[], object]) -> None:
        recalls, folds = [], []
        for _ in range(_ROUNDS):
            recall()
            recalls.append(timed(recall))
            pensieve.retain_many([invented_fact(corpus, 12)])
            folds.append(timed(fold))
        reading, folding = statistics.median(recalls) * 1000, statistics.median(folds) * 1000
        print(f"  {name}: {folding:.0f} ms, recall {reading:.0f} ms: {folding / reading:.1f}×")

    def command(*arguments: str) -> Callable[[], object]:
        line = [sys.executable, "-m", "pensieve", "--dir", str(folder), *arguments]
        return partial(subprocess.run, line, check=True, capture_output=True)

    compare("commands", command("recall", query), command("consolidate", "--engine", "extractive"))
    recall = partial(pensieve.recall, query)
    compare("in Python", recall, partial(pensieve.consolidate, engine="extractive"))


def replay(rule: str, folder: Path) -> int:
    """How many refreshes the same seeded edits take, if what is stale is refreshed after each."""
    corpus, pensieve = Corpus(), Pensieve.init(folder)
    notes = corpus.write(folder, _NOTES)
    subjects = [subject for _, subject in notes]
    for number, subject in enumerate(subjects[:_MODELS]):
        query = f"What is the {' '.join(subject)}?"
        pensieve.models.create(f"m{number}", query, stale_when=rule, wait=True, engine="extractive")
    tally = Counter[str]()
    for number in range(_EDITS):
        before = pensieve.models.list()
        action = corpus.random.choice(["edit"] * 6 + ["add"] * 3 + ["delete"])
        at = corpus.random.randrange(len(notes))
        path, subject = notes[at]
        if action == "add":  # On a subject that the bank has, so that some do concern a model.
            path, subject = folder / f"decisions/added-{number}.md", corpus.random.choice(subjects)
            path.write_text(corpus.note(subject))
            notes.append((path, subject))
        elif action == "edit" and number % 2:  # Its summary, which is what a model quotes.
            path.write_text(path.read_text().replace(" is ", " is now ", 1))
        elif action == "edit":
            path.write_text(f"{path.read_text()}\n{corpus.sentence(subject)}\n")
        else:
            notes.pop(at)[0].unlink()
        touched = path.relative_to(folder).as_posix().removesuffix(".md").removesuffix("/content")
        stale = {model.id for model in pensieve.models.list() if model.state != "fresh"}
        text = path.read_text() if path.exists() else ""
        quoting = ((model.id, source) for model in before for source in model.sources)
        affected = {name for name, one in quoting if one.id == touched and one.quote not in text}
        tally.update({"cited": len(affected), "missed": len(affected - stale)})
        done = pensieve.models.refresh(stale=True, wait=True, engine="extractive")
        tally.update(operation.status for operation in done)
    print(f"  {rule}: {tally['done']} refreshes, {tally['failed']} with no evidence left; ", end="")
    print(f"{tally['cited']} changes to quoted words, {tally['missed']} missed")
    return tally["done"]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        print("Consolidation")
        small, large = (
            consolidation(count, Path(scratch, str(count))) for count in (1_000, 10_000)
        )
        print(f"  ratio: {large / small:.1f}×")
        print(f"One new fact among {_BANK:,}, median of {_ROUNDS}")
        one_more_fact(Path(scratch, "one-more"))
        print(f"{_EDITS} edits to {_NOTES} notes, with {_MODELS} untagged models")
        relevant, anything = (replay(rule, Path(scratch, rule)) for rule in ("relevant", "any"))
        print(f"  ratio: {anything / relevant:.0f}× fewer")


if __name__ == "__main__":
    main()

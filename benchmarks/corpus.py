"""Seeded synthetic banks: notes of about 300 words in the usual folders, with words of Zipf frequency."""

import random
from itertools import accumulate
from pathlib import Path

_SYLLABLES = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
_GRAMMAR = ["the", "a", "of", "to", "is", "when", "and", "with", "for", "in"]
_FOLDERS = ["knowledge"] * 5 + ["decisions"] * 3 + ["maxims", "pipelines"]


class Corpus:
    def __init__(self, seed: int = 1) -> None:
        self.random = random.Random(seed)
        made = (
            "".join(self.random.choices(_SYLLABLES, k=self.random.randint(2, 3))) + "n"
            for _ in range(30_000)
        )
        self.vocabulary = list(dict.fromkeys(made))
        self._weights = list(accumulate(1 / (rank + 10) for rank in range(len(self.vocabulary))))

    def words(self, count: int) -> list[str]:
        return self.random.choices(self.vocabulary, cum_weights=self._weights, k=count)

    def sentence(self, subject: list[str]) -> str:
        words = [*self.words(8), self.random.choice(subject), *self.random.choices(_GRAMMAR, k=5)]
        self.random.shuffle(words)
        return " ".join(words).capitalize() + "."

    def note(self, subject: list[str], link: str = "none") -> str:
        def paragraph(sentences: int) -> str:
            return " ".join(self.sentence(subject) for _ in range(sentences))

        title = " ".join(subject)
        return (
            f"---\ntitle: {title}\ncreated: 2026-{self.random.randint(1, 12):02}-10\n"
            f"tags: [{self.words(1)[0]}]\n---\n\n"
            f"# {title}\n\n## Summary\n\nThe {title} is {' '.join(self.words(6))}.\n\n"
            f"## Content\n\n{paragraph(5)}\n\n{paragraph(5)}\n\n{paragraph(4)}\n\n"
            f"## Pitfalls\n\n- {paragraph(2)}\n- {paragraph(1)}\n\n## Fix\n\n{paragraph(3)}\n\n- Related: [[{link}]]\n"
        )

    def write(self, root: Path, count: int) -> list[tuple[Path, list[str]]]:
        """Write a bank, and return each note's path with its subject."""
        notes = []
        for number in range(count):
            subject, folder = (
                self.random.sample(self.vocabulary[200:6000], 3),
                _FOLDERS[number % len(_FOLDERS)],
            )
            path = (
                root
                / folder
                / (f"note-{number}/content.md" if folder == "knowledge" else f"note-{number}.md")
            )
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(
                self.note(subject, f"note-{self.random.randrange(count)}"), encoding="utf-8"
            )
            notes.append((path, subject))
        return notes

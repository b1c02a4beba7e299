"""Seeded runs of random commands, under two tags and with an ignored folder, on real git branches.

Every note and every question has a marker word of its own, so that each can be traced.
"""

import random
import re
from contextlib import suppress

import pytest

from pensieve import InputError, WorkError
from tests.support import LONG, as_text

TAGS = ("acme", "beta")
SUBJECTS = ("anvil", "bobbin", "crucible", "dowel")
SHARED, PRIVATE = "shared", "private"
MARKER = r"zq\d{3}x"


class Run:
    def __init__(self, project, chance):
        self.project, self.chance = project, chance
        self.owners = {}  # A tag, SHARED or PRIVATE, by marker.
        self.notes = {}  # The id of each note that can be forgotten, by marker.
        self.forgotten = set()

    def marker(self, owner):
        word = f"zq{len(self.owners):03}x"
        self.owners[word] = owner
        return word

    def scoped(self):
        tag = self.chance.choice(TAGS)
        return tag, self.project.api.scoped([tag])

    def question(self):
        return f"Where is the {self.chance.choice(SUBJECTS)} stored?"

    def statement(self, word):
        subject = self.chance.choice(SUBJECTS)
        return subject, f"The {subject} is stored in {word}."

    def write_fact(self):
        tag, api = self.scoped()
        word = self.marker(tag)
        older = [note.id for note in api.notes.list(["world"]) if note.tags == [tag]]
        replaces = self.chance.sample(older, min(len(older), self.chance.randint(0, 1)))
        self.notes[word] = api.retain(self.statement(word)[1], replaces=replaces).id

    def write_entry(self):
        tag, api = self.chance.choice([self.scoped(), (SHARED, self.project.api)])
        word = self.marker(tag)
        subject, text = self.statement(word)
        self.notes[word] = api.notes.add("knowledge", f"The {subject} in {word}", text).id

    def write_privately(self):
        word = self.marker(PRIVATE)
        subject, text = self.statement(word)
        if self.chance.random() < 0.5:
            self.project.note(f"private/{word}", f"# The {subject}\n\n## Summary\n\n{text}")
        else:
            self.project.note(f"private/{word}", text, type="world", at="2026-01-01")
        self.notes[word] = f"private/{word}"

    def learn(self):
        self.scoped()[1].ask(self.question(), remember=True)

    def learn_in_own_words(self):
        tag, api = self.scoped()
        api.ask(self.question().replace("?", f" on {self.marker(tag)} days?"), remember=True)

    def mark_wrong(self):
        with suppress(InputError):  # There may be no answer to mark.
            self.scoped()[1].ask(self.question(), wrong=True)

    def consolidate(self):
        self.project.api.consolidate(wait=True)

    def refresh(self):
        api = self.chance.choice([self.scoped()[1], self.project.api])
        api.models.create(f"m{self.chance.getrandbits(32)}", self.question(), wait=True)

    def refresh_stale(self):
        self.project.api.models.refresh(stale=True, wait=True)

    def forget(self):
        present = {note.id for note in self.project.api.notes.list(["world", "knowledge"])}
        if words := [word for word, name in self.notes.items() if name in present]:
            word = self.chance.choice(words)
            self.project.api.forget(self.notes.pop(word))
            self.forgotten.add(word)
            assert word not in self.markers(self.project.root.rglob("*"))

    def merge(self):
        """Only one side rewrites what exists. Two refreshes of one model may rightly conflict."""
        project = self.project
        project.commit()
        project.git("checkout", "-qB", "side")
        self.do(self.ADDING, 3)
        project.commit()
        project.git("checkout", "-q", "main")
        self.do([*self.ADDING, *self.REWRITING], 3)
        project.commit()
        project.git("merge", "--no-edit", "side")
        assert not self.forgotten & self.served(project.api)
        project.api.doctor(fix=True)

    ADDING = (write_fact, write_entry, learn, learn, learn_in_own_words, mark_wrong, refresh)
    REWRITING = (consolidate, refresh_stale, forget, forget)

    def do(self, commands, times):
        for _ in range(times):
            self.chance.choice(commands)(self)

    def markers(self, paths):
        texts = (
            f"{path} {path.read_bytes().decode('latin-1')}" for path in paths if path.is_file()
        )
        return set(re.findall(MARKER, " ".join(texts)))

    def served(self, api):
        seen = [api.recall("stored", 100), api.routes.list(), api.routes.wrong()]
        seen += [
            api.ask(f"Where is the {name} stored?", learn=False).briefing.known for name in SUBJECTS
        ]
        seen += [api.check(), api.graph(), api.status(), api.doctor(), api.review()]
        derived = api.notes.list(["slow", "observation", "mental_model"])
        seen += [api.notes.show(note.id) for note in derived]
        for model in api.models.list():
            seen += [model, api.models.history(model.id)]
            with suppress(WorkError):
                seen.append(api.models.plan(model.id, force=True))
        return set(re.findall(MARKER, as_text(seen)))

    def check(self):
        for tag in TAGS:
            owners = {self.owners[word] for word in self.served(self.project.api.scoped([tag]))}
            assert owners <= {tag, SHARED, PRIVATE}
        names = self.project.git("ls-files", "-co", "--exclude-standard").stdout.splitlines()
        tracked = self.markers(self.project.path / name for name in names)
        assert PRIVATE not in {self.owners[word] for word in tracked}
        assert not self.forgotten & self.markers(self.project.root.rglob("*"))


# In seeds 15 and 16, one branch learns a route to a note that the other forgets.
# In seed 35, it writes a model that quotes the note through an observation.
@pytest.mark.parametrize("seed", range(60) if LONG else [*range(6), 15, 16, 35])
def test_a_marker_stays_where_it_belongs(project, seed):
    project.code(".gitignore", "private/\n")
    project.run("init")
    project.commit()
    run = Run(project, random.Random(seed))
    run.do([Run.write_fact, Run.write_entry, Run.write_privately], 4)
    for _ in range(4):
        run.do([*Run.ADDING, *Run.REWRITING, Run.write_privately], 6)
        run.merge()
        run.check()
    assert run.served(project.api)

"""Finding where a new statement belongs: with those that it repeats or replaces, or by itself."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator

from pensieve.bank.note import Note
from pensieve.facts import changes
from pensieve.facts.statements import Statement

# These bounds keep the work linear in the number of facts.
_RECENT, _TERMS, _COMPARED = 4, 12, 24


class Topic:
    """Statements that go into one observation."""

    def __init__(
        self, statements: list[Statement], observations: list[Note], *, by_llm: bool = False
    ) -> None:
        self.statements = statements
        self.observations = observations  # Those that it continues.
        self.by_llm = by_llm  # An LLM tied some of it together.
        self.is_changed = False
        self.merged_into: Topic | None = None

    @property
    def home(self) -> "Topic":
        return self.merged_into.home if self.merged_into else self


class Topics:
    """Those of one tag set."""

    def __init__(self, tags: tuple[str, ...]) -> None:
        self.tags = tags
        self._all: list[Topic] = []
        self._by_name: dict[str, list[Topic]] = defaultdict(list)  # By fact id or statement key.
        self._recent: dict[object, deque[Topic]] = defaultdict(lambda: deque(maxlen=_RECENT))

    def changed(self) -> list[Topic]:
        return [topic for topic in self._all if topic.is_changed and not topic.merged_into]

    def add(self, topic: Topic) -> None:
        self._all.append(topic)
        for statement in topic.statements:
            self._file(statement, topic)

    def homes(self, statement: Statement) -> list[Topic]:
        """The topics that a statement belongs with."""
        names = [*statement.ties, _ending(statement.source)]
        found = [topic.home for name in names for topic in self._by_name.get(name, ())]
        recent = (topic for key in _keys(statement) for topic in self._recent.get(key, ()))
        near = list(dict.fromkeys(topic.home for topic in recent))
        repeated = [topic for topic in near if _holds(topic, statement, changes.repeats)]
        changed = [topic for topic in near if _holds(topic, statement, changes.replaces)]
        if repeated or len(changed) == 1:  # With two that it may replace, it could mean either.
            found.append((repeated or changed)[0])
        return list(dict.fromkeys(found))

    def place(self, statement: Statement, homes: list[Topic], *, by_llm: bool) -> None:
        """Put a statement in the first of its homes, which takes in the others."""
        if not homes:
            homes = [Topic([], [])]
            self._all += homes
        home, *others = homes
        for other in others:
            home.statements += other.statements
            home.observations += other.observations
            home.by_llm |= other.by_llm
            other.merged_into = home
        home.statements.append(statement)
        home.is_changed = True
        home.by_llm |= by_llm
        self._file(statement, home)

    def _file(self, statement: Statement, topic: Topic) -> None:
        for name in (statement.source, statement.key, *map(_ending, statement.replaces)):
            self._by_name[name].append(topic)
        for key in _keys(statement):
            if topic not in self._recent[key]:
                self._recent[key].append(topic)


def _ending(name: str) -> str:
    """What a topic is filed under if one of its statements replaces that fact."""
    return f"ends {name}"


def _keys(statement: Statement) -> Iterator[object]:
    wording = changes.wording(statement.text)
    yield wording.key
    for term in (*wording.terms[1:_TERMS], *sorted(wording.former)):
        yield wording.terms[:1], term


def _holds(topic: Topic, new: Statement, relation: Callable[[str, str], bool]) -> bool:
    """Whether `new` and one of the topic's statements have that relation, later to earlier."""
    for other in topic.statements[-_COMPARED:]:
        earlier, later = sorted((other, new), key=lambda statement: statement.order)
        if relation(later.text, earlier.text):
            return True
    return False

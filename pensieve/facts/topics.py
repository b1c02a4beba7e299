"""Grouping statements that repeat or replace each other into topics."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator

from pensieve.bank.note import Note
from pensieve.facts.statements import Statement
from pensieve.text import changes

# These bounds keep the work linear in the number of facts.
_RECENT, _TERMS, _COMPARED = 4, 12, 24


class Topic:
    """Statements that go into one observation."""

    def __init__(self, statements: list[Statement], observations: list[Note]) -> None:
        self.statements = statements
        self.observations = observations  # The existing observations that it updates.
        self.is_changed = False
        self.merged_into: Topic | None = None

    @property
    def home(self) -> "Topic":
        """The topic that this one has been merged into, or itself."""
        return self.merged_into.home if self.merged_into else self


class Topics:
    """The topics of one set of tags, indexed to find where a new statement belongs."""

    def __init__(self, tags: tuple[str, ...]) -> None:
        self.tags = tags
        self._all: list[Topic] = []
        self._by_name: dict[str, list[Topic]] = defaultdict(list)  # By fact id or statement name.
        self._recent: dict[object, deque[Topic]] = defaultdict(lambda: deque(maxlen=_RECENT))

    def changed(self) -> list[Topic]:
        return [topic for topic in self._all if topic.is_changed and not topic.merged_into]

    def add(self, topic: Topic) -> None:
        self._all.append(topic)
        for statement in topic.statements:
            self._index(statement, topic)

    def homes(self, statement: Statement) -> list[Topic]:
        """Return the topics that a statement is linked to, repeats or replaces."""
        names = [*statement.ties, _tied_to(statement.source), _tied_to(statement.name)]
        found = [topic.home for name in names for topic in self._by_name.get(name, ())]
        recent = (topic for key in _keys(statement) for topic in self._recent.get(key, ()))
        near = list(dict.fromkeys(topic.home for topic in recent))
        repeated = [topic for topic in near if _has_relation(topic, statement, changes.repeats)]
        changed = [topic for topic in near if _has_relation(topic, statement, changes.replaces)]
        if repeated or len(changed) == 1:  # If it could replace two topics, it replaces neither.
            found.append((repeated or changed)[0])
        return list(dict.fromkeys(found))

    def place(self, statement: Statement, homes: list[Topic]) -> None:
        """Add a statement to the first of `homes` and merge the rest into it, or start a topic."""
        if not homes:
            homes = [Topic([], [])]
            self._all += homes
        home, *others = homes
        for other in others:
            home.statements += other.statements
            home.observations += other.observations
            other.merged_into = home
        home.statements.append(statement)
        home.is_changed = True
        self._index(statement, home)

    def _index(self, statement: Statement, topic: Topic) -> None:
        for name in (statement.source, statement.name, *map(_tied_to, statement.ties)):
            self._by_name[name].append(topic)
        for key in _keys(statement):
            if topic not in self._recent[key]:
                self._recent[key].append(topic)


def _tied_to(name: str) -> str:
    """Return the index key for topics with a statement that repeats or replaces `name`."""
    return f"tied to {name}"


def _keys(statement: Statement) -> Iterator[object]:
    """Yield keys to find similar statements: the wording, and the first term with each other."""
    wording = changes.wording(statement.text)
    yield wording.key
    for term in (*wording.terms[1:_TERMS], *sorted(wording.former)):
        yield wording.terms[:1], term


def _has_relation(topic: Topic, new: Statement, relation: Callable[[str, str], bool]) -> bool:
    """Whether `relation(later, earlier)` holds between `new` and a recent statement of the topic."""
    for other in topic.statements[-_COMPARED:]:
        earlier, later = sorted((other, new), key=lambda statement: statement.order)
        if relation(later.text, earlier.text):
            return True
    return False

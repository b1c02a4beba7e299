"""The page's first screen: the contents, as an agent is given them."""

import re

from pensieve.answer.contents import lines, listing
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.secrets import masked

_CUT_TOKEN = r"[!-~]{20,}(?=…)"  # The start of a credential would not be recognised as one.


class ShownLine(Record):
    section: str
    text: str
    id: str
    mark: str | None


class ShownTopic(Record):
    name: str
    ids: list[str]


class ShownContents(Record):
    lines: list[ShownLine]
    unlisted: int
    topics: list[ShownTopic]  # Each with all its notes, listed or not.


def describe(view: View) -> ShownContents:
    """Return the first page of a view's contents, and the notes of each topic that it names."""
    found = listing.contents([view])
    shown = [
        ShownLine(item.section, masked(re.sub(_CUT_TOKEN, "", item.text)), item.id, item.mark)
        for item in found.items
    ]
    by_topic = listing.by_topic(list(filter(lines.is_served, listing.ordered([view]))))
    topics = [
        ShownTopic(topic.name, [line.id for line in by_topic[topic.name]]) for topic in found.topics
    ]
    return ShownContents(shown, found.unlisted, topics)

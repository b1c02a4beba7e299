"""The records and patterns that the frontmatter readers share."""

import re
from typing import Any

from pensieve.bank.files import split_lines
from pensieve.record import Record

MAX_DEPTH = 100
# A `key: value` line. Its groups are the indent, the key and the value.
KEY = re.compile(r"""([ \t]*+)["']?([^\W\d](?: *+[\w-])*+) *+["']?[ \t]*+[:：](.*)""", re.DOTALL)
TOML = "+++"


class Parts(Record):
    """A file split around its frontmatter. With no frontmatter, all of it is `body`."""

    opening: str
    header: str
    closing: str
    body: str

    def joined(self) -> str:
        return self.opening + self.header + self.closing + self.body

    @property
    def body_line(self) -> int:
        return (self.opening + self.header + self.closing).count("\n") + 1

    @property
    def unclosed(self) -> bool:
        return bool(self.opening and not self.closing)

    @property
    def is_toml(self) -> bool:
        return self.opening.rstrip().endswith(TOML)

    @property
    def margin(self) -> str:
        """The indentation of the top-level keys, which YAML allows to be any."""
        keys = (KEY.match(line) for line in split_lines(self.header))
        return min((key[1] for key in keys if key), key=len, default="")


class Header(Record):
    values: dict[str, Any]  # Keys in lower case.
    error: str = ""  # Why YAML refused it, in which case it was read line by line.
    error_line: int = 0

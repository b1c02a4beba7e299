"""What a front end needs in order to show results: escaping, markdown, and the standard wordings."""

from pensieve.bank.config import ENGINES
from pensieve.bank.folder import Listener
from pensieve.bank.meanings import wording_of
from pensieve.bank.note import BETWEEN_HEADINGS, TITLE_CHARS
from pensieve.models.states import describe
from pensieve.text.escape import bullet, fenced, one_line, opens_a_block, printable, table
from pensieve.text.phrases import say as in_language
from pensieve.text.sentences import count, shorten

__all__ = [
    "BETWEEN_HEADINGS", "ENGINES", "TITLE_CHARS", "Listener", "bullet", "count", "describe",
    "fenced", "in_language", "one_line", "opens_a_block", "printable", "shorten", "table",
    "wording_of",
]  # fmt: skip

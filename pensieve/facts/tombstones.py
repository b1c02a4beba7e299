"""Which facts were forgotten, so that an import can tell. A line is a hash, and holds no words."""

from collections.abc import Collection

from pensieve.bank import attributes, files
from pensieve.bank.folder import Bank

FILE = "forgotten.txt"


def load(bank: Bank) -> set[str]:
    return set(bank.read(FILE).text.split())


def add(bank: Bank, keys: Collection[str]) -> None:
    """The caller holds the write lock."""
    stored = bank.read(FILE)
    if new := sorted(set(keys) - set(stored.text.split())):
        bank.write(FILE, stored.encode(files.with_lines(stored.raw, new)))
        attributes.keep_both_sides(bank, FILE)

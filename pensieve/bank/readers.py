"""The projects that have read the personal bank. Their `.state/` may name its notes."""

import os
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from pensieve.bank import layer_list
from pensieve.bank.folder import Bank

_FOLDER = "readers"  # In the personal bank's `.state/`. Each file there holds one path.


def add(personal: Bank, reader: Bank) -> None:
    """Record that a project reads the personal bank."""
    place = os.fsencode(reader.state_folder)
    name = f"{_FOLDER}/{crc32(place):08x}"
    if not os.path.exists(personal.state_folder / name):
        with suppress(OSError):
            personal.state(name).write_bytes(place)


def state_folders(bank: Bank) -> list[Path]:
    """Return the `.state/` of each project that has read a bank, if that is the personal one."""
    records = list((bank.state_folder / _FOLDER).glob("*"))
    if not records or bank.root != layer_list.personal_root().resolve():  # A clone is not trusted.
        return []
    folders = (Path(os.fsdecode(record.read_bytes())) for record in records)
    return [folder for folder in folders if folder.is_absolute()]

"""Reading text as people save it, and writing it so that a crash leaves the old file or the new one."""

import codecs
import os
import stat
import time
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pensieve.errors import InputError, WorkError
from pensieve.record import Record

MAX_NOTE_BYTES = 2 * 1024 * 1024
_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Unreadable(InputError):
    """One file cannot be used. The rest of the bank can."""

    def __init__(self, name: object, reason: str, line: int = 0) -> None:
        super().__init__(f"{name}{f':{line}' if line else ''}: {reason}")
        self.reason = reason
        self.line = line


class TextFile(Record):
    """A file's exact text, with what is needed to write it back the way it was saved."""

    raw: str = ""
    encoding: str = "utf-8"
    mark: bytes = b""

    @property
    def text(self) -> str:
        return normalise(self.raw)

    def encode(self, raw: str) -> bytes:
        return self.mark + raw.encode(self.encoding, "replace")


def normalise(text: str) -> str:
    """Text with one line-end style and one Unicode form: what every hash is taken of."""
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))


def digest(text: str, length: int = 16) -> str:
    from hashlib import sha256

    return sha256(normalise(text).encode("utf-8", "replace")).hexdigest()[:length]


def line_end(raw: str) -> str:
    if "\r\n" in raw:
        return "\r\n"
    return "\r" if "\r" in raw and "\n" not in raw else "\n"


def with_lines(raw: str, lines: Iterable[str]) -> str:
    """The text with more lines at its end, which end as its own do."""
    end = line_end(raw)
    if raw and not raw.endswith(end):
        raw += end
    return raw + "".join(line + end for line in lines)


def split_lines(raw: str) -> list[str]:
    """Lines with their ends. `str.splitlines` would also break at form feeds and Unicode separators."""
    return [
        line.decode("utf-8", "surrogatepass")
        for line in raw.encode("utf-8", "surrogatepass").splitlines(True)
    ]


def decode(data: bytes, name: object) -> TextFile:
    mark, encoding = next((pair for pair in _MARKS if data.startswith(pair[0])), (b"", "utf-8"))
    if not mark and len(data) >= 4 and (data[:4:2] == b"\0\0") != (data[1:4:2] == b"\0\0"):
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        raw = data[len(mark) :].decode(encoding)
    except UnicodeDecodeError as error:
        reason = f"not valid {encoding.upper()}; it may be in a legacy encoding such as Windows-1252 or GBK"
        raise Unreadable(
            name, f"{reason}. Save it as UTF-8.", data.count(b"\n", 0, error.start) + 1
        ) from None
    if "\0" in raw:
        raise Unreadable(name, "holds NUL bytes, so it is not text. Save it as UTF-8.")
    return TextFile(raw, encoding, mark)


def read(path: Path, limit: int = MAX_NOTE_BYTES) -> TextFile:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable(path, "not a regular file.")
        if status.st_size > limit:
            raise Unreadable(path, f"larger than {limit >> 20} MiB. Split it into smaller files.")
        return decode(path.read_bytes(), path)
    except OSError as error:
        raise Unreadable(path, f"cannot be read: {error.strerror}.") from None


def read_or_empty(path: Path) -> TextFile:
    return read(path) if path.exists() else TextFile()


def write(path: Path, data: bytes, *, scratch: Path | None = None, durable: bool = True) -> None:
    """Write aside and rename. With `scratch`, what a killed process leaves behind lies there and not among notes."""
    path = Path(os.path.realpath(path))
    aside = None
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        folder = path.parent
        if scratch and scratch.stat().st_dev == folder.stat().st_dev:
            folder = scratch
        aside = folder / f".{os.urandom(8).hex()}.tmp"
        with aside.open("xb") as stream:
            stream.write(data)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        with suppress(FileNotFoundError):
            aside.chmod(stat.S_IMODE(path.stat().st_mode))
        _replace(aside, path)
    except OSError as error:
        raise WorkError(f"Cannot write {path}: {error.strerror}. The file is as it was.") from None
    finally:
        if aside:
            with suppress(OSError):
                aside.unlink()


def _replace(aside: Path, path: Path) -> None:
    retries = 40 if os.name == "nt" else 0  # Windows refuses while a reader has the file open.
    for _ in range(retries):
        with suppress(PermissionError):
            return os.replace(aside, path)
        time.sleep(0.05)
    return os.replace(aside, path)


def remove(path: Path, *, up_to: Path) -> None:
    """Delete a file, and the folders below `up_to` that this leaves empty."""
    path.unlink(missing_ok=True)
    prune(path.parent, up_to=up_to)


def prune(folder: Path, *, up_to: Path) -> None:
    with suppress(OSError):
        while up_to in folder.parents:
            folder.rmdir()
            folder = folder.parent


def check_storable(text: str) -> None:
    """Refuse to write a note that could not be read back."""
    if "\0" in text:
        raise InputError("The text holds NUL bytes, so it is not text. Nothing was stored.")
    if len(text.encode("utf-8", "replace")) > MAX_NOTE_BYTES:
        raise InputError(
            f"The text is larger than the {MAX_NOTE_BYTES >> 20} MiB that a note may be. Split it."
        )

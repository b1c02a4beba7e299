"""Reading text files in any common encoding, and writing files atomically."""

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
_BOM = "\ufeff"
# The encodings that the detector chooses from, likeliest first. With all that it knows, it takes much Western
# European text for Central European or Baltic.
_ENCODINGS = (
    *("utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "gb18030", "cp950", "cp932", "cp949"),
    *("utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"),  # These have no byte order mark.
)


class Unreadable(InputError):
    """Raised for a file that cannot be read. Callers skip it and go on with the rest."""

    def __init__(self, name: object, reason: str, line: int = 0) -> None:
        super().__init__(f"{name}{f':{line}' if line else ''}: {reason}")
        self.reason = reason
        self.line = line


class TextFile(Record):
    """A file's exact text, with the encoding and byte order mark needed to write it back."""

    raw: str = ""
    encoding: str = "utf-8"
    bom: str = ""
    round_trips: bool = True  # Shift-JIS and Big5 have two byte forms of some characters.

    @property
    def text(self) -> str:
        return normalise(self.raw)

    def encode(self, raw: str) -> bytes:
        """Return edited text as bytes in this file's encoding.

        Raises InputError if a new character would not be read back, or other bytes would change.
        """
        data = (self.bom + raw).encode(self.encoding, "replace")
        lost = set(raw) - set(self.raw) - set(decode(data, "The edited file").raw)
        if lost or not self.round_trips:
            problem = f"cannot hold {min(lost)!r}" if lost else "would change its other text"
            raise InputError(
                f"The file's encoding, {self.encoding}, {problem}. It was left as it is. "
                "Save it as UTF-8."
            )
        return data


def normalise(text: str) -> str:
    """Return the text with LF line ends, in Unicode form NFC. Hashes are taken of this form."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


def digest(text: str, length: int = 16) -> str:
    """Return the start of the text's SHA-256, whatever its line ends and Unicode form."""
    return hash_of(normalise(text), length)


def hash_of(normalised: str, length: int = 16) -> str:
    """Like `digest`, for a text that is normalised already."""
    from hashlib import sha256

    return sha256(normalised.encode("utf-8", "replace")).hexdigest()[:length]


def line_end(raw: str) -> str:
    """Return the line end that the text uses. CRLF wins if it has several."""
    if "\r\n" in raw:
        return "\r\n"
    return "\r" if "\r" in raw and "\n" not in raw else "\n"


def with_lines(raw: str, lines: Iterable[str]) -> str:
    """Append lines to the text, in its own line-end style."""
    end = line_end(raw)
    if raw and not raw.endswith(end):
        raw += end
    return raw + "".join(line + end for line in lines)


def split_lines(raw: str) -> list[str]:
    """Split at CR, LF and CRLF only, keeping the ends. `str.splitlines` splits at more."""
    lines = raw.encode("utf-8", "surrogatepass").splitlines(keepends=True)
    return [line.decode("utf-8", "surrogatepass") for line in lines]


def decode(data: bytes, name: object) -> TextFile:
    """Decode a file's bytes, detecting any encoding but UTF-8. Raises Unreadable if it is binary."""
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            text = data.decode("utf-8")
            return TextFile(text.removeprefix(_BOM), "utf-8", _BOM if text.startswith(_BOM) else "")
    encoding = _detect_encoding(data)
    text = data.decode(encoding) if encoding else ""
    if not encoding or "\0" in text:
        problem = "holds NUL bytes, so it is" if b"\0" in data else "is in no known encoding, or is"
        raise Unreadable(name, f"{problem} not text. Save it as UTF-8.")
    bom = _BOM if text.startswith(_BOM) else ""
    return TextFile(text.removeprefix(bom), encoding, bom, text.encode(encoding) == data)


def _detect_encoding(data: bytes) -> str | None:
    from charset_normalizer import from_bytes  # Too slow to import for the prompt hook.

    if data.startswith(_BOM.encode()):
        return None  # Damaged UTF-8. Read as anything else, its mark would hide its tags.
    matches = from_bytes(
        data,
        cp_isolation=list(_ENCODINGS),
        steps=64,  # Sample up to 32 KiB: a note's few non-ASCII characters may be anywhere.
        threshold=0.5,  # Code and tables count as noise, and the default refuses many such notes.
        preemptive_behaviour=False,  # A note that says `charset=latin1` means some other file.
    )
    # Its own tie-break prefers multi-byte text, which takes the ’t of don’t for a Chinese character.
    match = min(matches, key=lambda one: (one.chaos, _ENCODINGS.index(one.encoding)), default=None)
    if match and match.encoding in ("utf_16", "utf_32"):  # These would write in native byte order.
        return match.encoding + ("_le" if data[0] == 0xFF else "_be")
    return match.encoding if match else None


def read(path: Path, limit: int = MAX_NOTE_BYTES) -> TextFile:
    """Read a text file. Raises Unreadable if it is missing, too large or not text."""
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
    """Replace a file atomically, by writing a temporary file and renaming it.

    The temporary file goes in `scratch` if given, so that a crash leaves none among the notes.
    `durable` flushes it to disk first.
    """
    path = Path(os.path.realpath(path))
    temporary = None
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        folder = path.parent
        if scratch and scratch.stat().st_dev == folder.stat().st_dev:
            folder = scratch
        temporary = folder / f".{os.urandom(8).hex()}.tmp"
        with temporary.open("xb") as stream:
            stream.write(data)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        with suppress(FileNotFoundError):
            temporary.chmod(stat.S_IMODE(path.stat().st_mode))
        _replace(temporary, path)
    except OSError as error:
        raise WorkError(f"Cannot write {path}: {error.strerror}. The file is as it was.") from None
    finally:
        if temporary:
            with suppress(OSError):
                temporary.unlink()


def _replace(temporary: Path, path: Path) -> None:
    retries = 40 if os.name == "nt" else 0  # Windows refuses while a reader has the file open.
    for _ in range(retries):
        with suppress(PermissionError):
            return os.replace(temporary, path)
        time.sleep(0.05)
    return os.replace(temporary, path)


def remove(path: Path, *, up_to: Path) -> None:
    """Delete a file, and the folders below `up_to` that this leaves empty."""
    path.unlink(missing_ok=True)
    prune(path.parent, up_to=up_to)


def prune(folder: Path, *, up_to: Path) -> None:
    """Delete the folder and its parents below `up_to`, stopping at the first that is not empty."""
    with suppress(OSError):
        while up_to in folder.parents:
            folder.rmdir()
            folder = folder.parent


def check_storable(text: str) -> None:
    """Raise InputError if the text could not be read back as a note."""
    if "\0" in text:
        raise InputError("The text holds NUL bytes, so it is not text. Nothing was stored.")
    if len(text.encode("utf-8", "replace")) > MAX_NOTE_BYTES:
        raise InputError(
            f"The text is larger than the {MAX_NOTE_BYTES >> 20} MiB that a note may be. Split it."
        )

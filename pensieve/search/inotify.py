"""Asking Linux which files of a folder have changed.

The kernel queues an event before the call that made the change returns. So a reader that empties
the queue itself, with no thread in between, has been told of every change that is complete.
"""

import ctypes
import os
import struct
import weakref
from collections.abc import Iterator

OVERFLOW = -1  # In place of a watch's number: events were lost.
_libc = ctypes.CDLL(None)
# From <sys/inotify.h>: MODIFY, ATTRIB, CLOSE_WRITE, MOVED_FROM, MOVED_TO, CREATE, DELETE, MOVE_SELF.
_ANY_CHANGE = 0x2 | 0x4 | 0x8 | 0x40 | 0x80 | 0x100 | 0x200 | 0x800
_EVENT = struct.Struct("iIII")  # The watch, the kind, a cookie, and the length of the name.
# From <linux/magic.h>: ext4, XFS, Btrfs, F2FS, ZFS, tmpfs and overlayfs. On any other file system,
# such as NFS or a folder shared with a container's host, files may change unknown to this kernel.
_LOCAL = (0xEF53, 0x58465342, 0x9123683E, 0xF2F52010, 0x2FC12FC1, 0x01021994, 0x794C7630)


class Queue:
    """A queue of events, which is closed with this object. Raises OSError if none is to be had."""

    def __init__(self) -> None:
        descriptor = _libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if descriptor < 0:
            raise OSError("no inotify instance is available")
        self._descriptor: int = descriptor
        weakref.finalize(self, os.close, descriptor)

    def watch(self, folder: bytes) -> int | None:
        """Return the number of the watch on the folder that has this path now, or None."""
        status = (ctypes.c_ulong * 32)()  # A `struct statfs`, which opens with the type.
        if _libc.statfs(folder, status) != 0 or status[0] not in _LOCAL:
            return None
        number: int = _libc.inotify_add_watch(self._descriptor, folder, _ANY_CHANGE)
        return number if number >= 0 else None

    def drain(self) -> Iterator[tuple[int, bytes]]:
        """Yield each event's watch and file name. One about the folder itself has no name."""
        while True:
            try:
                data = os.read(self._descriptor, 1 << 16)
            except BlockingIOError:
                return
            at = 0
            while at < len(data):
                watch, _, _, length = _EVENT.unpack_from(data, at)
                at += _EVENT.size + length
                yield watch, data[at - length : at].rstrip(b"\0")

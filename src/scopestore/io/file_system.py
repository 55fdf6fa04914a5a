"""Syncing a whole file system with one call, where that is as safe as syncing each file."""

import ctypes
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# By their numbers in statfs(2). A network or FUSE file system may not pass the call on.
_LOCAL = {
    0xEF53: "ext4",
    0x58465342: "xfs",
    0x9123683E: "btrfs",
    0xF2F52010: "f2fs",
    0x01021994: "tmpfs",
    0x794C7630: "overlay",
}
# Earlier kernels can report success after a write has failed.
_FIRST_KERNEL = (5, 17)


class FileSystem:
    """The file system of an open folder. A sync reports each write that failed since it opened."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._libc = ctypes.CDLL(None, use_errno=True)

    def is_local(self) -> bool:
        facts = (ctypes.c_ulong * 32)()  # Room for a struct statfs, which starts with the type.
        return self._libc.fstatfs(self._descriptor, facts) == 0 and facts[0] in _LOCAL

    def sync(self) -> None:
        if self._libc.syncfs(self._descriptor) != 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


@contextmanager
def syncable(folder: Path) -> Iterator[FileSystem | None]:
    """Open a folder's file system, or give None if its files must be synced one by one."""
    if sys.platform != "linux" or _kernel() < _FIRST_KERNEL:
        yield None
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        system = FileSystem(descriptor)
        yield system if system.is_local() else None
    finally:
        os.close(descriptor)


def _kernel() -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))

"""A file's stamp is one number that changes whenever the file does, and is had without reading the file.

As a program, this stamps the paths on its input, each ended by a NUL, and writes their CRC-32 and then the stamps, each
as an int64. So it imports only the standard library.
"""

import os
import stat
import sys
import time
import zlib
from array import array
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

NO_FILE, FOLDER = 0, 1
_SECOND = 1_000_000_000


def stamp_of(status: os.stat_result) -> int:
    """It fits in 64 bits. A tuple of integers has the same hash in every process, so a stamp can be saved."""
    return hash((status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns))


def stamp_all(places: Iterable[bytes]) -> "array[int]":
    """No link is followed."""
    stamps = array("q")
    for place in places:
        try:
            status = os.lstat(place)
        except OSError:
            stamps.append(NO_FILE)
        else:
            stamps.append(FOLDER if stat.S_ISDIR(status.st_mode) else stamp_of(status))
    return stamps


def stamp_at(path: str | Path) -> int:
    try:
        return stamp_of(os.stat(path))
    except (OSError, ValueError):
        return NO_FILE


def settled_stamp_at(path: str | Path) -> int | None:
    """None while the file is too young for its stamp to be relied on."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return NO_FILE
    return None if is_too_young(status, time.time_ns()) else stamp_of(status)


def is_too_young(status: os.stat_result, now_ns: int) -> bool:
    """Whether a second edit might leave the same stamp, by falling in the same tick of the file system's clock.

    A file system that keeps only whole seconds may tick every two.
    """
    for each in (status.st_mtime_ns, status.st_ctime_ns):
        age = abs(now_ns - each)
        if age < 2 * _SECOND and (age < _SECOND // 20 or not each % _SECOND):
            return True
    return False


def touch(path: Path) -> None:
    """Signals to other processes through the time of a file or folder, if it is there and may be written."""
    with suppress(OSError):
        now = time.time_ns()  # finer than the time that the file system would choose
        os.utime(path, ns=(now, now))


def seconds_since_change(path: Path) -> float:
    """0 if it is not there."""
    try:
        return abs(time.time() - path.stat().st_mtime)
    except OSError:
        return 0


if __name__ == "__main__":
    listing = sys.stdin.buffer.read()
    sys.stdout.buffer.write(array("q", [zlib.crc32(listing)]) + stamp_all(listing.split(b"\0")[:-1]))

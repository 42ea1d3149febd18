"""Checks segments against their checksums, since a failing disk changes neither a file's size nor its time.

A process checks each segment that it opens: at once while that has taken only milliseconds, and the rest in the
background. A segment that fails gets a new time. Every process then checks it again, refuses it, and has it rebuilt.
"""

import os
import threading
import time
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from acdc_mcp.index.contents import SegmentInfo
from acdc_mcp.index.folder import DamagedIndexError
from acdc_mcp.system.stamps import touch

_QUICK_BYTES = 32 << 20
_PAUSE_SECONDS = 2

_bytes_checked_at_once = 0
_put_off: dict[Path, SegmentInfo] = {}


def verify(folder: Path, record: SegmentInfo) -> None:
    checksum = 0
    with (folder / record.file_name).open("rb") as stream:
        while chunk := stream.read(1 << 17):
            checksum = zlib.crc32(chunk, checksum)
        is_unmarked = os.fstat(stream.fileno()).st_mtime_ns == record.modified_ns
    if checksum != record.checksum:
        if is_unmarked:
            touch(folder / record.file_name)
        raise DamagedIndexError("a segment fails its checksum")


def verify_soon(folder: Path, record: SegmentInfo) -> None:
    global _bytes_checked_at_once
    if _bytes_checked_at_once + record.size > _QUICK_BYTES:
        _put_off[folder / record.file_name] = record
    else:
        _bytes_checked_at_once += record.size
        verify(folder, record)


@cache
def verify_in_background() -> None:
    """Starts the thread that checks the segments which were put off, unless it is running."""
    threading.Thread(target=_verify_put_off, name="verification", daemon=True).start()


def _verify_put_off() -> None:
    global _bytes_checked_at_once
    while True:
        time.sleep(_PAUSE_SECONDS)
        while _put_off:
            path, record = _put_off.popitem()
            with suppress(DamagedIndexError, OSError):
                verify(path.parent, record)
        _bytes_checked_at_once = 0

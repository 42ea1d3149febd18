"""What the instances tell each other about a repository, in `status.json` beside its index.

Indexes of several formats may share the file, and one's check says nothing of another's index. So each format repeats
what concerns its index under a key of its own, such as `v1`. The first release wrote no such key.
"""

import json
import re
from dataclasses import field
from pathlib import Path
from typing import Any

from acdc_mcp.index.folder import FORMAT
from acdc_mcp.records import Record
from acdc_mcp.system.disk import replace

STATUS_FILE = "status.json"
STATUS_DRAFT = "status.json.new"
_LATEST_TIME = 1e10


class Status(Record):
    """Times are seconds since the epoch, and 0 for never."""

    name: str = ""
    url: str = ""
    ref: str = ""
    branch: str = ""
    checked_at: float = 0.0
    """When the index was last seen to match the remote."""
    verified_at: float = 0.0
    """When every byte of the index was last checked."""
    max_file_size: int = 0
    is_syncing: bool = False
    """Still true when no leader claims the repository, it shows that one died at work."""
    failed_at: float = 0.0
    error: str = ""
    cure: str = ""
    rules: int = 0
    """The `RULES` of the last instance to bring this format's index up to date."""
    commit: str = ""
    fingerprint: int = 0
    """Of the clone and the index when both were last found sound, and at `commit`."""
    other_formats: dict[str, Any] = field(default_factory=dict)


_TYPES = {name: kind for name, kind in Status.__annotations__.items() if name != "other_formats"}
_OWN_ALONE = ("rules", "commit", "fingerprint")
_OWN = (*_OWN_ALONE, "checked_at", "verified_at", "max_file_size")


def read_status(folder: Path) -> Status:
    """Nothing depends on this file alone, so what is missing, damaged or from a later version reads as unknown."""
    try:
        stored = json.loads((folder / STATUS_FILE).read_bytes())
        shared, own = _usable(stored), _usable(stored.get(FORMAT, {}))
    except (OSError, ValueError, AttributeError, RecursionError):
        return Status()
    known = {key: value for key, value in shared.items() if key not in _OWN_ALONE}
    known |= {key: min(value, known.get(key, value)) for key, value in own.items() if key in _OWN}
    others = {key: value for key, value in stored.items() if key != FORMAT and re.fullmatch("v[0-9]+", key)}
    return Status(**known, other_formats=others)


def _usable(stored: dict[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for key, value in stored.items()
        if type(value) is _TYPES.get(key) and (type(value) is not float or 0 <= value < _LATEST_TIME)
    }


def write_status(folder: Path, status: Status) -> None:
    """Only under the sync lock."""
    shared = {key: getattr(status, key) for key in _TYPES if key not in _OWN_ALONE}
    own = {key: getattr(status, key) for key in _OWN}
    (folder / STATUS_DRAFT).write_bytes(json.dumps({**shared, **status.other_formats, FORMAT: own}).encode())
    replace(folder / STATUS_DRAFT, folder / STATUS_FILE)

"""What the instances tell each other about a repository, in `status.json` beside its index."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

STATUS_FILE = "status.json"
STATUS_DRAFT = "status.json.new"


@dataclass(frozen=True)
class Status:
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
    rules: int = 0
    """The `RULES` of the last instance to bring the index up to date. A release that knows none drops the key."""
    is_syncing: bool = False
    """Still true under a free lock, it shows that a leader died at work."""
    failed_at: float = 0.0
    error: str = ""
    cure: str = ""


def read_status(folder: Path) -> Status:
    """Nothing depends on this file alone, so what is missing, damaged or from a later version reads as unknown."""
    try:
        stored = json.loads((folder / STATUS_FILE).read_bytes())
        known = {key: stored[key] for key, blank in asdict(Status()).items() if type(stored.get(key)) is type(blank)}
    except (OSError, ValueError, AttributeError):
        return Status()
    return Status(**known)


def write_status(folder: Path, status: Status) -> None:
    """Only under the sync lock."""
    (folder / STATUS_DRAFT).write_text(json.dumps(asdict(status), indent=1))
    os.replace(folder / STATUS_DRAFT, folder / STATUS_FILE)

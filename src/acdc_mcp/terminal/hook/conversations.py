"""What the hook remembers of each conversation, in the cache.

<index>/.hooks/<conversation>/record.json    a `Conversation`
<index>/.hooks/<conversation>/<checkout>/    copies of the files that were uncommitted at its start
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from filelock import FileLock

from acdc_mcp.history.starting_point import State
from acdc_mcp.sources.scratch import discard, make_private_folder, remove_abandoned
from acdc_mcp.system import disk
from acdc_mcp.system.stamps import seconds_since_change

MOST_KEPT = 100
KEPT_SECONDS = 14 * 24 * 3600
_MOST_TOLD = 20_000


@dataclass
class Conversation:
    started_at: int | None = None
    """None if the hook was not run at the start."""
    starts: dict[str, State] = field(default_factory=dict)
    """By the key of each checkout."""
    checked: dict[str, str] = field(default_factory=dict)
    """Likewise, the digest of the last state that has nothing more to tell."""
    told: list[str] = field(default_factory=list)
    """The keys of the findings."""
    times_held: int = 0
    """At how many stops in a row the agent has been sent back."""
    follow_ups: int = 0
    """As in the last event."""


def key_of(*parts: object) -> str:
    """A short name that gives nothing away, and that is safe for a file."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


@contextmanager
def open_conversation(folder: Path) -> Iterator[Conversation]:
    """Saves it at the end. A host may run two of our hooks at once, and the second then learns what the first said."""
    if not folder.exists():
        _forget_old(folder.parent)
        make_private_folder(folder)
    with FileLock(folder / "lock"):
        conversation = Conversation()
        with suppress(FileNotFoundError, ValueError):
            conversation = msgspec.json.decode((folder / "record.json").read_bytes(), type=Conversation)
        yield conversation
        del conversation.told[:-_MOST_TOLD]
        (folder / "record.new").write_bytes(msgspec.json.encode(conversation))
        disk.replace(folder / "record.new", folder / "record.json")
    remove_abandoned(folder)


def _forget_old(parent: Path) -> None:
    ages = {folder: seconds_since_change(folder) for folder in parent.glob("[0-9a-f]*/")}
    for number, folder in enumerate(sorted(ages, key=ages.__getitem__), 1):
        if number >= MOST_KEPT or ages[folder] > KEPT_SECONDS:
            discard(folder)

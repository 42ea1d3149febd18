"""Finds what git has of the files that belong to a working tree and cannot be read there."""

import os
from collections.abc import Collection
from dataclasses import field
from pathlib import Path

from acdc_mcp.notes import Note
from acdc_mcp.printable import printable_path
from acdc_mcp.records import Record
from acdc_mcp.sources.workspace.scanner import Scanner
from acdc_mcp.sources.workspace.unsearched_parts import empty_submodules


class OffDisk(Record, frozen=False):
    blobs: dict[str, str] = field(default_factory=dict)
    """Git's id for each tracked file that a sparse checkout leaves out, or that may not be opened."""
    object_folders: list[Path] = field(default_factory=list)
    """Where those blobs are. A submodule has a folder of its own."""
    unreadable_folders: list[str] = field(default_factory=list)
    """Those in which git tracks nothing, so that nothing is known of their files. Each ends with a slash."""
    notes: list[Note] = field(default_factory=list)


def off_disk(scanner: Scanner, unreadable_files: Collection[str]) -> OffDisk:
    """As of the scanner's last scan. Where nothing is amiss, git is not asked."""
    found, waiting = OffDisk(), [scanner]
    while waiting:
        scanner = waiting.pop()
        waiting += scanner.nested.values()
        checkout, missing = scanner.checkout, set(scanner.missing)
        found.notes += empty_submodules(checkout)
        if checkout.is_repository and (missing or unreadable_files):
            found.object_folders.append(checkout.common_dir / "objects")
            for name, blob, is_skipped in checkout.list_blobs():
                path = printable_path(scanner.prefix + name)
                is_hidden = name in missing and (is_skipped or _is_forbidden(checkout.folder / os.fsdecode(name)))
                if is_hidden or path in unreadable_files:
                    found.blobs[path] = blob
        for folder in scanner.unreadable_folders:
            if not any(name.startswith(folder) for name in missing):
                found.unreadable_folders.append(printable_path(scanner.prefix + folder))
    return found


def _is_forbidden(path: Path) -> bool:
    try:
        path.lstat()
    except OSError as error:
        return isinstance(error, PermissionError)
    return False

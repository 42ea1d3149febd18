"""What a `composer.json` is called, what it asks for, and what its lock file holds."""

import json
from collections.abc import Iterator
from pathlib import Path

from acdc_mcp.packages.installed import Declared, Locked
from acdc_mcp.packages.survey import Survey, table, tables


def provides(files: Survey, project: Path) -> list[str]:
    return [str(table(files.json(project / "composer.json")).get("name", ""))]


def requires(files: Survey, project: Path) -> Iterator[Declared]:
    """A name without a slash is PHP itself, or an extension."""
    manifest = files.json(file := project / "composer.json")
    for key in ("require", "require-dev"):
        for name, wanted in table(manifest, key).items():
            if "/" in name:
                yield Declared(name, str(wanted), file, is_passed_on=key == "require")


def read_lock(text: str) -> Iterator[Locked]:
    lock = table(json.loads(text))
    for entry in tables(lock.get("packages")) + tables(lock.get("packages-dev")):
        yield Locked(str(entry.get("name")), str(entry.get("version", "")))

"""What is kept beside a package's index, since it cannot be learned again once that version has been replaced."""

import json
import os
from contextlib import suppress
from pathlib import Path

from acdc_mcp.packages.installed import Origin, Package
from acdc_mcp.packages.projects import ecosystem_of
from acdc_mcp.packages.survey import MetadataError, Survey
from acdc_mcp.records import Record

_FILE = "provenance.json"


class Provenance(Record):
    origin: Origin
    requirements: list[str] | None
    seen_at: float
    """When it was last found installed, or was downloaded."""


def save_provenance(item: Path, package: Package) -> None:
    if package.origin is Origin.DOWNLOAD and (item / _FILE).exists():
        return
    with suppress(OSError):  # the index serves without it
        (item / _FILE).write_text(json.dumps([package.origin, requirements_in(package)]))


def provenance_of(item: Path) -> Provenance:
    """An index may have none, and is then taken to be of an ordinary install."""
    try:
        origin, requirements = json.loads((item / _FILE).read_bytes())
        return Provenance(Origin(origin), requirements, (item / _FILE).stat().st_mtime)
    except (OSError, ValueError, TypeError):
        return Provenance(Origin.REGISTRY, None, 0.0)


def requirements_in(package: Package) -> list[str] | None:
    """From the manifest that was installed with it. None where it has none that can be read."""
    try:
        return ecosystem_of(package.name).requirements(Survey([], (), os.environ), package)
    except (OSError, ValueError, MetadataError, RecursionError):
        return None

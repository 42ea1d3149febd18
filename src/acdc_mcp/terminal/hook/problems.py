"""The hook's log. A hook that fails must let the agent stop, so this is where `doctor` learns of it."""

import os
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from acdc_mcp.errors import UsageError
from acdc_mcp.printable import clipped, printable
from acdc_mcp.redaction import redact
from acdc_mcp.settings import OPTIONS, load_settings
from acdc_mcp.sources.scratch import make_private_folder

_MOST_LINES = 50
_LINE_BYTES = 600
_TIME = "%Y-%m-%dT%H:%M:%SZ"


def hook_folder(index_dir: Path) -> Path:
    return index_dir / ".hooks"


def log_file(index_dir: Path) -> Path:
    return hook_folder(index_dir) / "problems.log"


def log_problem(flags: Mapping[str, str], problem: str) -> None:
    """Writes it to stderr, which hosts keep, and to the log. Of the settings, only the index's folder need be right."""
    text = clipped(printable(redact(problem)), _LINE_BYTES)
    with suppress(OSError, UsageError):
        print(f"acdc-mcp: {text}", file=sys.stderr, flush=True)
        variable = next(option.variable for option in OPTIONS if option.field == "index_dir")
        settings = load_settings({"index_dir": flags.get("index_dir")}, {variable: os.environ.get(variable, "")})
        file = log_file(settings.index_dir)
        make_private_folder(file.parent)
        lines = [*_lines(file), f"{time.strftime(_TIME, time.gmtime())} {text}"]
        file.write_bytes("".join(f"{line}\n" for line in lines[-_MOST_LINES:]).encode())


def problems_within(index_dir: Path, seconds: float) -> dict[str, str]:
    """For each different problem, when it last happened. The latest comes first."""
    since = time.strftime(_TIME, time.gmtime(time.time() - seconds))
    found: dict[str, str] = {}
    for line in reversed(_lines(log_file(index_dir))):
        when, _, problem = line.partition(" ")
        if when >= since:
            found.setdefault(problem, when)
    return found


def _lines(file: Path) -> list[str]:
    try:
        return file.read_bytes().decode(errors="replace").splitlines()
    except OSError:
        return []

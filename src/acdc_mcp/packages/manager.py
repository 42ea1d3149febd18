"""What every package manager must be able to do, and how one is run so that the project has no say in it."""

import os
import re
import shutil
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from acdc_mcp import system
from acdc_mcp.names import Name
from acdc_mcp.notes.packages import Origin
from acdc_mcp.packages.installed import Layout, Package
from acdc_mcp.packages.survey import Survey, real
from acdc_mcp.settings import VARIABLE_PREFIX
from acdc_mcp.sources.failures import Cause, StalledError, SyncError

PUBLIC = "public"
"""Stands for the public registry's address, where a lock file means it by naming no other."""
NO_REGISTRY = "none"
"""Stands for a git repository, a path or the address of one archive."""
SEMANTIC_VERSION = r"\d+\.\d+\.\d+(?:-[\w.-]+)?(?:\+[\w.-]+)?"

_DROPPED_VARIABLES = (
    *(VARIABLE_PREFIX, "VIRTUAL_ENV", "PYTHONPATH", "NODE_PATH", "UV_PROJECT", "UV_WORKING_DIR", "MAVEN_BASEDIR"),
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"),
)
_FIXED_VARIABLES = {"NO_COLOR": "1", "GIT_TERMINAL_PROMPT": "0", "COREPACK_ENABLE_NETWORK": "0"}
_ENDINGS = (".exe", ".cmd") if sys.platform == "win32" else ("",)
_OFFLINE = re.compile(
    r"connection (?:refused|reset|broken)|(?:could not|couldn't|failed to) (?:connect|resolve host)|no such host|"
    r"ECONN[A-Z]+|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|unreachable|timed out|dns error|name resolution|unknown ?host|"
    r"offline mode",
    re.IGNORECASE,
)
_CHATTER = re.compile(r"\[INFO\]|\[Help 1\]|A complete log|Maven|stack trace|following articles|^\[ERROR\]\W*$")
_NETWORK_CURE = "Check the network, and pass HTTPS_PROXY in the host's MCP settings if you need a proxy."


@dataclass(frozen=True)
class Claim:
    """What a file of the project says about where a package comes from. A stranger may have written it."""

    registry: str
    file: Path
    is_locked: bool = True
    """False for a setting that tells only where the project looks for packages in general."""


class RefusalError(SyncError):
    """The manager ran, and failed for some other reason than the network."""


class Manager(ABC):
    NAME: ClassVar[str]
    VERSION: ClassVar[str]
    """Patterns for a name and for exactly one version: never an option, a path or a range."""

    def __init__(self, package: Name, files: Survey, scratch: Path, patience: float) -> None:
        """`files` reads the project's files, and `patience` is the seconds that a manager may make no progress."""
        self.package, self.files, self.scratch = package, files, scratch
        self.name = package.base.partition("/")[2]
        self.registry = ""
        """The one to ask. If it is empty, the manager chooses by the user's settings."""
        self._patience = patience

    def claims(self, project: Path) -> Iterator[Claim]:
        return iter(())

    def is_public(self, registry: str) -> bool:
        """The manager is asked for its default, so that no registry's address stands in this program."""
        return False

    def known_registries(self) -> list[str]:
        """The addresses in the user's own settings."""
        return []

    @abstractmethod
    def is_directed(self) -> bool:
        """Whether the user's own settings name the registry to ask for this package."""

    @abstractmethod
    def fetch(self, version: str) -> Package: ...

    @abstractmethod
    def versions(self, near: str) -> list[str]:
        """Those that the registry has, or at least the ones next to this."""

    def downloaded(self, version: str, location: Path, layout: Layout = Layout.COPY) -> Package:
        return Package(self.package._replace(version=version), real(location), layout, origin=Origin.DOWNLOAD)

    def find(self, program: str) -> str | None:
        files = (os.path.join(folder, program + ending) for folder in self._path() for ending in _ENDINGS)
        return next(filter(shutil.which, files), None)

    def run(self, argv: Sequence[str], variables: Mapping[str, str | None] | None = None, cwd: str = "") -> str:
        """Returns what it printed. A variable that is None is unset."""
        if not (program := self.find(argv[0])):
            raise SyncError(
                f"{argv[0]} is not on PATH, outside the project",
                "Install it, or add its folder to PATH in the host's MCP settings.",
            )
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(_DROPPED_VARIABLES)}
        ours = {"PATH": os.pathsep.join(self._path()), "TMPDIR": str(self.scratch), **(variables or {})}
        environment = {
            name: value for name, value in (inherited | _FIXED_VARIABLES | ours).items() if value is not None
        }
        status, output, errors = self._finish([program, *argv[1:]], environment, cwd or str(self.scratch), argv[0])
        if not status:
            return output
        lines = [line.strip() for line in re.sub(r"\x1b\[[\d;]*m", "", f"{output}\n{errors}").splitlines()]
        if sign := _OFFLINE.search(" ".join(lines).replace(self.name, "")):  # a package may be called `unreachable`
            raise SyncError(f"{argv[0]} could not reach the registry: {sign[0]}", _NETWORK_CURE)
        telling = [line for line in lines if re.search("(?i)error|cause", line) and not _CHATTER.search(line)]
        raise RefusalError(f"{argv[0]} said: {' '.join(telling[:3] or lines[-3:])}", cause=Cause.UNKNOWN)

    def _path(self) -> list[str]:
        """Without the project's own programs. The pip of its environment would run every package's `.pth` file."""
        theirs = [*self.files.roots, *(real(Path(each)) for each in [os.environ.get("VIRTUAL_ENV")] if each)]
        folders = filter(os.path.isabs, os.get_exec_path())
        return [folder for folder in folders if not any(map(real(Path(folder)).is_relative_to, theirs))]

    def _finish(self, argv: list[str], environment: dict[str, str], cwd: str, name: str) -> tuple[int, str, str]:
        """Managers say little while they download, so a scratch folder that grows counts as progress too."""
        guard_end, our_end = os.pipe()  # the guard ends the manager when this closes, even if we are killed
        try:
            process = subprocess.Popen(
                system.guarded(argv),
                stdin=guard_end,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=environment,
                cwd=cwd,
                **system.START_APART,
            )
            progress, silent_seconds = 0, 0
            while silent_seconds <= self._patience:
                try:
                    output, errors = process.communicate(timeout=1)
                    return process.returncode, output.decode(errors="replace"), errors.decode(errors="replace")
                except subprocess.TimeoutExpired as so_far:
                    before, progress = progress, len(so_far.stdout or b"") + _size_of(self.scratch)
                    silent_seconds = 0 if progress != before else silent_seconds + 1
            system.end_process_tree(process.pid, force=True)
            process.wait()
            raise StalledError(f"the registry sent {name} nothing for {self._patience:g}s", _NETWORK_CURE)
        finally:
            os.close(guard_end)
            os.close(our_end)


def _size_of(folder: Path) -> int:
    size = 0
    with suppress(OSError):  # the manager is at work in it
        for file in folder.rglob("*"):
            size += file.lstat().st_size
    return size

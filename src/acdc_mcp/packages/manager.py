"""What every package manager must be able to do, and how one is run so that the project has no say in it."""

import os
import re
import shutil
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import ClassVar
from urllib.parse import urlsplit

from acdc_mcp import system
from acdc_mcp.names import Name
from acdc_mcp.packages.installed import PUBLIC, Layout, Locked, Origin, Package
from acdc_mcp.packages.registries import Claim, Setup, identity
from acdc_mcp.packages.survey import Survey, real
from acdc_mcp.settings import VARIABLE_PREFIX
from acdc_mcp.sources.failures import NETWORK_CURE, Cause, StalledError, SyncError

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
_CHATTER = re.compile(
    r"\[INFO\]|^Download(?:ing|ed) from|^Progress|^\S* ?\[Help 1\]|A complete log|-run Maven|following articles|"
    r"^\[ERROR\]\W*$"
)


class RefusalError(SyncError):
    """The manager ran, and failed for some other reason than the network."""


class Manager(ABC):
    NAME: ClassVar[str]
    VERSION: ClassVar[str]
    """Patterns for a name and for exactly one version: never an option, a path or a range."""
    program: str

    def __init__(self, package: Name, survey: Survey, scratch: Path, patience: float) -> None:
        """`patience` is the seconds that a manager may make no progress."""
        self.package, self.name, self.scratch = package, package.package, scratch
        self.files = Survey(survey.roots, (), os.environ)
        self.registry = PUBLIC
        """The only one to ask."""
        self._patience = patience
        self._projects_own = [*survey.roots, *map(real, self.files.folders_named_by("VIRTUAL_ENV"))]
        self._program_folders = survey.program_folders

    @abstractmethod
    def claims(self, project: Path) -> Iterator[Claim]: ...

    @abstractmethod
    def setup(self) -> Setup: ...

    @cached_property
    def public(self) -> str:
        """The manager is asked for its default, so that no registry's address stands in this program."""
        raise NotImplementedError

    def is_public(self, registry: str) -> bool:
        return identity(registry) == identity(self.public)

    @property
    def address(self) -> str:
        return self.public if self.registry == PUBLIC else self.registry

    def claims_in(self, lock: Path, read: Callable[[str], Iterable[Locked]]) -> list[Claim]:
        entries = read(text) if (text := self.files.text(lock)) else ()
        return [Claim(each.registry, lock) for each in entries if each.name == self.name and each.registry]

    @abstractmethod
    def fetch(self, version: str) -> Package: ...

    @abstractmethod
    def versions(self, near: str) -> list[str]:
        """Those that the registry has, or at least the ones next to this."""

    def downloaded(self, version: str, location: Path, layout: Layout = Layout.COPY) -> Package:
        return Package(self.package._replace(version=version), real(location), layout, origin=Origin.DOWNLOAD)

    def find(self, program: str) -> str | None:
        files = (os.path.join(folder, program + ending) for folder in self._path() for ending in _ENDINGS)
        return next((file for file in files if shutil.which(file) and self._is_safe(real(Path(file)).parent)), None)

    def run(self, argv: Sequence[str], variables: Mapping[str, str | None] | None = None, cwd: str = "") -> str:
        """Returns what it printed. A variable that is None is unset."""
        if not (program := self.find(argv[0])):
            raise missing_program(argv[:1])
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(_DROPPED_VARIABLES)}
        ours = {"PATH": os.pathsep.join(self._path()), "TMPDIR": str(self.scratch), **(variables or {})}
        environment = {
            name: value for name, value in (inherited | _FIXED_VARIABLES | ours).items() if value is not None
        }
        status, output, errors = self._finish([program, *argv[1:]], environment, cwd or str(self.scratch), argv[0])
        if not status:
            return output
        lines = [line.strip() for line in self._without_paths(f"{output}\n{errors}").splitlines()]
        lines = [line for line in lines if line and not _CHATTER.search(line)]
        if sign := _OFFLINE.search(" ".join(lines).replace(self.name, "")):  # a package may be called `unreachable`
            raise SyncError(f"{argv[0]} could not reach the registry: {sign[0]}", NETWORK_CURE)
        telling = [line for line in lines if re.search("(?i)error|cause", line)]
        raise RefusalError(f"{argv[0]} said: {' '.join(telling[:3] or lines[-3:])}", cause=Cause.UNKNOWN)

    def _without_paths(self, text: str) -> str:
        """A registry's path may hold a token, so an address keeps only its host. Colours go too."""
        text = re.sub(r"(://)(?:[^/\s]*@)?([^/\s]*)\S*", r"\1\2", re.sub(r"\x1b\[[\d;]*m", "", text))
        path = urlsplit(self.registry).path.rstrip("/")
        return text.replace(path, "") if path.startswith("/") else text

    def _path(self) -> list[str]:
        return [folder for folder in os.get_exec_path() if os.path.isabs(folder) and self._is_safe(real(Path(folder)))]

    def _is_safe(self, folder: Path) -> bool:
        """The project's own programs are not. The pip of its environment would run every package's `.pth` file."""
        return folder not in self._program_folders and not any(map(folder.is_relative_to, self._projects_own))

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
            raise StalledError(f"the registry sent {name} nothing for {self._patience:g}s", NETWORK_CURE)
        finally:
            os.close(guard_end)
            os.close(our_end)


def missing_program(names: Sequence[str]) -> SyncError:
    which = f"neither {' nor '.join(names)} is" if names[1:] else f"{names[0]} is not"
    return SyncError(
        f"{which} on PATH, outside the project", "Install it, or add it to PATH in the host's MCP settings."
    )


def _size_of(folder: Path) -> int:
    size = 0
    with suppress(OSError):  # the manager is at work in it
        for file in folder.rglob("*"):
            size += file.lstat().st_size
    return size

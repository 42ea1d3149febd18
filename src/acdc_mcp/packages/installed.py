"""What the readers return."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from pathlib import Path
from typing import NamedTuple

from acdc_mcp.names import Name
from acdc_mcp.printable import some
from acdc_mcp.records import Record

PUBLIC = "public"
"""Stands for the address of the registry that a package manager asks when nothing is set."""
NO_REGISTRY = "none"
"""Stands for a git repository, a path or the address of one archive."""


class Origin(StrEnum):
    """Where an install came from. Only for a registry does the version tell what it holds."""

    REGISTRY = "registry"
    GIT = "git"
    FOLDER = "folder"
    ARCHIVE = "archive"
    EDITABLE = "editable"
    REPLACEMENT = "replacement"
    TOOLCHAIN = "toolchain"
    DOWNLOAD = "download"
    """From a registry, because a call named this version. It is not installed."""


class Layout(Enum):
    COPY = auto()
    """A folder that a package manager filled. It was chosen to be published, so no ignore file applies."""
    CHECKOUT = auto()
    """Somebody's working folder, as an editable install points to. Its ignored files are private."""
    ZIP = auto()


class Package(Record):
    """One install of a package."""

    name: Name
    location: Path
    """The folder or zip file that holds it, with no link in the path."""
    layout: Layout = Layout.COPY
    only: tuple[str, ...] = ()
    """The files and folders in `location` that are this package's, where it has not all of them.

    For a zip file it is at most one folder, from which the package's paths then start.
    """
    without: tuple[str, ...] = ()
    """Folders in `location` that are other packages'."""
    origin: Origin = Origin.REGISTRY
    origin_detail: str = ""
    """The commit that it is from, or the module that it replaces."""
    ending: str = ""
    """For a standard library, that of the only files which are indexed."""


@dataclass
class Locked:
    """One package in a lock file."""

    name: str
    version: str
    registry: str = ""
    """Its address, PUBLIC or NO_REGISTRY. It is empty if the lock does not record where the package came from."""
    is_needed: bool = True
    """False if only some systems or extras get it, or if it has no version, so that its absence is no fault."""
    users: tuple[str, ...] = ()
    """Where the lock has several versions of it: the ranges, or the projects' folders, that get this one."""


class Declared(NamedTuple):
    """One package that a manifest asks for."""

    name: str
    range: str
    manifest: Path
    version: str = ""
    """Set if the manifest itself settles it, by an exact version or a git ref."""
    is_direct: bool = True
    is_needed: bool = False
    """Whether it is known that every install of the project has it."""
    is_passed_on: bool = False
    """Whether those who require the project get it too."""


class LockFile(NamedTuple):
    read: Callable[[str], Iterable[Locked]]
    """Takes the file's text."""
    command: str
    """What installs all that it lists."""


class Gap(Record):
    """Something that a project depends on, and that cannot be searched."""

    ecosystem: str
    kind: str
    """A search names one gap of each kind and ecosystem."""
    place: str
    """The file or folder that it is about."""
    problem: str
    cure: str
    names: tuple[str, ...] = ()
    """The packages that are missed, if they are known."""

    def sentence(self) -> str:
        return f"{self.problem}: {some(self.names, 3)}. {self.cure}." if self.names else f"{self.problem}. {self.cure}."


View = dict[str, list[Package | Path]]
"""What code can import, by the name that it uses. A path is a workspace's own folder."""

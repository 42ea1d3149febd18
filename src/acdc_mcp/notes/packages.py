"""Notes on installed packages: what could not be read, and what was installed in an unusual way."""

from dataclasses import field
from enum import StrEnum

from acdc_mcp.notes import Note


class Gap(Note):
    """Something that a project depends on, and that cannot be searched."""

    place: str
    """The file or folder that it is about."""
    ecosystem: str = field(default="", kw_only=True)
    """As in the packages' names: `pypi`. The survey fills it in."""


class NotInstalled(Gap):
    first_names: tuple[str, ...]
    count: int
    command: str


class Unreadable(Gap):
    reason: str
    """The error's own message."""
    command: str = ""


class WrongFolder(Gap):
    """A link or a path in a manifest leads to `place`, which does not hold the package."""

    name: str


class NoEnvironment(Gap):
    command: str
    """What the project's own tool makes one with, if it has a tool."""


class NoLockFile(Gap):
    file: str
    command: str


class OldGoModule(Gap):
    pass


class NoReader(Gap):
    """The manifest at `place` is of a package manager whose installs are not read."""


class NoStandardLibrary(Gap):
    language: str


class MoreGaps(Note):
    count: int


class SurveyFailed(Note):
    reason: str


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


class UnusualInstall(Note):
    name: str
    location: str
    origin: Origin
    origin_detail: str


class MoreUnusualInstalls(Note):
    count: int


class BodyInOtherBuild(Note):
    """An npm package's definition is shown from its `.d.ts` files, which have no bodies."""

    package: str
    path: str

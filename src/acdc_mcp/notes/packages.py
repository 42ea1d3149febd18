"""Notes on installed packages: what could not be read, and what was installed in an unusual way."""

from dataclasses import field
from enum import StrEnum

from acdc_mcp.notes import Note
from acdc_mcp.printable import plural, some

_MOST_NAMED = 3


class Gap(Note):
    """Something that a project depends on, and that cannot be searched."""

    place: str
    """The file or folder that it is about."""
    ecosystem: str = field(default="", kw_only=True)
    """As in the packages' names: `pypi`. The survey fills it in."""


class PackagesGap(Gap):
    names: tuple[str, ...]
    command: str
    """What gets them all."""

    def listed(self) -> str:
        return some(self.names, _MOST_NAMED)


class NotInstalled(PackagesGap):
    def sentence(self) -> str:
        packages = f"{plural(len(self.names), 'package')} that {'are' if self.names[1:] else 'is'} not installed"
        return f"{self.place} asks for {packages}: {self.listed()}. Run `{self.command}` there."


class Unreadable(Gap):
    reason: str
    """The error's own message."""
    command: str = ""

    def sentence(self) -> str:
        cure = f"Run `{self.command}` in the project" if self.command else "Mend it, or install it again"
        return f"{self.place} cannot be read: {self.reason}. {cure}."


class WrongFolder(Gap):
    """A link or a path in a manifest leads to `place`, which does not hold the package."""

    name: str

    def sentence(self) -> str:
        return (
            f"{self.name} was not read, because it leads to {self.place}, which does not hold that package. "
            "Install it again, or add that folder to --workspace if you trust it."
        )


class NoEnvironment(Gap):
    command: str
    """What the project's own tool makes one with, if it has a tool."""

    def sentence(self) -> str:
        make = f"Run `{self.command}` there" if self.command else "Make one there as .venv"
        return (
            f"No Python environment was found for {self.place}, so its packages were not read. "
            f"{make}, or set VIRTUAL_ENV in the server's environment."
        )


class NoLockFile(Gap):
    file: str
    command: str

    def sentence(self) -> str:
        return f"{self.place} has no {self.file}, so its packages were not read. Run `{self.command}` there."


class OldGoModule(Gap):
    def sentence(self) -> str:
        return (
            f"{self.place} is for Go before 1.17, and may not list all indirect dependencies. "
            "Run `go mod tidy -go=1.17` there."
        )


class NoReader(Gap):
    """The manifest at `place` is of a package manager whose installs are not read."""

    cause: str

    def sentence(self) -> str:
        return (
            f"{self.cause}, so those of {self.place} were not searched. "
            "To search one, add its repository to --git-repos-urls, or its folder to --workspace."
        )


class NoStandardLibrary(Gap):
    language: str
    cure: str

    def sentence(self) -> str:
        library = f"{self.language.title()}'s standard library"
        return f"The source of {library} was not found for {self.place}. {self.cure}."


class MoreGaps(Note):
    count: int

    def sentence(self) -> str:
        return f"{plural(self.count, 'more problem')} like these. Give one sub-project as the workspace to see its own."


class SurveyFailed(Note):
    reason: str

    def sentence(self) -> str:
        return f"Installed packages may be missing or out of date: {self.reason}."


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

    def sentence(self) -> str:
        origin = _ORIGINS.get(self.origin, "").format(self.origin_detail)
        return f"Installed: {', '.join(filter(None, [self.name, origin]))}, at {self.location}."


class MoreUnusualInstalls(Note):
    count: int

    def sentence(self) -> str:
        return f"There are {self.count} more such installs. Give one sub-project as the workspace to see its own."


class BodyInOtherBuild(Note):
    """An npm package's definition is shown from its `.d.ts` files, which have no bodies."""

    package: str
    path: str

    def sentence(self) -> str:
        return f"Its body is in {self.package}: {self.path}. Other builds of it are not shown."


_ORIGINS = {
    Origin.GIT: "from commit {}",
    Origin.FOLDER: "from a folder",
    Origin.ARCHIVE: "from a file or URL",
    Origin.EDITABLE: "editable",
    Origin.REPLACEMENT: "in place of {}",
}

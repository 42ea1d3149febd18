"""What a survey could not read of a project's packages, and the cure."""

from dataclasses import field

from acdc_mcp.printable import plural, some
from acdc_mcp.records import Record


class Gap(Record):
    """Something that a project depends on, and that cannot be searched."""

    place: str
    """The file or folder that it is about."""
    ecosystem: str = field(default="", kw_only=True)
    """As in the packages' names: `pypi`. The survey fills it in."""

    def sentence(self) -> str:
        raise NotImplementedError


class PackagesGap(Gap):
    names: tuple[str, ...]
    command: str
    """What gets them all."""

    def listed(self) -> str:
        return f"{len(self.names)} of the dependencies of {self.place}: {some(self.names, 3)}"


class NotInstalled(PackagesGap):
    def sentence(self) -> str:
        packages = f"{plural(len(self.names), 'package')} that {'are' if self.names[1:] else 'is'} not installed"
        return f"{self.place} asks for {packages}: {some(self.names, 3)}. Run `{self.command}` there."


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


class Unsettled(PackagesGap):
    """Their versions are known only to a build that runs."""

    def sentence(self) -> str:
        return f"No version could be settled for {self.listed()}. Run `{self.command}` there."


class NoSourcesJar(PackagesGap):
    """Their sources jars have not been downloaded."""

    def sentence(self) -> str:
        return f"No sources jar has been downloaded for {self.listed()}. Run `{self.command}` there."


class NoSourcesPublished(PackagesGap):
    """The registry was asked for their sources jars, and has none."""

    def sentence(self) -> str:
        return (
            f"The registry has no sources jar for {self.listed()}. To search one, "
            "add its repository to --git-repos-urls."
        )

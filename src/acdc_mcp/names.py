"""What a searchable thing is called."""

from enum import StrEnum
from typing import NamedTuple


class SourceKind(StrEnum):
    WORKSPACE = "workspace"
    REPOSITORY = "repository"
    """Listed or discovered, also where the list pins a branch or tag."""
    VERSION = "version"
    """Of a repository, fetched because a call named it. Or of a package, where it is not the installed one."""
    PACKAGE = "package"


OWN_CODE = (SourceKind.WORKSPACE, SourceKind.REPOSITORY)
"""What a call covers when it names nothing."""


class Name(NamedTuple):
    base: str
    """Such as `github.com/acme/api`."""
    version: str = ""
    kind: SourceKind = SourceKind.REPOSITORY

    def __str__(self) -> str:
        return f"{self.base}@{self.version}" if self.version else self.base

    @property
    def short(self) -> str:
        """What people call it: `api`."""
        return self.base.rpartition("/")[2]

    @property
    def package(self) -> str:
        """What its ecosystem calls a package: `@acme/ui`."""
        return self.base.partition("/")[2]

    @property
    def has_commit(self) -> bool:
        return self.kind is not SourceKind.WORKSPACE and not self.base.startswith("pkg:")

    @property
    def is_package(self) -> bool:
        """Installed, or another version of one that is."""
        return self.kind is SourceKind.PACKAGE or (self.kind is SourceKind.VERSION and self.base.startswith("pkg:"))

    @property
    def is_standard_library(self) -> bool:
        return self.base.startswith("pkg:std/")

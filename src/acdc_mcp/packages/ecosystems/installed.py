"""What the readers return."""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from acdc_mcp.names import Name


class Layout(Enum):
    COPY = auto()
    """A folder that a package manager filled. It was chosen to be published, so no ignore file applies."""
    CHECKOUT = auto()
    """Somebody's working folder, as an editable install points to. Its ignored files are private."""
    ZIP = auto()


@dataclass(frozen=True)
class Package:
    """One install of a package."""

    name: Name
    location: Path
    """The folder or zip file that holds it, with no link in the path."""
    layout: Layout = Layout.COPY
    only: tuple[str, ...] = ()
    """The files and folders in `location` that are this package's, where it has not all of them."""
    without: tuple[str, ...] = ()
    """Folders in `location` that are other packages'."""
    origin: str = ""
    """How it was installed, where its version does not tell what it holds: "from git"."""


@dataclass(frozen=True)
class Gap:
    """Something that a project depends on, and that cannot be searched."""

    cause: str
    cure: str
    is_installed: bool
    """Whether it may be there, so that a search of all installed packages is incomplete without it."""

    def __str__(self) -> str:
        return f"{self.cause}. {self.cure}."

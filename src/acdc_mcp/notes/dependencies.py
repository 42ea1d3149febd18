"""Notes on what own repositories require of each other."""

from acdc_mcp.names import Name
from acdc_mcp.notes import Note
from acdc_mcp.printable import printable, some


class ManifestsNotRead(Note):
    files: tuple[str, ...]
    """Each with its repository and the reason."""

    def sentence(self) -> str:
        return printable(f"What these files require is not known: {some(self.files, 5)}.")


class ManifestsOnZoekt(Note):
    names: tuple[Name, ...]

    def sentence(self) -> str:
        return (
            f"What the repositories on Zoekt provide and require is not known: {some(self.names, 3)}. So none is "
            "listed as a dependant, and a link to or from one is only possible. search_code finds their manifests."
        )


class PinFollowed(Note):
    user: Name
    requirement: str
    version: Name

    def sentence(self) -> str:
        return printable(f"{self.user} requires {self.requirement}, so it was read as of {self.version}.")


class PinNotFollowed(Note):
    user: Name
    requirement: str
    provider: Name
    reason: str

    def sentence(self) -> str:
        return printable(
            f"{self.user} requires {self.requirement}, but {self.reason}. {self.provider} was read as it is now, "
            "which may differ."
        )


class VersionUnknown(Note):
    package: str
    provider: Name

    def sentence(self) -> str:
        return printable(
            f"Nothing tells which version of {self.package} ran, so {self.provider} was read as it is now."
        )


class ListedUsersToo(Note):
    names: tuple[Name, ...]

    def sentence(self) -> str:
        return f"These require it too, and were not checked: {some(self.names, 3)}. Name them in `repo`."

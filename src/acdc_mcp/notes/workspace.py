"""What a search of a workspace could not see. `folder` is a checkout's full path, and other paths start there."""

from acdc_mcp.notes import Note
from acdc_mcp.printable import plural, some

_MOST_NAMED = 5


class NotCheckedOut(Note):
    folder: str
    files: int
    paths: tuple[str, ...]
    """The outermost files and folders that a sparse checkout leaves off the disk."""

    def sentence(self) -> str:
        return (
            f"{self.folder} is a sparse checkout. Not checked out, and not searched: {some(self.paths, _MOST_NAMED)} "
            f"({plural(self.files, 'file')}). `git sparse-checkout add` gets a folder."
        )


class EmptySubmodules(Note):
    folder: str
    paths: tuple[str, ...]

    def sentence(self) -> str:
        return (
            f"Submodules of {self.folder} that are not checked out, and were not searched: "
            f"{some(self.paths, _MOST_NAMED)}. `git submodule update --init` gets them."
        )


class IgnoredClones(Note):
    folder: str
    paths: tuple[str, ...]

    def sentence(self) -> str:
        return (
            f"Repositories of their own that git ignores in {self.folder}, and that were not searched with it: "
            f"{some(self.paths, _MOST_NAMED)}. To search one, add it to --workspace, "
            f"as in {self.folder}/{self.paths[0]}."
        )


class UnreadableFolders(Note):
    folder: str
    paths: tuple[str, ...]

    def sentence(self) -> str:
        return (
            f"Folders in {self.folder} that could not be read: {some(self.paths, _MOST_NAMED)}. Check the permissions."
        )


class WorkElsewhere(Note):
    folders: tuple[str, ...]

    def sentence(self) -> str:
        return (
            f"Other worktrees have uncommitted work: {some(self.folders, _MOST_NAMED)}. "
            "If yours is one, give its folder as `repo`."
        )


class NowIgnored(Note):
    paths: tuple[str, ...]

    def sentence(self) -> str:
        return f"Still on disk but now ignored by git, so taken to be as they were: {some(self.paths, _MOST_NAMED)}."


class NotAnalysedForKey(Note):
    path: str

    def sentence(self) -> str:
        return f"{self.path} holds a private key and is untracked, so it was not analysed. `git add` it if it is code."


class SecretsWithheld(Note):
    files: int

    def sentence(self) -> str:
        return f"Keys and env files that git does not track are never searched: {plural(self.files, 'file')} here."

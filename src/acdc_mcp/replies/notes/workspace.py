"""Words the notes on what a search of a workspace could not see."""

from acdc_mcp.notes.workspace import EmptySubmodules, IgnoredClones, NotCheckedOut, SecretsWithheld, UnreadableFolders
from acdc_mcp.printable import plural, some
from acdc_mcp.replies.notes.wording import word

_MOST_NAMED = 5


@word.register
def _not_checked_out(note: NotCheckedOut) -> str:
    return (
        f"{note.folder} is a sparse checkout. Not checked out, and not searched: {some(note.paths, _MOST_NAMED)} "
        f"({plural(note.files, 'file')}). `git sparse-checkout add` gets a folder."
    )


@word.register
def _empty_submodules(note: EmptySubmodules) -> str:
    return (
        f"Submodules of {note.folder} that are not checked out, and were not searched: "
        f"{some(note.paths, _MOST_NAMED)}. `git submodule update --init` gets them."
    )


@word.register
def _ignored_clones(note: IgnoredClones) -> str:
    return (
        f"Repositories of their own that git ignores in {note.folder}, and that were not searched with it: "
        f"{some(note.paths, _MOST_NAMED)}. To search one, add it to --workspace, as in {note.folder}/{note.paths[0]}."
    )


@word.register
def _unreadable_folders(note: UnreadableFolders) -> str:
    return f"Folders in {note.folder} that could not be read: {some(note.paths, _MOST_NAMED)}. Check the permissions."


@word.register
def _secrets_withheld(note: SecretsWithheld) -> str:
    return f"Keys and env files that git does not track are never searched: {plural(note.files, 'file')} here."

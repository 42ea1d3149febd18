"""The folder that is searched when the settings name nothing."""

import os
from contextlib import suppress
from pathlib import Path

HOST_VARIABLE = "CLAUDE_PROJECT_DIR"
"""Claude Code names its project here. Other hosts start a server in the project, or can pass it as --workspace."""


def current_project() -> Path | None:
    """The top of the git checkout around the folder that the host names, or else around the current one.

    A named folder that belongs to no checkout is taken as it is.
    """
    try:
        named = os.environ.get(HOST_VARIABLE, "")
        if os.path.isdir(named) and not is_too_wide(folder := Path(named).resolve()):
            top = checkout_around(folder)
            return top if top and (top == folder or not _is_ignored(folder, top)) else folder
        return checkout_around(Path.cwd().resolve())
    except OSError:  # the current folder has been deleted, or may not be read
        return None


def checkout_around(folder: Path) -> Path | None:
    """The top of its git checkout, unless that is far more than a project."""
    top = next(filter(_is_checkout, (folder, *folder.parents)), None)
    return None if top is None or is_too_wide(top) else top


def _is_ignored(folder: Path, top: Path) -> bool:
    """The checkout would then hold none of the folder's files."""
    from pathspec import GitIgnoreSpec

    files = [(top, top / ".git/info/exclude")]
    files += [(each, each / ".gitignore") for each in folder.parents if each.is_relative_to(top)]
    for base, file in files:
        with suppress(OSError, ValueError):
            rules = GitIgnoreSpec.from_lines(file.read_bytes().decode("utf-8-sig", "replace").splitlines())
            if rules.match_file(f"{folder.relative_to(base).as_posix()}/"):
                return True
    return False


def is_too_wide(folder: Path) -> bool:
    """Whether it is the home folder or lies above it. Many keep their dotfiles in a checkout there."""
    return Path(os.path.expanduser("~")).resolve().is_relative_to(folder) or folder == folder.parent


def _is_checkout(folder: Path) -> bool:
    """In a linked work tree and in a submodule, `.git` is a file."""
    return (folder / ".git").is_file() or (folder / ".git" / "HEAD").exists()

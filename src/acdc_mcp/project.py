"""The folder that is searched when the settings name nothing."""

import os
from pathlib import Path

HOST_VARIABLE = "CLAUDE_PROJECT_DIR"
"""Claude Code names its project here. Other hosts start a server in the project, or can pass it as --workspace."""


def current_project() -> Path | None:
    """The folder that the host names, or else the top of the git checkout that this process was started in."""
    try:
        named = os.environ.get(HOST_VARIABLE, "")
        if os.path.isdir(named) and not is_too_wide(folder := Path(named).resolve()):
            return folder
        here = Path.cwd().resolve()
        checkout = next(filter(_is_checkout, (here, *here.parents)), None)
    except OSError:  # the current folder has been deleted, or may not be read
        return None
    return None if checkout is None or is_too_wide(checkout) else checkout


def is_too_wide(folder: Path) -> bool:
    """Whether it is the home folder or lies above it. Many keep their dotfiles in a checkout there."""
    return Path(os.path.expanduser("~")).resolve().is_relative_to(folder) or folder == folder.parent


def _is_checkout(folder: Path) -> bool:
    """In a linked work tree and in a submodule, `.git` is a file."""
    return (folder / ".git").is_file() or (folder / ".git" / "HEAD").exists()

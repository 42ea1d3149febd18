"""The wording of the notes in `notes/packages.py`."""

from acdc_mcp.notes import packages as notes
from acdc_mcp.notes.packages import Origin
from acdc_mcp.printable import plural
from acdc_mcp.replies.notes.wording import word

_ORIGINS = {
    Origin.GIT: "from commit {}",
    Origin.FOLDER: "from a folder",
    Origin.ARCHIVE: "from a file or URL",
    Origin.EDITABLE: "editable",
    Origin.REPLACEMENT: "in place of {}",
}
_STANDARD_LIBRARY_CURES = {
    "python": "Make the environment again with an interpreter that is installed",
    "go": "Put `go` on the server's PATH, or set GOROOT",
    "rust": "Run `rustup component add rust-src` there",
    "java": "Install the JDK's sources (src.zip), or set JAVA_HOME to a JDK that has them",
}


@word.register
def _not_installed(note: notes.NotInstalled) -> str:
    more = note.count - len(note.first_names)
    names = ", ".join(note.first_names) + (f" and {more} more" if more else "")
    packages = f"{plural(note.count, 'package')} that {'is' if note.count == 1 else 'are'} not installed"
    return f"{note.place} asks for {packages}: {names}. Run `{note.command}` there."


@word.register
def _unreadable(note: notes.Unreadable) -> str:
    cure = f"Run `{note.command}` in the project" if note.command else "Mend it, or install it again"
    return f"{note.place} cannot be read: {note.reason}. {cure}."


@word.register
def _wrong_folder(note: notes.WrongFolder) -> str:
    return (
        f"{note.name} was not read, because it leads to {note.place}, which does not hold that package. "
        "Install it again, or add that folder to --workspace if you trust it."
    )


@word.register
def _no_environment(note: notes.NoEnvironment) -> str:
    make = f"Run `{note.command}` there" if note.command else "Make one there as .venv"
    return (
        f"No Python environment was found for {note.place}, so its packages were not read. "
        f"{make}, or set VIRTUAL_ENV in the server's environment."
    )


@word.register
def _no_lock_file(note: notes.NoLockFile) -> str:
    return f"{note.place} has no {note.file}, so its packages were not read. Run `{note.command}` there."


@word.register
def _old_go_module(note: notes.OldGoModule) -> str:
    return (
        f"{note.place} is for Go before 1.17, and may not list all indirect dependencies. "
        "Run `go mod tidy -go=1.17` there."
    )


@word.register
def _no_reader(note: notes.NoReader) -> str:
    cause = "NuGet packages ship no source" if note.ecosystem == "nuget" else f"{note.ecosystem} packages are not read"
    return (
        f"{cause}, so those of {note.place} were not searched. "
        "To search one, add its repository to --git-repos-urls, or its folder to --workspace."
    )


@word.register
def _no_standard_library(note: notes.NoStandardLibrary) -> str:
    cure = _STANDARD_LIBRARY_CURES[note.language]
    return f"The source of {note.language.title()}'s standard library was not found for {note.place}. {cure}."


@word.register
def _more_gaps(note: notes.MoreGaps) -> str:
    return f"{plural(note.count, 'more problem')} with packages. Give one sub-project as the workspace to see its own."


@word.register
def _survey_failed(note: notes.SurveyFailed) -> str:
    return f"Installed packages may be missing or out of date: {note.reason}."


@word.register
def _unusual_install(note: notes.UnusualInstall) -> str:
    origin = _ORIGINS.get(note.origin, "").format(note.origin_detail)
    return f"Installed: {', '.join(filter(None, [note.name, origin]))}, at {note.location}."


@word.register
def _more_unusual_installs(note: notes.MoreUnusualInstalls) -> str:
    return f"There are {note.count} more such installs. Give one sub-project as the workspace to see its own."


@word.register
def _body_in_other_build(note: notes.BodyInOtherBuild) -> str:
    return f"Its body is in {note.package}: {note.path}. Other builds of it are not shown."
